//! Axis-aligned boxes.

use glam::{DAffine3, DVec3};

use super::Plane;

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

    /// A box around the part of this one that is no further than `slack` behind the plane.
    #[inline]
    pub(crate) fn in_front_of(&self, plane: &Plane, slack: f64) -> Self {
        // From the corner that is furthest in front, each edge can go this far before it is behind.
        let reach = (self.distances(plane).1 + slack) / plane.normal.abs().max(DVec3::splat(f64::MIN_POSITIVE));
        let rising = plane.normal.cmpgt(DVec3::ZERO);
        Self {
            min: DVec3::select(rising, self.min.max(self.max - reach), self.min),
            max: DVec3::select(rising, self.max, self.max.min(self.min + reach)),
        }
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
