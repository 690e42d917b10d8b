//! Shortlists numbered boxes along a ray or near a place, so that exact tests run on few of them.

use glam::DVec3;

use super::bounds::Bounds;
use super::bvh::{Bvh, LeafSize};

const LEAF: LeafSize = LeafSize { usual: 2, tiled: 2 };
/// Up to this many boxes, trying each is as fast as a hierarchy.
const FEW: usize = 16;

#[derive(Default)]
pub struct BoxIndex {
    pub bvh: Bvh,
    numbers: Vec<u32>,
}

impl BoxIndex {
    pub fn new(boxes: &[Bounds]) -> Self {
        let whole: Bounds = boxes.iter().copied().collect();
        let origin = if whole.is_empty() { DVec3::ZERO } else { whole.centre() };
        let size = if boxes.len() <= FEW { LeafSize { usual: FEW, tiled: FEW } } else { LEAF };
        let (grouped, numbers) = Bvh::group(boxes.len(), origin, size, |index| boxes[index]);
        let mut bvh = grouped.clone();
        bvh.refit(origin, |leaf| numbers[grouped.items(leaf)].iter().map(|&number| boxes[number as usize]).collect());
        Self { bvh, numbers }
    }

    /// The numbers of the boxes in one leaf.
    #[inline(always)]
    pub fn in_leaf(&self, leaf: usize) -> impl Iterator<Item = usize> {
        self.numbers[self.bvh.items(leaf)].iter().map(|&number| number as usize)
    }

    /// Offers every box that the ray may meet within `reach`, roughly nearest first. `visit` returns how far the
    /// search must still go. `direction` is a unit vector.
    #[inline]
    pub fn along(&self, origin: DVec3, direction: DVec3, reach: f64, mut visit: impl FnMut(usize) -> f64) {
        self.bvh.along(origin, direction, reach, |leaf| self.in_leaf(leaf).fold(reach, |_, number| visit(number)));
    }

    /// Offers every box that may touch `place`.
    pub fn near(&self, place: &Bounds, mut visit: impl FnMut(usize)) {
        self.bvh.near(place, |leaf| self.in_leaf(leaf).for_each(&mut visit));
    }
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
            index.near(&index.bvh.bounds(), |_| near += 1);
            index.along(-DVec3::X, DVec3::X, f64::INFINITY, |_| {
                along += 1;
                f64::INFINITY
            });
            assert_eq!([near, along], [boxes.len(); 2]);
        }
    }

    #[test]
    fn a_ray_is_offered_only_the_boxes_on_its_way() {
        let grid =
            (0..10_000).map(|n| Bounds::around([DVec3::new((n % 100).into(), (n / 100).into(), 0.0)]).padded(0.3));
        let mut offered = Vec::new();
        BoxIndex::new(&grid.collect::<Vec<_>>()).along(DVec3::new(7.0, 9.0, 1e6), -DVec3::Z, 2e6, |number| {
            offered.push(number);
            2e6
        });
        assert!(offered.contains(&907) && offered.len() <= LEAF.usual, "{offered:?}");
    }
}
