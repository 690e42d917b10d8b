//! A subtree of one body with the cuts that apply to it, and where in the world that can be.

use fearless_simd::Simd;

use super::Sink;
use super::cut::Cut;
use super::walk::can_show;
use crate::geometry::{Bounds, Plane};
use crate::render::frame::Frame;
use crate::world::LEVEL;
use crate::world::tree::{EMPTY, Node, Tree};

/// The most faces in a small part of an object that meets one other, and in a small part of the level. Much of the
/// level is hidden, and its own planes find that out sooner.
const SMALL: usize = 256;
const SMALL_IN_LEVEL: usize = 16;

#[derive(Clone, Copy)]
pub struct Part {
    pub body: u32,
    pub node: u32,
    /// The last of its cuts.
    cuts: Option<u32>,
    /// In world space, around what the cuts leave.
    pub bounds: Bounds,
}

/// Every cut made in one tile, each with the one before it. Parts share their earlier cuts.
#[derive(Default)]
pub struct Cuts(Vec<(Cut, Option<u32>)>);

impl Cuts {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, part: &mut Part, cut: Cut) {
        self.0.push((cut, part.cuts.replace(self.0.len() as u32)));
    }

    #[inline(always)]
    pub fn of(&self, part: &Part) -> impl Iterator<Item = Cut> {
        std::iter::successors(part.cuts, |&cut| self.0[cut as usize].1).map(|cut| self.0[cut as usize].0)
    }
}

impl Part {
    #[inline(always)]
    pub fn whole(frame: &Frame, body: u32) -> Option<Self> {
        let placed = &frame.bodies[body as usize];
        let bounds = placed
            .bounds
            .intersection(Bounds::around([placed.bounds.centre()]).padded(placed.radius))
            .padded(placed.slack);
        (!frame.shape(body).tree.nodes.is_empty()).then_some(Self { body, node: 0, cuts: None, bounds })
    }

    #[inline(always)]
    pub fn root<'a>(&self, frame: &Frame<'a>) -> &'a Node {
        &frame.shape(self.body).tree.nodes[self.node as usize]
    }

    /// Whether it is quicker to gather its polygons than to divide a group of so many parts by its planes.
    #[inline(always)]
    pub fn is_small(&self, frame: &Frame, parts: usize) -> bool {
        let most = if self.body as usize == LEVEL {
            SMALL_IN_LEVEL
        } else {
            (parts - 1).saturating_pow(2).saturating_mul(SMALL)
        };
        self.root(frame).size as usize <= most
    }

    /// The subtree on one side of its plane, unless the cuts leave nothing of it.
    #[inline(always)]
    pub fn child(&self, frame: &Frame, cuts: &Cuts, side: usize) -> Option<Self> {
        let (tree, node) = (&frame.shape(self.body).tree, self.root(frame).children[side]);
        let local = (node != EMPTY).then(|| tree.bounds(&tree.nodes[node as usize]))?;
        let bounds = local.transformed(&frame.bodies[self.body as usize].placement.transform).intersection(self.bounds);
        (!bounds.is_empty() && cuts.of(self).all(|cut| local.distances(&cut.plane).1 >= 0.0)).then_some(Self {
            node,
            bounds,
            ..*self
        })
    }

    /// Whether anything that the cuts leave of it could still be seen.
    #[inline(always)]
    pub fn can_show<S: Simd>(&self, simd: S, frame: &Frame, sink: &impl Sink) -> bool {
        can_show(simd, frame, self.body, self.root(frame), sink)
            && self.cuts.is_none_or(|_| {
                let corners = Tree::corners_of(frame.world.level().tree.origin, self.bounds);
                let (projector, margin) = (&frame.bodies[LEVEL].projector, frame.shape(self.body).tree.margin());
                sink.is_open(simd, projector.project_box(simd, corners, sink.window(), margin))
            })
    }

    /// Its least and greatest distance from a plane, by whichever is tightest of its two boxes and its body's ball.
    #[inline(always)]
    pub fn distances(&self, frame: &Frame, plane: &Plane) -> (f64, f64) {
        let (body, (least, most)) = (&frame.bodies[self.body as usize], self.bounds.distances(plane));
        let own = frame
            .shape(self.body)
            .tree
            .bounds(self.root(frame))
            .distances(&plane.pulled_back(&body.placement.transform));
        let (middle, radius) = (plane.distance(body.bounds.centre()), body.radius + body.slack);
        (least.max(own.0).max(middle - radius), most.min(own.1).min(middle + radius))
    }
}
