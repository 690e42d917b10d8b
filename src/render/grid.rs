//! Where a pixel's samples are.
//!
//! Each sample has a row of its own, and each row is shifted sideways by its own amount:
//!
//! ```text
//!     | . o . . | . o . . |
//!     | . . . o | . . . o |     Two pixels of four samples.
//!     | o . . . | o . . . |     No two samples of a pixel share a row or a column.
//!     | . . o . | . . o . |
//! ```
//!
//! So visibility needs no notion of antialiasing. It sees a frame with more rows, and one bit for each sample.

use std::sync::LazyLock;

use glam::{DVec2, dvec2};

/// Rows of samples that are handled together: a *band*. It holds whole pixels.
pub const ROWS: usize = 8;

pub struct Grid {
    /// Samples in a pixel, and so rows in a row of pixels.
    pub samples: usize,
    /// For each row of a band, how far its samples are right of their pixels' centres.
    pub shifts: [f64; ROWS],
    /// The greatest of those.
    pub reach: f64,
    /// For each sample of eight columns of a band, how far it is right of the first column's centre.
    pub columns: [f32; 8 * ROWS],
    /// A byte of ones for each row of a band that starts a row of pixels.
    pub first_rows: u64,
}

static GRIDS: LazyLock<[Grid; 4]> =
    LazyLock::new(|| [&[0][..], &[0, 1], &[1, 3, 0, 2], &[7, 2, 4, 0, 6, 3, 1, 5]].map(Grid::from_columns));

impl Grid {
    /// `samples` is 1, 2, 4 or 8. One is at the pixel's centre.
    pub fn new(samples: usize) -> &'static Self {
        &GRIDS[samples.ilog2() as usize]
    }

    /// From which of a pixel's columns holds the sample of each of its rows.
    fn from_columns(columns: &[u8]) -> Self {
        let samples = columns.len();
        let shift = |column: u8| (f64::from(column) + 0.5) / samples as f64 - 0.5;
        let shifts = std::array::from_fn(|row| shift(columns[row % samples]));
        Self {
            samples,
            shifts,
            reach: shift(0).abs(),
            columns: std::array::from_fn(|sample| (sample % 8) as f32 + shifts[sample / 8] as f32),
            first_rows: u64::from_le_bytes(std::array::from_fn(|row| if row % samples == 0 { 0xff } else { 0 })),
        }
    }

    /// Where a sample is, in pixels from the frame's top left corner.
    pub fn place(&self, column: usize, row: usize) -> DVec2 {
        dvec2(column as f64 + 0.5 + self.shifts[row % ROWS], (row as f64 + 0.5) / self.samples as f64)
    }

    /// The row of pixels that a row of samples is in.
    #[inline(always)]
    pub fn pixel_row(&self, row: usize) -> usize {
        row >> self.samples.trailing_zeros()
    }

    /// A bit for each of a pixel's samples.
    #[inline(always)]
    pub fn all_samples(&self) -> u8 {
        u8::MAX >> (ROWS - self.samples)
    }
}
