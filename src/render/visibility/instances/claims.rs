//! Which facet holds which samples, cell by cell.
//!
//! A new facet takes the samples that nobody holds, and those where its plane is in front of the holder's. Once the
//! sweep has passed a claim, nothing can take its samples any more. They are then *closed*, which is what lets hidden
//! clusters be skipped.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::DVec2;

use super::chain::{Chain, Claim, Then};
use super::facet::{self, Facet};
use super::glass::GlassOrder;
use super::level::{LevelIndex, NONE};
use super::packs::{Packed, Packs};
use crate::render::frame::Frame;
use crate::render::grid::ROWS;
use crate::render::masks::{CELL, FIRST_COLUMN, Stamp, bits};
use crate::render::rect::Rect;
use crate::render::visibility::draws::{Draw, DrawList};
use crate::render::visibility::region::Region;

#[derive(Clone, Copy)]
struct Cell {
    /// The samples that something may yet take.
    open: u64,
    /// The claims that cover: the level's, and the instances'. Closed ones are unlinked.
    level: Chain,
    solid: Chain,
    /// Where the instances' go once another facet has overlapped them.
    packed: Packed,
    /// Those that do not: glass, and with trimming off everything.
    glass: Chain,
    /// The samples that instances cover.
    covered: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Untouched,
    /// The level's covering claims have been listed.
    Tested,
    /// An instance shows here, so the level's glass has been listed too.
    Claimed,
}

impl Cell {
    const UNTOUCHED: Self = Self {
        open: 0,
        level: Chain::EMPTY,
        solid: Chain::EMPTY,
        packed: Packed::EMPTY,
        glass: Chain::EMPTY,
        covered: 0,
        state: State::Untouched,
    };
}

/// What is being drawn, and what the level has drawn already.
pub type Scenery<'a> = (&'a Frame<'a>, &'a DrawList);

#[derive(Default)]
pub struct Claims {
    /// Nothing that is still to come is nearer than this.
    pub sweep_nearness: f64,
    pub facets: Vec<Facet>,
    cells: Vec<Cell>,
    across: usize,
    /// For each band, which of its cells may have an open sample.
    open_cells: Vec<u128>,
    /// Whether only some of the tile is wanted. That is then what the level and the background have between them.
    is_partial: bool,
    touched: Vec<Stamp>,
    level: Vec<Claim>,
    solid: Vec<Claim>,
    glass: Vec<Claim>,
    packs: Packs,
    level_index: LevelIndex,
    glass_order: GlassOrder,
}

impl Claims {
    pub fn start(&mut self, draws: &DrawList, region: Option<&Region>) {
        for cell in self.touched.drain(..) {
            self.cells[index(self.across, cell)] = Cell::UNTOUCHED;
        }
        let bands = draws.tile.height().div_ceil(ROWS);
        self.across = draws.tile.width().div_ceil(CELL);
        self.cells.resize(self.cells.len().max(self.across * bands), Cell::UNTOUCHED);
        self.open_cells.clear();
        self.open_cells.resize(bands, if region.is_some() { 0 } else { u128::MAX });
        for block in region.iter().flat_map(|region| &region.blocks) {
            self.open_cells[usize::from(block.y) / ROWS] |= 0b1111 << (usize::from(block.x) / CELL);
        }
        self.is_partial = region.is_some();
        self.facets.clear();
        self.packs.clear();
        [&mut self.level, &mut self.solid, &mut self.glass].into_iter().for_each(Vec::clear);
        self.level_index.build(draws);
    }

    pub fn len(&self) -> usize {
        self.solid.len() + self.glass.len()
    }

    /// Which of a band's cells may be open between two columns of the tile.
    #[inline(always)]
    pub fn open_cells(&self, band: usize, left: i32, right: i32) -> u128 {
        let (first, last) = (left as usize / CELL, (right - 1) as usize / CELL);
        let (from_first, up_to_last) = (u128::MAX << first, u128::MAX >> (127 - last));
        self.open_cells[band] & from_first & up_to_last
    }

    /// The occlusion test: whether something at the sweep's own distance could show in a part of the tile.
    #[inline(always)]
    pub fn is_open<S: Simd>(&mut self, simd: S, (frame, draws): Scenery, rect: Rect) -> bool {
        let rect = rect.relative_to(draws.tile);
        for band in rect.top as usize / ROWS..(rect.bottom as usize).div_ceil(ROWS) {
            let mut cells = self.open_cells(band, rect.left, rect.right);
            while cells != 0 {
                let wanted = stamp_of(rect, cells.trailing_zeros() as usize * CELL, band * ROWS);
                cells &= cells - 1;
                let index = self.touch(simd, (frame, draws), wanted);
                let Cell { open, level, solid, packed, .. } = &mut self.cells[index];
                if wanted.bits & *open & !(level.bits | solid.bits | packed.bits) != 0 {
                    return true;
                }
                *open &= !self.packs.close(simd, packed, self.sweep_nearness, &mut self.solid);
                let middle = facet::middle(&frame.view.lens, draws.tile, wanted);
                for (chain, claims) in [(level, &mut self.level), (solid, &mut self.solid)] {
                    chain.visit(claims, *open, |claim| {
                        close_if_passed(claim, &self.facets, self.sweep_nearness, middle, open)
                    });
                }
                if wanted.bits & *open != 0 {
                    return true;
                }
                note_if_closed(&mut self.open_cells, wanted, *open);
            }
        }
        false
    }

