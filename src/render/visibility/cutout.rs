//! What a surface does to those behind it, and the alpha test of cutouts.
//!
//! Alpha is tested here, before shading, so that a leaf's solid texels hide what is behind them. It is tested at each
//! sample and on the finest texels. A mip level's mean alpha would make a distant fence vanish, where its wires should
//! cover some of the samples.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3, Vec2};

use crate::render::barycentric::Barycentric;
use crate::render::frame::Frame;
use crate::render::masks::{Block, CELL, Stamp};
use crate::render::rect::Rect;
use crate::render::view::Lens;
use crate::scene::{Alpha, Mapping, Material};
use crate::world::bodies::{Body, Surface};
use crate::world::mipmap::MipMap;

pub struct Opacity<'a> {
    /// Whether it hides what is behind the samples that it paints.
    pub hides: bool,
    pub cutout: Option<Cutout<'a>>,
}

impl<'a> Opacity<'a> {
    pub const SOLID: Self = Self { hides: true, cutout: None };

    pub fn of(frame: &'a Frame, surface: Surface) -> Self {
        let body = frame.bodies.get(surface.body);
        let (id, material) = frame.material(&body, surface.face);
        let cutout = match (material.alpha, material.mapping) {
            (Alpha::Cutout(cutoff), Mapping::Surface) if !body.shape.is_wire(surface.face as usize) => {
                Some(Cutout::new(frame, &body, surface.face as usize, material, frame.world.assets.mipmap(id), cutoff))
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
        body: &Body,
        face: usize,
        material: &Material,
        mipmap: Option<&'a MipMap>,
        cutoff: f32,
    ) -> Self {
        let (projector, vertices) = (frame.view.projector(body.transform), &body.shape.vertices);
        let basis = body.shape.basis(face);
        let barycentric = Barycentric::new(basis.map(|vertex| projector.eye_space(body.positions[vertex as usize])));
        let scale = mipmap.map_or(Vec2::ONE, |mipmap| mipmap.scale);
        let uvs = basis.map(|vertex| material.uv_transform.transform_point2(vertices.uv(vertex)) * scale);
        let uv = [0, 1].map(|axis| {
            // Whole repeats only cost precision.
            let repeats = if mipmap.is_some_and(|mipmap| mipmap.clamped[axis]) { 0 } else { uvs[0][axis] as i64 };
            barycentric.spread(uvs.map(|uv| f64::from(uv[axis]) - repeats as f64))
        });
        let alpha = barycentric.spread(basis.map(|vertex| f64::from(vertices.colour(vertex).w * material.opacity)));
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
        let first = DVec2::new((tile.left + i32::from(stamp.x)).into(), (tile.top + i32::from(stamp.y)).into());
        let first = (first + 0.5 - self.lens.centre).extend(1.0);
        let nearness = OverCell::new(simd, self.nearness, first, self.lens);
        let alpha = OverCell::new(simd, self.alpha, first, self.lens);
        let u = OverCell::new(simd, self.uv[0], first, self.lens);
        let v = OverCell::new(simd, self.uv[1], first, self.lens);

        let (mut solid, mut left) = (0, stamp.bits);
        while left != 0 {
            let row = left.trailing_zeros() as usize / CELL;
            left &= !(0xff << (row * CELL));
            let depth = f32x8::splat(simd, 1.0) / nearness.row(row);
            let texel = match self.mipmap {
                Some(mipmap) => self.texel_alpha(mipmap, u.row(row) * depth, v.row(row) * depth),
                None => f32x8::splat(simd, 255.0),
            };
            // The hair's breadth lets an alpha that equals the cutoff pass, in spite of rounding.
            let passes = (texel * alpha.row(row) * depth).simd_ge(self.cutoff * 254.999);
            solid |= passes.to_bitmask() << (row * CELL);
        }
        solid & stamp.bits
    }

    /// From 0 to 255.
    #[inline(always)]
    fn texel_alpha<S: Simd>(&self, mipmap: &MipMap, u: f32x8<S>, v: f32x8<S>) -> f32x8<S> {
        let stride = mipmap.levels[0].stride() as i32;
        let (x, y) = (self.texel_place(mipmap, 0, u), self.texel_place(mipmap, 1, v));
        let index = y.to_int::<i32x8<S>>() * stride + x.to_int::<i32x8<S>>();
        let top_left = alphas(mipmap, index);
        if !self.is_mixed {
            return top_left;
        }
        let (across, down) = (x - x.floor(), y - y.floor());
        let bottom_left = alphas(mipmap, index + stride);
        let top = top_left + (alphas(mipmap, index + 1) - top_left) * across;
        let bottom = bottom_left + (alphas(mipmap, index + (stride + 1)) - bottom_left) * across;
        top + (bottom - top) * down
    }

    /// A coordinate in texels: of the texel itself, or of the first of those that are mixed.
    #[inline(always)]
    fn texel_place<S: Simd>(&self, mipmap: &MipMap, axis: usize, coordinate: f32x8<S>) -> f32x8<S> {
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
fn alphas<S: Simd>(mipmap: &MipMap, index: i32x8<S>) -> f32x8<S> {
    let texel = |lane: usize| mipmap.texels.get(index[lane] as usize).copied().unwrap_or(0);
    let texels = u32x8::from_fn(index.simd, texel);
    (texels >> 24).bitcast::<i32x8<S>>().to_float()
}

/// A linear function of the screen, over one cell.
struct OverCell<S: Simd> {
    /// At each row's first sample.
    starts: [f32; CELL],
    /// From there to each column.
    steps: f32x8<S>,
}

impl<S: Simd> OverCell<S> {
    #[inline(always)]
    fn new(simd: S, function: DVec3, first: DVec3, lens: &Lens) -> Self {
        let shifts = f32x8::from_fn(simd, |row| lens.grid.shifts[row] as f32);
        let counting = f32x8::from_fn(simd, |lane| lane as f32);
        let starts = shifts * function.x as f32 + counting * function.y as f32 + function.dot(first) as f32;
        Self { starts: starts.to_array(), steps: counting * function.x as f32 }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> f32x8<S> {
        self.steps + self.starts[row % CELL]
    }
}
