//! Bakes light for the level's faces: soft shadows, coloured glass and darkened corners, in a small image for each.

use std::array::from_fn;

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::faces::Faces;
use crate::error::Result;
use crate::geometry::{Bounds, BoxIndex, Plane, polygon};
use crate::limits;
use crate::scene::{Alpha, Arrival, Light, Lighting, Mapping, Material, Shading, Texture, srgb};
use crate::world::mipmap::Image;

/// The finest distance between samples, in metres.
const SPACING: f64 = 0.25;
/// A level with more samples than this gets a coarser grid, so that baking stays short.
const SAMPLES: f64 = 130_000.0;
/// So does one in which its lights reach more samples than this, between them.
const SHADOWS: f64 = 8_000_000.0;
/// Samples along one side of a face.
const SIDE: usize = 512;
/// How far samples keep from the surface and its edges, in metres, so that they are not inside the next wall.
const CLEARANCE: f64 = 0.01;
/// The radius of a lamp in metres, and of the sun in radians. They blur the shadows.
const LAMP_RADIUS: f64 = 0.22;
const SUN_RADIUS: f64 = 0.02;
/// Walls within this many metres darken a corner, judged by this many rays.
const CORNER: f64 = 1.1;
const CORNER_RAYS: usize = 4;
/// Each sample in a block of three by three turns its rays in its own way.
const TURNS: usize = 9;
/// Light dimmer than this is not worth a shadow ray.
const FAINT: f32 = 0.02;

/// Baked light. A texel of 128 leaves a surface as it is, so light can double it.
#[derive(Default)]
pub struct Lightmaps {
    pub texels: Vec<u32>,
    of_face: Vec<Option<Lightmap>>,
}

#[derive(Clone, Copy)]
pub struct Lightmap {
    pub image: Image,
    /// Dotted with a position and 1, these give its coordinates in the image, from 0 to 1.
    axes: [DVec4; 2],
}

impl Lightmap {
    /// The coordinates of a point of its face.
    #[inline(always)]
    pub fn place(&self, point: DVec3) -> DVec2 {
        DVec2::new(self.axes[0].dot(point.extend(1.0)), self.axes[1].dot(point.extend(1.0)))
    }
}

impl Lightmaps {
    pub fn bake(faces: &Faces, materials: &[Material], lighting: &Lighting) -> Result<Self> {
        let is_lit = |&face: &usize| materials[faces[face].material.index()].takes_light() && !faces[face].is_wire;
        let space = faces.whole().padded(2.0 * CLEARANCE);
        let reach = |light: &Light| match light.reach() {
            Some((position, range)) => Bounds::around([position]).padded(range).intersection(space),
            None => space,
        };
        let reaches: Vec<Bounds> = lighting.lights.iter().map(reach).collect();
        let baker = Baker {
            faces,
            materials,
            lighting,
            lights: BoxIndex::new(&reaches),
            shadow_turns: from_fn(|turn| DVec2::from_angle(turn as f64 / TURNS as f64 * std::f64::consts::PI)),
            corner_rays: from_fn(|turn| from_fn(|ray| corner_ray(turn, ray))),
        };
        let spacing = baker.spacing((0..faces.len()).filter(is_lit), &reaches)?;
        faces.index();
        let bake = |face| is_lit(&face).then(|| baker.bake(face, spacing));
        let baked: Vec<_> = (0..faces.len()).into_par_iter().with_max_len(16).map(bake).collect();
        let mut texels = Vec::new();
        let mut append = |(image, axes): (Texture, _)| Lightmap { image: Image::append(&mut texels, &image), axes };
        let of_face = baked.into_iter().map(|baked| baked.map(&mut append)).collect();
        Ok(Self { texels, of_face })
    }

    /// The light at coordinates in one of the maps, mixed from the four texels around them.
    pub fn light(&self, image: &Image, place: Vec2) -> Vec3 {
        let size = Vec2::from(image.size.map(f32::from));
        let place = (place * size - 0.5).max(Vec2::ZERO).min(size - 1.0);
        let first = image.first as usize + place.y as usize * image.stride() + place.x as usize;
        let [a, b, c, d] =
            [0, 1, image.stride(), image.stride() + 1].map(|step| Texture::colour(self.texels[first + step]));
        a.lerp(b, place.x.fract()).lerp(c.lerp(d, place.x.fract()), place.y.fract()) * (255.0 / 128.0)
    }

    #[inline]
    pub fn of(&self, face: usize) -> Option<&Lightmap> {
        self.of_face.get(face)?.as_ref()
    }
}

/// For each light, by its number as far as there is room, the face that last stood in its way.
type Blockers = [Option<usize>; 32];

struct Baker<'a> {
    faces: &'a Faces,
    materials: &'a [Material],
    lighting: &'a Lighting,
    /// Where each light reaches.
    lights: BoxIndex,
    /// For each turn: how the shadow rays are rotated about the light, and the corner rays, with Z as the normal.
    shadow_turns: [DVec2; TURNS],
    corner_rays: [[DVec3; CORNER_RAYS]; TURNS],
}

