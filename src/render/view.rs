//! From a body's own space to the screen.
//!
//! Eye space is `(X, Y, W)`: `W` is the distance ahead, and `(X/W, Y/W)` is in columns right of and rows below the
//! optical centre. On screen, column `x` of row `y` has its middle at `(x + 0.5, y + 0.5)`.

use fearless_simd::{f32x8, f64x4, mask32x8, prelude::*};
use glam::{DAffine3, DMat3, DVec2, DVec3, Mat3, Vec2, Vec3, Vec4, dvec2, dvec3};

use super::frame::Part;
use super::grid::Grid;
use super::rect::Rect;
use crate::geometry::{CompactBox, Plane, polygon};
use crate::scene::Camera;

/// Pixels are sampled this far past their centres. Round numbers in a level and a pose often put an edge exactly on
/// a centre, where rounding would decide for each neighbour separately, and leave a crack. A ten-thousandth of a
/// pixel is a million rounding errors, and as the ratio is irrational no ordinary edge meets it.
pub const SAMPLE_OFFSET: DVec2 = dvec2(1.0e-4, 0.618_033_988_7e-4);

/// The side of a dot, in pixels. A line is one pixel wide.
const DOT: f64 = 2.0;
/// How many pixels past a box's corners its faces may reach, since boxes are in f32.
const BOX_MARGIN: f32 = 0.05;

/// A camera, and a frame of samples.
#[derive(Clone, Copy)]
pub struct View {
    pub eye: DVec3,
    /// From a world direction to eye space.
    pub to_eye: DMat3,
    pub lens: Lens,
    pub frame: Rect,
}

#[derive(Clone, Copy)]
pub struct Lens {
    /// The distance to the picture plane, in columns and in rows.
    pub focal: DVec2,
    /// The optical centre on screen.
    pub centre: DVec2,
    /// Metres.
    pub near: f64,
    pub grid: &'static Grid,
    pub clip: Option<Clip>,
}

/// A plane that only things in front of can be seen: a mirror's own, or that of a face which takes shadows.
#[derive(Clone, Copy)]
pub struct Clip {
    /// In eye space, but its distances are metres.
    pub plane: Plane,
    /// A polygon that reaches no farther in front than this lies in it, and is not seen either.
    pub slack: f64,
}

impl Lens {
    /// Whether a point in eye space is past the near plane, and clear of any other.
    #[inline(always)]
    pub fn is_unclipped(&self, point: DVec3) -> bool {
        point.z >= self.near && self.clip.is_none_or(|clip| clip.plane.distance(point) > clip.slack)
    }

    /// A pixel, in columns and rows.
    #[inline(always)]
    pub fn pixel(&self) -> DVec2 {
        dvec2(1.0, self.grid.samples as f64)
    }

    /// The samples that may lie between two corners on screen.
    #[inline(always)]
    pub fn rect(&self, min: DVec2, max: DVec2) -> Rect {
        let reach = dvec2(self.grid.reach, 0.0);
        Rect::between(min - reach, max + reach)
    }
}

impl View {
    pub fn new(camera: &Camera, [width, height]: [usize; 2], part: Part, near: f64, grid: &'static Grid) -> Self {
        let pixel = dvec2(1.0, grid.samples as f64);
        let [whole, corner] = [part.whole, part.corner].map(|pair| DVec2::from(pair.map(|pixels| pixels as f64)));
        let focal = camera.focal_length(part.whole[0]) * pixel;
        let centre = (whole * dvec2(0.5 + camera.shift, 0.5) - corner - SAMPLE_OFFSET) * pixel;
        let turn = DMat3::from_quat(camera.pose.rotation().inverse());
        Self {
            eye: camera.pose.position,
            to_eye: DMat3::from_diagonal(dvec3(focal.x, -focal.y, -1.0)) * turn,
            lens: Lens { focal, centre, near, grid, clip: None },
            frame: Rect::sized(width, height * grid.samples),
        }
    }

