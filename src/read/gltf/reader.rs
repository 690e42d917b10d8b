//! Puts a glTF file's parts together as a scene. Each node that is visited becomes the object of the same number.

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine3, DMat4};
use rayon::prelude::*;

use super::buffers::Buffers;
use super::document::{self, Document, Node, get};
use super::materials::Materials;
use super::nodes::{self, Visit};
use super::{animation, extensions, lights, meshes};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::read::named::{Named, Role};
use crate::read::store::Store;
use crate::scene::{
    Camera, Deformation, Filing, Joint, Keys, Mesh, MeshId, Motion, NamedCamera, Object, ObjectId, Pose, Projection,
    Scene,
};

pub fn read(bytes: &[u8], store: &Store, folder: &Path, animation: Option<&str>) -> Result<Scene> {
    let (document, blob) = Document::parse(bytes)?;
    let mut scene = Scene { animations: animation::names(&document), ..Scene::default() };
    scene.warnings.extend(extensions::check(&document)?);
    let buffers = Buffers::load(&document, blob, store, folder, &mut scene)?;
    let visits = nodes::visits(&document)?;
    let materials = Materials::read(&buffers, store, folder, &mut scene)?;
    let meshes = add_meshes(&mut scene, &buffers, &materials, &visits)?;
    add_objects(&mut scene, &document, &visits, animation::read(&buffers, animation)?);

    let mut objects = vec![None; document.nodes.len()];
    visits.iter().enumerate().for_each(|(index, visit)| objects[visit.node] = Some(ObjectId::new(index)));
    let places = scene.rest_transforms();
    let mut filler = Filler { scene, buffers: &buffers, meshes, objects, places, named: Named::default(), copied: 0 };
    let (mut lights, mut roles): (Vec<_>, Vec<Option<Role>>) = Default::default();
    for (index, visit) in visits.iter().enumerate() {
        let (id, node) = (ObjectId::new(index), &document.nodes[visit.node]);
        let own_role = Role::of(node.name.as_deref().unwrap_or_default());
        roles.push(own_role.clone().or_else(|| roles[visit.parent?].clone()));
        if !visit.is_shown {
            continue;
        }
        if let Some(role @ Role::Sector(_)) = own_role {
            filler.named.add(&mut filler.scene, role, Mesh::default());
        }
        filler.add_mesh(id, node, roles[index].clone()).map_err(|error| error.about(format!("node {}", visit.node)))?;
        if let Some(camera) = node.camera {
            filler.scene.cameras.extend(named_camera(get(&document.cameras, camera, "camera")?, camera, node, id));
        }
        if let Some(light) = &node.extensions.light {
            lights.push(lights::light(
                get(&document.extensions.lights.lights, light.light, "light")?,
                &filler.places[index],
            ));
        }
    }

    let Filler { mut scene, named, .. } = filler;
    named.finish(&mut scene);
    if scene.polygons() == 0 {
        bail!("its scene holds no meshes");
    }
    lights::add(&mut scene, lights);
    Ok(scene)
}

/// Reads those that are shown, and returns each one's id.
fn add_meshes(
    scene: &mut Scene,
    buffers: &Buffers,
    materials: &Materials,
    visits: &[Visit],
) -> Result<HashMap<usize, MeshId>> {
    let document = buffers.document;
    let mut used: Vec<usize> =
        visits.iter().filter(|visit| visit.is_shown).filter_map(|visit| document.nodes[visit.node].mesh).collect();
    used.sort_unstable();
    used.dedup();
    let mut total = [0_usize; 3];
    for &index in &used {
        let size = meshes::size(get(&document.meshes, index, "mesh")?, buffers);
        total = std::array::from_fn(|part| total[part].saturating_add(size[part]));
    }
    limits::check(total[0], limits::VERTICES, "vertices")?;
    limits::check(total[1], limits::TRIANGLES, "triangles")?;
    limits::check(total[2], limits::MORPHS, "vertices of morph targets")?;

    let read = |&index: &usize| {
        meshes::read(&document.meshes[index], buffers, materials).map_err(|error| error.about(format!("mesh {index}")))
    };
    let read: Vec<Result<Mesh>> = used.par_iter().map(read).collect();
    used.into_iter().zip(read).map(|(index, mesh)| Ok((index, scene.add_mesh(mesh?)))).collect()
}

