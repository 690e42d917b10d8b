//! Coverage masks: one bit for each sample. A wide one suits walls, and a small one suits small triangles.

use fearless_simd::{i32x8, prelude::*, u8x32, u32x8, u64x4};

use super::grid::{Grid, ROWS};

/// Columns in a block.
pub const COLUMNS: usize = 32;
/// Columns and rows in a cell, which is a quarter of a block.
pub const CELL: usize = 8;
/// The first column of a cell, as a stamp has it.
pub const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Some of the samples in 32 columns of a band. Bit 0 is the leftmost.
#[derive(Clone, Copy)]
pub struct Block {
    pub rows: [u32; ROWS],
    /// Its first column and row, within the tile.
    pub x: u16,
    pub y: u16,
}

/// Some of the samples in a cell: a byte for each row, the top one lowest.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub bits: u64,
    /// Its first column and row, within the tile.
    pub x: u16,
    pub y: u16,
}

impl Block {
    /// Its four cells, from the left.
    #[inline(always)]
    pub fn stamps<S: Simd>(&self, simd: S) -> [Stamp; 4] {
        let [a, b, c, d] = by_cells(u32x8::load_array_ref(simd, &self.rows));
        let stamp = |bits, cell: u16| Stamp { bits, x: self.x + cell * CELL as u16, y: self.y };
        [stamp(a, 0), stamp(b, 1), stamp(c, 2), stamp(d, 3)]
    }
}

impl Stamp {
    /// Its samples, as rows of the block that it lies in.
    #[inline(always)]
    pub fn block_rows<S: Simd>(&self, simd: S) -> u32x8<S> {
        let bytes = self.bits.to_le_bytes();
        u32x8::from_fn(simd, |row| u32::from(bytes[row])) << (u32::from(self.x) % COLUMNS as u32)
    }

    /// Each pixel that it has any of: its column and its row of pixels within the cell, and a bit for each sample.
    #[inline(always)]
    pub fn pixels(self, grid: &Grid) -> impl Iterator<Item = ([usize; 2], u8)> {
        // One bit for each pixel, in the row of its first sample.
        let any = (0..grid.samples.trailing_zeros()).fold(self.bits, |any, step| any | any >> (CELL << step));
        ones(any & grid.first_rows).map(move |bit| {
            // The product gathers one bit of each byte into the top byte.
            let samples = ((self.bits >> bit & FIRST_COLUMN).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            ([bit % CELL, grid.pixel_row(bit / CELL)], samples & grid.all_samples())
        })
    }

    /// The column and the row of each sample, within the tile.
    #[inline(always)]
    pub fn samples(self) -> impl Iterator<Item = (usize, usize)> {
        ones(self.bits).map(move |bit| (usize::from(self.x) + bit % CELL, usize::from(self.y) + bit / CELL))
    }
}

/// Regroups a block's bytes, from row by row to cell by cell.
#[inline(always)]
pub fn by_cells<S: Simd>(rows: u32x8<S>) -> [u64; 4] {
    let (upper, lower) = rows.bitcast::<u8x32<S>>().split();
    let (even, odd) = upper.deinterleave(lower);
    let (left, right) = even.deinterleave(odd);
    left.combine(right).bitcast::<u64x4<S>>().to_array()
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// Bits `from..to`, where `0 <= from <= to <= 32`.
#[inline(always)]
pub fn bits(from: i32, to: i32) -> u32 {
    ((1_u64 << to) - (1_u64 << from)) as u32
}

/// The same for eight spans, which may be empty or reach past either end.
#[inline(always)]
pub fn span_bits<S: Simd>(from: i32x8<S>, to: i32x8<S>) -> u32x8<S> {
    let simd = from.simd;
    let (from, to) = (from.max(0), to.min(COLUMNS as i32));
    let spare = (from - to + COLUMNS as i32) & 31;
    let ones = (u32x8::splat(simd, u32::MAX) >> spare.bitcast::<u32x8<S>>()) << (from & 31).bitcast::<u32x8<S>>();
    from.simd_lt(to).select(ones, u32x8::splat(simd, 0))
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn a_block_is_the_sum_of_its_stamps() {
        let mut random = fastrand::Rng::with_seed(1);
        let block = Block { rows: [0; ROWS].map(|_| random.u32(..)), x: 64, y: 8 };
        let (mut by_samples, mut by_rows) = ([0; ROWS], [0; ROWS]);
        for stamp in dispatch!(Level::new(), simd => block.stamps(simd)) {
            stamp.samples().for_each(|(x, y)| by_samples[y - 8] |= 1 << (x - 64));
            let rows = dispatch!(Level::new(), simd => stamp.block_rows(simd).to_array());
            by_rows = std::array::from_fn(|row| by_rows[row] | rows[row]);
        }
        assert_eq!([by_samples, by_rows], [block.rows; 2]);
    }
}
