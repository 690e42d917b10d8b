//! The [`Level`] itself, and how it is put together.

use std::sync::OnceLock;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::bake::Lightmaps;
use super::bsp::{BspTree, Purpose};
use super::classic::ClassicTree;
use super::faces::{Faces, Group};
use super::members;
use super::sectors::{self, Sectors};
use crate::error::Result;
use crate::geometry::polygon;
use crate::scene::{DepthType, Filing, ObjectId, Scene, Split};
use crate::world::assets::Assets;
use crate::world::clusters::Clusters;
use crate::world::shape::Shape;

pub struct Level {
    pub faces: Faces,
    pub groups: Vec<Group>,
    /// It is empty if the faces cross too much to be worth cutting.
    pub bsp: BspTree,
    /// They then have these, and are ordered as an instance's are.
    pub clusters: Option<Clusters>,
    pub lightmaps: Lightmaps,
    pub splits: Vec<Split>,
    pub sector_names: Vec<String>,
    pub named_sectors: Option<Sectors>,
    // Not every frame needs these two, so the first that does builds them.
    pub found_sectors: OnceLock<Option<Sectors>>,
    classic: OnceLock<ClassicTree>,
    near: f64,
}

impl Level {
    /// Also returns what is wrong with the sectors. `fixed` says which objects could be part of it.
    pub fn take_from(
        scene: &mut Scene,
        assets: &Assets,
        fixed: &[bool],
        near: f64,
        advance: &(dyn Fn(f64) + Sync),
    ) -> Result<(Self, Vec<String>)> {
        let (faces, groups) = merge(scene, assets, fixed);
        // Dots and lines alone, as in a point cloud, have no planes to make a tree of.
        let is_cloud = faces.len() > 0 && (0..faces.len()).all(|face| faces.shape.is_wire(face));
        let bsp = if is_cloud { None } else { BspTree::build(&faces, 0..faces.len(), Purpose::Ordering, advance) };
        let clusters = bsp.is_none().then(|| Clusters::new(&faces.shape, &assets.materials));
        let (mut named_sectors, problems) = sectors::link(scene, &faces, &groups, near);
        named_sectors.iter_mut().for_each(|sectors| sectors::hang_doors(sectors, scene, assets));
        let lightmaps = match scene.lighting.baked {
            true => Lightmaps::bake(&faces, &assets.materials, &scene.lighting)?,
            false => Lightmaps::default(),
        };
        let level = Self {
            faces,
            groups,
            bsp: bsp.unwrap_or_default(),
            clusters,
            lightmaps,
            splits: std::mem::take(&mut scene.splits),
            sector_names: scene.sectors.drain(..).map(|sector| sector.name).collect(),
            named_sectors,
            found_sectors: OnceLock::new(),
            classic: OnceLock::new(),
            near,
        };
        Ok((level, problems))
    }

    /// Whether an object was merged into it.
    pub fn holds(&self, object: ObjectId) -> bool {
        self.groups.binary_search_by_key(&Some(object), |group| group.object).is_ok()
    }

    /// The named sectors, or else those that the geometry suggests.
    pub fn sectors(&self) -> Option<&Sectors> {
        self.named_sectors.as_ref().or_else(|| {
            // Finding runs on the pool. A worker that waited inside the cell could steal a job that needs the cell.
            if self.found_sectors.get().is_none() {
                _ = self.found_sectors.set(sectors::find(&self.faces, self.near));
            }
            self.found_sectors.get()?.as_ref()
        })
    }

    pub fn classic(&self) -> &ClassicTree {
        self.classic.get_or_init(|| ClassicTree::new(&self.splits, &self.faces, &self.groups))
    }

    pub fn sector_name(&self, point: DVec3) -> Option<&str> {
        let mut holding = Vec::new();
        self.named_sectors.as_ref()?.locate(&self.faces, point, &mut holding);
        Some(&self.sector_names[*holding.first()? as usize])
    }
}

/// Gathers the sectors, and then the objects that belong with them.
fn merge(scene: &mut Scene, assets: &Assets, fixed: &[bool]) -> (Faces, Vec<Group>) {
    let (mut faces, mut groups) = (Faces::default(), Vec::new());
    let mut add = |shape: &Shape, transform: &DAffine3, object, depth_type, filing| {
        let (first, first_vertex) = (faces.len(), faces.shape.vertices.len());
        faces.append(shape, transform, &assets.materials, groups.len());
        let bounds = polygon::bounds(&faces.shape.vertices.positions[first_vertex..]);
        groups.push(Group { faces: first..faces.len(), bounds, object, depth_type, filing });
    };
    let rooms: Vec<Shape> =
        scene.sectors.par_iter_mut().map(|room| Shape::new(std::mem::take(&mut room.mesh))).collect();
    for room in rooms {
        add(&room, &DAffine3::IDENTITY, None, DepthType::default(), Filing::Polygons);
    }
    let is_member = members::choose(scene, assets, fixed);
    for (index, (object, transform)) in scene.objects.iter().zip(scene.rest_transforms()).enumerate() {
        let is_shown = transform.matrix3 != glam::DMat3::ZERO;
        if let Some(mesh) = object.mesh().filter(|mesh| is_shown && fixed[index] && is_member[mesh.index()]) {
            add(assets.shape(mesh), &transform, Some(ObjectId::new(index)), object.depth_type, object.filing);
        }
    }
    (faces, groups)
}
