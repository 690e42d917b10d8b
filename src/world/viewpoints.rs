//! Places to look from, for a level that offers none: standpoints inside it, or an orbit round a lone model.

use std::borrow::Cow;

use glam::{DVec2, DVec3, dvec3};

use super::bodies::{Bodies, BodyId};
use super::compiled::World;
use super::level::survey::by_area;
use super::snapshot::Snapshot;
use crate::error::{Result, bail};
use crate::geometry::{Bounds, Ring, Side, polygon};
use crate::limits;
use crate::scene::{Camera, CameraPath, NamedCamera, Pose};

/// A scene is a level, to be seen from inside, if this share of its surface looks across open space at another.
const INDOORS: f64 = 0.55;
/// Thick walls have outsides too, so for a house this share will do, if it is of a size to walk in.
const WALLED: f64 = 0.15;
/// A gap that is under this share of the surface's own scale is a crack between parts, and not a space to be in.
const CRACK: f64 = 0.02;
/// Rays that ask.
const PROBES: usize = 128;
/// About how many of the instances' faces stand for all of them.
const SURVEYED: usize = 8192;
const EYE_HEIGHT: f64 = 1.6;
/// Floors tried for each standpoint that is wanted.
const TRIES: usize = 12;

/// A face that stands still, in world space.
struct Patch {
    ring: Ring,
    normal: DVec3,
    /// With that of the faces that it stands for.
    area: f64,
}

impl World {
    /// The seed of a level's own path wherever figures are taken along it, so that they can be compared.
    pub const SEED: u64 = 386;

    /// Whether this is a place to walk in, and not a thing to look at.
    pub fn is_walkable(&self) -> bool {
        if !self.level.sector_names.is_empty() || self.sky.is_some() {
            return true;
        }
        let patches = self.survey();
        let still = Bodies { world: self, snapshot: &Snapshot::default() };
        let (size, clear) = (self.bounds().size(), 1e-5 * self.bounds().diagonal());
        let crack = CRACK * size.element_product().cbrt().min(size.y);
        let looks_at_a_wall = |&patch: &usize| {
            let Patch { ring, normal, .. } = &patches[patch];
            let origin = polygon::centre(ring) + normal * clear;
            still.first_met(origin, *normal, f64::INFINITY, |_| true).is_some_and(|met| {
                let material = &self.assets.materials[still.get(met.body).shape.material(met.face)];
                met.side == Side::Front && met.distance > crack && material.is_opaque()
            })
        };
        let indoors = by_area(patches.iter().map(|patch| patch.area), PROBES).filter(looks_at_a_wall).count();
        let share = indoors as f64 / PROBES as f64;
        // A few faces with a side left open are a stage, to be seen from the front.
        if self.instances.faces < 100 {
            return share > 0.99;
        }
        share > INDOORS || share > WALLED && self.has_a_room()
    }

    /// Whether a person could stand on much of its floors, under a ceiling and between walls.
    fn has_a_room(&self) -> bool {
        let still = Bodies { world: self, snapshot: &Snapshot::default() };
        let meets_front = |place: DVec3, direction: DVec3, distances: std::ops::Range<f64>| {
            let met = still.first_met(place, direction, distances.end, |_| true);
            met.is_some_and(|met| met.side == Side::Front && distances.contains(&met.distance))
        };
        let is_in_a_room = |&&place: &&DVec3| {
            let around = [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z];
            let walls = around.into_iter().filter(|&direction| meets_front(place, direction, 0.3..50.0)).count();
            let is_at_eye_height = self.distance_along(place, DVec3::NEG_Y, 0.99 * EYE_HEIGHT).is_none();
            is_at_eye_height && meets_front(place, DVec3::Y, 0.3..20.0) && walls >= 2
        };
        let places = self.standpoints(16, &mut fastrand::Rng::with_seed(0));
        3 * places.iter().filter(is_in_a_room).count() > places.len()
    }

    /// All the level's faces, and a sample of the standing instances'.
    fn survey(&self) -> Vec<Patch> {
        let still = Bodies { world: self, snapshot: &Snapshot::default() };
        let (standing, in_level) = (&self.instances.standing, self.level.faces.len());
        let patch = |body: BodyId, face: usize, stands_for: usize| {
            let ring = still.get(body).ring_in_world(face);
            let (normal, area) = polygon::area_vector(&ring).normalize_and_length();
            Patch { ring, normal, area: area * stands_for as f64 }
        };
        // An odd step does not fall in with the two triangles of each square.
        let step = ((self.instances.faces - in_level) / SURVEYED) | 1;
        let of_instances = (in_level..self.instances.faces).step_by(step).map(|number| {
            let index = standing.partition_point(|instance| instance.faces_before <= number) - 1;
            patch(BodyId::standing(index), number - standing[index].faces_before, step)
        });
        (0..in_level).map(|face| patch(BodyId::LEVEL, face, 1)).chain(of_instances).collect()
    }

