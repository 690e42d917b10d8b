//! Turns `--camera` or `--path`, or the lack of both, into frames to render.

use std::path::{Path, PathBuf};

use farside::scene::{CameraPath, NamedCamera, Projection};
use farside::teach::{Lesson, Stereo};
use farside::{Camera, Pose, Result, World};

use crate::cli::{LessonArgs, RouteArgs};
use crate::level::Level;
use crate::size::Size;

#[derive(Clone, Copy)]
pub struct Shot {
    pub time: f64,
    pub camera: Camera,
    /// Seconds into the level's tour, if it is from that.
    pub on_tour: Option<f64>,
}

impl LessonArgs {
    pub fn lesson(&self, world: &World, route: &RouteArgs, size: Size) -> Result<Lesson> {
        let frozen = self.freeze.as_ref().map(|word| route.viewpoint(world, word, size)).transpose()?;
        Ok(Lesson {
            view: self.view,
            frozen: frozen.map(|named| world.camera_at(&named, route.time)),
            wipe: self.wipe.map(|splits| (splits, 0.5)),
            errors: self.errors,
            stereo: self.stereo.map(|stereo| (stereo, Stereo::eye_distance(world))),
            ..Lesson::default()
        })
    }
}

impl RouteArgs {
    /// A pose or a name, through the lens that was asked for.
    pub fn viewpoint(&self, world: &World, word: &str, size: Size) -> Result<NamedCamera> {
        if let Some(turn) = world.side(word) {
            return Ok(NamedCamera::new(word, self.fitted(world, &[turn], size)[0]));
        }
        let named = match self.tour_named(world, word) {
            Some(tour) => NamedCamera::new(word, tour.pose_at(self.time)),
            None => world.viewpoint(word, size.aspect())?,
        };
        Ok(NamedCamera { camera: self.through_lens(world, named.camera, size), ..named })
    }

    fn tour_named<'a>(&self, world: &'a World, word: &str) -> Option<&'a CameraPath> {
        let is_taken = world.cameras().iter().any(|named| named.name.eq_ignore_ascii_case(word));
        world.tour().filter(|_| word.eq_ignore_ascii_case("tour") && !is_taken)
    }

    pub fn fitted(&self, world: &World, turns: &[Pose], size: Size) -> Vec<Camera> {
        world.fitted(turns, size.aspect(), (!self.ortho).then(|| self.fov.unwrap_or(World::MODEL_FOV)), self.time)
    }

    /// The one camera that was asked for, or the level's first, at `seconds` after the start.
    pub fn stills(&self, world: &World, size: Size, seconds: impl Iterator<Item = f64>) -> Result<Vec<Shot>> {
        if let Some(tour) = self.camera.as_ref().and_then(|word| self.tour_named(world, word)) {
            return Ok(seconds.map(|seconds| self.on_tour(world, tour, self.time + seconds, size)).collect());
        }
        let named = match (&self.camera, world.cameras().first()) {
            (Some(word), _) => self.viewpoint(world, word, size)?,
            (None, Some(first)) => {
                NamedCamera { camera: self.through_lens(world, first.camera, size), ..first.clone() }
            }
            (None, None) if self.ortho && !world.is_walkable() => self.viewpoint(world, "fit", size)?,
            (None, None) => {
                NamedCamera::new("", self.through_lens(world, world.opening_view(size.aspect(), self.time), size))
            }
        };
        let shot = |time: f64| Shot { time, camera: world.camera_at(&named, time), on_tour: None };
        Ok(seconds.map(|seconds| shot(self.time + seconds)).collect())
    }

    pub fn still(&self, world: &World, size: Size) -> Result<Shot> {
        Ok(self.stills(world, size, [0.0].into_iter())?[0])
    }

    pub fn on_tour(&self, world: &World, tour: &CameraPath, time: f64, size: Size) -> Shot {
        Shot { time, camera: self.through_lens(world, tour.pose_at(time).into(), size), on_tour: Some(time) }
    }

    /// The frames of `--path`, or one of `--camera`, or else `usual` frames of the level's own path.
    pub fn shots(&self, world: &World, size: Size, usual: usize) -> Result<Vec<Shot>> {
        let asked = self.frames.map(|frames| frames as usize);
        let views = match (&self.path, &self.camera) {
            (Some(path), _) => CameraPath::load(path)?
                .spread(asked.unwrap_or(usize::MAX))
                .map(|(time, pose)| (time, pose.into()))
                .collect(),
            (None, Some(_)) => {
                return self.stills(world, size, (0..asked.unwrap_or(1)).map(|frame| frame as f64 / CameraPath::RATE));
            }
            (None, None) => world.views(asked.unwrap_or(usual), size.aspect(), World::SEED),
        };
        let is_tour = self.path.is_none() && world.tour().is_some();
        let shot = |(time, camera)| Shot {
            time: self.time + time,
            camera: self.through_lens(world, camera, size),
            on_tour: is_tour.then_some(time),
        };
        Ok(views.into_iter().map(shot).collect())
    }

    /// With `--fov` or `--ortho`. Without perspective, the middle of the world stays as large as it was.
    pub fn through_lens(&self, world: &World, camera: Camera, size: Size) -> Camera {
        let distance =
            camera.pose.position.distance(world.bounds().centre()).max(0.05 * world.bounds().size().length());
        let height = distance
            / camera.focal_length(1)
            / if camera.projection == Projection::ByWidth { size.aspect() } else { 1.0 };
        match (self.fov, camera.projection) {
            (Some(fov), _) => Camera { fov, projection: Projection::ByWidth, ..camera },
            (None, Projection::ByWidth | Projection::ByHeight) if self.ortho => {
                Camera { projection: Projection::Parallel { height }, ..camera }
            }
            (None, _) => camera,
        }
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
