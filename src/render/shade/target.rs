//! The tile's pixels while they are being painted.
//!
//! Most pixels are one colour, and are written straight into the frame. Two kinds need more for a while:
//!
//! - A pixel that an edge runs through is *split*: it gets a colour for each sample, and holds the index of those.
//! - A pixel under glass gets eight more bits for each channel, or many faint panes would each round away to nothing.
//!
//! ```text
//! fine colour = 256 x the pixel + 128 + the extra bits, as a signed byte
//! ```

use fearless_simd::{mask32x8, mask64x4, prelude::*, u16x16, u32x8, u64x4};

use super::colours::{Colours, high_product};
use crate::render::frame::Frame;
use crate::render::grid::Grid;
use crate::render::masks::{CELL, Stamp};
use crate::render::rect::Rect;

/// Set in a split pixel.
const SPLIT: u32 = 1 << 31;
/// Samples in one vector of fine colours.
const GROUP: usize = 4;
const HALVES: u32 = 0x8080_8080;

/// 16 bits each of blue, green, red and nothing, from the lowest.
pub type Fine = u64;

/// What glass does to a fine colour: it keeps a share, in 65536ths, and adds its own.
#[derive(Clone, Copy)]
pub struct Glass<T> {
    pub keep: T,
    pub add: T,
}

impl<S: Simd> Glass<Colours<S>> {
    /// From pixels and their alphas, in 65536ths. Additive ones keep all that is behind them.
    #[inline(always)]
    pub fn of(pixels: S::u32s, alpha: S::u16s, is_additive: bool) -> Self {
        let colour = Colours::<S>::unpack(pixels);
        let keep = if is_additive { S::u16s::splat(alpha.token(), u16::MAX) } else { !alpha };
        let add = Colours {
            red_blue: high_product((colour.red_blue << 8) | 0x80, alpha),
            alpha_green: high_product((colour.alpha_green << 8) | 0x80, alpha),
        };
        Self { keep: Colours { red_blue: keep, alpha_green: keep }, add }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Glass<Fine> {
        let of = |Colours { red_blue, alpha_green }: &Colours<S>| {
            Fine::from(red_blue[2 * lane])
                | Fine::from(alpha_green[2 * lane]) << 16
                | Fine::from(red_blue[2 * lane + 1]) << 32
        };
        Glass { keep: of(&self.keep), add: of(&self.add) }
    }
}

/// The memory behind a [`Target`].
#[derive(Default)]
pub struct Extra {
    /// For each pixel. They are all zero between tiles.
    low_bits: Vec<u32>,
    /// Where each split pixel is.
    places: Vec<[u16; 2]>,
    samples: Vec<[Fine; GROUP]>,
}

pub struct Target<'a, 'b> {
    pub rows: &'a mut [&'b mut [u32]],
    /// The top left pixel, in the frame.
    pub corner: [i32; 2],
    pub grid: &'static Grid,
    extra: &'a mut Extra,
    width: usize,
    has_glass: bool,
    is_trimmed: bool,
}

