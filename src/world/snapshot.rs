//! All that moves, as it is at one time: objects, placed and bent, and the live lights.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::bodies::{Bodies, BodyId};
use super::clusters::Clusters;
use super::compiled::World;
use super::instances::Instance;
use super::places::Places;
use super::shape::Shape;
use crate::geometry::bvh::Bvh;
use crate::scene::flicker::flicker;
use crate::scene::{Camera, Detail, Light, MeshId, Object, Vertices};

/// It keeps its memory from one frame to the next.
#[derive(Default)]
pub struct Snapshot {
    pub placed: Vec<Placed>,
    /// How many faces there are in all.
    pub faces: usize,
    /// Some at the end may be left over from earlier.
    pub bent: Vec<Bent>,
    /// The live lights that are on, in world space.
    pub lights: Vec<Light>,
    pub places: Places,
}

pub struct Placed {
    pub instance: Instance,
    /// An index into [`Snapshot::bent`].
    pub bent: Option<usize>,
    /// What is drawn in its place, if it is halfway through a warp.
    pub part: Option<Box<(Shape, Clusters)>>,
}

/// A deformed mesh. It keeps its clusters, and only their boxes are fitted again.
#[derive(Default)]
pub struct Bent {
    /// Positions and normals alone.
    pub vertices: Vertices,
    pub bvh: Bvh,
}

impl Snapshot {
    /// Sprites face the camera, and levels of detail suit a frame of this width.
    pub fn take(&mut self, world: &World, time: f64, camera: &Camera, width: usize) {
        self.places.find(world, time, &camera.pose);
        self.placed.clear();
        self.faces = world.instances.faces;
        let mut to_bend = Vec::new();
        for ((&id, moving), place) in world.instances.moving.iter().zip(self.places.iter()) {
            let (object, own) = (&moving.object, place.transform);
            let Some(mesh) = detail(world, object, &own, camera, width).filter(|_| !place.is_hidden) else { continue };
            let transform = object.deformation.as_ref().map_or(own, |deformation| deformation.placing(own));
            let Some(instance) = Instance::new(id, object, mesh, transform, self.faces) else { continue };
            let bent = object.deformation.is_some().then_some(to_bend.len());
            self.placed.push(Placed { instance, bent, part: None });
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
        if !world.warps.is_empty() {
            self.divide_at_warps(world);
        }
        self.place_lights(world, time);
    }

    /// Cuts each object that is halfway through a warp in two, and puts the part that has gone in at the other end.
    fn divide_at_warps(&mut self, world: &World) {
        for (index, id) in (Bodies { world, snapshot: self }).moving().enumerate() {
            let Some(parts) = self.parts_of(world, id) else { continue };
            for (part, (shape, transform)) in parts.into_iter().filter(|(shape, _)| shape.len() > 0).enumerate() {
                let instance = Instance { transform, faces_before: self.faces, ..self.placed[index].instance };
                self.faces += shape.len();
                let clusters = Clusters::new(&shape, &world.assets.materials);
                let placed = Placed { instance, bent: None, part: Some(Box::new((shape, clusters))) };
                if part == 0 { self.placed[index] = placed } else { self.placed.push(placed) }
            }
        }
    }

    /// The parts of a body before a warp and beyond it, each with its place.
    fn parts_of(&self, world: &World, id: BodyId) -> Option<[(Shape, DAffine3); 2]> {
        let body = Bodies { world, snapshot: self }.get(id);
        let warp = world.warps.entered_by(&body.bounds(), self.places.get(body.instance?.object)?.root)?;
        let plane = warp.plane.transformed(&body.transform.inverse());
        let [before, beyond] =
            [plane, plane.flipped()].map(|side| body.shape.part(body.positions, body.normals, &side));
        (beyond.len() > 0).then(|| [(before, *body.transform), (beyond, warp.transform * *body.transform)])
    }

    fn place_lights(&mut self, world: &World, time: f64) {
        self.lights.clear();
        for (id, live) in &world.live_lights {
            let is_hidden = live.parent.and_then(|parent| self.places.get(parent)).is_some_and(|place| place.is_hidden);
            let light = live.parent.map_or(live.light, |parent| live.light.transformed(&self.places.of(world, parent)));
            if !is_hidden && light.colour != glam::Vec3::ZERO {
                self.lights.push(Light { colour: light.colour * flicker(live.flicker, time, id.index()), ..light });
            }
        }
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