    /// Those of a stamp's samples at which nothing that covers is in front of the facet.
    #[inline(always)]
    pub fn contest<S: Simd>(&mut self, simd: S, scenery: Scenery, facet: &Facet, stamp: Stamp) -> u64 {
        let index = self.touch(simd, scenery, stamp);
        let cell = &self.cells[index];
        let bits = stamp.bits & cell.open;
        if bits & (cell.level.bits | cell.solid.bits | cell.packed.bits) == 0 {
            bits
        } else {
            self.settle(simd, scenery, facet, stamp)
        }
    }

    #[simd]
    fn settle<S: Simd>(&mut self, simd: S, scenery: Scenery, facet: &Facet, stamp: Stamp) -> u64 {
        let (frame, draws) = scenery;
        let Cell { open, level, solid, packed, .. } = &mut self.cells[index(self.across, stamp)];
        let (facets, middle) = (&self.facets, facet::middle(&frame.view.lens, draws.tile, stamp));
        let mut bits = stamp.bits & *open;
        // An instance that holds a sample is in front of the level there, so the level need not be asked again.
        let by_level = bits & !(solid.bits | packed.bits);
        if bits & (solid.bits | packed.bits) != 0 {
            solid.drain(
                &mut self.solid,
                #[inline(always)]
                |index, claim| self.packs.add(packed, index, claim, &facets[claim.facet as usize], middle),
            );
            let holder = |claim: u32| &facets[self.solid[claim as usize].facet as usize];
            bits &= !self.packs.hidden(simd, *packed, (frame, middle), facet, bits, holder);
            *open &= !self.packs.close(simd, packed, self.sweep_nearness, &mut self.solid);
            bits &= *open;
        }
        level.visit(
            &mut self.level,
            by_level,
            #[inline(always)]
            |claim| {
                let in_front = facet.shows_over(simd, &facets[claim.facet as usize], frame, middle);
                let lost = claim.stamp.bits & by_level & !in_front;
                bits &= !lost;
                if in_front == 0 {
                    close_if_passed(claim, facets, self.sweep_nearness, middle, open)
                } else {
                    Then::Keep
                }
            },
        );
        note_if_closed(&mut self.open_cells, stamp, *open);
        bits
    }

    /// Gives a stored facet samples that it has won in a [`contest`](Self::contest).
    #[inline(always)]
    pub fn award<S: Simd>(&mut self, simd: S, scenery: Scenery, facet: u32, covers: bool, stamp: Stamp) {
        let index = index(self.across, stamp);
        if self.cells[index].state != State::Claimed {
            self.list_level_glass(simd, scenery, stamp);
        }
        if !covers {
            return self.cells[index].glass.push(&mut self.glass, stamp, facet);
        }
        if stamp.bits & self.cells[index].glass.bits != 0 {
            self.hide_glass(simd, scenery, facet, stamp);
        }
        let cell = &mut self.cells[index];
        if stamp.bits & cell.packed.bits != 0 {
            self.packs.evict(simd, &mut cell.packed, stamp.bits);
        }
        cell.covered |= stamp.bits;
        cell.solid.push(&mut self.solid, stamp, facet);
    }

    /// Takes a stamp's samples from the glass that is behind its facet.
    #[simd]
    fn hide_glass<S: Simd>(&mut self, simd: S, scenery: Scenery, facet: u32, stamp: Stamp) {
        let (frame, draws) = scenery;
        let glass = self.cells[index(self.across, stamp)].glass;
        let (facet, middle) = (&self.facets[facet as usize], facet::middle(&frame.view.lens, draws.tile, stamp));
        glass.for_each(
            &mut self.glass,
            #[inline(always)]
            |claim| {
                if claim.stamp.bits & stamp.bits != 0 {
                    claim.stamp.bits &=
                        !(stamp.bits & facet.shows_over(simd, &self.facets[claim.facet as usize], frame, middle));
                }
            },
        );
    }

    /// The index of a stamp's cell, which then has the level's claims.
    #[inline(always)]
    fn touch<S: Simd>(&mut self, simd: S, scenery: Scenery, stamp: Stamp) -> usize {
        let index = index(self.across, stamp);
        if self.cells[index].state == State::Untouched {
            self.list_level(simd, scenery, stamp);
        }
        index
    }

