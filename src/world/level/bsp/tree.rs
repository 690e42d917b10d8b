//! How the tree is stored.

use glam::DVec3;

use crate::geometry::{Bounds, CompactBox, Plane, Side};

/// In place of a child that holds nothing.
pub const EMPTY: u32 = u32::MAX;

/// The root is node 0, and a child comes after its parent.
#[derive(Default)]
pub struct BspTree {
    pub nodes: Vec<Node>,
    pub(super) fragments: Vec<Fragment>,
    pub corners: Vec<DVec3>,
    /// The nodes' boxes are relative to this.
    pub origin: DVec3,
    /// How many pieces the faces were cut into.
    pub pieces: usize,
    pub has_wires: bool,
    /// The mean length of its faces, as a share of the level's.
    pub span: f64,
}

pub struct Node {
    pub plane: Plane,
    /// Around the subtree's fragments.
    pub bounds: CompactBox,
    /// In front, and behind.
    pub children: [u32; 2],
    /// Fragments `[0]..[1]` are seen from in front of the plane, and `[1]..[2]` from behind.
    pub(super) runs: [u32; 3],
    /// Where their corners start.
    pub first_corner: u32,
    /// How many faces have a part in the subtree.
    pub size: u32,
}

/// A convex part of one side of a face.
pub struct Fragment {
    pub face: u32,
    pub group: u32,
    pub side: Side,
    pub opaque: bool,
    pub(super) first: u32,
    pub(super) count: u16,
}

impl BspTree {
    /// The fragments in a node's plane that show to an eye on one side of it, the topmost first.
    #[inline(always)]
    pub fn seen_from(&self, node: &Node, side: Side) -> &[Fragment] {
        &self.fragments[node.runs[side as usize] as usize..node.runs[side as usize + 1] as usize]
    }

    #[inline(always)]
    pub fn ring(&self, fragment: &Fragment) -> &[DVec3] {
        &self.corners[fragment.first as usize..][..fragment.count as usize]
    }

    #[inline(always)]
    pub fn bounds(&self, node: &Node) -> Bounds {
        node.bounds.widened(self.origin)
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
    /// Whether any face lies in its plane. Otherwise the plane only divides space.
    pub fn has_fragments(&self) -> bool {
        self.runs[0] != self.runs[2]
    }
}
