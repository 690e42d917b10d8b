//! The viewer's state, and what each action does to it. Nothing here needs a window.

use farside::scene::{CameraPath, NamedCamera, SortKey};
use farside::teach::{Lesson, Stereo, View};
use farside::{Camera, Filter, Gait, Result, Settings, Splits, Walker, World};

use super::input::{Action, Held};
use crate::cli::WindowArgs;
use crate::route;
use crate::size::Size;

/// Seconds that painting a frame slowly takes, and for which it then stays.
const PAINTING: f64 = 10.0;
const ADMIRING: f64 = 2.0;

/// What steers the camera.
#[derive(PartialEq)]
pub enum Pilot {
    User,
    /// The tour, since this time on the clock.
    Tour(f64),
    /// A named camera, which may ride on an object.
    Camera(NamedCamera),
}

pub struct Viewer {
    pub settings: Settings,
    pub lesson: Lesson,
    pub walker: Walker,
    pub pilot: Pilot,
    pub scale: f64,
    pub shows_overlay: bool,
    pub shows_help: bool,
    pub is_stopped: bool,
    pub recording: Option<CameraPath>,
    tour: Option<CameraPath>,
    tour_fov: Option<f64>,
    last_camera: usize,
    is_walkable: bool,
}

/// The item after `current`, and then the first again.
fn next<T: Copy + PartialEq>(all: &[T], current: T) -> T {
    all[all.iter().position(|&item| item == current).map_or(0, |index| (index + 1) % all.len())]
}

impl Viewer {
    pub fn new(world: &World, args: &WindowArgs, settings: Settings, size: Size) -> Result<Self> {
        let (route, is_walkable) = (&args.route, world.is_walkable());
        let mut tour = route.path.as_ref().map(CameraPath::load).transpose()?;
        // Frames may be taken in any order of time, but can be played only in one.
        if let Some(tour) = tour.as_mut().filter(|tour| !tour.frames.is_sorted_by(|a, b| a.0 < b.0)) {
            (0..).zip(&mut tour.frames).for_each(|(frame, (time, _))| *time = f64::from(frame) / CameraPath::RATE);
        }

        let mut viewer = Self {
            settings: Settings { time: route.time, ..settings },
            lesson: args.lesson.lesson(world, route)?,
            walker: Walker::new(world, route.still(world, size, 0.0)?.camera, is_walkable),
            pilot: Pilot::User,
            scale: args.scale,
            shows_overlay: true,
            shows_help: false,
            is_stopped: false,
            recording: None,
            tour,
            tour_fov: route.fov,
            last_camera: 0,
            is_walkable,
        };
        match route.camera.as_deref().map(|word| route::viewpoint(world, word)).transpose()? {
            Some(named) if named.parent.is_some() => viewer.pilot = Pilot::Camera(named),
            Some(_) => {}
            None => viewer.start_tour(world, 0.0),
        }
        Ok(viewer)
    }

    fn start_tour(&mut self, world: &World, since: f64) {
        if self.tour.is_some() || world.tour().is_some() {
            self.pilot = Pilot::Tour(since);
        }
    }

    /// Hands the camera to the user, where it is.
    fn take_over(&mut self, world: &World) {
        if std::mem::replace(&mut self.pilot, Pilot::User) != Pilot::User {
            self.walker = Walker::new(world, self.walker.camera, self.is_walkable);
        }
    }

    pub fn act(&mut self, world: &World, action: Action) {
        let was_touring = matches!(self.pilot, Pilot::Tour(_));
        if was_touring {
            self.take_over(world);
        }
        let (settings, lesson) = (&mut self.settings, &mut self.lesson);
        match action {
            Action::Order(splits) => settings.splits = splits,
            Action::SortKey => settings.sort = next(&SortKey::ALL, settings.sort),
            Action::Portals => settings.portals ^= true,
            Action::Trim => settings.trim ^= true,
            Action::Light => settings.light ^= true,
            Action::Filter => settings.filter = next(&Filter::ALL, settings.filter),
            Action::Samples => settings.samples = next(&Settings::SAMPLES, settings.samples),
            Action::View => lesson.view = next(&View::ALL, lesson.view),
            Action::Wipe => {
                let others = Splits::ALL.into_iter().filter(|&splits| splits != settings.splits).map(Some);
                let splits =
                    next(&[None].into_iter().chain(others).collect::<Vec<_>>(), lesson.wipe.map(|(splits, _)| splits));
                lesson.wipe = splits.map(|splits| (splits, lesson.wipe.map_or(0.5, |(_, share)| share)));
            }
            Action::MoveWipe(by) => {
                lesson.wipe = lesson.wipe.map(|(splits, share)| (splits, (share + by).clamp(0.0, 1.0)))
            }
            Action::Errors => lesson.errors ^= true,
            Action::Freeze => lesson.frozen = lesson.frozen.xor(Some(self.walker.camera)),
            Action::Slowly => lesson.progress = lesson.progress.xor(Some(0.0)),
            Action::Stereo => {
                let stereo = next(
                    &[None, Some(Stereo::SideBySide), Some(Stereo::RedCyan)],
                    lesson.stereo.map(|(stereo, _)| stereo),
                );
                lesson.stereo = stereo.map(|stereo| (stereo, route::eye_distance(world, self.is_walkable)));
            }
            Action::Gait => {
                self.take_over(world);
                self.walker.gait = next(&[Gait::Walk, Gait::Fly, Gait::Orbit], self.walker.gait);
            }
            Action::Tour if !was_touring => self.start_tour(world, self.settings.time),
            Action::Camera(index) => self.go_to(world, index),
            Action::NextCamera => self.go_to(world, (self.last_camera + 1) % world.cameras().len().max(1)),
            Action::Zoom(steps) => {
                self.take_over(world);
                self.walker.zoom(world, steps);
            }
            Action::Scale(by) => self.scale = (self.scale + by).clamp(0.125, 1.0),
            Action::Clock => self.is_stopped ^= true,
            Action::Overlay => self.shows_overlay ^= true,
            Action::Help => self.shows_help ^= true,
            // The window does those that touch files.
            Action::Tour | Action::Screenshot | Action::Record | Action::Quit | Action::Other => {}
        }
    }

