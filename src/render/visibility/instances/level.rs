//! Finds the level's own draws in a cell, so that instances can be ordered against them.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::DAffine3;

use super::facet::Facet;
use crate::render::frame::Frame;
use crate::render::grid::ROWS;
use crate::render::masks::{CELL, COLUMNS, Stamp};
use crate::render::visibility::draws::{Draw, DrawList};
use crate::world::bodies::Surface;
use crate::world::shape::Basis;

/// In place of an index.
pub const NONE: u32 = u32::MAX;

/// The level's blocks, by their place in the tile.
#[derive(Default)]
pub struct LevelIndex {
    /// For each place, one of the blocks there.
    firsts: Vec<u32>,
    across: usize,
    /// For each block.
    links: Vec<Link>,
    /// For each draw, its facet, once it has one.
    facets: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    draw: u32,
    /// Another block in the same place.
    next: u32,
}

impl LevelIndex {
    pub fn build(&mut self, draws: &DrawList) {
        self.across = draws.tile.width().div_ceil(COLUMNS);
        self.firsts.clear();
        self.firsts.resize(self.across * draws.tile.height().div_ceil(ROWS), NONE);
        self.facets.clear();
        self.facets.resize(draws.draws.len(), NONE);
        self.links.resize(draws.blocks.len(), Link::default());
        for (number, draw) in (0..).zip(&draws.draws) {
            for index in draw.first..draw.end {
                let block = &draws.blocks[index as usize];
                let place = self.place(block.x, block.y);
                self.links[index as usize] =
                    Link { draw: number, next: std::mem::replace(&mut self.firsts[place], index) };
            }
        }
    }

    #[inline(always)]
    fn place(&self, x: u16, y: u16) -> usize {
        usize::from(y) / ROWS * self.across + usize::from(x) / COLUMNS
    }

    /// Offers the facet and the samples of each of the level's faces in a cell whose draw is wanted.
    #[inline(always)]
    pub fn for_each<S: Simd>(
        &mut self,
        simd: S,
        (frame, draws): (&Frame, &DrawList),
        cell: Stamp,
        facets: &mut Vec<Facet>,
        is_wanted: impl Fn(&Draw) -> bool,
        mut visit: impl FnMut(u32, u64),
    ) {
        let mut index = self.firsts[self.place(cell.x, cell.y)] as usize;
        while let Some(link) = self.links.get(index) {
            let draw = &draws.draws[link.draw as usize];
            if let Some(surface) = draw.surface.filter(|_| is_wanted(draw))
                && let bits @ 1.. = draws.blocks[index].stamps(simd)[usize::from(cell.x) % COLUMNS / CELL].bits
            {
                let facet = &mut self.facets[link.draw as usize];
                if *facet == NONE {
                    *facet = facets.len() as u32;
                    facets.push(Facet { hides: draw.hides, ..facet_of(frame, surface, draw.basis) });
                }
                visit(*facet, bits);
            }
            index = link.next as usize;
        }
    }

    /// The samples of a cell that any draw has, the background's too.
    #[inline(always)]
    pub fn held<S: Simd>(&self, simd: S, draws: &DrawList, cell: Stamp) -> u64 {
        let (mut bits, mut index) = (0, self.firsts[self.place(cell.x, cell.y)] as usize);
        while let Some(link) = self.links.get(index) {
            bits |= draws.blocks[index].stamps(simd)[usize::from(cell.x) % COLUMNS / CELL].bits;
            index = link.next as usize;
        }
        bits
    }

    /// Takes from each draw in a cell the samples that `lost` names for it.
    #[inline(always)]
    pub fn remove<S: Simd>(&self, simd: S, draws: &mut DrawList, cell: Stamp, lost: impl Fn(&Draw) -> u64) {
        let mut index = self.firsts[self.place(cell.x, cell.y)] as usize;
        while let Some(link) = self.links.get(index) {
            let lost = Stamp { bits: lost(&draws.draws[link.draw as usize]), ..cell }.block_rows(simd);
            let rows = &mut draws.blocks[index].rows;
            (u32x8::load_array_ref(simd, rows) & !lost).store_array(rows);
            index = link.next as usize;
        }
    }
}

fn facet_of(frame: &Frame, surface: Surface, basis: Basis) -> Facet {
    let (faces, projector) = (&frame.world.level.faces, frame.view.projector(&DAffine3::IDENTITY));
    let corners = basis.vertices.map(|vertex| projector.eye_space(faces.shape.vertices.positions[vertex as usize]));
    let slack = faces[surface.face as usize].slack.into();
    Facet { is_small: false, ..Facet::new(&frame.view.lens, surface, basis, corners, slack) }
}
