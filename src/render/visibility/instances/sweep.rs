//! Sweeps a plane away from the eye, and takes each box or large triangle as the plane reaches it.
//!
//! That is only a rough order, and [`claims`](super::claims) would be right in any. It is there so that the near things
//! come first and close their samples, and the boxes behind them are skipped whole.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::DAffine3;

use super::claims::{Claims, Scenery};
use super::facet::wire_lift;
use super::triangles::{Large, ProjectedBody, Triangles};
use crate::geometry::bvh::{Below, Bvh};
use crate::render::frame::Frame;
use crate::render::rect::Rect;
use crate::render::view::BoxProjector;
use crate::render::visibility::draws::DrawList;
use crate::render::visibility::region::Region;
use crate::world::bodies::BodyId;

/// Boxes are in f32, so a face may be nearer than its box by this share.
const DEPTH_MARGIN: f64 = 1e-4;
/// A triangle with fewer samples than this in its rectangle is not worth making wait for the sweep.
const WORTH_WAITING: usize = 1024;

/// Something that the sweep has yet to reach.
struct Waiting {
    /// The distance ahead of its nearest point, or less.
    depth: f32,
    /// Where it can show.
    rect: Rect,
    what: What,
}

#[derive(Clone, Copy)]
enum What {
    /// A node of the BVH over the standing instances.
    Instances { node: u32 },
    /// A node of the BVH over one body's clusters. `body` is an index into [`Bodies`].
    Clusters { body: u32, node: u32 },
    /// An index into [`Sweep::large`].
    Triangle(u32),
}

impl Ord for Waiting {
    /// The nearest is the greatest, which a heap gives first.
    fn cmp(&self, other: &Self) -> Ordering {
        // The bits of a float that is not negative sort as it does.
        other.depth.to_bits().cmp(&self.depth.to_bits())
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting {}

/// The bodies that the sweep has come to, each with its BVH.
type Bodies<'a> = Vec<(ProjectedBody<'a>, &'a Bvh, BoxProjector)>;

#[derive(Default)]
pub struct Sweep {
    waiting: BinaryHeap<Waiting>,
    large: Vec<Large>,
    triangles: Triangles,
    claims: Claims,
}

impl Sweep {
    /// Adds all that is outside the BSP tree to the level's draws. With a region, only its samples are wanted.
    #[simd]
    pub fn add_instances<S: Simd>(&mut self, simd: S, frame: &Frame, draws: &mut DrawList, region: Option<&Region>) {
        let (world, tile) = (frame.world, draws.window);
        let has_wires = world.assets.has_wires || world.level.clusters.as_ref().is_some_and(|level| level.has_wires);
        let standing = &world.instances.index;
        let standing_boxes = frame.view.projector(&DAffine3::IDENTITY).for_boxes(standing.bvh.origin, has_wires);
        let mut bodies = Bodies::new();
        self.waiting.clear();
        self.large.clear();
        self.wait_for_body(simd, frame, &mut bodies, BodyId::LEVEL, tile);
        for &(body, window) in frame.moving {
            self.wait_for_body(simd, frame, &mut bodies, body, window.intersection(tile));
        }
        if !standing.bvh.nodes.is_empty() {
            self.wait_for_node(simd, &standing_boxes, &standing.bvh, 0, tile, What::Instances { node: 0 });
        }
        if self.waiting.is_empty() {
            return;
        }

        self.claims.start(draws, region);
        let margin = 1.0 + DEPTH_MARGIN + if has_wires { wire_lift(&frame.view.lens) } else { 0.0 };
        while let Some(Waiting { depth, rect, what }) = self.waiting.pop() {
            let scenery = (frame, &*draws);
            self.claims.sweep_nearness = margin / f64::from(depth);
            if frame.settings.trim && !self.claims.is_open(simd, scenery, rect) {
                continue;
            }
            match what {
                What::Instances { node } => match standing.bvh.below(node) {
                    Below::Nodes(children) => {
                        for node in children {
                            self.wait_for_node(
                                simd,
                                &standing_boxes,
                                &standing.bvh,
                                node,
                                rect,
                                What::Instances { node },
                            );
                        }
                    }
                    Below::Leaf(leaf) => {
                        for body in standing.in_leaf(leaf).map(BodyId::standing) {
                            let window =
                                frame.sectors.map_or(rect, |_| frame.window_of_box(&frame.bodies.get(body).bounds()));
                            self.wait_for_body(simd, frame, &mut bodies, body, window.intersection(rect));
                        }
                    }
                },
                What::Clusters { body, node } => {
                    let (seen, bvh, boxes) = &bodies[body as usize];
                    match bvh.below(node) {
                        Below::Nodes(children) => {
                            for node in children {
                                self.wait_for_node(simd, boxes, bvh, node, rect, What::Clusters { body, node });
                            }
                        }
                        Below::Leaf(cluster) => self.add_cluster(simd, scenery, seen, cluster, rect),
                    }
                }
                What::Triangle(index) => {
                    self.triangles.add_large(simd, scenery, &mut self.claims, &self.large[index as usize])
                }
            }
            if self.claims.len() + self.large.len() > draws.most_masks {
                draws.is_overfull = true;
                return;
            }
        }
        self.claims.finish(simd, frame, draws);
    }

    #[inline(always)]
    fn wait_for_body<'a, S: Simd>(
        &mut self,
        simd: S,
        frame: &'a Frame,
        bodies: &mut Bodies<'a>,
        id: BodyId,
        window: Rect,
    ) {
        if window.is_empty() {
            return;
        }
        let body = frame.bodies.get(id);
        let Some((clusters, bvh)) = body.clusters else { return };
        let projector = frame.view.projector(body.transform);
        let boxes = projector.for_boxes(bvh.origin, clusters.has_wires);
        if self.wait_for_node(simd, &boxes, bvh, 0, window, What::Clusters { body: bodies.len() as u32, node: 0 }) {
            let handedness = projector.to_eye.matrix3.determinant().signum();
            bodies.push((
                ProjectedBody { id, body, clusters, projector, handedness, stretch: body.stretch() },
                bvh,
                boxes,
            ));
        }
    }

    /// Returns whether the node's box is within the window.
    #[inline(always)]
    fn wait_for_node<S: Simd>(
        &mut self,
        simd: S,
        boxes: &BoxProjector,
        bvh: &Bvh,
        node: u32,
        window: Rect,
        what: What,
    ) -> bool {
        let (rect, depth) = boxes.project(simd, bvh.nodes[node as usize].bounds, window);
        if !rect.is_empty() {
            self.waiting.push(Waiting { depth: depth.max(f32::MIN_POSITIVE), rect, what });
        }
        !rect.is_empty()
    }

    #[inline(always)]
    fn add_cluster<S: Simd>(&mut self, simd: S, scenery: Scenery, seen: &ProjectedBody, cluster: usize, window: Rect) {
        let first = self.large.len();
        self.triangles.add_cluster(simd, scenery, &mut self.claims, seen, (cluster, window), &mut self.large);
        let mut kept = first;
        for index in first..self.large.len() {
            let Large { rect, depth, .. } = self.large[index];
            if rect.width() * rect.height() < WORTH_WAITING {
                self.triangles.add_large(simd, scenery, &mut self.claims, &self.large[index]);
            } else {
                self.waiting.push(Waiting {
                    depth: depth.max(f32::MIN_POSITIVE),
                    rect,
                    what: What::Triangle(kept as u32),
                });
                self.large.swap(kept, index);
                kept += 1;
            }
        }
        self.large.truncate(kept);
    }
}
