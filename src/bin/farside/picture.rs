//! Frames as PNG, GIF and Y4M.

use std::io::Write;

use aligned_vec::{AVec, avec};
use farside::teach::Canvas;
use farside::{Error, Result};

use crate::size::Size;

/// What our PNG files say of themselves, near their start.
pub const SIGNATURE: (&str, &str) = ("Software", "farside");
/// The palette of a GIF frame is chosen from one pixel in this many.
const PALETTE_SAMPLING: i32 = 20;

#[derive(Clone)]
pub struct Picture {
    /// On a cache line, so that no vector of them is stored across two.
    pub pixels: AVec<u32>,
    pub size: Size,
    /// Whether each pixel's top byte is its alpha.
    pub has_alpha: bool,
}

impl Picture {
    pub fn new(size: Size) -> Self {
        Self { pixels: avec![0; size.pixels()], size, has_alpha: false }
    }

    pub fn resize(&mut self, size: Size) {
        self.pixels.resize(size.pixels(), 0);
        self.size = size;
    }

    /// Works out the alpha of a picture on black from the same picture on white. That holds at edges and for glass.
    pub fn take_alpha_from(&mut self, on_white: &[u32]) {
        self.has_alpha = true;
        for (pixel, white) in self.pixels.iter_mut().zip(on_white).filter(|(pixel, white)| **pixel | !**white << 8 != 0)
        {
            if *pixel == *white {
                *pixel |= 0xff00_0000;
                continue;
            }
            let ([blue, green, red, _], white) = (pixel.to_le_bytes(), white.to_le_bytes());
            let through =
                [blue, green, red].into_iter().zip(white).map(|(black, white)| white.saturating_sub(black)).min();
            let alpha = u32::from(255 - through.unwrap_or(0));
            let [blue, green, red] =
                [blue, green, red].map(|own| ((u32::from(own) * 255 + alpha / 2) / alpha.max(1)).min(255));
            *pixel = alpha << 24 | red << 16 | green << 8 | blue;
        }
    }

    pub fn canvas(&mut self) -> Canvas<'_> {
        Canvas { pixels: &mut self.pixels, width: self.size.0[0] }
    }

    /// Red, green, blue, and any alpha.
    pub fn bytes(&self) -> Vec<u8> {
        if self.has_alpha {
            return self
                .pixels
                .iter()
                .map(|pixel| pixel.rotate_left(8).to_be_bytes())
                .collect::<Vec<_>>()
                .into_flattened();
        }
        self.pixels
            .iter()
            .map(|pixel| [16, 8, 0].map(|shift| (pixel >> shift) as u8))
            .collect::<Vec<_>>()
            .into_flattened()
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut writer = png_writer(&mut bytes, self.size, self.has_alpha)?;
        writer.write_image_data(&self.bytes()).and_then(|()| writer.finish()).map_err(Error::new)?;
        Ok(bytes)
    }

    /// Quantized and compressed already, so that frames can be made in parallel.
    pub fn gif_frame(&self, hundredths: u16) -> gif::Frame<'static> {
        let ([width, height], mut bytes) = (self.size.0.map(|side| side as u16), self.bytes());
        let mut frame = if self.has_alpha {
            // A GIF's pixel is solid or clear.
            bytes
                .as_chunks_mut::<4>()
                .0
                .iter_mut()
                .filter(|[.., alpha]| *alpha < 128)
                .for_each(|pixel| *pixel = [0; 4]);
            gif::Frame {
                dispose: gif::DisposalMethod::Background,
                ..gif::Frame::from_rgba_speed(width, height, &mut bytes, PALETTE_SAMPLING)
            }
        } else {
            gif::Frame::from_rgb_speed(width, height, &bytes, PALETTE_SAMPLING)
        };
        frame.delay = hundredths;
        frame.make_lzw_pre_encoded();
        frame
    }

    /// A frame of Y4M: BT.601 in its limited range, with one pair of colour differences for each two by two pixels.
    pub fn video_frame(&self) -> Vec<u8> {
        let ([width, height], channels) =
            (self.size.0, |pixel: u32| [16, 8, 0].map(|shift| (pixel >> shift & 255) as i32));
        let weighed = |[red, green, blue]: [i32; 3], [of_red, of_green, of_blue]: [i32; 3]| {
            red * of_red + green * of_green + blue * of_blue
        };
        let mut bytes = b"FRAME\n".to_vec();
        bytes.extend(
            self.pixels.iter().map(|&pixel| (16 + ((weighed(channels(pixel), [66, 129, 25]) + 128) >> 8)) as u8),
        );
        for weights in [[-38, -74, 112], [112, -94, -18]] {
            for y in (0..height).step_by(2) {
                let [upper, lower] = [y, (y + 1).min(height - 1)].map(|y| &self.pixels[y * width..][..width]);
                bytes.extend(upper.chunks(2).zip(lower.chunks(2)).map(|(upper, lower)| {
                    let four = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
                    (128 + ((four.map(|pixel| weighed(channels(pixel), weights)).iter().sum::<i32>() + 512) >> 10))
                        as u8
                }));
            }
        }
        bytes
    }
}

pub fn png_writer<W: Write>(into: W, size: Size, has_alpha: bool) -> Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(into, size.0[0] as u32, size.0[1] as u32);
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder
        .add_text_chunk(SIGNATURE.0.to_owned(), SIGNATURE.1.to_owned())
        .and_then(|()| encoder.write_header())
        .map_err(Error::new)
}

/// An animation that loops.
pub fn gif(size: Size, frames: &[gif::Frame]) -> Result<Vec<u8>> {
    let encode = || {
        let mut encoder = gif::Encoder::new(Vec::new(), size.0[0] as u16, size.0[1] as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        encoder.into_inner()
    };
    encode().map_err(Error::new)
}
