//! Mirrors and warps. Both are *gates*: portals with a transform, which show a nested view of the same world.
//!
//! ```text
//!      eye  .       | mirror     . the nested view's eye
//!             ' .   |      . '
//!      thing <----'-| . '          Its view starts from the gate's own samples,
//!                   |              and is clipped at the gate's plane.
//! ```

use glam::{DAffine3, DMat3, DVec3};

use super::frame::Frame;
use super::visibility::DrawList;
use crate::geometry::{Bounds, Plane, polygon, tolerance};
use crate::world::bodies::{BodyId, Surface};

/// A reflection within another that would be fainter than this is left out.
const FAINTEST: f32 = 0.03;

/// What a view has come through.
#[derive(Clone, Copy)]
pub struct Nesting {
    depth: usize,
    /// Its share of the frame's own pixels.
    weight: f32,
    /// Behind glass there may be more of it, so views in glass that reflects could multiply without end.
    is_in_glass: bool,
}

impl Nesting {
    pub const NONE: Self = Self { depth: 0, weight: 1.0, is_in_glass: false };
}

/// Surfaces whose gates are equal can share one nested view.
#[derive(Clone, Copy, PartialEq)]
pub struct Gate {
    /// It faces the eye.
    plane: Plane,
    /// Takes each point behind it to the point that is seen there.
    transform: DAffine3,
    /// How much of the nested view shows over the surface's own colour.
    pub share: f32,
    is_glass: bool,
}

impl Gate {
    /// A surface's, if it has one that is worth looking through.
    pub fn of(frame: &Frame, surface: Surface) -> Option<Self> {
        let (body, nesting) = (frame.bodies.get(surface.body), frame.nesting);
        let (id, material) = frame.material(body.shape.material(surface.face as usize));
        let is_glass = material.is_glass();
        if material.mirror == 0.0
            || nesting.depth > 0 && material.mirror * nesting.weight < FAINTEST
            || nesting.depth >= frame.settings.mirrors
            || is_glass && nesting.is_in_glass
            || body.shape.is_wire(surface.face as usize)
        {
            return None;
        }
        let plane = plane_of(frame, surface)?;
        let transform = frame.world.warps.of(id).map_or_else(|| reflection(&plane), |warp| warp.transform);
        Some(Self { plane, transform, share: material.mirror, is_glass })
    }

    /// A box around where the nested view of a face starts: just beyond the gate.
    pub fn exit(&self, ring: &[DVec3]) -> Bounds {
        const CLEAR_OF_THE_WALL: f64 = 0.005;
        let step = self.plane.normal * CLEAR_OF_THE_WALL;
        Bounds::around(ring.iter().map(|&corner| self.transform.transform_point3(corner - step)))
    }

    /// The nested view.
    pub fn frame<'a>(&self, outer: &Frame<'a>) -> Frame<'a> {
        let (Nesting { depth, weight, is_in_glass }, slack) =
            (outer.nesting, tolerance::coplanar(&outer.world.bounds()));
        Frame {
            pixel_view: outer.pixel_view.through(&self.plane, &self.transform, slack),
            nesting: Nesting {
                depth: depth + 1,
                weight: weight * self.share,
                is_in_glass: is_in_glass || self.is_glass,
            },
            ..outer.seen_from(outer.view.through(&self.plane, &self.transform, slack))
        }
    }
}

/// The gates among some draws, far to near, each with the indices of its draws. Only another gate ends such a run.
pub fn in_draws(frame: &Frame, draws: &DrawList) -> Vec<(Gate, Vec<usize>)> {
    let mut runs: Vec<(Gate, Vec<usize>)> = Vec::new();
    if !frame.world.assets.has_mirrors {
        return runs;
    }
    for (index, draw) in draws.draws.iter().enumerate() {
        let Some(gate) = draw.surface.and_then(|surface| Gate::of(frame, surface)) else { continue };
        match runs.last_mut() {
            Some((last, members)) if *last == gate => members.push(index),
            _ => runs.push((gate, vec![index])),
        }
    }
    runs
}

/// A surface's plane in the world, facing as that side does.
pub fn plane_of(frame: &Frame, Surface { body, face, side }: Surface) -> Option<Plane> {
    let own = match body {
        BodyId::LEVEL => frame.world.level.faces[face as usize].plane,
        _ => polygon::plane(&frame.bodies.get(body).ring_in_world(face as usize))?,
    };
    Some(own.towards(side))
}

fn reflection(&Plane { normal, offset }: &Plane) -> DAffine3 {
    let along_normal = DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
    DAffine3::from_mat3_translation(DMat3::IDENTITY - along_normal * 2.0, normal * offset * 2.0)
}
