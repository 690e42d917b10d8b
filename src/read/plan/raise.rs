//! Raises a triangulated plan into sectors and portals.

use std::collections::HashMap;

use glam::{DVec2, DVec3, dvec3};

use super::{Edge, Plan, Rooms};
use crate::geometry::polygon;
use crate::scene::{Mesh, Portal, Scene};

/// A room's heights. One with no height is solid.
#[derive(Debug, Clone, Copy)]
pub struct Storey {
    pub floor: f64,
    pub ceiling: f64,
}

/// What a wall closes off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// No room is behind it.
    Whole,
    /// It is under this room's floor.
    Below(usize),
    /// It is over this room's ceiling.
    Above(usize),
    /// Nothing: it is the opening to this room, which may be the same one.
    Open(usize),
}

/// An upright rectangle on the edge of a room.
#[derive(Clone, Copy)]
pub struct Wall {
    pub room: usize,
    pub ends: [DVec2; 2],
    pub bottom: f64,
    pub top: f64,
    pub step: Step,
    /// See [`Edge`].
    pub side: Option<usize>,
    pub opposite: Option<usize>,
}

impl Wall {
    /// The corners of its part between two heights, facing the room, if it has such a part.
    pub fn between(&self, bottom: f64, top: f64) -> Option<[DVec3; 4]> {
        let (bottom, top, [a, b]) = (bottom.max(self.bottom), top.min(self.top), self.ends);
        (bottom < top)
            .then(|| [dvec3(a.x, bottom, a.y), dvec3(b.x, bottom, b.y), dvec3(b.x, top, b.y), dvec3(a.x, top, a.y)])
    }
}

/// Gives surfaces their materials and texture coordinates, and adds them to their room's mesh.
pub trait Finish {
    fn flat(&mut self, mesh: &mut Mesh, room: usize, is_ceiling: bool, ring: &[DVec3]);
    fn wall(&mut self, mesh: &mut Mesh, wall: &Wall);
}

impl Plan {
    /// Room `i` is the scene's sector `i`. `rooms` has an entry for each triangle, lowest room first.
    pub fn raise(&self, scene: &mut Scene, storeys: &[Storey], rooms: &[Rooms], finish: &mut impl Finish) {
        let mut footprints = vec![Vec::new(); storeys.len()];
        for (triangle, edges) in self.triangles.iter().enumerate() {
            for &room in rooms[triangle].iter().filter(|&&room| storeys[room].floor < storeys[room].ceiling) {
                footprints[room].push(edges.map(|edge| edge.from));
                for edge in edges {
                    self.close_edge(
                        scene,
                        edge,
                        room,
                        edge.beyond.map_or(&[], |beyond| &rooms[beyond]),
                        storeys,
                        finish,
                    );
                }
            }
        }
        for (room, footprint) in footprints.iter().enumerate() {
            for outline in self.merge_convex(footprint) {
                let at = |height: f64| outline.iter().map(|point| dvec3(point.x, height, point.y)).collect::<Vec<_>>();
                let mut floor = at(storeys[room].floor);
                floor.reverse();
                finish.flat(&mut scene.sectors[room].mesh, room, false, &floor);
                finish.flat(&mut scene.sectors[room].mesh, room, true, &at(storeys[room].ceiling));
            }
        }
    }

    /// Climbs one edge of a room, making a portal to each room beyond it and walls between them.
    fn close_edge(
        &self,
        scene: &mut Scene,
        edge: &Edge,
        room: usize,
        beyond: &[usize],
        storeys: &[Storey],
        finish: &mut impl Finish,
    ) {
        let Storey { floor, ceiling } = storeys[room];
        let ends = [edge.from, edge.to].map(|point| self.points[point]);
        let mut climbed = floor;
        let mut up_to = |height: f64, step: Step| {
            let wall = Wall {
                room,
                ends,
                bottom: climbed,
                top: height.min(ceiling),
                step,
                side: edge.side,
                opposite: edge.opposite,
            };
            let Some(corners) = wall.between(floor, ceiling) else { return };
            climbed = wall.top;
            if let Step::Open(to) = step
                && to != room
            {
                scene.portals.push(Portal { from: room, to, corners: corners.to_vec() });
            }
            finish.wall(&mut scene.sectors[room].mesh, &wall);
        };
        for &other in beyond {
            up_to(storeys[other].floor, Step::Below(other));
            up_to(storeys[other].ceiling, Step::Open(other));
        }
        up_to(ceiling, beyond.last().map_or(Step::Whole, |&other| Step::Above(other)));
    }

    /// Joins triangles across their shared edges, longest first, for as long as the result stays convex.
    fn merge_convex(&self, triangles: &[[usize; 3]]) -> Vec<Vec<DVec2>> {
        // Each directed edge links to the corner after it and the corner before, which in a triangle are one.
        let mut next: HashMap<_, _> =
            triangles.iter().flat_map(|&[a, b, c]| [((a, b), c), ((b, c), a), ((c, a), b)]).collect();
        let mut previous = next.clone();
        let turn =
            |a: usize, b: usize, c: usize| (self.points[b] - self.points[a]).perp_dot(self.points[c] - self.points[b]);
        let length = |&(a, b): &(usize, usize)| self.points[a].distance_squared(self.points[b]);
        let mut edges: Vec<(usize, usize)> = triangles.iter().flat_map(|triangle| polygon::edges(triangle)).collect();
        edges.sort_by(|one, other| length(other).total_cmp(&length(one)));
        for &(a, b) in edges.iter().filter(|(a, b)| a < b) {
            let Some(&after_a) = next.get(&(b, a)) else { continue };
            let (before_a, after_b, before_b) = (previous[&(a, b)], next[&(a, b)], previous[&(b, a)]);
            if turn(before_a, a, after_a) >= 0.0
                && turn(before_b, b, after_b) >= 0.0
                && after_a != before_a
                && after_b != before_b
            {
                next.extend([((before_a, a), after_a), ((before_b, b), after_b)]);
                previous.extend([((a, after_a), before_a), ((b, after_b), before_b)]);
                next.remove(&(a, b));
                next.remove(&(b, a));
            }
        }
        let mut outlines = Vec::new();
        for (mut a, mut b) in edges {
            let mut outline = Vec::new();
            while let Some(c) = next.remove(&(a, b)) {
                outline.extend((turn(a, b, c) != 0.0).then_some(self.points[b]));
                (a, b) = (b, c);
            }
            outlines.extend((outline.len() >= 3).then_some(outline));
        }
        outlines
    }
}
