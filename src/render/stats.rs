//! What a frame drew, and where its time went.

use std::time::Duration;

/// Counts and times of one frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stats {
    /// Sectors seen through portals, or `None` if portals were not followed.
    pub sectors: Option<usize>,
    /// Polygons that were left after culling and trimming, and so painted.
    pub polygons: usize,
    /// Pixels that those polygons painted, per pixel of the frame.
    pub overdraw: f64,
    /// Time by stage.
    pub stages: Stages,
    /// Time from start to finish.
    pub total: Duration,
}

/// Time by stage. The first two run on one thread; the next two are summed over all threads.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stages {
    /// Finding the eye's sector, following portals and placing objects.
    pub portals: Duration,
    /// Depth sorting, in the inexact orders.
    pub sort: Duration,
    /// Walking the tree, scan converting and trimming.
    pub trim: Duration,
    /// Shading pixels.
    pub paint: Duration,
    /// The time in which the threads were at work together, from the first tile to the last.
    pub parallel: Duration,
}

/// Counts distinct polygons, though each tile reports its own.
#[derive(Default)]
pub(super) struct Tally {
    seen: Vec<u64>,
    touched: Vec<usize>,
}

impl Tally {
    pub fn distinct(&mut self, ids: impl Iterator<Item = u32>) -> usize {
        for id in ids {
            let word = id as usize / 64;
            if word >= self.seen.len() {
                self.seen.resize(word + 1, 0);
            }
            if self.seen[word] == 0 {
                self.touched.push(word);
            }
            self.seen[word] |= 1 << (id % 64);
        }
        self.touched.drain(..).map(|word| std::mem::take(&mut self.seen[word]).count_ones() as usize).sum()
    }
}
