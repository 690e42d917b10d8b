//! What a batch needs to put any value in perspective: by its curve in a patch that has one, or else by dividing.

use fearless_simd::prelude::*;

use super::batch::Batch;
use super::curves::{Columns, Curves};
use super::gradients::Linear;
use crate::render::shade::strip::{BATCH, Rows, rows};

pub struct Perspective<S: Simd> {
    columns: Columns<S>,
    /// One over the divisor, for the strips that [`divide`](Self::divide) did not skip.
    scales: [Rows<S::f32s>; BATCH],
}

impl<S: Simd> Perspective<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { columns: Columns::new(simd), scales: [[S::f32s::splat(simd, 0.0); _]; _] }
    }

    /// Skips the patches in `fitted`. Two rows share a division, since a product's reciprocal gives both of theirs.
    #[inline(always)]
    pub fn divide(&mut self, simd: S, divisor: Linear, batch: &Batch, fitted: u64) {
        if fitted.trailing_ones() as usize >= batch.patches {
            return;
        }
        for strip in batch.all().filter(|&strip| fitted >> batch.patch(strip) & 1 == 0) {
            let ([a, b, c, d], one) = (batch.evaluate(simd, strip, divisor), S::f32s::splat(simd, 1.0));
            let (upper, lower) = (one / (a * b), one / (c * d));
            self.scales[strip] = [upper * b, upper * a, lower * d, lower * c];
        }
    }

    /// Something linear over the face, at each pixel of a strip.
    #[inline(always)]
    pub fn divided(&self, simd: S, batch: &Batch, strip: usize, function: Linear) -> Rows<S::f32s> {
        let values = batch.evaluate(simd, strip, function);
        rows!(|row| values[row] * self.scales[strip][row])
    }

    /// Two such values, in a strip whose patch has a curve.
    #[inline(always)]
    pub fn curved(&self, simd: S, batch: &Batch, strip: usize, curves: &Curves) -> Rows<S::u16s> {
        curves.at(simd, &self.columns, batch, strip)
    }
}
