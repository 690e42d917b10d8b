//! Finds sectors and portals in a level that names none.
//!
//! A tree over the large opaque faces divides space into convex cells, which are the sectors. Where two cells meet,
//! whatever those faces leave uncovered is a portal. Nothing needs to be watertight: a gap is just another portal.

use glam::DVec3;
use rayon::prelude::*;

use super::room::{Opening, Room};
use super::rooms::{Kind, Sectors};
use crate::geometry::{Bounds, Location, Plane, Ring, Side, polygon, tolerance};
use crate::world::level::bsp::{BspTree, EMPTY, Fragment, Purpose};
use crate::world::level::faces::{Face, Faces};
use crate::world::level::survey::by_area;

/// A face is a wall if it has this share of a typical face's area. Smaller ones are detail, and hide nothing.
const WALL_AREA: f32 = 3e-4;
/// The most walls that are used.
const WALLS: usize = 30_000;
/// There is an inside if this share of the walls faces another.
const ENCLOSED: f64 = 0.3;
/// Rays that ask.
const PROBES: usize = 64;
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
    let tree = BspTree::build(faces, walls.into_iter(), Purpose::Cells, &|_| ())?;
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
    let typical = by_area(areas(faces, &walls), 1).next().map_or(0.0, |wall| faces[walls[wall]].area);
    walls.truncate(walls.partition_point(|&face| faces[face].area >= WALL_AREA * typical).min(WALLS));
    walls
}

fn areas(faces: &Faces, walls: &[usize]) -> impl Iterator<Item = f64> {
    walls.iter().map(|&wall| faces[wall].area.into())
}

/// In a level, many walls face another.
fn share_facing_another(faces: &Faces, walls: &[usize]) -> f64 {
    let faces_another = |&from: &usize| {
        let (origin, normal) = (polygon::centre(&faces.ring(from)), faces[from].plane.normal);
        let clear = f64::from(faces[from].slack) * 2.0;
        walls.iter().any(|&wall| faces.hit(wall, origin, normal).is_some_and(|distance| distance > clear))
    };
    let probes: Vec<usize> = by_area(areas(faces, walls), PROBES).map(|wall| walls[wall]).collect();
    probes.into_par_iter().filter(faces_another).count() as f64 / PROBES as f64
}

struct Cells<'a> {
    tree: &'a BspTree,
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
            for side in Side::BOTH.into_iter().filter(|&side| node.children[side] != EMPTY) {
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

    fn meetings(&self, index: usize, parents: &[Option<(usize, Side)>]) -> Vec<Meeting> {
        let node = &self.tree.nodes[index];
        let ancestors = std::iter::successors(parents[index], |&(parent, _)| parents[parent]);
        let mut cell = ancestors.map(|(parent, side)| self.tree.nodes[parent].plane.towards(side));
        let section = polygon::section(&node.plane, &self.extent, self.thickness);
        let Some(section) =
            section.and_then(|ring| cell.try_fold(ring, |ring, plane| self.in_front(&ring, node.plane.normal, plane)))
        else {
            return Vec::new();
        };

        let covers = Side::BOTH.map(|side| {
            let cover = |fragment: &Fragment| {
                let (ring, normal) = (self.tree.ring(fragment), self.faces[fragment.face as usize].plane.normal);
                (ring, normal, polygon::bounds(ring).padded(self.thickness))
            };
            self.tree.seen_from(node, side).iter().map(cover).collect::<Vec<_>>()
        });
        let mut meetings = Vec::new();
        self.descend(self.child(index, Side::Front), section, None, |front, part| {
            self.descend(self.child(index, Side::Back), part, None, |back, ring| {
                let (rooms, bounds) = ([front, back], polygon::bounds(&ring));
                let openings = Side::BOTH.map(|side| {
                    let near = covers[side].iter().filter(|cover| cover.2.touches(&bounds));
                    let opening = |ring: Ring| Opening {
                        plane: node.plane.towards(side),
                        two_way: false,
                        sliver: polygon::area_vector(&ring).length()
                            < SLIVER * polygon::bounds(&ring).size().length_squared(),
                        to: rooms[side.opposite()],
                        ring,
                        doors: Box::default(),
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
            let side = |edge: &Plane, ring: &Ring| Location::of(edge.distances(ring), self.thickness);
            for mut piece in std::mem::take(&mut left) {
                if edges.iter().any(|edge| side(edge, &piece) == Location::Back) {
                    left.push(piece);
                    continue;
                }
                for edge in &edges {
                    if matches!(side(edge, &piece), Location::Across | Location::Back) {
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

    fn child(&self, node: usize, side: Side) -> Cell {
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
        let one_sided = face.filter(|face| !face.two_sided && !face.is_wire);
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
            for side in Side::BOTH {
                let plane = plane.towards(side);
                let part = if Location::of(distances, slack) == Location::On {
                    let turned_away = one_sided.is_some_and(|face| face.plane.normal.dot(plane.normal) < -0.5);
                    (!turned_away || Location::of(distances, self.thickness) != Location::On).then(|| ring.clone())
                } else {
                    polygon::front_part(&ring, &plane, thickness)
                };
                waiting.extend(part.map(|part| (self.child(node, side), part)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, dvec3};

    use super::*;
    use crate::scene::{Material, MaterialId, Mesh, shapes};
    use crate::world::shape::Shape;

    /// A closed hall, halved at x = 0 by a two-sided wall that stops `gap` short of one side.
    fn halved_hall(gap: f64) -> Faces {
        let (material, mut mesh, mut faces) = (MaterialId::new(0), Mesh::default(), Faces::default());
        for (corners, _) in shapes::cuboid(dvec3(8.0, 2.0, 4.0), material).iter() {
            mesh.push(corners.into_iter().rev(), material);
        }
        let wall = [(-1.0, -2.0), (1.0, -2.0), (1.0, 2.0 - gap), (-1.0, 2.0 - gap)].map(|(y, z)| dvec3(0.0, y, z));
        mesh.append(&shapes::flat(&wall, material), &DAffine3::IDENTITY);
        faces.append(&Shape::new(mesh), &DAffine3::IDENTITY, &[Material { two_sided: true, ..Material::default() }], 0);
        faces
    }

    #[test]
    fn the_portals_in_a_wall_are_just_what_it_leaves_open() {
        for gap in [0.0, 1.5] {
            let faces = halved_hall(gap);
            let (sectors, mut holding) = (find(&faces, 1e-5).unwrap(), Vec::new());
            sectors.locate(&faces, dvec3(-1.0, 0.3, 1.7), &mut holding);
            let [room] = holding[..] else { panic!("the eye is in {holding:?}") };
            let in_wall = sectors.rooms[room as usize].openings.iter().filter(|opening| opening.plane.normal.x < -0.99);
            let open: f64 = in_wall.map(|opening| polygon::area_vector(&opening.ring).length()).sum();
            assert!((open - 2.0 * gap).abs() < 1e-6, "{open} m² for a gap of {gap} m");
        }
    }
}
