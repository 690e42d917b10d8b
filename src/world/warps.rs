//! The portals that lead elsewhere, and what they do to whatever passes through them.

use glam::{DAffine3, DVec3, Vec3};

use super::compiled::World;
use crate::geometry::{Bounds, Plane, Ring, polygon};
use crate::scene::{CameraPath, Filing, Material, MaterialId, Object, Pose, Scene, Shading, shapes};

/// A point this many metres outside an opening still passes, such as an object's origin that slides along the sill.
const MARGIN: f64 = 1e-6;
/// One straight move passes no more warps than this.
const MOST_CROSSINGS: usize = 64;
/// A tour's cut is this many metres from the opening, which is clear of the near plane.
const CLEARANCE: f64 = 1e-3;

pub struct Warp {
    ring: Ring,
    /// Its front is the side that looks into it.
    pub plane: Plane,
    pub transform: DAffine3,
    /// Of its face in the level, which no other face has.
    material: MaterialId,
}

#[derive(Default)]
pub struct Warps(Vec<Warp>);

impl Warp {
    /// Whether a point is straight before or behind the opening.
    fn is_in_line_with(&self, point: DVec3) -> bool {
        polygon::edge_planes(&self.ring, self.plane.normal).all(|edge| edge.distance(point) >= -MARGIN)
    }

    /// The share of a move after which it goes in, if it does.
    fn entry(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let (before, after) = (self.plane.distance(from), self.plane.distance(to));
        let share = before / (before - after);
        (before > 0.0 && after <= 0.0 && self.is_in_line_with(from.lerp(to, share))).then_some(share)
    }
}

impl Warps {
    /// Gives each warp a face in the scene: a perfect mirror, which then shows somewhere else.
    pub fn take_from(scene: &mut Scene) -> Self {
        // It shows only past the last warp that is followed.
        let colour = scene.fog.map_or(Vec3::ZERO, |fog| fog.colour);
        let mut warps = Vec::new();
        for warp in std::mem::take(&mut scene.warps) {
            let Some(plane) = polygon::plane(&warp.corners) else { continue };
            let material =
                scene.add_material(Material { mirror: 1.0, shading: Shading::Unlit, ..Material::plain(colour) });
            scene.add_object(
                shapes::flat(&warp.corners, material),
                Object { filing: Filing::Polygons, ..Object::default() },
            );
            warps.push(Warp { ring: Ring::from_vec(warp.corners), plane, transform: warp.transform, material });
        }
        Self(warps)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The warp whose face has this material.
    #[inline]
    pub fn of(&self, material: MaterialId) -> Option<&Warp> {
        self.0.get(material.index().checked_sub(self.0.first()?.material.index())?)
    }

    fn first_entered(&self, from: DVec3, to: DVec3) -> Option<(f64, &Warp)> {
        self.0.iter().filter_map(|warp| Some((warp.entry(from, to)?, warp))).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// What the warps do to something that follows these points, which go on as if each were a plain doorway.
    pub fn along(&self, points: impl IntoIterator<Item = DVec3>) -> DAffine3 {
        let (mut carried, mut points) = (DAffine3::IDENTITY, points.into_iter());
        let Some(mut from) = points.next().filter(|_| !self.0.is_empty()) else { return carried };
        for point in points {
            let mut to = carried.transform_point3(point);
            for _ in 0..MOST_CROSSINGS {
                let Some((share, warp)) = self.first_entered(from, to) else { break };
                [from, to] = [from.lerp(to, share), to].map(|end| warp.transform.transform_point3(end));
                carried = warp.transform * carried;
            }
            from = to;
        }
        carried
    }

    /// The warp that a box reaches into, where it belongs to something whose `origin` has yet to go in.
    pub fn entered_by(&self, bounds: &Bounds, origin: DVec3) -> Option<&Warp> {
        self.0.iter().find(|warp| {
            warp.plane.distance(origin) > 0.0
                && bounds.distances(&warp.plane).0 < 0.0
                && warp.is_in_line_with(bounds.centre())
        })
    }

    /// Whether a point is in or behind an opening that the eye looks into. A wall there is not in the way.
    pub fn hide(&self, point: DVec3, eye: DVec3) -> bool {
        self.0.iter().any(|warp| {
            warp.plane.distance(eye) > -MARGIN && warp.plane.distance(point) <= CLEARANCE && warp.is_in_line_with(point)
        })
    }

    /// A path as it really runs, with a cut wherever it goes into a warp.
    pub fn fold(&self, path: CameraPath) -> CameraPath {
        let mut frames = Vec::with_capacity(path.frames.len());
        for leg in path.frames.chunk_by(|a, b| a.0 < b.0) {
            let mut carried = DAffine3::IDENTITY;
            frames.push(leg[0]);
            for step in leg.windows(2) {
                let [(start, from), (end, to)] =
                    [step[0], step[1]].map(|(time, pose)| (time, pose.transformed(&carried)));
                if let Some((share, warp)) = self.first_entered(from.position, to.position) {
                    let (time, place) = (start + (end - start) * share, from.position.lerp(to.position, share));
                    let beside = |side: f64| Pose { position: place + warp.plane.normal * side * CLEARANCE, ..to };
                    frames.extend([(time, beside(1.0)), (time, beside(-1.0).transformed(&warp.transform))]);
                    carried = warp.transform * carried;
                }
                if frames.last().is_some_and(|&(time, _)| time < end) {
                    frames.push((end, step[1].1.transformed(&carried)));
                }
            }
        }
        CameraPath { frames }
    }
}

impl World {
    /// What the warps do to something that moves straight from one point to another: where there are none, nothing.
    /// Apply it to the place that the move would have ended in.
    pub fn warp_between(&self, from: DVec3, to: DVec3) -> DAffine3 {
        self.warps.along([from, to])
    }
}
