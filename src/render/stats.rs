//! What a frame drew, and where its time went.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::clock::Instant;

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
    /// Listing the polygons: in the inexact orders, and in the textbook renderer.
    pub sort: Duration,
    /// Visibility: walking the trees, scan converting and trimming.
    pub trim: Duration,
    /// Shading pixels.
    pub paint: Duration,
    /// The time in which the threads were at work together, from the first tile to the last.
    pub parallel: Duration,
}

/// Adds the time until it is dropped to a total. A stage starts one on its first line.
pub(crate) struct Stopwatch<'a> {
    start: Instant,
    total: &'a mut Duration,
}

impl<'a> Stopwatch<'a> {
    pub fn start(total: &'a mut Duration) -> Self {
        Self { start: Instant::now(), total }
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        *self.total += self.start.elapsed();
    }
}

/// Counts distinct faces, though several tiles paint the same one. It has a bit for each.
#[derive(Default)]
pub(super) struct Tally(Vec<AtomicU64>);

impl Tally {
    /// Past this many faces, which takes instances, some share a bit.
    const MOST_FACES: usize = 1 << 28;

    pub fn make_room(&mut self, faces: usize) {
        self.0.resize_with(faces.min(Self::MOST_FACES).div_ceil(64), AtomicU64::default);
    }

    /// Marks the faces, and adds each word that it is the first to touch to `touched`.
    #[inline]
    pub fn mark(&self, faces: impl Iterator<Item = usize>, touched: &mut Vec<u32>) {
        let mut flush = |word: usize, bits: u64| {
            if bits != 0 && self.0[word].fetch_or(bits, Relaxed) == 0 {
                touched.push(word as u32);
            }
        };
        let (mut word, mut bits) = (0, 0);
        for face in faces.map(|face| face % Self::MOST_FACES) {
            if face / 64 != word {
                flush(word, std::mem::take(&mut bits));
                word = face / 64;
            }
            bits |= 1 << (face % 64);
        }
        flush(word, bits);
    }

    /// Counts the faces in these words, and forgets them.
    pub fn take(&mut self, touched: &mut Vec<u32>) -> usize {
        touched.drain(..).map(|word| std::mem::take(self.0[word as usize].get_mut()).count_ones() as usize).sum()
    }
}
