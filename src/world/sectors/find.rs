//! Finds sectors and portals in a level that names none.
//!
//! A tree over the large opaque faces divides space into convex cells, which are the sectors. Where two cells meet,
//! whatever those faces leave uncovered is a portal. Nothing needs to be watertight: a gap is just another portal.

use glam::DVec3;
use rayon::prelude::*;

use super::{Kind, Opening, Room, Sectors};
use crate::geometry::{Bounds, Plane, Ring, Side, polygon, tolerance};
use crate::world::faces::{Face, Faces};
use crate::world::survey::{by_area, share_facing_another};
use crate::world::tree::{EMPTY, Purpose, Tree};

/// A face is a wall if it has this share of a typical face's area. Smaller ones are detail, and hide nothing.
const WALL_AREA: f32 = 3e-4;
/// The most walls that are used.
const WALLS: usize = 30_000;
/// There is an inside if this share of the walls faces another.
const ENCLOSED: f64 = 0.3;
/// A portal that walls break into more pieces than this is kept whole.
const PIECES: usize = 24;
/// An opening is a sliver if its area is under this share of its diagonal squared.
const SLIVER: f64 = 0.01;

/// `None` for a lone model, which hides too little from anywhere.
pub fn find(faces: &Faces, near: f64) -> Option<Sectors> {
    let walls = walls(faces);
    if share_facing_another(faces, &walls) <= ENCLOSED {
        return None;
    }
    let tree = Tree::build(faces, walls.into_iter(), Purpose::Cells, &|_| ()).ok()?;
    let extent = faces.whole().padded(faces.whole().diagonal());
    let mut count = 0..;
    let room_of = tree
        .nodes
        .iter()
        .map(|node| node.children.map(|child| if child == EMPTY { count.next().unwrap_or(EMPTY) } else { EMPTY }));
    let cells = Cells { room_of: room_of.collect(), tree: &tree, faces, extent, thickness: tolerance::cut(&extent) };
    let mut rooms: Vec<Room> = (0..count.start).map(|_| Room::default()).collect();
    cells.connect(&mut rooms);
    cells.furnish(&mut rooms);
    let room_of = cells.room_of;
    Some(Sectors { rooms, reach: near * tolerance::NEAR_REACH, kind: Kind::Found { tree, room_of, extent } })
}

/// The opaque faces worth culling by, largest first.
fn walls(faces: &Faces) -> Vec<usize> {
    let mut walls: Vec<usize> = (0..faces.len()).filter(|&face| faces[face].opaque).collect();
    walls.par_sort_by(|&a, &b| faces[b].area.total_cmp(&faces[a].area));
    let typical = by_area(faces, &walls, 1).next().map_or(0.0, |face| faces[face].area);
    walls.truncate(walls.partition_point(|&face| faces[face].area >= WALL_AREA * typical).min(WALLS));
    walls
}

struct Cells<'a> {
    tree: &'a Tree,
    room_of: Vec<[u32; 2]>,
    faces: &'a Faces,
    extent: Bounds,
    thickness: f64,
}

#[derive(Clone, Copy)]
enum Cell {
    Room(u32),
    Node(usize),
}

/// Where two cells meet: the one in front of the plane, the one behind, and the openings as seen from each.
struct Meeting {
    rooms: [u32; 2],
    bounds: Bounds,
    openings: [Vec<Opening>; 2],
}

