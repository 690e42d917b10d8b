//! Questions of contact with what stands still, for walking and for baking light.

use glam::DVec3;

use super::World;
use crate::geometry::{Bounds, polygon};

impl World {
    /// The distance along a unit vector to the first thing that stands still, if one is within `reach`.
    pub fn distance_along(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<f64> {
        let mut hit = None;
        self.level().cast(origin, direction, reach, |_, distance| {
            hit = Some(distance);
            hit
        });
        hit
    }

    /// The nearest point of anything that stands still, if one is within `radius`.
    pub fn nearest_point(&self, point: DVec3, mut radius: f64) -> Option<DVec3> {
        let (level, mut nearest) = (self.level(), None);
        level.index().near(&Bounds::around([point]).padded(radius), |face| {
            let (plane, ring) = (level.faces[face].plane, level.faces.ring(face));
            let foot = point - plane.normal * plane.distance(point);
            let on_face = polygon::holds(ring.iter().copied(), plane.normal, foot).then_some(foot);
            let on_edges = polygon::edges(&ring)
                .map(|(a, b)| a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
            for candidate in on_edges.chain(on_face).filter(|_| !level.faces[face].is_wire()) {
                if candidate.distance(point) < radius {
                    (radius, nearest) = (candidate.distance(point), Some(candidate));
                }
            }
        });
        nearest
    }
}
