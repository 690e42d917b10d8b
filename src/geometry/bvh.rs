//! A bounding volume hierarchy (BVH): boxes within boxes, down to leaves of a few items.
//!
//! Unlike a BSP tree it cuts nothing, so it is quick to build and can follow items that move. In return its boxes
//! overlap, and it gives only a rough order.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::bounds::{Bounds, CompactBox};

/// For rays, boxes grow by this share of the whole, so that f32 never misses what an f64 test would hit.
const RAY_PADDING: f32 = 4e-6;
/// From this depth on, nodes are halved by count, so that no hierarchy is much deeper.
const DEEP: usize = 40;
const DEEPEST: usize = DEEP + u32::BITS as usize + 1;
/// Fewer items than this are not worth another thread.
const PARALLEL_ITEMS: usize = 16_384;

/// The root is node 0, unless there are no items.
#[derive(Clone, Default)]
pub struct Bvh {
    pub nodes: Vec<Node>,
    /// The boxes are relative to this.
    pub origin: DVec3,
    /// Where each leaf's items start, and where the last one's end.
    starts: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub bounds: CompactBox,
    /// How many nodes further on its second child is, or 0 in a leaf. The first child is the next node.
    second: u32,
    leaf: u32,
}

/// What is below a node.
pub enum Below {
    Nodes([u32; 2]),
    Leaf(usize),
}

/// How many items a leaf may hold.
#[derive(Clone, Copy)]
pub struct LeafSize {
    pub usual: usize,
    /// For items that lie side by side, like the triangles of a surface, and not through one another.
    pub tiled: usize,
}

/// An item while it is being sorted.
#[derive(Clone, Copy)]
struct Item {
    /// Its centre, and its size as a fourth axis, so that a floor does not swell the nodes of all that stands on it.
    place: [f32; 4],
    index: u32,
}

impl Bvh {
    /// Groups `count` items by place. It also returns their indices, leaf after leaf. The boxes are left to
    /// [`refit`](Self::refit).
    pub fn group(
        count: usize,
        origin: DVec3,
        size: LeafSize,
        bounds_of: impl Fn(usize) -> Bounds + Sync,
    ) -> (Self, Vec<u32>) {
        let item = |index: usize| {
            let bounds = bounds_of(index);
            let centre = if bounds.is_empty() { Vec3::ZERO } else { (bounds.centre() - origin).as_vec3() };
            Item { place: centre.extend(bounds.size().max_element() as f32).to_array(), index: index as u32 }
        };
        let mut items: Vec<Item> = (0..count).into_par_iter().with_min_len(PARALLEL_ITEMS).map(item).collect();
        let mut bvh = Self { nodes: Vec::new(), origin, starts: vec![0] };
        if count > 0 {
            divide(&mut items, size, 0, &mut bvh.nodes);
        }
        // Until now, `leaf` was the number of items.
        for node in bvh.nodes.iter_mut().filter(|node| node.second == 0) {
            let leaf = bvh.starts.len() - 1;
            bvh.starts.push(bvh.starts[leaf] + node.leaf);
            node.leaf = leaf as u32;
        }
        (bvh, items.into_iter().map(|item| item.index).collect())
    }

    /// Fits every box around its leaves, as they are now.
    pub fn refit(&mut self, origin: DVec3, bounds_of_leaf: impl Fn(usize) -> Bounds + Sync) {
        self.origin = origin;
        let leaves = self.nodes.par_iter_mut().with_min_len(1024).filter(|node| node.second == 0);
        leaves.for_each(|node| node.bounds = CompactBox::around(bounds_of_leaf(node.leaf as usize), origin));
        for index in (0..self.nodes.len()).rev() {
            if let Below::Nodes(children) = self.below(index as u32) {
                let [first, second] = children.map(|child| self.nodes[child as usize].bounds);
                self.nodes[index].bounds = first.union(second);
            }
        }
    }

    #[inline(always)]
    pub fn below(&self, node: u32) -> Below {
        match self.nodes[node as usize] {
            Node { second: 0, leaf, .. } => Below::Leaf(leaf as usize),
            Node { second, .. } => Below::Nodes([node + 1, node + second]),
        }
    }

