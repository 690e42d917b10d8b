//! A REND386 world in its own terms: left-handed, in millimetres, with surfaces as descriptors.

use glam::{DAffine3, DVec3, dvec3};

use super::machine::Machine;
use super::plg::Block;
use super::surfaces::{Descriptor, Palette};
use crate::limits;
use crate::scene::{Area, Pose, Split, Transform};

/// A position in millimetres, and degrees about X, Y and Z.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Placing {
    pub position: DVec3,
    pub angles: DVec3,
}

/// From left-handed millimetres to right-handed metres.
pub fn metres(point: DVec3) -> DVec3 {
    point * dvec3(1.0, 1.0, -1.0) / 1000.0
}

pub fn millimetres(point: DVec3) -> DVec3 {
    point * dvec3(1.0, 1.0, -1.0) * 1000.0
}

impl Placing {
    /// Mirroring Z reverses the turns about X and Y.
    pub fn pose(&self) -> Pose {
        Pose { position: metres(self.position), yaw: -self.angles.y, pitch: -self.angles.x, roll: self.angles.z }
    }

    pub fn of(pose: Pose) -> Self {
        Self { position: millimetres(pose.position), angles: dvec3(-pose.pitch, -pose.yaw, pose.roll) }
    }

    pub fn transform(&self) -> Transform {
        Transform { rotation: self.pose().rotation(), ..Transform::at(metres(self.position)) }
    }
}

/// An object, or a bare segment.
#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub details: Vec<Block>,
    pub parent: Option<usize>,
    pub placing: Placing,
    pub depth_type: u32,
    pub split: Option<usize>,
    /// Nothing can move it.
    pub is_fixed: bool,
    /// Radians a second, about its own axes, in our space.
    pub spin: DVec3,
    /// Seconds for each, and the surfaces that run over its polygons.
    pub cycle: Option<(f64, Vec<Descriptor>)>,
}

#[derive(Clone, Copy)]
pub struct Light {
    pub position: DVec3,
    pub is_directional: bool,
    pub parent: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct View {
    pub placing: Placing,
    pub zoom: f64,
    /// As it was where the view was set. The first view follows the world's.
    pub ambient: Option<f64>,
}

pub struct Model {
    pub nodes: Vec<Node>,
    pub splits: Vec<Split>,
    pub areas: Vec<Area>,
    /// By function key. Those that were never set are `None`.
    pub views: [Option<View>; 10],
    pub view_parent: Option<usize>,
    pub palette: Palette,
    pub ambient: f64,
    /// The main light, and the second with its strength.
    pub lights: [Light; 2],
    pub second_strength: f64,
    /// Palette indices of the sky, the ground, and the screen when there is no horizon.
    pub backdrop: [usize; 3],
    pub has_horizon: bool,
    pub machines: Vec<Machine>,
}

impl Default for Model {
    fn default() -> Self {
        let light = Light { position: dvec3(1000.0, 15000.0, -5000.0), is_directional: false, parent: None };
        Self {
            nodes: Vec::new(),
            splits: Vec::new(),
            areas: Vec::new(),
            views: [None; _],
            view_parent: None,
            palette: Palette::default(),
            ambient: 63.0,
            lights: [light; 2],
            second_strength: 0.0,
            backdrop: [3, 0x88, 3],
            has_horizon: true,
            machines: Vec::new(),
        }
    }
}

impl Model {
    /// A node and all that carry it, innermost first, to one past the limit of nesting.
    pub fn chain(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent).take(limits::NESTING + 1)
    }

    /// From a node's frame to the world's, in our space.
    pub fn to_world(&self, node: usize, placing: impl Fn(usize) -> Placing) -> DAffine3 {
        self.chain(node).fold(DAffine3::IDENTITY, |inner, node| placing(node).pose().to_affine() * inner)
    }

    pub fn first_view(&self) -> View {
        self.views[0].unwrap_or(View {
            placing: Placing { position: dvec3(0.0, 0.0, -8000.0), angles: DVec3::ZERO },
            zoom: 4.0,
            ambient: None,
        })
    }
}
