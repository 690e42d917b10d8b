//! A batch of pixels from many faces, and the values of their faces' attributes there.

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, Vec3, Vec4, Vec4Swizzles};

use crate::render::barycentric::Barycentric;
use crate::render::grid::Grid;
use crate::render::masks::{CELL, Stamp};
use crate::render::shade::strip::WIDEST;
use crate::render::shade::vectors::Triple;
use crate::world::mipmap::Image;

/// A batch is shaded once it has this many pixels or faces.
const PIXELS: usize = 192;
const FACES: usize = 64;
/// There is room for another stamp, and for the rest of its last vector.
const ROOM: usize = PIXELS + CELL * CELL + WIDEST;
/// A pixel's centre may be off its face, far off if that is a sliver. The corners' shares then stop here.
const SHARES: [f32; 2] = [-2.0, 3.0];

/// Four numbers that vary linearly over a face.
#[derive(Clone, Copy, Default)]
pub struct Attribute {
    first: Vec4,
    /// From there to the other two corners.
    steps: [Vec4; 2],
}

impl Attribute {
    #[inline(always)]
    pub fn new([a, b, c]: [Vec4; 3]) -> Self {
        Self { first: a, steps: [b - a, c - a] }
    }

    #[inline(always)]
    pub fn of_three([a, b, c]: [Vec3; 3]) -> Self {
        Self::new([a.extend(0.0), b.extend(0.0), c.extend(0.0)])
    }

    #[inline(always)]
    pub fn at(&self, shares: Vec4) -> Vec4 {
        self.first + self.change(shares)
    }

    /// What a change in the shares adds.
    #[inline(always)]
    pub fn change(&self, shares: Vec4) -> Vec4 {
        self.steps[0] * shares.xxxx() + self.steps[1] * shares.yyyy()
    }
}

/// One face. Only what its material needs is filled in.
#[derive(Clone, Copy, Default)]
pub struct Corners {
    pub tint: Attribute,
    /// What a step across and a step down add to the functions of [`Barycentric`]: two shares and the nearness.
    pub slopes: [Vec4; 2],
    /// Both sets of coordinates.
    pub uv: Attribute,
    /// The light itself, or coordinates in the light map.
    pub light: Attribute,
    pub normal: Attribute,
    /// Relative to the eye.
    pub position: Attribute,
    /// The directions in which the normal map's red and green point.
    pub tangents: [Vec4; 2],
    pub lightmap: Image,
    /// Takes out a colour that was baked into that.
    pub unbake: Vec4,
}

#[derive(Clone, Copy, Default)]
pub struct Pixel {
    /// Within the tile.
    pub x: u16,
    pub y: u16,
    pub samples: u8,
    face: u8,
}

pub struct Pixels {
    pub count: usize,
    pub list: [Pixel; ROOM],
    /// The second and the third corner's, and then the depth.
    shares: [Vec4; ROOM],
    faces: [Corners; FACES],
    face_count: usize,
}

impl Default for Pixels {
    fn default() -> Self {
        Self {
            count: 0,
            list: [Pixel::default(); _],
            shares: [Vec4::ZERO; _],
            faces: [Corners::default(); _],
            face_count: 0,
        }
    }
}

/// Four numbers for each pixel of a batch.
pub struct Values([Vec4; ROOM]);

impl Default for Values {
    fn default() -> Self {
        Self([Vec4::ZERO; _])
    }
}

impl Values {
    /// Those of a vector of pixels, with one vector for each of the four.
    #[inline(always)]
    pub fn four<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; 4] {
        let lanes = S::f32s::LEN;
        let numbers: &[f32] = bytemuck::cast_slice(&self.0[first..first + lanes]);
        let (a, b) = S::f32s::from_slice(simd, &numbers[..lanes])
            .deinterleave(S::f32s::from_slice(simd, &numbers[lanes..2 * lanes]));
        let (c, d) = S::f32s::from_slice(simd, &numbers[2 * lanes..3 * lanes])
            .deinterleave(S::f32s::from_slice(simd, &numbers[3 * lanes..]));
        let ((x, z), (y, w)) = (a.deinterleave(c), b.deinterleave(d));
        [x, y, z, w]
    }

    #[inline(always)]
    pub fn three<S: Simd>(&self, simd: S, first: usize) -> Triple<S> {
        let [x, y, z, _] = self.four(simd, first);
        Triple(x, y, z)
    }
}

