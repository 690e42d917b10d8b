//! Breaks a stroke's blocks into cells, one vector wide and four rows tall, and writes their pixels.

use fearless_simd::prelude::*;

use super::brush::{Linear, SeeThrough};
use super::colours::Colours;
use crate::render::trim::{Block, COLUMNS};

/// Rows in a cell.
pub const TALL: usize = 4;
/// The most cells in a batch. All that the stages hand on then fits in the first cache.
pub const BATCH: usize = 32;
/// The widest vector, in pixels.
pub const WIDEST: usize = 16;

/// A value for each row of a cell.
pub type Rows<T> = [T; TALL];

/// Evaluates an expression for each row of a cell. A closure might not be inlined, and would lose its instructions.
macro_rules! rows {
    (|$row:ident| $value:expr) => { rows!($row, $value, 0 1 2 3) };
    ($row:ident, $value:expr, $($index:literal)*) => { [$({ let $row: usize = $index; $value }),*] };
}
pub(super) use rows;

/// A batch of cells within one tile.
///
/// Cells that the widest vector would take together make a patch. Whatever is not decided pixel by pixel is decided
/// for a patch, so that all widths give the same picture.
pub struct Cells<'a> {
    blocks: &'a [Block],
    pub count: usize,
    places: [Place; BATCH],
    pub patches: usize,
    /// Each patch's top left pixel, in a brush's coordinates.
    x: [f32; BATCH],
    y: [f32; BATCH],
    /// The tile's.
    origin: [i32; 2],
}

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Place {
    /// The top left pixel, within the tile.
    x: u16,
    y: u16,
    /// Which of the batch's blocks says what to paint.
    block: u8,
    patch: u8,
    is_whole: bool,
}

impl<'a> Cells<'a> {
    pub fn new(origin: [i32; 2]) -> Self {
        Self { blocks: &[], count: 0, places: [Place::default(); _], patches: 0, x: [0.0; _], y: [0.0; _], origin }
    }

    /// Starts a new batch with as many blocks as fit, and returns the rest.
    #[inline(always)]
    pub fn refill(&mut self, lanes: usize, blocks: &'a [Block]) -> &'a [Block] {
        let (mut counts, mut taken) = ([0; 2], 0);
        while let Some(block) = blocks.get(taken).filter(|_| counts[0] + 2 * COLUMNS / lanes <= BATCH) {
            // Most blocks are whole, and for them this copy compiles to no tests at all.
            counts = if block.rows.iter().fold(u32::MAX, |every, row| every & row) == u32::MAX {
                self.add(lanes, counts, taken, &Block { rows: [u32::MAX; _], ..*block })
            } else {
                self.add(lanes, counts, taken, block)
            };
            taken += 1;
        }
        (self.blocks, [self.count, self.patches]) = (blocks, counts);
        &blocks[taken..]
    }

    #[inline(always)]
    fn add(&mut self, lanes: usize, [mut count, mut patches]: [usize; 2], index: usize, block: &Block) -> [usize; 2] {
        let bits = |of: u32, from: usize, count: usize| (of >> from) & ((1 << count) - 1);
        for (half, &[a, b, c, d]) in block.rows.as_chunks::<TALL>().0.iter().enumerate() {
            let (wanted, unwanted, y) = (a | b | c | d, !(a & b & c & d), block.y + (half * TALL) as u16);
            for left in [0, WIDEST] {
                self.x[patches % BATCH] = (self.origin[0] + i32::from(block.x)) as f32 + left as f32;
                self.y[patches % BATCH] = (self.origin[1] + i32::from(block.y)) as f32 + (half * TALL) as f32;
                for column in (0..WIDEST / lanes).map(|cell| left + cell * lanes) {
                    let (x, is_whole) = (block.x + column as u16, bits(unwanted, column, lanes) == 0);
                    self.places[count % BATCH] = Place { x, y, block: index as u8, patch: patches as u8, is_whole };
                    count += usize::from(bits(wanted, column, lanes) != 0);
                }
                patches += usize::from(bits(wanted, left, WIDEST) != 0);
            }
        }
        [count, patches]
    }

    /// The indices of the batch's cells.
    #[inline(always)]
    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.count.min(BATCH)
    }

    #[inline(always)]
    pub fn patch(&self, cell: usize) -> usize {
        usize::from(self.places[cell].patch) % BATCH
    }

    /// A cell's left edge within its patch.
    #[inline(always)]
    pub fn column(&self, cell: usize) -> usize {
        usize::from(self.places[cell].x) % WIDEST
    }

    /// The top left pixels of a vector of patches.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, first: usize) -> (S::f32s, S::f32s) {
        let (x, y) = (&self.x[first..][..S::f32s::LEN], &self.y[first..][..S::f32s::LEN]);
        (S::f32s::from_slice(simd, x), S::f32s::from_slice(simd, y))
    }

    /// A linear function at each pixel of a cell.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&self, simd: S, cell: usize, [a, b, c]: Linear) -> Rows<S::f32s> {
        let place = &self.places[cell];
        let x =
            (S::i32s::from_fn(simd, |lane| lane as i32) + (self.origin[0] + i32::from(place.x))).to_float::<S::f32s>();
        let first = x * a + (S::f32s::splat(simd, self.y[self.patch(cell)]) * b + c);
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
                    None => Colours::<S>::unpack(under).mix(Colours::unpack(colours[row]), alpha).pack(),
                }
            },
        );
    }

    #[inline(always)]
    fn update<S: Simd>(&self, simd: S, cell: usize, tile: &mut [&mut [u32]], over: impl Fn(usize, S::u32s) -> S::u32s) {
        let place = &self.places[cell];
        let (mut spare, masks) =
            (None, &self.blocks[usize::from(place.block)].rows[usize::from(place.y) & TALL..][..TALL]);
        let pixels = match place.pixels(tile, S::u32s::LEN) {
            Some(pixels) => pixels,
            None => spare.insert(place.copy_out(tile)).each_mut().map(|row| &mut row[..S::u32s::LEN]),
        };
        let painted = rows!(|row| {
            let (under, wanted) =
                (S::u32s::from_slice(simd, pixels[row]), masks[row] >> (usize::from(place.x) % COLUMNS));
            S::mask32s::from_bitmask(simd, wanted.into()).select(over(row, under), under)
        });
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
