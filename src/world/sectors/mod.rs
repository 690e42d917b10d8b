//! Sectors as the portal walk needs them, whether the level named them or they were found.
//!
//! What a sector shows is counted in units. A named sector's units are groups: its own faces, and the fixed objects
//! that reach into it. A found sector's units are single faces.

mod find;
mod link;
mod shell;

use std::ops::Range;

use glam::DVec3;

pub use find::find;
pub use link::link;

use self::shell::{Place, Shell};
use super::Group;
use super::faces::Faces;
use super::tree::{EMPTY, Tree};
use crate::geometry::{Bounds, BoxIndex, Plane, Ring};

pub struct Sectors {
    pub rooms: Vec<Room>,
    /// Within this distance of a portal or a wall, the eye is on it.
    pub reach: f64,
    kind: Kind,
}

enum Kind {
    Named {
        index: BoxIndex,
        shells: Vec<Shell>,
    },
    /// The empty children of the tree's nodes, numbered by `room_of`, within `extent`.
    Found {
        tree: Tree,
        room_of: Vec<[u32; 2]>,
        extent: Bounds,
    },
}

#[derive(Default)]
pub struct Room {
    pub bounds: Bounds,
    pub openings: Vec<Opening>,
    pub units: Vec<u32>,
    /// Sight can leave it other than by a portal, so anything may show where it does.
    pub leaks: bool,
}

/// A flat, convex part of a portal.
pub struct Opening {
    /// Its front is the side from which it is looked through, unless `two_way`.
    pub plane: Plane,
    /// It could not be told which side its sector is on.
    pub two_way: bool,
    /// So narrow that a box around it on screen says little.
    pub sliver: bool,
    pub to: u32,
    pub ring: Ring,
}

impl Sectors {
    /// Lists the sectors that hold a point: several where they overlap or meet, none outside or on a wall.
    pub fn locate(&self, faces: &Faces, point: DVec3, holding: &mut Vec<u32>) {
        holding.clear();
        match &self.kind {
            Kind::Named { index, shells } => {
                let around = Bounds::around([point]).padded(self.reach);
                let mut on_wall = false;
                index.near(&around, |room| {
                    if self.rooms[room].bounds.touches(&around) {
                        match shells[room].place(faces, &self.rooms[room], point, self.reach) {
                            Place::Inside | Place::OnPortal => holding.push(room as u32),
                            Place::OnWall => on_wall = true,
                            Place::Outside => {}
                        }
                    }
                });
                if on_wall {
                    holding.clear();
                }
            }
            Kind::Found { tree, room_of, extent } if extent.contains(point) => {
                let mut waiting: smallvec::SmallVec<[usize; 16]> = smallvec::smallvec![0];
                while let Some(index) = waiting.pop() {
                    let node = &tree.nodes[index];
                    let on_plane = node.plane.distance(point).abs() <= self.reach;
                    for side in (0..2).filter(|&side| on_plane || side == node.side(point)) {
                        match node.children[side] {
                            EMPTY => holding.push(room_of[index][side]),
                            child => waiting.push(child as usize),
                        }
                    }
                }
            }
            Kind::Found { .. } => {}
        }
    }

    /// Whether sight could reach this box without passing through any sector.
    pub fn is_beyond(&self, bounds: &Bounds) -> bool {
        let Kind::Found { extent, .. } = &self.kind else { return false };
        !(extent.contains(bounds.min) && extent.contains(bounds.max))
    }

    #[inline]
    pub fn unit(&self, face: u32, group: u32) -> usize {
        (if matches!(self.kind, Kind::Named { .. }) { group } else { face }) as usize
    }

    pub fn unit_count(&self, faces: &Faces, groups: &[Group]) -> usize {
        self.unit(faces.len() as u32, groups.len() as u32)
    }

    pub fn faces_of(&self, unit: usize, groups: &[Group]) -> Range<usize> {
        if matches!(self.kind, Kind::Named { .. }) { groups[unit].faces.clone() } else { unit..unit + 1 }
    }
}
