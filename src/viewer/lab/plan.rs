//! The plan: the level from above, with the eye and the planes.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles, dvec2, dvec3};

use super::panes::{FAINT, INK};
use crate::geometry::{Bounds, Plane, Ring, polygon};
use crate::scene::Camera;
use crate::teach::Canvas;
use crate::viewer::text::Typewriter;
use crate::world::World;

/// A larger level is shown for this many metres around the eye, and this many above and below it.
const EXTENT: f64 = 56.0;
const STOREY: f64 = 2.5;
const FLOOR: u32 = 0x22_2833;

#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// What is shown.
    pub region: Bounds,
    /// Pixels in a metre.
    pub scale: f64,
    size: DVec2,
}

impl Plan {
    pub fn new(world: &World, eye: DVec3, [width, height]: [usize; 2]) -> Self {
        let whole = if world.bounds().is_empty() { Bounds::around([eye]) } else { world.bounds() };
        let mut region = whole.padded((0.06 * whole.diagonal()).max(1e-6));
        if whole.contains(eye) && world.sector_count() > 0 {
            let reach = dvec3(0.5 * EXTENT, STOREY, 0.5 * EXTENT);
            region = region.intersection(Bounds { min: eye - reach, max: eye + reach });
        }
        let size = dvec2(width as f64, height as f64);
        Self { region, scale: (size * dvec2(0.9, 0.8) / region.size().xz()).min_element(), size }
    }

    pub fn pixel(&self, point: DVec3) -> DVec2 {
        (point - self.region.centre()).xz() * self.scale + 0.5 * self.size
    }

    /// The point under a pixel, half way up.
    pub fn point(&self, pixel: DVec2) -> DVec3 {
        let flat = (pixel - 0.5 * self.size) / self.scale;
        self.region.centre() + dvec3(flat.x, 0.0, flat.y)
    }

    pub fn flat(&self, ring: &[DVec3]) -> Vec<DVec2> {
        ring.iter().map(|&corner| self.pixel(corner)).collect()
    }

    /// The level's floors, and the outline of each other face in the colour that it is given.
    pub fn level(&self, canvas: &mut Canvas, world: &World, colour: impl Fn(usize) -> Option<u32>) {
        let (faces, mut near) = (&world.level.faces, Vec::new());
        faces.index().near(&self.region, |face| near.extend(faces.bounds(face).touches(&self.region).then_some(face)));
        let is_floor = |face: usize| faces[face].plane.normal.y > 0.99;
        near.iter()
            .filter(|&&face| is_floor(face))
            .for_each(|&face| canvas.fill(&self.flat(&faces.ring(face)), FLOOR, 256));
        near.sort_by_key(|&face| colour(face).is_some());
        for face in near.into_iter().filter(|&face| faces[face].plane.normal.y.abs() <= 0.99) {
            match colour(face) {
                Some(colour) => bold(canvas, &self.flat(&faces.ring(face)), colour),
                None => canvas.outline(&self.flat(&faces.ring(face)), FAINT),
            }
        }
    }

    /// The plane of the longest upright face that a line follows to within so many pixels.
    pub fn wall_along(&self, world: &World, ends: [DVec3; 2], pixels: f64) -> Option<Plane> {
        let (faces, reach, mut walls) = (&world.level.faces, pixels / self.scale, Vec::new());
        let heights = [self.region.min.y, self.region.max.y];
        let around = Bounds::around(ends.into_iter().zip(heights).map(|(end, y)| end.with_y(y))).padded(reach);
        faces.index().near(&around, |face| {
            let plane = faces[face].plane;
            let is_along = plane.normal.y.abs() < 1e-9 && ends.iter().all(|&end| plane.distance(end).abs() < reach);
            if is_along && faces.bounds(face).touches(&around) {
                walls.push((faces.bounds(face).size().xz().length(), plane));
            }
        });
        walls.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
    }

    /// The part of a plane that is shown, within the cell that it divides.
    pub fn section(&self, plane: &Plane, cell: &[Plane]) -> Option<Ring> {
        polygon::within(&polygon::section(plane, &self.region, 0.0)?, cell.iter().copied(), 0.0)
    }

    /// A plane with its number, on a tick that points to its front. One that is not upright covers an area.
    pub fn plane(
        &self,
        (canvas, typewriter): (&mut Canvas, &mut Typewriter),
        ring: &[DVec3],
        normal: DVec3,
        number: usize,
        colour: u32,
    ) {
        let (points, front) = (self.flat(ring), normal.xz());
        if normal.y.abs() > 0.01 {
            canvas.fill(&points, colour, 14);
        }
        bold(canvas, &points, colour);
        let end =
            points.iter().copied().max_by(|a, b| (a.x - 0.3 * a.y).total_cmp(&(b.x - 0.3 * b.y))).unwrap_or_default();
        let (foot, letters) =
            (end.lerp(self.pixel(polygon::centre(ring)), 0.12 * (1 + number % 3) as f64), typewriter.size as f64);
        canvas.line(foot, foot + front * 0.6 * letters, colour);
        let label = foot + front * 1.3 * letters - dvec2(0.3, 0.7) * letters;
        typewriter.write(canvas, label.to_array().map(|part| part as usize), &number.to_string(), colour);
    }

    /// The eye and its field of view. One that is off the plan is shown at its edge.
    pub fn eye(&self, canvas: &mut Canvas, camera: &Camera) {
        let (true_place, margin) = (self.pixel(camera.pose.position) - 0.5 * self.size, 10.0);
        let room = (0.5 * self.size - margin).max(DVec2::ONE);
        let place = true_place / (true_place.abs() / room).max_element().max(1.0) + 0.5 * self.size;
        let towards = |degrees: f64| -DVec2::from_angle((camera.pose.yaw + degrees).to_radians()).yx();
        let [left, right] = [0.5, -0.5].map(|side| place + towards(side * camera.fov) * 0.09 * self.size.min_element());
        canvas.fill(&[place, left, right], INK, 110);
        canvas.shade((place - 3.0).to_array().map(|part| part as usize), [7, 7], 0xff_ffff, 256);
    }
}

fn bold(canvas: &mut Canvas, points: &[DVec2], colour: u32) {
    for shift in [DVec2::ZERO, DVec2::X, DVec2::Y] {
        canvas.outline(&points.iter().map(|point| point + shift).collect::<Vec<_>>(), colour);
    }
}