    #[simd]
    fn list_level<S: Simd>(&mut self, simd: S, scenery: Scenery, stamp: Stamp) {
        let (frame, draws) = scenery;
        let whole = stamp_of(draws.tile.relative_to(draws.tile), stamp.x.into(), stamp.y.into());
        let cell = &mut self.cells[index(self.across, stamp)];
        let wanted = if self.is_partial { self.level_index.held(simd, draws, stamp) } else { whole.bits };
        (cell.state, cell.open) = (State::Tested, wanted);
        self.touched.push(whole);
        self.level_index.for_each(
            simd,
            scenery,
            stamp,
            &mut self.facets,
            |draw| covers(frame, draw),
            |facet, bits| {
                cell.level.push(&mut self.level, Stamp { bits, ..stamp }, facet);
            },
        );
    }

    #[simd]
    fn list_level_glass<S: Simd>(&mut self, simd: S, scenery: Scenery, stamp: Stamp) {
        let cell = &mut self.cells[index(self.across, stamp)];
        cell.state = State::Claimed;
        self.level_index.for_each(
            simd,
            scenery,
            stamp,
            &mut self.facets,
            |draw| !covers(scenery.0, draw),
            |facet, bits| {
                cell.glass.push(&mut self.glass, Stamp { bits, ..stamp }, facet);
            },
        );
    }

    /// Adds the instances' draws after the level's: first all that covers, in any order, and then the glass.
    #[simd]
    pub fn finish<S: Simd>(&mut self, simd: S, frame: &Frame, draws: &mut DrawList) {
        for &whole in &self.touched {
            let cell = &self.cells[index(self.across, whole)];
            if cell.state == State::Claimed {
                let lost =
                    |draw: &Draw| if draw.surface.is_none() || covers(frame, draw) { cell.covered } else { u64::MAX };
                self.level_index.remove(simd, draws, whole, lost);
            }
        }
        draws.drop_empty();
        self.packs.unpack(&mut self.solid);
        let (tile, mut last) = (draws.tile, NONE);
        let mut add = |facet: u32, stamp: Stamp| {
            if std::mem::replace(&mut last, facet) != facet {
                let Facet { surface, basis, hides, is_small, .. } = self.facets[facet as usize];
                draws.open_stamps(surface, basis, hides, is_small);
            }
            draws.add_stamp(stamp);
        };
        for claim in self.solid.iter().filter(|claim| claim.stamp.bits != 0) {
            add(claim.facet, claim.stamp);
        }
        if self.glass.is_empty() {
            return;
        }
        // Neighbouring cells often hold the same pane, which then becomes one draw.
        self.touched.sort_unstable_by_key(|cell| (cell.y, cell.x));
        for &whole in &self.touched {
            let claims = self.cells[index(self.across, whole)].glass.iter(&self.glass);
            let middle = facet::middle(&frame.view.lens, tile, whole);
            self.glass_order.far_to_near(simd, frame, middle, claims, &self.facets, |facet, bits| {
                add(facet, Stamp { bits, ..whole });
            });
        }
    }
}

#[inline(always)]
fn index(across: usize, stamp: Stamp) -> usize {
    usize::from(stamp.y) / ROWS * across + usize::from(stamp.x) / CELL
}

/// Clears the bit of a stamp's cell in its band, if the cell has no `open` sample left.
#[inline(always)]
fn note_if_closed(open_cells: &mut [u128], stamp: Stamp, open: u64) {
    let (band, cell) = (usize::from(stamp.y) / ROWS, usize::from(stamp.x) / CELL);
    open_cells[band] &= !(u128::from(open == 0) << cell);
}

#[inline(always)]
fn covers(frame: &Frame, draw: &Draw) -> bool {
    draw.hides && frame.settings.trim
}

#[inline(always)]
fn close_if_passed(claim: &Claim, facets: &[Facet], sweep_nearness: f64, middle: DVec2, open: &mut u64) -> Then {
    if !facets[claim.facet as usize].is_nearer_than(sweep_nearness, middle) {
        return Then::Keep;
    }
    *open &= !claim.stamp.bits;
    Then::Unlink
}

/// The part of a rectangle in the cell at `x` and `y`, which it must touch.
#[inline(always)]
fn stamp_of(rect: Rect, x: usize, y: usize) -> Stamp {
    let columns = bits((rect.left - x as i32).max(0), (rect.right - x as i32).min(CELL as i32));
    let (above, below) = ((rect.top - y as i32).max(0), (y as i32 + ROWS as i32 - rect.bottom).max(0));
    let rows = u64::MAX << (8 * above) & u64::MAX >> (8 * below);
    Stamp { bits: (u64::from(columns) * FIRST_COLUMN) & rows, x: x as u16, y: y as u16 }
}
