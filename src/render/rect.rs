//! Rectangles of samples.

use glam::DVec2;

/// The samples with `left <= x < right` and `top <= y < bottom`.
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

/// Adding this rounds a coordinate to the first pixel whose centre is past it, and leaves that in the low bits.
///
/// It is the whole fill rule: an edge ends one polygon's span and starts its neighbour's at the same pixel.
pub const ROUNDER: f64 = (3_u64 << 51) as f64;

impl Rect {
    /// Adds nothing to a union.
    pub const EMPTY: Self = Self { left: i32::MAX, top: i32::MAX, right: 0, bottom: 0 };

    pub fn sized(width: usize, height: usize) -> Self {
        Self { left: 0, top: 0, right: width as i32, bottom: height as i32 }
    }

    /// The pixels whose centres lie between two corners, leaving out those left of the frame or above it.
    #[inline(always)]
    pub fn between(min: DVec2, max: DVec2) -> Self {
        let pixel = |corner: DVec2| corner.max(DVec2::ZERO).min(DVec2::splat(1e9)) + ROUNDER;
        let (min, max) = (pixel(min), pixel(max));
        Self {
            left: min.x.to_bits() as i32,
            top: min.y.to_bits() as i32,
            right: max.x.to_bits() as i32,
            bottom: max.y.to_bits() as i32,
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

    pub fn padded(self, by: i32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    /// Counted from the other's top left corner.
    #[inline(always)]
    pub fn relative_to(self, Self { left: x, top: y, .. }: Self) -> Self {
        Self { left: self.left - x, top: self.top - y, right: self.right - x, bottom: self.bottom - y }
    }

    pub fn width(&self) -> usize {
        (self.right - self.left) as usize
    }

    pub fn height(&self) -> usize {
        (self.bottom - self.top) as usize
    }
}
