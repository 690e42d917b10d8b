//! What a surface does to those behind it, and the alpha test of cutouts.
//!
//! Alpha is tested here, before shading, so that a leaf's solid texels hide what is behind them. It is tested at each
//! sample and on the finest texels. A mip level's mean alpha would make a distant fence vanish, where its wires should
//! cover some of the samples.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3, Vec2};

use crate::render::barycentric::{Barycentric, at_corners};
use crate::render::frame::Frame;
use crate::render::masks::{Block, CELL, Stamp, ones};
use crate::render::rect::Rect;
use crate::render::view::Lens;
use crate::scene::{Alpha, Mapping, Material};
use crate::world::bodies::BodyId;
use crate::world::mipmap::MipMap;
use crate::world::shape::Basis;

/// A cell is taken two rows at a time.
const LANES: usize = 2 * CELL;
const PAIRS: usize = CELL / 2;

pub struct Opacity<'a> {
    /// Whether it hides what is behind the samples that it paints.
    pub hides: bool,
    pub cutout: Option<Cutout<'a>>,
}

impl<'a> Opacity<'a> {
    pub const SOLID: Self = Self { hides: true, cutout: None };

    #[inline(always)]
    pub fn of(frame: &'a Frame, body: BodyId, basis: Basis) -> Self {
        let (id, material) = frame.material(basis.material);
        let cutout = match (material.alpha, material.mapping) {
            (Alpha::Cutout(cutoff), Mapping::Surface) if !basis.is_wire() => {
                Some(Cutout::new(frame, body, basis.vertices, material, frame.world.assets.mipmap(id), cutoff))
            }
            _ => None,
        };
        Self { hides: !material.is_glass(), cutout }
    }
}

/// One face's alpha test.
pub struct Cutout<'a> {
    lens: &'a Lens,
    nearness: DVec3,
    /// Functions of the screen, as [`Barycentric::spread`] gives them. The alpha is the vertices' and the material's.
    uv: [DVec3; 2],
    alpha: DVec3,
    cutoff: f32,
    mipmap: Option<&'a MipMap>,
    /// Whether four texels are mixed, which rounds the corners.
    is_mixed: bool,
}

impl<'a> Cutout<'a> {
    #[inline(always)]
    fn new(
        frame: &'a Frame,
        body: BodyId,
        basis: [u32; 3],
        material: &Material,
        mipmap: Option<&'a MipMap>,
        cutoff: f32,
    ) -> Self {
        let body = frame.bodies.get(body);
        let (projector, vertices) = (frame.view.projector(body.transform), &body.shape.vertices);
        let barycentric = Barycentric::new(at_corners(
            basis,
            #[inline(always)]
            |vertex| projector.eye_space(body.positions[vertex as usize]),
        ));
        let (scale, clamped) = mipmap.map_or((Vec2::ONE, [true; 2]), |mipmap| (mipmap.scale, mipmap.clamped));
        let flowed = material.uv_transform_at(frame.settings.time);
        let uvs = at_corners(basis, |vertex| flowed.transform_point2(vertices.uv(vertex)) * scale);
        let mut uv = [DVec3::ZERO; 2];
        for (axis, function) in uv.iter_mut().enumerate() {
            // Whole repeats only cost precision.
            let repeats = if clamped[axis] { 0.0 } else { f64::from(uvs[0][axis].trunc()) };
            *function = barycentric.spread(at_corners(uvs, |uv| f64::from(uv[axis]) - repeats));
        }
        let alpha =
            barycentric.spread(at_corners(basis, |vertex| f64::from(vertices.colour(vertex).w * material.opacity)));
        let is_mixed = frame.settings.filter.mixes_texels(material.is_crisp);
        Self { lens: &frame.view.lens, nearness: barycentric.nearness, uv, alpha, cutoff, mipmap, is_mixed }
    }

    /// Those of a block's samples that are solid.
    #[inline(always)]
    pub fn solid_in_block<S: Simd>(&self, simd: S, tile: Rect, block: &Block) -> u32x8<S> {
        let mut solid = u32x8::splat(simd, 0);
        for stamp in block.stamps(simd) {
            if stamp.bits != 0 {
                solid |= Stamp { bits: self.solid(simd, tile, stamp), ..stamp }.block_rows(simd);
            }
        }
        solid
    }

    /// Those of a stamp's samples that are solid.
    #[simd]
    pub fn solid<S: Simd>(&self, simd: S, tile: Rect, stamp: Stamp) -> u64 {
        let cell = Cell::new(simd, self.lens, tile, stamp);
        let zero = f32x16::splat(simd, 0.0);
        let (mut depths, mut alphas) = ([zero; PAIRS], cell.evaluate(self.alpha));
        for (pair, nearness) in cell.evaluate(self.nearness).into_iter().enumerate() {
            depths[pair] = (zero + 1.0) / nearness;
            alphas[pair] *= depths[pair];
        }
        let texels = match self.mipmap {
            Some(mipmap) => self.texel_alphas(simd, mipmap, &cell, &depths, stamp.bits),
            None => [zero + 255.0; PAIRS],
        };
        let mut solid = 0;
        for pair in 0..PAIRS {
            // The hair's breadth lets an alpha that equals the cutoff pass, in spite of rounding.
            solid |= (texels[pair] * alphas[pair]).simd_ge(self.cutoff * 254.999).to_bitmask() << (pair * LANES);
        }
        solid & stamp.bits
    }

