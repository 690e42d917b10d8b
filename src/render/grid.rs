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

use glam::{DVec2, dvec2};

/// Rows of samples that are handled together: a *band*. It holds whole pixels.
pub const ROWS: usize = 8;

#[derive(Debug, Clone, Copy)]
pub struct Grid {
    /// Samples in a pixel, and so rows in a row of pixels.
    pub samples: usize,
    /// For each row of a band, how far its samples are right of their pixels' centres.
    pub shifts: [f64; ROWS],
    /// The greatest of those.
    pub reach: f64,
}

impl Grid {
    /// One sample at each pixel's centre.
    pub const CENTRES: Self = Self { samples: 1, shifts: [0.0; ROWS], reach: 0.0 };

    /// `samples` is 1, 2, 4 or 8.
    pub fn new(samples: usize) -> Self {
        let columns: &[u8] = match samples {
            2 => &[0, 1],
            4 => &[1, 3, 0, 2],
            8 => &[7, 2, 4, 0, 6, 3, 1, 5],
            _ => return Self::CENTRES,
        };
        let shift = |column: u8| (f64::from(column) + 0.5) / samples as f64 - 0.5;
        Self { samples, shifts: std::array::from_fn(|row| shift(columns[row % samples])), reach: -shift(0) }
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
