//! Orders the level and the moving objects among each other, exactly, without building anything.
//!
//! Each has its own tree. A group of subtrees is divided by one plane after another until each stands alone, and can
//! simply be walked. The plane is a gap between their boxes if there is one, and otherwise the next plane of the
//! largest. A subtree that reaches across a plane goes to both sides, to be cut there as it is drawn.

use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::DVec3;

use super::Sink;
use super::walk::{Cut, Walker, can_show};
use crate::geometry::{Bounds, Plane, Side, polygon, tolerance};
use crate::render::frame::Frame;
use crate::world::tree::{EMPTY, Node};

/// In a group of up to this many, every gap is tried.
const SMALL_GROUP: usize = 6;

/// With no more cuts than this, a part's own plane is used without asking whether it needs to be.
const FEW_CUTS: usize = 2;

/// A subtree of one body.
#[derive(Clone, Copy)]
struct Part {
    body: u32,
    node: u32,
    /// The last of the cuts that apply to it.
    cuts: Option<u32>,
    /// In world space.
    bounds: Bounds,
}

enum Task {
    /// Order these parts.
    Group(Range<usize>),
    /// Draw what lies in this part's own plane.
    Plane(Part),
}

/// Who owns a dividing plane. It decides where another body's faces go if they lie in that plane.
#[derive(Clone, Copy)]
enum Owner {
    /// Nothing lies in it. As when the tree was built, they go in front.
    Nobody,
    /// Whether the owner shows a front there, and its body. Fronts go over backs, then later bodies over earlier.
    Body(bool, u32),
}

#[derive(Default)]
pub struct Merger {
    walker: Walker,
    tasks: Vec<Task>,
    /// A stack: the group of the topmost task comes last.
    parts: Vec<Part>,
    /// Each cut with the one before it.
    cuts: Vec<(Cut, Option<u32>)>,
}

impl Merger {
    /// Hands the sink every body of the frame, near to far.
    #[simd]
    pub fn order<S: Simd>(&mut self, simd: S, frame: &Frame, sink: &mut impl Sink) {
        self.parts.clear();
        self.cuts.clear();
        self.tasks.clear();
        for (body, placed) in (0..).zip(frame.bodies) {
            if !placed.window.intersection(sink.window()).is_empty() && !frame.shape(body).tree.nodes.is_empty() {
                self.push_subtree(frame, Part { body, node: 0, cuts: None, bounds: Bounds::EMPTY }, 0);
            }
        }
        self.tasks.push(Task::Group(0..self.parts.len()));
        while let Some(task) = self.tasks.pop().filter(|_| !sink.is_full()) {
            let (part, deep) = match task {
                Task::Plane(part) => (part, false),
                Task::Group(group) if group.len() == 1 => (self.parts[group.start], true),
                Task::Group(group) => {
                    self.parts.truncate(group.end);
                    self.divide(simd, frame, group, sink);
                    continue;
                }
            };
            self.walker.cuts.clear();
            self.walker.cuts.extend(cuts_of(&self.cuts, &part));
            self.walker.walk(simd, frame, part.body, part.node, deep, sink);
        }
    }

    #[inline(always)]
    fn divide<S: Simd>(&mut self, simd: S, frame: &Frame, group: Range<usize>, sink: &impl Sink) {
        let size = |index: &usize| self.parts[*index].bounds.size().element_sum();
        let Some(largest) = group.clone().max_by(|a, b| size(a).total_cmp(&size(b))) else { return };
        let (rest, last) = (group.start..group.end - 1, group.end - 1);
        self.parts.swap(largest, last);
        let largest = self.parts[last];
        let node = node_of(frame, &largest);
        if !can_show(simd, frame, largest.body, node, sink) {
            self.tasks.push(Task::Group(rest));
        } else if let Some(plane) = gap(&self.parts[group.clone()], &largest) {
            let near = usize::from(plane.distance(frame.view.eye) < 0.0);
            for side in [1 - near, near] {
                self.push_side(frame, group.clone(), plane, side, near, Owner::Nobody);
            }
        } else if let Some(child) = self.only_child(frame, &largest) {
            self.parts.pop();
            self.push_subtree(frame, largest, child);
            self.tasks.push(Task::Group(group.start..self.parts.len()));
        } else {
            let body = &frame.bodies[largest.body as usize];
            let (plane, near) = (node.plane.pulled_back(&body.to_local), node.side(body.projector.eye));
            let shows_front = !frame.shape(largest.body).tree.facing(node, near).is_empty();
            let owner = if node.has_fragments() { Owner::Body(shows_front, largest.body) } else { Owner::Nobody };
            for side in [1 - near, near] {
                self.push_side(frame, rest.clone(), plane, side, near, owner);
                self.push_subtree(frame, largest, node.children[side]);
                if let Some(Task::Group(group)) = self.tasks.last_mut() {
                    group.end = self.parts.len();
                }
                if side != near && node.has_fragments() {
                    self.tasks.push(Task::Plane(largest));
                }
            }
        }
    }

