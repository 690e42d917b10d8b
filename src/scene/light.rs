//! Lights, and how much of one arrives at a point.

use glam::{DVec3, Vec3, dvec3};

/// Where light comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// From one direction everywhere.
    Sun {
        /// Towards the light.
        direction: DVec3,
    },
    /// From a point.
    Lamp {
        /// Metres.
        position: DVec3,
        /// The distance at which it has faded to nothing. It may be infinite.
        range: f64,
    },
}

/// One light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// Where it comes from.
    pub source: Source,
    /// 1 shows a surface that faces it as stored.
    pub colour: Vec3,
}

impl Light {
    /// The unit vector towards the light, its distance, and its colour as it arrives if nothing is in the way.
    #[inline]
    pub(crate) fn arriving(&self, point: DVec3) -> (DVec3, f64, Vec3) {
        match self.source {
            Source::Sun { direction } => (direction.normalize_or_zero(), f64::INFINITY, self.colour),
            Source::Lamp { position, range } => {
                let (direction, distance) = (position - point).normalize_and_length();
                let left = (1.0 - distance / range).max(0.0) as f32;
                (direction, distance, self.colour * left * left)
            }
        }
    }
}

/// All the light in a scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Lighting {
    /// Light from everywhere.
    pub ambient: Vec3,
    /// Light from somewhere.
    pub lights: Vec<Light>,
    /// Whether shadows and darkened corners are worked out for all that stands still.
    pub baked: bool,
}

impl Default for Lighting {
    /// Studio light, under which each side of a box has a shade of its own.
    fn default() -> Self {
        let sun = |direction, colour| Light { source: Source::Sun { direction }, colour };
        let lights = vec![
            sun(dvec3(-0.35, 0.75, 0.55), Vec3::new(0.62, 0.6, 0.56)),
            sun(dvec3(0.85, 0.15, 0.2), Vec3::new(0.26, 0.28, 0.32)),
            sun(dvec3(-0.3, -0.35, -0.85), Vec3::splat(0.24)),
        ];
        Self { ambient: Vec3::splat(0.4), lights, baked: false }
    }
}
