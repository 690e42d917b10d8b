//! Shortlists boxes along a ray or near a place, so that exact tests run on few of them.

use std::time::Duration;

use glam::{DVec3, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::ray::{Ray, RayHit};

use super::Bounds;

/// Boxes grow by this share of the whole, so that the f32 hierarchy never misses what an f64 test would hit.
const PADDING: f64 = 4e-6;
/// Up to this many boxes, trying each is as fast as a hierarchy.
const FEW: usize = 24;

/// A bounding volume hierarchy over numbered boxes.
#[derive(Default)]
pub struct BoxIndex {
    count: usize,
    whole: Bounds,
    hierarchy: Option<Box<Bvh2>>,
}

impl BoxIndex {
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut index = Self { count: boxes.len(), whole: boxes.iter().copied().collect(), hierarchy: None };
        if boxes.len() > FEW && index.whole.diagonal() > 0.0 {
            let boxes: Vec<Aabb> = boxes.iter().map(|bounds| index.to_aabb(bounds)).collect();
            index.hierarchy =
                Some(Box::new(build_bvh2(&boxes, BvhBuildParams::fastest_build(), &mut Duration::default())));
        }
        index
    }

    /// Offers every box that the ray may meet within `reach`, roughly nearest first. `visit` returns how far the
    /// search must still go. `direction` is a unit vector.
    #[inline]
    pub fn along(&self, origin: DVec3, direction: DVec3, reach: f64, mut visit: impl FnMut(usize) -> f64) {
        let Some(hierarchy) = &self.hierarchy else {
            return (0..self.count).for_each(|index| _ = visit(index));
        };
        // Starting next to the boxes keeps a distant origin from costing precision.
        let scale = self.whole.diagonal();
        let skipped = ((self.whole.centre() - origin).dot(direction) - scale).max(0.0);
        let shrink = |distance: f64| ((distance - skipped) / scale + PADDING) as f32;
        let ray = Ray::new(self.to_unit(origin + direction * skipped), direction.as_vec3a(), 0.0, shrink(reach));
        hierarchy.ray_traverse(ray, &mut RayHit::none(), |_, slot| {
            shrink(visit(hierarchy.primitive_indices[slot] as usize))
        });
    }

    /// Offers every box that may touch `place`.
    pub fn near(&self, place: &Bounds, mut visit: impl FnMut(usize)) {
        let Some(hierarchy) = &self.hierarchy else { return (0..self.count).for_each(visit) };
        hierarchy.aabb_traverse(self.to_aabb(place), |hierarchy, node| {
            let node = &hierarchy.nodes[node as usize];
            let slots = &hierarchy.primitive_indices[node.first_index as usize..][..node.prim_count as usize];
            slots.iter().for_each(|&index| visit(index as usize));
            true
        });
    }

    fn to_unit(&self, point: DVec3) -> Vec3A {
        ((point - self.whole.centre()) / self.whole.diagonal()).clamp(DVec3::splat(-1e6), DVec3::splat(1e6)).as_vec3a()
    }

    fn to_aabb(&self, bounds: &Bounds) -> Aabb {
        let (min, max) = if bounds.is_empty() { (self.whole.min, self.whole.min) } else { (bounds.min, bounds.max) };
        Aabb::new(self.to_unit(min) - PADDING as f32, self.to_unit(max) + PADDING as f32)
    }
}
