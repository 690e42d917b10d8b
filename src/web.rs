//! What the browser page calls. Each call is a JSON message, perhaps with bytes after it, and has a JSON reply.
//!
//! Nothing here is unsafe but the names that are exported and imported.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use pulldown_cmark::{Options, Parser, html};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::teach::Canvas;
use crate::viewer::{Choice, Event, HELP, Level, Link, Request, Viewer, Words};
use crate::{BUILT_IN, BuiltIn, Error, InstructionSet, LoadOptions, Renderer, Result, Scene, Settings, World, files};

#[cfg(target_arch = "wasm32")]
pub use self::clock::Instant;

/// Frames a second that the page holds, by lowering the quality if it must.
const RATE: f64 = 24.0;

#[derive(Deserialize)]
enum Message {
    /// Asks for the lists and the lesson.
    Hello {
        has_keyboard: bool,
    },
    /// Opens the built-in level that a link names, or stays in the present one.
    Follow(Link),
    /// Opens files, whose bytes follow the message: each one's name and length.
    Drop(Vec<(String, usize)>),
    Frame {
        events: Vec<Event>,
        size: [usize; 2],
        seconds: f64,
        is_best: bool,
    },
    /// Times so many frames along the level's path.
    Bench {
        frames: usize,
        size: [usize; 2],
    },
}

#[derive(Default)]
struct Page {
    /// The message, and then the reply.
    bytes: Vec<u8>,
    pixels: Vec<u32>,
    viewer: Option<Viewer>,
    has_keyboard: bool,
    /// Baking the showcase's light takes seconds, so it is done once.
    built_in: HashMap<String, Level>,
    dropped: Vec<(String, Vec<u8>)>,
}

thread_local!(static PAGE: RefCell<Page> = RefCell::default());

/// Makes room for a message, and returns where that is.
#[unsafe(no_mangle)]
extern "C" fn farside_reserve(length: usize) -> *const u8 {
    PAGE.with_borrow_mut(|page| {
        page.bytes.resize(length, 0);
        page.bytes.as_ptr()
    })
}

/// Acts on the message in the first `length` bytes, and returns the length of the reply that takes their place.
#[unsafe(no_mangle)]
extern "C" fn farside_call(length: usize) -> usize {
    PAGE.with_borrow_mut(|page| {
        let bytes = std::mem::take(&mut page.bytes);
        let message = serde_json::from_slice(&bytes[..length]).map_err(Error::new);
        let reply = message.and_then(|message| page.answer(message, &bytes[length..]));
        page.bytes = reply.unwrap_or_else(|error| json!({ "error": error.to_string() })).to_string().into_bytes();
        page.bytes.len()
    })
}

impl Page {
    fn answer(&mut self, message: Message, mut payload: &[u8]) -> Result<Value> {
        match message {
            Message::Hello { has_keyboard } => {
                self.has_keyboard = has_keyboard;
                let (mut lesson, text) = (String::new(), include_str!("../docs/how-a-frame-is-made.md"));
                html::push_html(&mut lesson, Parser::new_ext(text, Options::ENABLE_TABLES));
                return Ok(
                    json!({ "levels": BUILT_IN.map(|level| [level.name, level.about]), "help": HELP, "lesson": lesson }),
                );
            }
            Message::Follow(link) => {
                link.get("level").map_or(Ok(()), |name| self.open_built_in(name))?;
                self.viewer()?.follow(&link)?;
            }
            Message::Drop(files) => {
                let file = |(name, length)| (name, payload.split_off(..length).unwrap_or_default().to_vec());
                self.dropped = files.into_iter().map(file).collect();
                self.open_dropped(None)?;
            }
            Message::Frame { events, size, seconds, is_best } => return self.frame(events, size, seconds, is_best),
            Message::Bench { frames, size } => return bench(&self.viewer()?.level().world, frames, size),
        }
        Ok(json!({}))
    }

    fn viewer(&mut self) -> Result<&mut Viewer> {
        self.viewer.as_mut().ok_or_else(|| Error::new("no level is open"))
    }

    fn open(&mut self, level: Level) -> Result<()> {
        let warning = level.world.warnings().first().cloned();
        match &mut self.viewer {
            Some(viewer) => viewer.open(level),
            None => self.viewer = Some(Viewer::new(level, [1280, 720], InstructionSet::default())?),
        }
        let (has_keyboard, viewer) = (self.has_keyboard, self.viewer()?);
        (viewer.words, viewer.has_keyboard) = (Words::Separate, has_keyboard);
        warning.into_iter().for_each(|warning| viewer.notify(warning));
        Ok(())
    }

    fn open_built_in(&mut self, name: &str) -> Result<()> {
        if !self.built_in.contains_key(name) {
            let world = Arc::new(World::new(Scene::from_files(name, &[], &LoadOptions::default())?)?);
            self.built_in.insert(name.to_owned(), Level { name: name.to_owned(), world, maps: Vec::new() });
        }
        self.open(self.built_in[name].clone())
    }

