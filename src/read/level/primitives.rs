//! The shapes that a level's objects can have. Each stands on its origin, but a sphere or a card is centred on it.

use std::f64::consts::PI;

use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3, vec2};

use super::format::{Object, Shape, plain};
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{MaterialId, Mesh, Vertex, shapes};

const SIDES: usize = 1024;

/// Texture coordinates are in metres, but a card has its texture just once.
pub fn build(shape: Shape, object: &Object, material: MaterialId) -> Result<Mesh> {
    let size = object.size.map_or(DVec3::ONE, |size| size.get());
    let sides = object.sides.unwrap_or(12);
    limits::check(sides, SIDES, "sides")?;
    if size.with_z(if shape == Shape::Card { 1.0 } else { size.z }).min_element() <= 0.0
        || sides < if shape == Shape::Stairs { 1 } else { 3 }
    {
        bail!("a shape's `size` is positive, and it has three `sides` or more");
    }
    let has_points = matches!(shape, Shape::Lathe | Shape::Prism | Shape::Polygon);
    let strays = [
        ("size", object.size.is_some() && has_points),
        ("points", object.points.is_some() && !has_points),
        ("depth", object.depth.is_some() && shape != Shape::Prism),
    ];
    if let Some((key, _)) = strays.into_iter().find(|&(_, is_stray)| is_stray) {
        bail!("this shape has no use for `{key}`");
    }
    let (radius, height) = (size.x * 0.5, size.y);
    let stretched =
        |mesh: Mesh, height: f64| mesh.transformed(&DAffine3::from_scale(DVec3::new(1.0, height, size.z / size.x)));
    let upright = |profile: &[(f64, f64)]| {
        stretched(shapes::lathe(&profile.iter().map(|&point| point.into()).collect::<Vec<_>>(), sides, material), 1.0)
    };
    Ok(match shape {
        Shape::Box => shapes::prism(
            &[(-radius, 0.0), (radius, 0.0), (radius, height), (-radius, height)].map(DVec2::from),
            size.z,
            material,
        ),
        Shape::Cylinder => upright(&[(0.0, 0.0), (radius, 0.0), (radius, height), (0.0, height)]),
        Shape::Cone => upright(&[(0.0, 0.0), (radius, 0.0), (0.0, height)]),
        Shape::Sphere => stretched(shapes::sphere(radius, sides, material), size.y / size.x),
        Shape::Arch => shapes::prism(&arch(radius, height, sides), size.z, material),
        Shape::Stairs => shapes::prism(&stairs(radius, height, sides), size.z, material),
        Shape::Lathe => {
            let mut profile: Vec<DVec2> = points::<2>(object, 2)?.into_iter().map(DVec2::from).collect();
            // From the top down, it would have less than no volume.
            if profile.windows(2).map(|step| (step[0].x + step[1].x) * (step[1].y - step[0].y)).sum::<f64>() < 0.0 {
                profile.reverse();
            }
            shapes::lathe(&profile, sides, material)
        }
        Shape::Prism => {
            let outline: Vec<DVec2> = points::<2>(object, 3)?.into_iter().map(DVec2::from).collect();
            shapes::prism(&outline, object.depth.map_or(1.0, |depth| depth.0.abs()), material)
        }
        Shape::Card => {
            let corner = |(u, v): (f32, f32)| {
                Vertex::at(dvec3(f64::from(u - 0.5) * size.x, f64::from(0.5 - v) * size.y, 0.0)).with_uv(vec2(u, v))
            };
            let mut mesh = Mesh::default();
            mesh.push([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)].map(corner), material);
            mesh
        }
        Shape::Polygon => {
            shapes::flat(&points::<3>(object, 1)?.into_iter().map(DVec3::from).collect::<Vec<_>>(), material)
        }
    })
}

fn points<const N: usize>(object: &Object, least: usize) -> Result<Vec<[f64; N]>> {
    let points: Option<Vec<[f64; N]>> =
        object.points.iter().flatten().map(|point| plain(point).try_into().ok()).collect();
    match points {
        Some(points) if points.len() >= least => limits::check(points.len(), SIDES, "points").map(|()| points),
        _ => bail!("this shape needs `points`: {least} or more, of {N} numbers each"),
    }
}

/// A block with half an ellipse taken out of its underside.
fn arch(radius: f64, height: f64, sides: usize) -> Vec<DVec2> {
    let curve =
        (1..sides).map(|side| DVec2::from_angle(PI * side as f64 / sides as f64) * dvec2(radius, height * 0.88));
    [dvec2(-radius, 0.0), dvec2(-radius, height), dvec2(radius, height), dvec2(radius, 0.0)]
        .into_iter()
        .chain(curve)
        .collect()
}

/// Steps that climb towards +X.
fn stairs(radius: f64, height: f64, steps: usize) -> Vec<DVec2> {
    let corner = |along: usize, up: usize| {
        dvec2(radius * (2.0 * along as f64 / steps as f64 - 1.0), height * up as f64 / steps as f64)
    };
    (0..steps)
        .flat_map(|step| [corner(step, step), corner(step, step + 1)])
        .chain([corner(steps, steps), corner(steps, 0)])
        .collect()
}
