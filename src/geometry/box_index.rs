//! Shortlists boxes along a ray or near a place, so that exact tests run on few of them.

use glam::{DVec3, Vec3A, Vec4};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ray::{Ray, RayHit};

use super::Bounds;

/// Boxes grow by this share of the whole, so that the f32 hierarchy never misses what an f64 test would hit.
const PADDING: f64 = 4e-6;
/// Up to this many boxes, trying each is as fast as a hierarchy.
const FEW: usize = 24;
/// From this depth on, nodes are halved by count, so that no hierarchy is much deeper.
const DEEP: usize = 40;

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
            let mut leaves: Vec<Bvh2Node> =
                (0..).zip(boxes).map(|(number, bounds)| Bvh2Node::new(index.to_aabb(bounds), 1, number)).collect();
            let mut nodes = Vec::with_capacity(2 * leaves.len());
            nodes.push(Bvh2Node::default());
            nodes[0] = divide(&mut leaves, &mut nodes, 0);
            index.hierarchy = Some(Box::new(Bvh2 { nodes, ..Bvh2::default() }));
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
        hierarchy.ray_traverse(ray, &mut RayHit::none(), |_, number| shrink(visit(number)));
    }

    /// Offers every box that may touch `place`.
    pub fn near(&self, place: &Bounds, mut visit: impl FnMut(usize)) {
        let Some(hierarchy) = &self.hierarchy else { return (0..self.count).for_each(visit) };
        hierarchy.aabb_traverse(self.to_aabb(place), |hierarchy, node| {
            visit(hierarchy.nodes[node as usize].first_index as usize);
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

/// The node over these leaves. Those below it are added to `nodes`.
///
/// The crate's own builder takes quadratic time on boxes that are all alike, and then overflows the stack.
fn divide(leaves: &mut [Bvh2Node], nodes: &mut Vec<Bvh2Node>, depth: usize) -> Bvh2Node {
    if let [leaf] = leaves {
        return *leaf;
    }
    // Size is a fourth axis, so that a floor does not swell the nodes of all that stands on it.
    let place = |leaf: &Bvh2Node| leaf.aabb().center().extend(leaf.aabb().diagonal().max_element());
    let (least, most) = leaves.iter().map(place).fold((Vec4::MAX, Vec4::MIN), |(a, b), at| (a.min(at), b.max(at)));
    let axis = (most - least).max_position();
    let mut half = itertools::partition(&mut *leaves, |leaf| place(leaf)[axis] < least[axis].midpoint(most[axis]));
    if half == 0 || depth >= DEEP {
        half = leaves.len() / 2;
    }
    let ((low, high), first) = (leaves.split_at_mut(half), nodes.len());
    nodes.resize(first + 2, Bvh2Node::default());
    let children = [low, high].map(|leaves| divide(leaves, nodes, depth + 1));
    nodes[first..first + 2].copy_from_slice(&children);
    Bvh2Node::new(children[0].aabb().union(children[1].aabb()), 0, first as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_that_are_alike_nested_or_in_a_row_are_all_found() {
        let cube = |x: f64, half: f64| Bounds::around([DVec3::X * x]).padded(half);
        let layouts: [&dyn Fn(f64) -> Bounds; 4] =
            [&|_| cube(0.0, 1.0), &|n| cube(0.0, n), &|n| cube(n, 0.5), &|n| cube(0.999_f64.powf(n), 0.0)];
        for layout in layouts {
            let boxes: Vec<Bounds> = (0..50_000).map(|n| layout(n.into())).collect();
            let (index, mut near, mut along) = (BoxIndex::new(&boxes), 0, 0);
            index.near(&index.whole, |_| near += 1);
            index.along(-DVec3::X, DVec3::X, f64::INFINITY, |_| {
                along += 1;
                f64::INFINITY
            });
            assert_eq!([near, along], [boxes.len(); 2]);
            assert!(index.hierarchy.unwrap().depth(0) < 64);
        }
    }
}
