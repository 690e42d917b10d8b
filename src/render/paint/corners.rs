//! The colour at a face's corners, where no light is baked.

use glam::Vec3;

use super::brush::each;
use crate::render::frame::{Frame, Surface};
use crate::scene::{Material, Shading, Vertex};

/// Vertex colour x material colour x light, at each corner.
#[inline(always)]
pub fn corner_colours(frame: &Frame, surface: Surface, material: &Material, corners: [&Vertex; 3]) -> [Vec3; 3] {
    let face = &frame.shape(surface.body).faces[surface.face as usize];
    let light = match &material.shading {
        _ if !frame.settings.light || face.is_wire() => [Vec3::ONE; 3],
        Shading::Unlit => [Vec3::ONE; 3],
        Shading::Lit => {
            let (probe, turn) = (&frame.bodies[surface.body as usize].probe, if surface.front { 1.0 } else { -1.0 });
            let shade = |normal: Vec3| probe.shade(normal * turn);
            if corners.iter().any(|corner| corner.normal == Vec3::ZERO) {
                [shade(face.plane.normal.as_vec3()); 3]
            } else {
                each(
                    corners,
                    #[inline(always)]
                    |corner| shade(corner.normal),
                )
            }
        }
        Shading::Ramp { colours, gain } => {
            let direct: f32 =
                facing_lights(frame, surface, corners[0]).map(|(facing, strength)| facing.max(0.0) * strength).sum();
            let step = ((frame.world.lighting.ambient.max_element() + direct) * gain) as usize;
            return [colours.get(step).or(colours.last()).copied().unwrap_or(material.colour); 3];
        }
    };
    each(
        [0, 1, 2],
        #[inline(always)]
        |corner| {
            let stored = (material.colour * corners[corner].colour).max(Vec3::ZERO);
            // A square root is near enough to the screen's curve.
            (light[corner] * if material.is_linear && frame.settings.light { stored.sqrt() } else { stored })
                .min(Vec3::ONE)
        },
    )
}

/// For each light, the cosine of its angle to the surface at a corner, and its strength there.
pub fn facing_lights(frame: &Frame, surface: Surface, corner: &Vertex) -> impl Iterator<Item = (f32, f32)> {
    let body = &frame.bodies[surface.body as usize];
    let plane = frame.shape(surface.body).faces[surface.face as usize].plane.pulled_back(&body.to_local).normalized();
    let normal = if surface.front { plane.normal } else { -plane.normal };
    let point = body.placement.transform.transform_point3(corner.position);
    let arriving = frame.world.lighting.lights.iter().map(move |light| light.arriving(point));
    arriving.map(move |(direction, _, colour)| (direction.dot(normal) as f32, colour.max_element()))
}
