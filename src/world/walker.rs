//! Moves the camera: walking, flying, or orbiting a model.

use glam::{DQuat, DVec2, DVec3};

use super::bodies::{Bodies, BodyId};
use super::compiled::World;
use super::rays::{Meeting, USUAL_WIDTH};
use super::snapshot::Snapshot;
use crate::scene::{Alpha, Camera, Motion};

/// Metres.
const EYE_HEIGHT: f64 = 1.55;
const RADIUS: f64 = 0.28;
/// The highest step that can be climbed, in metres. Doom's are three quarters of one.
const STEP: f64 = 0.8;
/// Metres a second, and how many times that running is.
const WALKING: f64 = 3.2;
const RUNNING: f64 = 2.6;
const CLIMBING: f64 = 5.0;
const GRAVITY: f64 = 14.0;
/// Degrees a second.
const TURNING: f64 = 120.0;
/// Walking goes in steps of at most this many seconds, so that nothing is stepped through at a low frame rate.
const TICK: f64 = 0.005;

/// How a [`Walker`] gets about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gait {
    /// On the floor, sliding along walls and climbing steps.
    Walk,
    /// Through anything.
    Fly,
    /// Round the middle of the world.
    Orbit,
}

/// What the player does during one frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Steering {
    /// Right, up and back, each from -1 to 1.
    pub travel: DVec3,
    /// To the left, from -1 to 1.
    pub turn: f64,
    /// Whether to hurry.
    pub running: bool,
    /// How far the mouse was dragged, right and down, in widths of the picture.
    pub drag: DVec2,
}

impl Steering {
    /// Whether it asks for any movement.
    pub fn is_active(&self) -> bool {
        self.travel != DVec3::ZERO || self.turn != 0.0 || self.drag != DVec2::ZERO
    }
}

/// A camera that a player steers. It collides with what stands and what moves, rides on lifts, and passes through
/// warps, growing or shrinking as they say.
#[derive(Debug, Clone)]
pub struct Walker {
    /// The view from its eyes.
    pub camera: Camera,
    /// How it gets about.
    pub gait: Gait,
    /// Metres a second, downwards.
    falling: f64,
    /// How many times its usual size the warps have made it.
    size: f64,
}

impl Walker {
    /// Walks where there is a floor at about the usual distance under the eye, and flies where there is none. It
    /// orbits a world that is not [walkable](World::is_walkable).
    pub fn new(world: &World, camera: Camera, is_walkable: bool) -> Self {
        let standing =
            || world.distance_along(camera.pose.position, -DVec3::Y, 2.0 * EYE_HEIGHT).is_some_and(|drop| drop > STEP);
        Self {
            camera,
            gait: if !is_walkable {
                Gait::Orbit
            } else if standing() {
                Gait::Walk
            } else {
                Gait::Fly
            },
            falling: 0.0,
            size: 1.0,
        }
    }

    /// Narrows the view or, in orbit, comes closer.
    pub fn zoom(&mut self, world: &World, steps: f64) {
        let factor = 0.9_f64.powf(steps);
        if self.gait == Gait::Orbit {
            self.camera.pose.position = world.bounds().centre().lerp(self.camera.pose.position, factor);
        } else {
            self.camera.fov = (self.camera.fov * factor).clamp(10.0, 140.0);
        }
    }

    /// Moves on by so many seconds, among the moving objects as they are at `time`.
    pub fn advance(&mut self, world: &World, steering: &Steering, seconds: f64, time: f64) {
        let mut snapshot = Snapshot::default();
        if self.gait == Gait::Walk {
            snapshot.take(world, time, &self.camera, USUAL_WIDTH);
        }
        let ticks = (seconds / TICK).ceil().max(1.0);
        let haste = if steering.running { RUNNING } else { 1.0 };
        for _ in 0..ticks as usize {
            let before = self.camera.pose.position;
            self.tick(&Bodies { world, snapshot: &snapshot }, steering, haste, seconds / ticks, 1.0 / ticks);
            if self.gait != Gait::Orbit {
                self.pass_warps(world, before);
            }
        }
    }

