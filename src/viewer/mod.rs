//! The interactive viewer, written once for every screen: a window, a terminal or a browser page.
//!
//! ```text
//! a screen's Events -> handle -> advance -> draw -> pixels, and a Hud of words -> the screen
//!                         '-> Requests, for what only the host can do: files, and other levels
//! ```

mod acting;
mod action;
mod hud;
mod input;
mod lab;
mod level;
mod link;
mod overlay;
mod pace;
mod pilot;
mod text;

use std::collections::HashMap;
use std::time::Duration;

use glam::DVec2;

pub use self::action::{Action, Edit, HELP};
pub use self::hud::{Button, Hud, LabPanel};
use self::input::Input;
pub use self::input::{Event, Key};
use self::lab::Lab;
pub use self::lab::Planes;
pub use self::level::{Choice, Level};
pub use self::link::Link;
pub use self::overlay::Overlay;
use self::pace::Pace;
use self::pilot::{Pilot, Steerer};
pub use self::text::{Typewriter, WHITE};
use crate::clock::Instant;
use crate::error::Result;
use crate::limits;
use crate::read::BuiltIn;
use crate::render::{InstructionSet, Settings};
use crate::scene::{Camera, CameraPath, NamedCamera};
use crate::teach::{Canvas, Lesson, Outcome, Tutor};

/// Seconds that painting a frame slowly takes, and for which it then stays.
const PAINTING: f64 = 10.0;
const ADMIRING: f64 = 2.0;
/// Seconds for which news is shown.
const NOTICE: f64 = 4.0;
/// A longer pause than this, as for a reload, counts as no longer.
const LONGEST_FRAME: f64 = 0.5;
/// Marking errors casts a ray for each pixel, so it gets no more of them than keeps the picture moving.
const MOST_RAYS: f64 = 640.0 * 360.0;

/// What only a viewer's host can do.
#[derive(Debug, Clone)]
pub enum Request {
    /// Close the viewer.
    Quit,
    /// Save a [`screenshot`](Viewer::screenshot).
    Screenshot,
    /// Save a recording.
    SavePath(CameraPath),
    /// Write these into the level's file.
    SavePlanes(Planes),
    /// Load a level, and [`open`](Viewer::open) it.
    Open(Choice),
}

/// How the words that go with a picture are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Words {
    /// [`draw`](Viewer::draw) paints them.
    Painted,
    /// The same, but for controls, which nobody could use.
    Slide,
    /// The screen takes the [`hud`](Viewer::hud), and shows that by itself.
    Separate,
}

/// What is open over the picture.
#[derive(Clone, Copy, PartialEq)]
enum Popup {
    Help,
    /// With the one that is chosen.
    Levels(usize),
}

/// All that decides a picture, besides the world and its size.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    camera: Camera,
    settings: Settings,
    lesson: Lesson,
}

/// A level, a camera in it, and all that the user can do to them.
pub struct Viewer {
    /// As the user has them. The tour's cues go over these.
    pub settings: Settings,
    /// Likewise.
    pub lesson: Lesson,
    /// The share of the screen's size at which the world is rendered.
    pub scale: f64,
    /// Whether the tour's cues are followed.
    pub follows_cues: bool,
    /// How the [`Hud`] is shown.
    pub words: Words,
    /// Whether hints may speak of keys.
    pub has_keyboard: bool,
    fault: Option<String>,
    level: Level,
    is_animated: bool,
    pilot: Pilot,
    input: Input,
    /// In widths of the picture, since the last frame.
    drag: DVec2,
    popup: Option<Popup>,
    lab: Option<Lab>,
    /// The planes of each puzzle that has been left, by its name.
    attempts: HashMap<String, Planes>,
    shows_figures: bool,
    is_stopped: bool,
    recording: Option<CameraPath>,
    /// With the seconds that it has left.
    notice: Option<(String, f64)>,
    requests: Vec<Request>,
    pace: Pace,
    instructions: InstructionSet,
    tutor: Tutor,
    overlay: Overlay,
    smaller: Vec<u32>,
    /// Of the last picture.
    size: [usize; 2],
    outcome: Outcome,
    /// `None` once anything else that it shows has changed.
    drawn: Option<Look>,
    /// Whether it gave up quality for speed.
    is_rough: bool,
}

/// The item after `current`, and then the first again.
fn next<T: Copy + PartialEq>(all: &[T], current: T) -> T {
    all[all.iter().position(|&item| item == current).map_or(0, |index| (index + 1) % all.len())]
}

