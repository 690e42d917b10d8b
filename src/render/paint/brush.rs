//! Works out, once for each stroke, how texture and light vary over the screen.
//!
//! Anything that is linear over a face is, on screen, one linear function divided by another. The divisor is the same
//! for all of them: it is what makes the texture's perspective right.

use glam::{DMat3, DVec3, IVec2, Vec3, dvec3};

use super::cells::WIDEST;
use super::corners::{corner_colours, facing_lights};
use crate::render::frame::{Frame, Surface};
use crate::scene::{Alpha, Mapping, Material, Shading, Vertex};
use crate::world::LEVEL;
use crate::world::mipmap::{Image, MipMap, REPEAT};

const BACKGROUND: u32 = 0x20_24_2c;
/// Bits below the point in light that varies.
pub const FINE_BITS: u32 = 7;
const BARE: Vertex = Vertex::at(DVec3::ZERO);

/// `[a, b, c]` is `a x + b y + c`, with `x` and `y` in whole pixels from [`centre_pixel`].
pub type Linear = [f32; 3];

pub struct Brush<'a> {
    pub divisor: Linear,
    pub texture: Option<Texturing<'a>>,
    /// For the sky: how texture coordinates follow from a direction, which `uv` and `divisor` then give.
    pub panorama: Option<Panorama>,
    pub light: Light,
    /// Flat light, from 0 to 1.
    pub colour: Vec3,
    /// Grey light in the first, coloured light in all three, or coordinates in the light map in the first two.
    pub shade: [Linear; 3],
    pub lightmap: (&'a [u32], Image),
    pub see_through: Option<SeeThrough>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Light {
    Flat,
    Grey,
    Coloured,
    Mapped,
}

#[derive(Clone, Copy)]
pub struct Texturing<'a> {
    pub mipmap: &'a MipMap,
    pub uv: [Linear; 2],
    /// Texels of u and v per pixel, times the divisor squared. For a step across it varies only with `y`, and for a
    /// step down only with `x`: each is a slope and an offset.
    pub steps: [[[f32; 2]; 2]; 2],
    /// The divisor's range on the face. The mip level is chosen at points that may lie off it.
    pub range: [f32; 2],
}

#[derive(Clone, Copy)]
pub struct Panorama {
    pub repeats: f32,
    /// `v` is `top + slope * sine of the elevation`.
    pub top: f32,
    pub slope: f32,
    pub level: u32,
}

#[derive(Clone, Copy)]
pub struct SeeThrough {
    /// From 0 to 256, as is the cutoff.
    pub opacity: u16,
    pub cutoff: Option<u32>,
}

/// The pixel from which screen coordinates count. Near the optical centre, they keep the most precision in f32, and
/// on a multiple of the widest vector, cells stay aligned.
#[inline(always)]
pub fn centre_pixel(frame: &Frame) -> IVec2 {
    frame.view.lens.centre.as_ivec2() & -(WIDEST as i32)
}

/// A linear function of eye space, as a function of the pixel.
#[inline(always)]
fn on_screen(frame: &Frame, function: DVec3) -> DVec3 {
    let first = centre_pixel(frame).as_dvec2() + 0.5 - frame.view.lens.centre;
    function.with_z(function.dot(first.extend(1.0)))
}

#[inline(always)]
fn single(function: DVec3) -> Linear {
    function.as_vec3().to_array()
}

/// `array::map`, but sure to be inlined.
#[inline(always)]
pub fn each<T: Copy, U: Copy, const N: usize>(items: [T; N], map: impl Fn(T) -> U) -> [U; N] {
    let mut mapped = [map(items[0]); N];
    for index in 1..N {
        mapped[index] = map(items[index]);
    }
    mapped
}

impl<'a> Brush<'a> {
    #[inline(always)]
    fn flat(colour: Vec3) -> Self {
        let (divisor, shade, lightmap) = ([0.0, 0.0, 1.0], [[0.0; 3]; 3], (&[][..], Image::default()));
        Self { divisor, texture: None, panorama: None, light: Light::Flat, colour, shade, lightmap, see_through: None }
    }

    /// What stands for a light of 1. It multiplies a texel, or else is the pixel itself.
    #[inline(always)]
    pub fn full_light(&self) -> f32 {
        if self.texture.is_some() { 256.0 } else { 255.0 }
    }

