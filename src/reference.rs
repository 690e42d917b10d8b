//! The reference: a ray through each pixel's centre, cast at the uncut faces. It only measures.
//!
//! It knows nothing of trees, portals, projection or scan conversion. From the renderer it takes only the list of
//! surfaces that each pixel was painted with. The pixel is wrong if the ray misses one of them, meets them in another
//! order, or meets something else before the last.
//!
//! Two kinds of tie are not errors. A centre within [`EDGE`] of a polygon's edge, or of the line where two cross, may
//! show either side of it. Where one surface is met in the plane of another, to the tolerance for coplanar faces,
//! either may come first.

use glam::{DAffine3, DQuat, DVec3, dvec3};
use smallvec::SmallVec;

use crate::error::Result;
use crate::geometry::{BoxIndex, polygon};
use crate::render::frame::Frame;
use crate::render::trim::Strokes;
use crate::render::{Renderer, Settings, check_view};
use crate::scene::{Alpha, Camera, Mapping};
use crate::world::shape::Shape;
use crate::world::{Placement, World};

/// Pixels.
const EDGE: f64 = 1e-3;

/// The faces that one pixel was painted with, far to near, from the last opaque one on.
type Layers = SmallVec<[u32; 4]>;

/// Finds the wrong pixels of frames. Like a [`Renderer`], it holds only working memory.
#[derive(Default)]
pub struct Reference {
    renderer: Renderer,
    verdicts: Vec<Verdict>,
}

/// What came of one pixel. The next order often shows the same one face there, and then needs no ray.
#[derive(Clone, Copy, Default)]
struct Verdict {
    /// The face or the lack of one, unless there were several layers.
    of: Option<Option<u32>>,
    is_wrong: bool,
}

impl Reference {
    /// For each of the settings, whether each pixel of its frame is wrong. All are taken at the first one's time.
    ///
    /// # Errors
    /// As for [`Renderer::render`].
    pub fn wrong_pixels(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &[Settings],
        [width, height]: [usize; 2],
    ) -> Result<Vec<Vec<bool>>> {
        let time = settings.first().map_or(0.0, |first| first.time);
        check_view(camera, time, [width, height])?;
        self.verdicts.clear();
        self.verdicts.resize(width * height, Verdict::default());
        let caster = Caster::new(world, camera, time, [width, height]);
        let mut judge = |settings: &Settings| {
            let settings = Settings { time, ..*settings };
            self.renderer.render_with(
                world,
                camera,
                &settings,
                &mut self.verdicts,
                width,
                |_, frame, strokes, rows| caster.judge_tile(frame, strokes, rows),
            )?;
            Ok(self.verdicts.iter().map(|verdict| verdict.is_wrong).collect())
        };
        settings.iter().map(&mut judge).collect()
    }
}

struct Caster<'a> {
    world: &'a World,
    time: f64,
    eye: DVec3,
    rotation: DQuat,
    /// In the viewer's frame, towards the top left pixel's centre. A pixel is 1 across.
    first_ray: DVec3,
    /// [`EDGE`] in radians.
    edge: f64,
    bodies: Vec<Body<'a>>,
    index: BoxIndex,
}

struct Body<'a> {
    shape: &'a Shape,
    to_local: DAffine3,
    first_id: u32,
}

/// A ray in one body's own space.
struct Ray {
    origin: DVec3,
    /// As long as a metre of the world's ray.
    step: DVec3,
    /// The distance to the near plane.
    start: f64,
}

#[derive(Clone, Copy)]
struct Hit {
    distance: f64,
    /// How far off the face's plane a metre along the ray leads.
    steepness: f64,
    slack: f64,
    /// How the distance changes if the ray turns by [`EDGE`] along each axis.
    drift: DVec3,
    /// It is clear of the face's edges and of the near plane.
    is_sure: bool,
    effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// A hole in a cutout.
    None,
    Tints,
    Hides,
}

impl Hit {
    fn is_clearly_before(&self, other: &Self) -> bool {
        let gap = other.distance - self.distance - self.drift.distance(other.drift);
        gap * self.steepness.min(other.steepness) > 2.0 * self.slack.max(other.slack)
    }
}

impl<'a> Caster<'a> {
    fn new(world: &'a World, camera: &Camera, time: f64, [width, height]: [usize; 2]) -> Self {
        let (mut bodies, mut boxes) = (Vec::new(), Vec::new());
        world.place(time, camera, width, &mut Vec::new(), |Placement { shape, transform, first_id, .. }| {
            let shape = &world.shapes[shape];
            if shape.faces.len() > 0 {
                shape.index();
                boxes.push(shape.faces.whole().transformed(&transform));
                bodies.push(Body { shape, to_local: transform.inverse(), first_id });
            }
        });
        Self {
            world,
            time,
            eye: camera.pose.position,
            rotation: camera.pose.rotation(),
            first_ray: dvec3(
                0.5 - width as f64 * (0.5 + camera.shift),
                height as f64 * 0.5 - 0.5,
                -camera.focal_length(width),
            ),
            edge: EDGE / camera.focal_length(width),
            bodies,
            index: BoxIndex::new(&boxes),
        }
    }

