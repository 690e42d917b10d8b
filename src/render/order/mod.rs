//! Puts polygons in order, near to far, and hands them to a [`Sink`] as outlines on screen.
//!
//! The exact order is walked afresh in each tile ([`walk`], and [`merge`] where objects move). The two inexact orders
//! are sorted once for the whole frame ([`sorted`]) into a [`List`].

mod cut;
mod gap;
mod knot;
mod list;
mod merge;
mod part;
mod sorted;
mod walk;

use fearless_simd::Simd;
use glam::{DVec2, DVec3};

pub use list::List;
pub use merge::Merger;
pub use sorted::Sorter;

use super::frame::Surface;
use super::rect::Rect;

/// Receives polygons, near to far.
pub trait Sink {
    /// The pixels that it wants.
    fn window(&self) -> Rect;

    /// Whether nothing more can show.
    fn is_full(&self) -> bool;

    /// Whether anything could still show in this part of the window.
    fn is_open<S: Simd>(&self, simd: S, rect: Rect) -> bool;

    /// Takes the part of a convex outline within `rect`, which is open. `ring` is the same in its body's own space.
    fn take<S: Simd>(&mut self, simd: S, surface: Surface, ring: &[DVec3], points: &[DVec2], rect: Rect);
}
