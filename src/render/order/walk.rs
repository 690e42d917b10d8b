//! Walks one shape's tree, the eye's side of each plane first.
//!
//! A subtree is skipped when its box is off screen, outside what the portals show, or already covered.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::DVec3;
use prefetch_index::prefetch_index;

use super::Sink;
use super::cut::{Cut, cut_down};
use crate::geometry::Side;
use crate::render::frame::{Frame, Surface};
use crate::render::rect::Rect;
use crate::render::view::Outline;
use crate::world::LEVEL;
use crate::world::shape::Shape;
use crate::world::tree::{EMPTY, Fragment, Node};

/// With no more fragments than this, trying them is as quick as trying their subtree's box.
const TWIG: u32 = 4;

/// Which cuts still cross a subtree, one bit each. The last bit stands for all the rest.
type Crossing = u64;

#[derive(Default)]
pub struct Walker {
    cuts: Vec<Cut>,
    /// Nodes whose near side is being drawn.
    waiting: Vec<(u32, Crossing)>,
    rings: [Vec<DVec3>; 2],
    outline: Outline,
}

impl Walker {
    /// Sets the cuts for the next walk.
    #[inline(always)]
    pub fn cut_by(&mut self, cuts: impl Iterator<Item = Cut>) -> &mut Self {
        self.cuts.clear();
        self.cuts.extend(cuts);
        self
    }

    /// Draws the subtree at `root`, or with `deep` false only what lies in its plane.
    #[simd]
    pub fn walk<S: Simd>(&mut self, simd: S, frame: &Frame, body: u32, root: u32, deep: bool, sink: &mut impl Sink) {
        let (shape, eye) = (frame.shape(body), frame.bodies[body as usize].projector.eye);
        let nodes = &shape.tree.nodes;
        let mut crossing: Crossing = (0..self.cuts.len()).fold(0, |bits, cut| bits | bit(cut));
        let mut next = if deep { root } else { EMPTY };
        self.waiting.clear();
        self.waiting.extend((!deep).then_some((root, crossing)));
        loop {
            while next != EMPTY {
                let node = &nodes[next as usize];
                if !self.narrow(shape, node, &mut crossing)
                    || !(node.size <= TWIG || can_show(simd, frame, body, node, sink))
                {
                    break;
                }
                self.waiting.push((next, crossing));
                let side = node.side(eye);
                // A dense mesh is far larger than the caches, and these are needed when the near side is done.
                prefetch_index(nodes, node.children[1 - side] as usize);
                prefetch_index(shape.tree.facing(node, side), 0);
                prefetch_index(&shape.tree.corners, node.first_corner as usize);
                prefetch_index(&shape.tree.corners, node.first_corner as usize + 3);
                next = node.children[side];
            }
            let Some((index, cuts)) = self.waiting.pop() else { return };
            let node = &nodes[index as usize];
            let side = node.side(eye);
            // In one plane, a front shows over a back.
            let (fronts, backs) = (shape.tree.facing(node, side), shape.tree.facing(node, 1 - side));
            for (place, fragment) in fronts.iter().chain(backs).enumerate() {
                let front = place < fronts.len();
                if front || fragment.two_sided {
                    self.draw(
                        simd,
                        frame,
                        Surface { body, face: fragment.face, front, opaque: fragment.opaque },
                        fragment,
                        cuts,
                        sink,
                    );
                }
            }
            if !deep || sink.is_full() {
                return;
            }
            (next, crossing) = (node.children[1 - side], cuts);
        }
    }

    /// Forgets the cuts that a node's box is clear of. Returns false if one removes it all.
    #[inline(always)]
    fn narrow(&self, shape: &Shape, node: &Node, crossing: &mut Crossing) -> bool {
        if *crossing == 0 {
            return true;
        }
        let (bounds, before) = (shape.tree.bounds(node), std::mem::take(crossing));
        for (index, cut) in self.cuts.iter().enumerate().filter(|&(index, _)| before & bit(index) != 0) {
            match Side::of(bounds.distances(&cut.plane), 0.0) {
                Side::Back => return false,
                Side::Front => {}
                Side::On | Side::Both => *crossing |= bit(index),
            }
        }
        true
    }

    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        surface: Surface,
        fragment: &Fragment,
        crossing: Crossing,
        sink: &mut impl Sink,
    ) {
        let window = frame.window(surface.body, fragment.face, fragment.group).intersection(sink.window());
        if window.is_empty() {
            return;
        }
        let shape = frame.shape(surface.body);
        let mut ring = shape.tree.ring(fragment);
        if crossing != 0 {
            let cuts =
                self.cuts.iter().enumerate().filter(|&(index, _)| crossing & bit(index) != 0).map(|(_, cut)| cut);
            let Some(left) = cut_down(ring, cuts, shape, surface, &mut self.rings) else { return };
            ring = left;
        }
        let rect = frame.bodies[surface.body as usize]
            .projector
            .project_quickly(simd, ring, &mut self.outline)
            .intersection(window);
        if sink.is_open(simd, rect) {
            prefetch_index(std::slice::from_ref(&shape.faces[surface.face as usize]), 0);
            sink.take(simd, surface, ring, &self.outline.points, rect);
        }
    }
}

#[inline(always)]
fn bit(cut: usize) -> Crossing {
    1 << cut.min(Crossing::BITS as usize - 1)
}

/// Whether anything in a node's box could still be seen.
#[inline(always)]
pub fn can_show<S: Simd>(simd: S, frame: &Frame, body: u32, node: &Node, sink: &impl Sink) -> bool {
    let (tree, placed) = (&frame.shape(body).tree, &frame.bodies[body as usize]);
    let beyond_portals =
        body as usize == LEVEL && frame.sectors.is_some() && !frame.windows.region.touches(&tree.bounds(node));
    let window: Rect = if beyond_portals { frame.windows.anything } else { placed.window }.intersection(sink.window());
    !window.is_empty() && sink.is_open(simd, placed.projector.project_box(simd, node.corners, window, tree.margin()))
}
