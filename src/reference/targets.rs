//! The faces that a beam of rays may meet, and what one ray makes of one of them.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec2};

use super::rays::{Beam, Rays};
use crate::geometry::bvh::Bvh;
use crate::geometry::{Plane, Ring, polygon, tolerance};
use crate::render::frame::Frame;
use crate::scene::{Alpha, Mapping};
use crate::world::bodies::{Body, BodyId};

/// Within this many texels of a cutout's edge, a ray is on it.
const TEXEL_EDGE: f32 = 1.0 / 30.0;

/// One face, in the viewer's frame.
pub struct Target {
    pub id: (BodyId, u32),
    /// Its front is towards the eye.
    pub plane: Plane,
    edges: Range<usize>,
    slack: f64,
    is_glass: bool,
    /// It may count as lying in the gate that the rays came through.
    is_in_doubt: bool,
    /// For a cutout: from the viewer's frame to its body's.
    to_local: Option<Box<DAffine3>>,
}

#[derive(Default)]
pub struct Targets {
    /// In the order of their ids.
    pub list: Vec<Target>,
    /// The unit normals of the planes through the eye and each edge, facing in.
    edges: Vec<DVec3>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    distance: f64,
    /// How far off the face's plane a metre along the ray leads.
    steepness: f64,
    slack: f64,
    /// How the distance changes if the ray turns by [`Rays::edge`] along each axis.
    drift: DVec3,
    /// It is clear of the face's edges and of the near plane.
    pub is_sure: bool,
    pub is_glass: bool,
}

impl Hit {
    #[inline]
    pub fn is_clearly_before(&self, other: &Self) -> bool {
        let is_clear = |gap: f64| gap * self.steepness.min(other.steepness) > 2.0 * self.slack.max(other.slack);
        is_clear(other.distance - self.distance)
            && is_clear(other.distance - self.distance - self.drift.distance(other.drift))
    }
}

/// Offers the leaves whose boxes reach into a beam. `to_viewer` is from the frame that they are in.
fn select(bvh: &Bvh, beam: &Beam, to_viewer: &DAffine3, visit: impl FnMut(usize)) {
    let sides = beam.sides(to_viewer);
    bvh.select(|bounds| bounds.widened(bvh.origin).is_within(&sides), visit);
}

impl Targets {
    pub fn find(&mut self, frame: &Frame, rays: &Rays, beam: &Beam) {
        let (world, mut faces) = (frame.world, Vec::new());
        self.list.clear();
        self.edges.clear();
        let mut bodies = vec![BodyId::LEVEL];
        let standing = &world.instances.index;
        select(&standing.bvh, beam, &rays.to_viewer, |leaf| {
            bodies.extend(standing.in_leaf(leaf).map(BodyId::standing))
        });
        bodies.extend(frame.bodies.moving());
        bodies.sort_unstable();
        for id in bodies {
            let body = frame.bodies.get(id);
            let to_viewer = rays.to_viewer * *body.transform;
            match body.clusters {
                Some((clusters, bvh)) => select(bvh, beam, &to_viewer, |cluster| {
                    faces.extend(clusters.triangles(cluster).iter().map(|triangle| triangle.face));
                }),
                None => {
                    let index = world.level.faces.index();
                    select(&index.bvh, beam, &to_viewer, |leaf| {
                        faces.extend(index.in_leaf(leaf).map(|face| face as u32))
                    });
                }
            }
            faces.sort_unstable();
            faces.dedup();
            faces.drain(..).for_each(|face| self.add(frame, (rays, beam), &body, &to_viewer, (id, face)));
        }
    }

