//! Text on a frame, in the Hack font.

use std::collections::HashMap;

use fontdue::{Font, FontSettings, Metrics};

use crate::error::{Error, Result};
use crate::teach::{Canvas, mix};

/// The usual colour of text.
pub const WHITE: u32 = 0xf0_f2f5;

/// Writes text in which all letters are equally wide.
pub struct Typewriter {
    font: Font,
    /// The height of the letters, in pixels.
    pub size: usize,
    glyphs: HashMap<(char, usize), (Metrics, Vec<u8>)>,
}

impl Typewriter {
    /// For letters of this height.
    ///
    /// # Errors
    /// If the font that is built in cannot be read.
    pub fn new(size: usize) -> Result<Self> {
        let font = Font::from_bytes(epaint_default_fonts::HACK_REGULAR, FontSettings::default()).map_err(Error::new)?;
        Ok(Self { font, size, glyphs: HashMap::new() })
    }

    /// From one letter to the next, and from one line to the next.
    pub fn cell(&self) -> [usize; 2] {
        [self.font.metrics('0', self.size as f32).advance_width.round().max(1.0) as usize, self.size * 4 / 3]
    }

    /// The size of the panel that [`panel`](Self::panel) would draw.
    pub fn measure(&self, lines: &[impl AsRef<str>]) -> [usize; 2] {
        let ([across, down], longest) =
            (self.cell(), lines.iter().map(|line| line.as_ref().chars().count()).max().unwrap_or(0));
        [(longest + 2) * across, lines.len() * down + across]
    }

    /// Text in lines that fit a panel of this width.
    pub fn wrap(&self, text: &str, width: usize) -> Vec<String> {
        textwrap::wrap(text, (width / self.cell()[0]).max(6) - 2).into_iter().map(String::from).collect()
    }

    /// Writes lines on a dark panel, and returns its size.
    pub fn panel(
        &mut self,
        canvas: &mut Canvas,
        [left, top]: [usize; 2],
        lines: &[impl AsRef<str>],
        colour: u32,
    ) -> [usize; 2] {
        let ([across, down], size) = (self.cell(), self.measure(lines));
        canvas.shade([left, top], size, 0x08_0a0e, 184);
        for (row, line) in lines.iter().enumerate() {
            self.write(canvas, [left + across, top + across / 2 + row * down], line.as_ref(), colour);
        }
        size
    }

    /// Writes one line, from its top left corner.
    pub fn write(&mut self, canvas: &mut Canvas, [left, top]: [usize; 2], text: &str, colour: u32) {
        let across = self.cell()[0];
        for (column, letter) in text.chars().take(canvas.width / across).enumerate() {
            let (metrics, coverage) =
                self.glyphs.entry((letter, self.size)).or_insert_with(|| self.font.rasterize(letter, self.size as f32));
            let x = (left + column * across).saturating_add_signed(metrics.xmin as isize).min(canvas.width);
            let y = (top + self.size).saturating_add_signed(-(metrics.ymin as isize)).saturating_sub(metrics.height);
            for (row, coverage) in
                canvas.pixels.chunks_mut(canvas.width).skip(y).zip(coverage.chunks(metrics.width.max(1)))
            {
                row[x..]
                    .iter_mut()
                    .zip(coverage)
                    .for_each(|(pixel, &covered)| *pixel = mix(*pixel, colour, covered.into()));
            }
        }
    }
}
