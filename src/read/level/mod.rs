//! farside's own level format: TOML, for writing by hand. `docs/levels.md` describes it.

mod format;
mod lights;
mod materials;
mod motion;
mod objects;
mod primitives;
mod rooms;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use glam::DVec3;
use serde::Deserialize;
use toml::Spanned;

use self::format::{File, Name, plain};
use self::materials::Palette;
use super::store::Store;
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::scene::{Area, Camera, CameraPath, Light, NamedCamera, ObjectId, Pose, Scene, Split};

/// The newest version of the format.
const VERSION: i64 = 1;

/// A level on its way from the file to the scene.
struct Level<'a> {
    text: &'a str,
    store: &'a Store<'a>,
    folder: &'a Path,
    file: &'a File,
    scene: Scene,
    palette: Palette<'a>,
    lights: Vec<Light>,
    rooms: HashMap<&'a str, usize>,
    objects: HashMap<&'a str, ObjectId>,
    splits: HashMap<&'a str, usize>,
}

pub fn read(text: &str, store: &Store, folder: &Path) -> Result<Scene> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<Spanned<i64>>,
    }
    check_size(text)?;
    // The parser knows no other line ends than LF and CR LF.
    let text = &super::text::lines(text).flat_map(|(_, line)| ["\n", line]).skip(1).collect::<String>();
    let syntax = |error: toml::de::Error| {
        Error::new(error.message().trim().replace(
            "map, expected a sequence",
            "one table where a list is expected: write its name in [[double brackets]]",
        ))
        .at_line(line(text, error.span().unwrap_or_default()))
    };
    // The version comes first, since a newer file's other keys would only confuse.
    match toml::from_str::<Header>(text).map_err(syntax)?.version {
        None => return Err(Error::new(format!("a level starts with `version = {VERSION}`")).at_line(1)),
        Some(version) if *version.get_ref() != VERSION => {
            return Err(Error::new(format!("this farside reads version {VERSION}, not {version}"))
                .at_line(line(text, version.span())));
        }
        Some(_) => {}
    }
    let file = &toml::from_str(text).map_err(syntax)?;
    let (scene, palette, lights, rooms, objects, splits) = Default::default();
    let mut level = Level { text, store, folder, file, scene, palette, lights, rooms, objects, splits };
    level.add_materials()?;
    level.add_splits()?;
    level.add_rooms()?;
    level.add_warps()?;
    level.add_objects()?;
    level.add_lights()?;
    level.add_cameras()?;
    if level.scene.bounds().is_empty() {
        bail!("the level has no rooms and no objects");
    }
    Ok(level.scene)
}

/// The parser holds the whole document at once, and a table costs it a kilobyte.
fn check_size(text: &str) -> Result<()> {
    limits::check(text.len(), limits::TOML_BYTES, "bytes in a level")?;
    // One dot may be a decimal point. More make a dotted key.
    let dotted: usize = text.split([',', '=', '\n']).map(|piece| piece.matches('.').skip(1).count()).sum();
    limits::check(text.matches(['=', '[', '{']).count() + dotted, limits::TOML_KEYS, "keys, lists and tables")
}

fn line(text: &str, span: Range<usize>) -> usize {
    text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
}

impl Level<'_> {
    /// Gives an error the line of `place`.
    fn at<T, R>(&self, place: &Spanned<T>, result: Result<R>) -> Result<R> {
        result.map_err(|error| error.at_line(line(self.text, place.span())))
    }

    fn fault<T, R>(&self, place: &Spanned<T>, message: impl std::fmt::Display) -> Result<R> {
        self.at(place, Err(Error::new(message)))
    }

    fn find<T: Copy>(&self, known: &HashMap<&str, T>, what: &str, name: &Name) -> Result<T> {
        known
            .get(name.get_ref().as_str())
            .map_or_else(|| self.fault(name, format!("no {what} is named {:?}", name.get_ref())), |&found| Ok(found))
    }

    fn add_splits(&mut self) -> Result<()> {
        for (index, entry) in self.file.split.iter().enumerate() {
            let split = entry.get_ref();
            if split.normal.get() == DVec3::ZERO {
                return self.fault(entry, "a split's normal cannot be zero");
            }
            self.scene.splits.push(Split {
                point: split.at.get(),
                normal: split.normal.get(),
                takes_polygons: split.takes_polygons,
            });
            self.splits.extend(split.name.as_deref().map(|name| (name, index)));
        }
        self.scene.puzzle.clone_from(&self.file.puzzle);
        self.scene.areas =
            self.file.area.iter().map(|area| Area { name: area.name.clone(), point: area.at.get() }).collect();
        Ok(())
    }

    fn add_cameras(&mut self) -> Result<()> {
        let mut names = HashSet::new();
        for entry in &self.file.camera {
            let named = entry.get_ref();
            if !names.insert(named.name.to_lowercase()) || named.name.contains(',') {
                return self.fault(entry, "each camera needs a name of its own, with no comma in it");
            }
            let mut camera = Camera::from(self.at(entry, Pose::from_slice(&plain(&named.pose)))?);
            camera.fov = named.fov.map_or(camera.fov, |fov| fov.0);
            self.at(entry, camera.check())?;
            let parent = named.parent.as_ref().map(|parent| self.find(&self.objects, "object", parent)).transpose()?;
            self.scene.cameras.push(NamedCamera { name: named.name.clone(), camera, parent });
        }
        let mut stops: Vec<(f64, Pose)> = Vec::new();
        for stop in self.file.tour.iter().flat_map(|tour| &tour.get_ref().stops) {
            match plain(stop.get_ref()).split_first().map(|(&time, pose)| (time, Pose::from_slice(pose))) {
                Some((time, Ok(pose))) if stops.last().map_or(time >= 0.0, |last| last.0 <= time) => {
                    self.at(stop, limits::check(time as usize, limits::TOUR_SECONDS, "seconds of tour"))?;
                    stops.push((time, pose));
                }
                _ => {
                    return self
                        .fault(stop, "a stop is [time, x, y, z, yaw, pitch], and no earlier than the one before");
                }
            }
        }
        for entry in self.file.tour.iter().flat_map(|tour| &tour.get_ref().cue) {
            let cue = entry.get_ref();
            let is_in_order = self.scene.cues.last().is_none_or(|last| last.at < cue.at);
            if !is_in_order || !(cue.at + cue.freeze.unwrap_or(0.0)).is_finite() {
                return self
                    .fault(entry, "a cue is `at` a time, in seconds, that is later than that of the one before");
            }
            self.scene.cues.push(cue.clone());
        }
        self.scene.tour = (!stops.is_empty()).then(|| CameraPath::through(&stops));
        Ok(())
    }
}
