//! Light that dims with distance. It is linear in the nearness, and so over the screen, which is why Doom had it.

/// The most that nearness can add.
const MOST_GAINED: f32 = 0.73;
const DARKEST: f32 = 1.0 / 32.0;

/// One face's.
#[derive(Clone, Copy)]
pub struct Fading {
    pub from_afar: f32,
}

impl Fading {
    /// What a nearness of one metre adds.
    pub const GAIN: f32 = 1.25;

    /// The least and the most that it can be.
    pub fn range(self) -> [f32; 2] {
        [DARKEST, (self.from_afar + MOST_GAINED).clamp(DARKEST, 1.0)]
    }

    pub fn at(self, nearness: f64) -> f32 {
        let [least, most] = self.range();
        (self.from_afar + Self::GAIN * nearness as f32).max(least).min(most)
    }
}