/// A golden spiral over the disc, lifted to the hemisphere.
fn corner_ray(turn: usize, ray: usize) -> DVec3 {
    let share = (ray as f64 + turn as f64 / TURNS as f64 + 0.05) / CORNER_RAYS as f64;
    let disc = DVec2::from_angle(share * (TURNS * CORNER_RAYS) as f64 * 2.399_963) * share.sqrt();
    disc.extend((1.0 - share).sqrt())
}

impl Baker<'_> {
    /// The distance between samples that keeps baking short.
    fn spacing(&self, lit: impl Iterator<Item = usize>, reaches: &[Bounds]) -> Result<f64> {
        let (faces, mut area, mut shone_on, mut pairs) = (self.faces, 0.0, 0.0, 0);
        for face in lit {
            let (bounds, own) = (faces.bounds(face), f64::from(faces[face].area));
            area += own;
            self.lights.near(&bounds, |light| {
                if reaches[light].touches(&bounds) {
                    shone_on += own.min(reaches[light].size().max_element().powi(2));
                    pairs += 1;
                }
            });
            limits::check(pairs, limits::LIT_FACES, "pairs of a face and a light that reaches it")?;
        }
        Ok((area / SAMPLES).max(shone_on / SHADOWS).sqrt().max(SPACING))
    }

    fn bake(&self, face: usize, spacing: f64) -> (Texture, [DVec4; 2]) {
        let faces = self.faces;
        let (ring, plane) = (faces.ring(face), faces[face].plane);
        // The grid depends on the plane alone, so neighbours in one plane share their samples and show no seam.
        let [across, down] = plane.axes();
        let flat = Bounds::around(ring.iter().map(|corner| DVec3::new(corner.dot(across), corner.dot(down), 0.0)));
        let spacing = spacing.max(flat.size().max_element() / SIDE as f64);
        let (first, last) =
            ((flat.min.truncate() / spacing + 1e-6).floor(), (flat.max.truncate() / spacing - 1e-6).ceil());
        let size = (last - first).max(DVec2::ZERO) + 1.0;

        let edges: Vec<Plane> = polygon::edge_planes(&ring, plane.normal).collect();
        let centre = polygon::centre(&ring);
        let (width, height) = (size.x as usize, size.y as usize);
        let (mut light, mut shining, mut blockers) =
            (Vec::with_capacity(width * height), Vec::new(), Blockers::default());
        for y in 0..height {
            let cells = (0..width).map(|x| first + DVec2::new(x as f64, y as f64));
            let point = |cell: DVec2| (across * cell.x + down * cell.y) * spacing + plane.normal * plane.offset;
            let row: SmallVec<[DVec3; 16]> =
                cells.clone().map(|cell| pull_inside(point(cell), &edges, centre) + plane.normal * CLEARANCE).collect();
            self.find_lights(&row, &plane, &mut shining);
            for (cell, inside) in cells.zip(row) {
                let turn = ((cell.x as i64).rem_euclid(3) * 3 + (cell.y as i64).rem_euclid(3)) as usize;
                let direct = self.direct(inside, plane.normal, turn, &shining, &mut blockers);
                light.push([direct, self.ambient(inside, [across, down, plane.normal], turn)]);
            }
        }

        let tint = self.tint(face);
        let image = Texture::from_fn("", width, height, |x, y| {
            // The nine neighbours between them cast every corner ray once.
            let around = |at: usize, length: usize| at.saturating_sub(1)..(at + 2).min(length);
            let neighbours = || around(y, height).flat_map(|y| around(x, width).map(move |x| y * width + x));
            let [direct, ambient] =
                [0, 1].map(|part| neighbours().map(|at| light[at][part]).sum::<Vec3>() / neighbours().count() as f32);
            Texture::texel(soften(direct.lerp(light[y * width + x][0], 0.6) + ambient) * tint * (128.0 / 255.0))
        });
        let axis = |direction: DVec3, first: f64, size: f64| (direction / spacing).extend(0.5 - first) / size;
        (image, [axis(across, first.x, size.x), axis(down, first.y, size.y)])
    }

    /// The face's own colour, if it is to be baked in. That saves the quick shader a multiplication.
    fn tint(&self, face: usize) -> Vec3 {
        let (material, shape) = (&self.materials[self.faces[face].material.index()], &self.faces.shape);
        let colour = material.colour * shape.vertices.colour(shape.corners(face)[0]).truncate();
        match material.shading {
            Shading::Lit if material.is_linear => srgb::encode(colour),
            Shading::Lit => colour,
            _ => Vec3::ONE,
        }
    }

    /// The lights that may shine on some samples of a plane.
    fn find_lights(&self, samples: &[DVec3], plane: &Plane, found: &mut Vec<usize>) {
        let around = Bounds::around(samples.iter().copied());
        let reaches =
            |(position, range): (DVec3, f64)| plane.distance(position) > 0.0 && around.distance(position) < range;
        found.clear();
        self.lights.near(&around, |light| {
            if self.lighting.lights[light].reach().is_none_or(reaches) {
                found.push(light);
            }
        });
    }

    fn direct(&self, point: DVec3, normal: DVec3, turn: usize, lights: &[usize], blockers: &mut Blockers) -> Vec3 {
        let (mut total, start) = (Vec3::ZERO, self.shadow_turns[turn]);
        for &light in lights {
            let Arrival { direction, distance, colour } = self.lighting.lights[light].arriving(point);
            let facing = direction.dot(normal) as f32;
            // Light that grazes a wall still shows on it, as the light that a room throws back would.
            let colour =
                colour * if distance.is_finite() { 0.3 * (8.0 * facing).min(1.0) + 0.7 * facing } else { facing };
            if colour.max_element() < FAINT {
                continue;
            }
            let blur = if distance.is_finite() { LAMP_RADIUS / distance.max(LAMP_RADIUS) } else { SUN_RADIUS };
            let (u, v) = direction.any_orthonormal_pair();
            let slot = light % blockers.len();
            let blocker = &mut blockers[slot];
            let mut pass = |turn: DVec2| {
                let offset = start.rotate(turn) * blur;
                let direction = (direction + u * offset.x + v * offset.y).normalize();
                transmitted(self.faces, self.materials, point, direction, distance, blocker)
            };
            // Two opposite rays agree everywhere but at a shadow's edge.
            let (one, other) = (pass(DVec2::X), pass(-DVec2::X));
            let more = [DVec2::Y, -DVec2::Y, DVec2::splat(0.4), DVec2::splat(-0.4)];
            total += colour
                * if one == other { one } else { (one + other + more.into_iter().map(pass).sum::<Vec3>()) / 6.0 };
        }
        total
    }

    fn ambient(&self, point: DVec3, [u, v, normal]: [DVec3; 3], turn: usize) -> Vec3 {
        let open = self.corner_rays[turn].iter().map(|ray| {
            let direction = u * ray.x + v * ray.y + normal * ray.z;
            let mut free = CORNER;
            self.faces.cast(point, direction, CORNER, |_, distance| {
                free = distance;
                Some(free)
            });
            free / CORNER
        });
        let open = open.sum::<f64>() as f32 / CORNER_RAYS as f32;
        self.lighting.ambient * open * open * (1.0 + 0.15 * normal.y as f32 + 0.08 * normal.x.abs() as f32)
    }
}

