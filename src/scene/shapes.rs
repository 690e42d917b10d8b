//! Meshes of simple solids. Texture coordinates are in metres.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec2, dvec2, dvec3};

use super::ids::MaterialId;
use super::mesh::Mesh;
use super::vertex::Vertex;
use crate::geometry::{Plane, polygon};

/// The corners of a flat polygon, with a texture laid upright on it. Neighbours in one plane line up.
pub fn mapped(ring: &[DVec3]) -> impl Iterator<Item = Vertex> {
    let normal = polygon::area_vector(ring).normalize_or(DVec3::Y);
    let [right, down] = Plane { normal, offset: 0.0 }.axes();
    ring.iter().map(move |&p| Vertex::at(p).with_uv(dvec2(p.dot(right), p.dot(down)).as_vec2()))
}

/// One flat polygon.
pub fn flat(ring: &[DVec3], material: MaterialId) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.push(mapped(ring), material);
    mesh
}

/// A box around the origin.
pub fn cuboid(size: DVec3, material: MaterialId) -> Mesh {
    let (x, y) = (size.x * 0.5, size.y * 0.5);
    prism(&[dvec2(-x, -y), dvec2(x, -y), dvec2(x, y), dvec2(-x, y)], size.z, material)
}

/// An outline in the XY plane, in either winding, drawn out to `depth` along Z around the origin.
pub fn prism(outline: &[DVec2], depth: f64, material: MaterialId) -> Mesh {
    let mut front: Vec<DVec3> = outline.iter().map(|point| point.extend(depth * 0.5)).collect();
    if polygon::area_vector(&front).z < 0.0 {
        front.reverse();
    }
    let behind = |point: DVec3| point - DVec3::Z * depth;
    let mut mesh = flat(&front, material);
    mesh.push(mapped(&front.iter().rev().copied().map(behind).collect::<Vec<_>>()), material);
    for (a, b) in polygon::edges(&front) {
        mesh.push(mapped(&[a, behind(a), behind(b), b]), material);
    }
    mesh
}

/// A profile of (radius, height) points, from the bottom up, turned about the Y axis.
pub fn lathe(profile: &[DVec2], sides: usize, material: MaterialId) -> Mesh {
    let widest = profile.iter().map(|point| point.x).fold(0.0, f64::max);
    // A whole number of metres round, so that a texture meets itself.
    let girth = (TAU * widest).round().max(1.0);
    let around = |side: f64| DVec2::from_angle(TAU * side / sides as f64);
    let place = |point: DVec2, side: usize| {
        let turn = around((side % sides) as f64);
        dvec3(point.x * turn.x, point.y, -point.x * turn.y)
    };
    let mut mesh = Mesh::default();
    let mut climbed = 0.0;
    for step in profile.windows(2) {
        let (low, high) = (step[0], step[1]);
        let length = low.distance(high);
        if low.y == high.y && low.x.min(high.x) == 0.0 {
            let mut cap: Vec<DVec3> = (0..sides).map(|side| place(low.max(high), side)).collect();
            if low.x == 0.0 {
                cap.reverse();
            }
            mesh.push(mapped(&cap), material);
            continue;
        }
        for side in 0..sides {
            let middle = (side as f64 + 0.5) * girth / sides as f64;
            // Texture runs straight across each face, so that a tapered one stays a single polygon.
            let corner = |point: DVec2, edge: usize, v: f64| {
                let across = (edge as f64 - 0.5) * girth / sides as f64 * point.x / low.x.max(high.x);
                Vertex::at(place(point, side + edge)).with_uv(Vec2::new((middle + across) as f32, -v as f32))
            };
            let top = climbed + length;
            let mut corners =
                vec![corner(low, 0, climbed), corner(low, 1, climbed), corner(high, 1, top), corner(high, 0, top)];
            corners.dedup_by_key(|corner| corner.position);
            mesh.push(corners, material);
        }
        climbed += length;
    }
    mesh
}

/// A ball around the origin, with `sides` faces round its equator.
pub fn sphere(radius: f64, sides: usize, material: MaterialId) -> Mesh {
    let rings = (sides / 2).max(2);
    let point = |ring: usize| {
        let (across, along) = (PI * ring as f64 / rings as f64).sin_cos();
        dvec2(if ring == rings { 0.0 } else { across }, -along) * radius
    };
    lathe(&(0..=rings).map(point).collect::<Vec<_>>(), sides, material)
}
