//! How one object bends its mesh's [`Rig`](super::Rig).

use glam::DAffine3;

use super::ids::ObjectId;
use super::mesh::Mesh;
use super::motion::Motion;
use super::rig::Rig;
use super::vertex::Vertices;

/// An object's skin and morph weights.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Deformation {
    /// If there are any, they alone place the mesh: the object's own transform does not.
    pub joints: Vec<Joint>,
    /// One for each morph target, for as long as no key says otherwise.
    pub weights: Vec<f64>,
}

/// An object that carries a part of a skin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// It may come before or after the skinned object.
    pub object: ObjectId,
    /// From the mesh's frame to the joint's, in the pose in which the skin was bound.
    pub inverse_bind: DAffine3,
}

impl Deformation {
    /// The morph targets' weights at a time.
    pub(crate) fn weights_at(&self, motion: &Motion, time: f64) -> Vec<f32> {
        self.weights.iter().enumerate().map(|(target, &rest)| motion.weight(target, rest, time) as f32).collect()
    }

    /// Where each joint takes the mesh, given where all objects are.
    pub(crate) fn joints_at(&self, place_of: impl Fn(ObjectId) -> DAffine3) -> Vec<DAffine3> {
        self.joints.iter().map(|joint| place_of(joint.object) * joint.inverse_bind).collect()
    }

    /// What is still to be applied to the bent mesh, of the object's own transform.
    pub(crate) fn placing(&self, own: DAffine3) -> DAffine3 {
        if self.joints.is_empty() { own } else { DAffine3::IDENTITY }
    }

    /// The mesh as it is bent before any motion, and its [`placing`](Self::placing).
    pub(crate) fn at_rest(&self, mesh: &Mesh, transforms: &[DAffine3], own: DAffine3) -> (Mesh, DAffine3) {
        let mut vertices: Vertices = mesh.vertices.clone();
        let joints = self.joints_at(|joint| transforms[joint.index()]);
        mesh.rig.bend(&mesh.vertices, &self.weights_at(&Motion::Fixed, 0.0), &joints, &mut vertices);
        let bent =
            Mesh { vertices, corners: mesh.corners.clone(), polygons: mesh.polygons.clone(), rig: Rig::default() };
        (bent, self.placing(own))
    }
}