    pub fn leaves(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// A leaf's run in the list that [`group`](Self::group) returned.
    #[inline(always)]
    pub fn items(&self, leaf: usize) -> Range<usize> {
        self.starts[leaf] as usize..self.starts[leaf + 1] as usize
    }

    /// A box around everything.
    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds.widened(self.origin))
    }

    /// Offers every leaf that a ray may meet within `reach`, roughly nearest first. `visit` returns how far the search
    /// must still go. `direction` is a unit vector.
    #[inline]
    pub fn along(&self, origin: DVec3, direction: DVec3, reach: f64, mut visit: impl FnMut(usize) -> f64) {
        let Some(root) = self.nodes.first() else { return };
        // Starting next to the boxes keeps a distant origin from costing precision.
        let radius = 2.0 * root.bounds.min.abs().max(root.bounds.max.abs()).max_element();
        let skipped = ((self.origin - origin).dot(direction) - f64::from(radius)).max(0.0);
        let start = (origin + direction * skipped - self.origin).as_vec3a();
        let padding = RAY_PADDING * radius;
        let per_metre = direction.as_vec3a().recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        let (to_min, to_max) = (start + padding, start - padding);
        let entry = |node: u32| {
            let CompactBox { min, max } = self.nodes[node as usize].bounds;
            let (low, high) = ((Vec3A::from(min) - to_min) * per_metre, (Vec3A::from(max) - to_max) * per_metre);
            let (enter, leave) = (low.min(high).max(Vec3A::ZERO).max_element(), low.max(high).min_element());
            if enter <= leave { enter } else { f32::INFINITY }
        };
        // It is finite, so that a box that is missed is always past it.
        let limit_for = |reach: f64| ((reach - skipped) as f32 + padding).min(f32::MAX);

        let (mut waiting, mut count, mut limit) = ([(0.0, 0); DEEPEST], 1, limit_for(reach));
        waiting[0] = (entry(0), 0);
        while count > 0 {
            count -= 1;
            let (mut enter, mut node) = waiting[count];
            while enter <= limit {
                match self.below(node) {
                    Below::Leaf(leaf) => {
                        limit = limit_for(visit(leaf));
                        break;
                    }
                    Below::Nodes([first, second]) => {
                        let (first, second) = ((entry(first), first), (entry(second), second));
                        let (near, far) = if first.0 <= second.0 { (first, second) } else { (second, first) };
                        // Written either way, since a branch here is guessed wrongly half of the time.
                        waiting[count] = far;
                        count += usize::from(far.0 <= limit);
                        (enter, node) = near;
                    }
                }
            }
        }
    }

    /// Offers every leaf that may touch `place`.
    pub fn near(&self, place: &Bounds, visit: impl FnMut(usize)) {
        let place = CompactBox::around(*place, self.origin);
        self.select(|bounds| bounds.touches(&place), visit);
    }

    /// Offers every leaf whose box is wanted, as are all the boxes around it.
    #[inline]
    pub fn select(&self, is_wanted: impl Fn(&CompactBox) -> bool, mut visit: impl FnMut(usize)) {
        let mut waiting: SmallVec<[u32; 64]> = (0..self.nodes.len().min(1) as u32).collect();
        while let Some(node) = waiting.pop() {
            if is_wanted(&self.nodes[node as usize].bounds) {
                match self.below(node) {
                    Below::Leaf(leaf) => visit(leaf),
                    Below::Nodes([first, second]) => waiting.extend([second, first]),
                }
            }
        }
    }
}

/// Adds the nodes over these items, each before its children, by halving the axis on which they spread the most.
fn divide(items: &mut [Item], size: LeafSize, depth: usize, nodes: &mut Vec<Node>) {
    let places = items.iter().map(|item| Vec4::from(item.place));
    let (least, most) = places.fold((Vec4::MAX, Vec4::MIN), |(least, most), at| (least.min(at), most.max(at)));
    let spread = most - least;
    let is_tiled = 2.0 * most.w <= spread.truncate().max_element();
    if items.len() <= if is_tiled { size.tiled } else { size.usual } {
        nodes.push(Node { leaf: items.len() as u32, ..Node::default() });
        return;
    }
    let axis = spread.max_position();
    let middle = least[axis].midpoint(most[axis]);
    let mut half = itertools::partition(&mut *items, |item| item.place[axis] < middle);
    if half == 0 || half == items.len() || depth >= DEEP {
        half = items.len() / 2;
    }

    let own = nodes.len();
    nodes.push(Node::default());
    let (low, high) = items.split_at_mut(half);
    if high.len() >= PARALLEL_ITEMS {
        let mut later = Vec::new();
        rayon::join(|| divide(low, size, depth + 1, nodes), || divide(high, size, depth + 1, &mut later));
        nodes[own].second = (nodes.len() - own) as u32;
        nodes.append(&mut later);
    } else {
        divide(low, size, depth + 1, nodes);
        nodes[own].second = (nodes.len() - own) as u32;
        divide(high, size, depth + 1, nodes);
    }
}
