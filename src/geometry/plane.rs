//! Planes, their two sides, and where a polygon lies.

use std::ops::{Index, IndexMut};

use glam::DVec3;

/// The points `p` with `normal · p = offset`. The normal points to the front.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    /// A unit vector.
    pub normal: DVec3,
    /// The distance from the origin along the normal.
    pub offset: f64,
}

/// One side of a plane, or of a face. It indexes a pair of anything, front first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Front,
    Back,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Front, Self::Back];

    #[inline(always)]
    pub fn front_if(is_front: bool) -> Self {
        if is_front { Self::Front } else { Self::Back }
    }

    #[inline(always)]
    pub fn opposite(self) -> Self {
        Self::front_if(self == Self::Back)
    }

    /// 1 in front and -1 behind.
    #[inline(always)]
    pub fn sign(self) -> f32 {
        [1.0, -1.0][self]
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    #[inline(always)]
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

/// Where a polygon lies, as seen from a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Front,
    Back,
    On,
    /// It has corners on both sides.
    Across,
}

impl Location {
    /// Classifies a range of signed distances. Anything within `thickness` of the plane is on it.
    #[inline]
    pub fn of((least, most): (f64, f64), thickness: f64) -> Self {
        match (least < -thickness, most > thickness) {
            (false, false) => Self::On,
            (false, true) => Self::Front,
            (true, false) => Self::Back,
            (true, true) => Self::Across,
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

    /// The same plane, carried somewhere else.
    pub(crate) fn transformed(&self, transform: &glam::DAffine3) -> Self {
        let normal = (transform.matrix3.inverse().transpose() * self.normal).normalize();
        Self::through(transform.transform_point3(self.normal * self.offset), normal)
    }

    /// The side that holds a point. One on the plane is in front.
    #[inline(always)]
    pub(crate) fn side(&self, point: DVec3) -> Side {
        Side::front_if(self.distance(point) >= 0.0)
    }

    /// Facing that side.
    #[inline]
    pub(crate) fn towards(self, side: Side) -> Self {
        [self, self.flipped()][side]
    }

    /// How far along `direction` a line from `origin` meets the plane. Not finite if they are parallel.
    #[inline]
    pub(crate) fn crossing(&self, origin: DVec3, direction: DVec3) -> f64 {
        -self.distance(origin) / self.normal.dot(direction)
    }
}