impl Viewer {
    /// A viewer for a screen of about this size. It starts as [`open`](Self::open) does.
    ///
    /// # Errors
    /// If the font that is built in cannot be read.
    pub fn new(level: Level, size: [usize; 2], instructions: InstructionSet) -> Result<Self> {
        let mut viewer = Self {
            settings: Settings::default(),
            lesson: Lesson::default(),
            scale: 1.0,
            follows_cues: true,
            words: Words::Painted,
            has_keyboard: true,
            fault: None,
            pilot: Pilot::new(&level.world, level.world.opening_view(size[0] as f64 / size[1] as f64, 0.0)),
            level,
            is_animated: false,
            input: Input::default(),
            drag: DVec2::ZERO,
            popup: None,
            lab: None,
            attempts: HashMap::new(),
            shows_figures: true,
            is_stopped: false,
            recording: None,
            notice: None,
            requests: Vec::new(),
            pace: Pace::default(),
            instructions,
            tutor: Tutor::with_instructions(instructions),
            overlay: Overlay::new()?,
            smaller: Vec::new(),
            size,
            outcome: Outcome::default(),
            drawn: None,
            is_rough: false,
        };
        viewer.begin();
        Ok(viewer)
    }

    /// Goes to the start of another level: on its tour, or in the editor if it is a puzzle.
    pub fn open(&mut self, level: Level) {
        if let Some(editor) = self.lab.as_ref().and_then(Lab::as_editor).filter(|_| self.level.world.puzzle().is_some())
        {
            self.attempts.insert(self.level.name.clone(), editor.planes().clone());
        }
        self.close_lab();
        self.finish_recording();
        self.pilot = Pilot::new(&level.world, level.world.opening_view(self.aspect(), 0.0));
        (self.level, self.fault, self.settings.time) = (level, None, 0.0);
        (self.lesson.frozen, self.lesson.progress) = (None, None);
        self.begin();
    }

    fn begin(&mut self) {
        (self.is_animated, self.drawn) = (self.level.world.is_animated(), None);
        if self.level.world.puzzle().is_some() {
            self.act(Action::Editor);
            // A file of that name may have changed since, but a built-in level has not.
            let attempt = self.attempts.remove(&self.level.name).filter(|_| BuiltIn::named(&self.level.name).is_some());
            if let (Some(Lab::Editor(editor)), Some(planes)) = (&mut self.lab, attempt) {
                editor.resume(&self.level.world, planes);
            }
        } else {
            self.pilot.start_tour(&self.level.world, 0.0);
        }
    }

    /// Takes in the same level after its file has changed. The camera stays, but what it rode on may be gone.
    pub fn reload(&mut self, level: Level) {
        self.pilot.is_walkable = Pilot::new(&level.world, self.pilot.camera()).is_walkable;
        if matches!(self.pilot.steerer, Steerer::Camera(_)) {
            self.pilot.take_over(&level.world);
        }
        self.lab = self.lab.take().map(|lab| lab.restarted(&level.world, self.instructions));
        (self.is_animated, self.drawn, self.fault) = (level.world.is_animated(), None, None);
        self.level = level;
    }

    /// The level that it shows.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Leaves any tour, and looks from a viewpoint.
    pub fn look_from(&mut self, named: NamedCamera) {
        self.pilot.place(&self.level.world, self.level.world.camera_at(&named, self.settings.time));
        // It stays just there, and does not drop to the floor, until the user moves.
        self.pilot.steerer = Steerer::Camera(named);
    }

    /// Has the tour follow a path of the user's, or have another field of view.
    pub fn set_tour(&mut self, mut path: Option<CameraPath>, fov: Option<f64>) {
        // Frames may be taken in any order of time, but can be played only in one.
        if let Some(path) = path.as_mut().filter(|path| !path.frames.is_sorted_by(|a, b| a.0 < b.0)) {
            (0..).zip(&mut path.frames).for_each(|(frame, (time, _))| *time = f64::from(frame) / CameraPath::RATE);
        }
        (self.pilot.path, self.pilot.fov) = (path, fov);
        self.pilot.walker.camera.fov = fov.unwrap_or(self.pilot.camera().fov);
        if self.pilot.path.is_some() {
            self.pilot.start_tour(&self.level.world, 0.0);
        }
    }

    /// Has it lower the quality by itself to hold so many frames a second, or never.
    pub fn hold_rate(&mut self, rate: Option<f64>) {
        self.pace.rate = rate;
    }

    /// Shows some news for a few seconds.
    pub fn notify(&mut self, notice: String) {
        (self.notice, self.drawn) = (Some((notice, NOTICE)), None);
    }

    /// Shows an error until a level is opened or reloaded.
    pub fn complain(&mut self, fault: String) {
        (self.fault, self.drawn) = (Some(fault), None);
    }

    /// What its host has yet to do.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Ends any recording, which becomes a request.
    pub fn finish_recording(&mut self) {
        self.requests.extend(self.recording.take().filter(|path| !path.frames.is_empty()).map(Request::SavePath));
    }

