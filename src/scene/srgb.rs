//! Between linear light and colours as screens and images store them.

use glam::Vec3;

/// The stored colour of linear light.
#[inline]
pub fn encode(light: Vec3) -> Vec3 {
    light.map(|light| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 })
}

/// The linear light of a stored colour.
pub fn decode(colour: Vec3) -> Vec3 {
    colour.map(|stored| if stored <= 0.040_45 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) })
}
