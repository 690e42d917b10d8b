//! Textures as the shaders read them: every halving, in one array.
//!
//! Each image has its first column again on its right and its first row again below, so a bilinear fetch reads two
//! neighbouring pairs and never wraps.

use glam::Vec2;
use rayon::prelude::*;

use crate::limits;
use crate::scene::texels::{mean, mean_of_four};
use crate::scene::{Texture, TextureId, Wrap};

/// Levels in every mip map. A short chain repeats its last.
pub const LEVELS: usize = 16;
/// What the quick shader's texture coordinates count to, across one image.
pub const REPEAT: f32 = 65536.0;
/// Fewer texels than this are not worth another thread.
const PARALLEL_TEXELS: usize = 1 << 16;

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
    fn new(first: usize, [width, height]: [usize; 2]) -> Self {
        let size = [width as u16, height as u16];
        Self {
            size,
            half_texel: size.map(|side| 32768_u16.div_ceil(side)),
            first: first as u32,
            steps: [1, size[0] + 1],
        }
    }

    pub fn append(texels: &mut Vec<u32>, image: &Texture) -> Self {
        let first = texels.len();
        for row in image.texels.chunks(image.width).cycle().take(image.height + 1) {
            texels.extend_from_slice(row);
            texels.push(row[0]);
        }
        Self::new(first, [image.width, image.height])
    }

    /// The least and most that a coordinate may be: if it is clamped, the centres of the first and last texels.
    #[inline(always)]
    pub fn limits(&self, axis: usize, clamped: bool) -> (f32, f32) {
        let half = f32::from(self.half_texel[axis]);
        if clamped { (half, REPEAT - half) } else { (f32::MIN, f32::MAX) }
    }

    /// The texel at coordinates from 0 to 1.
    pub fn nearest(&self, texels: &[u32], uv: Vec2) -> u32 {
        let [x, y] = [0, 1].map(|axis| ((uv[axis] * f32::from(self.size[axis])) as u16).min(self.size[axis] - 1));
        texels[self.first as usize + usize::from(y) * self.stride() + usize::from(x)]
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.steps[1].into()
    }

    /// With its extra row and column.
    fn texels(&self) -> usize {
        self.stride() * (usize::from(self.size[1]) + 1)
    }
}

/// One way of using a texture. Each has a mip map of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    pub texture: TextureId,
    pub wrap: [Wrap; 2],
    /// On an opaque surface, a clear texel's colour counts like any other.
    pub drops_alpha: bool,
}

pub struct MipMap {
    pub texels: Vec<u32>,
    pub levels: [Image; LEVELS],
    /// Whether coordinates stop at the edge, across and down. Otherwise they repeat.
    pub clamped: [bool; 2],
    /// Multiplies texture coordinates: a mirrored texture is stored twice over, and repeats half as often.
    pub scale: Vec2,
}

impl MipMap {
    /// One for each use. A texture's last use takes over its memory.
    pub fn of_all(textures: Vec<Texture>, uses: &[Use]) -> Vec<Self> {
        let mut uses_left = vec![0; textures.len()];
        uses.iter().for_each(|wanted| uses_left[wanted.texture.index()] += 1);
        let mut textures: Vec<Option<Texture>> = textures.into_iter().map(Some).collect();
        let source = |&wanted: &Use| {
            let id = wanted.texture;
            uses_left[id.index()] -= 1;
            let texture = &mut textures[id.index()];
            Some((if uses_left[id.index()] == 0 { texture.take() } else { texture.clone() }?, wanted))
        };
        let sources: Vec<_> = uses.iter().filter_map(source).collect();
        sources.into_par_iter().map(|(texture, wanted)| Self::new(texture, wanted)).collect()
    }

    fn new(mut texture: Texture, Use { wrap, drops_alpha, .. }: Use) -> Self {
        if drops_alpha {
            texture.texels.iter_mut().for_each(|texel| *texel |= 0xff00_0000);
        }
        let copies = wrap.map(|wrap| if wrap == Wrap::Mirror { 2 } else { 1 });
        if copies != [1; 2] {
            if (texture.width * copies[0]).max(texture.height * copies[1]) > limits::TEXTURE_SIDE {
                texture = texture.halved();
            }
            let fold = |at: usize, length: usize| at.min(2 * length - 1 - at);
            texture = Texture::from_fn("", texture.width * copies[0], texture.height * copies[1], |x, y| {
                texture.texels[fold(y, texture.height) * texture.width + fold(x, texture.width)]
            });
        }
        let (mut levels, mut total) = ([Image::default(); LEVELS], 0);
        let count = texture.width.max(texture.height).ilog2() as usize + 1;
        for level in 0..count {
            let image = Image::new(total, [texture.width, texture.height].map(|side| (side >> level).max(1)));
            levels[level..].fill(image);
            total += image.texels();
        }

        let mut texels = texture.texels;
        texels.reserve_exact(total - texels.len());
        texels.resize(total, 0);
        // The rows move apart where they are, the last first, to make room for the extra column.
        for y in (0..texture.height).rev() {
            texels.copy_within(y * texture.width..(y + 1) * texture.width, y * levels[0].stride());
        }
        for (level, image) in levels[..count].iter().enumerate() {
            let (finer, own) = texels.split_at_mut(image.first as usize);
            let own = &mut own[..image.texels()];
            if let Some(above) = level.checked_sub(1).map(|above| &levels[above]) {
                halve(&finer[above.first as usize..], above, own, image);
            }
            finish(own, image);
        }
        for pair in levels[..count].windows(2).rev() {
            colour_clear_texels(&mut texels, &pair[0], &pair[1]);
        }
        let scale = Vec2::from(copies.map(|copies| 1.0 / copies as f32));
        Self { texels, levels, clamped: wrap.map(|wrap| wrap == Wrap::Clamp), scale }
    }

