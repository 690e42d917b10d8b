//! The objects that are not part of the level.
//!
//! Those that never change are *standing*, and share one BVH. The rest are *moving*: each frame places them afresh.

use std::collections::BTreeMap;

use glam::DAffine3;

use super::assets::Assets;
use super::level::Level;
use crate::geometry::{Bounds, BoxIndex};
use crate::scene::{DepthType, Filing, MeshId, Motion, Object, ObjectId, Scene};

/// A mesh in a place.
#[derive(Clone, Copy)]
pub struct Instance {
    pub object: ObjectId,
    pub mesh: MeshId,
    pub transform: DAffine3,
    pub depth_type: DepthType,
    pub filing: Filing,
    /// How many faces the level and the instances before it have.
    pub faces_before: usize,
}

pub struct Moving {
    pub object: Object,
    pub is_hidden: bool,
}

pub struct Instances {
    pub standing: Vec<Instance>,
    /// Over `standing`.
    pub index: BoxIndex,
    /// How many faces the level and the standing instances have.
    pub faces: usize,
    /// Parents come before their children.
    pub moving: BTreeMap<ObjectId, Moving>,
    /// No id is given twice.
    pub next_id: usize,
    /// The name and the place of each of the scene's own objects.
    pub as_read: Vec<(String, DAffine3)>,
}

/// For each object, whether it looks the same in every frame.
pub fn is_fixed(objects: &[Object]) -> Vec<bool> {
    let mut is_still: Vec<bool> = Vec::with_capacity(objects.len());
    for object in objects {
        is_still.push(object.motion == Motion::Fixed && object.parent.is_none_or(|parent| is_still[parent.index()]));
    }
    let fixed = |(object, &still): (&Object, &bool)| {
        let mut joints = object.deformation.iter().flat_map(|deformation| &deformation.joints);
        let keeps_its_detail = object.details.first().is_none_or(|finest| finest.min_radius <= 0.0);
        still && keeps_its_detail && joints.all(|joint| is_still[joint.object.index()])
    };
    objects.iter().zip(&is_still).map(fixed).collect()
}

impl Instance {
    /// `None` if there is nothing to draw. A scale of zero is how animations hide things.
    pub fn new(id: ObjectId, object: &Object, mesh: MeshId, transform: DAffine3, faces_before: usize) -> Option<Self> {
        let Object { depth_type, filing, .. } = *object;
        let has_volume = transform.matrix3.determinant().is_normal();
        has_volume.then_some(Self { object: id, mesh, transform, depth_type, filing, faces_before })
    }
}

impl Instances {
    pub fn take_from(scene: &mut Scene, assets: &mut Assets, fixed: &[bool], level: &Level) -> Self {
        let rest = scene.rest_transforms();
        let outside = scene.objects.iter().enumerate().filter(|&(index, _)| !level.holds(ObjectId::new(index)));
        assets.prepare(outside.flat_map(|(_, object)| &object.details).map(|detail| detail.mesh));
        let mut instances = Self {
            standing: Vec::new(),
            index: BoxIndex::default(),
            faces: level.faces.len(),
            moving: BTreeMap::new(),
            next_id: scene.objects.len(),
            as_read: Vec::with_capacity(rest.len()),
        };
        for (index, mut object) in std::mem::take(&mut scene.objects).into_iter().enumerate() {
            let id = ObjectId::new(index);
            let name = std::mem::take(&mut object.name);
            if !fixed[index] {
                instances
                    .moving
                    .insert(id, Moving { object: Object { name: name.clone(), ..object }, is_hidden: false });
            } else if let Some(mesh) = object.mesh().filter(|&mesh| assets.shape(mesh).len() > 0 && !level.holds(id))
                && let Some(instance) = Instance::new(id, &object, mesh, rest[index], instances.faces)
            {
                instances.standing.push(instance);
                instances.faces += assets.shape(mesh).len();
            }
            instances.as_read.push((name, rest[index]));
        }

        let bounds = |instance: &Instance| assets.shape(instance.mesh).bounds.transformed(&instance.transform);
        instances.index = BoxIndex::new(&instances.standing.iter().map(bounds).collect::<Vec<Bounds>>());
        instances
    }
}
