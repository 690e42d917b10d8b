//! Textures as the painter reads them: every halving, in one array.
//!
//! Each image has its first column again on its right and its first row again below, so a bilinear fetch reads two
//! neighbouring pairs and never wraps.

use crate::scene::{Texture, Wrap};

/// Levels in every mip map. A short chain repeats its last.
pub const LEVELS: usize = 16;
/// What the painter's texture coordinates count to, across one image.
pub const REPEAT: f32 = 65536.0;

/// One image within an array of texels. A row of it is one texel longer than its width.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(16))]
pub struct Image {
    /// Texels across and down.
    pub size: [u16; 2],
    /// In units of [`REPEAT`].
    pub half_texel: [u16; 2],
    /// The index of its first texel.
    pub first: u32,
    /// From one texel to the next in the array, across and down.
    pub steps: [u16; 2],
}

impl Image {
    pub fn append(texels: &mut Vec<u32>, image: &Texture) -> Self {
        let (first, size) = (texels.len() as u32, [image.width as u16, image.height as u16]);
        for row in image.texels.chunks(image.width).cycle().take(image.height + 1) {
            texels.extend_from_slice(row);
            texels.push(row[0]);
        }
        Self { size, half_texel: size.map(|side| 32768_u16.div_ceil(side)), first, steps: [1, size[0] + 1] }
    }

    /// The least and most that a coordinate may be: if it is clamped, the centres of the first and last texels.
    #[inline(always)]
    pub fn limits(&self, axis: usize, clamped: bool) -> (f32, f32) {
        let half = f32::from(self.half_texel[axis]);
        if clamped { (half, REPEAT - half) } else { (f32::MIN, f32::MAX) }
    }
}

pub struct MipMap {
    pub texels: Vec<u32>,
    pub levels: [Image; LEVELS],
    /// Whether coordinates stop at the edge, across and down. Otherwise they repeat.
    pub clamped: [bool; 2],
    /// Multiplies texture coordinates: a mirrored texture is stored twice over, and repeats half as often.
    pub scale: [f32; 2],
}

impl MipMap {
    pub fn new(texture: &Texture, wrap: [Wrap; 2]) -> Self {
        let copies = wrap.map(|wrap| if wrap == Wrap::Mirror { 2 } else { 1 });
        let clamped = wrap.map(|wrap| wrap == Wrap::Clamp);
        let fold = |at: usize, length: usize| at.min(2 * length - 1 - at);
        let mut image = Texture::from_fn("", texture.width * copies[0], texture.height * copies[1], |x, y| {
            texture.texels[fold(y, texture.height) * texture.width + fold(x, texture.width)]
        });
        let mut texels = Vec::with_capacity(image.texels.len() * 3 / 2);
        let mut levels = [Image::default(); LEVELS];
        for level in 0..LEVELS {
            bleed(&mut image);
            levels[level..].fill(Image::append(&mut texels, &image));
            if image.texels.len() == 1 {
                break;
            }
            image = halve(&image);
        }
        Self { texels, levels, clamped, scale: copies.map(|copies| 1.0 / copies as f32) }
    }

    /// The alpha, from 0 to 1, of the finest texel at these coordinates.
    pub fn alpha(&self, uv: [f32; 2]) -> f32 {
        let image = &self.levels[0];
        let [x, y] = [0, 1].map(|axis| {
            let at = uv[axis] * self.scale[axis];
            let at = if self.clamped[axis] { at.clamp(0.0, 1.0) } else { at - at.floor() };
            ((at * f32::from(image.size[axis])) as usize).min(usize::from(image.size[axis]) - 1)
        });
        (self.texels[y * (usize::from(image.size[0]) + 1) + x] >> 24) as f32 / 255.0
    }
}

/// The next level: each texel is the mean of the two or three by two or three that it replaces.
fn halve(image: &Texture) -> Texture {
    let (width, height) = ((image.width / 2).max(1), (image.height / 2).max(1));
    let covered = |at: usize, from: usize, to: usize| at * from / to..((at + 1) * from).div_ceil(to);
    let columns: Vec<_> = (0..width).map(|x| covered(x, image.width, width)).collect();
    let mut texels = Vec::with_capacity(width * height);
    for y in 0..height {
        let rows = covered(y, image.height, height);
        texels.extend(columns.iter().map(|columns| {
            mean(rows.clone().flat_map(|row| &image.texels[row * image.width..][columns.clone()]).copied())
        }));
    }
    Texture { name: String::new(), width, height, texels }
}

/// Weights colour by alpha, so that what is clear tints nothing.
#[inline]
fn mean(texels: impl Iterator<Item = u32>) -> u32 {
    let (mut sums, mut weights, mut count) = ([0_u32; 3], 0, 0);
    for texel in texels {
        let [alpha, colour @ ..] = texel.to_be_bytes().map(u32::from);
        // The 1 keeps the colour of a material that ignores its alpha.
        let weight = alpha + 1;
        sums = [0, 1, 2].map(|channel| sums[channel] + colour[channel] * weight);
        (weights, count) = (weights + weight, count + 1);
    }
    let share = 1.0 / weights as f32;
    let [r, g, b] = sums.map(|sum| (sum as f32 * share + 0.5) as u8);
    u32::from_be_bytes([((weights - count + count / 2) / count) as u8, r, g, b])
}

/// Gives clear black texels the colour of a neighbour, or filtering would draw a dark rim round a cutout.
fn bleed(image: &mut Texture) {
    for at in 0..image.texels.len() {
        if image.texels[at] == 0 {
            let around = [at.wrapping_sub(1), at + 1, at.wrapping_sub(image.width), at + image.width];
            let solid = around.into_iter().filter_map(|at| image.texels.get(at)).find(|&texel| texel >> 24 != 0);
            image.texels[at] = solid.map_or(0, |texel| texel & 0x00ff_ffff);
        }
    }
}
