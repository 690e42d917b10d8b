//! The unsteady brightness of a flame, as a function of time.

use glam::FloatExt;

/// How many times a second a flame takes a new brightness.
const RATE: f64 = 9.0;

/// From `1 - depth` to 1. Flames with different seeds do not keep time with each other.
pub fn flicker(depth: f32, time: f64, seed: usize) -> f32 {
    let beats = time * RATE;
    let dip = |beat: f64| fastrand::Rng::with_seed(beat.to_bits() ^ seed as u64).f32();
    1.0 - depth * dip(beats.floor()).lerp(dip(beats.floor() + 1.0), (beats - beats.floor()) as f32)
}
