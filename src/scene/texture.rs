//! Images, and colours as they store them.

use glam::Vec3;

use super::material::Alpha;
use super::texels;

/// An image of any size.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    /// Used for its file when the scene is written.
    pub name: String,
    /// Texels across.
    pub width: usize,
    /// Texels down.
    pub height: usize,
    /// `0xAARRGGBB`, row by row from the top.
    pub texels: Vec<u32>,
}

impl Texture {
    /// A texture whose texel at column `x` and row `y` is `texel(x, y)`.
    pub fn from_fn(name: &str, width: usize, height: usize, mut texel: impl FnMut(usize, usize) -> u32) -> Self {
        let texels = (0..width * height).map(|i| texel(i % width, i / width)).collect();
        Self { name: name.to_owned(), width, height, texels }
    }

    /// The grey chequerboard that stands in for a missing texture.
    pub fn stand_in(name: &str) -> Self {
        Self::from_fn(name, 64, 64, |x, y| if (x / 16 + y / 16) % 2 == 0 { 0xffb4b4b4 } else { 0xff8c8c8c })
    }

    /// Half as wide and half as tall, with each texel the mean of those that it replaces.
    pub(crate) fn halved(mut self) -> Self {
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        let (right, below) = (usize::from(self.width > 1), usize::from(self.height > 1) * self.width);
        for (y, x) in itertools::iproduct!(0..height, 0..width) {
            let first = 2 * (y * self.width + x);
            self.texels[y * width + x] =
                texels::mean_of_four([0, right, below, below + right].map(|step| self.texels[first + step]));
        }
        self.texels.truncate(width * height);
        self.texels.shrink_to_fit();
        Self { width, height, ..self }
    }

    /// The texel at the same place as one of another texture, of another size.
    pub(crate) fn texel_like(&self, other: &Self, x: usize, y: usize) -> u32 {
        self.texels[y * self.height / other.height * self.width + x * self.width / other.width]
    }

    pub(crate) fn is_stand_in(&self) -> bool {
        self.texels == Self::stand_in("").texels
    }

    /// The opaque texel of a colour whose channels run from 0 to 1.
    #[inline]
    pub fn texel(colour: Vec3) -> u32 {
        let [r, g, b] = (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8);
        u32::from_be_bytes([255, r, g, b])
    }

    /// Reads `RRGGBB` or `#RRGGBB`.
    ///
    /// # Errors
    /// If it is not six hexadecimal digits.
    pub fn parse_texel(text: &str) -> crate::error::Result<u32> {
        let digits =
            Some(text.trim().trim_start_matches('#')).filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let texel = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        texel.ok_or_else(|| {
            crate::error::Error::new(format!("{text:?} is not a colour of six hexadecimal digits, such as ff8000"))
        })
    }

    /// The colour of a texel or pixel, with channels from 0 to 1.
    pub fn colour(texel: u32) -> Vec3 {
        let [_, r, g, b] = texel.to_be_bytes().map(f32::from);
        Vec3::new(r, g, b) / 255.0
    }

    /// How to treat the alpha channel when the file does not say: a cutout if nearly every texel is clear or solid.
    pub fn likely_alpha(&self) -> Alpha {
        let count =
            |range: std::ops::Range<u32>| self.texels.iter().filter(|&texel| range.contains(&(texel >> 24))).count();
        match (count(0..16), count(16..240)) {
            (0, 0) => Alpha::Opaque,
            // Many tools fill a channel that they do not use with zeros.
            _ if self.texels.iter().all(|texel| texel >> 24 == 0) => Alpha::Opaque,
            (clear, partial) if partial <= clear / 4 => Alpha::Cutout(0.5),
            _ => Alpha::Blend,
        }
    }
}
