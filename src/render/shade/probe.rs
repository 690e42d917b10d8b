//! The light around one body, boiled down so that shading a corner is a few multiplications.

use glam::{DVec3, Vec3};

use crate::scene::Light;

/// How many lights keep their direction. The rest add to the ambient light.
const BEAMS: usize = 4;

/// Its colours multiply colours as they are stored.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Probe {
    pub ambient: Vec3,
    /// Strongest first.
    pub beams: [Beam; BEAMS],
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Beam {
    /// The unit vector towards the light.
    pub direction: Vec3,
    pub colour: Vec3,
}

impl Probe {
    /// The light at a point in the world. Nothing casts a shadow on it.
    pub fn new<'a>(ambient: Vec3, lights: impl Iterator<Item = &'a Light>, point: DVec3) -> Self {
        let mut probe = Self { ambient, ..Self::default() };
        for arrival in lights.map(|light| light.arriving(point)).filter(|arrival| arrival.colour != Vec3::ZERO) {
            let mut beam = Beam { direction: arrival.direction.as_vec3(), colour: arrival.colour };
            for kept in &mut probe.beams {
                if beam.colour.element_sum() > kept.colour.element_sum() {
                    std::mem::swap(kept, &mut beam);
                }
            }
            // A quarter is the mean over all directions that a surface could face.
            probe.ambient += beam.colour * 0.25;
        }
        probe
    }

    #[inline(always)]
    pub fn shade(&self, normal: Vec3) -> Vec3 {
        self.beams.iter().fold(self.ambient, |light, beam| light + beam.colour * normal.dot(beam.direction).max(0.0))
    }
}