    /// If a part's own plane misses what its cuts leave of its box: the child on that side, if anything is left.
    ///
    /// Dividing there would make a cell that holds no space, and among many crossing bodies such cells multiply.
    fn only_child(&self, frame: &Frame, part: &Part) -> Option<u32> {
        cuts_of(&self.cuts, part).nth(FEW_CUTS)?;
        let (node, tree) = (node_of(frame, part), &frame.shape(part.body).tree);
        let bounds = tree.bounds(node);
        // A face just behind a cut may still count as lying in it.
        let slack = tolerance::coplanar(&bounds);
        let planes =
            || cuts_of(&self.cuts, part).map(|Cut { plane, .. }| Plane { offset: plane.offset - slack, ..plane });
        let left_of = |plane: Plane| {
            polygon::within(&polygon::section(&plane, &bounds, tree.thickness)?, planes(), tree.thickness)
        };
        if left_of(node.plane).is_some() {
            return None;
        }
        // Some cut bounds whatever is left, unless none touches the box.
        let is_whole = || planes().all(|plane| plane.distance(bounds.centre()) >= 0.0).then(|| bounds.centre());
        Some(
            planes()
                .find_map(left_of)
                .map(|ring| ring[0])
                .or_else(is_whole)
                .map_or(EMPTY, |point| node.children[node.side(point)]),
        )
    }

    /// Starts a group of the parts that reach one side of a plane in world space.
    #[inline(always)]
    fn push_side(&mut self, frame: &Frame, group: Range<usize>, plane: Plane, side: usize, near: usize, owner: Owner) {
        let (first, plane) = (self.parts.len(), if side == 0 { plane } else { plane.flipped() });
        for index in group {
            let mut part = self.parts[index];
            match Side::of(part.bounds.distances(&plane), 0.0) {
                Side::Back => continue,
                Side::Front => {}
                Side::On | Side::Both => {
                    // The box in the body's own space is often the tighter.
                    let plane = plane.pulled_back(&frame.bodies[part.body as usize].placement.transform).normalized();
                    let (least, most) = frame.shape(part.body).tree.bounds(node_of(frame, &part)).distances(&plane);
                    if most < 0.0 {
                        continue;
                    }
                    if least <= 0.0 {
                        let keeps = [false, true].map(|front| match owner {
                            Owner::Nobody => side == 0,
                            Owner::Body(shows_front, body) => {
                                ((front, part.body) > (shows_front, body)) == (side == near)
                            }
                        });
                        self.cuts.push((Cut { plane, keeps }, part.cuts));
                        part.cuts = Some(self.cuts.len() as u32 - 1);
                    }
                }
            }
            self.parts.push(part);
        }
        self.tasks.push(Task::Group(first..self.parts.len()));
    }

    /// Adds a subtree of `parent`, unless its cuts leave nothing of it.
    #[inline(always)]
    fn push_subtree(&mut self, frame: &Frame, parent: Part, node: u32) {
        if node == EMPTY {
            return;
        }
        let tree = &frame.shape(parent.body).tree;
        let local = tree.bounds(&tree.nodes[node as usize]);
        if cuts_of(&self.cuts, &parent).all(|cut| local.distances(&cut.plane).1 >= 0.0) {
            let bounds = local.transformed(&frame.bodies[parent.body as usize].placement.transform);
            self.parts.push(Part { node, bounds, ..parent });
        }
    }
}

#[inline(always)]
fn node_of<'a>(frame: &Frame<'a>, part: &Part) -> &'a Node {
    &frame.shape(part.body).tree.nodes[part.node as usize]
}

#[inline(always)]
fn cuts_of(cuts: &[(Cut, Option<u32>)], part: &Part) -> impl Iterator<Item = Cut> {
    std::iter::successors(part.cuts, |&cut| cuts[cut as usize].1).map(|cut| cuts[cut as usize].0)
}

/// A plane along an axis with parts on both sides of it and none across. In a crowd of small parts, a few across are
/// better than the plane of one of them.
#[inline(always)]
fn gap(parts: &[Part], largest: &Part) -> Option<Plane> {
    let is_crowd = parts.len() > SMALL_GROUP;
    let whole: Bounds = parts.iter().map(|part| part.bounds).collect();
    if largest.bounds == whole || is_crowd && largest.bounds.diagonal() > 0.5 * whole.diagonal() {
        return None;
    }
    let mut best = None;
    for candidate in parts.iter().step_by(parts.len().div_ceil(SMALL_GROUP)) {
        for axis in 0..3 {
            // Just clear of the box, whatever rounding does to its centre and size.
            let offset = candidate.bounds.max[axis] + 1e-9 * whole.reach();
            let below = parts.iter().filter(|part| part.bounds.max[axis] < offset).count();
            let above = parts.iter().filter(|part| part.bounds.min[axis] > offset + 1e-9 * whole.reach()).count();
            let across = parts.len() - below - above;
            let cost = 4 * across + below.max(above);
            if above > 0
                && (across == 0 || is_crowd && 4 * across < parts.len())
                && best.is_none_or(|(least, _)| cost < least)
            {
                best = Some((cost, Plane { normal: DVec3::AXES[axis], offset }));
            }
        }
    }
    best.map(|(_, plane)| plane)
}