impl Cells<'_> {
    /// Gives each room its openings and its box.
    fn connect(&self, rooms: &mut [Room]) {
        let mut parents = vec![None; self.tree.nodes.len()];
        for (index, node) in self.tree.nodes.iter().enumerate() {
            for side in (0..2).filter(|&side| node.children[side] != EMPTY) {
                parents[node.children[side] as usize] = Some((index, side));
            }
        }
        let meetings: Vec<Vec<Meeting>> =
            (0..parents.len()).into_par_iter().map(|node| self.meetings(node, &parents)).collect();
        for meeting in meetings.into_iter().flatten() {
            for (room, openings) in meeting.rooms.into_iter().zip(meeting.openings) {
                let room = &mut rooms[room as usize];
                room.bounds = room.bounds.union(meeting.bounds);
                room.openings.extend(openings);
            }
        }
        for outside in self.extent.planes().filter_map(|plane| polygon::section(&plane, &self.extent, self.thickness)) {
            self.descend(Cell::Node(0), outside, None, |room, ring| {
                let room = &mut rooms[room as usize];
                room.bounds = room.bounds.union(Bounds::around(ring));
            });
        }
    }

    fn meetings(&self, index: usize, parents: &[Option<(usize, usize)>]) -> Vec<Meeting> {
        let node = &self.tree.nodes[index];
        let ancestors = std::iter::successors(parents[index], |&(parent, _)| parents[parent]);
        let mut cell = ancestors.map(|(parent, side)| self.tree.nodes[parent].plane.towards(side));
        let section = polygon::section(&node.plane, &self.extent, self.thickness);
        let Some(section) =
            section.and_then(|ring| cell.try_fold(ring, |ring, plane| self.in_front(&ring, node.plane.normal, plane)))
        else {
            return Vec::new();
        };

        // From each side, only fronts and two-sided backs hide anything.
        let covers = [0, 1].map(|side| {
            let backs = self.tree.facing(node, 1 - side).iter().filter(|fragment| fragment.two_sided);
            let rings = self
                .tree
                .facing(node, side)
                .iter()
                .chain(backs)
                .map(|fragment| (self.tree.ring(fragment), fragment.face));
            rings
                .map(|(ring, face)| {
                    (ring, self.faces[face as usize].plane.normal, polygon::bounds(ring).padded(self.thickness))
                })
                .collect::<Vec<_>>()
        });
        let mut meetings = Vec::new();
        self.descend(self.child(index, 0), section, None, |front, part| {
            self.descend(self.child(index, 1), part, None, |back, ring| {
                let (rooms, bounds) = ([front, back], polygon::bounds(&ring));
                let openings = [0, 1].map(|side| {
                    let near = covers[side].iter().filter(|cover| cover.2.touches(&bounds));
                    let opening = |ring: Ring| Opening {
                        plane: node.plane.towards(side),
                        two_way: false,
                        sliver: polygon::area_vector(&ring).length()
                            < SLIVER * polygon::bounds(&ring).size().length_squared(),
                        to: rooms[1 - side],
                        ring,
                    };
                    self.uncovered(&ring, near.map(|&(ring, normal, _)| (ring, normal)))
                        .into_iter()
                        .map(opening)
                        .collect()
                });
                meetings.push(Meeting { rooms, bounds, openings });
            });
        });
        meetings
    }

    /// What is left of a polygon outside the covers, which lie in its plane.
    fn uncovered<'a>(&self, ring: &Ring, covers: impl Iterator<Item = (&'a [DVec3], DVec3)>) -> Vec<Ring> {
        let mut left = vec![ring.clone()];
        for (cover, normal) in covers {
            let edges: Vec<Plane> = polygon::edge_planes(cover, normal).collect();
            let side = |edge: &Plane, ring: &Ring| Side::of(edge.distances(ring), self.thickness);
            for mut piece in std::mem::take(&mut left) {
                if edges.iter().any(|edge| side(edge, &piece) == Side::Back) {
                    left.push(piece);
                    continue;
                }
                for edge in &edges {
                    if matches!(side(edge, &piece), Side::Both | Side::Back) {
                        left.extend(polygon::front_part(&piece, &edge.flipped(), self.thickness));
                        let Some(inner) = polygon::front_part(&piece, edge, self.thickness) else { break };
                        piece = inner;
                    }
                }
            }
        }
        if left.len() > PIECES { vec![ring.clone()] } else { left }
    }

    /// Lists every face, detail included, in each room from which it can be seen.
    fn furnish(&self, rooms: &mut [Room]) {
        let rooms_of = |face: usize| {
            let mut found = Vec::new();
            self.descend(Cell::Node(0), self.faces.ring(face), Some(&self.faces[face]), |room, _| {
                found.push((room, face as u32))
            });
            found
        };
        for (room, face) in (0..self.faces.len()).into_par_iter().flat_map_iter(rooms_of).collect::<Vec<_>>() {
            rooms[room as usize].units.push(face);
        }
    }

    /// The part of a cell's section in front of one of the cell's planes. If the two all but coincide, the plane first
    /// backs off, so that the thin cell between them has a way out wherever it has a way in.
    fn in_front(&self, ring: &[DVec3], own: DVec3, plane: Plane) -> Option<Ring> {
        let overlap = if tolerance::parallel(own, plane.normal) { 2.0 * self.keen() } else { 0.0 };
        polygon::front_part(ring, &Plane { offset: plane.offset - overlap, ..plane }, self.keen())
    }

    /// The thickness for cutting portals. Between the planes of a slightly bent wall, it becomes a strip a million
    /// times as wide, so it is no more than rounding needs.
    fn keen(&self) -> f64 {
        self.thickness / 400.0
    }

    fn child(&self, node: usize, side: usize) -> Cell {
        match self.tree.nodes[node].children[side] {
            EMPTY => Cell::Room(self.room_of[node][side]),
            child => Cell::Node(child as usize),
        }
    }

    /// Cuts a polygon down the tree and hands each part to `reach`. One that lies in a plane goes to both sides,
    /// unless it is a one-sided `face` exactly in it.
    fn descend(&self, from: Cell, ring: Ring, face: Option<&Face>, mut reach: impl FnMut(u32, Ring)) {
        let thickness = if face.is_some() { self.thickness } else { self.keen() };
        let slack = face.map_or(0.0, |face| f64::from(face.slack)).max(thickness);
        let one_sided = face.filter(|face| !face.two_sided && !face.is_wire());
        let mut waiting = vec![(from, ring)];
        while let Some((cell, ring)) = waiting.pop() {
            let node = match cell {
                Cell::Node(node) => node,
                Cell::Room(room) => {
                    reach(room, ring);
                    continue;
                }
            };
            let plane = self.tree.nodes[node].plane;
            let distances = plane.distances(&ring);
            for (side, plane) in [plane, plane.flipped()].into_iter().enumerate() {
                let part = if Side::of(distances, slack) == Side::On {
                    let turned_away = one_sided.is_some_and(|face| face.plane.normal.dot(plane.normal) < -0.5);
                    (!turned_away || Side::of(distances, self.thickness) != Side::On).then(|| ring.clone())
                } else {
                    polygon::front_part(&ring, &plane, thickness)
                };
                waiting.extend(part.map(|part| (self.child(node, side), part)));
            }
        }
    }
}