    /// The view on through a plane that faces the eye, where `transform` takes what is behind it to what shows there.
    pub fn through(&self, plane: &Plane, transform: &DAffine3, slack: f64) -> Self {
        Self {
            eye: transform.transform_point3(self.eye),
            to_eye: self.to_eye * transform.matrix3.inverse(),
            lens: Lens { clip: Some(Clip { plane: self.in_eye_space(&plane.flipped()), slack }), ..self.lens },
            frame: self.frame,
        }
    }

    /// The view from a lamp in which each thing appears just where this one sees its shadow on a plane.
    ///
    /// The ray from the lamp to the point of the plane at a sample is, up to its length, a linear function of the
    /// sample. So it makes a projection like any other.
    pub fn of_shadows_on(&self, plane: &Plane, slack: f64, lamp: DVec3, near: f64) -> Self {
        let seen = self.in_eye_space(plane);
        let (nearness, to_eye) = (seen.normal / seen.offset, self.eye - lamp);
        let to_ray =
            self.to_eye.inverse() + DMat3::from_cols(to_eye * nearness.x, to_eye * nearness.y, to_eye * nearness.z);
        let view = Self { eye: lamp, to_eye: to_ray.inverse(), ..*self };
        Self { lens: Lens { near, clip: Some(Clip { plane: view.in_eye_space(plane), slack }), ..self.lens }, ..view }
    }

    fn in_eye_space(&self, plane: &Plane) -> Plane {
        Plane { normal: self.to_eye.inverse().transpose() * plane.normal, offset: -plane.distance(self.eye) }
    }

    /// The frustum through a window: the planes through the eye at its left, right, top and bottom, facing in.
    pub fn frustum(&self, window: Rect) -> [Plane; 4] {
        let low = dvec2(window.left.into(), window.top.into()) - self.lens.centre;
        let high = dvec2(window.right.into(), window.bottom.into()) - self.lens.centre;
        let normals =
            [dvec3(1.0, 0.0, -low.x), dvec3(-1.0, 0.0, high.x), dvec3(0.0, 1.0, -low.y), dvec3(0.0, -1.0, high.y)];
        normals.map(|normal| Plane::through(self.eye, (self.to_eye.transpose() * normal).normalize()))
    }

    /// For a body that is placed in the world by `transform`.
    #[inline(always)]
    pub fn projector(&self, transform: &DAffine3) -> Projector<'_> {
        let translation = self.to_eye * (transform.translation - self.eye);
        Projector { to_eye: DAffine3 { matrix3: self.to_eye * transform.matrix3, translation }, lens: &self.lens }
    }
}

/// Projects one body's polygons.
#[derive(Clone, Copy)]
pub struct Projector<'a> {
    pub to_eye: DAffine3,
    pub lens: &'a Lens,
}

/// A convex polygon on screen, and room to make one.
#[derive(Default)]
pub struct Outline {
    pub points: Vec<DVec2>,
    /// The corners in eye space, after clipping.
    pub ahead: Vec<DVec3>,
    unclipped: Vec<DVec3>,
}

