//! All of a level's sectors, and which of them holds a point.
//!
//! What a sector shows is counted in units. A named sector's units are groups: its own faces, and the fixed objects
//! that reach into it. A found sector's units are single faces.

use std::ops::Range;

use glam::DVec3;

use super::room::Room;
use super::shell::{Place, Shell};
use crate::geometry::{Bounds, BoxIndex, Side};
use crate::world::level::bsp::{BspTree, EMPTY};
use crate::world::level::faces::{Faces, Group};

pub struct Sectors {
    pub rooms: Vec<Room>,
    /// Within this distance of a portal or a wall, the eye is on it.
    pub reach: f64,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Named {
        index: BoxIndex,
        shells: Vec<Shell>,
    },
    /// The empty children of the tree's nodes, numbered by `room_of`, within `extent`.
    Found {
        tree: BspTree,
        room_of: Vec<[u32; 2]>,
        extent: Bounds,
    },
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
                    for side in Side::BOTH.into_iter().filter(|&side| on_plane || side == node.plane.side(point)) {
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
