//! The window: a loop of reading input, moving, rendering and presenting.

mod files;
mod input;
mod overlay;
mod viewer;
mod watch;

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use farside::glam::Vec2;
use farside::scene::CameraPath;
use farside::teach::Tutor;
use farside::{Error, Result, Steering, limits};
use minifb::{MouseButton, MouseMode, Window, WindowOptions};

use self::input::{Action, Held, Listener};
use self::overlay::Overlay;
use self::viewer::Viewer;
use self::watch::Watcher;
use crate::cli::{CompareArgs, WindowArgs};
use crate::level::Level;
use crate::picture::Picture;
use crate::size::Size;
use crate::{commands, console};

/// A longer pause than this, as for a reload, counts as no longer.
const LONGEST_FRAME: f64 = 0.5;

struct App<'a> {
    args: &'a WindowArgs,
    // It may repaint from the picture, so it must be dropped first.
    window: Window,
    picture: Picture,
    actions: Receiver<Action>,
    level: Level,
    watcher: Watcher,
    viewer: Viewer,
    tutor: Tutor,
    overlay: Overlay,
    title: String,
    mouse: Option<Vec2>,
    wants_screenshot: bool,
}

pub fn run(args: &WindowArgs) -> Result<()> {
    let ((settings, size, instructions), level) = (args.frame.single(Size::MEDIUM), args.level.load()?);
    let viewer = Viewer::new(&level.world, args, settings, size)?;
    let Ok(mut window) =
        Window::new("farside", size.0[0], size.0[1], WindowOptions { resize: true, ..WindowOptions::default() })
    else {
        return without_display(args, &level);
    };
    // The cap is our own, so that the graph can tell presenting from waiting.
    window.set_target_fps(0);
    let (sender, actions) = mpsc::channel();
    window.set_input_callback(Box::new(Listener::new(sender)));
    let (watcher, tutor, overlay) =
        (Watcher::start(args.level.clone(), &level), Tutor::with_instructions(instructions), Overlay::new()?);
    let (picture, title) = (Picture::new(size), String::new());
    let mut app = App {
        args,
        window,
        picture,
        actions,
        level,
        watcher,
        viewer,
        tutor,
        overlay,
        title,
        mouse: None,
        wants_screenshot: false,
    };
    let result = app.run();
    app.finish_recording();
    result
}

fn without_display(args: &WindowArgs, level: &Level) -> Result<()> {
    console::say("There is no display to open a window on, so here is `farside compare` instead.");
    let (route, frame) = (args.route.clone(), args.frame.clone());
    commands::compare::of(
        level,
        &CompareArgs { level: args.level.clone(), output: None, report: None, json: false, route, frame },
    )?;
    let name = args.level.level.display();
    console::say(format_args!(
        "For pictures: `farside render {name} -o view.png`, or `farside compare {name} --report orders.html`."
    ));
    Ok(())
}

