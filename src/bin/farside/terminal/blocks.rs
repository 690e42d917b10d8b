//! A picture in half blocks: each cell's letter is its upper pixel, and its background the lower.

use std::io::{Result, Write};

use crate::picture::Picture;

pub struct Blocks {
    /// The two pixels of each cell that is on the terminal. Only those that change are sent.
    cells: Vec<[u32; 2]>,
    has_true_colour: bool,
}

impl Blocks {
    pub fn new() -> Self {
        // Few say so over SSH, but these two are the only ones in wide use that lack it.
        let is = |variable, start| std::env::var(variable).is_ok_and(|value: String| value.starts_with(start));
        let is_known_to_lack_it = is("TERM_PROGRAM", "Apple_Terminal") || is("TERM", "screen");
        Self { cells: Vec::new(), has_true_colour: is("COLORTERM", "truecolor") || !is_known_to_lack_it }
    }

    pub fn write(&mut self, bytes: &mut Vec<u8>, picture: &Picture) -> Result<()> {
        const UNKNOWN: [u32; 2] = [u32::MAX; 2];
        let width = picture.size.0[0];
        self.cells.resize(picture.pixels.len() / 2, UNKNOWN);
        let (mut pen, mut cursor) = (UNKNOWN, usize::MAX);
        for (index, cell) in self.cells.iter_mut().enumerate() {
            let (column, row) = (index % width, index / width);
            let pixels = [0, 1].map(|half| picture.pixels[(2 * row + half) * width + column]);
            if std::mem::replace(cell, pixels) == pixels {
                continue;
            }
            if index != cursor || column == 0 {
                write!(bytes, "\x1b[{};{}H", row + 1, column + 1)?;
            }
            for half in (0..2).filter(|&half| pen[half] != pixels[half]) {
                colour(bytes, [38, 48][half], pixels[half], self.has_true_colour)?;
            }
            bytes.extend("▀".as_bytes());
            (pen, cursor) = (pixels, index + 1);
        }
        Ok(())
    }
}

/// `which` is 38 for the letter, and 48 for the background.
fn colour(bytes: &mut impl Write, which: u8, pixel: u32, has_true_colour: bool) -> Result<()> {
    let [_, red, green, blue] = pixel.to_be_bytes();
    if has_true_colour {
        return write!(bytes, "\x1b[{which};2;{red};{green};{blue}m");
    }
    // The cube of the 256 colours has the steps 0, 95, 135, 175, 215 and 255.
    let [red, green, blue] = [red, green, blue].map(|own| if own < 48 { 0 } else { (own.max(75) - 35) / 40 });
    write!(bytes, "\x1b[{which};5;{}m", 16 + 36 * red + 6 * green + blue)
}
