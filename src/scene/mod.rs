//! The plain description of a level. Every reader yields a [`Scene`], and nothing after it knows a file format.
//!
//! Space is right-handed with Y up, in metres, and front faces run counter-clockwise. Parts refer to each other by
//! typed indices into the scene's lists.

mod camera;
mod check;
mod cue;
mod deform;
pub(crate) mod flicker;
mod ids;
mod light;
mod material;
mod mesh;
mod motion;
mod object;
mod rig;
pub mod shapes;
pub(crate) mod srgb;
pub(crate) mod texels;
mod texture;
mod vertex;
mod warp;

use std::borrow::Cow;
use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

pub use camera::{Camera, CameraPath, NamedCamera, Pose, Projection};
pub use cue::{Cue, Splits, View};
pub use deform::{Deformation, Joint};
pub use ids::{LightId, MaterialId, MeshId, ObjectId, TextureId};
pub(crate) use light::Arrival;
pub use light::{Cone, Light, Lighting, LiveLight, Source};
pub use material::{Alpha, Cycle, Fog, Map, Mapping, Material, Physical, Shading, Sky, Wrap};
pub use mesh::{Mesh, Polygon};
pub use motion::{Door, Keys, Motion, Track, Transform};
pub use object::{DepthType, Detail, Filing, Object, SortKey};
pub use rig::{Influence, MorphTarget, Rig};
pub use texture::Texture;
pub use vertex::Vertex;
pub(crate) use vertex::Vertices;
pub use warp::Warp;

pub(crate) use self::check::Counts;
use self::ids::indexed_by;
use crate::geometry::Bounds;

indexed_by!(Texture, TextureId);
indexed_by!(Material, MaterialId);
indexed_by!(Mesh, MeshId);
indexed_by!(Object, ObjectId);

/// A level or a model, as read or built.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// Images that materials use.
    pub textures: Vec<Texture>,
    /// What polygons are made of.
    pub materials: Vec<Material>,
    /// Rooms, each with its own walls.
    pub sectors: Vec<Sector>,
    /// One-way openings between sectors.
    pub portals: Vec<Portal>,
    /// Whether the sectors are closed by construction, with each portal's front towards the sector that looks through
    /// it. Otherwise they are searched for leaks, and windings do not matter.
    pub sealed: bool,
    /// Portals that lead elsewhere.
    pub warps: Vec<Warp>,
    /// Shapes that objects show.
    pub meshes: Vec<Mesh>,
    /// Placed meshes. A parent comes before its children.
    pub objects: Vec<Object>,
    /// Planes placed by hand for the classic order, in the order of insertion.
    pub splits: Vec<Split>,
    /// Names for the spaces between those planes.
    pub areas: Vec<Area>,
    /// What placing such planes should achieve.
    pub puzzle: Option<Puzzle>,
    /// Lights.
    pub lighting: Lighting,
    /// Lights that move, flicker or cast the shadows of what moves.
    pub live_lights: Vec<LiveLight>,
    /// What shows where no polygon does.
    pub sky: Option<Sky>,
    /// Degrees a second by which the sky turns, so that its clouds drift.
    pub wind: f64,
    /// It counts as light: with that off, there is none.
    pub fog: Option<Fog>,
    /// Viewpoints. The first is where a visit starts.
    pub cameras: Vec<NamedCamera>,
    /// A walk through the level. Where it runs into a warp, it goes on as if that were a plain doorway.
    pub tour: Option<CameraPath>,
    /// What is said and shown on the tour, in order of time.
    pub cues: Vec<Cue>,
    /// What the reader passed over or replaced.
    pub warnings: Vec<String>,
    /// The names of all the maps in its file, if that holds several.
    pub maps: Vec<String>,
    /// The names of all the animations in its file.
    pub animations: Vec<String>,
    /// The files that it was read from.
    pub files: Vec<std::path::PathBuf>,
}

/// A room: a closed space bounded by its mesh and its portals. It may be concave, or in several pieces.
#[derive(Debug, Clone, Default)]
pub struct Sector {
    /// Shown in the overlay.
    pub name: String,
    /// Its polygons, in world space.
    pub mesh: Mesh,
}

/// An invisible opening through which one sector sees another. A doorway has two.
#[derive(Debug, Clone, PartialEq)]
pub struct Portal {
    /// The sector that looks through it.
    pub from: usize,
    /// The sector that is seen.
    pub to: usize,
    /// Its outline. It may be bent or concave.
    pub corners: Vec<DVec3>,
}

/// A splitting plane. Its point also says which part of the tree it divides.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Split {
    /// A point on the plane.
    pub point: DVec3,
    /// Its normal, of any length.
    pub normal: DVec3,
    /// Whether each of the level's polygons that lies in it goes onto it, whatever object that is a part of.
    pub takes_polygons: bool,
}

/// A task for the plane editor.
#[derive(Debug, Clone, Default, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Puzzle {
    /// What to do.
    pub task: String,
    /// Shown on request.
    pub hint: String,
    /// What there was to learn, shown once it is solved.
    pub moral: String,
    /// Par: the planes that it takes.
    pub planes: usize,
    /// Par: the wrong pixels in a million that are then left.
    pub wrong: f64,
}

/// A name for the space between splitting planes that holds a point.
#[derive(Debug, Clone)]
pub struct Area {
    /// Shown in the overlay.
    pub name: String,
    /// Any point inside.
    pub point: DVec3,
}