impl App<'_> {
    fn run(&mut self) -> Result<()> {
        let period = Duration::from_secs(1).checked_div(self.args.fps).unwrap_or_default();
        let (mut last, mut due) = (Instant::now(), Instant::now());
        while self.window.is_open() && self.take_actions() {
            if let Some(loaded) = self.watcher.reloaded() {
                self.enter(loaded);
            }
            let (held, now) = (self.held(), Instant::now());
            self.viewer.advance(
                &self.level.world,
                &held,
                (now - std::mem::replace(&mut last, now)).as_secs_f64().min(LONGEST_FRAME),
            );
            self.show_frame()?;
            due = (due + period).max(Instant::now());
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    /// Returns false when it is time to quit.
    fn take_actions(&mut self) -> bool {
        let wheel =
            self.window.get_scroll_wheel().filter(|&(_, up)| up != 0.0).map(|(_, up)| Action::Zoom(up.signum().into()));
        for action in self.actions.try_iter().chain(wheel).collect::<Vec<_>>() {
            self.viewer.act(&self.level.world, action);
            match action {
                Action::Quit => return false,
                Action::Screenshot => self.wants_screenshot = true,
                Action::Record if self.viewer.recording.is_none() => {
                    self.viewer.recording = Some(CameraPath::default())
                }
                Action::Record => self.finish_recording(),
                _ => {}
            }
        }
        true
    }

    fn held(&mut self) -> Held {
        // X11 does not release the keys when the focus leaves.
        let is_active = self.window.is_active();
        let (window, width) = (&self.window, self.window.get_size().0.max(1) as f32);
        let mouse = window.get_unscaled_mouse_pos(MouseMode::Pass).map(|place| Vec2::from(place) / width);
        let dragged = mouse.filter(|_| window.get_mouse_down(MouseButton::Left));
        let drag =
            dragged.zip(std::mem::replace(&mut self.mouse, dragged)).map_or(Vec2::ZERO, |(now, before)| now - before);
        let wipe =
            mouse.filter(|_| window.get_mouse_down(MouseButton::Right)).map(|place| f64::from(place.x).clamp(0.0, 1.0));
        let keys = Held::from_keys(|key| is_active && window.is_key_down(key));
        Held { steering: Steering { drag: drag.as_dvec2(), ..keys.steering }, wipe }
    }

    fn show_frame(&mut self) -> Result<()> {
        let (start, viewer, world) = (Instant::now(), &self.viewer, &self.level.world);
        let size = Size(self.window.get_size().into());
        // Marking errors casts a ray for each pixel, so it gets no more of them than keeps the window moving.
        let most = if viewer.lesson.errors { (Size::SMALL.pixels() as f64 / size.pixels() as f64).sqrt() } else { 1.0 };
        let side = |side: usize| ((side as f64 * viewer.scale.min(most)).round() as usize).clamp(1, limits::FRAME_SIDE);
        self.picture.size = Size(size.0.map(side));
        self.picture.pixels.resize(self.picture.size.pixels(), 0);
        let outcome = self.tutor.render(
            world,
            &viewer.walker.camera,
            &viewer.settings,
            &viewer.lesson,
            &mut self.picture.canvas(),
        )?;
        let rendering = start.elapsed();
        if std::mem::take(&mut self.wants_screenshot) {
            self.save("png", self.picture.png());
        }

        self.overlay.draw(&mut self.picture.canvas(), &self.level.world, &self.viewer, &outcome);
        let title = format!("farside: {} ({})", self.level.name, overlay::modes(&self.viewer));
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let (start, [width, height]) = (Instant::now(), self.picture.size.0);
        self.window.update_with_buffer(&self.picture.pixels, width, height).map_err(Error::new)?;
        self.overlay.record(rendering, start.elapsed());
        Ok(())
    }

    /// A mistake shows on screen, and the last good level stays.
    fn enter(&mut self, loaded: Result<Level>) {
        match loaded {
            Ok(level) => {
                (self.level, self.overlay.fault) = (level, None);
                self.viewer.enter(&self.level.world);
                self.tell(format!("reloaded {}", self.level.name));
            }
            Err(error) => {
                console::say(format_args!("error: {error}"));
                self.overlay.fault = Some(error.to_string());
            }
        }
    }

    fn finish_recording(&mut self) {
        if let Some(recording) = self.viewer.recording.take().filter(|recording| !recording.frames.is_empty()) {
            self.save("csv", Ok(recording.to_csv().into_bytes()));
        }
    }

    fn save(&mut self, extension: &str, bytes: Result<Vec<u8>>) {
        let saved = bytes.and_then(|bytes| files::save_new(Path::new(""), extension, &bytes));
        self.tell(saved.map_or_else(|error| format!("not saved: {error}"), |path| format!("saved {}", path.display())));
    }

    fn tell(&mut self, notice: String) {
        console::say(&notice);
        self.overlay.notify(notice);
    }
}
