//! Follows a ray from each live light to a point that was painted.

use glam::{DVec3, dvec3};

use super::rays::Rays;
use super::targets::Target;
use crate::geometry::{Plane, polygon, tolerance};
use crate::render::frame::Frame;
use crate::scene::Light;
use crate::world::rays::Meeting;

/// Within this many times [`Rays::edge`] of a shadow's edge, a sample is on it. A cutout's edge needs that many.
const EDGES: f64 = 30.0;
/// A light that meets a face at less than this sine gives it too little to tell.
const GRAZING: f64 = 1e-3;

/// Whether the lights that reach a face where a ray meets it are those that it was painted with.
pub fn agree(frame: &Frame, rays: &Rays, target: &Target, ray: DVec3, is_painted_with: impl Fn(usize) -> bool) -> bool {
    let lights = &frame.bodies.snapshot.lights;
    let body = frame.bodies.get(target.id.0);
    if lights.is_empty()
        || !frame.settings.light
        || !frame.material(body.shape.material(target.id.1 as usize)).1.takes_light()
    {
        return true;
    }
    let to_world = rays.to_viewer.inverse();
    let plane = target.plane.transformed(&to_world);
    let slack = tolerance::coplanar(&polygon::bounds(&body.ring_in_world(target.id.1 as usize)));
    let around = [
        (0.0, 0.0),
        (1.0, 1.0),
        (-1.0, 1.0),
        (1.0, -1.0),
        (-1.0, -1.0),
        (1.0, 0.0),
        (-1.0, 0.0),
        (0.0, 1.0),
        (0.0, -1.0),
    ];
    lights.iter().enumerate().all(|(index, light)| {
        around.into_iter().any(|(x, y)| {
            let ray = ray + dvec3(x, y, 0.0) * (EDGES * rays.edge);
            let point = to_world.transform_point3(ray * target.plane.crossing(DVec3::ZERO, ray));
            reaches(frame, light, point, &plane, slack).is_none_or(|is_lit| is_lit == is_painted_with(index))
        })
    })
}

/// `None` where it would give no light in any case.
fn reaches(frame: &Frame, light: &Light, point: DVec3, plane: &Plane, slack: f64) -> Option<bool> {
    let (lamp, range) = frame.world.rays_of(light);
    let (direction, distance) = (point - lamp).normalize_and_length();
    if distance >= range || plane.distance(lamp) < GRAZING * distance {
        return None;
    }
    let blocks = |meeting: &Meeting| {
        let body = frame.bodies.get(meeting.body);
        let (_, material) = frame.material(body.shape.material(meeting.face));
        let is_mixed = frame.settings.filter.mixes_texels(material.is_crisp);
        material.casts_shadow()
            && plane.distances(&body.ring_in_world(meeting.face)).1 > slack
            && frame.bodies.shows(meeting, lamp + direction * meeting.distance, frame.settings.time, is_mixed)
    };
    Some(frame.bodies.first_met(lamp, direction, distance, blocks).is_none())
}
