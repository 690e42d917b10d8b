//! The passes over one tile, in order.

use fearless_simd::dispatch;

use super::bsp_walk::BspWalk;
use super::coverage::Coverage;
use super::draws::DrawList;
use super::instances::Sweep;
use super::region::Region;
use super::shadows::Shadows;
use crate::render::frame::Frame;
use crate::render::list::List;
use crate::render::rect::Rect;

/// The most masks of either kind that a tile may hold, if it could be done in halves.
const MOST_MASKS: usize = 1 << 20;

/// One thread's working memory.
#[derive(Default)]
pub struct Visibility {
    passes: Passes,
    shadows: Shadows,
}

impl Visibility {
    /// The order is the list's, or without one the exact order. It gives up on a tile that is better done in halves.
    pub fn find(&mut self, frame: &Frame, list: Option<&List>, tile: Rect, can_divide: bool) -> Option<&DrawList> {
        self.passes.draws.start(tile, tile, if can_divide { MOST_MASKS } else { usize::MAX });
        self.passes.coverage.start(tile);
        self.passes.run(frame, list, None);
        (!self.passes.draws.is_overfull).then(|| self.with_shadows(frame))
    }

    /// The same for some of a tile's samples, in the exact order.
    pub fn find_within(&mut self, frame: &Frame, region: &Region) -> &DrawList {
        self.passes.find_within(frame, region);
        self.with_shadows(frame)
    }

    fn with_shadows(&mut self, frame: &Frame) -> &DrawList {
        if frame.settings.light && !frame.bodies.snapshot.lights.is_empty() {
            dispatch!(frame.instructions.level, simd => self.shadows.divide(simd, frame, &mut self.passes.draws));
        }
        &self.passes.draws
    }
}

/// What finds the surfaces in one view.
#[derive(Default)]
pub(super) struct Passes {
    coverage: Coverage,
    walk: BspWalk,
    sweep: Sweep,
    pub draws: DrawList,
}

impl Passes {
    pub fn find_within(&mut self, frame: &Frame, region: &Region) {
        self.draws.start(region.tile, region.rect, usize::MAX);
        self.coverage.start_within(region);
        self.run(frame, None, Some(region));
    }

    fn run(&mut self, frame: &Frame, list: Option<&List>, region: Option<&Region>) {
        let (Self { coverage, walk, sweep, draws }, level) = (self, frame.instructions.level);
        match list {
            Some(list) => dispatch!(level, simd => coverage.add_list(simd, frame, list, draws)),
            None => dispatch!(level, simd => walk.near_to_far(simd, frame, coverage, draws)),
        }
        let is_all_shadow = frame.receiver.is_some() && coverage.is_full();
        coverage.add_background(frame, draws);
        draws.draws.reverse();
        if list.is_none() && !draws.is_overfull && !is_all_shadow {
            dispatch!(level, simd => sweep.add_instances(simd, frame, draws, region));
        }
    }
}
