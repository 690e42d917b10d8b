//! A mesh, compiled: the level, or one that moving objects show.

use std::sync::OnceLock;

use glam::DVec3;

use super::faces::Faces;
use super::tree::{Purpose, Tree};
use crate::error::Result;
use crate::geometry::BoxIndex;

/// Faces with the tree that orders them.
pub struct Shape {
    pub faces: Faces,
    pub tree: Tree,
    /// Of a ball around the faces, from the middle of their box.
    pub radius: f64,
    index: OnceLock<BoxIndex>,
}

impl Shape {
    pub fn new(faces: Faces, advance: &(dyn Fn(f64) + Sync)) -> Result<Self> {
        let corners = (0..faces.len()).flat_map(|face| faces.positions(face));
        let radius = corners.map(|corner| corner.distance(faces.whole().centre())).fold(0.0, f64::max);
        Ok(Self {
            radius,
            tree: Tree::build(&faces, 0..faces.len(), Purpose::Ordering, advance)?,
            faces,
            index: OnceLock::new(),
        })
    }

    /// The faces by place, for rays and collisions. Rendering does not need it, so it is built on first use.
    pub fn index(&self) -> &BoxIndex {
        self.index.get_or_init(|| {
            BoxIndex::new(&(0..self.faces.len()).map(|face| self.faces.bounds(face)).collect::<Vec<_>>())
        })
    }

    /// Offers each face that a ray meets within `reach`, with its distance. `meet` returns a new reach, if it has one.
    #[inline]
    pub fn cast(
        &self,
        origin: DVec3,
        direction: DVec3,
        mut reach: f64,
        mut meet: impl FnMut(usize, f64) -> Option<f64>,
    ) {
        self.index().along(origin, direction, reach, |face| {
            let distance = self.faces.hit(face, origin, direction).filter(|&distance| distance < reach);
            reach = distance.and_then(|distance| meet(face, distance)).unwrap_or(reach);
            reach
        });
    }
}