    fn pass_warps(&mut self, world: &World, before: DVec3) {
        let carried = world.warp_between(before, self.camera.pose.position);
        self.camera.pose = self.camera.pose.transformed(&carried);
        self.size *= carried.matrix3.x_axis.length();
    }

    /// `share` is this tick's part of the frame's drag.
    fn tick(&mut self, bodies: &Bodies, steering: &Steering, haste: f64, seconds: f64, share: f64) {
        let (bounds, before) = (bodies.world.bounds(), self.camera.pose.rotation());
        let drag = steering.drag * share * if self.gait == Gait::Orbit { 360.0 } else { 2.0 * self.camera.fov };
        let pose = &mut self.camera.pose;
        pose.yaw += steering.turn * TURNING * seconds - drag.x;
        pose.pitch = (pose.pitch - drag.y).clamp(-89.9, 89.9);
        match self.gait {
            Gait::Walk => {
                let heading =
                    DQuat::from_rotation_y(pose.yaw.to_radians()) * steering.travel.with_y(0.0).normalize_or_zero();
                self.walk(bodies, heading * WALKING * self.size * haste * seconds, seconds);
            }
            Gait::Fly => {
                // A level that is not in metres is crossed in a reasonable time all the same.
                let speed = (2.0 * WALKING).max(bounds.size().length() / 60.0).min(bounds.size().length() / 2.0);
                let heading = pose.rotation() * steering.travel.with_y(0.0) + DVec3::Y * steering.travel.y;
                pose.position += heading.normalize_or_zero() * speed * haste * seconds;
            }
            Gait::Orbit => {
                pose.yaw += steering.travel.x * TURNING * seconds;
                pose.pitch = (pose.pitch - steering.travel.y * TURNING * seconds).clamp(-89.9, 89.9);
                let arm = pose.rotation() * before.inverse() * (pose.position - bounds.centre());
                pose.position = bounds.centre() + arm * (steering.travel.z * haste * seconds).exp();
            }
        }
    }

    fn walk(&mut self, bodies: &Bodies, stride: DVec3, seconds: f64) {
        let [eye_height, radius, step] = [EYE_HEIGHT, RADIUS, STEP].map(|length| length * self.size);
        let start = self.camera.pose.position;
        let is_in_the_way = |body, face, point| is_solid(bodies, body, face) && !bodies.world.warps.hide(point, start);
        let distance_along = |origin, direction, reach| {
            let counts = |meeting: &Meeting| is_solid(bodies, meeting.body, meeting.face);
            bodies.first_met(origin, direction, reach, counts).map(|meeting| meeting.distance)
        };

        // The body is two balls above the height of a step. Pushing them out sideways makes it slide along a wall.
        let mut eye = start + stride;
        for height in [step + radius - eye_height, -0.5 * radius].repeat(2) {
            let centre = eye + DVec3::Y * height;
            if let Some(away) = bodies.nearest_point(centre, radius, is_in_the_way).map(|point| centre - point) {
                eye += away.normalize_or_zero().with_y(0.0) * (radius - away.length());
            }
        }
        // Behind a warp there may be no floor, or the wrong one. With none, staying put is kinder than falling for
        // ever.
        let knee = eye + DVec3::Y * (step - eye_height);
        let floor = distance_along(knee, -DVec3::Y, f64::INFINITY).filter(|_| !bodies.world.warps.hide(eye, start));
        let gap = floor.map_or(0.0, |distance| distance - step);
        if gap > 0.0 {
            eye.y -= gap.min((self.falling + 0.5 * GRAVITY * seconds) * seconds);
            self.falling += GRAVITY * seconds;
        } else {
            let headroom =
                distance_along(eye, DVec3::Y, radius).map_or(f64::INFINITY, |distance| distance - 0.25 * radius);
            eye.y += (-gap).min(CLIMBING * seconds).min(headroom);
            self.falling = 0.0;
        }
        self.camera.pose.position = eye;
    }
}

