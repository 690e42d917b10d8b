//! Divides each draw's samples between a live light and its shadows, with no depth map.
//!
//! ```text
//!        lamp *                From the lamp, take a view whose screen is the draw's own face.
//!            /|\               Whatever covers a sample in that view casts its shadow on it.
//!           / ## \             The samples that are left to the background are lit.
//!     ...__/_::::_\__...
//! ```
//!
//! That view needs only what any other does: the BSP walk, the sweep and the coverage bits.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::{DAffine3, DVec2, DVec3};

use super::draws::{Draw, DrawList};
use super::region::Region;
use super::tile::Passes;
use crate::geometry::{Plane, Ring, polygon, tolerance};
use crate::render::frame::Frame;
use crate::render::gates::plane_of;
use crate::render::rect::Rect;
use crate::render::view::Outline;
use crate::scene::Light;
use crate::world::bodies::{BodyId, Surface};

#[derive(Default)]
pub struct Shadows {
    passes: Passes,
    /// The samples in question, and then those of them that are lit.
    region: Region,
    /// The moving bodies that are within the light's reach.
    casters: Vec<(BodyId, Rect)>,
    before: Vec<Draw>,
    outline: Outline,
}

/// Where a light's rays start, and how far they reach.
#[derive(Clone, Copy)]
struct Lamp {
    position: DVec3,
    range: f64,
}

impl Shadows {
    #[simd]
    pub fn divide<S: Simd>(&mut self, simd: S, frame: &Frame, draws: &mut DrawList) {
        let frustum = frame.view.frustum(draws.window);
        for (number, light) in (0..).zip(&frame.bodies.snapshot.lights) {
            let lamp = Lamp::of(frame, light);
            if frustum.iter().any(|plane| plane.distance(lamp.position) <= -lamp.range) {
                continue;
            }
            let is_near = |&&(body, _): &&_| frame.bodies.get(body).bounds().distance(lamp.position) < lamp.range;
            self.casters.clear();
            self.casters.extend(frame.all_moving.iter().filter(is_near));

            let mut before = std::mem::replace(&mut draws.draws, std::mem::take(&mut self.before));
            for draw in before.drain(..) {
                match self.find_lit(simd, frame, lamp, draws, &draw) {
                    true => draws.push_divided(simd, draw, &self.region, number),
                    false => draws.draws.push(draw),
                }
            }
            self.before = before;
        }
    }

    /// Leaves a draw's lit samples in the region, and returns whether it has any.
    #[inline(always)]
    fn find_lit<S: Simd>(&mut self, simd: S, frame: &Frame, lamp: Lamp, draws: &DrawList, draw: &Draw) -> bool {
        let takes_light = |_: &Surface| frame.material(draw.basis.material).1.takes_light() && !draw.basis.is_wire();
        let Some((plane, ring, slack)) = draw.surface.filter(takes_light).and_then(|surface| lamp.pool(frame, surface))
        else {
            return false;
        };
        let in_pool = frame.view.projector(&DAffine3::IDENTITY).project(&ring, &mut self.outline);
        self.region.start(draws.tile);
        self.region.add(simd, draws, draw, in_pool);
        if self.region.blocks.is_empty() {
            return false;
        }

        // The less of the face there is, the less of the tree the lamp's view has to visit.
        let margin = 1 + frame.settings.samples as i32;
        let receiver = polygon::within(&ring, frame.view.frustum(self.region.rect.padded(margin)), 0.0).unwrap_or(ring);
        let view = frame.view.of_shadows_on(&plane, slack, lamp.position, frame.world.near);
        let from_lamp = Frame { receiver: Some(&receiver), moving: &self.casters, ..frame.seen_from(view) };
        self.passes.find_within(&from_lamp, &self.region);

        let seen = &self.passes.draws;
        self.region.start(draws.tile);
        if let Some(background) = seen.draws.first().filter(|draw| draw.surface.is_none()) {
            self.region.add(simd, seen, background, draws.tile);
        }
        !self.region.blocks.is_empty()
    }
}

impl Lamp {
    fn of(frame: &Frame, light: &Light) -> Self {
        let (position, range) = frame.world.rays_of(light);
        Self { position, range }
    }

    /// A surface's plane, the part of it that the light may reach, and how thick that plane is.
    fn pool(self, frame: &Frame, surface: Surface) -> Option<(Plane, Ring, f64)> {
        let plane = plane_of(frame, surface)?;
        let height = plane.distance(self.position);
        if height <= 0.0 || height >= self.range {
            return None;
        }
        let ring = frame.bodies.get(surface.body).ring_in_world(surface.face as usize);
        let bounds = polygon::bounds(&ring);
        if bounds.distance(self.position) >= self.range {
            return None;
        }
        // The light falls within a circle, and a square around that will do.
        let radius = (self.range * self.range - height * height).sqrt().min(crate::limits::COORDINATE);
        let [right, down] = plane.axes();
        let sides = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| right * way.x + down * way.y);
        let pool = polygon::within(&ring, sides.map(|side| Plane::through(self.position - side * radius, side)), 0.0)?;
        Some((plane, pool, tolerance::coplanar(&bounds)))
    }
}
