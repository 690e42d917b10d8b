//! A picture in real pixels, by kitty's protocol or as sixels.

use std::io::Write;

use base64::Engine;
use farside::Result;
use rayon::prelude::*;

use crate::picture::Picture;

pub const KITTY_DELETE: &str = "\x1b_Ga=d,d=A,q=2\x1b\\";
/// The most base64 in one of kitty's sequences.
const CHUNK: usize = 4096;
/// Steps of red, green and blue in the sixels' palette, which fit its 256 registers.
const STEPS: [usize; 3] = [6, 7, 6];
const BAYER: [[usize; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Each picture has the same id and placement, and so replaces the last.
pub fn kitty(bytes: &mut Vec<u8>, picture: &Picture, [columns, rows]: [usize; 2]) -> Result<()> {
    let text = base64::engine::general_purpose::STANDARD.encode(picture.png()?);
    let (mut keys, count) = (format!("a=T,f=100,i=1,p=1,q=2,C=1,c={columns},r={rows},"), text.len().div_ceil(CHUNK));
    bytes.extend(b"\x1b[H");
    for (index, chunk) in text.as_bytes().chunks(CHUNK).enumerate() {
        write!(bytes, "\x1b_G{}m={};", std::mem::take(&mut keys), u8::from(index + 1 < count))?;
        bytes.extend(chunk.iter().chain(b"\x1b\\"));
    }
    Ok(())
}

/// The palette is fixed and the dither ordered, so that what stands still does not crawl.
pub fn sixel(bytes: &mut Vec<u8>, picture: &Picture) -> Result<()> {
    let [width, height] = picture.size.0;
    write!(bytes, "\x1b[H\x1bP0;1q\"1;1;{width};{height}")?;
    for (number, (red, green, blue)) in itertools::iproduct!(0..STEPS[0], 0..STEPS[1], 0..STEPS[2]).enumerate() {
        let [red, green, blue] = [0, 1, 2].map(|channel| 100 * [red, green, blue][channel] / (STEPS[channel] - 1));
        write!(bytes, "#{number};2;{red};{green};{blue}")?;
    }
    let bands: Vec<Vec<u8>> = picture
        .pixels
        .par_chunks(6 * width)
        .enumerate()
        .map(|(index, pixels)| band(pixels, width, 6 * index))
        .collect();
    bytes.extend(bands.join(&b'-').into_iter().chain(*b"\x1b\\"));
    Ok(())
}

/// Six rows: for each colour in them, a letter for each column that says which of the six have it.
fn band(pixels: &[u32], width: usize, top: usize) -> Vec<u8> {
    let mut planes = vec![Vec::new(); STEPS.iter().product()];
    for (y, row) in pixels.chunks(width).enumerate() {
        for (x, pixel) in row.iter().enumerate() {
            let ([_, own @ ..], threshold) = (pixel.to_be_bytes(), 16 * BAYER[(top + y) % 4][x % 4] + 7);
            let number = own
                .into_iter()
                .zip(STEPS)
                .fold(0, |number, (own, steps)| number * steps + (usize::from(own) * (steps - 1) + threshold) / 255);
            planes[number].resize(width, 0_u8);
            planes[number][x] |= 1 << y;
        }
    }
    let mut bytes = Vec::new();
    for (number, plane) in planes.iter().enumerate().filter(|(_, plane)| !plane.is_empty()) {
        let used = plane.iter().rposition(|&six| six != 0).map_or(0, |last| last + 1);
        _ = write!(bytes, "#{number}");
        for run in plane[..used].chunk_by(|a, b| a == b) {
            if run.len() > 3 {
                _ = write!(bytes, "!{}", run.len());
            }
            bytes.extend(std::iter::repeat_n(b'?' + run[0], if run.len() > 3 { 1 } else { run.len() }));
        }
        bytes.push(b'$');
    }
    bytes
}
