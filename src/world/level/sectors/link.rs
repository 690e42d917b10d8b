//! Links a level's named sectors, and checks that culling by them cannot lose anything.
//!
//! Where it could, the sector is made to show more, and a warning names it.

use glam::DVec3;
use rayon::prelude::*;

use super::room::{Opening, Room};
use super::rooms::{Kind, Sectors};
use super::shell::{Place, Shell};
use crate::geometry::{BoxIndex, Location, Plane, Ring, polygon, tolerance};
use crate::scene::Scene;
use crate::skipped::Skipped;
use crate::world::level::faces::Faces;
use crate::world::level::faces::Group;

/// How far from a surface its surroundings are sampled, as a share of its width.
const STEP: f64 = 0.02;
/// This many of a shell's six votes say that a point is inside.
const MAJORITY: usize = 4;
/// Each portal is checked against the others. A sector with more than this is taken to leak, which is always safe.
const CHECKED: usize = 2048;

/// The sectors, if the level has any with portals between them, and what is wrong with them.
pub fn link(scene: &Scene, faces: &Faces, groups: &[Group], near: f64) -> (Option<Sectors>, Vec<String>) {
    if scene.portals.is_empty() {
        return (None, Vec::new());
    }
    let own =
        |(index, group): (usize, &Group)| Room { bounds: group.bounds, units: vec![index as u32], ..Room::default() };
    let mut rooms: Vec<Room> = groups[..scene.sectors.len()].iter().enumerate().map(own).collect();
    for portal in &scene.portals {
        let room = &mut rooms[portal.from];
        room.bounds = room.bounds.union(polygon::bounds(&portal.corners));
        room.openings.extend(flat_parts(&portal.corners).into_iter().filter_map(|ring| {
            let (plane, to) = (polygon::plane(&ring)?, portal.to as u32);
            Some(Opening { plane, two_way: false, sliver: false, to, ring, doors: Box::default() })
        }));
    }
    let shells: Vec<Shell> =
        rooms.par_iter().zip(groups).map(|(room, group)| Shell::new(faces, group.faces.clone(), room)).collect();
    rooms.par_iter_mut().zip(&shells).zip(groups).for_each(|((room, shell), group)| {
        if scene.sealed {
            return;
        }
        if room.openings.len() > CHECKED {
            room.openings.iter_mut().for_each(|opening| opening.two_way = true);
            room.leaks = true;
        } else {
            orient_openings(room, shell, faces);
            room.leaks = leaks(room, shell, faces, group);
        }
    });
    let index = BoxIndex::new(&rooms.iter().map(|room| room.bounds).collect::<Vec<_>>());

    // A fixed object shows from every sector whose box it touches. Another sector's faces must really reach in.
    let guests = |(unit, group): (usize, &Group)| {
        let (mut hosts, bounds) = (Vec::new(), group.bounds.padded(tolerance::MAX_COPLANAR));
        let is_object = unit >= scene.sectors.len();
        if !group.faces.is_empty() && (is_object || !scene.sealed) {
            index.near(&bounds, |host| {
                let room = &rooms[host];
                if host != unit
                    && room.bounds.touches(&bounds)
                    && (is_object || !room.leaks && reaches_into(group, room, &shells[host], faces))
                {
                    hosts.push((host, unit as u32));
                }
            });
        }
        hosts
    };
    for (host, unit) in groups.par_iter().enumerate().flat_map_iter(guests).collect::<Vec<_>>() {
        rooms[host].units.push(unit);
    }
    let warnings = problems(scene, &rooms);
    let reach = near * tolerance::NEAR_REACH;
    (Some(Sectors { rooms, reach, kind: Kind::Named { index, shells } }), warnings)
}

fn flat_parts(corners: &[DVec3]) -> Vec<Ring> {
    let thickness = tolerance::cut(&polygon::bounds(corners));
    let flat = |plane: Plane| {
        Location::of(plane.distances(corners), thickness) == Location::On && polygon::is_convex(corners, plane.normal)
    };
    if corners.len() >= 3 && polygon::plane(corners).is_some_and(flat) {
        return vec![Ring::from_slice(corners)];
    }
    polygon::triangulate(corners)
        .iter()
        .map(|triangle| triangle.iter().map(|&corner| corners[corner]).collect())
        .collect()
}

