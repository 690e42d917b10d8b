//! Turns `--camera` or `--path`, or the lack of both, into frames to render.

use std::path::{Path, PathBuf};

use farside::scene::{CameraPath, NamedCamera, Projection};
use farside::teach::Lesson;
use farside::{Camera, Error, Pose, Result, World};

use crate::cli::{LessonArgs, RouteArgs};
use crate::level::Level;
use crate::size::Size;

/// The seed of a level's own path, so that runs can be compared.
pub const SEED: u64 = 386;
/// Metres between a viewer's eyes.
const EYE_DISTANCE: f64 = 0.065;

#[derive(Clone, Copy)]
pub struct Shot {
    pub time: f64,
    pub camera: Camera,
}

/// A pose, or one of the level's cameras by name.
pub fn viewpoint(world: &World, word: &str) -> Result<NamedCamera> {
    if word.contains(',') {
        return Ok(NamedCamera::new("", word.parse::<Pose>()?));
    }
    world.cameras().iter().find(|named| named.name.eq_ignore_ascii_case(word)).cloned().ok_or_else(|| {
        let names: Vec<&str> = world.cameras().iter().map(|named| named.name.as_str()).collect();
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Error::new(format!("{word:?} is neither a pose, x,y,z,yaw,pitch, nor one of the level's cameras ({known})"))
    })
}

/// A lone model is seen as if it were within arm's reach, whatever its size.
pub fn eye_distance(world: &World, is_walkable: bool) -> f64 {
    if is_walkable { EYE_DISTANCE } else { world.bounds().size().length() / 30.0 }
}

impl LessonArgs {
    pub fn lesson(&self, world: &World, route: &RouteArgs) -> Result<Lesson> {
        let frozen = self.freeze.as_ref().map(|word| viewpoint(world, word)).transpose()?;
        Ok(Lesson {
            view: self.view,
            frozen: frozen.map(|named| route.shot(route.time, world.camera_at(&named, route.time)).camera),
            progress: None,
            wipe: self.wipe.map(|splits| (splits, 0.5)),
            errors: self.errors,
            stereo: self.stereo.map(|stereo| (stereo, eye_distance(world, world.is_walkable()))),
        })
    }
}

impl RouteArgs {
    /// The one camera that was asked for, or the level's first, at `seconds` after the start.
    pub fn still(&self, world: &World, size: Size, seconds: f64) -> Result<Shot> {
        let time = self.time + seconds;
        let camera = match &self.camera {
            Some(word) => world.camera_at(&viewpoint(world, word)?, time),
            None => world.opening_view(size.aspect(), time),
        };
        Ok(self.shot(time, camera))
    }

    /// The frames of `--path`, or one of `--camera`, or else `usual` frames of the level's own path.
    pub fn shots(&self, world: &World, size: Size, usual: usize) -> Result<Vec<Shot>> {
        let asked = self.frames.map(|frames| frames as usize);
        let (path, count, fov) = match (&self.path, &self.camera, world.tour()) {
            (Some(path), ..) => (CameraPath::load(path)?, asked.unwrap_or(usize::MAX), None),
            (None, Some(_), _) => {
                return (0..asked.unwrap_or(1))
                    .map(|frame| self.still(world, size, frame as f64 / CameraPath::RATE))
                    .collect();
            }
            (None, None, Some(tour)) => (tour.clone(), asked.unwrap_or(usual), None),
            (None, None, None) => {
                let count = asked.unwrap_or(usual);
                let (path, fov) = world.wander(count.div_ceil(4), size.aspect(), SEED);
                (path, count, Some(fov))
            }
        };
        let count = count.min(path.frames.len());
        let frames = (0..count).map(|frame| path.frames[frame * path.frames.len() / count]);
        Ok(frames
            .map(|(time, pose)| {
                self.shot(self.time + time, Camera { fov: fov.unwrap_or(Camera::from(pose).fov), ..pose.into() })
            })
            .collect())
    }

    pub fn shot(&self, time: f64, camera: Camera) -> Shot {
        Shot { time, camera: self.fov.map_or(camera, |fov| Camera { fov, projection: Projection::ByWidth, ..camera }) }
    }

    /// Refuses outputs that would replace the level's files, the path or the other input.
    pub fn protect<'a>(
        &self,
        level: &Level,
        input: Option<&Path>,
        outputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let outputs: Vec<&Path> = outputs.into_iter().collect();
        if matches!(outputs[..], [one, other] if std::path::absolute(one)? == std::path::absolute(other)?) {
            crate::cli::misused("two outputs have the same name");
        }
        let inputs = level.files.iter().chain(&self.path).map(PathBuf::as_path).chain(input);
        farside::files::refuse_own(inputs, outputs)
    }
}
