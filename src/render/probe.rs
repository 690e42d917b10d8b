//! The light around one body, boiled down so that shading a corner is a few multiplications.

use glam::{DVec3, Vec3, dvec3};

use crate::geometry::Bounds;
use crate::scene::Arrival;
use crate::world::World;
use crate::world::level::transmitted;

/// How many lights keep their direction. The rest add to the ambient light.
const BEAMS: usize = 4;
/// Places in a body's box, as shares of its size from its centre, from which a light is looked for.
const LOOKOUTS: [DVec3; 4] =
    [dvec3(0.25, 0.25, 0.25), dvec3(-0.25, 0.25, -0.25), dvec3(0.25, -0.25, -0.25), dvec3(-0.25, -0.25, 0.25)];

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
    /// The light of the suns, where nothing is baked. It is the same everywhere.
    pub fn in_the_open(world: &World) -> Self {
        let suns = world.broad_lights().filter(|_| !world.lighting.baked);
        Self::new(world, suns.map(|light| light.arriving(DVec3::ZERO)))
    }

    /// The light around a box, less what the level's walls and glass keep from it.
    pub fn within_level(world: &World, bounds: &Bounds) -> Self {
        let shadowed = |light: &crate::scene::Light| {
            let arrival = light.arriving(bounds.centre());
            let left_at = |lookout: &DVec3| {
                let point = bounds.centre() + bounds.size() * lookout;
                let Arrival { direction, distance, .. } = light.arriving(point);
                transmitted(&world.level.faces, &world.assets.materials, point, direction, distance, &mut None)
            };
            let lookouts = if arrival.colour == Vec3::ZERO { &[][..] } else { &LOOKOUTS };
            Arrival {
                colour: arrival.colour * lookouts.iter().map(left_at).sum::<Vec3>() / LOOKOUTS.len() as f32,
                ..arrival
            }
        };
        Self::new(world, world.broad_lights().map(shadowed))
    }

    fn new(world: &World, arrivals: impl Iterator<Item = Arrival>) -> Self {
        let mut probe = Self { ambient: world.lighting.ambient, ..Self::default() };
        for arrival in arrivals.filter(|arrival| arrival.colour != Vec3::ZERO) {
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
