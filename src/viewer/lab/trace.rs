//! One frame of the textbook renderer, as the steps that are worth showing.

use std::collections::HashMap;

use glam::DVec2;

use crate::error::Result;
use crate::geometry::{Plane, Side, polygon};
use crate::render::frame::Frame;
use crate::render::list::List;
use crate::render::steps::Step;
use crate::render::textbook;
use crate::world::level::bsp::BspTree;

/// A step, and how things stand after it.
pub struct Moment {
    pub step: Step,
    /// The node that the walk is at.
    pub node: Option<u32>,
    /// How many of the list's polygons have been painted.
    pub painted: usize,
}

#[derive(Default)]
pub struct Trace {
    pub moments: Vec<Moment>,
    pub list: List,
    /// For each node that the walk came to but the root, its parent.
    parents: HashMap<u32, u32>,
}

impl Trace {
    /// A branch that paints nothing is left out, and so is the choice of a far side that has nothing.
    pub fn take(&mut self, frame: &Frame) -> Result<()> {
        let Self { moments, list, parents } = self;
        moments.clear();
        parents.clear();
        // Each node that is being walked, with the count of moments and of polygons on coming to it.
        let (mut path, mut painted): (Vec<(u32, usize, usize)>, usize) = (Vec::new(), 0);
        textbook::list_polygons(frame, None, list, &mut |step| {
            match step {
                Step::Plane { node, .. } => {
                    parents.extend(path.last().map(|&(parent, ..)| (node, parent)));
                    path.push((node, moments.len(), painted));
                }
                Step::InPlane { listed, .. } => {
                    if let Some(&(_, first, _)) = path.last().filter(|&&(.., before)| before == painted) {
                        moments.truncate(first);
                    }
                    painted = listed;
                }
                Step::Done => {
                    if let Some((_, first, _)) = path.pop().filter(|&(.., before)| before == painted) {
                        moments.truncate(first);
                    }
                    return;
                }
                Step::Objects { listed } if listed == painted => return,
                Step::Objects { listed } => painted = listed,
                Step::Start { .. } | Step::Portal { .. } | Step::NoPortals => {}
            }
            moments.push(Moment { step, node: path.last().map(|&(node, ..)| node), painted });
        })
    }

    /// A node, and then its ancestors up to the root.
    pub fn ancestry(&self, node: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(node, |node| self.parents.get(node).copied())
    }

    /// The planes around the space that a node divides, facing in.
    pub fn cell(&self, tree: &BspTree, node: u32) -> Vec<Plane> {
        let ancestry: Vec<u32> = self.ancestry(Some(node)).collect();
        let towards_child = |pair: &[u32]| {
            let parent = &tree.nodes[pair[1] as usize];
            parent.plane.towards(Side::front_if(parent.children[Side::Front] == pair[0]))
        };
        ancestry.windows(2).map(towards_child).collect()
    }

    /// The indices of those of the first `painted` polygons that hold a place on screen.
    pub fn painted_at(&self, place: DVec2, painted: usize) -> Vec<usize> {
        let holds = |&index: &usize| {
            let turns = || {
                polygon::edges(self.list.outline(&self.list.entries[index]))
                    .map(|(from, to)| (to - from).perp_dot(place - from))
            };
            turns().all(|turn| turn >= 0.0) || turns().all(|turn| turn <= 0.0)
        };
        (0..painted).filter(holds).collect()
    }

    /// The plane that put one polygon before another: the lowest in the tree that has both under it or in it.
    pub fn decider(&self, polygons: [usize; 2]) -> Option<u32> {
        let [first, second] =
            polygons.map(|index| self.moments.get(self.moments.partition_point(|moment| moment.painted <= index)));
        let (first, second) = (first?, second?);
        if std::ptr::eq(first, second) {
            return None;
        }
        self.ancestry(first.node).find(|&node| self.ancestry(second.node).any(|other| other == node))
    }
}