    /// Moves on by so many seconds.
    pub fn advance(&mut self, seconds: f64) {
        let (seconds, world) = (seconds.min(LONGEST_FRAME), &self.level.world);
        // Slow painting and the labs are about one frame, so the clock waits for them.
        match (&mut self.lab, &mut self.lesson.progress) {
            (Some(lab), _) => {
                if lab.advance(world, seconds) {
                    self.drawn = None;
                }
            }
            (None, Some(progress)) => *progress = (*progress + seconds / PAINTING) % (1.0 + ADMIRING / PAINTING),
            (None, None) if self.is_stopped => {}
            (None, None) => self.settings.time += seconds,
        }
        let is_taken = |key| Self::special_action(self.popup, self.lab.as_ref(), key).is_some();
        let steering =
            crate::Steering { drag: std::mem::take(&mut self.drag), ..self.input.steering(seconds, is_taken) };
        self.pilot.advance(world, &steering, seconds, self.settings.time);

        if let Some(recording) = self.recording.as_mut().filter(|path| path.frames.len() < limits::PATH_POSES) {
            recording.frames.push((self.settings.time, self.pilot.camera().pose));
        }
        if let Some((_, left)) = &mut self.notice {
            *left -= seconds;
            if *left <= 0.0 {
                (self.notice, self.drawn) = (None, None);
            }
        }
    }

    /// Whether a picture of this size would be any different from the last.
    pub fn is_stale(&self, size: [usize; 2]) -> bool {
        size != self.size || self.is_rough || !self.is_drawn(&self.look().0)
    }

    fn is_drawn(&self, look: &Look) -> bool {
        self.drawn.is_some_and(|mut drawn| {
            if !self.is_animated {
                drawn.settings.time = look.settings.time;
            }
            drawn == *look
        })
    }

    /// Paints every pixel. `presenting` is how long the screen took to show the picture before.
    ///
    /// # Errors
    /// As for [`Renderer::render`](crate::Renderer::render).
    pub fn draw(&mut self, canvas: &mut Canvas, presenting: Duration) -> Result<()> {
        let (start, (look, _)) = (Instant::now(), self.look());
        self.size = [canvas.width, canvas.height()];
        // Once things stand still, there is time for the best picture.
        let is_moving = !self.is_drawn(&look);
        (self.is_rough, self.drawn) = (is_moving && self.pace.is_lowering(), Some(look));

        let mut settings = look.settings;
        let lowering = if self.is_rough { self.pace.lower(&mut settings) } else { 1.0 };
        if let Some(lab) = &mut self.lab {
            let rows = match self.words {
                Words::Separate => self.size[1],
                words => self.size[1] - Overlay::lab_height(self.size, words == Words::Painted),
            };
            let mut above = Canvas { pixels: &mut canvas.pixels[..rows * self.size[0]], width: self.size[0] };
            lab.draw(&mut above, &mut self.overlay.typewriter, &self.level.world, &look.camera, &settings)?;
        } else {
            self.render(&Look { settings, ..look }, self.scale, lowering, canvas)?;
        }
        if is_moving {
            self.pace.note(start.elapsed().max(presenting));
        }
        self.overlay.record(start.elapsed(), presenting);
        if self.words != Words::Separate {
            let hud = self.hud();
            self.overlay.paint(canvas, &hud);
        }
        Ok(())
    }

    /// The picture at its best and without the overlay, or else the lab as it is.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn screenshot(&mut self, canvas: &mut Canvas) -> Result<()> {
        if self.lab.is_some() {
            self.draw(canvas, Duration::ZERO)
        } else {
            self.render(&self.look().0, 1.0, 1.0, canvas)
        }
    }

    /// The counts and the times of the last picture.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// `scale` is the user's, and `lowering` what the pace takes off that.
    fn render(&mut self, look: &Look, mut scale: f64, lowering: f64, canvas: &mut Canvas) -> Result<()> {
        let (world, mut settings, size) = (&self.level.world, look.settings, [canvas.width, canvas.height()]);
        if look.lesson.errors {
            (settings.samples, scale) = (1, scale.min((MOST_RAYS / canvas.pixels.len() as f64).sqrt()));
        }
        let [width, height] =
            size.map(|side| ((side as f64 * scale * lowering).round() as usize).clamp(1, limits::FRAME_SIDE));
        if [width, height] == size {
            self.outcome = self.tutor.render(world, &look.camera, &settings, &look.lesson, canvas)?;
            return Ok(());
        }
        self.smaller.resize(width * height, 0);
        let mut smaller = Canvas { pixels: &mut self.smaller, width };
        self.outcome = self.tutor.render(world, &look.camera, &settings, &look.lesson, &mut smaller)?;
        canvas.enlarge(&self.smaller, width);
        Ok(())
    }

    /// With the tour's cue, and its caption.
    fn look(&self) -> (Look, Option<&str>) {
        let (world, mut settings, mut lesson) = (&*self.level.world, self.settings, self.lesson);
        let seconds = self.pilot.cue_time(world, settings.time).filter(|_| self.follows_cues);
        let caption = seconds.and_then(|seconds| lesson.follow_cue(&mut settings, world, seconds));
        (Look { camera: self.pilot.camera(), settings, lesson }, caption)
    }

    fn aspect(&self) -> f64 {
        self.size[0] as f64 / self.size[1] as f64
    }
}
