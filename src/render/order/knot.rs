//! Orders a knot: small subtrees of several bodies that no gap divides.
//!
//! Dividing those by their trees' planes would go on wherever their boxes cross, which is far more often than their
//! polygons do. So the polygons that may show are gathered, and divided by their own planes, the largest first. As the
//! near side is drawn, more and more of the far side is found to be covered, and is dropped.

use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3};

use super::Sink;
use super::cut::side_of;
use crate::geometry::{Plane, Side, polygon};
use crate::render::frame::{Frame, Surface};
use crate::render::rect::Rect;
use crate::render::view::Outline;

/// A smaller pile is never halved on screen.
const LARGE: usize = 256;

#[derive(Clone)]
struct Piece {
    surface: Surface,
    /// The subtree that it came from. Those from one are in order already.
    source: usize,
    rect: Rect,
    /// In its body's own space.
    corners: Range<usize>,
}

/// Pieces that wait to be drawn.
struct Pile {
    first: usize,
    /// How many are in use by then.
    corners: usize,
}

/// The pieces and their corners are stacks: those of the topmost pile come last.
#[derive(Default)]
pub struct Knot {
    pieces: Vec<Piece>,
    corners: Vec<DVec3>,
    piles: Vec<Pile>,
    /// In front of a face's plane, behind it, and the face itself.
    sides: [Vec<Piece>; 3],
    ring: Vec<DVec3>,
    outline: Outline,
}

/// Keeps in a knot what would go to a sink.
pub struct Gatherer<'a, T> {
    knot: &'a mut Knot,
    sink: &'a T,
    source: usize,
}

impl<T: Sink> Sink for Gatherer<'_, T> {
    #[inline(always)]
    fn window(&self) -> Rect {
        self.sink.window()
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }

    #[inline(always)]
    fn is_open<S: Simd>(&self, simd: S, rect: Rect) -> bool {
        self.sink.is_open(simd, rect)
    }

    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, surface: Surface, ring: &[DVec3], _: &[DVec2], rect: Rect) {
        let Knot { pieces, corners, .. } = self.knot;
        pieces.push(Piece { surface, source: self.source, rect, corners: corners.len()..corners.len() + ring.len() });
        corners.extend_from_slice(ring);
    }
}

impl Knot {
    /// For the polygons of one more subtree.
    pub fn gatherer<'a, T>(&'a mut self, sink: &'a T) -> Gatherer<'a, T> {
        Gatherer { source: self.pieces.len(), knot: self, sink }
    }

    /// Hands the sink all that was gathered, near to far.
    #[simd]
    pub fn order<S: Simd>(&mut self, simd: S, frame: &Frame, sink: &mut impl Sink) {
        self.piles.push(Pile { first: 0, corners: self.corners.len() });
        while let Some(pile) = self.piles.pop().filter(|_| !sink.is_full()) {
            self.corners.truncate(pile.corners);
            self.drop_covered(simd, pile.first, sink);
            let (first, last) = (self.pieces.get(pile.first), self.pieces.last());
            if first.map(|piece| piece.source) == last.map(|piece| piece.source) {
                for piece in self.pieces.drain(pile.first..) {
                    let (ring, projector) =
                        (&self.corners[piece.corners], &frame.bodies[piece.surface.body as usize].projector);
                    let rect = projector.project_quickly(simd, ring, &mut self.outline).intersection(piece.rect);
                    if sink.is_open(simd, rect) {
                        sink.take(simd, piece.surface, ring, &self.outline.points, rect);
                    }
                }
            } else if !self.halve(pile.first) {
                self.divide(simd, frame, pile.first);
            }
        }
        self.piles.clear();
        self.pieces.clear();
        self.corners.clear();
    }

    #[inline(always)]
    fn drop_covered<S: Simd>(&mut self, simd: S, first: usize, sink: &impl Sink) {
        let mut kept = first;
        for index in first..self.pieces.len() {
            if sink.is_open(simd, self.pieces[index].rect) {
                self.pieces.swap(kept, index);
                kept += 1;
            }
        }
        self.pieces.truncate(kept);
    }