impl Projector<'_> {
    #[inline(always)]
    pub fn eye_space(&self, point: DVec3) -> DVec3 {
        self.to_eye.transform_point3(point)
    }

    /// Puts a convex polygon on screen, and returns the samples that it may cover. A line or a dot is given a width.
    #[inline]
    pub fn project(&self, ring: &[DVec3], outline: &mut Outline) -> Rect {
        let Outline { points, ahead, unclipped } = outline;
        ahead.clear();
        ahead.extend(ring.iter().map(|&corner| self.eye_space(corner)));
        if !ahead.iter().all(|&corner| self.lens.is_unclipped(corner)) {
            if self.lens.clip.is_some_and(|clip| clip.plane.distances(ahead).1 <= clip.slack) {
                return Rect::EMPTY;
            }
            let near = Plane { normal: DVec3::Z, offset: self.lens.near };
            for plane in self.lens.clip.iter().map(|clip| &clip.plane).chain([&near]) {
                std::mem::swap(ahead, unclipped);
                ahead.clear();
                polygon::clip(unclipped, plane, 0.0, |corner| ahead.push(corner));
            }
            if ahead.is_empty() {
                return Rect::EMPTY;
            }
        }
        points.clear();
        points.extend(ahead.iter().map(|corner| corner.truncate() * (1.0 / corner.z) + self.lens.centre));
        if ring.len() < 3 {
            widen(points, self.lens.pixel());
        }
        let min = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let max = points.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        self.lens.rect(min, max)
    }

    /// The same without [`Outline::ahead`]. Three or four corners that need no clipping go through in one vector.
    #[inline(always)]
    pub fn project_quickly<S: Simd>(&self, simd: S, ring: &[DVec3], outline: &mut Outline) -> Rect {
        if let 3..=4 = ring.len() {
            let (a, b, c, d) = (ring[0], ring[1], ring[2], ring[ring.len() - 1]);
            let x = f64x4::load_array(simd, [a.x, b.x, c.x, d.x]);
            let y = f64x4::load_array(simd, [a.y, b.y, c.y, d.y]);
            let z = f64x4::load_array(simd, [a.z, b.z, c.z, d.z]);
            let DAffine3 { matrix3: DMat3 { x_axis, y_axis, z_axis }, translation } = self.to_eye;
            let ahead = x * x_axis.z + y * y_axis.z + z * z_axis.z + translation.z;
            let across = x * x_axis.x + y * y_axis.x + z * z_axis.x + translation.x;
            let down = x * x_axis.y + y * y_axis.y + z * z_axis.y + translation.y;
            let mut is_unclipped = ahead.simd_ge(self.lens.near);
            if let Some(Clip { plane: Plane { normal, offset }, slack }) = self.lens.clip {
                let is_clear = (across * normal.x + down * normal.y + ahead * normal.z - offset).simd_gt(slack);
                if is_clear.all_false() {
                    return Rect::EMPTY;
                }
                is_unclipped &= is_clear;
            }
            if is_unclipped.all_true() {
                let scale = f64x4::splat(simd, 1.0) / ahead;
                let (across, down) = (across * scale + self.lens.centre.x, down * scale + self.lens.centre.y);
                let [a, b, c, d] = std::array::from_fn(|corner| dvec2(across[corner], down[corner]));
                outline.points.clear();
                outline.points.extend_from_slice(&[a, b, c, d]);
                return self.lens.rect(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
            }
        }
        self.project(ring, outline)
    }

    /// For the boxes of a tree, which are relative to `origin`.
    #[inline(always)]
    pub fn for_boxes(&self, origin: DVec3, has_wires: bool) -> BoxProjector {
        let width = if has_wires { 0.5 * DOT as f32 } else { 0.0 };
        let reach = Vec2::new(self.lens.grid.reach as f32, 0.0);
        let clip = |Clip { plane, .. }| {
            (self.to_eye.matrix3.transpose() * plane.normal).extend(plane.distance(self.eye_space(origin)))
        };
        BoxProjector {
            clip: self.lens.clip.map(|own| clip(own).as_vec4()),
            rows: self.to_eye.matrix3.transpose().as_mat3(),
            origin: self.eye_space(origin).as_vec3(),
            centre: self.lens.centre.as_vec2(),
            margin: self.lens.pixel().as_vec2() * (BOX_MARGIN + width) + reach,
        }
    }
}

/// Projects the boxes of one tree, all eight corners in one vector.
#[derive(Clone, Copy)]
pub struct BoxProjector {
    rows: Mat3,
    /// In eye space.
    origin: Vec3,
    centre: Vec2,
    /// How far past a box on screen its faces may paint.
    margin: Vec2,
    /// Dotted with a corner and 1, it gives the distance from the lens's clipping plane.
    clip: Option<Vec4>,
}

