//! Vectors of colours, and the arithmetic of lighting and mixing them.

use fearless_simd::prelude::*;

/// 16 bits for each channel, so that two colours can be multiplied.
#[derive(Clone, Copy)]
pub struct Colours<S: Simd> {
    /// Red above blue.
    pub red_blue: S::u16s,
    /// Alpha above green.
    pub alpha_green: S::u16s,
}

impl<S: Simd> Colours<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::unpack(S::u32s::splat(simd, 0))
    }

    #[inline(always)]
    pub fn unpack(pixels: S::u32s) -> Self {
        let halves: S::u16s = pixels.bitcast();
        Self { red_blue: halves & 0xff, alpha_green: halves >> 8 }
    }

    #[inline(always)]
    pub fn from_channels(red: S::u32s, green: S::u32s, blue: S::u32s) -> Self {
        Self { red_blue: ((red << 16) | blue).bitcast(), alpha_green: green.bitcast() }
    }

    /// Pixels, which have no alpha. Channels must be at most 255.
    #[inline(always)]
    pub fn pack(self) -> S::u32s {
        Self::pixels(self.red_blue, self.alpha_green << 8)
    }

    #[inline(always)]
    fn pixels(red_blue: S::u16s, green_above: S::u16s) -> S::u32s {
        red_blue.bitcast::<S::u32s>() | (green_above.bitcast::<S::u32s>() & 0xff00)
    }

    #[inline(always)]
    pub fn alpha(self) -> S::u32s {
        self.alpha_green.bitcast::<S::u32s>() >> 16
    }

    /// The pixels under light in which 256 is 1.
    #[inline(always)]
    pub fn lit(self, light: Self) -> S::u32s {
        Self::pixels((self.red_blue * light.red_blue + 128) >> 8, self.alpha_green * light.alpha_green + 128)
    }

    /// The pixels under baked light, in which 128 is 1.
    #[inline(always)]
    pub fn overlit(self, light: Self) -> S::u32s {
        let (red_blue, alpha_green) = (self.red_blue * light.red_blue, self.alpha_green * light.alpha_green);
        Self::pixels(red_blue.saturating_add(red_blue) >> 8, alpha_green.saturating_add(alpha_green))
    }

    /// Adds a share of `other`, in 256ths. Once the shares make a whole, the sum is ready to be
    /// [`rounded`](Self::rounded).
    #[inline(always)]
    pub fn plus(self, other: Self, share: S::u16s) -> Self {
        Self {
            red_blue: self.red_blue + other.red_blue * share,
            alpha_green: self.alpha_green + other.alpha_green * share,
        }
    }

    #[inline(always)]
    pub fn rounded(self) -> Self {
        Self { red_blue: (self.red_blue + 128) >> 8, alpha_green: (self.alpha_green + 128) >> 8 }
    }

    /// Goes `share` 256ths of the way to `other`, with eight bits below the point.
    #[inline(always)]
    pub fn finely_mixed(self, other: Self, share: S::u16s) -> Self {
        let left = S::u16s::splat(share.token(), 256) - share;
        Self {
            red_blue: self.red_blue * left + other.red_blue * share,
            alpha_green: self.alpha_green * left + other.alpha_green * share,
        }
    }

    /// Mixes two by two texels. `fractions` are in 65536ths: the way down above the way across.
    #[inline(always)]
    pub fn bilinear([(a, b), (c, d)]: [(S::u32s, S::u32s); 2], fractions: S::u32s) -> Self {
        let (across, down) = (both_halves::<S>(fractions & 0xffff) >> 8, both_halves::<S>(fractions >> 16));
        let (top, bottom) = (
            Self::unpack(a).finely_mixed(Self::unpack(b), across),
            Self::unpack(c).finely_mixed(Self::unpack(d), across),
        );
        Self {
            red_blue: (high_product(top.red_blue, !down) + high_product(bottom.red_blue, down) + 130) >> 8,
            alpha_green: (high_product(top.alpha_green, !down) + high_product(bottom.alpha_green, down) + 130) >> 8,
        }
    }
}

#[inline(always)]
pub fn both_halves<S: Simd>(low: S::u32s) -> S::u16s {
    (low | (low << 16)).bitcast()
}

/// The upper 16 bits of each product. Written lane by lane, it compiles to the one instruction for it.
#[inline(always)]
pub fn high_product<S: Simd, V: SimdInt<S, Element = u16>>(a: V, b: V) -> V {
    V::from_fn(
        a.token(),
        #[inline(always)]
        |lane| ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16,
    )
}
