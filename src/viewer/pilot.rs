//! What moves the camera: the user, a tour, or an object that it rides on.

use crate::scene::{Camera, CameraPath, NamedCamera};
use crate::world::{Gait, Steering, Walker, World};

#[derive(PartialEq)]
pub enum Steerer {
    User,
    /// The tour, since this time on the clock.
    Tour(f64),
    Camera(NamedCamera),
}

pub struct Pilot {
    pub walker: Walker,
    pub steerer: Steerer,
    pub is_walkable: bool,
    /// A path that stands in for the level's own tour, and the field of view on either.
    pub path: Option<CameraPath>,
    pub fov: Option<f64>,
    last_camera: usize,
}

impl Pilot {
    pub fn new(world: &World, camera: Camera) -> Self {
        // A puzzle is a thing to look at from all sides.
        let is_walkable = world.puzzle().is_none() && world.is_walkable();
        let walker = Walker::new(world, camera, is_walkable);
        Self { walker, steerer: Steerer::User, is_walkable, path: None, fov: None, last_camera: 0 }
    }

    pub fn camera(&self) -> Camera {
        self.walker.camera
    }

    pub fn is_touring(&self) -> bool {
        matches!(self.steerer, Steerer::Tour(_))
    }

    pub fn start_tour(&mut self, world: &World, since: f64) {
        if self.path.is_some() || world.tour().is_some() {
            self.steerer = Steerer::Tour(since);
        }
    }

    /// Hands the camera to the user, where it is.
    pub fn take_over(&mut self, world: &World) {
        if self.steerer != Steerer::User {
            self.place(world, self.camera());
        }
    }

    pub fn place(&mut self, world: &World, camera: Camera) {
        (self.walker, self.steerer) = (Walker::new(world, camera, self.is_walkable), Steerer::User);
    }

    /// To one of the level's cameras, or else to the one after the last.
    pub fn go_to(&mut self, world: &World, index: Option<usize>) {
        let index = index.unwrap_or((self.last_camera + 1) % world.cameras().len().max(1));
        if let Some(named) = world.cameras().get(index) {
            (self.steerer, self.last_camera) = (Steerer::Camera(named.clone()), index);
        }
    }

    pub fn next_gait(&mut self, world: &World) {
        self.take_over(world);
        self.walker.gait = super::next(&[Gait::Walk, Gait::Fly, Gait::Orbit], self.walker.gait);
    }

    /// How far into the tour it is, which starts again at its end.
    fn on_tour<'a>(&'a self, world: &'a World, time: f64) -> Option<(&'a CameraPath, f64)> {
        let (&Steerer::Tour(since), Some(tour)) = (&self.steerer, self.path.as_ref().or(world.tour())) else {
            return None;
        };
        let times = tour.times();
        Some((tour, times.start + (time - since).rem_euclid((times.end - times.start).max(f64::EPSILON))))
    }

    /// Seconds into the level's own tour, if it is on that.
    pub fn cue_time(&self, world: &World, time: f64) -> Option<f64> {
        self.on_tour(world, time).filter(|_| self.path.is_none()).map(|(_, seconds)| seconds)
    }

    pub fn advance(&mut self, world: &World, steering: &Steering, seconds: f64, time: f64) {
        if steering.is_active() {
            self.take_over(world);
        }
        if let Some((tour, seconds)) = self.on_tour(world, time) {
            let camera = Camera::from(tour.pose_at(seconds));
            self.walker.camera = Camera { fov: self.fov.unwrap_or(camera.fov), ..camera };
        } else if let Steerer::Camera(named) = &self.steerer {
            self.walker.camera = world.camera_at(named, time);
        } else if steering.is_active() || self.walker.gait == Gait::Walk {
            self.walker.advance(world, steering, seconds, time);
        }
    }
}