/// What is left of white light from a lamp at this distance: none behind a wall, and tinted behind glass.
///
/// The `blocker` of one ray most often stops the next too, so it is tried first, and kept up to date.
pub fn transmitted(
    faces: &Faces,
    materials: &[Material],
    point: DVec3,
    direction: DVec3,
    distance: f64,
    blocker: &mut Option<usize>,
) -> Vec3 {
    let (is_sun, reach) = (distance.is_infinite(), distance - LAMP_RADIUS);
    if !is_sun && blocker.and_then(|face| faces.hit(face, point, direction)).is_some_and(|hit| hit < reach) {
        return Vec3::ZERO;
    }
    let (mut left, mut is_blocked) = (Vec3::ONE, false);
    faces.cast(point, direction, reach, |face, distance| {
        let material = &materials[faces[face].material.index()];
        match material.alpha {
            Alpha::Add => {}
            _ if material.is_glass() => left *= Vec3::ONE.lerp(material.colour, (2.0 * material.opacity).min(1.0)),
            Alpha::Opaque if material.mapping == Mapping::Sky || material.casts_shadow() => {
                is_blocked = material.casts_shadow();
                *blocker = Some(face).filter(|_| is_blocked);
                // Any wall stops a lamp. For the sun it must be the nearest thing, since it might be past the sky.
                return Some(if is_blocked && !is_sun { -1.0 } else { distance });
            }
            _ => {}
        }
        None
    });
    if is_blocked { Vec3::ZERO } else { left }
}

/// Moves a grid point that falls outside its face to just inside.
fn pull_inside(mut point: DVec3, edges: &[Plane], centre: DVec3) -> DVec3 {
    for edge in edges {
        point += edge.normal * (CLEARANCE.min(edge.distance(centre)) - edge.distance(point)).max(0.0);
    }
    // At a sharp corner, one edge pushes it past the other.
    let outside =
        edges.iter().map(|edge| edge.crossing(centre, point - centre)).filter(|share| (0.0..1.0).contains(share));
    centre.lerp(point, outside.fold(1.0, |least, share| f64::min(least, share * 0.98)))
}

/// Bends light above 1 towards the most that a texel holds, keeping its hue.
fn soften(light: Vec3) -> Vec3 {
    let peak = light.max_element();
    if peak <= 1.0 { light } else { light * (2.0 - 1.0 / peak) / peak }
}