    /// The level's first camera, the start of its tour, or else a view chosen for a frame of this width over height.
    pub fn opening_view(&self, aspect: f64, time: f64) -> Camera {
        if let Some(named) = self.cameras().first() {
            return self.camera_at(named, time);
        }
        let inside = || if self.is_walkable() { self.roomiest_view() } else { None };
        self.tour()
            .and_then(|tour| Some(tour.frames.first()?.1))
            .or_else(inside)
            .map_or_else(|| self.framed(&self.outline(time), aspect, 30.0), Camera::from)
    }

    /// What a word means as a viewpoint, for a frame of this width over height: a pose, one of the level's cameras, or
    /// else one of [`SIDES`](Self::SIDES).
    ///
    /// # Errors
    /// If it is none of them.
    pub fn viewpoint(&self, word: &str, aspect: f64) -> Result<NamedCamera> {
        if word.contains(',') {
            return Ok(NamedCamera::new("", word.parse::<Pose>()?));
        }
        if let Some(named) = self.cameras().iter().find(|named| named.name.eq_ignore_ascii_case(word)) {
            return Ok(named.clone());
        }
        if let Some(turn) = self.side(word) {
            return Ok(NamedCamera::new(word, self.fitted(&[turn], aspect, Some(Self::MODEL_FOV), 0.0)[0]));
        }
        let own = self.cameras().iter().map(|named| named.name.as_str());
        let names = own.chain(Self::SIDES.map(|(name, ..)| name)).collect::<Vec<_>>().join(", ");
        bail!(NotFound: "{word:?} is neither a pose, x,y,z,yaw,pitch, nor one of the level's cameras ({names})")
    }

    /// So many views, spread evenly over its tour or else over a seeded path, each with its time.
    pub fn views(&self, count: usize, aspect: f64, seed: u64) -> Vec<(f64, Camera)> {
        let (path, fov) = match self.tour() {
            Some(tour) => (Cow::Borrowed(tour), Camera::from(Pose::default()).fov),
            None => {
                let (path, fov) = self.wander(count.div_ceil(4), aspect, seed);
                (Cow::Owned(path), fov)
            }
        };
        path.spread(count).map(|(time, pose)| (time, Camera { fov, ..pose.into() })).collect()
    }

    /// A seeded path of `4 * standpoints` frames: four views from each of so many places on the level's floors.
    /// Round a lone model it is an orbit, for a frame of this width over height. The field of view that suits it comes
    /// second.
    pub fn wander(&self, standpoints: usize, aspect: f64, seed: u64) -> (CameraPath, f64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let places = if self.is_walkable() { self.standpoints(standpoints, &mut random) } else { Vec::new() };
        let frames = 4 * standpoints;
        let outline = self.outline(0.0);
        let mut turn = 0.0;
        let pose = |frame: usize| {
            if places.is_empty() {
                return self.framed(&outline, aspect, 30.0 + 360.0 * frame as f64 / frames as f64).pose;
            }
            turn = if frame.is_multiple_of(4) { 90.0 * random.f64() } else { turn + 90.0 };
            Pose::new(places[frame / 4 % places.len()], turn, 30.0 * random.f64() - 15.0)
        };
        let frames = (0..).map(|frame| f64::from(frame) / CameraPath::RATE).zip((0..frames).map(pose)).collect();
        (CameraPath { frames }, if places.is_empty() { Self::MODEL_FOV } else { Camera::from(Pose::default()).fov })
    }

