//! How anything that is linear over a face varies on screen.
//!
//! Each such value is one linear function of the screen divided by another. The divisor is the same for all of them:
//! it is `1 / W`, the *nearness* of the face's plane. A function `f` here means `f · (x, y, 1)`, with `x` and `y`
//! counted from the optical centre.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Barycentric {
    pub nearness: DVec3,
    /// The shares of the second and the third corner, times the nearness.
    pub shares: [DVec3; 2],
}

impl Barycentric {
    /// The first corner's values everywhere, as a line or a dot has them.
    pub const FLAT: Self = Self { nearness: DVec3::Z, shares: [DVec3::ZERO; 2] };

    /// From three corners in eye space.
    #[inline(always)]
    pub fn new([a, b, c]: [DVec3; 3]) -> Self {
        let (to_second, to_third) = (b - a, c - a);
        let normal = to_second.cross(to_third);
        let scale = normal.dot(a).recip();
        if !scale.is_finite() {
            return Self::FLAT;
        }
        Self { nearness: normal * scale, shares: [to_third.cross(a) * scale, a.cross(to_second) * scale] }
    }

    /// The function that, divided by the nearness, has these values at the corners.
    #[inline(always)]
    pub fn spread(&self, [a, b, c]: [f64; 3]) -> DVec3 {
        self.nearness * a + self.shares[0] * (b - a) + self.shares[1] * (c - a)
    }
}

/// `array::map` for three corners, but sure to be inlined.
#[inline(always)]
pub fn at_corners<T: Copy, U>([a, b, c]: [T; 3], map: impl Fn(T) -> U) -> [U; 3] {
    [map(a), map(b), map(c)]
}