    /// An add-on takes its textures from a game that is dropped with it.
    fn open_dropped(&mut self, map: Option<String>) -> Result<()> {
        let files: Vec<(&str, &[u8])> = self.dropped.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
        let is_game = |bytes: &[u8]| bytes.starts_with(b"IWAD");
        let rank = |&&(name, bytes): &&(&str, &[u8])| {
            (
                Scene::EXTENSIONS
                    .iter()
                    .position(|&kind| kind == files::extension(name.as_ref()))
                    .unwrap_or(usize::MAX),
                is_game(bytes),
            )
        };
        let &(name, _) = files.iter().min_by_key(rank).ok_or_else(|| Error::new("no file was given"))?;
        let iwad =
            files.iter().find(|&&(other, bytes)| other != name && is_game(bytes)).map(|&(other, _)| other.into());
        let scene = Scene::from_files(name, &files, &LoadOptions { map, iwad, ..LoadOptions::default() })?;
        self.open(Level { name: name.to_owned(), maps: scene.maps.clone(), world: Arc::new(World::new(scene)?) })
    }

    fn frame(&mut self, events: Vec<Event>, size: [usize; 2], seconds: f64, is_best: bool) -> Result<Value> {
        let viewer = self.viewer()?;
        viewer.hold_rate((!is_best).then_some(RATE));
        events.into_iter().for_each(|event| viewer.handle(event));
        let mut saved = Vec::new();
        for request in viewer.take_requests() {
            match request {
                Request::Open(Choice::BuiltIn(name)) => self.open_built_in(name)?,
                Request::Open(Choice::Map(map)) => self.open_dropped(Some(map))?,
                Request::SavePath(path) => saved.push(json!(["farside.csv", path.to_csv()])),
                Request::SavePlanes(planes) => {
                    saved.push(json!(["farside.toml", planes.written_into(&self.level_text())?]))
                }
                Request::Screenshot => saved.push(json!(["farside.png", null])),
                Request::Quit => {}
            }
        }

        let viewer = self.viewer.as_mut().ok_or_else(|| Error::new("no level is open"))?;
        viewer.advance(seconds);
        if !viewer.is_stale(size) {
            return Ok(json!({ "saved": saved }));
        }
        self.pixels.resize(size[0] * size[1], 0);
        viewer.draw(&mut Canvas { pixels: &mut self.pixels, width: size[0] }, Duration::ZERO)?;
        // A canvas has red first, and then green, blue and alpha.
        self.pixels.iter_mut().for_each(|pixel| *pixel = pixel.swap_bytes() >> 8 | 0xff00_0000);
        let level = viewer.level();
        Ok(json!({
            "saved": saved,
            "drawn": {
                "address": self.pixels.as_ptr() as usize,
                "hud": viewer.hud(),
                "link": viewer.link(),
                "level": level.name,
                "maps": level.maps,
                "milliseconds": viewer.outcome().stats.total.as_secs_f64() * 1e3,
            },
        }))
    }

    /// The present level's file, if that is TOML.
    fn level_text(&self) -> String {
        let name = self.viewer.as_ref().map_or("", |viewer| &viewer.level().name);
        let dropped = self.dropped.iter().find(|(own, _)| own == name && files::extension(own.as_ref()) == "toml");
        let built_in = || BuiltIn::named(name).and_then(|level| level.toml()).unwrap_or_default().to_owned();
        dropped.map_or_else(built_in, |(_, bytes)| files::decode(bytes).into_owned())
    }
}

/// As `farside bench --passes 1` does it.
fn bench(world: &World, frames: usize, [width, height]: [usize; 2]) -> Result<Value> {
    let (mut renderer, mut pixels) = (Renderer::new(), vec![0; width * height]);
    let views = world.views(frames, width as f64 / height as f64, World::SEED);
    let mut times = Vec::new();
    for &(time, camera) in views.iter().chain(&views) {
        let stats = renderer.render(world, &camera, &Settings { time, ..Settings::default() }, &mut pixels, width)?;
        times.push(stats.total.as_secs_f64() * 1e3);
    }
    Ok(json!({ "times": times[views.len()..] }))
}

#[cfg(target_arch = "wasm32")]
mod clock {
    use std::time::Duration;

    #[link(wasm_import_module = "page")]
    // SAFETY: the page's function takes nothing, and only returns a number.
    unsafe extern "C" {
        safe fn milliseconds() -> f64;
    }

    #[derive(Clone, Copy)]
    pub struct Instant(f64);

    impl Instant {
        pub fn now() -> Self {
            Self(milliseconds())
        }

        pub fn elapsed(&self) -> Duration {
            Duration::from_secs_f64((milliseconds() - self.0).max(0.0) * 1e-3)
        }
    }
}
