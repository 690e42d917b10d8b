//! Where the moving objects are at a given time.

use glam::DAffine3;

use super::{LEVEL, World};
use crate::error::{Result, bail};
use crate::scene::{Camera, DepthType, Filing, Motion, NamedCamera, Object, Pose, Scene, Transform};

/// A shape in a place. A frame's first placement is always the level's.
#[derive(Clone, Copy)]
pub struct Placement {
    pub shape: usize,
    pub transform: DAffine3,
    pub depth_type: DepthType,
    pub filing: Filing,
    /// Adding a face's index gives a number that no other face in the world has.
    pub first_id: u32,
}

/// The scene's objects, and which of them are drawn apart from the level.
pub struct Cast {
    objects: Vec<Object>,
    /// Whether each object, or one that carries it, can move.
    moves: Vec<bool>,
    rest: Vec<DAffine3>,
    /// The objects that move or change their detail, in order.
    apart: Vec<usize>,
    /// The meshes of those objects. Mesh `meshes[i]` is shape `i + 1`.
    meshes: Vec<usize>,
}

impl Cast {
    pub fn new(scene: &Scene) -> Self {
        let mut moves: Vec<bool> = Vec::new();
        for object in &scene.objects {
            moves.push(object.motion != Motion::Fixed || object.parent.is_some_and(|parent| moves[parent]));
        }
        let changes_detail = |object: &Object| object.details.first().is_some_and(|finest| finest.min_radius > 0.0);
        let apart: Vec<usize> =
            (0..moves.len()).filter(|&index| moves[index] || changes_detail(&scene.objects[index])).collect();
        let mut meshes: Vec<usize> =
            apart.iter().flat_map(|&index| &scene.objects[index].details).map(|detail| detail.mesh).collect();
        meshes.sort_unstable();
        meshes.dedup();
        Self { objects: scene.objects.clone(), moves, rest: scene.rest_transforms(), apart, meshes }
    }

    pub fn is_drawn_apart(&self, object: usize) -> bool {
        self.apart.binary_search(&object).is_ok()
    }

    pub fn meshes(&self) -> &[usize] {
        &self.meshes
    }

    fn shape(&self, mesh: usize) -> usize {
        LEVEL + 1 + self.meshes.partition_point(|&other| other < mesh)
    }

    /// Each object that is drawn apart, with its transform.
    fn transforms(&self, time: f64, yaw: f64, transforms: &mut Vec<DAffine3>) {
        transforms.clear();
        for &index in &self.apart {
            let object = &self.objects[index];
            let local = object.motion.apply(&object.transform, time, yaw).to_affine();
            transforms.push(object.parent.map_or(local, |parent| self.transform(parent, transforms) * local));
        }
    }

    fn transform(&self, object: usize, transforms: &[DAffine3]) -> DAffine3 {
        self.apart.binary_search(&object).map_or(self.rest[object], |slot| transforms[slot])
    }
}

impl World {
    /// The index of the first object with this name.
    pub fn object(&self, name: &str) -> Option<usize> {
        self.cast.objects.iter().position(|object| object.name == name)
    }

    /// Puts an object somewhere else, relative to its parent. Its children go with it.
    ///
    /// # Errors
    /// If the object is fixed, which makes it part of the level, or the transform is not finite.
    pub fn move_object(&mut self, object: usize, transform: Transform) -> Result<()> {
        if self.cast.moves.get(object) != Some(&true) {
            bail!("object {object} cannot be moved: give it Motion::Held before compiling the scene");
        }
        if !transform.to_affine().is_finite() {
            bail!("object {object} cannot be moved to a place that is not finite");
        }
        self.cast.objects[object].transform = transform;
        Ok(())
    }

    /// The view from one of the level's cameras, which may ride on an object.
    pub fn camera_at(&self, named: &NamedCamera, time: f64) -> Camera {
        let Some(parent) = named.parent else { return named.camera };
        let mut transforms = Vec::new();
        self.cast.transforms(time, 0.0, &mut transforms);
        let pose = Pose::from_transform(&(self.cast.transform(parent, &transforms) * named.camera.pose.to_affine()));
        Camera { pose, ..named.camera }
    }

    /// The level and every object drawn apart from it, for a frame of this width.
    pub(crate) fn place(
        &self,
        time: f64,
        camera: &Camera,
        width: usize,
        transforms: &mut Vec<DAffine3>,
        mut emit: impl FnMut(Placement),
    ) {
        let (depth_type, filing) = (DepthType::default(), Filing::Polygons);
        emit(Placement { shape: LEVEL, transform: DAffine3::IDENTITY, depth_type, filing, first_id: 0 });
        self.cast.transforms(time, camera.pose.yaw, transforms);
        let (focal, ahead) = (camera.focal_length(width), camera.pose.rotation() * -glam::DVec3::Z);
        let mut first_id = self.level().faces.len() as u32;
        for (&index, &transform) in self.cast.apart.iter().zip(transforms.iter()) {
            let object = &self.cast.objects[index];
            let chosen = object.details.iter().find(|detail| {
                detail.min_radius <= 0.0 || {
                    let bounds = self.shapes[self.cast.shape(detail.mesh)].faces.whole().transformed(&transform);
                    bounds.diagonal() * 0.5 * focal
                        >= detail.min_radius * ahead.dot(bounds.centre() - camera.pose.position)
                }
            });
            let Some(shape) = chosen.map(|detail| self.cast.shape(detail.mesh)) else { continue };
            // A scale of zero is how animations hide things.
            if self.shapes[shape].faces.len() > 0 && transform.matrix3.determinant().is_normal() {
                emit(Placement { shape, transform, depth_type: object.depth_type, filing: object.filing, first_id });
                first_id += self.shapes[shape].faces.len() as u32;
            }
        }
    }

    /// How many objects are drawn apart from the level, and their faces at the finest detail.
    pub(crate) fn moving_counts(&self) -> (usize, usize) {
        let meshes = self.cast.apart.iter().filter_map(|&index| self.cast.objects[index].mesh());
        meshes.fold((0, 0), |(objects, faces), mesh| {
            (objects + 1, faces + self.shapes[self.cast.shape(mesh)].faces.len())
        })
    }
}