    /// From 0 to 255. Places are worked out for the whole cell, but texels are fetched only for the `wanted` samples.
    #[inline(always)]
    fn texel_alphas<S: Simd>(
        &self,
        simd: S,
        mipmap: &MipMap,
        cell: &Cell<S>,
        depths: &[f32x16<S>; PAIRS],
        wanted: u64,
    ) -> [f32x16<S>; PAIRS] {
        let stride = mipmap.levels[0].stride();
        let (mut x, mut y) = (cell.evaluate(self.uv[0]), cell.evaluate(self.uv[1]));
        let mut numbers = [[0; LANES]; PAIRS];
        for pair in 0..PAIRS {
            x[pair] = self.texel_place(mipmap, 0, x[pair] * depths[pair]);
            y[pair] = self.texel_place(mipmap, 1, y[pair] * depths[pair]);
            numbers[pair] = (y[pair].to_int::<i32x16<S>>() * stride as i32 + x[pair].to_int::<i32x16<S>>()).to_array();
        }

        // Each index gives way to its texel's alpha, or to those of the four texels from it on.
        let alpha = |index: usize| mipmap.texels.get(index).map_or(0, |texel| texel >> 24) as i32;
        for sample in ones(wanted) {
            let number = &mut numbers.as_flattened_mut()[sample];
            let first = *number as u32 as usize;
            *number = alpha(first);
            if self.is_mixed {
                *number |= alpha(first + 1) << 8 | alpha(first + stride) << 16 | alpha(first + stride + 1) << 24;
            }
        }

        let mut alphas = *depths;
        for pair in 0..PAIRS {
            let four = i32x16::load_array_ref(simd, &numbers[pair]);
            alphas[pair] = byte(four, 0);
            if self.is_mixed {
                let (across, down) = (x[pair] - x[pair].floor(), y[pair] - y[pair].floor());
                let top = byte(four, 0) + (byte(four, 1) - byte(four, 0)) * across;
                let bottom = byte(four, 2) + (byte(four, 3) - byte(four, 2)) * across;
                alphas[pair] = top + (bottom - top) * down;
            }
        }
        alphas
    }

    /// A coordinate in texels: of the texel itself, or of the first of those that are mixed.
    #[inline(always)]
    fn texel_place<S: Simd>(&self, mipmap: &MipMap, axis: usize, coordinate: f32x16<S>) -> f32x16<S> {
        let size = f32::from(mipmap.levels[0].size[axis]);
        let from_first = coordinate - if self.is_mixed { 0.5 / size } else { 0.0 };
        if mipmap.clamped[axis] {
            (from_first * size).max(0.0).min(size - 1.0)
        } else {
            (from_first - from_first.floor()).min(1.0 - f32::EPSILON) * size
        }
    }
}

#[inline(always)]
fn byte<S: Simd>(numbers: i32x16<S>, place: u32) -> f32x16<S> {
    ((numbers >> (8 * place)) & 0xff).to_float()
}

/// Where a cell's samples are.
struct Cell<S: Simd> {
    /// The middle of its first column and row, from the optical centre.
    first: DVec3,
    /// From there to each sample.
    across: [f32x16<S>; PAIRS],
    /// For the first pair of rows.
    down: f32x16<S>,
}

impl<S: Simd> Cell<S> {
    #[inline(always)]
    fn new(simd: S, lens: &Lens, tile: Rect, stamp: Stamp) -> Self {
        let first = DVec2::new((tile.left + i32::from(stamp.x)).into(), (tile.top + i32::from(stamp.y)).into());
        let down = f32x16::from_fn(simd, |lane| (lane / CELL) as f32);
        let mut across = [down; PAIRS];
        for (across, columns) in across.iter_mut().zip(lens.grid.columns.as_chunks().0) {
            *across = f32x16::load_array_ref(simd, columns);
        }
        Self { first: (first + 0.5 - lens.centre).extend(1.0), across, down }
    }

    /// A linear function of the screen, at each of them.
    #[inline(always)]
    fn evaluate(&self, function: DVec3) -> [f32x16<S>; PAIRS] {
        let (step, start) = (function.as_vec3(), function.dot(self.first) as f32);
        let mut values = self.across;
        for (pair, values) in values.iter_mut().enumerate() {
            *values = *values * step.x + ((self.down + 2.0 * pair as f32) * step.y + start);
        }
        values
    }
}