    /// Replaces the topmost pile by one for each half of its rectangle, if it is large and few pieces are in both.
    /// The planes of a curved surface would each take only a piece or two off it.
    #[inline(always)]
    fn halve(&mut self, first: usize) -> bool {
        let pieces = &self.pieces[first..];
        if pieces.len() < LARGE {
            return false;
        }
        let halves = pieces.iter().fold(Rect::EMPTY, |whole, piece| whole.union(piece.rect)).halves();
        let within = |half: Rect| {
            let cropped =
                pieces.iter().map(move |piece| Piece { rect: piece.rect.intersection(half), ..piece.clone() });
            cropped.filter(|piece| !piece.rect.is_empty())
        };
        let in_both = within(halves[0]).count() + within(halves[1]).count() - pieces.len();
        if halves[0].is_empty() || in_both > pieces.len() / 4 {
            return false;
        }
        self.sides.iter_mut().zip(halves).for_each(|(side, half)| side.extend(within(half)));
        self.pieces.truncate(first);
        (0..2).for_each(|side| self.pile_up(side));
        true
    }

    /// Replaces the topmost pile by three: beyond the plane of its largest face, that face, and on the eye's side.
    #[inline(always)]
    fn divide<S: Simd>(&mut self, simd: S, frame: &Frame, first: usize) {
        let face = |surface: Surface| &frame.shape(surface.body).faces[surface.face as usize];
        let area =
            |surface: Surface| f64::from(face(surface).area) * frame.bodies[surface.body as usize].stretch.powi(2);
        let surfaces = self.pieces[first..].iter().map(|piece| (area(piece.surface), piece.surface));
        let Some((_, largest)) = surfaces.reduce(|a, b| if b.0 > a.0 { b } else { a }) else { return };
        let plane = face(largest).plane.pulled_back(&frame.bodies[largest.body as usize].to_local);

        let near = plane.side(frame.view.eye);
        let mut pulled_back: Option<(u32, Plane)> = None;
        for piece in self.pieces.drain(first..) {
            let Surface { body, face, .. } = piece.surface;
            let (placed, shape) = (&frame.bodies[body as usize], frame.shape(body));
            pulled_back = pulled_back.filter(|&(known, _)| known == body);
            let (_, local) =
                *pulled_back.get_or_insert_with(|| (body, plane.pulled_back(&placed.placement.transform).normalized()));
            let ring = &self.corners[piece.corners.clone()];
            let side = match side_of(ring, &local, shape, face) {
                _ if piece.surface == largest => Side::On,
                // Two others in this plane may not be in each other's, so they are left to settle that themselves.
                Side::On if (frame.layer(piece.surface) > frame.layer(largest)) == (near == 0) => Side::Front,
                Side::On => Side::Back,
                side => side,
            };
            if side != Side::Both {
                self.sides[side as usize].push(piece);
                continue;
            }
            self.ring.clear();
            self.ring.extend_from_slice(ring);
            for side in 0..2 {
                let first = self.corners.len();
                polygon::clip(&self.ring, &local.towards(side), shape.tree.thickness, |corner| {
                    self.corners.push(corner)
                });
                let rect = placed
                    .projector
                    .project_quickly(simd, &self.corners[first..], &mut self.outline)
                    .intersection(piece.rect);
                if !rect.is_empty() {
                    self.sides[side].push(Piece { rect, corners: first..self.corners.len(), ..piece });
                }
            }
        }
        [1 - near, Side::On as usize, near].into_iter().for_each(|side| self.pile_up(side));
    }

    #[inline(always)]
    fn pile_up(&mut self, side: usize) {
        self.piles.push(Pile { first: self.pieces.len(), corners: self.corners.len() });
        self.pieces.append(&mut self.sides[side]);
    }
}
