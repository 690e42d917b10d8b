//! Drawing on a finished frame.

use glam::{DVec2, Vec3, dvec2};
use rayon::prelude::*;

use crate::geometry::polygon;
use crate::scene::Texture;

/// The colour that marks wrong pixels.
pub(crate) const WRONG: u32 = 0xff_00e0;

/// A frame to draw on. Colours are `0xRRGGBB`, and whatever falls outside is left out.
pub struct Canvas<'a> {
    /// Row after row.
    pub pixels: &'a mut [u32],
    /// Pixels in a row.
    pub width: usize,
}

/// Goes `share` 256ths of the way from one colour to another.
#[inline]
pub fn mix(from: u32, to: u32, share: u32) -> u32 {
    let part = |mask: u32| (((from & mask) * (256 - share) + (to & mask) * share) >> 8) & mask;
    part(0xff_00ff) | part(0x00_ff00)
}

/// A bright colour, once round the wheel from red as `turn` goes from 0 to 1.
pub(crate) fn hue(turn: f64) -> u32 {
    let wave = (Vec3::new(0.0, 2.0 / 3.0, 1.0 / 3.0) + turn.rem_euclid(1.0) as f32).fract() * 6.0 - 3.0;
    Texture::texel((wave.abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE) * 0.75 + 0.25) & 0xff_ffff
}

/// A colour for a number, far from those of its neighbours.
pub(crate) fn distinct(number: usize) -> u32 {
    hue(0.1 + number as f64 * 0.381_966)
}

impl Canvas<'_> {
    /// Rows.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    fn size(&self) -> DVec2 {
        dvec2(self.width as f64, self.height() as f64)
    }

    /// Tints a rectangle by `share` 256ths.
    pub fn shade(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: u32, share: u32) {
        for row in self.pixels.chunks_mut(self.width).skip(top).take(height) {
            let end = left.saturating_add(width).min(row.len());
            row[left.min(end)..end].iter_mut().for_each(|pixel| *pixel = mix(*pixel, colour, share));
        }
    }

    /// Copies in another frame, whose rows are `width` long.
    pub fn paste(&mut self, [left, top]: [usize; 2], pixels: &[u32], width: usize) {
        for (row, from) in self.pixels.chunks_mut(self.width).skip(top).zip(pixels.chunks(width)) {
            row.iter_mut().skip(left).zip(from).for_each(|(pixel, from)| *pixel = *from);
        }
    }

    /// Fills it with a smaller frame, whose rows are `width` long, by repeating that one's pixels.
    pub fn enlarge(&mut self, pixels: &[u32], width: usize) {
        let (height, own_height) = (pixels.len() / width, self.height());
        let columns: Vec<usize> = (0..self.width).map(|x| x * width / self.width).collect();
        self.pixels.par_chunks_mut(self.width).with_min_len(32).enumerate().for_each(|(y, row)| {
            let from = &pixels[y * height / own_height * width..][..width];
            row.iter_mut().zip(&columns).for_each(|(pixel, &column)| *pixel = from[column]);
        });
    }

    /// Paints the wrong pixels magenta, and returns how many there are.
    pub fn mark(&mut self, wrong: &[bool]) -> usize {
        self.pixels
            .iter_mut()
            .zip(wrong)
            .filter(|(_, wrong)| **wrong)
            .map(|(pixel, _)| *pixel = mix(*pixel, WRONG, 208))
            .count()
    }

    /// Draws a line, thicker in a tall frame.
    pub fn line(&mut self, from: DVec2, to: DVec2, colour: u32) {
        let thickness = 1 + self.height() / 900;
        let (low, high) = ((DVec2::ZERO - from) / (to - from), (self.size() - from) / (to - from));
        let (enter, leave) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(1.0));
        if enter > leave {
            return;
        }
        let (from, to) = (from.lerp(to, enter), from.lerp(to, leave));
        let steps = (to - from).abs().max_element().min(self.size().max_element()).ceil().max(1.0);
        let (width, height) = (self.width, self.height());
        for at in
            (0..=steps as usize).map(|step| from.lerp(to, step as f64 / steps)).filter(|at| at.min_element() >= 0.0)
        {
            for y in (at.y as usize..height).take(thickness) {
                (at.x as usize..width).take(thickness).for_each(|x| self.pixels[y * width + x] = colour);
            }
        }
    }

    pub(crate) fn outline(&mut self, points: &[DVec2], colour: u32) {
        polygon::edges(points).for_each(|(from, to)| self.line(from, to, colour));
    }

    /// Tints a convex polygon.
    pub(crate) fn fill(&mut self, points: &[DVec2], colour: u32, share: u32) {
        let (top, bottom) =
            points.iter().fold((f64::INFINITY, 0.0), |(top, bottom), point| (point.y.min(top), point.y.max(bottom)));
        for row in top.round() as usize..(bottom.round() as usize).min(self.height()) {
            let y = row as f64 + 0.5;
            let crossings = polygon::edges(points)
                .filter(|(a, b)| (a.y > y) != (b.y > y))
                .map(|(a, b)| a.lerp(b, (y - a.y) / (b.y - a.y)).x);
            let (left, right) = crossings.fold((usize::MAX, 0), |(left, right), x| {
                (left.min(x.round() as usize), right.max(x.round() as usize))
            });
            self.shade([left, row], [right.saturating_sub(left), 1], colour, share);
        }
    }
}