    /// Points at eye height over the floors, larger floors having more.
    fn standpoints(&self, count: usize, random: &mut fastrand::Rng) -> Vec<DVec3> {
        let floors: Vec<Patch> = self.survey().into_iter().filter(|patch| patch.normal.y > 0.9).collect();
        let mut tried: Vec<usize> = by_area(floors.iter().map(|floor| floor.area), TRIES * count).collect();
        random.shuffle(&mut tried);
        let size = self.bounds().diagonal();
        let stand_on = |floor: usize| {
            let ring = &floors[floor].ring;
            let foot = polygon::centre(ring).lerp(ring[random.usize(..ring.len())], 0.8 * random.f64())
                + DVec3::Y * 1e-5 * size;
            let headroom = self
                .distance_along(foot, DVec3::Y, size)
                .or_else(|| self.sky.filter(|_| self.level.sector_names.is_empty()).map(|_| 4.0))?;
            // Under a bed or inside a cupboard is no place to stand. In a level that is not in metres, half way up is.
            let tall_enough = headroom > (0.3 * self.bounds().size().y).min(EYE_HEIGHT);
            tall_enough
                .then(|| foot + DVec3::Y * if (2.0..40.0).contains(&headroom) { EYE_HEIGHT } else { 0.55 * headroom })
        };
        tried.into_iter().filter_map(stand_on).take(count).collect()
    }

    /// Of some standpoints and directions, the one that sees farthest all across its view.
    fn roomiest_view(&self) -> Option<Pose> {
        let places = self.standpoints(16, &mut fastrand::Rng::with_seed(0));
        let poses = places
            .into_iter()
            .flat_map(|place| (0..12).map(move |step| Pose::new(place, 30.0 * f64::from(step), -5.0)));
        let room = |pose: &Pose| {
            let ahead = |(across, up): (f64, f64)| (pose.rotation() * dvec3(across, up, -1.0)).normalize();
            let rays = [(-0.8, 0.0), (-0.4, -0.2), (0.0, 0.0), (0.4, -0.2), (0.8, 0.0)].map(ahead);
            rays.iter()
                .map(|&ray| self.distance_along(pose.position, ray, f64::INFINITY).unwrap_or(0.0).sqrt())
                .sum::<f64>()
        };
        poses.map(|pose| (room(&pose), pose)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pose)| pose)
    }

    /// A box around everything as it is posed at `time`, and the sum of the still faces' normals by area.
    fn outline(&self, time: f64) -> (Bounds, DVec3) {
        let mut snapshot = Snapshot::default();
        snapshot.take(self, time, &Pose::default().into(), limits::FRAME_SIDE);
        let bodies = Bodies { world: self, snapshot: &snapshot };
        let bounds: Bounds =
            [BodyId::LEVEL].into_iter().chain(bodies.instances()).map(|id| bodies.get(id).bounds()).collect();
        let facing = self.survey().iter().map(|patch| patch.normal * patch.area).sum();
        (if bounds.is_empty() { self.bounds() } else { bounds }, facing)
    }

    /// The way to look from which a lone model shows best.
    pub(super) fn best_side(&self) -> Pose {
        let (bounds, facing) = self.outline(0.0);
        Self::turned(&bounds, facing, 30.0)
    }

    /// From this side, and a little above. A flat thing is seen from its front.
    fn turned(bounds: &Bounds, facing: DVec3, yaw: f64) -> Pose {
        let size = bounds.size();
        let is_flat = size.min_element() < 0.02 * size.max_element() && facing.length() > 1e-3 * size.length_squared();
        let front = Pose::looking_at(if is_flat { facing } else { DVec3::Z }, DVec3::ZERO);
        Pose::new(
            DVec3::ZERO,
            front.yaw + if is_flat { yaw - 15.0 } else { yaw },
            (front.pitch - 20.0).clamp(-65.0, 65.0),
        )
    }

    /// The nearest view from this side that holds the whole box.
    fn framed(&self, &(bounds, facing): &(Bounds, DVec3), aspect: f64, yaw: f64) -> Camera {
        let (size, turned) = (bounds.size(), Self::turned(&bounds, facing, yaw));
        let slopes = (Self::MODEL_FOV.to_radians() * 0.5).tan() * DVec2::new(1.0, 1.0 / aspect) * 0.94;
        let needed = (0..8).map(|corner| {
            let signs = DVec3::from(std::array::from_fn(|axis| f64::from(corner >> axis & 1) - 0.5));
            let seen = turned.rotation().inverse() * (size * signs);
            seen.z + (seen.truncate().abs() / slopes).max_element()
        });
        let centre = if bounds.is_empty() { DVec3::ZERO } else { bounds.centre() };
        let position = centre + turned.rotation() * DVec3::Z * needed.fold(1e3 * self.near, f64::max);
        Camera { fov: Self::MODEL_FOV, ..Pose { position, ..turned }.into() }
    }
}
