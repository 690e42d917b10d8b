//! Placed meshes, and how the inexact orders sort them.

use glam::DAffine3;
use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use super::deform::Deformation;
use super::ids::{MeshId, ObjectId};
use super::motion::{Motion, Transform};
use crate::choices::choices;

/// Which depth of a polygon it is sorted by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SortKey {
    /// Its farthest corner.
    #[default]
    Farthest,
    /// Its nearest corner.
    Nearest,
    /// The mean of its corners.
    Mean,
}
choices!(SortKey);

/// An object's own way of being depth sorted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct DepthType {
    /// Overrides the frame's key.
    pub key: Option<SortKey>,
    /// It is sorted as one thing, by its centre, and its polygons only among themselves.
    pub whole: bool,
    /// It is painted before everything else in its list.
    pub behind: bool,
}

/// Where an object lives in the classic order's tree.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Filing {
    /// In the leaf that holds its centre.
    #[default]
    Centre,
    /// Each polygon for itself, as suits a level's walls.
    Polygons,
    /// On this splitting plane, wherever it lies.
    OnSplit(usize),
}

/// A level of detail.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detail {
    /// What is drawn.
    pub mesh: MeshId,
    /// It is used when the object's radius on screen is at least this many pixels.
    pub min_radius: f64,
}

impl Detail {
    /// A mesh used at any distance.
    pub fn always(mesh: MeshId) -> Self {
        Self { mesh, min_radius: 0.0 }
    }
}

/// A mesh in a place, or a bare joint for others to hang from.
#[derive(Debug, Clone, Default)]
pub struct Object {
    /// For finding it again.
    pub name: String,
    /// Its meshes, finest first. The first that qualifies is drawn, or none.
    pub details: Vec<Detail>,
    /// An earlier object that carries it.
    pub parent: Option<ObjectId>,
    /// Where it stands, relative to its parent.
    pub transform: Transform,
    /// How it moves.
    pub motion: Motion,
    /// How it is depth sorted.
    pub depth_type: DepthType,
    /// Where the classic order keeps it.
    pub filing: Filing,
    /// How its mesh bends.
    pub deformation: Option<Box<Deformation>>,
}

impl Object {
    /// A fixed object that shows a mesh.
    pub fn of(mesh: MeshId) -> Self {
        Self { details: vec![Detail::always(mesh)], ..Self::default() }
    }

    /// Its finest mesh.
    pub fn mesh(&self) -> Option<MeshId> {
        self.details.first().map(|detail| detail.mesh)
    }

    /// From its own frame to the world's, given where it is in its parent's and where that is.
    #[inline]
    pub(crate) fn to_world(&self, own: &Transform, place_of: impl Fn(ObjectId) -> DAffine3) -> DAffine3 {
        self.parent.map_or(own.to_affine(), |parent| place_of(parent) * own.to_affine())
    }
}