    fn add(
        &mut self,
        frame: &Frame,
        (rays, beam): (&Rays, &Beam),
        body: &Body,
        to_viewer: &DAffine3,
        id: (BodyId, u32),
    ) {
        let own = body.ring(id.1 as usize);
        let ring: Ring = own.iter().map(|&corner| to_viewer.transform_point3(corner)).collect();
        // What lies in a gate's plane is the gate, or beside it. A face that rises hardly more than that is a tie.
        let in_gate = tolerance::coplanar(&frame.world.bounds());
        let rise = rays.gate.map_or(f64::INFINITY, |gate| gate.distances(&ring).1);
        if rise < 0.5 * in_gate {
            return;
        }
        let basis = body.shape.basis(id.1 as usize).vertices;
        let basis = basis.map(|vertex| to_viewer.transform_point3(body.positions[vertex as usize]));
        let Some(plane) = polygon::plane(&basis) else { return };
        let height = plane.distance(DVec3::ZERO);
        let is_front = height * to_viewer.matrix3.determinant() > 0.0;
        if !is_front && !frame.world.assets.materials[body.shape.material(id.1 as usize)].two_sided {
            return;
        }
        let first = self.edges.len();
        let inward = |(from, to): (DVec3, DVec3)| ((to - from).cross(from) * height.signum()).try_normalize();
        self.edges.extend(polygon::edges(&ring).filter_map(inward));
        if !self.edges[first..].iter().all(|&edge| beam.reaches(edge)) {
            return self.edges.truncate(first);
        }
        let (_, material) = frame.material(body.shape.material(id.1 as usize));
        let is_cutout = matches!((material.alpha, material.mapping), (Alpha::Cutout(_), Mapping::Surface));
        self.list.push(Target {
            id,
            plane: if height > 0.0 { plane } else { plane.flipped() },
            edges: first..self.edges.len(),
            slack: tolerance::coplanar(&polygon::bounds(&own)) * body.stretch(),
            is_glass: material.is_glass(),
            is_in_doubt: rise < 2.0 * in_gate,
            to_local: is_cutout.then(|| Box::new(to_viewer.inverse())),
        });
    }

    /// Whether a narrower beam may still meet a target.
    #[inline]
    pub fn is_in(&self, target: &Target, beam: &Beam) -> bool {
        self.edges[target.edges.clone()].iter().all(|&edge| beam.reaches(edge))
    }

    /// Where a ray meets a target's polygon, or comes within a tie of it.
    #[inline]
    pub fn hit(&self, target: &Target, frame: &Frame, rays: &Rays, ray: DVec3) -> Option<Hit> {
        let mut inside = f64::INFINITY;
        for edge in &self.edges[target.edges.clone()] {
            inside = inside.min(edge.dot(ray));
        }
        if inside < -rays.edge {
            return None;
        }
        let closing = -target.plane.normal.dot(ray);
        let distance = -target.plane.offset / closing;
        let in_nears = 1.0 + (-ray.z * distance - frame.view.lens.near) / frame.world.near;
        let past_gate = rays.gate.map_or(f64::INFINITY, |gate| gate.distance(ray * distance));
        let on_gate = 2.0 * rays.edge * distance / closing;
        (in_nears > 0.5 && past_gate > -on_gate).then(|| Hit {
            distance,
            steepness: closing,
            slack: target.slack,
            drift: target.plane.normal * (rays.edge * distance / closing),
            is_sure: inside > rays.edge && in_nears > 2.0 && past_gate > on_gate && !target.is_in_doubt,
            is_glass: target.is_glass,
        })
    }
}

impl Target {
    /// Whether it is solid where a ray hits it. `None` is a tie.
    pub fn is_solid(&self, frame: &Frame, ray: DVec3, hit: &Hit) -> Option<bool> {
        let Some(to_local) = &self.to_local else { return Some(true) };
        let body = frame.bodies.get(self.id.0);
        let (id, material) = frame.material(body.shape.material(self.id.1 as usize));
        let Alpha::Cutout(cutoff) = material.alpha else { return Some(true) };
        let (uv, alpha) = body.texture_at(self.id.1 as usize, to_local.transform_point3(ray * hit.distance));
        let uv = material.uv_transform_at(frame.settings.time).transform_point2(uv);
        let is_mixed = frame.settings.filter.mixes_texels(material.is_crisp);
        let alpha_near = |way: Vec2| {
            let texel = frame.world.assets.mipmap(id).map_or(1.0, |mipmap| {
                let texels = Vec2::from(mipmap.levels[0].size.map(f32::from)) * mipmap.scale;
                // Far from the origin, the coordinates themselves are rounded.
                mipmap.alpha(uv + way * (TEXEL_EDGE / texels + uv.abs() * 4.0 * f32::EPSILON), is_mixed)
            });
            texel * alpha * material.opacity
        };
        let around = [Vec2::ONE, -Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ZERO].map(alpha_near);
        if around.iter().all(|&alpha| alpha > cutoff + 1e-4) {
            Some(true)
        } else {
            around.iter().all(|&alpha| alpha < cutoff - 1e-4).then_some(false)
        }
    }
}
