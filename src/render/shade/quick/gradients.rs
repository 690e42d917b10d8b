//! Works out, once for each draw, how texture and light vary over the screen. See [`Barycentric`] for why each is one
//! linear function divided by another.

use glam::{DVec3, IVec2, Vec3, dvec3};

use crate::render::barycentric::{Barycentric, at_corners};
use crate::render::frame::Frame;
use crate::render::settings::Filter;
use crate::render::shade::face::Face;
use crate::render::shade::fading::Fading;
use crate::render::shade::lamps::Chosen;
use crate::render::shade::strip::WIDEST;
use crate::scene::{Alpha, Mapping, Texture};
use crate::world::mipmap::{Image, MipMap, REPEAT};

/// Bits below the point in light that varies.
pub const FINE_BITS: u32 = 7;

/// `[a, b, c]` is `a x + b y + c`, with `x` and `y` in whole pixels from [`centre_pixel`].
pub type Linear = [f32; 3];

pub struct Gradients<'a> {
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
    /// The opacity of glass, in 65536ths.
    pub glass: Option<u16>,
    /// Whether that keeps all of what is behind it, and only adds to it.
    pub is_additive: bool,
    pub fog: Option<Fogging>,
}

#[derive(Clone, Copy)]
pub struct Fogging {
    /// The nearness, in units of the fog's own distance.
    pub nearness: Linear,
    pub colour: u32,
}

/// The lamps on a flat face.
pub struct Lamplight {
    pub lamps: Chosen,
    pub eye: DVec3,
    /// Divided by the nearness, these give the point at a pixel, relative to the eye.
    pub ray: [Linear; 3],
    pub nearness: Linear,
    pub normal: Vec3,
    /// The face's own colour, which the rest of its light has in it already.
    pub tint: Vec3,
}

