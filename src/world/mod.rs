//! A scene compiled for rendering: convex faces, their trees, linked sectors, mip maps and baked light.
//!
//! All that never moves is merged into one shape, the level. Each mesh of a moving object is a shape of its own.

mod bake;
pub(crate) mod classic;
pub(crate) mod faces;
pub(crate) mod mipmap;
mod placement;
pub(crate) mod sectors;
pub(crate) mod shape;
mod summary;
mod survey;
mod touch;
pub(crate) mod tree;
mod viewpoints;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use glam::DVec3;
use rayon::prelude::*;

pub(crate) use bake::Lightmaps;
pub(crate) use placement::Placement;
pub use summary::Summary;

use self::classic::ClassicTree;
use self::faces::Faces;
use self::mipmap::MipMap;
use self::placement::Cast;
use self::sectors::Sectors;
use self::shape::Shape;
use crate::error::Result;
use crate::geometry::{Bounds, tolerance};
use crate::scene::{
    Area, CameraPath, Cycle, DepthType, Filing, Lighting, Material, Mesh, NamedCamera, Scene, Sky, Split, Wrap,
};

/// The index of the level among the shapes.
pub(crate) const LEVEL: usize = 0;

/// A compiled scene. Any number of renderers can draw it at once.
pub struct World {
    pub(crate) materials: Vec<Material>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) groups: Vec<Group>,
    pub(crate) lighting: Lighting,
    pub(crate) lightmaps: Lightmaps,
    pub(crate) sky: Option<Sky>,
    pub(crate) near: f64,
    mipmaps: Vec<MipMap>,
    /// Each material's mip map, then the sky's.
    mipmap_of: Vec<Option<usize>>,
    cast: Cast,
    bounds: Bounds,
    /// Triangles, polygons and portals as read.
    as_read: [usize; 3],
    named_sectors: Option<Sectors>,
    // Not every frame needs these two, so the first that does builds them.
    found_sectors: OnceLock<Option<Sectors>>,
    classic: OnceLock<ClassicTree>,
    sector_names: Vec<String>,
    splits: Vec<Split>,
    areas: Vec<Area>,
    cameras: Vec<NamedCamera>,
    tour: Option<CameraPath>,
    warnings: Vec<String>,
}

/// The level's faces that came from one sector or one fixed object. The sectors come first, in their own order.
pub(crate) struct Group {
    pub faces: Range<usize>,
    pub bounds: Bounds,
    pub depth_type: DepthType,
    pub filing: Filing,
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
    pub fn with_progress(scene: Scene, advance: &(dyn Fn(f64) + Sync)) -> Result<Self> {
        scene.check()?;
        let bounds = scene.bounds();
        let cast = Cast::new(&scene);
        let (level, groups) = merge_level(&scene, &cast);
        let moving = cast.meshes().iter().map(|&mesh| Faces::of(&scene.meshes[mesh], &scene.materials, 0));
        let shapes: Vec<Faces> = [level].into_iter().chain(moving).collect();
        let total: usize = shapes.iter().map(Faces::len).sum();
        let compile = |faces: Faces| {
            let share = faces.len() as f64 / total as f64;
            Shape::new(faces, &|done| advance(done * share))
        };
        let shapes: Vec<Shape> = shapes.into_par_iter().map(compile).collect::<Result<_>>()?;
        let (mipmaps, mipmap_of) = build_mipmaps(&scene);
        let near = tolerance::near(&bounds);
        let (named_sectors, problems) = sectors::link(&scene, &shapes[LEVEL].faces, &groups, near);
        let mut world = Self {
            as_read: [scene.triangles(), scene.polygons(), scene.portals.len()],
            sector_names: scene.sectors.into_iter().map(|sector| sector.name).collect(),
            warnings: [scene.warnings, problems].concat(),
            materials: scene.materials,
            lighting: scene.lighting,
            lightmaps: Lightmaps::default(),
            sky: scene.sky,
            splits: scene.splits,
            areas: scene.areas,
            cameras: scene.cameras,
            tour: scene.tour,
            found_sectors: OnceLock::new(),
            classic: OnceLock::new(),
            shapes,
            groups,
            near,
            mipmaps,
            mipmap_of,
            cast,
            bounds,
            named_sectors,
        };
        if world.lighting.baked {
            world.lightmaps = Lightmaps::bake(&world)?;
        }
        Ok(world)
    }

