//! The tree of splitting planes that makes the exact order.
//!
//! Each node has a plane, the fragments that lie in it, and a subtree on either side. Nothing on the eye's far side
//! of a plane can hide anything on its near side, so a walk that takes the sides in turn orders every fragment.

mod build;
mod choose;

use glam::{DVec3, Vec3};

use crate::geometry::{Bounds, Plane, tolerance};

/// In place of a child that holds nothing.
pub const EMPTY: u32 = u32::MAX;

/// What a tree is built for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Painting: faces that nearly share a plane share a node.
    Ordering,
    /// Finding sectors: a node holds just what lies exactly in its plane.
    Cells,
}

/// The root is node 0, and a child comes after its parent.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub fragments: Vec<Fragment>,
    pub corners: Vec<DVec3>,
    /// The nodes' boxes are relative to this, so that f32 serves for a level far from the origin.
    pub origin: DVec3,
    /// See [`tolerance::cut`].
    pub thickness: f64,
    has_wires: bool,
}

pub struct Node {
    pub plane: Plane,
    /// The corners of a box around the subtree's fragments.
    pub corners: [Vec3; 2],
    /// In front, and behind.
    pub children: [u32; 2],
    /// Fragments `[0]..[1]` face as the plane does and `[1]..[2]` the other way. Each run has its topmost first.
    runs: [u32; 3],
    /// Where their corners start.
    pub first_corner: u32,
    /// How many faces have a part in the subtree.
    pub size: u32,
}

/// A convex part of a face.
pub struct Fragment {
    pub face: u32,
    pub group: u32,
    first: u32,
    count: u16,
    pub two_sided: bool,
    pub opaque: bool,
}

impl Tree {
    /// The node's fragments that show their front to the given side of its plane: 0 in front, 1 behind.
    #[inline]
    pub fn facing(&self, node: &Node, side: usize) -> &[Fragment] {
        &self.fragments[node.runs[side] as usize..node.runs[side + 1] as usize]
    }

    #[inline]
    pub fn ring(&self, fragment: &Fragment) -> &[DVec3] {
        &self.corners[fragment.first as usize..][..fragment.count as usize]
    }

    #[inline]
    pub fn bounds(&self, node: &Node) -> Bounds {
        Bounds { min: self.origin + node.corners[0].as_dvec3(), max: self.origin + node.corners[1].as_dvec3() }
    }

    /// A box as nodes keep theirs.
    #[inline]
    pub fn corners_of(origin: DVec3, bounds: Bounds) -> [Vec3; 2] {
        let relative = Bounds { min: bounds.min - origin, max: bounds.max - origin };
        let Bounds { min, max } = relative.padded(relative.reach() * tolerance::SINGLE);
        [min.as_vec3(), max.as_vec3()]
    }

    /// How far past a box on screen its fragments may paint, in pixels: f32 rounds, and a line has width.
    #[inline]
    pub fn margin(&self) -> f32 {
        if self.has_wires { 0.55 } else { 0.05 }
    }

    /// The number of nodes on the longest path.
    pub fn depth(&self) -> usize {
        let mut depths = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            for child in node.children.into_iter().filter(|&child| child != EMPTY) {
                depths[child as usize] = depths[index] + 1;
            }
        }
        depths.into_iter().max().unwrap_or(0)
    }
}

impl Node {
    /// The side that holds a point: 0 in front, 1 behind.
    #[inline]
    pub fn side(&self, point: DVec3) -> usize {
        self.plane.side(point)
    }

    #[inline]
    pub fn has_fragments(&self) -> bool {
        self.runs[0] != self.runs[2]
    }
}
