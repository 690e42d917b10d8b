//! The viewer's host: it picks a screen, and does for the viewer what needs files.

mod files;
mod watch;

use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use farside::files::extension;
use farside::scene::{CameraPath, NamedCamera};
use farside::viewer::{Choice, Event, Planes, Request, Viewer};
use farside::{BuiltIn, Result};

use self::watch::Watcher;
use crate::cli::{CompareArgs, LevelArgs, WindowArgs};
use crate::level::Level;
use crate::picture::Picture;
use crate::size::Size;
use crate::window::Screen;
use crate::{commands, console, terminal};

/// Frames a second that are held, by lowering the quality if need be.
const RATE: u32 = 30;

pub struct App {
    pub viewer: Viewer,
    args: LevelArgs,
    watcher: Watcher,
    last_turn: Instant,
}

/// What came of a turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Drawn,
    /// The last picture still holds.
    Same,
    Quit,
}

/// Opens the window, or else the terminal, or else runs `compare`.
pub fn run(args: &WindowArgs) -> Result<()> {
    args.frame.refuse_posters();
    let ((_, size, _), level) = (args.frame.single(Size::MEDIUM), args.level.load()?);
    let mut app = App::new(args, &level)?;
    let has_terminal = std::io::stdout().is_terminal() && std::io::stdin().is_terminal();
    let shown = match args.terminal {
        Some(_) if !has_terminal => crate::cli::misused("--terminal needs a terminal on standard input and output"),
        Some(graphics) => terminal::run(&mut app, graphics, args.fps),
        None => match Screen::open(size) {
            Ok(screen) => screen.run(args.fps, true, |events, picture, presenting| {
                Ok((app.turn(events, picture, presenting)?, app.viewer.title()))
            }),
            Err(why) if has_terminal && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb") => {
                console::say(format_args!("{why}, so the terminal is used instead."));
                terminal::run(&mut app, None, args.fps)
            }
            Err(why) => {
                console::say(format_args!("{why}, so here is `farside compare` instead."));
                return without_screen(args, &level);
            }
        },
    };
    app.viewer.finish_recording();
    app.serve(size);
    shown
}

fn without_screen(args: &WindowArgs, level: &Level) -> Result<()> {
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

impl App {
    fn new(args: &WindowArgs, level: &Level) -> Result<Self> {
        let ((settings, size, instructions), route, world) =
            (args.frame.single(Size::MEDIUM), &args.route, &level.world);
        let mut viewer = Viewer::new(level.for_viewer(), size.0, instructions)?;
        // A puzzle has chosen its order already.
        let splits = if args.frame.splits.is_empty() { viewer.settings.splits } else { settings.splits };
        viewer.settings = farside::Settings { time: route.time, splits, ..settings };
        viewer.lesson = args.lesson.lesson(world, route, size)?;
        viewer.scale = args.scale.unwrap_or(1.0);
        viewer.follows_cues = args.lesson.captions.unwrap_or(true);
        let is_quality_given = args.scale.is_some() || !args.frame.samples.is_empty() || !args.frame.filter.is_empty();
        viewer.hold_rate((args.fps > 0 && !is_quality_given).then(|| args.fps.min(RATE).into()));

        viewer.set_tour(route.path.as_ref().map(CameraPath::load).transpose()?, route.fov);
        match &route.camera {
            Some(word) => viewer.look_from(route.viewpoint(world, word, size)?),
            None if route.ortho => viewer.look_from(NamedCamera::new("parallel", route.still(world, size)?.camera)),
            None => {}
        }
        viewer.seek_contrast(route.camera.is_none() && route.path.is_none());
        Ok(Self {
            viewer,
            watcher: Watcher::start(args.level.clone(), level),
            args: args.level.clone(),
            last_turn: Instant::now(),
        })
    }

    /// Takes in what the user did, moves on, and draws the picture if it has changed.
    pub fn turn(&mut self, events: Vec<Event>, picture: &mut Picture, presenting: Duration) -> Result<Turn> {
        match self.watcher.reloaded() {
            Some(Ok(level)) => {
                self.viewer.reload(level.for_viewer());
                self.tell(format!("reloaded {}", level.name));
            }
            Some(Err(error)) => self.complain(&error),
            None => {}
        }
        for event in events {
            self.viewer.handle(event);
            if !self.serve(picture.size) {
                return Ok(Turn::Quit);
            }
        }
        self.viewer.advance(std::mem::replace(&mut self.last_turn, Instant::now()).elapsed().as_secs_f64());
        if !self.viewer.is_stale(picture.size.0) {
            return Ok(Turn::Same);
        }
        self.viewer.draw(&mut picture.canvas(), presenting).map(|()| Turn::Drawn)
    }

    /// Does what the viewer has asked for. Returns false when that is to quit.
    fn serve(&mut self, size: Size) -> bool {
        for request in self.viewer.take_requests() {
            match request {
                Request::Quit => return false,
                Request::Screenshot => {
                    let mut picture = Picture::new(size);
                    let bytes = self.viewer.screenshot(&mut picture.canvas()).and_then(|()| picture.png());
                    self.report(bytes.and_then(|bytes| files::save_new(Path::new(""), "png", &bytes)));
                }
                Request::SavePath(path) => self.report(files::save_new(Path::new(""), "csv", path.to_csv().as_bytes())),
                Request::SavePlanes(planes) => self.report(self.save_planes(&planes)),
                Request::Open(choice) => self.open(choice),
            }
        }
        true
    }

    /// Into the level's own file if it can hold them, or else into a new one.
    fn save_planes(&self, planes: &Planes) -> Result<std::path::PathBuf> {
        let path = &self.args.level;
        if extension(path) == "toml" {
            farside::files::write(path, planes.written_into(&farside::files::text(path)?)?.as_bytes())?;
            return Ok(path.clone());
        }
        let built_in = path.to_str().and_then(BuiltIn::named).and_then(|level| level.toml());
        files::save_new(Path::new(""), "toml", planes.written_into(built_in.unwrap_or_default())?.as_bytes())
    }

    fn open(&mut self, choice: Choice) {
        let args = match choice {
            Choice::Map(map) => LevelArgs { map: Some(map), ..self.args.clone() },
            Choice::BuiltIn(name) => LevelArgs { level: name.into(), ..LevelArgs::default() },
        };
        match args.load() {
            Ok(level) => {
                self.viewer.open(level.for_viewer());
                (self.watcher, self.args) = (Watcher::start(args.clone(), &level), args);
                self.last_turn = Instant::now();
            }
            Err(error) => self.complain(&error),
        }
    }

    /// A mistake shows on screen, and the last good level stays.
    fn complain(&mut self, error: &farside::Error) {
        console::say(format_args!("error: {error}"));
        self.viewer.complain(error.to_string());
    }

    fn report(&mut self, saved: Result<std::path::PathBuf>) {
        self.tell(saved.map_or_else(|error| format!("not saved: {error}"), |path| format!("saved {}", path.display())));
    }

    fn tell(&mut self, notice: String) {
        console::say(&notice);
        self.viewer.notify(notice);
    }
}