    /// A box around everything, before any motion.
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

    /// The name of the area, or else of the sector, that holds a point.
    pub fn place_name(&self, point: DVec3) -> Option<&str> {
        let area = self.areas.iter().rfind(|area| self.classic().leaf(area.point) == self.classic().leaf(point));
        area.map(|area| area.name.as_str()).or_else(|| {
            let mut holding = Vec::new();
            self.named_sectors.as_ref()?.locate(&self.level().faces, point, &mut holding);
            Some(self.sector_names[*holding.first()? as usize].as_str())
        })
    }

    pub(crate) fn level(&self) -> &Shape {
        &self.shapes[LEVEL]
    }

    pub(crate) fn named_sectors(&self) -> Option<&Sectors> {
        self.named_sectors.as_ref()
    }

    /// The named sectors, or else those that the geometry suggests.
    pub(crate) fn sectors(&self) -> Option<&Sectors> {
        self.named_sectors().or_else(|| {
            // Finding runs on the pool. A worker that waited inside the cell could steal a job that needs the cell.
            if self.found_sectors.get().is_none() {
                _ = self.found_sectors.set(sectors::find(&self.level().faces, self.near));
            }
            self.found_sectors.get()?.as_ref()
        })
    }

    pub(crate) fn classic(&self) -> &ClassicTree {
        self.classic.get_or_init(|| ClassicTree::new(&self.splits, &self.level().faces, &self.groups))
    }

    /// The material that stands for `material` at this time.
    #[inline]
    pub(crate) fn material_at(&self, material: u32, time: f64) -> usize {
        let turn = |cycle: &Cycle| {
            let step = (time / cycle.step).floor().rem_euclid(cycle.materials.len() as f64);
            cycle.materials.get(step as usize).copied()
        };
        self.materials[material as usize].cycle.as_ref().and_then(turn).unwrap_or(material as usize)
    }

    #[inline]
    pub(crate) fn mipmap(&self, material: usize) -> Option<&MipMap> {
        Some(&self.mipmaps[self.mipmap_of[material]?])
    }

    pub(crate) fn sky_mipmap(&self) -> Option<&MipMap> {
        self.mipmap(self.materials.len())
    }
}

/// Gathers the sectors and the fixed objects in world space.
fn merge_level(scene: &Scene, cast: &Cast) -> (Faces, Vec<Group>) {
    let (mut level, mut groups) = (Faces::default(), Vec::new());
    let mut add = |mesh: &Mesh, depth_type, filing| {
        let first = level.len();
        level.extend(mesh, &scene.materials, groups.len());
        groups.push(Group { faces: first..level.len(), bounds: mesh.bounds(), depth_type, filing });
    };
    for sector in &scene.sectors {
        add(&sector.mesh, DepthType::default(), Filing::Polygons);
    }
    for (index, (object, transform)) in scene.objects.iter().zip(scene.rest_transforms()).enumerate() {
        if let Some(mesh) = object.mesh().filter(|_| !cast.is_drawn_apart(index)) {
            add(&scene.meshes[mesh].transformed(&transform), object.depth_type, object.filing);
        }
    }
    (level, groups)
}

/// One mip map for each way in which a texture is wrapped, and which of them each material and the sky use.
fn build_mipmaps(scene: &Scene) -> (Vec<MipMap>, Vec<Option<usize>>) {
    let of_materials = scene.materials.iter().map(|material| Some((material.texture?, material.wrap)));
    let of_sky = scene.sky.map(|sky| (sky.texture, [Wrap::Repeat, Wrap::Clamp]));
    let (mut uses, mut known) = (Vec::new(), HashMap::new());
    let mut number = |key| {
        *known.entry(key).or_insert_with(|| {
            uses.push(key);
            uses.len() - 1
        })
    };
    let mipmap_of = of_materials.chain([of_sky]).map(|key| key.map(&mut number)).collect();
    (uses.into_par_iter().map(|(texture, wrap)| MipMap::new(&scene.textures[texture], wrap)).collect(), mipmap_of)
}
