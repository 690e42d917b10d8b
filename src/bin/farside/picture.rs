//! Frames as PNG and GIF.

use aligned_vec::{AVec, avec};
use farside::teach::Canvas;
use farside::{Error, Result};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::size::Size;

/// The palette of a GIF frame is chosen from one pixel in this many.
const PALETTE_SAMPLING: i32 = 20;

#[derive(Clone)]
pub struct Picture {
    /// On a cache line, so that no vector of them is stored across two.
    pub pixels: AVec<u32>,
    pub size: Size,
}

impl Picture {
    pub fn new(size: Size) -> Self {
        Self { pixels: avec![0; size.pixels()], size }
    }

    pub fn canvas(&mut self) -> Canvas<'_> {
        Canvas { pixels: &mut self.pixels, width: self.size.0[0] }
    }

    fn rgb(&self) -> Vec<u8> {
        let rgb: Vec<[u8; 3]> =
            self.pixels.iter().map(|pixel| [16, 8, 0].map(|shift| (pixel >> shift) as u8)).collect();
        rgb.into_flattened()
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (mut bytes, [width, height]) = (Vec::new(), self.size.0);
        let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
        encoder.write_image(&self.rgb(), width as u32, height as u32, ExtendedColorType::Rgb8).map_err(Error::new)?;
        Ok(bytes)
    }

    /// Quantized and compressed already, so that frames can be made in parallel.
    pub fn gif_frame(&self, hundredths: u16) -> gif::Frame<'static> {
        let [width, height] = self.size.0.map(|side| side as u16);
        let mut frame = gif::Frame {
            delay: hundredths,
            ..gif::Frame::from_rgb_speed(width, height, &self.rgb(), PALETTE_SAMPLING)
        };
        frame.make_lzw_pre_encoded();
        frame
    }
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
