//! Questions of contact: what a ray meets, and what is near a point.

use glam::{DVec3, dvec3};

use super::bodies::{Bodies, BodyId};
use super::compiled::World;
use super::snapshot::Snapshot;
use crate::geometry::{Bounds, Side, polygon};
use crate::scene::{Alpha, Camera, MaterialId, ObjectId, Pose};

/// Levels of detail are chosen as for a frame this wide, where there is no frame.
pub(super) const USUAL_WIDTH: usize = 1280;

/// What a ray met.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// `None` for a sector's own wall, floor or ceiling.
    pub object: Option<ObjectId>,
    /// Which of the polygons of that object's or that sector's mesh.
    pub face: usize,
    /// What it is made of.
    pub material: MaterialId,
    /// Metres along the ray.
    pub distance: f64,
    /// Where.
    pub point: DVec3,
    /// The face's unit normal, on the side that was met.
    pub normal: DVec3,
}

/// A face on a ray's way, before it is known to be the first.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub body: BodyId,
    pub face: usize,
    pub distance: f64,
    pub side: Side,
}

impl World {
    /// The first thing that can be seen along a direction within `reach`, with moving objects as they are at `time`.
    /// It passes through a cutout's holes and through backs that are not drawn, but not through glass.
    pub fn cast(&self, origin: DVec3, direction: DVec3, reach: f64, time: f64) -> Option<Hit> {
        let camera = Pose::looking_at(origin, origin + direction).into();
        self.seen((&camera, USUAL_WIDTH), origin, direction.try_normalize()?, reach, time)
    }

    /// What shows at the centre of a pixel, in a frame of this size. See [`cast`](Self::cast).
    pub fn pick(&self, camera: &Camera, [width, height]: [usize; 2], [x, y]: [usize; 2], time: f64) -> Option<Hit> {
        let (camera, back) = camera.by_width([width, height]);
        let across = x as f64 + 0.5 - width as f64 * (0.5 + camera.shift);
        let up = 0.5 * height as f64 - (y as f64 + 0.5);
        let focal = camera.focal_length(width);
        let direction = camera.pose.rotation() * dvec3(across, up, -focal);
        let origin = camera.pose.position + direction * (back / focal);
        self.seen((&camera, width), origin, direction.try_normalize()?, f64::INFINITY, time)
    }

    /// The distance along a unit vector to the first thing that stands still, if one is within `reach`.
    pub fn distance_along(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<f64> {
        let still = Bodies { world: self, snapshot: &Snapshot::default() };
        still.first_met(origin, direction, reach, |_| true).map(|meeting| meeting.distance)
    }

    /// The nearest point of anything that stands still, if one is within `radius`.
    pub fn nearest_point(&self, point: DVec3, radius: f64) -> Option<DVec3> {
        Bodies { world: self, snapshot: &Snapshot::default() }.nearest_point(point, radius, |_, _, _| true)
    }

    fn seen(
        &self,
        (camera, width): (&Camera, usize),
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        time: f64,
    ) -> Option<Hit> {
        let mut snapshot = Snapshot::default();
        snapshot.take(self, time, camera, width);
        let bodies = Bodies { world: self, snapshot: &snapshot };
        let is_seen = |meeting: &Meeting| bodies.shows(meeting, origin + direction * meeting.distance, time, false);
        let Meeting { body: id, face, distance, side } = bodies.first_met(origin, direction, reach, is_seen)?;
        let (body, point) = (bodies.get(id), origin + direction * distance);
        Some(Hit {
            object: bodies.object(id, face as u32),
            face: match id {
                BodyId::LEVEL => self.level.faces[face].polygon as usize,
                _ => body.shape.polygon_at(face, body.transform.inverse().transform_point3(point)),
            },
            material: body.shape.material(face),
            distance,
            point,
            normal: polygon::area_vector(&body.ring_in_world(face)).normalize_or_zero() * f64::from(side.sign()),
        })
    }
}

impl Bodies<'_> {
    /// Whether a face is drawn on the side and at the point where it was met. `is_mixed` rounds a cutout's corners.
    pub fn shows(&self, meeting: &Meeting, point: DVec3, time: f64, is_mixed: bool) -> bool {
        let (body, assets) = (self.get(meeting.body), &self.world.assets);
        let own = body.shape.material(meeting.face);
        let id = assets.material_at(own, time);
        let material = &assets.materials[id];
        let is_drawn = meeting.side == Side::Front || assets.materials[own].two_sided;
        let Alpha::Cutout(cutoff) = material.alpha else { return is_drawn };
        let (uv, alpha) = body.texture_at(meeting.face, body.transform.inverse().transform_point3(point));
        let uv = material.uv_transform_at(time).transform_point2(uv);
        is_drawn
            && assets.mipmap(id).map_or(1.0, |mipmap| mipmap.alpha(uv, is_mixed)) * alpha * material.opacity >= cutoff
    }

