//! Where the moving objects are at one time, and how they are bent. All motion is a function of time.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::compiled::World;
use super::instances::Instance;
use crate::geometry::bvh::Bvh;
use crate::scene::{Camera, Detail, MeshId, NamedCamera, Object, ObjectId, Pose, Vertices};

/// It keeps its memory from one frame to the next.
#[derive(Default)]
pub struct Snapshot {
    pub placed: Vec<Placed>,
    /// How many faces there are in all.
    pub faces: usize,
    /// Some at the end may be left over from earlier.
    pub bent: Vec<Bent>,
    places: Places,
}

pub struct Placed {
    pub instance: Instance,
    /// An index into [`Snapshot::bent`].
    pub bent: Option<usize>,
}

/// A deformed mesh. It keeps its clusters, and only their boxes are fitted again.
#[derive(Default)]
pub struct Bent {
    /// Positions and normals alone.
    pub vertices: Vertices,
    pub bvh: Bvh,
}

/// Each moving object's transform, and whether it is hidden, in the order of their ids.
#[derive(Default)]
struct Places(Vec<(ObjectId, DAffine3, bool)>);

impl Places {
    fn find(&mut self, world: &World, time: f64, yaw: f64) {
        self.0.clear();
        for (&id, moving) in &world.instances.moving {
            let object = &moving.object;
            let own = object.motion.apply(&object.transform, time, yaw);
            let transform = object.to_world(&own, |parent| self.of(world, parent));
            let parent_is_hidden = object.parent.and_then(|parent| self.get(parent)).is_some_and(|place| place.2);
            self.0.push((id, transform, moving.is_hidden || parent_is_hidden));
        }
    }

    fn get(&self, id: ObjectId) -> Option<&(ObjectId, DAffine3, bool)> {
        self.0.binary_search_by_key(&id, |place| place.0).ok().map(|slot| &self.0[slot])
    }

    /// Of any object. A joint that has been removed is where it started.
    fn of(&self, world: &World, id: ObjectId) -> DAffine3 {
        let at_rest = || world.instances.as_read.get(id.index()).map_or(DAffine3::IDENTITY, |(_, rest)| *rest);
        self.get(id).map_or_else(at_rest, |place| place.1)
    }
}

impl Snapshot {
    /// Sprites face the camera, and levels of detail suit a frame of this width.
    pub fn take(&mut self, world: &World, time: f64, camera: &Camera, width: usize) {
        self.places.find(world, time, camera.pose.yaw);
        self.placed.clear();
        self.faces = world.instances.faces;
        let mut to_bend = Vec::new();
        for (moving, &(id, own, is_hidden)) in world.instances.moving.values().zip(&self.places.0) {
            let object = &moving.object;
            let Some(mesh) = detail(world, object, &own, camera, width).filter(|_| !is_hidden) else { continue };
            let transform = object.deformation.as_ref().map_or(own, |deformation| deformation.placing(own));
            let Some(instance) = Instance::new(id, object, mesh, transform, self.faces) else { continue };
            self.placed.push(Placed { instance, bent: object.deformation.is_some().then_some(to_bend.len()) });
            self.faces += world.assets.shape(mesh).len();
            to_bend.extend(object.deformation.as_deref().map(|deformation| (mesh, deformation, &object.motion)));
        }

        self.bent.resize_with(self.bent.len().max(to_bend.len()), Bent::default);
        self.bent.par_iter_mut().zip(to_bend).for_each(|(bent, (mesh, deformation, motion))| {
            let shape = world.assets.shape(mesh);
            let joints = deformation.joints_at(|joint| self.places.of(world, joint));
            shape.rig.bend(&shape.vertices, &deformation.weights_at(motion, time), &joints, &mut bent.vertices);
            if let (Some(clusters), Some(&origin)) = (world.assets.clusters(mesh), bent.vertices.positions.first()) {
                clusters.fit(&bent.vertices.positions, origin, &mut bent.bvh);
            }
        });
    }
}

/// The first of an object's meshes that is meant for its size on screen.
fn detail(world: &World, object: &Object, transform: &DAffine3, camera: &Camera, width: usize) -> Option<MeshId> {
    let is_large_enough = |detail: &Detail| {
        let bounds = world.assets.shape(detail.mesh).bounds.transformed(transform);
        let depth = (camera.pose.rotation() * -DVec3::Z).dot(bounds.centre() - camera.pose.position);
        0.5 * bounds.diagonal() * camera.focal_length(width) >= detail.min_radius * depth
    };
    let chosen = object.details.iter().find(|detail| detail.min_radius <= 0.0 || is_large_enough(detail))?;
    Some(chosen.mesh).filter(|&mesh| world.assets.shape(mesh).len() > 0)
}

impl World {
    /// The view from one of the level's cameras, which may ride on an object.
    pub fn camera_at(&self, named: &NamedCamera, time: f64) -> Camera {
        let Some(parent) = named.parent else { return named.camera };
        let mut places = Places::default();
        places.find(self, time, 0.0);
        let pose = Pose::from_transform(&(places.of(self, parent) * named.camera.pose.to_affine()));
        Camera { pose, ..named.camera }
    }
}
