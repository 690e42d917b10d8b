//! Any set of a tile's samples, such as those of a mirror.

use fearless_simd::{dispatch, prelude::*, u32x8};

use super::draws::{Draw, DrawList, Masks};
use crate::render::grid::ROWS;
use crate::render::instructions::InstructionSet;
use crate::render::masks::{Block, COLUMNS};
use crate::render::rect::Rect;

/// It costs what it holds, and not what the tile does.
#[derive(Default)]
pub struct Region {
    pub tile: Rect,
    /// Around its blocks.
    pub rect: Rect,
    /// For each place in the tile, an index into `blocks`. It counts only if that block is at this place.
    indices: Vec<u32>,
    pub blocks: Vec<Block>,
}

impl Region {
    pub fn start(&mut self, tile: Rect) {
        (self.tile, self.rect) = (tile, Rect::EMPTY);
        self.blocks.clear();
        let places = tile.width().div_ceil(COLUMNS) * tile.height().div_ceil(ROWS);
        self.indices.resize(self.indices.len().max(places), 0);
    }

    /// Makes it the samples of some draws.
    pub fn set(&mut self, instructions: InstructionSet, draws: &DrawList, members: &[usize]) {
        self.start(draws.tile);
        for &member in members {
            dispatch!(instructions.level, simd => self.add(simd, draws, &draws.draws[member], draws.tile));
        }
    }

    /// Adds those of a draw's masks whose blocks touch a rectangle.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, draws: &DrawList, draw: &Draw, within: Rect) {
        match draws.masks(draw) {
            Masks::Blocks(blocks) => {
                for block in blocks {
                    self.add_rows(simd, [block.x, block.y], u32x8::load_array_ref(simd, &block.rows), within);
                }
            }
            Masks::Stamps(stamps) => {
                for stamp in stamps {
                    self.add_rows(simd, [stamp.x, stamp.y], stamp.block_rows(simd), within);
                }
            }
        }
    }

    #[inline(always)]
    fn add_rows<S: Simd>(&mut self, simd: S, [x, y]: [u16; 2], rows: u32x8<S>, within: Rect) {
        let x = x - x % COLUMNS as u16;
        let (left, top) = (self.tile.left + i32::from(x), self.tile.top + i32::from(y));
        let rect = Rect { left, top, right: left + COLUMNS as i32, bottom: top + ROWS as i32 }.intersection(self.tile);
        if rect.intersection(within).is_empty() || rows.simd_eq(0).all_true() {
            return;
        }
        if let Some(index) = self.index([x, y]) {
            let held = &mut self.blocks[index].rows;
            return (u32x8::load_array_ref(simd, held) | rows).store_array(held);
        }
        let place = self.place([x, y]);
        self.indices[place] = self.blocks.len() as u32;
        self.blocks.push(Block { rows: rows.to_array(), x, y });
        self.rect = self.rect.union(rect);
    }

    /// Its block that holds a sample of the tile.
    #[inline(always)]
    pub fn block_at(&self, sample: [u16; 2]) -> Option<&Block> {
        Some(&self.blocks[self.index(sample)?])
    }

    #[inline(always)]
    fn index(&self, sample: [u16; 2]) -> Option<usize> {
        let (place, index) = (self.place(sample), self.indices[self.place(sample)] as usize);
        self.blocks.get(index).is_some_and(|block| self.place([block.x, block.y]) == place).then_some(index)
    }

    #[inline(always)]
    fn place(&self, [x, y]: [u16; 2]) -> usize {
        usize::from(y) / ROWS * self.tile.width().div_ceil(COLUMNS) + usize::from(x) / COLUMNS
    }
}
