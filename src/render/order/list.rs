//! A whole frame's polygons, projected and in order.

use std::ops::Range;

use fearless_simd::Simd;
use glam::{DVec2, DVec3};

use super::Sink;
use crate::limits;
use crate::render::frame::Surface;
use crate::render::rect::Rect;

#[derive(Clone)]
pub struct Entry {
    pub surface: Surface,
    pub rect: Rect,
    points: Range<usize>,
}

#[derive(Default)]
pub struct List {
    /// Near to far.
    pub entries: Vec<Entry>,
    points: Vec<DVec2>,
    frame: Rect,
}

impl List {
    pub fn start(&mut self, frame: Rect) {
        self.frame = frame;
        self.entries.clear();
        self.points.clear();
    }

    /// Stores an outline. The entry is not yet in the order.
    #[inline(always)]
    pub fn entry(&mut self, surface: Surface, points: &[DVec2], rect: Rect) -> Entry {
        self.points.extend_from_slice(points);
        Entry { surface, rect, points: self.points.len() - points.len()..self.points.len() }
    }

    #[inline(always)]
    pub fn outline(&self, entry: &Entry) -> &[DVec2] {
        &self.points[entry.points.clone()]
    }
}

impl Sink for List {
    fn window(&self) -> Rect {
        self.frame
    }

    fn is_full(&self) -> bool {
        self.entries.len() > limits::STROKES
    }

    fn is_open<S: Simd>(&self, _: S, rect: Rect) -> bool {
        !rect.is_empty()
    }

    fn take<S: Simd>(&mut self, _: S, surface: Surface, _: &[DVec3], points: &[DVec2], rect: Rect) {
        let entry = self.entry(surface, points, rect);
        self.entries.push(entry);
    }
}
