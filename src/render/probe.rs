//! The light around one body, boiled down so that shading a corner is a few multiplications.

use glam::{DAffine3, DVec3, Vec3};

use crate::scene::Lighting;

/// How many lights keep their direction. The rest add to the ambient light.
const BEAMS: usize = 4;

#[derive(Clone, Copy)]
pub struct Probe {
    ambient: Vec3,
    /// Strongest first: the direction towards each in the body's own space, and its colour.
    beams: [(Vec3, Vec3); BEAMS],
}

impl Probe {
    /// The same light from everywhere.
    pub fn even(ambient: Vec3) -> Self {
        Self { ambient, beams: [(Vec3::ZERO, Vec3::ZERO); BEAMS] }
    }

    /// The light at a point in the world. Nothing casts a shadow on it.
    pub fn new(lighting: &Lighting, point: DVec3, to_local: &DAffine3) -> Self {
        let mut probe = Self::even(lighting.ambient);
        for (direction, _, colour) in
            lighting.lights.iter().map(|light| light.arriving(point)).filter(|light| light.2 != Vec3::ZERO)
        {
            let mut beam = (to_local.transform_vector3(direction).normalize_or_zero().as_vec3(), colour);
            for kept in &mut probe.beams {
                if beam.1.element_sum() > kept.1.element_sum() {
                    std::mem::swap(kept, &mut beam);
                }
            }
            // A quarter is the mean over all directions that a surface could face.
            probe.ambient += beam.1 * 0.25;
        }
        probe
    }

    #[inline(always)]
    pub fn shade(&self, normal: Vec3) -> Vec3 {
        self.beams
            .iter()
            .fold(self.ambient, |light, &(direction, colour)| light + colour * normal.dot(direction).max(0.0))
    }
}