    fn judge_tile(&self, frame: &Frame, strokes: &Strokes, rows: &mut [&mut [Verdict]]) {
        let tile = strokes.tile;
        let mut painted = vec![Layers::new(); tile.width() * tile.height()];
        strokes.for_each_pixel(|surface, x, y| {
            let layers = &mut painted[y * tile.width() + x];
            layers.truncate(if surface.opaque { 0 } else { usize::MAX });
            layers.push(frame.id(surface));
        });
        for (y, (row, painted)) in (tile.top..).zip(rows.iter_mut().zip(painted.chunks(tile.width()))) {
            for (x, (verdict, layers)) in (tile.left..).zip(row.iter_mut().zip(painted)) {
                let of = (layers.len() <= 1).then(|| layers.first().copied());
                if of.is_none() || of != verdict.of {
                    let ray = (self.first_ray + dvec3(x.into(), (-y).into(), 0.0)).normalize();
                    *verdict =
                        Verdict { of, is_wrong: !self.agrees(self.rotation * ray, self.world.near / -ray.z, layers) };
                }
            }
        }
    }

    fn agrees(&self, direction: DVec3, start: f64, painted: &[u32]) -> bool {
        let ray_in = |body: &Body| Ray {
            origin: body.to_local.transform_point3(self.eye),
            step: body.to_local.transform_vector3(direction),
            start,
        };
        let (mut last, mut shown): (Option<Hit>, _) = (None, painted);
        for (layer, &id) in painted.iter().enumerate().rev() {
            let body = &self.bodies[self.bodies.partition_point(|body| body.first_id <= id) - 1];
            let face = (id - body.first_id) as usize;
            // A line has no width for a ray to meet.
            if body.shape.faces[face].is_wire() {
                continue;
            }
            match self.hit(body, face, &ray_in(body), f64::INFINITY) {
                Some(hit) if hit.effect == Effect::None => {}
                Some(hit) if !last.is_some_and(|last| hit.is_clearly_before(&last)) => last = Some(hit),
                _ => return false,
            }
            if last.is_some_and(|last| last.effect == Effect::Hides) {
                shown = &painted[layer..];
                break;
            }
        }

        // What lies behind the surface that ends the pixel does not matter.
        let end = last.filter(|last| last.effect == Effect::Hides);

        let mut reach = end.map_or(f64::INFINITY, |end| end.distance);
        self.index.along(self.eye, direction, reach, |body| {
            let (body, ray) = (&self.bodies[body], ray_in(&self.bodies[body]));
            let (unit, scale) = ray.step.normalize_and_length();
            body.shape.index().along(ray.origin, unit, reach * scale, |face| {
                let hit = (!shown.contains(&(body.first_id + face as u32)))
                    .then(|| self.hit(body, face, &ray, reach))
                    .flatten();
                if hit.is_some_and(|hit| {
                    hit.is_sure && hit.effect != Effect::None && end.is_none_or(|end| hit.is_clearly_before(&end))
                }) {
                    reach = -1.0;
                }
                reach * scale
            });
            reach
        });
        reach >= 0.0
    }

    /// Where the ray meets a face before `reach`, or comes within a tie of it.
    #[inline]
    fn hit(&self, body: &Body, index: usize, ray: &Ray, reach: f64) -> Option<Hit> {
        let (faces, face) = (&body.shape.faces, &body.shape.faces[index]);
        let (height, closing) = (face.plane.distance(ray.origin), -face.plane.normal.dot(ray.step));
        let distance = height / closing;
        if face.is_wire() || !(height > 0.0 || face.two_sided) || !(distance > 0.5 * ray.start && distance <= reach) {
            return None;
        }
        let mut is_sure = distance > 2.0 * ray.start;
        for (from, to) in polygon::edges(&faces.ring(index)) {
            // The plane through the eye and this edge, facing in.
            let inward = (to - from).cross(from - ray.origin) * height.signum();
            let inside = inward.dot(ray.step);
            let is_tie = inside * inside <= self.edge * self.edge * inward.length_squared() * ray.step.length_squared();
            if inside < 0.0 && !is_tie {
                return None;
            }
            is_sure &= !is_tie || inward == DVec3::ZERO;
        }
        let which = self.world.material_at(face.material, self.time);
        let material = &self.world.materials[which];
        let effect = match (material.alpha, self.world.mipmap(which)) {
            _ if face.opaque => Effect::Hides,
            (Alpha::Cutout(cutoff), Some(mipmap)) if material.mapping == Mapping::Surface => {
                let corners = faces.basis(index);
                let weights = polygon::weights(corners.map(|corner| corner.position), ray.origin + ray.step * distance);
                let uv = corners[0].uv * weights.x + corners[1].uv * weights.y + corners[2].uv * weights.z;
                if mipmap.alpha(uv.to_array()) * material.opacity >= cutoff { Effect::Hides } else { Effect::None }
            }
            (Alpha::Opaque, _) => Effect::Hides,
            _ => Effect::Tints,
        };
        let drift = face.plane.pulled_back(&body.to_local).normal * (self.edge * distance / closing);
        Some(Hit { distance, drift, steepness: closing.abs(), slack: f64::from(face.slack), is_sure, effect })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn it_finds_errors_when_the_exact_order_is_broken_on_purpose() {
        let mut world = World::new(Scene::load("planks").unwrap()).unwrap();
        let camera = world.opening_view(1.0, 0.0);
        let wrong = |world: &World| {
            let marks = Reference::default().wrong_pixels(world, &camera, &[Settings::default()], [120, 120]).unwrap();
            marks[0].iter().filter(|&&wrong| wrong).count()
        };
        assert_eq!(wrong(&world), 0);
        world.shapes[0].tree.nodes.iter_mut().for_each(|node| node.children.reverse());
        assert!(wrong(&world) > 100);
        world.shapes[0].tree.nodes.clear();
        assert!(wrong(&world) > 100, "a hole is an error too");
    }
}
