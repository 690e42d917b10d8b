//! The claims of a cell where facets overlap, sixteen to a vector, so that a newcomer is set against all at once.
//!
//! It is [`Facet::shows_over`] again, with a lane for each claim in place of one for each row.

use fearless_simd::{f32x16, f64x8, i32x16, mask32x16, prelude::*, u32x16};
use glam::DVec2;

use super::chain::Claim;
use super::facet::{CROSSING, Crossing, Facet, HALF_CELL, over_cell, tie};
use super::level::NONE;
use crate::render::frame::Frame;
use crate::render::masks::{CELL, ones};

const LANES: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Pack {
    /// Each claim's plane: its nearness at the cell's middle, and its slopes.
    middle: [[f64; LANES / 2]; 2],
    slopes: [[f32; LANES]; 2],
    /// As its facet has them.
    slack: [f32; LANES],
    farthest: [f32; LANES],
    /// Its samples, in the upper and in the lower half of the cell.
    halves: [[u32; LANES]; 2],
    /// Its index among the claims. Its samples are kept here in the meantime.
    claims: [u32; LANES],
    /// A bit for each lane that is in use.
    used: u16,
    next: u32,
}

/// All cells' packs.
#[derive(Default)]
pub struct Packs(Vec<Pack>);

/// One cell's.
#[derive(Clone, Copy)]
pub struct Packed {
    /// The samples that they hold between them.
    pub bits: u64,
    first: u32,
}

impl Packed {
    pub const EMPTY: Self = Self { bits: 0, first: NONE };
}

#[inline(always)]
fn halves(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

impl Packs {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Takes over a claim's samples.
    #[inline(always)]
    pub fn add(&mut self, packed: &mut Packed, index: u32, claim: &mut Claim, facet: &Facet, middle: DVec2) {
        let mut at = packed.first as usize;
        while let Some(pack) = self.0.get(at).filter(|pack| pack.used == u16::MAX) {
            at = pack.next as usize;
        }
        if at >= self.0.len() {
            at = self.0.len();
            self.0.push(Pack { next: std::mem::replace(&mut packed.first, at as u32), ..Pack::EMPTY });
        }
        let (pack, bits) = (&mut self.0[at], std::mem::take(&mut claim.stamp.bits));
        let lane = pack.used.trailing_ones() as usize % LANES;
        pack.used |= 1 << lane;
        pack.middle.as_flattened_mut()[lane] = over_cell(facet.nearness, middle).0;
        [pack.slopes[0][lane], pack.slopes[1][lane]] = facet.slopes().to_array();
        [pack.halves[0][lane], pack.halves[1][lane]] = halves(bits);
        (pack.slack[lane], pack.farthest[lane], pack.claims[lane]) = (facet.slack, facet.farthest, index);
        packed.bits |= bits;
    }

    /// Those of `bits` whose holders are in front of a facet. `holder` gives the facet of a claim.
    #[inline(always)]
    pub fn hidden<'a, S: Simd>(
        &self,
        simd: S,
        packed: Packed,
        (frame, middle): (&Frame, DVec2),
        facet: &Facet,
        bits: u64,
        holder: impl Fn(u32) -> &'a Facet,
    ) -> u64 {
        let (mut hidden, mut at) = (0, packed.first as usize);
        while let Some(pack) = self.0.get(at) {
            let (clearly, ties) = pack.hidden(simd, frame, middle, facet, bits);
            hidden |= clearly;
            for lane in ones(ties) {
                hidden |= pack.bits(lane) & !facet.shows_over(simd, holder(pack.claims[lane]), frame, middle);
            }
            at = pack.next as usize;
        }
        hidden & bits
    }

    /// Takes samples from their holders.
    #[inline(always)]
    pub fn evict<S: Simd>(&mut self, simd: S, packed: &mut Packed, bits: u64) {
        let mut at = packed.first as usize;
        while let Some(pack) = self.0.get_mut(at) {
            let [upper, lower] = pack.masks(simd, !bits);
            pack.halves = [upper.to_array(), lower.to_array()];
            pack.used = !(upper | lower).simd_eq(0).to_bitmask() as u16;
            at = pack.next as usize;
        }
        packed.bits &= !bits;
    }

    /// Gives the claims that the sweep has passed their samples back, and returns those.
    #[inline(always)]
    pub fn close<S: Simd>(&mut self, simd: S, packed: &mut Packed, sweep_nearness: f64, claims: &mut [Claim]) -> u64 {
        let (mut closed, mut at) = (0, packed.first as usize);
        while let Some(pack) = self.0.get_mut(at) {
            let [across, down] =
                [f32x16::load_array_ref(simd, &pack.slopes[0]), f32x16::load_array_ref(simd, &pack.slopes[1])];
            let least = pack.nearer_than(simd, 0.0) - (across.abs() + down.abs()) * HALF_CELL as f32;
            let sweep = (f32x16::load_array_ref(simd, &pack.slack) + 1.0) * sweep_nearness as f32;
            let passed = least.max(f32x16::load_array_ref(simd, &pack.farthest)).simd_gt(sweep).to_bitmask() as u16;
            closed |= pack.unpack(passed & pack.used, claims);
            at = pack.next as usize;
        }
        packed.bits &= !closed;
        closed
    }

    /// Gives all claims their samples back.
    pub fn unpack(&mut self, claims: &mut [Claim]) {
        self.0.iter_mut().for_each(|pack| _ = pack.unpack(pack.used, claims));
    }
}