/// Flames, sprites and the openings of warps are not.
fn is_solid(bodies: &Bodies, id: BodyId, face: usize) -> bool {
    let (world, body) = (bodies.world, bodies.get(id));
    let (material, moving) =
        (body.shape.material(face), body.instance.and_then(|own| world.instances.moving.get(&own.object)));
    let is_sprite = moving.is_some_and(|moving| matches!(moving.object.motion, Motion::Sprite | Motion::Billboard));
    !is_sprite && world.assets.materials[material].alpha != Alpha::Add && world.warps.of(material).is_none()
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;
    use crate::scene::{Material, Object, Pose, Scene, Transform, shapes};

    /// A floor, a wall across it at z = -5, and a platform half a metre high from x = 5 on.
    fn yard() -> World {
        let mut scene = Scene::default();
        let material = scene.add_material(Material::default());
        for (size, at) in [
            ([60.0, 1.0, 60.0], [0.0, -0.5, 0.0]),
            ([60.0, 4.0, 0.02], [0.0, 2.0, -5.01]),
            ([10.0, 0.5, 8.0], [10.0, 0.25, 0.0]),
        ] {
            scene.add_object(
                shapes::cuboid(size.into(), material),
                Object { transform: Transform::at(at.into()), ..Object::default() },
            );
        }
        World::new(scene).unwrap()
    }

    fn after(gait: Gait, start: Pose, steering: Steering, seconds: f64, frames: u32) -> Pose {
        let (world, mut walker) = (yard(), Walker { camera: start.into(), gait, falling: 0.0, size: 1.0 });
        (0..frames).for_each(|_| walker.advance(&world, &steering, seconds / f64::from(frames), 0.0));
        walker.camera.pose
    }

    const AHEAD: Steering = Steering { travel: DVec3::NEG_Z, turn: 0.0, running: false, drag: DVec2::ZERO };

    fn standing(yaw: f64) -> Pose {
        Pose::new(DVec3::Y * EYE_HEIGHT, yaw, 0.0)
    }

    #[test]
    fn speed_does_not_depend_on_the_frame_rate() {
        let start = Pose::new(dvec3(0.0, EYE_HEIGHT, 6.0), 0.0, 0.0);
        for gait in [Gait::Walk, Gait::Fly, Gait::Orbit] {
            let [slow, fast] =
                [5, 500].map(|frames| after(gait, start, Steering { turn: 0.3, ..AHEAD }, 1.0, frames).position);
            assert!(slow.distance(fast) < 0.02 && slow.distance(start.position) > 0.2, "{gait:?}: {slow} and {fast}");
        }
    }

    #[test]
    fn a_walker_slides_along_a_thin_wall_even_at_a_run_in_long_frames() {
        let end = after(Gait::Walk, standing(45.0), Steering { running: true, ..AHEAD }, 2.0, 4).position;
        assert!((end.z - (RADIUS - 5.0)).abs() < 0.01, "{end}");
        assert!((end.x + 2.0 * WALKING * RUNNING / 2.0_f64.sqrt()).abs() < 0.01, "{end}");
        assert!(after(Gait::Fly, standing(0.0), AHEAD, 2.0, 20).position.z < -6.0);
    }

    #[test]
    fn a_walker_climbs_a_step_and_falls_to_the_floor() {
        assert!((after(Gait::Walk, standing(-90.0), AHEAD, 3.0, 60).position.y - EYE_HEIGHT - 0.5).abs() < 1e-6);
        assert!(
            (after(Gait::Walk, Pose::new(dvec3(0.0, 9.0, 0.0), 0.0, 0.0), Steering::default(), 2.0, 60).position.y
                - EYE_HEIGHT)
                .abs()
                < 1e-6
        );
    }

    #[test]
    fn dragging_right_turns_right_and_an_orbit_keeps_facing_the_centre() {
        let (drag, centre) = (Steering { drag: dvec2(0.25, 0.05), ..Steering::default() }, yard().bounds().centre());
        assert!((after(Gait::Fly, standing(0.0), drag, 0.1, 1).yaw + 45.0).abs() < 1e-9);
        let end = after(Gait::Orbit, Pose::looking_at(centre + DVec3::Z * 50.0, centre), drag, 0.1, 1);
        assert!((end.position + end.rotation() * DVec3::Z * -50.0).distance(centre) < 1e-6 && end.position.x < -40.0);
    }
}
