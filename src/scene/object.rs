//! Placed meshes, and how the inexact orders sort them.

use serde::Deserialize;

use super::{Motion, Transform};

/// Which depth of a polygon it is sorted by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SortKey {
    /// Its farthest corner.
    #[default]
    Farthest,
    /// Its nearest corner.
    Nearest,
    /// The mean of its corners.
    Mean,
}

impl SortKey {
    /// The three keys.
    pub const ALL: [Self; 3] = [Self::Farthest, Self::Nearest, Self::Mean];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        ["farthest", "nearest", "mean"][self as usize]
    }
}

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
    /// An index into the scene's meshes.
    pub mesh: usize,
    /// It is used when the object's radius on screen is at least this many pixels.
    pub min_radius: f64,
}

impl Detail {
    /// A mesh used at any distance.
    pub fn always(mesh: usize) -> Self {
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
    /// The index of an earlier object that carries it.
    pub parent: Option<usize>,
    /// Where it stands, relative to its parent.
    pub transform: Transform,
    /// How it moves.
    pub motion: Motion,
    /// How it is depth sorted.
    pub depth_type: DepthType,
    /// Where the classic order keeps it.
    pub filing: Filing,
}

impl Object {
    /// Its finest mesh.
    pub fn mesh(&self) -> Option<usize> {
        self.details.first().map(|detail| detail.mesh)
    }
}
