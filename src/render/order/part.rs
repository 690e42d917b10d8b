//! A subtree of one body with the cuts that apply to it, and where in the world that can be.

use crate::geometry::{Bounds, Plane, polygon, tolerance};
use crate::render::frame::Frame;
use crate::world::tree::{EMPTY, Node};

use super::walk::Cut;

/// With no more cuts than this, a part's own plane is used without asking whether it needs to be.
const FEW_CUTS: usize = 5;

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

    /// If its own plane misses what the cuts leave of its box: the side on which that lies, if anything is left.
    ///
    /// Dividing there would make a cell that holds no space, and among several crossing bodies such cells multiply.
    pub fn only_side(&self, frame: &Frame, cuts: &Cuts, bodies: usize) -> Option<Option<usize>> {
        cuts.of(self).nth(FEW_CUTS).filter(|_| bodies > 2)?;
        let (node, tree) = (self.root(frame), &frame.shape(self.body).tree);
        let bounds = tree.bounds(node);
        // A face just behind a cut may still count as lying in it.
        let slack = tolerance::coplanar(&bounds);
        let planes = || cuts.of(self).map(|Cut { plane, .. }| Plane { offset: plane.offset - slack, ..plane });
        let left_of = |plane: Plane| {
            polygon::within(&polygon::section(&plane, &bounds, tree.thickness)?, planes(), tree.thickness)
        };
        if left_of(node.plane).is_some() {
            return None;
        }
        // Some cut bounds whatever is left, unless none touches the box.
        let is_whole = || planes().all(|plane| plane.distance(bounds.centre()) >= 0.0).then(|| bounds.centre());
        Some(planes().find_map(left_of).map(|ring| ring[0]).or_else(is_whole).map(|point| node.side(point)))
    }
}