impl Scene {
    /// Adds a material.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId::new(self.materials.len() - 1)
    }

    /// Has a material show these textures in turn, each for so many seconds.
    pub fn animate(&mut self, material: MaterialId, textures: impl IntoIterator<Item = TextureId>, step: f64) {
        let still = Material { cycle: None, ..self.materials[material].clone() };
        let add = |texture| self.add_material(Material { texture: Some(texture), ..still.clone() });
        let materials = textures.into_iter().map(add).collect();
        self.materials[material].cycle = Some(Cycle { materials, step });
    }

    /// Adds a texture.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        self.textures.push(texture);
        TextureId::new(self.textures.len() - 1)
    }

    /// Adds a mesh for objects to share.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.meshes.push(mesh);
        MeshId::new(self.meshes.len() - 1)
    }

    /// Adds an object that shows `mesh`.
    pub fn add_object(&mut self, mesh: Mesh, object: Object) -> ObjectId {
        let details = vec![Detail::always(self.add_mesh(mesh))];
        self.add_instance(Object { details, ..object })
    }

    /// Adds an object as it is: one more instance of a mesh, or a bare joint.
    pub fn add_instance(&mut self, object: Object) -> ObjectId {
        self.objects.push(object);
        ObjectId::new(self.objects.len() - 1)
    }

    /// Adds the two portals of a doorway, in any winding. The scene is then no longer known to be sealed.
    pub fn add_doorway(&mut self, a: usize, b: usize, corners: Vec<DVec3>) {
        self.sealed = false;
        self.portals.push(Portal { from: a, to: b, corners: corners.clone() });
        self.portals.push(Portal { from: b, to: a, corners });
    }

    /// Takes another scene's textures and materials, and returns all its geometry, at rest, as one mesh.
    pub fn absorb(&mut self, other: Scene) -> Mesh {
        let (mut mesh, textures, materials) = (Mesh::default(), self.textures.len(), self.materials.len());
        other.sectors.iter().for_each(|sector| mesh.append(&sector.mesh, &DAffine3::IDENTITY));
        other.placed().for_each(|(_, own, transform)| mesh.append(&own, &transform));
        mesh.repaint(|material| MaterialId::new(materials + material.index()));
        let renumber = |texture: &mut TextureId| *texture = TextureId::new(textures + texture.index());
        for mut material in other.materials {
            material.texture.iter_mut().for_each(renumber);
            if let Shading::Physical(physical) = &mut material.shading {
                physical.maps_mut().for_each(|map| renumber(&mut map.texture));
            }
            self.materials.push(Material { cycle: None, ..material });
        }
        self.textures.extend(other.textures);
        self.warnings.extend(other.warnings);
        self.files.extend(other.files);
        mesh
    }

    /// Draws the backs of all polygons, or of none, whatever the file said.
    pub fn set_two_sided(&mut self, two_sided: bool) {
        self.materials.iter_mut().for_each(|material| material.two_sided = two_sided);
    }

    /// Triangles as read: n - 2 for a polygon, with each object at its finest detail.
    pub fn triangles(&self) -> usize {
        let counts: Vec<usize> = self.meshes.iter().map(Mesh::triangles).collect();
        let in_objects: usize = self.objects.iter().filter_map(Object::mesh).map(|mesh| counts[mesh.index()]).sum();
        in_objects + self.sectors.iter().map(|sector| sector.mesh.triangles()).sum::<usize>()
    }

    /// Each pair of sectors with a portal from the first to the second, and none back.
    pub(crate) fn one_way_portals(&self) -> Vec<(usize, usize)> {
        let pairs: BTreeSet<(usize, usize)> = self.portals.iter().map(|portal| (portal.from, portal.to)).collect();
        pairs.iter().copied().filter(|&(from, to)| !pairs.contains(&(to, from))).collect()
    }

    /// Where each object stands before any motion.
    pub fn rest_transforms(&self) -> Vec<DAffine3> {
        let mut transforms: Vec<DAffine3> = Vec::with_capacity(self.objects.len());
        for object in &self.objects {
            transforms.push(object.to_world(&object.transform, |parent| transforms[parent.index()]));
        }
        transforms
    }

    /// Each object that has a mesh, with its finest and where that stands before any motion.
    pub fn placed(&self) -> impl Iterator<Item = (&Object, Cow<'_, Mesh>, DAffine3)> {
        let transforms = self.rest_transforms();
        self.objects.iter().enumerate().filter_map(move |(index, object)| {
            let mesh = &self.meshes[object.mesh()?];
            Some(match &object.deformation {
                None => (object, Cow::Borrowed(mesh), transforms[index]),
                Some(deformation) => {
                    let (posed, transform) = deformation.at_rest(mesh, &transforms, transforms[index]);
                    (object, Cow::Owned(posed), transform)
                }
            })
        })
    }

    /// Polygons as read, lines and dots included, with each object at its finest detail.
    pub fn polygons(&self) -> usize {
        let meshes = self.objects.iter().filter_map(Object::mesh).map(|mesh| &self.meshes[mesh]);
        meshes.chain(self.sectors.iter().map(|sector| &sector.mesh)).map(|mesh| mesh.polygons.len()).sum()
    }

    /// A box around everything, before any motion.
    pub fn bounds(&self) -> Bounds {
        let shared: Vec<Bounds> = self.meshes.par_iter().map(Mesh::bounds).collect();
        // A scale of 0 is the usual way to hide a part, which may then be parked anywhere.
        let shown = self.placed().filter(|(.., transform)| transform.matrix3 != glam::DMat3::ZERO);
        let objects = shown.map(|(object, mesh, transform)| {
            let known = object.mesh().filter(|_| object.deformation.is_none());
            known.map_or_else(|| mesh.bounds(), |id| shared[id.index()]).transformed(&transform)
        });
        self.sectors.iter().map(|sector| sector.mesh.bounds()).chain(objects).collect()
    }
}
