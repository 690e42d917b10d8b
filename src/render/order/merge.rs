//! Orders the level and the moving objects among each other, exactly, without building a tree.
//!
//! Each has its own tree. A group of subtrees is divided by one plane after another until each stands alone, and can
//! simply be walked. The plane is a gap between them if there is one, and otherwise the next plane of the largest.
//! A subtree that reaches across a plane goes to both sides, to be cut there as it is drawn. Small subtrees that
//! no gap divides are left to a [`Knot`].

use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use super::Sink;
use super::cut::Cut;
use super::gap;
use super::knot::Knot;
use super::part::{Cuts, Part};
use super::walk::Walker;
use crate::geometry::{Plane, Side};
use crate::render::frame::Frame;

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
    cuts: Cuts,
    knot: Knot,
}

impl Merger {
    /// Hands the sink every body of the frame, near to far.
    #[simd]
    pub fn order<S: Simd>(&mut self, simd: S, frame: &Frame, sink: &mut impl Sink) {
        self.parts.clear();
        self.cuts.clear();
        self.tasks.clear();
        for (body, placed) in (0..).zip(frame.bodies) {
            if !placed.window.intersection(sink.window()).is_empty() {
                self.parts.extend(Part::whole(frame, body));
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
            self.walker.cut_by(self.cuts.of(&part)).walk(simd, frame, part.body, part.node, deep, sink);
        }
    }

    #[inline(always)]
    fn divide<S: Simd>(&mut self, simd: S, frame: &Frame, group: Range<usize>, sink: &mut impl Sink) {
        // Among three or more, the small wait for the knot, since their planes would multiply the groups.
        let is_small = |part: &Part| part.is_small(frame, group.len());
        let rank = |part: &Part| (group.len() > 2 && !is_small(part), part.bounds.size().element_sum());
        let ranked = group.clone().map(|index| (rank(&self.parts[index]), index));
        let Some((_, largest)) = ranked.reduce(|best, next| if next.0 >= best.0 { next } else { best }) else { return };
        let (rest, last) = (group.start..group.end - 1, group.end - 1);
        self.parts.swap(largest, last);
        let (largest, node) = (self.parts[last], self.parts[last].root(frame));
        if !largest.can_show(simd, frame, sink) {
            self.tasks.push(Task::Group(rest));
        } else if let Some(plane) = gap::find(frame, &self.parts[group.clone()], &largest) {
            let near = plane.side(frame.view.eye);
            for side in [1 - near, near] {
                let first = self.push_side(frame, group.clone(), plane, side, near, Owner::Nobody);
                self.tasks.push(Task::Group(first..self.parts.len()));
            }
        } else if self.parts[group.clone()].iter().all(is_small) {
            for part in &self.parts[group] {
                let gatherer = &mut self.knot.gatherer(sink);
                self.walker.cut_by(self.cuts.of(part)).walk(simd, frame, part.body, part.node, true, gatherer);
            }
            self.knot.order(simd, frame, sink);
        } else {
            let body = &frame.bodies[largest.body as usize];
            let (plane, near) = (node.plane.pulled_back(&body.to_local), node.side(body.projector.eye));
            let shows_front = !frame.shape(largest.body).tree.facing(node, near).is_empty();
            let owner = if node.has_fragments() { Owner::Body(shows_front, largest.body) } else { Owner::Nobody };
            for side in [1 - near, near] {
                let first = self.push_side(frame, rest.clone(), plane.normalized(), side, near, owner);
                self.parts.extend(largest.child(frame, &self.cuts, side));
                self.tasks.push(Task::Group(first..self.parts.len()));
                if side != near && node.has_fragments() {
                    self.tasks.push(Task::Plane(largest));
                }
            }
        }
    }

    /// Adds the parts that reach one side of a plane in world space, and returns where they start.
    #[inline(always)]
    fn push_side(
        &mut self,
        frame: &Frame,
        group: Range<usize>,
        plane: Plane,
        side: usize,
        near: usize,
        owner: Owner,
    ) -> usize {
        let (first, plane) = (self.parts.len(), plane.towards(side));
        for index in group {
            let mut part = self.parts[index];
            let rough = Side::of(part.bounds.distances(&plane), 0.0);
            match if rough == Side::Both { Side::of(part.distances(frame, &plane), 0.0) } else { rough } {
                Side::Back => continue,
                Side::Front => {}
                Side::On | Side::Both => {
                    let keeps = |front| match owner {
                        Owner::Nobody => side == 0,
                        Owner::Body(shows_front, body) => ((front, part.body) > (shows_front, body)) == (side == near),
                    };
                    let local = plane.pulled_back(&frame.bodies[part.body as usize].placement.transform).normalized();
                    let cut = Cut { plane: local, keeps: [keeps(false), keeps(true)] };
                    self.cuts.add(&mut part, cut);
                    part.bounds = part.bounds.in_front_of(&plane, frame.bodies[part.body as usize].slack);
                    if part.bounds.is_empty() {
                        continue;
                    }
                }
            }
            self.parts.push(part);
        }
        first
    }
}
