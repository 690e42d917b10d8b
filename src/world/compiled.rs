//! The [`World`] itself, and how it is put together.

use std::collections::BTreeMap;

use glam::DVec3;

use super::assets::Assets;
use super::instances::{Instances, is_fixed};
use super::level::Level;
use super::warps::Warps;
use crate::error::Result;
use crate::geometry::{Bounds, tolerance};
use crate::scene::{
    Area, CameraPath, Cue, Fog, Light, LightId, Lighting, LiveLight, Motion, NamedCamera, Object, Puzzle, Scene, Sky,
    Source,
};

/// A compiled scene. Any number of renderers can draw it at once, and it can be changed between frames.
pub struct World {
    pub(crate) assets: Assets,
    pub(crate) level: Level,
    pub(crate) instances: Instances,
    pub(crate) lighting: Lighting,
    pub(super) live_lights: BTreeMap<LightId, LiveLight>,
    pub(super) next_light: usize,
    pub(crate) sky: Option<Sky>,
    pub(crate) wind: f64,
    pub(crate) fog: Option<Fog>,
    pub(crate) warps: Warps,
    /// The distance to the near plane.
    pub(crate) near: f64,
    /// Triangles, polygons and portals as read.
    pub(super) as_read: [usize; 3],
    bounds: Bounds,
    areas: Vec<Area>,
    cameras: Vec<NamedCamera>,
    tour: Option<CameraPath>,
    cues: Vec<Cue>,
    puzzle: Option<Puzzle>,
    warnings: Vec<String>,
}

impl World {
    /// Compiles a scene.
    ///
    /// # Errors
    /// If it refers to a part that it lacks, holds a number that is not finite, or is past one of the
    /// [`limits`](crate::limits).
    pub fn new(scene: Scene) -> Result<Self> {
        Self::with_progress(scene, &|_| ())
    }

    /// The same, calling `advance` from any thread with each further share of the work that is done.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_progress(mut scene: Scene, advance: &(dyn Fn(f64) + Sync)) -> Result<Self> {
        scene.check()?;
        let bounds = scene.bounds();
        let near = tolerance::near(&bounds);
        let as_read = [scene.triangles(), scene.polygons(), scene.portals.len()];
        let warps = Warps::take_from(&mut scene);
        let fixed = is_fixed(&scene.objects);
        settle_deformations(&mut scene, &fixed);

        let mut assets = Assets::take_from(&mut scene);
        advance(0.2);
        let (level, problems) = Level::take_from(&mut scene, &assets, &fixed, near, &|done| advance(0.6 * done))?;
        let instances = Instances::take_from(&mut scene, &mut assets, &fixed, &level);
        advance(0.2);
        Ok(Self {
            assets,
            level,
            instances,
            lighting: scene.lighting,
            next_light: scene.live_lights.len(),
            live_lights: (0..).map(LightId::new).zip(scene.live_lights).collect(),
            sky: scene.sky,
            wind: scene.wind,
            fog: scene.fog,
            near,
            as_read,
            bounds,
            areas: scene.areas,
            cameras: scene.cameras,
            tour: scene.tour.map(|tour| warps.fold(tour)),
            cues: scene.cues,
            puzzle: scene.puzzle,
            warps,
            warnings: [scene.warnings, problems].concat(),
        })
    }

    /// A box around everything in the scene that it was compiled from, before any motion.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// What was passed over in reading, and what is wrong with the sectors.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The level's own viewpoints.
    pub fn cameras(&self) -> &[NamedCamera] {
        &self.cameras
    }

    /// The level's own camera path.
    pub fn tour(&self) -> Option<&CameraPath> {
        self.tour.as_ref()
    }

    /// What is said and shown on that, in order of time.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    /// Its task for the plane editor.
    pub fn puzzle(&self) -> Option<&Puzzle> {
        self.puzzle.as_ref()
    }

    /// Whether its picture can change with nothing but the time.
    pub fn is_animated(&self) -> bool {
        let keeps_time = |motion: &Motion| match motion {
            Motion::Keys(_) => true,
            Motion::Door(door) => door.period > 0.0,
            _ => false,
        };
        let changes =
            |own: &crate::scene::Material| own.cycle.is_some() || own.flow != glam::Vec2::ZERO || own.flicker > 0.0;
        self.wind != 0.0
            || self.instances.moving.values().any(|moving| keeps_time(&moving.object.motion))
            || self.assets.materials.iter().any(changes)
            || self.live_lights.values().any(|live| live.flicker > 0.0)
    }

    /// The name of the area, or else of the sector, that holds a point.
    pub fn place_name(&self, point: DVec3) -> Option<&str> {
        let leaf = |point| self.level.classic().leaf(point);
        let area = self.areas.iter().rfind(|area| leaf(area.point) == leaf(point));
        area.map(|area| area.name.as_str()).or_else(|| self.level.sector_name(point))
    }

    /// The lights that shine on a body as a whole: all that are baked into the level, or else the suns.
    pub(crate) fn broad_lights(&self) -> impl Iterator<Item = &Light> {
        self.lighting.lights.iter().filter(|light| self.is_broad(light))
    }

    /// The others that stand still. They are worked out for each pixel, and cast no shadow.
    pub(crate) fn lamps(&self) -> impl Iterator<Item = &Light> {
        let unbaked = if self.lighting.baked { &[][..] } else { &self.lighting.lights };
        unbaked.iter().filter(|light| !self.is_broad(light))
    }

    /// Where a light's rays start, and how far they reach. A sun's start so far off that they are as good as parallel.
    pub(crate) fn rays_of(&self, light: &Light) -> (DVec3, f64) {
        let afar = || self.bounds.centre() + light.arriving(DVec3::ZERO).direction * 1e3 * self.bounds.diagonal();
        light.reach().unwrap_or_else(|| (afar(), f64::INFINITY))
    }

    fn is_broad(&self, light: &Light) -> bool {
        self.lighting.baked || matches!(light.source, Source::Sun { .. })
    }
}

/// Bends once, into a mesh of its own, each object that will never bend differently.
fn settle_deformations(scene: &mut Scene, fixed: &[bool]) {
    if scene.objects.iter().all(|object| object.deformation.is_none()) {
        return;
    }
    let rest = scene.rest_transforms();
    for index in (0..fixed.len()).filter(|&index| fixed[index]) {
        let object = &mut scene.objects[index];
        let (Some(deformation), Some(mesh)) = (object.deformation.take(), object.mesh()) else { continue };
        let (bent, placing) = deformation.at_rest(&scene.meshes[mesh], &rest, rest[index]);
        // The object may carry others, so it stays where it is and the mesh makes up the difference.
        let bent = if placing == rest[index] { bent } else { bent.transformed(&rest[index].inverse()) };
        scene.objects[index].details = Object::of(scene.add_mesh(bent)).details;
    }
}
