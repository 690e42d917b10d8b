//! Decides which sector stands on each triangle of the plan.
//!
//! In a tidy map, the lines around a region all name one sector. In an untidy one they vote, by length. Where a gap
//! joins a sector to the void, each triangle takes after the nearest line.

use std::collections::{BTreeMap, VecDeque};

use super::lumps::Side;
use crate::read::plan::{Edge, Plan, Rooms};

/// A sector, or `None` for the void.
type Vote = Option<usize>;

pub fn sectors_on(plan: &Plan, sides: &[Side]) -> Vec<Rooms> {
    // A line with one sector on both sides divides nothing. Mappers use it to hide a sector within another.
    let vote = |edge: &Edge| -> Option<Vote> {
        match (edge.side.map(|side| &sides[side]), edge.opposite.map(|side| &sides[side])) {
            (Some(side), _) | (None, Some(side)) if side.behind == Some(side.sector) => None,
            (Some(side), _) => Some(Some(side.sector)),
            (None, Some(_)) => Some(None),
            (None, None) => edge.beyond.is_none().then_some(None),
        }
    };
    let joined = |triangle: usize| {
        plan.triangles[triangle].iter().filter(|edge| vote(edge).is_none()).filter_map(|edge| edge.beyond)
    };
    let mut chosen: Vec<Option<Vote>> = vec![None; plan.triangles.len()];
    let mut gathered = vec![false; plan.triangles.len()];
    for first in 0..plan.triangles.len() {
        if std::mem::replace(&mut gathered[first], true) {
            continue;
        }
        let (mut region, mut next) = (vec![first], 0);
        while let Some(&triangle) = region.get(next) {
            region.extend(joined(triangle).filter(|&other| !std::mem::replace(&mut gathered[other], true)));
            next += 1;
        }
        let votes_of =
            |triangle: usize| plan.triangles[triangle].iter().filter_map(|edge| Some((vote(edge)?, plan.length(edge))));
        let mut votes: BTreeMap<Vote, f64> = BTreeMap::new();
        region
            .iter()
            .flat_map(|&triangle| votes_of(triangle))
            .for_each(|(vote, length)| *votes.entry(vote).or_default() += length);
        let winner = votes.iter().max_by(|a, b| a.1.total_cmp(b.1)).and_then(|(&winner, _)| winner);
        if votes.len() == 1 || !votes.contains_key(&None) {
            region.iter().for_each(|&triangle| chosen[triangle] = Some(winner));
            continue;
        }
        // A sector outranks the void, so that a room with a gap in its wall keeps its floor.
        region.iter().for_each(|&triangle| chosen[triangle] = votes_of(triangle).map(|(vote, _)| vote).max());
        let mut waiting: VecDeque<usize> = region.into_iter().filter(|&triangle| chosen[triangle].is_some()).collect();
        while let Some(triangle) = waiting.pop_front() {
            for other in joined(triangle) {
                if chosen[other].is_none() {
                    chosen[other] = chosen[triangle];
                    waiting.push_back(other);
                }
            }
        }
    }
    chosen.into_iter().map(|vote| vote.flatten().into_iter().collect()).collect()
}
