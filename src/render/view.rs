//! From a shape's own space to the screen.
//!
//! Eye space is `(X, Y, W)`: `W` is the distance ahead, and `(X/W, Y/W)` is in pixels right of and below the optical
//! centre. On screen, the pixel `(x, y)` has its centre at `(x + 0.5, y + 0.5)`.

use fearless_simd::{f32x8, f64x4, mask32x8, prelude::*};
use glam::{DAffine3, DMat3, DVec2, DVec3, Mat3, Vec2, Vec3, dvec2, dvec3};

use super::rect::Rect;
use crate::geometry::{Plane, polygon};
use crate::scene::Camera;

/// Pixels are sampled this far past their centres. Round numbers in a level and a pose often put an edge exactly on
/// a centre, where rounding would decide for each neighbour separately, and leave a crack. A ten-thousandth of a
/// pixel is a million rounding errors, and as the ratio is irrational no ordinary edge meets it.
pub const SAMPLE_OFFSET: DVec2 = dvec2(1.0e-4, 0.618_033_988_7e-4);

/// A camera and a frame.
#[derive(Clone, Copy, Default)]
pub struct View {
    pub eye: DVec3,
    /// From a world direction to eye space.
    pub to_eye: DMat3,
    pub lens: Lens,
    pub frame: Rect,
}

#[derive(Clone, Copy, Default)]
pub struct Lens {
    /// Pixels.
    pub focal: f64,
    /// The optical centre on screen.
    pub centre: DVec2,
    /// Metres.
    pub near: f64,
}

impl View {
    pub fn new(camera: &Camera, width: usize, height: usize, near: f64) -> Self {
        let focal = camera.focal_length(width);
        let centre = dvec2(width as f64 * (0.5 + camera.shift), height as f64 * 0.5) - SAMPLE_OFFSET;
        let to_eye =
            DMat3::from_diagonal(dvec3(focal, -focal, -1.0)) * DMat3::from_quat(camera.pose.rotation().inverse());
        Self {
            eye: camera.pose.position,
            to_eye,
            lens: Lens { focal, centre, near },
            frame: Rect::sized(width, height),
        }
    }

    /// The view as seen from inside a placed shape, whose tree's boxes are relative to `origin`.
    pub fn within(&self, to_world: &DAffine3, to_local: &DAffine3, origin: DVec3) -> Projector {
        let (eye, to_eye) = (to_local.transform_point3(self.eye), self.to_eye * to_world.matrix3);
        Projector {
            eye,
            to_eye,
            lens: self.lens,
            box_eye: (eye - origin).as_vec3(),
            box_rows: to_eye.transpose().as_mat3(),
        }
    }

    /// The planes through the eye at a window's left, right, top and bottom, facing in.
    pub fn sides(&self, window: Rect) -> [Plane; 4] {
        let [low, high] = [(window.left, window.top), (window.right, window.bottom)]
            .map(|(x, y)| dvec2(x.into(), y.into()) - self.lens.centre);
        let normals =
            [dvec3(1.0, 0.0, -low.x), dvec3(-1.0, 0.0, high.x), dvec3(0.0, 1.0, -low.y), dvec3(0.0, -1.0, high.y)];
        normals.map(|normal| Plane::through(self.eye, (self.to_eye.transpose() * normal).normalize()))
    }

    pub fn projector(&self) -> Projector {
        self.within(&DAffine3::IDENTITY, &DAffine3::IDENTITY, DVec3::ZERO)
    }
}

/// Projects one shape.
#[derive(Clone, Copy)]
pub struct Projector {
    /// In the shape's space.
    pub eye: DVec3,
    pub to_eye: DMat3,
    pub lens: Lens,
    box_eye: Vec3,
    box_rows: Mat3,
}

/// A convex polygon on screen, and room to make one.
#[derive(Default)]
pub struct Outline {
    pub points: Vec<DVec2>,
    /// The corners in eye space that are past the near plane.
    pub ahead: Vec<DVec3>,
    unclipped: Vec<DVec3>,
}

impl Projector {
    #[inline(always)]
    pub fn eye_space(&self, point: DVec3) -> DVec3 {
        self.to_eye * (point - self.eye)
    }

    /// Puts a convex polygon on screen, and returns the pixels that it may cover. A line is made one pixel wide.
    #[inline]
    pub fn project(&self, ring: &[DVec3], outline: &mut Outline) -> Rect {
        let near = self.lens.near;
        outline.ahead.resize(ring.len(), DVec3::ZERO);
        let (mut any_behind, mut all_behind) = (false, true);
        for (point, &corner) in outline.ahead.iter_mut().zip(ring) {
            *point = self.eye_space(corner);
            (any_behind, all_behind) = (any_behind | (point.z < near), all_behind & (point.z < near));
        }
        if all_behind {
            return Rect::EMPTY;
        }
        if any_behind {
            std::mem::swap(&mut outline.ahead, &mut outline.unclipped);
            outline.ahead.clear();
            polygon::clip(&outline.unclipped, &Plane { normal: DVec3::Z, offset: near }, 0.0, |point| {
                outline.ahead.push(point)
            });
        }
        outline.points.resize(outline.ahead.len(), DVec2::ZERO);
        for (point, ahead) in outline.points.iter_mut().zip(&outline.ahead) {
            *point = ahead.truncate() * (1.0 / ahead.z) + self.lens.centre;
        }
        if ring.len() < 3 {
            widen(&mut outline.points);
        }
        let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for &point in &outline.points {
            (min, max) = (min.min(point), max.max(point));
        }
        Rect::between(min, max)
    }

