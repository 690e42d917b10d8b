//! Axis-aligned boxes.

use glam::{DAffine3, DVec3, Vec3};

use super::plane::Plane;

/// The share of its coordinates by which a box grows when it is kept in f32, so that culling by it loses nothing.
const SINGLE: f64 = 1e-6;

/// An axis-aligned box.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The smallest box around the points.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The lengths of the sides; zero for an empty box.
    #[inline]
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// The smallest box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the point is inside or on the surface.
    #[inline]
    pub fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    /// From a point to the nearest one in the box.
    #[inline]
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        point.max(self.min).min(self.max).distance(point)
    }

    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub(crate) fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    #[inline]
    pub(crate) fn padded(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn diagonal(&self) -> f64 {
        self.size().length()
    }

    /// The size of the largest coordinate, which sets the rounding error.
    pub(crate) fn reach(&self) -> f64 {
        if self.is_empty() { 0.0 } else { self.min.abs().max(self.max.abs()).max_element() }
    }

    #[inline]
    pub(crate) fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * (self.size() * 0.5);
        Self { min: centre - half, max: centre + half }
    }

    /// The least and greatest signed distance from the plane.
    #[inline]
    pub(crate) fn distances(&self, plane: &Plane) -> (f64, f64) {
        let middle = plane.distance(self.centre());
        let radius = plane.normal.abs().dot(self.max - self.min) * 0.5;
        (middle - radius, middle + radius)
    }

    /// Whether some of it is in front of each of the planes, such as those of a frustum.
    #[inline]
    pub(crate) fn is_within(&self, planes: &[Plane]) -> bool {
        planes.iter().all(|plane| self.distances(plane).1 >= 0.0)
    }

    /// The six sides, facing in.
    pub(crate) fn planes(&self) -> impl Iterator<Item = Plane> {
        DVec3::AXES.into_iter().flat_map(|axis| [Plane::through(self.min, axis), Plane::through(self.max, -axis)])
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

/// A box in f32, relative to an origin that its owner keeps, so that it serves far from the world's own.
#[derive(Debug, Clone, Copy, Default)]
pub struct CompactBox {
    pub min: Vec3,
    pub max: Vec3,
}

impl CompactBox {
    #[inline]
    pub fn around(bounds: Bounds, origin: DVec3) -> Self {
        let relative = Bounds { min: bounds.min - origin, max: bounds.max - origin };
        let Bounds { min, max } = relative.padded(relative.reach().min(f64::MAX) * SINGLE);
        Self { min: min.as_vec3(), max: max.as_vec3() }
    }

    #[inline]
    pub fn widened(&self, origin: DVec3) -> Bounds {
        Bounds { min: origin + self.min.as_dvec3(), max: origin + self.max.as_dvec3() }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }
}