impl BoxProjector {
    /// The samples of `window` that a box may cover, and the distance ahead of its nearest corner.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, CompactBox { min, max }: CompactBox, window: Rect) -> (Rect, f32) {
        let x = mask32x8::from_bitmask(simd, 0b1010_1010).select(f32x8::splat(simd, max.x), f32x8::splat(simd, min.x));
        let y = mask32x8::from_bitmask(simd, 0b1100_1100).select(f32x8::splat(simd, max.y), f32x8::splat(simd, min.y));
        let z = mask32x8::from_bitmask(simd, 0b1111_0000).select(f32x8::splat(simd, max.z), f32x8::splat(simd, min.z));
        if let Some(clip) = self.clip
            && (x * clip.x + y * clip.y + z * clip.z).simd_le(-clip.w).all_true()
        {
            return (Rect::EMPTY, 0.0);
        }
        let Mat3 { x_axis: for_across, y_axis: for_down, z_axis: for_ahead } = self.rows;
        let across = x * for_across.x + y * for_across.y + z * for_across.z + self.origin.x;
        let down = x * for_down.x + y * for_down.y + z * for_down.z + self.origin.y;
        let ahead = x * for_ahead.x + y * for_ahead.y + z * for_ahead.z + self.origin.z;

        let (horizontal, vertical) = if ahead.simd_gt(0.0).all_true() {
            let scale = f32x8::splat(simd, 1.0) / ahead;
            let (across, down) = (across * scale, down * scale);
            ([across.reduce_min(), across.reduce_max()], [down.reduce_min(), down.reduce_max()])
        } else {
            let low = Vec2::new(window.left as f32, window.top as f32) - self.centre - self.margin;
            let high = Vec2::new(window.right as f32, window.bottom as f32) - self.centre + self.margin;
            (straddling_range(across, ahead, low.x, high.x), straddling_range(down, ahead, low.y, high.y))
        };
        let min = Vec2::new(horizontal[0], vertical[0]) + self.centre - self.margin;
        let max = Vec2::new(horizontal[1], vertical[1]) + self.centre + self.margin;
        (Rect::between(min.as_dvec2(), max.as_dvec2()).intersection(window), ahead.reduce_min())
    }
}

/// The range on one screen axis of a box that reaches behind the eye, as far as it matters between `low` and `high`.
///
/// The box is all to one side of a screen coordinate if its corners are all to one side of that coordinate's plane.
#[inline(always)]
fn straddling_range<S: Simd>(along: f32x8<S>, ahead: f32x8<S>, low: f32, high: f32) -> [f32; 2] {
    let in_front = ahead.simd_gt(0.0);
    if in_front.all_false() || along.simd_lt(ahead * low).all_true() || along.simd_gt(ahead * high).all_true() {
        return [f32::INFINITY, f32::NEG_INFINITY];
    }
    let (projected, simd) = (along / ahead, along.simd);
    let least = in_front.select(projected, f32x8::splat(simd, high)).reduce_min();
    let most = in_front.select(projected, f32x8::splat(simd, low)).reduce_max();
    [
        if (in_front | along.simd_ge(ahead * least)).all_true() { least } else { low },
        if (in_front | along.simd_le(ahead * most)).all_true() { most } else { high },
    ]
}

/// Turns a dot into a square, and a line into a band that is a pixel high, or a pixel wide if it is steep.
fn widen(points: &mut Vec<DVec2>, pixel: DVec2) {
    let (from, to) = (points[0], points[points.len() - 1]);
    let (right, down) = (0.5 * pixel.with_y(0.0), 0.5 * pixel.with_x(0.0));
    let run = (to - from).abs() / pixel;
    let (along, across) = match points.len() {
        1 => (right * DOT, down * DOT),
        _ if run.x >= run.y => (DVec2::ZERO, down),
        _ => (DVec2::ZERO, right),
    };
    points.clear();
    points.extend([from - along - across, to + along - across, to + along + across, from - along + across]);
}