    /// The same without [`Outline::ahead`]. Three or four corners past the near plane go through in one vector.
    #[inline(always)]
    pub fn project_quickly<S: Simd>(&self, simd: S, ring: &[DVec3], outline: &mut Outline) -> Rect {
        if let 3..=4 = ring.len() {
            let (a, b, c, d) = (ring[0], ring[1], ring[2], ring[ring.len() - 1]);
            let x = f64x4::load_array(simd, [a.x, b.x, c.x, d.x]) - self.eye.x;
            let y = f64x4::load_array(simd, [a.y, b.y, c.y, d.y]) - self.eye.y;
            let z = f64x4::load_array(simd, [a.z, b.z, c.z, d.z]) - self.eye.z;
            let DMat3 { x_axis: a, y_axis: b, z_axis: c } = self.to_eye;
            let ahead = x * a.z + y * b.z + z * c.z;
            if ahead.simd_ge(self.lens.near).all_true() {
                let scale = f64x4::splat(simd, 1.0) / ahead;
                let across = (x * a.x + y * b.x + z * c.x) * scale + self.lens.centre.x;
                let down = (x * a.y + y * b.y + z * c.y) * scale + self.lens.centre.y;
                let [a, b, c, d] = std::array::from_fn(|corner| dvec2(across[corner], down[corner]));
                outline.points.clear();
                outline.points.extend_from_slice(&[a, b, c, d]);
                return Rect::between(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
            }
        }
        self.project(ring, outline)
    }

    /// The pixels of `window` that a box may cover. Its corners are as a tree keeps them, and all eight go through in
    /// one vector. `margin` is the tree's, in pixels.
    #[inline(always)]
    pub fn project_box<S: Simd>(&self, simd: S, [min, max]: [Vec3; 2], window: Rect, margin: f32) -> Rect {
        let (min, max) = (min - self.box_eye, max - self.box_eye);
        let x = mask32x8::from_bitmask(simd, 0b1010_1010).select(f32x8::splat(simd, max.x), f32x8::splat(simd, min.x));
        let y = mask32x8::from_bitmask(simd, 0b1100_1100).select(f32x8::splat(simd, max.y), f32x8::splat(simd, min.y));
        let z = mask32x8::from_bitmask(simd, 0b1111_0000).select(f32x8::splat(simd, max.z), f32x8::splat(simd, min.z));
        let Mat3 { x_axis: a, y_axis: b, z_axis: c } = self.box_rows;
        let (across, down, ahead) =
            (x * a.x + y * a.y + z * a.z, x * b.x + y * b.y + z * b.z, x * c.x + y * c.y + z * c.z);

        let centre = self.lens.centre.as_vec2();
        let low = Vec2::new(window.left as f32, window.top as f32) - centre - margin;
        let high = Vec2::new(window.right as f32, window.bottom as f32) - centre + margin;
        let in_front = ahead.simd_gt(0.0);
        let (horizontal, vertical) = if in_front.all_true() {
            let scale = f32x8::splat(simd, 1.0) / ahead;
            let (across, down) = (across * scale, down * scale);
            ([across.reduce_min(), across.reduce_max()], [down.reduce_min(), down.reduce_max()])
        } else {
            (straddling_range(across, ahead, low.x, high.x), straddling_range(down, ahead, low.y, high.y))
        };
        let min = Vec2::new(horizontal[0], vertical[0]) + centre - margin;
        let max = Vec2::new(horizontal[1], vertical[1]) + centre + margin;
        Rect::between(min.as_dvec2(), max.as_dvec2()).intersection(window)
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

/// Turns a line or a dot into a polygon that covers one pixel in each column, or in each row if it is steep.
#[cold]
fn widen(points: &mut Vec<DVec2>) {
    let (from, to) = (points[0], points[points.len() - 1]);
    let run = (to - from).abs();
    let (along, across) = if run.x >= run.y { (DVec2::X, DVec2::Y * 0.5) } else { (DVec2::Y, DVec2::X * 0.5) };
    let stub = if points.len() == 1 { along * 0.5 } else { DVec2::ZERO };
    points.clear();
    points.extend([from - stub - across, to + stub - across, to + stub + across, from - stub + across]);
}