impl Lamplight {
    pub fn new(frame: &Frame, face: &Face, lamps: Chosen) -> Self {
        let to_world = frame.pixel_view.to_eye.inverse();
        Self {
            lamps,
            eye: frame.view.eye,
            ray: [0, 1, 2].map(|axis| single(by_pixel(frame, to_world.row(axis)))),
            nearness: single(by_pixel(frame, face.barycentric().nearness)),
            normal: face.flat_normal(),
            tint: face.stored_tints()[0],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Light {
    Flat,
    Grey,
    Coloured,
    Mapped,
    /// Grey, and linear over the screen itself. Its least and most are in the second of the three.
    Fading,
}

#[derive(Clone, Copy)]
pub struct Texturing<'a> {
    pub mipmap: &'a MipMap,
    pub filter: Filter,
    pub is_crisp: bool,
    pub uv: [Linear; 2],
    /// For `u` and `v` in texels, the cross product `t` of its function and the divisor. By the quotient rule, a step
    /// across then adds `(t.z y - t.y) / divisor²`, and a step down `(t.x - t.z x) / divisor²`.
    pub turns: [Vec3; 2],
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

/// The pixel from which screen coordinates count. Near the optical centre, they keep the most precision in f32, and
/// on a multiple of the widest vector, strips stay aligned.
#[inline(always)]
pub fn centre_pixel(frame: &Frame) -> IVec2 {
    frame.pixel_view.lens.centre.as_ivec2() & -(WIDEST as i32)
}

/// A function of the place from the optical centre, as one of the pixel from [`centre_pixel`].
#[inline(always)]
fn by_pixel(frame: &Frame, function: DVec3) -> DVec3 {
    let first = centre_pixel(frame).as_dvec2() + 0.5 - frame.pixel_view.lens.centre;
    function.with_z(function.dot(first.extend(1.0)))
}

#[inline(always)]
fn single(function: DVec3) -> Linear {
    function.as_vec3().to_array()
}

impl<'a> Gradients<'a> {
    #[inline(always)]
    fn flat(colour: Vec3) -> Self {
        let (divisor, shade, lightmap) = ([0.0, 0.0, 1.0], [[0.0; 3]; 3], (&[][..], Image::default()));
        Self {
            divisor,
            texture: None,
            panorama: None,
            light: Light::Flat,
            colour,
            shade,
            lightmap,
            glass: None,
            is_additive: false,
            fog: None,
        }
    }

    /// What stands for a light of 1. It multiplies a texel, or else is the pixel itself.
    #[inline(always)]
    pub fn full_light(&self) -> f32 {
        if self.texture.is_some() { 256.0 } else { 255.0 }
    }

    pub fn background(frame: &Frame<'a>) -> Self {
        let Some((sky, mipmap)) = frame.sky() else { return Self::flat(Texture::colour(frame.background())) };
        let view = &frame.pixel_view;
        let [x, y, z] = [0, 1, 2].map(|axis| single(by_pixel(frame, frame.screen_to_sky().row(axis))));
        let pixels_a_turn = (std::f64::consts::TAU * view.lens.focal.x) as f32;
        let texels_a_pixel = f32::from(mipmap.levels[0].size[0]) * sky.repeats.abs() / pixels_a_turn;
        let level = ((texels_a_pixel * std::f32::consts::SQRT_2).max(1.0) as u32).ilog2();
        let slope = 1.0 / (sky.span[1] - sky.span[0]);
        let filter = frame.settings.filter;
        Self {
            divisor: z,
            texture: Some(Texturing {
                mipmap,
                filter,
                is_crisp: false,
                uv: [x, y],
                turns: [Vec3::ZERO; 2],
                range: [1.0; 2],
            }),
            panorama: Some(Panorama { repeats: sky.repeats, top: -sky.span[0] * slope, slope, level }),
            ..Self::flat(Vec3::ONE)
        }
    }

    #[inline(always)]
    pub fn new(frame: &Frame<'a>, face: &Face<'a, '_>) -> Self {
        let material = face.material;
        if material.mapping == Mapping::Sky {
            return Self::background(frame);
        }
        let colours = if face.lightmap.is_some() { [Vec3::ONE; 3] } else { face.lit_colours(frame) };
        let mut gradients = Self::flat(colours[0]);
        if material.is_glass() {
            let opacity = if material.is_faded_by_alpha() { face.tints()[0].w } else { 1.0 };
            gradients.glass = Some((opacity * f32::from(u16::MAX)) as u16);
            gradients.is_additive = material.alpha == Alpha::Add;
        }
        if let Some(fog) = frame.fog {
            let colour = if gradients.is_additive { 0 } else { Texture::texel(fog.colour) };
            let nearness = single(by_pixel(frame, face.barycentric().nearness * fog.distance));
            gradients.fog = Some(Fogging { nearness, colour });
        }
        let mipmap = frame.world.assets.mipmap(face.material_id);
        let fading = face.fading(frame);
        let is_even = colours[1] == colours[0] && colours[2] == colours[0] && fading.is_none();
        if face.is_wire || (mipmap.is_none() && face.lightmap.is_none() && is_even) {
            return gradients;
        }
        if let (Mapping::Screen { lines, slide }, Some(mipmap)) = (material.mapping, mipmap) {
            let slid = slide * face.facing_lights(frame).next().map_or(0.0, |(facing, _)| facing);
            gradients.texture = Some(Texturing::on_screen(frame, mipmap, lines, slid));
            return gradients;
        }

        // Any common factor cancels. This one brings the divisor near 1.
        let own = face.barycentric();
        let scale = (own.nearness * frame.pixel_view.lens.focal.extend(1.0)).length_recip();
        let [nearness, second, third] = at_corners(
            [own.nearness, own.shares[0], own.shares[1]],
            #[inline(always)]
            |function| by_pixel(frame, function * scale),
        );
        let barycentric = Barycentric { nearness, shares: [second, third] };

        gradients.divisor = single(nearness);
        if let Some(mipmap) = mipmap {
            gradients.texture = Some(Texturing::on_face(frame, face, mipmap, &barycentric, scale));
        }
        if let Some(lightmap) = face.lightmap {
            let places = at_corners(face.positions(), |corner| lightmap.place(corner) * f64::from(REPEAT));
            gradients.light = Light::Mapped;
            gradients.shade[0] = single(barycentric.spread(at_corners(places, |place| place.x)));
            gradients.shade[1] = single(barycentric.spread(at_corners(places, |place| place.y)));
            gradients.lightmap = (&frame.world.level.lightmaps.texels, lightmap.image);
        } else if let Some(fading) = fading {
            let full = gradients.full_light() * f32::from(1_u8 << FINE_BITS);
            let light =
                by_pixel(frame, own.nearness) * f64::from(Fading::GAIN) + DVec3::Z * f64::from(fading.from_afar);
            let [least, most] = fading.range();
            gradients.light = Light::Fading;
            gradients.shade = [single(light * f64::from(full)), [least * full, most * full, 0.0], [0.0; 3]];
        } else if !is_even {
            let is_grey = colours.iter().all(|colour| colour.x == colour.y && colour.x == colour.z);
            gradients.light = if is_grey { Light::Grey } else { Light::Coloured };
            // The half makes the shader's truncation round.
            let fine =
                at_corners(colours, |colour| (colour * gradients.full_light() + 0.5) * f32::from(1_u8 << FINE_BITS));
            for (channel, shade) in gradients.shade.iter_mut().enumerate().take(if is_grey { 1 } else { 3 }) {
                *shade = single(barycentric.spread(at_corners(fine, |colour| colour[channel].into())));
            }
        }
        gradients
    }
}

impl<'a> Texturing<'a> {
    #[inline(always)]
    fn new(mipmap: &'a MipMap, [u, v]: [DVec3; 2], divisor: DVec3) -> Self {
        let ([width, height], repeat) = (mipmap.levels[0].size, f64::from(REPEAT));
        Self {
            mipmap,
            filter: Filter::Nearest,
            is_crisp: false,
            uv: [single(u * repeat), single(v * repeat)],
            turns: [(u.cross(divisor) * f64::from(width)).as_vec3(), (v.cross(divisor) * f64::from(height)).as_vec3()],
            range: [1.0; 2],
        }
    }

    /// `scale` is the divisor at a point times that point's depth.
    #[inline(always)]
    fn on_face(frame: &Frame, face: &Face, mipmap: &'a MipMap, barycentric: &Barycentric, scale: f64) -> Self {
        let (lens, divisor, uvs) = (&frame.pixel_view.lens, barycentric.nearness, face.uvs());
        let mut uv = [DVec3::ZERO; 2];
        for (axis, function) in uv.iter_mut().enumerate() {
            *function = barycentric.spread(at_corners(uvs, |uv| f64::from(uv[axis] * mipmap.scale[axis])));
            if !mipmap.clamped[axis] {
                // Dropping the whole repeats at the point nearest the eye keeps a huge floor sharp in f32.
                let nearest = (*function * divisor).dot((lens.focal * lens.focal).extend(1.0));
                *function -= divisor * (nearest as i64) as f64;
            }
        }
        let (body, mut least, mut most) = (&face.view.body, f64::INFINITY, 0.0);
        for &vertex in body.shape.corners(face.surface.face as usize) {
            let depth = face.view.projector.eye_space(body.positions[vertex as usize]).z;
            (least, most) = (depth.min(least), depth.max(most));
        }
        let filter = frame.settings.filter;
        Self {
            filter,
            is_crisp: face.material.is_crisp && filter == Filter::Anisotropic,
            range: [(scale / most) as f32, (scale / least.max(lens.near)) as f32],
            ..Self::new(mipmap, uv, divisor)
        }
    }

    #[cold]
    fn on_screen(frame: &Frame, mipmap: &'a MipMap, lines: f32, slid: f32) -> Self {
        let texel = (frame.part.whole[1] as f64 / f64::from(lines)).round().max(1.0);
        let [across, down] = mipmap.levels[0].size.map(f64::from);
        let first =
            centre_pixel(frame).as_dvec2() + glam::DVec2::from(frame.part.corner.map(|pixels| pixels as f64)) + 0.5;
        let u = dvec3(1.0, 0.0, first.x) / texel / across;
        let v = dvec3(0.0, 1.0, first.y + f64::from(slid.floor()) * texel) / texel / down;
        Self::new(mipmap, [u, v], DVec3::Z)
    }
}