/// Bare joints at first.
fn add_objects(scene: &mut Scene, document: &Document, visits: &[Visit], mut keys: HashMap<usize, Keys>) {
    for visit in visits {
        let (node, motion) =
            (&document.nodes[visit.node], keys.remove(&visit.node).map_or(Motion::Fixed, Motion::from));
        let is_carried = visit.parent.is_some_and(|parent| scene.objects[parent].filing == Filing::Centre);
        scene.objects.push(Object {
            name: node.name.clone().unwrap_or_default(),
            parent: visit.parent.map(ObjectId::new),
            transform: nodes::transform(node),
            filing: if is_carried || motion != Motion::Fixed { Filing::Centre } else { Filing::Polygons },
            motion,
            ..Object::default()
        });
    }
}

/// Gives the objects their meshes.
struct Filler<'a> {
    scene: Scene,
    buffers: &'a Buffers<'a>,
    meshes: HashMap<usize, MeshId>,
    /// For each node.
    objects: Vec<Option<ObjectId>>,
    /// For each of those objects.
    places: Vec<DAffine3>,
    named: Named,
    /// Polygons that are not shared: those of sectors, and those that bend.
    copied: usize,
}

impl Filler<'_> {
    fn add_mesh(&mut self, id: ObjectId, node: &Node, role: Option<Role>) -> Result<()> {
        let Some(index) = node.mesh else { return Ok(()) };
        let (mesh, filing) = (self.meshes[&index], self.scene.objects[id].filing);
        let deformation = self.deformation(node, &self.buffers.document.meshes[index], mesh)?;
        let role = role.filter(|_| filing == Filing::Polygons && deformation.is_none());
        if role.is_some() || deformation.is_some() {
            self.copied +=
                self.scene.meshes[mesh].polygons.len() + deformation.as_ref().map_or(0, |bent| bent.joints.len());
            limits::check(self.copied, limits::TRIANGLES, "triangles")?;
        }
        match (role, &node.extensions.instances) {
            (Some(role), _) => {
                let placed = self.scene.meshes[mesh].transformed(&self.places[id.index()]);
                self.named.add(&mut self.scene, role, placed);
            }
            (None, Some(instances)) => {
                let instance = |transform| Object {
                    parent: Some(id),
                    transform,
                    filing,
                    deformation: deformation.clone(),
                    ..Object::of(mesh)
                };
                let transforms = nodes::instances(&instances.attributes, self.buffers)?;
                limits::check(self.scene.objects.len() + transforms.len(), limits::OBJECTS, "objects")?;
                if let Some(bent) = &deformation {
                    self.copied += transforms.len() * (self.scene.meshes[mesh].polygons.len() + bent.joints.len());
                    limits::check(self.copied, limits::TRIANGLES, "triangles")?;
                }
                self.scene.objects.extend(transforms.into_iter().map(instance));
            }
            (None, None) => {
                let object = &mut self.scene.objects[id];
                (object.details, object.deformation) = (Object::of(mesh).details, deformation);
            }
        }
        Ok(())
    }

    fn deformation(&self, node: &Node, written: &document::Mesh, mesh: MeshId) -> Result<Option<Box<Deformation>>> {
        let rig = &self.scene.meshes[mesh].rig;
        let mut weights = node.weights.as_ref().unwrap_or(&written.weights).clone();
        weights.resize(rig.targets.len(), 0.0);
        let mut joints = Vec::new();
        if let Some(skin) = node.skin.filter(|_| !rig.influences.is_empty()) {
            let skin = get(&self.buffers.document.skins, skin, "skin")?;
            let matrix = |numbers| DAffine3::from_mat4(DMat4::from_cols_array(&numbers));
            let inverses =
                skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |accessor| self.buffers.read(accessor, matrix))?;
            for (index, &joint) in skin.joints.iter().enumerate() {
                let object = get(&self.objects, joint, "joint")?
                    .ok_or_else(|| Error::new(format!("joint {joint} is its own ancestor")))?;
                joints.push(Joint { object, inverse_bind: inverses.get(index).copied().unwrap_or_default() });
            }
        }
        Ok((!joints.is_empty() || !weights.is_empty()).then(|| Box::new(Deformation { joints, weights })))
    }
}

fn named_camera(written: &document::Camera, number: usize, node: &Node, parent: ObjectId) -> Option<NamedCamera> {
    let plain = Camera::from(Pose::default());
    let camera = match (&written.perspective, &written.orthographic) {
        (Some(lens), _) => {
            let fov = lens.yfov.to_degrees().clamp(*Camera::FOV.start(), *Camera::FOV.end());
            Camera { fov, projection: Projection::ByHeight, ..plain }
        }
        (None, Some(lens)) if lens.ymag != 0.0 => {
            Camera { projection: Projection::Parallel { height: 2.0 * lens.ymag.abs() }, ..plain }
        }
        _ => return None,
    };
    let name = node.name.clone().or(written.name.clone()).unwrap_or_else(|| format!("camera {number}"));
    Some(NamedCamera { name, camera, parent: Some(parent) })
}
