//! Walks the level's BSP tree, the eye's side of each plane first.
//!
//! It is the walk of [`textbook`](crate::render::textbook) backwards, so that what is hidden need not be visited. A
//! subtree is skipped when its box is outside the frustum, outside what the portals show, or occluded.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::DAffine3;
use prefetch_index::prefetch_index;

use super::coverage::Coverage;
use super::cutout::Opacity;
use super::draws::DrawList;
use crate::render::frame::Frame;
use crate::render::rect::Rect;
use crate::render::view::{BoxProjector, Outline};
use crate::world::bodies::{BodyId, Surface};
use crate::world::level::bsp::{EMPTY, Node};

/// With no more faces than this, trying them is as quick as trying their subtree's box.
const TWIG: u32 = 4;

#[derive(Default)]
pub struct BspWalk {
    /// Nodes whose near side is being drawn.
    waiting: Vec<u32>,
    outline: Outline,
}

impl BspWalk {
    #[simd]
    pub fn near_to_far<S: Simd>(&mut self, simd: S, frame: &Frame, coverage: &mut Coverage, draws: &mut DrawList) {
        let (tree, eye, tile) = (&frame.world.level.bsp, frame.view.eye, draws.window);
        let projector = frame.view.projector(&DAffine3::IDENTITY);
        let boxes = projector.for_boxes(tree.origin, tree.has_wires);
        let mut next = if tree.nodes.is_empty() { EMPTY } else { 0 };
        self.waiting.clear();
        while !coverage.is_full() && !draws.is_overfull {
            // Down the near sides,
            while let Some(node) = tree.nodes.get(next as usize) {
                let near = node.plane.side(eye);
                // No ray from a lamp to a face crosses a plane that has them both on one side.
                if frame.receiver.is_some_and(|ring| node.plane.towards(near).distances(ring).0 >= 0.0) {
                    next = node.children[near];
                    continue;
                }
                if node.size > TWIG && !coverage.is_open(simd, possible_rect(simd, frame, &boxes, node, tile)) {
                    break;
                }
                self.waiting.push(next);
                // A large level does not fit in the caches, and these are needed when the near side is done.
                prefetch_index(&tree.nodes, node.children[near.opposite()] as usize);
                prefetch_index(tree.seen_from(node, near), 0);
                prefetch_index(&tree.corners, node.first_corner as usize);
                prefetch_index(&tree.corners, node.first_corner as usize + 3);
                next = node.children[near];
            }

            // then what lies in the last plane passed,
            let Some(node) = self.waiting.pop().map(|node| &tree.nodes[node as usize]) else { return };
            let near = node.plane.side(eye);
            for fragment in tree.seen_from(node, near) {
                let window = frame.window_of_face(fragment.face, fragment.group).intersection(tile);
                if window.is_empty() {
                    continue;
                }
                let rect = projector.project_quickly(simd, tree.ring(fragment), &mut self.outline).intersection(window);
                if coverage.is_open(simd, rect)
                    && frame.sees(|| frame.world.level.faces.shape.basis(fragment.face as usize))
                {
                    let surface = Surface { body: BodyId::LEVEL, face: fragment.face, side: fragment.side };
                    let opacity = if fragment.opaque {
                        &Opacity::SOLID
                    } else {
                        &Opacity::of(frame, BodyId::LEVEL, frame.basis(surface))
                    };
                    coverage.add(simd, frame, (surface, opacity), &self.outline.points, rect, draws);
                }
            }

            // and then its far side.
            next = node.children[near.opposite()];
        }
    }
}

/// The part of the tile where anything in a node's box could be seen.
#[inline(always)]
fn possible_rect<S: Simd>(simd: S, frame: &Frame, boxes: &BoxProjector, node: &Node, tile: Rect) -> Rect {
    let is_beyond_portals =
        frame.sectors.is_some() && !frame.windows.region.touches(&frame.world.level.bsp.bounds(node));
    let window = if is_beyond_portals { frame.windows.anything.intersection(tile) } else { tile };
    if window.is_empty() { window } else { boxes.project(simd, node.bounds, window).0 }
}
