//! What visibility hands on: surfaces in painting order, each with the samples that it paints.

use fearless_simd::{dispatch, prelude::*, u32x8};

use super::region::Region;
use crate::render::frame::Frame;
use crate::render::instructions::InstructionSet;
use crate::render::masks::{Block, CELL, COLUMNS, Stamp};
use crate::render::rect::Rect;
use crate::world::bodies::Surface;
use crate::world::shape::Basis;

/// The [`lit_by`](Draw::lit_by) of a draw that no live light reaches.
pub const UNLIT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Draw {
    /// `None` is the background.
    pub surface: Option<Surface>,
    pub basis: Basis,
    /// Whether it hides what was painted there before. Glass does not.
    pub hides: bool,
    /// Whether its whole face is only a few pixels across.
    pub is_small: bool,
    /// The live lights that reach all its samples: see [`DrawList::lights`].
    pub lit_by: u32,
    /// Which of the two lists its masks are in, and where.
    pub(super) has_stamps: bool,
    pub(super) first: u32,
    pub(super) end: u32,
}

pub enum Masks<'a> {
    Blocks(&'a [Block]),
    Stamps(&'a [Stamp]),
}

#[derive(Default)]
pub struct DrawList {
    pub tile: Rect,
    /// The part of the tile that was asked about.
    pub window: Rect,
    /// Wherever two share a sample, the farther comes first.
    pub draws: Vec<Draw>,
    pub(super) blocks: Vec<Block>,
    pub(super) stamps: Vec<Stamp>,
    /// Each set of live lights: one of them, and the index of the set of the others.
    light_sets: Vec<(u32, u32)>,
    pub(super) most_masks: usize,
    /// It has more than that, and is not complete.
    pub(super) is_overfull: bool,
}

impl DrawList {
    pub(super) fn start(&mut self, tile: Rect, window: Rect, most_masks: usize) {
        self.light_sets.clear();
        self.draws.clear();
        self.blocks.clear();
        self.stamps.clear();
        (self.tile, self.window, self.most_masks, self.is_overfull) = (tile, window, most_masks, false);
    }

    /// Makes a draw of the blocks that were added from `first` on.
    #[inline(always)]
    pub(super) fn close_blocks(&mut self, frame: &Frame, surface: Option<Surface>, hides: bool, first: usize) {
        let (first, end) = (first as u32, self.blocks.len() as u32);
        match self.draws.last_mut() {
            _ if first == end => {}
            // Fragments of one face are shaded together.
            Some(last) if last.surface == surface => last.end = end,
            _ => {
                let basis = surface.map_or(Basis::NONE, |surface| frame.basis(surface));
                self.draws.push(Draw {
                    surface,
                    basis,
                    hides,
                    is_small: false,
                    lit_by: UNLIT,
                    has_stamps: false,
                    first,
                    end,
                });
            }
        }
        self.is_overfull |= self.blocks.len() > self.most_masks;
    }

    /// Starts a draw that has no stamps yet.
    #[inline(always)]
    pub(super) fn open_stamps(&mut self, surface: Surface, basis: Basis, hides: bool, is_small: bool) {
        let (surface, first) = (Some(surface), self.stamps.len() as u32);
        self.draws.push(Draw { surface, basis, hides, is_small, lit_by: UNLIT, has_stamps: true, first, end: first });
    }

    /// Adds to the last draw.
    #[inline(always)]
    pub(super) fn add_stamp(&mut self, stamp: Stamp) {
        self.stamps.push(stamp);
        if let Some(last) = self.draws.last_mut() {
            last.end += 1;
        }
    }

    /// Adds a draw as two: its samples outside a region, and those inside, which one more light reaches.
    #[inline(always)]
    pub(super) fn push_divided<S: Simd>(&mut self, simd: S, draw: Draw, lit: &Region, light: u32) {
        let own = draw.first as usize..draw.end as usize;
        let (kept, first, end) = if draw.has_stamps {
            divide(
                &mut self.stamps,
                own,
                #[inline(always)]
                |stamp| {
                    let cell = usize::from(stamp.x) % COLUMNS / CELL;
                    let inside =
                        stamp.bits & lit.block_at([stamp.x, stamp.y]).map_or(0, |block| block.stamps(simd)[cell].bits);
                    [stamp.bits ^ inside, inside].map(|bits| (bits != 0).then_some(Stamp { bits, ..stamp }))
                },
            )
        } else {
            divide(
                &mut self.blocks,
                own,
                #[inline(always)]
                |block| {
                    let rows = u32x8::load_array_ref(simd, &block.rows);
                    let lit_rows = lit.block_at([block.x, block.y]).map_or([0; _], |block| block.rows);
                    let inside = rows & u32x8::load_array(simd, lit_rows);
                    [(rows ^ inside).to_array(), inside.to_array()]
                        .map(|rows| (rows != [0; _]).then_some(Block { rows, ..block }))
                },
            )
        };
        // This light's sets are the last in the list.
        let mut newest = self.light_sets.iter().rev().take_while(|set| set.0 == light);
        let age = newest.position(|set| set.1 == draw.lit_by).unwrap_or_else(|| {
            self.light_sets.push((light, draw.lit_by));
            0
        });
        let lit_by = (self.light_sets.len() - 1 - age) as u32;
        let parts = [Draw { end: kept, ..draw }, Draw { lit_by, first, end, ..draw }];
        self.draws.extend(parts.into_iter().filter(|part| part.first < part.end));
    }

    /// The indices, among the snapshot's lights, of those that a [`Draw::lit_by`] stands for.
    #[inline(always)]
    pub fn lights(&self, lit_by: u32) -> impl Iterator<Item = usize> {
        let sets =
            std::iter::successors(self.light_sets.get(lit_by as usize), |set| self.light_sets.get(set.1 as usize));
        sets.map(|set| set.0 as usize)
    }

    /// Forgets the draws whose blocks have lost all their samples.
    pub(super) fn drop_empty(&mut self) {
        let has_samples = |block: &Block| block.rows != [0; _];
        self.draws.retain(|draw| self.blocks[draw.first as usize..draw.end as usize].iter().any(has_samples));
    }

    #[inline(always)]
    pub fn masks(&self, draw: &Draw) -> Masks<'_> {
        let run = draw.first as usize..draw.end as usize;
        if draw.has_stamps { Masks::Stamps(&self.stamps[run]) } else { Masks::Blocks(&self.blocks[run]) }
    }

    /// Calls `visit` with each of a draw's masks, as stamps.
    #[inline(always)]
    pub fn for_each_stamp<S: Simd>(&self, simd: S, draw: &Draw, mut visit: impl FnMut(Stamp)) {
        let (blocks, stamps) = match self.masks(draw) {
            Masks::Blocks(blocks) => (blocks, &[][..]),
            Masks::Stamps(stamps) => (&[][..], stamps),
        };
        for &stamp in stamps {
            visit(stamp);
        }
        for block in blocks {
            for stamp in block.stamps(simd) {
                if stamp.bits != 0 {
                    visit(stamp);
                }
            }
        }
    }

    /// Calls `visit` with each mask of each draw but the background's, in painting order.
    pub fn for_each_face_stamp(&self, instructions: InstructionSet, mut visit: impl FnMut(&Draw, Surface, Stamp)) {
        for draw in &self.draws {
            let Some(surface) = draw.surface else { continue };
            dispatch!(instructions.level, simd => self.for_each_stamp(simd, draw, |stamp| visit(draw, surface, stamp)));
        }
    }

    pub fn surfaces(&self) -> impl Iterator<Item = Surface> {
        self.draws.iter().filter_map(|draw| draw.surface)
    }

    /// How many samples the surfaces paint.
    pub fn samples(&self, instructions: InstructionSet) -> usize {
        dispatch!(instructions.level, _ => self.count_samples())
    }

    #[inline(always)]
    fn count_samples(&self) -> usize {
        let mut samples = 0;
        for draw in self.draws.iter().filter(|draw| draw.surface.is_some()) {
            samples += match self.masks(draw) {
                Masks::Blocks(blocks) => blocks.iter().flat_map(|block| block.rows).map(u32::count_ones).sum::<u32>(),
                Masks::Stamps(stamps) => stamps.iter().map(|stamp| stamp.bits.count_ones()).sum(),
            } as usize;
        }
        samples
    }
}

/// Leaves one part of each mask of a run there, and adds the other to the list. Returns the run's new end, and where
/// the new run starts and ends.
#[inline(always)]
fn divide<M: Copy>(
    masks: &mut Vec<M>,
    run: std::ops::Range<usize>,
    parts: impl Fn(M) -> [Option<M>; 2],
) -> (u32, u32, u32) {
    let (mut kept, first) = (run.start, masks.len());
    for index in run {
        let [stays, moves] = parts(masks[index]);
        if let Some(mask) = stays {
            masks[kept] = mask;
            kept += 1;
        }
        masks.extend(moves);
    }
    (kept as u32, first as u32, masks.len() as u32)
}
