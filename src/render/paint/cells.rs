//! Breaks a stroke's blocks into cells, one vector wide and four rows tall, and writes their pixels.

use fearless_simd::{prelude::*, u32x8};

use super::brush::{Linear, SeeThrough};
use super::sample::{Colours, Share};
use crate::render::trim::{Block, COLUMNS};

/// Rows in a cell.
pub const TALL: usize = 4;
/// The most cells in a batch. All that the stages hand on then fits in the first cache.
pub const BATCH: usize = 64;
/// The widest vector, in pixels.
pub const WIDEST: usize = 16;

/// A value for each row of a cell.
pub type Rows<T> = [T; TALL];

/// Calls `row` for each row of a cell. Unlike `array::from_fn`, it is sure to be inlined.
#[inline(always)]
pub fn rows<T>(mut row: impl FnMut(usize) -> T) -> Rows<T> {
    [row(0), row(1), row(2), row(3)]
}

/// A batch of cells within one tile.
pub struct Cells {
    pub count: usize,
    /// Each one's top left pixel, in a brush's coordinates.
    pub x: [f32; BATCH],
    pub y: [f32; BATCH],
    places: [Place; BATCH],
    /// The tile's top left pixel, in a brush's coordinates.
    origin: [i32; 2],
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// The pixels to paint in each row. Bit 0 is the leftmost.
    wanted: Rows<u32>,
    x: u16,
    y: u16,
    is_whole: bool,
}

impl Cells {
    pub fn new(origin: [i32; 2]) -> Self {
        Self { count: 0, x: [0.0; BATCH], y: [0.0; BATCH], places: [Place::default(); BATCH], origin }
    }

    /// Starts a new batch with as many blocks as fit, and returns the rest.
    #[inline(always)]
    pub fn refill<'a, S: Simd>(&mut self, simd: S, mut blocks: &'a [Block]) -> &'a [Block] {
        let (lanes, mut count) = (S::u32s::LEN, 0);
        let all = u32::MAX >> (32 - lanes);
        while let [block, rest @ ..] = blocks
            && count + 2 * COLUMNS / lanes <= BATCH
        {
            let masks = u32x8::load_array_ref(simd, &block.rows);
            for column in 0..COLUMNS / lanes {
                let (x, wanted) = (block.x + (column * lanes) as u16, (masks >> (column * lanes) as u32) & all);
                let (empty, whole, (upper, lower)) =
                    (wanted.simd_eq(0).to_bitmask(), wanted.simd_eq(all).to_bitmask(), wanted.split());
                for (first, wanted) in [(0, upper), (TALL as u16, lower)] {
                    // Every cell is written and only those with pixels are counted, which leaves nothing to mispredict.
                    let (at, y) = (count % BATCH, block.y + first);
                    self.places[at] = Place { wanted: wanted.to_array(), x, y, is_whole: (whole >> first) & 15 == 15 };
                    (self.x[at], self.y[at]) =
                        ((self.origin[0] + i32::from(x)) as f32, (self.origin[1] + i32::from(y)) as f32);
                    count += usize::from((empty >> first) & 15 != 15);
                }
            }
            blocks = rest;
        }
        self.count = count;
        blocks
    }

    /// The indices of the batch's cells.
    #[inline(always)]
    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.count.min(BATCH)
    }

    /// A linear function at each pixel of a cell.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&self, simd: S, cell: usize, [a, b, c]: Linear) -> Rows<S::f32s> {
        let x = S::f32s::from_fn(simd, |lane| lane as f32) + self.x[cell];
        let first = x * a + (S::f32s::splat(simd, self.y[cell]) * b + c);
        [first, first + b, first + 2.0 * b, first + 3.0 * b]
    }

    /// Paints a cell's wanted pixels over what is there.
    #[inline(always)]
    pub fn cover<S: Simd>(&self, simd: S, cell: usize, colours: Rows<S::u32s>, tile: &mut [&mut [u32]]) {
        let place = &self.places[cell];
        if place.is_whole
            && let Some(pixels) = place.pixels(tile, S::u32s::LEN)
        {
            return store::<S>(colours, pixels);
        }
        self.update(
            simd,
            cell,
            tile,
            #[inline(always)]
            |row, _| colours[row],
        );
    }

    /// The same for glass or a cutout, whose alphas run to 255.
    #[inline(always)]
    pub fn blend<S: Simd>(
        &self,
        simd: S,
        cell: usize,
        colours: Rows<S::u32s>,
        alphas: Rows<S::u32s>,
        how: SeeThrough,
        tile: &mut [&mut [u32]],
    ) {
        self.update(
            simd,
            cell,
            tile,
            #[inline(always)]
            |row, under| {
                let alpha = ((alphas[row] + (alphas[row] >> 7)) * u32::from(how.opacity)) >> 8;
                match how.cutoff {
                    Some(cutoff) => alpha.simd_ge(cutoff).select(colours[row], under),
                    None => {
                        Colours::<S>::unpack(under).mix(Colours::unpack(colours[row]), Share::new(simd, alpha)).pack()
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn update<S: Simd>(&self, simd: S, cell: usize, tile: &mut [&mut [u32]], over: impl Fn(usize, S::u32s) -> S::u32s) {
        let place = &self.places[cell];
        let mut spare = None;
        let pixels = match place.pixels(tile, S::u32s::LEN) {
            Some(pixels) => pixels,
            None => spare.insert(place.copy_out(tile)).each_mut().map(|row| &mut row[..S::u32s::LEN]),
        };
        let painted = rows(
            #[inline(always)]
            |row| {
                let under = S::u32s::from_slice(simd, pixels[row]);
                S::mask32s::from_bitmask(simd, place.wanted[row].into()).select(over(row, under), under)
            },
        );
        store::<S>(painted, pixels);
        if let Some(spare) = &spare {
            place.copy_in(spare, tile);
        }
    }
}

#[inline(always)]
fn store<S: Simd>(colours: Rows<S::u32s>, pixels: Rows<&mut [u32]>) {
    for row in 0..TALL {
        colours[row].store_slice(pixels[row]);
    }
}

impl Place {
    /// The cell's rows, unless the frame ends within it. Finding all before writing any keeps the loads from waiting
    /// on the stores.
    #[inline(always)]
    fn pixels<'a>(&self, tile: &'a mut [&mut [u32]], lanes: usize) -> Option<Rows<&'a mut [u32]>> {
        let (x, y) = (usize::from(self.x), usize::from(self.y));
        let [a, b, c, d] = tile.get_mut(y..y + TALL)? else { return None };
        Some([a.get_mut(x..x + lanes)?, b.get_mut(x..x + lanes)?, c.get_mut(x..x + lanes)?, d.get_mut(x..x + lanes)?])
    }

    /// A cell on the frame's edge is painted in a copy.
    #[cold]
    fn copy_out(&self, tile: &[&mut [u32]]) -> Rows<[u32; WIDEST]> {
        let mut copy = [[0; WIDEST]; TALL];
        for (copy, row) in copy.iter_mut().zip(&tile[usize::from(self.y)..]) {
            copy.iter_mut().zip(&row[usize::from(self.x)..]).for_each(|(copy, pixel)| *copy = *pixel);
        }
        copy
    }

    #[cold]
    fn copy_in(&self, copy: &Rows<[u32; WIDEST]>, tile: &mut [&mut [u32]]) {
        for (copy, row) in copy.iter().zip(&mut tile[usize::from(self.y)..]) {
            copy.iter().zip(&mut row[usize::from(self.x)..]).for_each(|(copy, pixel)| *pixel = *copy);
        }
    }
}