/// A short way off a polygon: far enough to clear rounding, near enough to stay in the same space.
fn step(ring: &[DVec3]) -> f64 {
    let width = polygon::area_vector(ring).length() / polygon::bounds(ring).diagonal();
    (STEP * width).min(8.0 * tolerance::MAX_COPLANAR)
}

/// The shell's votes for the space just in front of an opening, and just behind it.
fn votes_around(opening: &Opening, room: &Room, shell: &Shell, faces: &Faces) -> [usize; 2] {
    let (centre, off) = (polygon::centre(&opening.ring), opening.plane.normal * step(&opening.ring));
    [centre + off, centre - off].map(|point| shell.votes(faces, room, point))
}

/// A portal's winding says nothing, so look on which side its sector lies. In any doubt it works from both.
fn orient_openings(room: &mut Room, shell: &Shell, faces: &Faces) {
    for index in 0..room.openings.len() {
        let [front, back] = votes_around(&room.openings[index], room, shell, faces);
        let opening = &mut room.openings[index];
        opening.two_way = front.abs_diff(back) < MAJORITY || front.min(back) > 1;
        if back > front {
            opening.plane = opening.plane.flipped();
            opening.ring.reverse();
        }
    }
}

/// A hole or a pane is bordered by edges, so aim a ray just past each one and see whether it gets out.
fn leaks(room: &Room, shell: &Shell, faces: &Faces, group: &Group) -> bool {
    let gap = 2.0 * tolerance::coplanar(&room.bounds);
    let escapes_past = |ring: &[DVec3], normal: DVec3| {
        let step = step(ring);
        polygon::edges(ring).any(|(from, to)| {
            let (middle, out) = (from.lerp(to, 0.493), (to - from).cross(normal).normalize_or_zero());
            [normal, -normal].into_iter().any(|side| {
                let origin = middle + (side - out) * step;
                let direction = (middle + out * gap - origin).normalize_or(DVec3::Y);
                room.bounds.contains(origin)
                    && shell.lets_out(faces, room, origin, direction)
                    && shell.votes(faces, room, origin) >= MAJORITY
            })
        })
    };
    let mut solid = group.faces.clone().filter(|&face| !faces[face].is_wire);
    // A portal with the sector on neither side belongs to one that is too open to have an inside.
    let stranded = |opening: &Opening| opening.two_way && votes_around(opening, room, shell, faces)[0] < 2;
    solid.any(|face| escapes_past(&faces.ring(face), faces[face].plane.normal))
        || room.openings.iter().any(|opening| stranded(opening) || escapes_past(&opening.ring, opening.plane.normal))
}

/// Whether the space in front of a face, at its middle or near a corner, belongs to another sector.
fn reaches_into(group: &Group, room: &Room, shell: &Shell, faces: &Faces) -> bool {
    group.faces.clone().filter(|&face| faces.bounds(face).touches(&room.bounds)).any(|face| {
        let ring = faces.ring(face);
        let (centre, off) = (polygon::centre(&ring), faces[face].plane.normal * step(&ring));
        ring.iter().map(|corner| corner.lerp(centre, STEP)).chain([centre]).any(|point| {
            room.bounds.contains(point + off) && shell.place(faces, room, point + off, 0.0) == Place::Inside
        })
    })
}

fn problems(scene: &Scene, rooms: &[Room]) -> Vec<String> {
    let name = |sector: usize| scene.sectors[sector].name.as_str();
    let (mut lone, mut leaking) = (Skipped::default(), Skipped::default());
    scene.one_way_portals().into_iter().for_each(|(from, to)| lone.add(&format!("{} to {}", name(from), name(to))));
    (0..rooms.len()).filter(|&room| rooms[room].leaks).for_each(|room| leaking.add(name(room)));
    let lone = lone.warning("portals with no partner leading back");
    lone.into_iter().chain(leaking.warning("sectors that may leak, and so cull nothing where they show")).collect()
}
