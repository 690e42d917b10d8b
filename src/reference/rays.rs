//! The rays through a frame's samples, in the viewer's own frame: X right, Y up and -Z ahead.

use glam::{DAffine3, DVec3, dvec3};

use crate::geometry::{Plane, Ring, polygon};
use crate::render::grid::Grid;
use crate::render::rect::Rect;
use crate::render::view::SAMPLE_OFFSET;
use crate::scene::Camera;

/// Within this many pixels of an edge, a sample is on it.
const EDGE: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Rays {
    pub to_viewer: DAffine3,
    /// The last mirror or warp that they came through, facing on. They start there.
    pub gate: Option<Plane>,
    /// [`EDGE`] in radians.
    pub edge: f64,
    /// Towards the frame's top left corner. A pixel is 1 across.
    corner: DVec3,
    grid: &'static Grid,
}

impl Rays {
    pub fn new(camera: &Camera, [width, height]: [usize; 2], samples: usize) -> Self {
        let (camera, _) = camera.by_width([width, height]);
        let focal = camera.focal_length(width);
        let left = SAMPLE_OFFSET.x - width as f64 * (0.5 + camera.shift);
        Self {
            to_viewer: camera.pose.to_affine().inverse(),
            gate: None,
            edge: EDGE / focal,
            corner: dvec3(left, 0.5 * height as f64 - SAMPLE_OFFSET.y, -focal),
            grid: Grid::new(samples),
        }
    }

    /// The same rays, once they have met a face: reflected, or else carried off by a warp. To the viewer they go
    /// straight on, so it is the world that is turned.
    pub fn beyond(&self, ring: &[DVec3], warp: Option<&DAffine3>) -> Option<Self> {
        let seen: Ring = ring.iter().map(|&corner| self.to_viewer.transform_point3(corner)).collect();
        let plane = polygon::plane(&seen)?;
        let reflected = |point: DVec3| point - plane.normal * (2.0 * plane.distance(point));
        let [x, y, z] = DVec3::AXES.map(|axis| axis.reflect(plane.normal));
        let to_viewer = match warp {
            Some(warp) => self.to_viewer * warp.inverse(),
            None => DAffine3::from_cols(x, y, z, reflected(DVec3::ZERO)) * self.to_viewer,
        };
        Some(Self { to_viewer, gate: Some(plane.towards(plane.side(DVec3::ZERO).opposite())), ..*self })
    }

    /// The unit vector through a sample.
    #[inline]
    pub fn through(&self, column: usize, row: usize) -> DVec3 {
        let place = self.grid.place(column, row);
        (self.corner + dvec3(place.x, -place.y, 0.0)).normalize()
    }

    /// All the rays through a rectangle of samples.
    pub fn beam(&self, rect: Rect) -> Beam {
        let rows = self.grid.samples as f64;
        let (top, bottom) = (f64::from(rect.top) / rows, f64::from(rect.bottom) / rows);
        let (left, right) = (f64::from(rect.left), f64::from(rect.right));
        Beam([(left, top), (right, top), (right, bottom), (left, bottom)].map(|(x, y)| self.corner + dvec3(x, -y, 0.0)))
    }
}

/// The directions of its four edges, clockwise. Every sample is well inside them.
pub struct Beam([DVec3; 4]);

impl Beam {
    /// Whether any of it is in front of a plane through the eye.
    #[inline]
    pub fn reaches(&self, normal: DVec3) -> bool {
        self.0.iter().any(|edge| edge.dot(normal) >= 0.0)
    }

    /// Its sides, facing in, in a frame that `to_viewer` leads from.
    pub fn sides(&self, to_viewer: &DAffine3) -> [Plane; 4] {
        [0, 1, 2, 3].map(|side| {
            let normal = self.0[side].cross(self.0[(side + 1) % 4]);
            Plane { normal: to_viewer.matrix3.transpose() * normal, offset: -normal.dot(to_viewer.translation) }
        })
    }
}
