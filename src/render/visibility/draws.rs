//! What visibility hands on: surfaces in painting order, each with the samples that it paints.

use fearless_simd::{Simd, dispatch};

use crate::render::frame::Frame;
use crate::render::instructions::InstructionSet;
use crate::render::masks::{Block, Stamp};
use crate::render::rect::Rect;
use crate::world::bodies::Surface;
use crate::world::shape::Basis;

#[derive(Clone, Copy)]
pub struct Draw {
    /// `None` is the background.
    pub surface: Option<Surface>,
    pub basis: Basis,
    /// Whether it hides what was painted there before. Glass does not.
    pub hides: bool,
    /// Whether its whole face is only a few pixels across.
    pub is_small: bool,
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
    /// Wherever two share a sample, the farther comes first.
    pub draws: Vec<Draw>,
    pub(super) blocks: Vec<Block>,
    pub(super) stamps: Vec<Stamp>,
    pub(super) most_masks: usize,
    /// It has more than that, and is not complete.
    pub(super) is_overfull: bool,
}

impl DrawList {
    pub(super) fn start(&mut self, tile: Rect, most_masks: usize) {
        self.draws.clear();
        self.blocks.clear();
        self.stamps.clear();
        (self.tile, self.most_masks, self.is_overfull) = (tile, most_masks, false);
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
                self.draws.push(Draw { surface, basis, hides, is_small: false, has_stamps: false, first, end });
            }
        }
        self.is_overfull |= self.blocks.len() > self.most_masks;
    }

    /// Starts a draw that has no stamps yet.
    #[inline(always)]
    pub(super) fn open_stamps(&mut self, surface: Surface, basis: Basis, hides: bool, is_small: bool) {
        let (surface, first) = (Some(surface), self.stamps.len() as u32);
        self.draws.push(Draw { surface, basis, hides, is_small, has_stamps: true, first, end: first });
    }

    /// Adds to the last draw.
    #[inline(always)]
    pub(super) fn add_stamp(&mut self, stamp: Stamp) {
        self.stamps.push(stamp);
        if let Some(last) = self.draws.last_mut() {
            last.end += 1;
        }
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
        // The background is the first to be painted, and the last to be found.
        let background = self.draws.first().filter(|draw| draw.surface.is_none());
        let blocks = &self.blocks[..background.map_or(self.blocks.len(), |draw| draw.first as usize)];
        dispatch!(instructions.level, _ => count(blocks, &self.stamps))
    }
}

#[inline(always)]
fn count(blocks: &[Block], stamps: &[Stamp]) -> usize {
    let mut samples = 0;
    for block in blocks {
        samples += block.rows.iter().map(|row| row.count_ones()).sum::<u32>() as usize;
    }
    for stamp in stamps {
        samples += stamp.bits.count_ones() as usize;
    }
    samples
}