impl Pixels {
    #[inline(always)]
    pub fn has_room_for_a_stamp(&self) -> bool {
        self.count <= PIXELS
    }

    #[inline(always)]
    pub fn has_room_for_a_face(&self) -> bool {
        self.face_count < FACES
    }

    /// Starts a face, for the caller to fill in.
    #[inline(always)]
    pub fn add_face(&mut self, barycentric: &Barycentric) -> &mut Corners {
        let Barycentric { nearness, shares: [second, third] } = *barycentric;
        let corners = &mut self.faces[self.face_count];
        self.face_count += 1;
        corners.slopes =
            [0, 1].map(|axis| Vec4::new(second[axis] as f32, third[axis] as f32, nearness[axis] as f32, 0.0));
        corners
    }

    /// Adds the last face's pixels in a stamp. `origin` is the centre of the tile's first pixel, from the optical
    /// centre.
    #[inline(always)]
    pub fn add_stamp(&mut self, barycentric: &Barycentric, grid: &Grid, origin: DVec2, stamp: Stamp) {
        let (face, top) = (self.face_count - 1, grid.pixel_row(stamp.y.into()));
        let corner: DVec3 = (origin + DVec2::new(stamp.x.into(), top as f64)).extend(1.0);
        let Barycentric { nearness, shares: [second, third] } = *barycentric;
        let first = Vec4::new(second.dot(corner) as f32, third.dot(corner) as f32, nearness.dot(corner) as f32, 0.0);
        let [across, down] = self.faces[face].slopes;

        let mut count = self.count;
        for ([column, row], samples) in stamp.pixels(grid) {
            self.list[count] = Pixel { x: stamp.x + column as u16, y: (top + row) as u16, samples, face: face as u8 };
            self.shares[count] = first + across * column as f32 + down * row as f32;
            count += 1;
        }
        self.count = count;
    }

    /// Divides by the nearness. It comes before any attribute is asked for.
    #[inline(always)]
    pub fn put_in_perspective(&mut self) {
        let [least, most] = [Vec4::new(SHARES[0], SHARES[0], 0.0, 0.0), Vec4::new(SHARES[1], SHARES[1], f32::MAX, 0.0)];
        for shares in &mut self.shares[..self.count] {
            *shares = (shares.with_z(1.0) / shares.zzzz().max(Vec4::splat(1e-18))).max(least).min(most);
        }
    }

    /// Fills `values` with a function of each pixel's face and shares.
    #[inline(always)]
    pub fn evaluate(&self, values: &mut Values, function: impl Fn(&Corners, Vec4) -> Vec4) {
        for ((value, pixel), &shares) in values.0.iter_mut().zip(&self.list[..self.count]).zip(&self.shares) {
            *value = function(&self.faces[usize::from(pixel.face) % FACES], shares);
        }
    }

    /// Empties the batch, but for the last face, which may have more to come.
    #[inline(always)]
    pub fn restart(&mut self) {
        self.faces[0] = self.faces[self.face_count - 1];
        (self.count, self.face_count) = (0, 1);
    }
}

impl Corners {
    /// What a step of one pixel, across or down, adds to the texture coordinates.
    #[inline(always)]
    pub fn uv_step(&self, shares: Vec4, axis: usize) -> Vec4 {
        let slopes = self.slopes[axis];
        self.uv.change((slopes - shares * slopes.zzzz()) * shares.zzzz())
    }
}
