//! The passes over one tile, in order.

use fearless_simd::dispatch;

use super::bsp_walk::BspWalk;
use super::coverage::Coverage;
use super::draws::DrawList;
use super::instances::Sweep;
use crate::render::frame::Frame;
use crate::render::list::List;
use crate::render::rect::Rect;

/// The most masks of either kind that a tile may hold, if it could be done in halves.
const MOST_MASKS: usize = 1 << 20;

/// One thread's working memory.
#[derive(Default)]
pub struct Visibility {
    coverage: Coverage,
    walk: BspWalk,
    sweep: Sweep,
    draws: DrawList,
}

impl Visibility {
    /// The order is the list's, or without one the exact order. It gives up on a tile that is better done in halves.
    pub fn find(&mut self, frame: &Frame, list: Option<&List>, tile: Rect, can_divide: bool) -> Option<&DrawList> {
        let Self { coverage, walk, sweep, draws } = self;
        let level = frame.instructions.level;
        draws.start(tile, if can_divide { MOST_MASKS } else { usize::MAX });
        coverage.start(tile);
        match list {
            Some(list) => dispatch!(level, simd => coverage.add_list(simd, frame, list, draws)),
            None => dispatch!(level, simd => walk.near_to_far(simd, frame, coverage, draws)),
        }
        coverage.add_background(frame, draws);
        draws.draws.reverse();
        if list.is_none() && !draws.is_overfull {
            dispatch!(level, simd => sweep.add_instances(simd, frame, draws));
        }
        (!draws.is_overfull).then_some(draws)
    }
}
