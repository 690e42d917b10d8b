//! What patterns are made of: tilings and noise that repeat with the unit square.

use glam::{IVec2, Vec2, vec2};

/// Texels along each side.
pub const SIDE: usize = 256;

/// The brick, tile or stone that holds a point.
pub struct Piece {
    pub cell: IVec2,
    /// Where in it the point is, from 0 to 1.
    pub within: Vec2,
    /// Texels to its nearest edge.
    pub inset: f32,
}

impl Piece {
    /// A number from 0 to 1 that is the same all over the piece.
    pub fn roll(&self, which: u32) -> f32 {
        hash(self.cell, 100 + which)
    }
}

/// A grid, with each row shifted along by a share of a cell.
pub fn courses(p: Vec2, count: Vec2, shift: f32) -> Piece {
    let at = p * count + vec2((p.y * count.y).floor() * shift, 0.0);
    let within = at - at.floor();
    Piece {
        cell: at.floor().rem_euclid(count).as_ivec2(),
        within,
        inset: (within.min(1.0 - within) / count).min_element() * SIDE as f32,
    }
}

/// Irregular stones: each is the ground nearest to one scattered point.
pub fn cells(p: Vec2, count: f32) -> Piece {
    let at = p * count;
    let (home, period) = (at.floor().as_ivec2(), IVec2::splat(count as i32));
    let (mut nearest, mut second, mut owner) = (f32::MAX, f32::MAX, home);
    for index in 0..9 {
        let corner = home + IVec2::new(index % 3, index / 3) - 1;
        let cell = corner.rem_euclid(period);
        let distance = at.distance(corner.as_vec2() + 0.15 + 0.7 * vec2(hash(cell, 20), hash(cell, 21)));
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, owner) = (distance, cell);
        }
    }
    Piece { cell: owner, within: at.fract(), inset: (second - nearest) * 0.5 / count * SIDE as f32 }
}

/// Smooth noise from 0 to 1 that repeats with the unit square. Each octave is twice as fine and half as strong.
pub fn noise(p: Vec2, mut count: Vec2, octaves: u32, seed: u32) -> f32 {
    let (mut sum, mut weights) = (0.0, 0.0);
    for octave in 0..octaves {
        let (at, period) = (p * count + count, count.as_ivec2());
        let (cell, weight) = (at.as_ivec2(), 0.58_f32.powi(octave as i32));
        let (low, high, t) = (cell % period, (cell + 1) % period, (at - cell.as_vec2()).map(|t| ramp(t, 0.0, 1.0)));
        let row = |y: i32| {
            hash(IVec2::new(low.x, y), seed + 31 * octave) * (1.0 - t.x)
                + hash(IVec2::new(high.x, y), seed + 31 * octave) * t.x
        };
        (sum, weights, count) =
            (sum + weight * (row(low.y) * (1.0 - t.y) + row(high.y) * t.y), weights + weight, count * 2.0);
    }
    sum / weights
}

fn hash(cell: IVec2, seed: u32) -> f32 {
    fastrand::Rng::with_seed((cell.x as u64) << 40 ^ (cell.y as u64) << 20 ^ u64::from(seed)).f32()
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
