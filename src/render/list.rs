//! A whole frame's polygons, projected and in painting order.

use std::ops::Range;

use glam::DVec2;

use super::rect::Rect;
use crate::world::bodies::Surface;

#[derive(Clone)]
pub struct Entry {
    pub surface: Surface,
    pub rect: Rect,
    points: Range<u32>,
}

#[derive(Default)]
pub struct List {
    /// Far to near.
    pub entries: Vec<Entry>,
    points: Vec<DVec2>,
}

impl List {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.points.clear();
    }

    /// Stores an outline. The entry is not yet in the order.
    #[inline(always)]
    pub fn entry(&mut self, surface: Surface, points: &[DVec2], rect: Rect) -> Entry {
        let first = self.points.len() as u32;
        self.points.extend_from_slice(points);
        Entry { surface, rect, points: first..self.points.len() as u32 }
    }

    #[inline(always)]
    pub fn outline(&self, entry: &Entry) -> &[DVec2] {
        &self.points[entry.points.start as usize..entry.points.end as usize]
    }
}