    pub fn background(frame: &Frame<'a>) -> Self {
        let (world, chosen) = (frame.world, frame.settings.background);
        let (Some(sky), Some(mipmap), None) = (world.sky, world.sky_mipmap(), chosen) else {
            return Self::flat(crate::scene::Texture::colour(chosen.unwrap_or(BACKGROUND)));
        };
        let to_world = frame.view.to_eye.inverse();
        let [x, y, z] = [0, 1, 2].map(|axis| single(on_screen(frame, to_world.row(axis))));
        let texels_a_pixel = f32::from(mipmap.levels[0].size[0]) * sky.repeats.abs()
            / (std::f64::consts::TAU * frame.view.lens.focal) as f32;
        let slope = 1.0 / (sky.span[1] - sky.span[0]);
        let level = (texels_a_pixel * std::f32::consts::SQRT_2).max(1.0) as u32;
        Self {
            divisor: z,
            texture: Some(Texturing { mipmap, uv: [x, y], steps: Default::default(), range: [1.0; 2] }),
            panorama: Some(Panorama { repeats: sky.repeats, top: -sky.span[0] * slope, slope, level: level.ilog2() }),
            ..Self::flat(Vec3::ONE)
        }
    }

    #[inline(always)]
    pub fn new(frame: &Frame<'a>, surface: Surface) -> Self {
        let (world, faces, index) = (frame.world, &frame.shape(surface.body).faces, surface.face as usize);
        let which = world.material_at(faces[index].material, frame.settings.time);
        let material = &world.materials[which];
        if material.mapping == Mapping::Sky {
            return Self::background(frame);
        }
        // Most small faces have one colour, and need not even read their corners.
        let is_bare =
            faces[index].is_bare && material.texture.is_none() && !matches!(material.shading, Shading::Ramp { .. });
        let corners = if is_bare && world.lightmaps.of(index).is_none() { [&BARE; 3] } else { faces.basis(index) };
        let lightmap = world.lightmaps.of(index).filter(|_| frame.settings.light && surface.body as usize == LEVEL);
        let colours =
            if lightmap.is_some() { [Vec3::ONE; 3] } else { corner_colours(frame, surface, material, corners) };
        let mut brush = Self { see_through: see_through(material), ..Self::flat(colours[0]) };
        let mipmap = world.mipmap(which);
        let is_even = colours[1] == colours[0] && colours[2] == colours[0];
        if faces[index].is_wire() || (mipmap.is_none() && lightmap.is_none() && is_even) {
            return brush;
        }
        if let (Mapping::Screen { lines, slide }, Some(mipmap)) = (material.mapping, mipmap) {
            let slid = slide * facing_lights(frame, surface, corners[0]).next().map_or(0.0, |(facing, _)| facing);
            brush.texture = Some(Texturing::on_screen(frame, mipmap, lines, slid));
            return brush;
        }

        let spread = Spread::new(frame, surface, corners);
        brush.divisor = single(spread.divisor);
        brush.texture = mipmap.map(|mipmap| spread.texturing(frame, surface, mipmap, corners));
        if let Some(lightmap) = lightmap {
            let along = |axis: usize| {
                single(spread.of(each(
                    corners,
                    #[inline(always)]
                    |corner| lightmap.axes[axis].dot(corner.position.extend(1.0)) * f64::from(REPEAT),
                )))
            };
            (brush.light, brush.shade) = (Light::Mapped, [along(0), along(1), [0.0; 3]]);
            brush.lightmap = (&world.lightmaps.texels, lightmap.image);
        } else if !is_even {
            let is_grey = colours.iter().all(|colour| colour.x == colour.y && colour.x == colour.z);
            let full = f64::from(brush.full_light());
            brush.light = if is_grey { Light::Grey } else { Light::Coloured };
            for (channel, shade) in brush.shade.iter_mut().enumerate().take(if is_grey { 1 } else { 3 }) {
                // The half makes the kernel's truncation round.
                *shade =
                    single(spread.of(each(colours, |colour| {
                        (f64::from(colour[channel]) * full + 0.5) * f64::from(1 << FINE_BITS)
                    })));
            }
        }
        brush
    }
}

/// Spreads values at a face's three corners over the screen.
struct Spread {
    /// Column `i` is corner `i`'s share, times the divisor.
    shares: DMat3,
    divisor: DVec3,
    /// The divisor at a point times that point's depth.
    scale: f64,
}