    /// The nearest point within `radius` that `counts`, given its body and its face.
    pub fn nearest_point(
        &self,
        point: DVec3,
        mut radius: f64,
        counts: impl Fn(BodyId, usize, DVec3) -> bool,
    ) -> Option<DVec3> {
        let (around, mut nearest) = (Bounds::around([point]).padded(radius), None);
        let mut try_face = |id: BodyId, face: usize| {
            if let Some(candidate) = polygon::nearest_point(&self.get(id).ring_in_world(face), point)
                && candidate.distance(point) < radius
                && counts(id, face, candidate)
            {
                (radius, nearest) = (candidate.distance(point), Some(candidate));
            }
        };
        self.world.level.faces.index().near(&around, |face| try_face(BodyId::LEVEL, face));
        let mut try_instance = |id: BodyId| {
            let body = self.get(id);
            let Some((clusters, bvh)) = body.clusters.filter(|_| body.bounds().touches(&around)) else { return };
            bvh.near(&around.transformed(&body.transform.inverse()), |cluster| {
                clusters.triangles(cluster).iter().for_each(|triangle| try_face(id, triangle.face as usize));
            });
        };
        self.world.instances.index.near(&around, |standing| try_instance(BodyId::standing(standing)));
        self.moving().for_each(try_instance);
        nearest
    }

    /// The nearest face along a unit vector that `counts`.
    pub fn first_met(
        &self,
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        counts: impl Fn(&Meeting) -> bool,
    ) -> Option<Meeting> {
        let mut search = Search { origin, direction, reach, counts, first: None };
        let faces = &self.world.level.faces;
        faces.cast(origin, direction, reach, |face, distance| {
            let side = faces[face].plane.side(origin);
            Some(search.offer(Meeting { body: BodyId::LEVEL, face, distance, side }))
        });
        self.world.instances.index.along(origin, direction, search.reach, |standing| {
            search.through(self, BodyId::standing(standing));
            search.reach
        });
        self.moving().for_each(|body| search.through(self, body));
        search.first
    }
}

struct Search<F> {
    origin: DVec3,
    direction: DVec3,
    reach: f64,
    counts: F,
    first: Option<Meeting>,
}

impl<F: Fn(&Meeting) -> bool> Search<F> {
    /// Returns how far the search must still go.
    fn offer(&mut self, meeting: Meeting) -> f64 {
        if meeting.distance < self.reach && (self.counts)(&meeting) {
            (self.reach, self.first) = (meeting.distance, Some(meeting));
        }
        self.reach
    }

    fn through(&mut self, bodies: &Bodies, id: BodyId) {
        let body = bodies.get(id);
        let Some((clusters, bvh)) = body.clusters else { return };
        let to_local = body.transform.inverse();
        let origin = to_local.transform_point3(self.origin);
        let (direction, scale) = to_local.transform_vector3(self.direction).normalize_and_length();
        bvh.along(origin, direction, self.reach * scale, |cluster| {
            let vertices = clusters.vertices(cluster);
            for triangle in clusters.triangles(cluster) {
                let [a, b, c, d] = [0, 1, 2, 3].map(|at| body.positions[vertices[triangle.corner(at)] as usize]);
                let second_half = || polygon::hit_triangle([a, c, d], origin, direction).filter(|_| triangle.is_quad());
                if let Some((distance, side)) = polygon::hit_triangle([a, b, c], origin, direction).or_else(second_half)
                {
                    self.offer(Meeting { body: id, face: triangle.face as usize, distance: distance / scale, side });
                }
            }
            self.reach * scale
        });
    }
}
