//! Vectors of directions and colours in floats, with one pixel in each lane.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use glam::Vec3;

/// `x`, `y` and `z`, or red, green and blue.
#[derive(Clone, Copy)]
pub struct Triple<S: Simd>(pub S::f32s, pub S::f32s, pub S::f32s);

/// Applies an expression to each of a triple's parts. A closure might not be inlined, and would lose its instructions.
macro_rules! each {
    ($triple:expr, |$part:ident| $value:expr) => {{
        let Triple(first, second, third) = $triple;
        Triple::<S>(
            {
                let $part = first;
                $value
            },
            {
                let $part = second;
                $value
            },
            {
                let $part = third;
                $value
            },
        )
    }};
}
pub(super) use each;

macro_rules! part_by_part {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for Triple<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1), self.2.$method(other.2))
            }
        }
    )*};
}
part_by_part!(Add add, Sub sub, Mul mul);

impl<S: Simd> Triple<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self(S::f32s::splat(simd, value.x), S::f32s::splat(simd, value.y), S::f32s::splat(simd, value.z))
    }

    #[inline(always)]
    pub fn grey(value: S::f32s) -> Self {
        Self(value, value, value)
    }

    #[inline(always)]
    pub fn times(self, factor: S::f32s) -> Self {
        self * Self::grey(factor)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f32s {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self.times(recip::<S>(self.dot(self).max(1e-30).sqrt()))
    }

    #[inline(always)]
    pub fn mix(self, other: Self, share: S::f32s) -> Self {
        self + (other - self).times(share)
    }

    #[inline(always)]
    pub fn greatest(self) -> S::f32s {
        self.0.max(self.1).max(self.2)
    }

    /// From stored colours to linear light: [`srgb::decode`](crate::scene::srgb::decode), to a twentieth of a step.
    #[inline(always)]
    pub fn decoded(self) -> Self {
        each!(self, |stored| {
            let curve = (((stored * 0.078_731 - 0.285_674) * stored + 0.648_052) * stored + 0.526_297) * stored;
            stored.simd_le(0.040_45).select(stored * (1.0 / 12.92), (curve + 0.031_792) * stored + 0.000_954)
        })
    }

    /// And back, to an eighth of a step. The curve is nearly a cubic in the fourth root.
    #[inline(always)]
    pub fn encoded(self) -> Self {
        each!(self, |light| {
            let root = light.max(0.0).min(1.0).sqrt().sqrt();
            let curve = ((root * -0.133_028 + 0.943_873) * root + 0.261_830) * root - 0.072_995;
            light.simd_le(0.003_130_8).select(light * 12.92, curve)
        })
    }
}

/// An exact division, since estimates differ between instruction sets.
#[inline(always)]
pub fn recip<S: Simd>(value: S::f32s) -> S::f32s {
    S::f32s::splat(value.token(), 1.0) / value
}

#[inline(always)]
pub fn one_minus<S: Simd>(value: S::f32s) -> S::f32s {
    -value + 1.0
}

#[inline(always)]
pub fn saturate<S: Simd>(value: S::f32s) -> S::f32s {
    value.max(0.0).min(1.0)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::scene::srgb;

    #[test]
    fn the_curves_are_those_of_srgb() {
        for stored in (0..=255).map(|step| Vec3::splat(step as f32 / 255.0)) {
            let decoded = dispatch!(Level::new(), simd => Triple::splat(simd, stored).decoded().0[0]);
            let encoded = dispatch!(Level::new(), simd => Triple::splat(simd, srgb::decode(stored)).encoded().0[0]);
            assert!(srgb::encode(Vec3::splat(decoded)).abs_diff_eq(stored, 0.06 / 255.0), "{stored}");
            assert!((encoded - stored.x).abs() < 0.13 / 255.0, "{stored}");
        }
    }
}
