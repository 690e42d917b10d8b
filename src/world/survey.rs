//! Samples a mesh's surface, to tell a level from a lone model and to find places in it.

use rayon::prelude::*;

use super::faces::Faces;
use crate::geometry::polygon;

/// Rays that ask whether there is an inside.
const PROBES: usize = 64;

/// `count` of the faces, at even steps of their summed area.
pub fn by_area(faces: &Faces, list: &[usize], count: usize) -> impl Iterator<Item = usize> {
    let sums: Vec<f64> = list
        .iter()
        .scan(0.0, |sum, &face| Some(*sum + f64::from(faces[face].area)).inspect(|&next| *sum = next))
        .collect();
    let step = sums.last().map_or(0.0, |total| total / count as f64);
    (0..count).filter_map(move |pick| list.get(sums.partition_point(|&sum| sum < (pick as f64 + 0.5) * step)).copied())
}

/// In a level, most walls face another wall.
pub fn share_facing_another(faces: &Faces, walls: &[usize]) -> f64 {
    let faces_another = |&from: &usize| {
        let (origin, normal) = (polygon::centre(&faces.ring(from)), faces[from].plane.normal);
        let clear = f64::from(faces[from].slack) * 2.0;
        walls.iter().any(|&wall| faces.hit(wall, origin, normal).is_some_and(|distance| distance > clear))
    };
    let probes: Vec<usize> = by_area(faces, walls, PROBES).collect();
    probes.into_par_iter().filter(faces_another).count() as f64 / PROBES as f64
}