    fn go_to(&mut self, world: &World, index: usize) {
        if let Some(named) = world.cameras().get(index) {
            (self.pilot, self.last_camera) = (Pilot::Camera(named.clone()), index);
        }
    }

    /// Takes in a level that was reloaded. The object that a camera rode on may be gone.
    pub fn enter(&mut self, world: &World) {
        self.is_walkable = world.is_walkable();
        if matches!(self.pilot, Pilot::Camera(_)) {
            self.take_over(world);
        }
    }

    pub fn advance(&mut self, world: &World, held: &Held, seconds: f64) {
        if held.steering.is_active() {
            self.take_over(world);
        }
        // Slow painting is of one frame, so the clock waits for it.
        match &mut self.lesson.progress {
            Some(progress) => *progress = (*progress + seconds / PAINTING) % (1.0 + ADMIRING / PAINTING),
            None if self.is_stopped => {}
            None => self.settings.time += seconds,
        }
        self.lesson.wipe = self.lesson.wipe.map(|(splits, share)| (splits, held.wipe.unwrap_or(share)));
        let time = self.settings.time;
        match (&self.pilot, self.tour.as_ref().or(world.tour())) {
            (Pilot::Camera(named), _) => self.walker.camera = world.camera_at(named, time),
            (Pilot::Tour(since), Some(tour)) => {
                let (start, end) = (tour.frames[0].0, tour.frames[tour.frames.len() - 1].0);
                let camera =
                    Camera::from(tour.pose_at(start + (time - since).rem_euclid((end - start).max(f64::EPSILON))));
                self.walker.camera = Camera { fov: self.tour_fov.unwrap_or(camera.fov), ..camera };
            }
            _ => self.walker.advance(world, &held.steering, seconds, time),
        }
        if let Some(recording) =
            self.recording.as_mut().filter(|recording| recording.frames.len() < farside::limits::PATH_POSES)
        {
            recording.frames.push((time, self.walker.camera.pose));
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::Cli;

    fn open(level: &str) -> (World, Viewer) {
        let args = Cli::parse_from(["farside", level]).window;
        let world = args.level.compile().unwrap().world;
        let viewer = Viewer::new(&world, &args, Settings::default(), Size::SMALL).unwrap();
        (world, viewer)
    }

    #[test]
    fn the_tour_runs_until_a_key_is_pressed() {
        let (world, mut viewer) = open("three-rooms");
        let place_after = |viewer: &mut Viewer, seconds| {
            viewer.advance(&world, &Held::default(), seconds);
            viewer.walker.camera.pose.position.with_y(0.0)
        };
        let (start, moved) = (place_after(&mut viewer, 0.0), place_after(&mut viewer, 2.0));
        assert!(start.distance(moved) > 0.5);
        viewer.act(&world, Action::Other);
        assert_eq!(place_after(&mut viewer, 1.0), moved);
        viewer.act(&world, Action::Tour);
        assert_eq!(place_after(&mut viewer, 0.0), start);
    }

    #[test]
    fn the_wipe_offers_the_two_other_orders_and_then_goes() {
        let (world, mut viewer) = open("planks");
        let mut press = |action| {
            viewer.act(&world, action);
            viewer.lesson.wipe
        };
        assert_eq!(press(Action::Wipe), Some((Splits::Off, 0.5)));
        assert_eq!(press(Action::MoveWipe(2.0)), Some((Splits::Off, 1.0)));
        assert_eq!(press(Action::Wipe), Some((Splits::Classic, 1.0)));
        assert_eq!(press(Action::Wipe), None);
    }

    #[test]
    fn a_recording_holds_each_frame_and_reads_back_the_same() {
        let (world, mut viewer) = open("three-rooms");
        viewer.recording = Some(CameraPath::default());
        (0..5).for_each(|_| {
            viewer.advance(
                &world,
                &Held { steering: farside::Steering { turn: 1.0, ..Default::default() }, wipe: None },
                0.1,
            )
        });
        let recording = viewer.recording.unwrap();
        assert_eq!(recording.frames.len(), 5);
        assert_eq!(CameraPath::from_csv(&recording.to_csv()).unwrap(), recording);
    }
}