impl Pack {
    const EMPTY: Self = Self {
        middle: [[0.0; _]; _],
        slopes: [[0.0; _]; _],
        slack: [0.0; _],
        farthest: [0.0; _],
        halves: [[0; _]; _],
        claims: [0; _],
        used: 0,
        next: NONE,
    };

    #[inline(always)]
    fn bits(&self, lane: usize) -> u64 {
        u64::from(self.halves[0][lane]) | u64::from(self.halves[1][lane]) << 32
    }

    /// What each claim has of `bits`.
    #[inline(always)]
    fn masks<S: Simd>(&self, simd: S, bits: u64) -> [u32x16<S>; 2] {
        let [upper, lower] = halves(bits);
        [u32x16::load_array_ref(simd, &self.halves[0]) & upper, u32x16::load_array_ref(simd, &self.halves[1]) & lower]
    }

    /// By how much each is nearer than this at the cell's middle.
    #[inline(always)]
    fn nearer_than<S: Simd>(&self, simd: S, nearness: f64) -> f32x16<S> {
        (f64x8::load_array_ref(simd, &self.middle[0]) - nearness)
            .narrow(f64x8::load_array_ref(simd, &self.middle[1]) - nearness)
    }

    #[inline(always)]
    fn unpack(&mut self, lanes: u16, claims: &mut [Claim]) -> u64 {
        let mut all = 0;
        for lane in ones(lanes) {
            claims[self.claims[lane] as usize].stamp.bits = self.bits(lane);
            all |= self.bits(lane);
            (self.halves[0][lane], self.halves[1][lane]) = (0, 0);
        }
        self.used &= !lanes;
        all
    }

    /// Also returns a bit for each lane that it has left out, since its plane may be the facet's own.
    #[inline(always)]
    fn hidden<S: Simd>(&self, simd: S, frame: &Frame, middle: DVec2, facet: &Facet, bits: u64) -> (u64, u64) {
        let held = self.masks(simd, bits);
        let overlaps = !(held[0] | held[1]).simd_eq(0);
        if overlaps.all_false() {
            return (0, 0);
        }
        let ((own, own_reach), slopes) = (over_cell(facet.nearness, middle), facet.slopes());
        let lead = -self.nearer_than(simd, own);
        let across = f32x16::splat(simd, slopes.x) - f32x16::load_array_ref(simd, &self.slopes[0]);
        let down = f32x16::splat(simd, slopes.y) - f32x16::load_array_ref(simd, &self.slopes[1]);
        let reach = (across.abs() + down.abs()) * HALF_CELL as f32;
        // No tie is greater than the facet's own, so this leaves out all that might be one.
        let tie = tie(facet.slack, own, own_reach);
        let is_tied: mask32x16<S> = overlaps & lead.abs().simd_le(reach + tie) & reach.simd_le(CROSSING * tie);

        let (crossing, zero) = (Crossing::new(lead, across, down), u32x16::splat(simd, 0));
        let is_behind_on_the_right = (across.bitcast::<i32x16<S>>() >> 31).bitcast::<u32x16<S>>();
        let mut hidden = 0;
        for (half, held) in held.into_iter().enumerate() {
            let mut left = zero;
            for step in 0..CELL / 2 {
                let row = half * CELL / 2 + step;
                let shift = f32x16::splat(simd, frame.view.lens.grid.columns[row * CELL]);
                let columns = crossing.columns_left(f32x16::splat(simd, row as f32), shift).to_int::<i32x16<S>>();
                let first = u32x16::splat(simd, 1 << (step * CELL));
                left |= (first << columns.bitcast::<u32x16<S>>()) - first;
            }
            // No two claims share a sample, so their sum is their union.
            hidden |=
                u64::from(is_tied.select(zero, (left ^ is_behind_on_the_right) & held).reduce_sum()) << (32 * half);
        }
        (hidden, is_tied.to_bitmask())
    }
}
