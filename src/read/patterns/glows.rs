//! Pictures of light on black, for materials that add their colour.

use glam::{Vec2, Vec3, vec2};

use super::fields::{noise, ramp};
use crate::scene::Texture;

/// Seconds for each frame of the flames.
pub const FRAME_TIME: f64 = 0.04;
const FRAMES: usize = 24;
const SIDE: usize = 64;

fn place(x: usize, y: usize) -> Vec2 {
    (vec2(x as f32, y as f32) + 0.5) / SIDE as f32
}

/// A drop of heat that noise, rising through it, bends and tears.
pub fn flames([body, rim, heart]: [Vec3; 3]) -> Vec<Texture> {
    let frame = |frame: usize| {
        Texture::from_fn("flames", SIDE, SIDE, |x, y| {
            let (point, risen) = (place(x, y), frame as f32 / FRAMES as f32);
            let (height, smoke) = (1.0 - point.y, vec2(point.x, 0.6 * point.y + risen));
            let across = 2.0 * point.x - 1.0 + (noise(smoke, vec2(2.0, 4.0), 2, 11) - 0.5) * 1.3 * height;
            let width = 0.85 * ramp(height, -0.12, 0.22) * (1.02 - height).sqrt();
            let heat =
                (1.0 - (across / width).powi(2)) * (1.1 - height) - noise(smoke, vec2(7.0, 5.0), 2, 12) * 0.75 * height;
            let colour = rim.lerp(body, ramp(heat, 0.1, 0.45)).lerp(heart, ramp(heat, 0.45, 0.95));
            let margin = point.min(1.0 - point).min_element();
            Texture::texel(colour * ramp(heat, 0.0, 0.3) * ramp(margin, 0.02, 0.08))
        })
    };
    (0..FRAMES).map(frame).collect()
}

pub fn halo([body, rim, heart]: [Vec3; 3]) -> Texture {
    Texture::from_fn("halo", SIDE, SIDE, |x, y| {
        let nearness = (1.0 - 2.05 * place(x, y).distance(Vec2::splat(0.5))).max(0.0);
        Texture::texel(rim.lerp(body, nearness).lerp(heart, nearness.powi(6)) * nearness * nearness)
    })
}