    /// The finest texel at these coordinates.
    pub fn texel(&self, uv: Vec2) -> u32 {
        let wrap = |axis: usize| {
            let at = uv[axis] * self.scale[axis];
            if self.clamped[axis] { at.clamp(0.0, 1.0) } else { at - at.floor() }
        };
        self.levels[0].nearest(&self.texels, Vec2::new(wrap(0), wrap(1)))
    }

    /// The alpha, from 0 to 1, of the finest texel at these coordinates, or of a mix of the four around them.
    pub fn alpha(&self, uv: Vec2, is_mixed: bool) -> f32 {
        let alpha = |uv| (self.texel(uv) >> 24) as f32 / 255.0;
        if !is_mixed {
            return alpha(uv);
        }
        let size = Vec2::from(self.levels[0].size.map(f32::from)) * self.scale;
        let first = (uv * size - 0.5).floor();
        let share = uv * size - 0.5 - first;
        let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| alpha((first + step + 0.5) / size));
        let (top, bottom) = (a + (b - a) * share.x, c + (d - c) * share.x);
        top + (bottom - top) * share.y
    }
}

/// Fills a level: each texel is the mean of the two or three by two or three that it replaces.
fn halve(finer: &[u32], above: &Image, texels: &mut [u32], image: &Image) {
    let covered = |at: usize, axis: usize| {
        let (from, to) = (usize::from(above.size[axis]), usize::from(image.size[axis]));
        at * from / to..((at + 1) * from).div_ceil(to)
    };
    let columns: Vec<_> = (0..image.size[0].into()).map(|x| covered(x, 0)).collect();
    let rows = texels.par_chunks_mut(image.stride()).take(image.size[1].into()).enumerate();
    rows.with_min_len(PARALLEL_TEXELS.div_ceil(image.stride())).for_each(|(y, row)| {
        let rows = covered(y, 1);
        let first = &finer[rows.start * above.stride()..];
        for (texel, columns) in row.iter_mut().zip(&columns) {
            *texel = if rows.len() == 2 && columns.len() == 2 {
                mean_of_four([0, 1, above.stride(), above.stride() + 1].map(|step| first[columns.start + step]))
            } else {
                mean(rows.clone().flat_map(|row| &finer[row * above.stride()..][columns.clone()]).copied())
            };
            // What is wholly clear has no colour of its own, and is given one later.
            *texel *= u32::from(*texel >> 24 != 0);
        }
    });
}

/// Adds the extra column and row. Clear black texels get the colour of a neighbour, or filtering would draw a dark rim
/// round a cutout.
fn finish(texels: &mut [u32], image: &Image) {
    let (stride, end) = (image.stride(), texels.len() - image.stride());
    let repeat_first_column = |texels: &mut [u32]| texels.chunks_mut(stride).for_each(|row| row[stride - 1] = row[0]);
    repeat_first_column(texels);
    for at in 0..end {
        if texels[at] == 0 {
            let around = [at.wrapping_sub(1), at + 1, at.wrapping_sub(stride), at + stride];
            let solid = around.into_iter().filter_map(|at| texels[..end].get(at)).find(|&texel| texel >> 24 != 0);
            texels[at] = solid.map_or(0, |texel| texel & 0x00ff_ffff);
        }
    }
    repeat_first_column(texels);
    texels.copy_within(..stride, end);
}

/// A slanted face's filter reaches past the neighbours, so the clear black texels that are left get a coarser colour.
fn colour_clear_texels(texels: &mut [u32], image: &Image, coarser: &Image) {
    let (finer, means) = texels.split_at_mut(coarser.first as usize);
    let [last_x, last_y] = coarser.size.map(|side| usize::from(side) - 1);
    for (y, row) in
        finer[image.first as usize..].chunks_mut(image.stride()).enumerate().filter(|(_, row)| row.contains(&0))
    {
        let means = &means[(y / 2).min(last_y) * coarser.stride()..];
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| **texel == 0) {
            *texel = means[(x / 2).min(last_x)] & 0x00ff_ffff;
        }
    }
}
