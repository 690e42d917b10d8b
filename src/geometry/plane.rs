//! Planes, and on which side of one a polygon lies.

use glam::{DAffine3, DVec3};

/// The points `p` with `normal · p = offset`. The normal points to the front.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    /// A unit vector.
    pub normal: DVec3,
    /// The distance from the origin along the normal.
    pub offset: f64,
}

/// Where a polygon lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Front,
    Back,
    On,
    Both,
}

impl Side {
    /// Classifies a range of signed distances. Anything within `thickness` of the plane is on it.
    #[inline]
    pub fn of((least, most): (f64, f64), thickness: f64) -> Self {
        match (least < -thickness, most > thickness) {
            (false, false) => Self::On,
            (false, true) => Self::Front,
            (true, false) => Self::Back,
            (true, true) => Self::Both,
        }
    }
}

impl Plane {
    /// The directions in the plane that run right and down for someone who faces it. On a floor, right is +X.
    pub fn axes(&self) -> [DVec3; 2] {
        let is_level = self.normal.y.abs() >= 0.999;
        let right = if is_level { DVec3::X.reject_from(self.normal) } else { DVec3::Y.cross(self.normal) }.normalize();
        [right, right.cross(self.normal)]
    }

    /// The plane through a point. The normal is a unit vector.
    #[inline]
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// The signed distance: positive in front.
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The least and greatest signed distance of the points.
    #[inline]
    pub(crate) fn distances(&self, points: &[DVec3]) -> (f64, f64) {
        points.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), &point| {
            let d = self.distance(point);
            (if d < least { d } else { least }, if d > most { d } else { most })
        })
    }

    #[inline]
    pub(crate) fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The side that holds a point: 0 in front or on it, 1 behind.
    #[inline]
    pub(crate) fn side(&self, point: DVec3) -> usize {
        usize::from(self.distance(point) < 0.0)
    }

    /// Facing that side.
    #[inline]
    pub(crate) fn towards(self, side: usize) -> Self {
        if side == 0 { self } else { self.flipped() }
    }

    /// The same plane for points in the frame that `transform` maps from. Distances keep their old unit, so under a
    /// scale the normal is no longer a unit vector.
    #[inline]
    pub(crate) fn pulled_back(&self, transform: &DAffine3) -> Self {
        Self { normal: transform.matrix3.transpose() * self.normal, offset: -self.distance(transform.translation) }
    }

    #[inline]
    pub(crate) fn normalized(self) -> Self {
        let scale = self.normal.length_recip();
        Self { normal: self.normal * scale, offset: self.offset * scale }
    }

    /// How far along `direction` a line from `origin` meets the plane. Not finite if they are parallel.
    #[inline]
    pub(crate) fn crossing(&self, origin: DVec3, direction: DVec3) -> f64 {
        -self.distance(origin) / self.normal.dot(direction)
    }
}