impl Spread {
    #[inline(always)]
    fn new(frame: &Frame, surface: Surface, corners: [&Vertex; 3]) -> Self {
        let projector = &frame.bodies[surface.body as usize].projector;
        let [a, b, c] = each(
            corners,
            #[inline(always)]
            |corner| projector.eye_space(corner.position),
        );
        let (ab, ac) = (b - a, c - a);
        let (normal, focal) = (ab.cross(ac), frame.view.lens.focal);
        // Any common factor cancels. This one makes the divisor positive and near 1.
        let volume = normal.dot(a);
        let factor = (normal * dvec3(focal, focal, 1.0)).length_recip().copysign(volume);
        let [divisor, second, third] = each(
            [normal, ac.cross(a), a.cross(ab)],
            #[inline(always)]
            |function| on_screen(frame, function * factor),
        );
        Self { shares: DMat3::from_cols(divisor, second, third), divisor, scale: volume * factor }
    }

    #[inline(always)]
    fn of(&self, [a, b, c]: [f64; 3]) -> DVec3 {
        self.shares * dvec3(a, b - a, c - a)
    }

    #[inline(always)]
    fn texturing<'a>(
        &self,
        frame: &Frame,
        surface: Surface,
        mipmap: &'a MipMap,
        corners: [&Vertex; 3],
    ) -> Texturing<'a> {
        let (q, focal) = (self.divisor, frame.view.lens.focal);
        let uv = each(
            [0, 1],
            #[inline(always)]
            |axis| {
                let function = self.of(each(
                    corners,
                    #[inline(always)]
                    |corner| f64::from(corner.uv[axis] * mipmap.scale[axis]),
                ));
                // Dropping the whole repeats at the point nearest the eye keeps a huge floor sharp in f32.
                let nearest = (function * q).dot(dvec3(focal * focal, focal * focal, 1.0));
                if mipmap.clamped[axis] { function } else { function - q * (nearest as i64) as f64 }
            },
        );
        let projector = &frame.bodies[surface.body as usize].projector;
        let ahead = projector.to_eye.row(2);
        let depths = frame
            .shape(surface.body)
            .faces
            .positions(surface.face as usize)
            .map(|corner| ahead.dot(corner - projector.eye));
        let (least, most) =
            depths.fold((f64::INFINITY, 0.0), |(least, most), depth| (depth.min(least), depth.max(most)));
        Texturing::new(
            mipmap,
            uv,
            q,
            each([most, least.max(frame.view.lens.near)], |depth| (self.scale / depth) as f32),
        )
    }
}

impl<'a> Texturing<'a> {
    #[inline(always)]
    fn new(mipmap: &'a MipMap, uv: [DVec3; 2], divisor: DVec3, range: [f32; 2]) -> Self {
        let [u, v] = each([0, 1], |axis| (uv[axis].cross(divisor) * f64::from(mipmap.levels[0].size[axis])).as_vec3());
        Self {
            mipmap,
            uv: [single(uv[0] * f64::from(REPEAT)), single(uv[1] * f64::from(REPEAT))],
            steps: [[[u.z, -u.y], [v.z, -v.y]], [[-u.z, u.x], [-v.z, v.x]]],
            range,
        }
    }

    #[cold]
    fn on_screen(frame: &Frame, mipmap: &'a MipMap, lines: f32, slid: f32) -> Self {
        let texel = (frame.view.frame.height() as f64 / f64::from(lines)).round().max(1.0);
        let ([across, down], first) = (mipmap.levels[0].size.map(f64::from), centre_pixel(frame).as_dvec2() + 0.5);
        let uv = [
            dvec3(1.0, 0.0, first.x) / texel / across,
            dvec3(0.0, 1.0, first.y + f64::from(slid.floor()) * texel) / texel / down,
        ];
        Self::new(mipmap, uv, DVec3::Z, [1.0; 2])
    }
}

#[inline(always)]
fn see_through(material: &Material) -> Option<SeeThrough> {
    let to_256 = |share: f32| (share.clamp(0.0, 1.0) * 256.0 + 0.5) as u16;
    let cutoff = match material.alpha {
        Alpha::Opaque => return None,
        Alpha::Cutout(cutoff) => Some(u32::from(to_256(cutoff))),
        Alpha::Blend => None,
    };
    Some(SeeThrough { opacity: to_256(material.opacity), cutoff })
}
