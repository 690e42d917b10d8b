//! Movement as a function of time and of the viewer's pose, so that any frame can be rendered again.

use glam::{DAffine3, DQuat, DVec3, FloatExt};

use super::camera::Pose;
use crate::geometry::Bounds;

/// Scale, then rotation, then translation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// Metres.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Along the object's own axes.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl Transform {
    /// A translation.
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// The same as a matrix.
    #[inline]
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

/// How an object moves.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Motion {
    /// Never, unless its parent does. It cannot be changed once the scene is compiled.
    #[default]
    Fixed,
    /// When the program says so, with [`World::move_object`](crate::World::move_object).
    Held,
    /// By itself.
    Keys(Box<Keys>),
    /// It turns about the vertical so that its +Z side faces the viewer, as a sprite does.
    Sprite,
    /// Its +Z side faces the viewer from above and below too, however its parent turns, as the halo of a lamp does.
    Billboard,
    /// It opens as the viewer comes near. While it is shut, so are the portals that it covers.
    Door(Box<Door>),
}

/// A door or a lift. How far it is open depends on where the viewer is now, and not on the way there.
#[derive(Debug, Clone, PartialEq)]
pub struct Door {
    /// Metres by which it slides, along its own axes.
    pub slide: DVec3,
    /// How it swings: the axis through its own origin, as long as its radians.
    pub swing: DVec3,
    /// The place in the world that the viewer must come near to.
    pub doorway: Bounds,
    /// Metres from there at which it starts to open. It is wide open at a third of that.
    pub reach: f64,
    /// Above 0 it is a lift: with the viewer near, it goes there and back in this many seconds.
    pub period: f64,
}

impl Door {
    /// A lift's doorway: the space that it sweeps, and room for a rider's head above that.
    pub(crate) fn over(shaft: Bounds) -> Bounds {
        Bounds { max: shaft.max + 2.0 * DVec3::Y, ..shaft }
    }

    /// From 0 for shut to 1 for wide open.
    fn openness(&self, time: f64, eye: DVec3) -> f64 {
        let eased = |share: f64| share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0));
        let nearness = eased(1.5 * (1.0 - self.doorway.distance(eye) / self.reach));
        if self.period <= 0.0 {
            return nearness;
        }
        // A lift waits at either end for a quarter of its time.
        let there_and_back = 1.0 - (2.0 * (time / self.period).rem_euclid(1.0) - 1.0).abs();
        nearness * eased(2.0 * there_and_back - 0.5)
    }

    fn at(&self, rest: &Transform, time: f64, eye: DVec3) -> Transform {
        let openness = self.openness(time, eye);
        Transform {
            position: rest.position + rest.rotation * (rest.scale * self.slide * openness),
            rotation: rest.rotation * DQuat::from_scaled_axis(self.swing * openness),
            scale: rest.scale,
        }
    }

    fn is_valid(&self) -> bool {
        (self.slide + self.swing + self.doorway.size()).is_finite() && self.reach > 0.0 && self.period.is_finite()
    }
}

impl From<Door> for Motion {
    fn from(door: Door) -> Self {
        Self::Door(Box::new(door))
    }
}

/// Keyed movement. An empty track leaves that part of the object's transform alone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Keys {
    /// Positions.
    pub position: Track<DVec3>,
    /// Rotations.
    pub rotation: Track<DQuat>,
    /// Scales.
    pub scale: Track<DVec3>,
    /// The tracks start again after this many seconds; with 0 they never do.
    pub period: f64,
    /// A steady turn on top: its axis in the object's own frame, as long as its radians a second.
    pub spin: DVec3,
    /// The weight of each morph target.
    pub weights: Vec<Track<f64>>,
}

/// Values at rising times, joined by straight lines. Two keys at one time make a jump.
pub type Track<T> = Vec<(f64, T)>;

fn sample<T: Copy>(track: &Track<T>, time: f64, rest: T, mix: impl Fn(T, T, f64) -> T) -> T {
    let next = track.partition_point(|&(at, _)| at <= time);
    match (track[..next].last(), track.get(next)) {
        (Some(&(start, a)), Some(&(end, b))) => mix(a, b, (time - start) / (end - start)),
        (Some(&(_, value)), None) | (None, Some(&(_, value))) => value,
        (None, None) => rest,
    }
}

impl Keys {
    /// A steady turn about `axis`, in degrees a second.
    pub fn spinning(axis: DVec3, degrees: f64) -> Self {
        Self { spin: axis.normalize_or_zero() * degrees.to_radians(), ..Self::default() }
    }

    fn phase(&self, time: f64) -> f64 {
        if self.period > 0.0 { time.rem_euclid(self.period) } else { time }
    }

    /// The keyed positions that it has passed by `time`, since it last jumped or started again.
    pub(crate) fn passed(&self, time: f64) -> impl Iterator<Item = DVec3> {
        let passed = &self.position[..self.position.partition_point(|&(at, _)| at <= self.phase(time))];
        let unbroken = passed.chunk_by(|a, b| a.0 < b.0).next_back().unwrap_or_default();
        unbroken.iter().map(|&(_, position)| position)
    }

    fn at(&self, rest: &Transform, time: f64) -> Transform {
        let phase = self.phase(time);
        Transform {
            position: sample(&self.position, phase, rest.position, DVec3::lerp),
            rotation: sample(&self.rotation, phase, rest.rotation, DQuat::slerp)
                * DQuat::from_scaled_axis(self.spin * time),
            scale: sample(&self.scale, phase, rest.scale, DVec3::lerp),
        }
    }
}

impl From<Keys> for Motion {
    fn from(keys: Keys) -> Self {
        Self::Keys(Box::new(keys))
    }
}

impl Motion {
    /// The transform at `time`, for this viewer. That of a billboard is not yet turned.
    pub(crate) fn apply(&self, rest: &Transform, time: f64, viewer: &Pose) -> Transform {
        match self {
            Self::Fixed | Self::Held | Self::Billboard => *rest,
            Self::Keys(keys) => keys.at(rest, time),
            Self::Sprite => Transform { rotation: DQuat::from_rotation_y(viewer.yaw.to_radians()), ..*rest },
            Self::Door(door) => door.at(rest, time, viewer.position),
        }
    }

    /// A morph target's weight at `time`.
    pub(crate) fn weight(&self, target: usize, rest: f64, time: f64) -> f64 {
        let Self::Keys(keys) = self else { return rest };
        keys.weights.get(target).map_or(rest, |track| sample(track, keys.phase(time), rest, FloatExt::lerp))
    }

    pub(crate) fn is_valid(&self) -> bool {
        fn valid<T: Copy>(track: &Track<T>, finite: impl Fn(T) -> bool) -> bool {
            track.is_sorted_by(|a, b| a.0 <= b.0)
                && track.iter().all(|&(time, value)| time.is_finite() && finite(value))
        }
        let keys = match self {
            Self::Keys(keys) => keys,
            Self::Door(door) => return door.is_valid(),
            _ => return true,
        };
        valid(&keys.position, DVec3::is_finite)
            && valid(&keys.rotation, DQuat::is_normalized)
            && valid(&keys.scale, DVec3::is_finite)
            && keys.weights.iter().all(|track| valid(track, f64::is_finite))
            && keys.period.is_finite()
            && keys.spin.is_finite()
    }
}