impl<'a, 'b> Target<'a, 'b> {
    pub fn new(frame: &Frame, tile: Rect, rows: &'a mut [&'b mut [u32]], extra: &'a mut Extra) -> Self {
        let (grid, width) = (frame.view.lens.grid, tile.width());
        extra.low_bits.resize(extra.low_bits.len().max(width * rows.len()), 0);
        let corner = [tile.left, grid.pixel_row(tile.top as usize) as i32];
        Self { rows, corner, grid, extra, width, has_glass: false, is_trimmed: frame.settings.trim }
    }

    /// Whether a whole pixel can be covered by just storing it. Only without trimming is glass ever painted over.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.is_trimmed || !self.has_glass
    }

    /// Paints over some of a pixel's samples.
    #[inline(always)]
    pub fn cover<S: Simd>(&mut self, simd: S, [x, y]: [usize; 2], samples: u8, colour: u32) {
        if samples == self.grid.all_samples() {
            self.rows[y][x] = colour;
            if !self.is_plain() {
                self.extra.low_bits[y * self.width + x] = 0;
            }
            return;
        }
        let colour = u64x4::splat(simd, fine(colour, 0));
        self.update_samples(
            simd,
            [x, y],
            samples,
            #[inline(always)]
            |_, _| colour,
        );
    }

    /// Paints over the whole pixels in `wanted`, of a vector of them, if it [is plain](Self::is_plain).
    #[inline(always)]
    pub fn cover_row<S: Simd>(&mut self, simd: S, [x, y]: [usize; 2], wanted: u32, colours: S::u32s) {
        let pixels = &mut self.rows[y][x..x + S::u32s::LEN];
        let under = S::u32s::from_slice(simd, pixels);
        S::mask32s::from_bitmask(simd, wanted.into()).select(colours, under).store_slice(pixels);
    }

    /// A bit for each of some painted pixels that is split.
    #[inline(always)]
    pub fn split_among<S: Simd>(pixels: S::u32s) -> u32 {
        pixels.bitcast::<S::i32s>().simd_lt(0).to_bitmask() as u32
    }

    /// Paints over a stamp's samples.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, stamp: Stamp, colour: u32) {
        let (x, top) = (usize::from(stamp.x), self.grid.pixel_row(stamp.y.into()));
        if self.grid.samples == 1 && self.is_plain() && x + CELL <= self.width {
            for (row, bits) in self.rows[top..].iter_mut().zip(stamp.bits.to_le_bytes()) {
                let pixels = &mut row[x..x + CELL];
                let under = u32x8::from_slice(simd, pixels);
                mask32x8::from_bitmask(simd, bits.into()).select(u32x8::splat(simd, colour), under).store_slice(pixels);
            }
            return;
        }
        for ([column, row], samples) in stamp.pixels(self.grid) {
            self.cover(simd, [x + column, top + row], samples, colour);
        }
    }

    /// Puts glass before some of a pixel's samples.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, [x, y]: [usize; 2], samples: u8, glass: Glass<Fine>) {
        let (keep, add) = (u64x4::splat(simd, glass.keep).bitcast(), u64x4::splat(simd, glass.add).bitcast());
        let pixel = &mut self.rows[y][x];
        if samples != self.grid.all_samples() || *pixel & SPLIT != 0 {
            return self.update_samples(
                simd,
                [x, y],
                samples,
                #[inline(always)]
                |_, under| through::<S, u16x16<S>>(under.bitcast(), Glass { keep, add }).bitcast(),
            );
        }
        self.has_glass = true;
        let low_bits = &mut self.extra.low_bits[y * self.width + x];
        let under = u64x4::splat(simd, fine(*pixel, *low_bits)).bitcast();
        let seen = through::<S, u16x16<S>>(under, Glass { keep, add }).bitcast::<u64x4<S>>()[0];
        (*pixel, *low_bits) = (low_bytes(seen >> 8) & 0xff_ffff, low_bytes(seen) ^ HALVES);
    }

    /// The same for the whole pixels in `wanted`, of a vector of them. Returns those that are split, and so left out.
    #[inline(always)]
    pub fn blend_row<S: Simd>(&mut self, simd: S, [x, y]: [usize; 2], wanted: u32, glass: Glass<Colours<S>>) -> u32 {
        self.has_glass = true;
        let pixels = &mut self.rows[y][x..x + S::u32s::LEN];
        let low_bits = &mut self.extra.low_bits[y * self.width + x..][..S::u32s::LEN];
        let (high, low) = (S::u32s::from_slice(simd, pixels), S::u32s::from_slice(simd, low_bits));
        let split = Self::split_among::<S>(high);
        let (upper, lower) = (Colours::<S>::unpack(high), Colours::<S>::unpack(low ^ HALVES));
        let Glass { keep, add } = glass;
        let red_blue =
            through((upper.red_blue << 8) | lower.red_blue, Glass { keep: keep.red_blue, add: add.red_blue });
        let green = through(
            (upper.alpha_green << 8) | lower.alpha_green,
            Glass { keep: keep.alpha_green, add: add.alpha_green },
        );

        let is_done = S::mask32s::from_bitmask(simd, (wanted & !split).into());
        is_done
            .select(Colours::<S> { red_blue: red_blue >> 8, alpha_green: green >> 8 }.pack(), high)
            .store_slice(pixels);
        is_done.select(((red_blue & 0xff) | (green << 8)).bitcast::<S::u32s>() ^ HALVES, low).store_slice(low_bits);
        wanted & split
    }

    /// Puts the same samples of another picture of this tile before some of a pixel's, with an alpha in 65536ths.
    #[inline(always)]
    pub fn lay<S: Simd>(&mut self, simd: S, other: &Target, [x, y]: [usize; 2], samples: u8, alpha: u16) {
        let (pixel, groups) = (other.rows[y][x], self.grid.samples.div_ceil(GROUP));
        let (is_whole, alpha) = (alpha == u16::MAX, u16x16::splat(simd, alpha));
        if pixel & SPLIT == 0 && is_whole {
            return self.cover(simd, [x, y], samples, pixel);
        } else if pixel & SPLIT == 0 {
            let add = high_product(u64x4::splat(simd, fine(pixel, 0)).bitcast(), alpha).bitcast::<u64x4<S>>()[0];
            return self.blend(simd, [x, y], samples, Glass { keep: (!alpha).bitcast::<u64x4<S>>()[0], add });
        }
        let colours = &other.extra.samples[(pixel ^ SPLIT) as usize * groups..][..groups];
        self.update_samples(
            simd,
            [x, y],
            samples,
            #[inline(always)]
            |group, under| {
                // With its extra bits dropped, a sample gives the same whether its pixel is split or not.
                let colour = (u64x4::load_array_ref(simd, &colours[group]).bitcast::<u16x16<S>>() & 0xff00) | 0x80;
                let glass = Glass { keep: !alpha, add: high_product(colour, alpha) };
                if is_whole { colour } else { through::<S, u16x16<S>>(under.bitcast(), glass) }.bitcast()
            },
        );
    }

    /// `update` gets the number of a group of the pixel's samples, and their colours.
    #[inline(always)]
    fn update_samples<S: Simd>(
        &mut self,
        simd: S,
        [x, y]: [usize; 2],
        samples: u8,
        update: impl Fn(usize, u64x4<S>) -> u64x4<S>,
    ) {
        let Extra { low_bits, places, samples: colours } = &mut *self.extra;
        let (pixel, place, groups) = (&mut self.rows[y][x], [x as u16, y as u16], self.grid.samples.div_ceil(GROUP));
        // The frame may have held anything before, so an index counts only if its place points back here.
        let mut index = (*pixel ^ SPLIT) as usize;
        if places.get(index) != Some(&place) {
            let low = if self.has_glass { low_bits[y * self.width + x] } else { 0 };
            index = places.len();
            places.push(place);
            colours.extend(std::iter::repeat_n([fine(*pixel, low); GROUP], groups));
            *pixel = SPLIT | index as u32;
        }
        for (group, colours) in colours[index * groups..][..groups].iter_mut().enumerate() {
            let before = u64x4::load_array_ref(simd, colours);
            let is_wanted = mask64x4::from_bitmask(simd, u64::from(samples >> (group * GROUP)));
            is_wanted.select(update(group, before), before).store_array(colours);
        }
    }

    /// Gives each split pixel the mean of its samples.
    #[inline(always)]
    pub fn resolve(self) {
        let Extra { places, samples, .. } = &*self.extra;
        let (count, groups) = (self.grid.samples, self.grid.samples.div_ceil(GROUP));
        for (index, (&[x, y], samples)) in places.iter().zip(samples.chunks_exact(groups)).enumerate() {
            let pixel = &mut self.rows[usize::from(y)][usize::from(x)];
            if *pixel == SPLIT | index as u32 {
                // Every other channel has room to be added up.
                let (mut red_blue, mut green) = (0, 0);
                for sample in &samples.as_flattened()[..count] {
                    red_blue += sample & 0x0000_ffff_0000_ffff;
                    green += sample & 0xffff_0000;
                }
                let (red_blue, green) = (red_blue >> count.trailing_zeros(), green >> count.trailing_zeros());
                *pixel = (red_blue >> 24 & 0xff_0000 | green >> 16 & 0xff00 | red_blue >> 8 & 0xff) as u32;
            }
        }
        let all = Rect::sized(self.width, self.rows.len());
        self.forget(all);
    }

    /// Readies its memory for the next picture. Nothing was painted outside this rectangle of pixels.
    #[inline(always)]
    pub fn forget(self, painted: Rect) {
        self.extra.places.clear();
        self.extra.samples.clear();
        if self.has_glass {
            for row in
                self.extra.low_bits.chunks_mut(self.width).take(painted.bottom as usize).skip(painted.top as usize)
            {
                row[painted.left as usize..painted.right as usize].fill(0);
            }
        }
    }
}

#[inline(always)]
fn through<S: Simd, V: SimdInt<S, Element = u16>>(under: V, glass: Glass<V>) -> V {
    // The 1 makes up for what the two products have dropped.
    high_product(under, glass.keep).saturating_add(glass.add).saturating_add(1)
}

#[inline(always)]
fn fine(pixel: u32, low_bits: u32) -> Fine {
    let spread = |bytes: u32| {
        let pairs = (u64::from(bytes) | u64::from(bytes) << 16) & 0x0000_ffff_0000_ffff;
        (pairs | pairs << 8) & 0x00ff_00ff_00ff_00ff
    };
    spread(pixel) << 8 | spread(low_bits ^ HALVES)
}

/// The low byte of each 16 bits.
#[inline(always)]
fn low_bytes(fine: Fine) -> u32 {
    let bytes = fine & 0x00ff_00ff_00ff_00ff;
    let pairs = (bytes | bytes >> 8) & 0x0000_ffff_0000_ffff;
    (pairs | pairs >> 16) as u32
}
