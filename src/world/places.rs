//! Where each moving object is, for one time and one viewer.

use glam::{DAffine3, DMat3, DVec3};

use super::compiled::World;
use crate::scene::{Camera, Motion, NamedCamera, ObjectId, Pose};

/// In the order of the objects' ids.
#[derive(Default)]
pub struct Places(Vec<Place>);

#[derive(Clone, Copy)]
pub struct Place {
    id: ObjectId,
    pub transform: DAffine3,
    pub is_hidden: bool,
    /// The origin of the first moving object in its line of parents. They all pass a warp when that does.
    pub root: DVec3,
    /// Whether it is a door, and that is shut.
    is_shut: bool,
}

impl Places {
    pub fn find(&mut self, world: &World, time: f64, viewer: &Pose) {
        self.0.clear();
        for (&id, moving) in &world.instances.moving {
            let object = &moving.object;
            let own = object.motion.apply(&object.transform, time, viewer);
            let mut transform = object.to_world(&own, |parent| self.of(world, parent));
            let parent = object.parent.and_then(|parent| self.get(parent)).copied();
            let is_hidden = moving.is_hidden || parent.is_some_and(|parent| parent.is_hidden);
            let mut is_shut = false;
            match &object.motion {
                Motion::Keys(keys) if object.parent.is_none() => {
                    transform = world.warps.along(keys.passed(time).chain([own.position])) * transform;
                }
                Motion::Billboard => {
                    transform.matrix3 = DMat3::from_quat(viewer.rotation()) * transform.matrix3.x_axis.length();
                }
                Motion::Door(door) => {
                    let is_at_rest = transform == at_rest(world, id);
                    is_shut = is_at_rest && !is_hidden && door.doorway.distance(viewer.position) > 0.0;
                }
                _ => {}
            }
            let root = parent.map_or(transform.translation, |parent| parent.root);
            self.0.push(Place { id, transform, is_hidden, root, is_shut });
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Place> {
        self.0.iter()
    }

    /// `None` for an object that is fixed, or has been removed.
    pub fn get(&self, id: ObjectId) -> Option<&Place> {
        self.0.binary_search_by_key(&id, |place| place.id).ok().map(|slot| &self.0[slot])
    }

    /// Of any object. A joint that has been removed is where it started.
    pub fn of(&self, world: &World, id: ObjectId) -> DAffine3 {
        self.get(id).map_or_else(|| at_rest(world, id), |place| place.transform)
    }

    /// Whether there are any doors among these objects, and all are shut.
    #[inline]
    pub fn are_shut(&self, doors: &[ObjectId]) -> bool {
        !doors.is_empty() && doors.iter().all(|&door| self.get(door).is_some_and(|place| place.is_shut))
    }
}

fn at_rest(world: &World, id: ObjectId) -> DAffine3 {
    world.instances.as_read.get(id.index()).map_or(DAffine3::IDENTITY, |(_, rest)| *rest)
}

impl World {
    /// The view from one of the level's cameras, which may ride on an object.
    pub fn camera_at(&self, named: &NamedCamera, time: f64) -> Camera {
        let Some(parent) = named.parent else { return named.camera };
        let mut places = Places::default();
        places.find(self, time, &Pose::default());
        Camera { pose: named.camera.pose.transformed(&places.of(self, parent)), ..named.camera }
    }
}
