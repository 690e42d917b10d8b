//! Lights, and how much of one arrives at a point.

use glam::{DAffine3, DVec3, Vec3, dvec3};

use super::ids::ObjectId;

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
    /// From a point, as real light is: its colour is linear light at one metre, and falls with the distance squared.
    Bulb {
        /// Metres.
        position: DVec3,
        /// The distance past which it gives nothing. It may be infinite.
        range: f64,
        /// Makes it a spotlight.
        cone: Option<Cone>,
    },
    /// From one direction everywhere, in linear light.
    Beam {
        /// Towards the light.
        direction: DVec3,
    },
}

/// Where a spotlight shines.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cone {
    /// The unit vector along its axis.
    pub axis: DVec3,
    /// The cosines of the angles from that at which it starts to fade, and has faded to nothing.
    pub cosines: [f64; 2],
}

/// One light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// Where it comes from.
    pub source: Source,
    /// 1 shows a surface that faces it as stored.
    pub colour: Vec3,
}

/// A light that is never baked. It may move, and its shadows are worked out for each frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LiveLight {
    /// Relative to the parent, if there is one.
    pub light: Light,
    /// An object that carries it.
    pub parent: Option<ObjectId>,
    /// The share of its brightness that comes and goes, from 0 to 1.
    pub flicker: f32,
}

impl From<Light> for LiveLight {
    fn from(light: Light) -> Self {
        Self { light, parent: None, flicker: 0.0 }
    }
}

impl Light {
    /// The same light, carried to another place. Its range stays.
    pub(crate) fn transformed(mut self, transform: &DAffine3) -> Self {
        match &mut self.source {
            Source::Sun { direction } | Source::Beam { direction } => {
                *direction = transform.transform_vector3(*direction);
            }
            Source::Lamp { position, .. } => *position = transform.transform_point3(*position),
            Source::Bulb { position, cone, .. } => {
                *position = transform.transform_point3(*position);
                cone.iter_mut().for_each(|cone| cone.axis = transform.transform_vector3(cone.axis).normalize_or_zero());
            }
        }
        self
    }

    /// Where it is and how far it reaches, unless it comes from afar.
    #[inline]
    pub(crate) fn reach(&self) -> Option<(DVec3, f64)> {
        match self.source {
            Source::Lamp { position, range } | Source::Bulb { position, range, .. } => Some((position, range)),
            Source::Sun { .. } | Source::Beam { .. } => None,
        }
    }

    /// Whether its colour is linear light. Otherwise it multiplies colours as they are stored.
    pub(crate) fn is_linear(&self) -> bool {
        matches!(self.source, Source::Bulb { .. } | Source::Beam { .. })
    }

    /// How a sun or a lamp arrives at a point, if nothing is in the way. Linear light is left to the shader.
    #[inline]
    pub(crate) fn arriving(&self, point: DVec3) -> Arrival {
        let (direction, distance) = match self.source {
            Source::Sun { direction } | Source::Beam { direction } => (direction.normalize_or_zero(), f64::INFINITY),
            Source::Lamp { position, .. } | Source::Bulb { position, .. } => (position - point).normalize_and_length(),
        };
        let fading = self.reach().map_or(1.0, |(_, range)| (1.0 - distance / range).max(0.0).powi(2));
        Arrival { direction, distance, colour: self.colour * fading as f32 }
    }
}

/// One light, as seen from a point.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    /// The unit vector towards it.
    pub direction: DVec3,
    pub distance: f64,
    pub colour: Vec3,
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
