//! A named sector's faces and portals as one surface, and what is inside it.
//!
//! Boxes cannot tell, since sectors are concave and overlap, and windings cannot be trusted. So rays are counted: from
//! inside a closed surface, each crosses it an odd number of times.

use std::ops::Range;

use glam::{DVec3, dvec3};
use smallvec::SmallVec;

use super::room::Room;
use crate::geometry::{Bounds, BoxIndex, polygon, tolerance};
use crate::world::level::faces::Faces;

/// Near the axes, so that they leave a room quickly, but off them, so that they miss its edges.
const RAYS: [DVec3; 3] =
    [dvec3(0.013_7, 0.999_6, 0.024_743), dvec3(0.999_2, 0.017_3, -0.036_056), dvec3(0.031_1, -0.019_9, 0.999_318)];

pub struct Shell {
    faces: Range<usize>,
    /// Over the faces, then the room's openings.
    index: BoxIndex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Inside,
    Outside,
    OnPortal,
    OnWall,
}

impl Shell {
    pub fn new(all: &Faces, faces: Range<usize>, room: &Room) -> Self {
        let openings = room.openings.iter().map(|opening| polygon::bounds(&opening.ring));
        let boxes: Vec<Bounds> = faces.clone().map(|face| all.bounds(face)).chain(openings).collect();
        Self { faces, index: BoxIndex::new(&boxes) }
    }

    /// Inside only if every ray meets the shell: claiming an eye wrongly would lose geometry, while missing one only
    /// costs time. Half of the counts may be even, since free-standing panels add one.
    pub fn place(&self, faces: &Faces, room: &Room, point: DVec3, reach: f64) -> Place {
        let (mut odd, mut missed, mut on_portal) = (0, false, false);
        for direction in RAYS.into_iter().flat_map(|ray| [ray, -ray]) {
            let crossings = self.crossings(faces, room, point, direction);
            for &(_, portal) in crossings.iter().take_while(|&&(distance, _)| distance <= reach) {
                if !portal {
                    return Place::OnWall;
                }
                on_portal = true;
            }
            missed |= crossings.is_empty();
            odd += crossings.len() % 2;
        }
        match (on_portal, missed || odd < 3) {
            (true, _) => Place::OnPortal,
            (false, true) => Place::Outside,
            (false, false) => Place::Inside,
        }
    }

    /// How many of six rays from a point say that it is inside. Holes and panels each mislead a few.
    pub fn votes(&self, faces: &Faces, room: &Room, point: DVec3) -> usize {
        let rays = RAYS.into_iter().flat_map(|ray| [ray, -ray]).filter(|_| room.bounds.contains(point));
        rays.filter(|&ray| self.crossings(faces, room, point, ray).len() % 2 == 1).count()
    }

    /// Whether a ray gets out with nothing but glass or cutouts in its way.
    pub fn lets_out(&self, faces: &Faces, room: &Room, origin: DVec3, direction: DVec3) -> bool {
        let mut is_stopped = false;
        self.index.along(origin, direction, f64::INFINITY, |part| {
            let stops = part >= self.faces.len() || faces[self.faces.start + part].opaque;
            is_stopped = is_stopped || stops && self.hit(faces, room, part, origin, direction).is_some();
            if is_stopped { -1.0 } else { f64::INFINITY }
        });
        !is_stopped
    }

    fn hit(&self, faces: &Faces, room: &Room, part: usize, origin: DVec3, direction: DVec3) -> Option<f64> {
        match part.checked_sub(self.faces.len()).map(|opening| &room.openings[opening]) {
            None => faces.hit(self.faces.start + part, origin, direction),
            Some(opening) => polygon::hit(opening.ring.iter().copied(), &opening.plane, origin, direction),
        }
    }

    /// Where a ray meets the shell, nearest first, and whether at a portal. Layers in one plane count once.
    fn crossings(&self, faces: &Faces, room: &Room, origin: DVec3, direction: DVec3) -> SmallVec<[(f64, bool); 8]> {
        let mut crossings: SmallVec<[(f64, bool); 8]> = SmallVec::new();
        self.index.along(origin, direction, f64::INFINITY, |part| {
            let is_portal = part >= self.faces.len();
            crossings.extend(self.hit(faces, room, part, origin, direction).map(|distance| (distance, is_portal)));
            f64::INFINITY
        });
        if crossings.len() > 1 {
            let together = tolerance::coplanar(&room.bounds);
            crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            crossings.dedup_by(|later, first| later.0 - first.0 <= together);
        }
        crossings
    }
}
