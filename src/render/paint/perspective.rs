//! What a batch needs to put any value in perspective: by its curve in a patch that has one, or else by dividing.

use fearless_simd::prelude::*;

use super::brush::Linear;
use super::cells::{BATCH, Cells, Rows, rows};
use super::curves::{Columns, Curves};

pub struct Perspective<S: Simd> {
    columns: Columns<S>,
    /// One over the divisor, for the cells that [`divide`](Self::divide) did not skip.
    scales: [Rows<S::f32s>; BATCH],
}

impl<S: Simd> Perspective<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { columns: Columns::new(simd), scales: [[S::f32s::splat(simd, 0.0); _]; _] }
    }

    /// Skips the patches in `fitted`. Two rows share a division, since a product's reciprocal gives both of theirs.
    #[inline(always)]
    pub fn divide(&mut self, simd: S, divisor: Linear, cells: &Cells, fitted: u64) {
        if fitted.trailing_ones() as usize >= cells.patches {
            return;
        }
        for cell in cells.all().filter(|&cell| fitted >> cells.patch(cell) & 1 == 0) {
            let ([a, b, c, d], one) = (cells.evaluate(simd, cell, divisor), S::f32s::splat(simd, 1.0));
            let (upper, lower) = (one / (a * b), one / (c * d));
            self.scales[cell] = [upper * b, upper * a, lower * d, lower * c];
        }
    }

    /// Something linear over the face, at each pixel of a cell.
    #[inline(always)]
    pub fn divided(&self, simd: S, cells: &Cells, cell: usize, function: Linear) -> Rows<S::f32s> {
        let values = cells.evaluate(simd, cell, function);
        rows!(|row| values[row] * self.scales[cell][row])
    }

    /// Two such values, in a cell whose patch has a curve.
    #[inline(always)]
    pub fn curved(&self, simd: S, cells: &Cells, cell: usize, curves: &Curves) -> Rows<S::u16s> {
        curves.at(simd, &self.columns, cells, cell)
    }
}
