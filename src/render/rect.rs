//! Rectangles of pixels.

use glam::DVec2;

/// The pixels with `left <= x < right` and `top <= y < bottom`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Default for Rect {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The first pixel whose centre is past a coordinate. This is the whole fill rule: an edge at `x` ends one polygon's
/// span and starts its neighbour's at the same pixel.
#[inline(always)]
pub fn first_pixel(coordinate: f64) -> i32 {
    (coordinate + 0.5) as i32
}

impl Rect {
    /// Adds nothing to a union.
    pub const EMPTY: Self = Self { left: i32::MAX, top: i32::MAX, right: 0, bottom: 0 };

    pub fn sized(width: usize, height: usize) -> Self {
        Self { left: 0, top: 0, right: width as i32, bottom: height as i32 }
    }

    /// The pixels whose centres lie between two corners. Left of the frame or above it, the bounds are only rough.
    #[inline(always)]
    pub fn between(min: DVec2, max: DVec2) -> Self {
        Self {
            left: first_pixel(min.x),
            top: first_pixel(min.y),
            right: first_pixel(max.x),
            bottom: first_pixel(max.y),
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        (self.left >= self.right) | (self.top >= self.bottom)
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// The rectangle around both. Each holds pixels, or is [`EMPTY`](Self::EMPTY) itself.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn width(&self) -> usize {
        (self.right - self.left) as usize
    }

    pub fn height(&self) -> usize {
        (self.bottom - self.top) as usize
    }
}
