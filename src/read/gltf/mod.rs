//! glTF 2.0, as text or GLB. The gltf crate parses the document; its buffers and images are loaded here.

mod animation;
mod data;
mod materials;
mod meshes;

use std::collections::HashMap;
use std::path::Path;

use ::gltf::camera::Projection;
use ::gltf::{Document, Node, json};
use glam::{DAffine3, DQuat, DVec3, Vec3};

use self::data::Buffers;
use self::materials::Materials;
use super::named::{Named, Role};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::scene::{Camera, Detail, Filing, Keys, Motion, NamedCamera, Object, Pose, Scene, Transform};

/// The extensions that a file may require.
const EXTENSIONS: [&str; 3] = ["KHR_texture_transform", "KHR_materials_unlit", "KHR_mesh_quantization"];

struct Reader<'a> {
    scene: Scene,
    named: Named,
    buffers: &'a Buffers,
    materials: Materials,
    animations: HashMap<usize, Keys>,
    /// The scene's mesh for each of the file's that has been read.
    meshes: HashMap<usize, usize>,
    triangles: usize,
}

pub fn read(bytes: &[u8], folder: &Path) -> Result<Scene> {
    let (document, blob) = parse(bytes)?;
    let mut scene = Scene::default();
    let buffers = &Buffers::load(&document, blob, folder, &mut scene)?;
    let materials = Materials::read(&document, buffers, folder, &mut scene)?;
    let animations = animation::read(&document, buffers, &mut scene.warnings)?;
    let mut reader =
        Reader { scene, named: Named::default(), buffers, materials, animations, meshes: HashMap::new(), triangles: 0 };

    let roots: Vec<Node> = match document.default_scene().or_else(|| document.scenes().next()) {
        Some(shown) => shown.nodes().collect(),
        None => {
            let children: std::collections::HashSet<usize> =
                document.nodes().flat_map(|node| node.children().map(|child| child.index())).collect();
            document.nodes().filter(|node| !children.contains(&node.index())).collect()
        }
    };
    let mut waiting: Vec<(Node, Option<Carrier>)> = roots.into_iter().rev().map(|root| (root, None)).collect();
    let mut visited = vec![false; document.nodes().len()];
    while let Some((node, parent)) = waiting.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            bail!("node {} has two parents, or is its own ancestor", node.index());
        }
        let carrier = reader.add_node(&node, parent)?;
        waiting
            .extend(node.children().collect::<Vec<_>>().into_iter().rev().map(|child| (child, Some(carrier.clone()))));
    }
    let Reader { mut scene, named, .. } = reader;
    named.finish(&mut scene);
    if scene.bounds().is_empty() {
        bail!("its scene holds no meshes");
    }
    if document.skins().len() > 0 {
        scene.warnings.push("skins are not applied: skinned meshes keep their rest shape".to_owned());
    }
    Ok(scene)
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    let (text, blob) = if bytes.starts_with(b"glTF") { data::chunks(bytes)? } else { (bytes, None) };
    // The parsed document is far larger than its text. Embedded data has neither of these signs.
    let count = |sign: u8| text.iter().filter(|&&byte| byte == sign).count();
    limits::check(count(b'{'), limits::JSON_OBJECTS, "JSON objects")?;
    limits::check(count(b','), 8 * limits::JSON_OBJECTS, "JSON values")?;
    let mut root: json::Root = json::deserialize::from_str(&encoding_rs::UTF_8.decode(text).0)
        .map_err(|error| Error::new(&error).at_line(error.line()))?;
    if let Some(missing) = root.extensions_required.drain(..).find(|name| !EXTENSIONS.contains(&name.as_str())) {
        bail!("it requires the extension {missing}, which farside does not have");
    }
    // The crate's own validation looks these up unchecked.
    let attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    let channels = || root.animations.iter().flat_map(|animation| &animation.channels);
    if let Some(accessor) = attributes.map(json::Index::value).find(|&accessor| accessor >= root.accessors.len()) {
        bail!("there is no accessor {accessor}");
    } else if channels().any(|channel| {
        channel.target.node.value() >= root.nodes.len() || channel.target.path == json::validation::Checked::Invalid
    }) {
        bail!("an animation has a target that does not exist");
    }
    Ok((Document::from_json(root).map_err(Error::new)?, blob))
}

/// What a node hands down to its children.
#[derive(Clone)]
struct Carrier {
    object: usize,
    to_world: DAffine3,
    role: Option<Role>,
    moves: bool,
}

impl Reader<'_> {
    fn add_node(&mut self, node: &Node, parent: Option<Carrier>) -> Result<Carrier> {
        let (position, rotation, scale) = node.transform().decomposed();
        let rotation = glam::Vec4::from(rotation).as_dvec4().try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        let transform =
            Transform { position: Vec3::from(position).as_dvec3(), rotation, scale: Vec3::from(scale).as_dvec3() };
        let (name, keys) = (node.name().unwrap_or_default(), self.animations.remove(&node.index()));
        let carrier = Carrier {
            object: self.scene.objects.len(),
            to_world: parent.as_ref().map_or(DAffine3::IDENTITY, |parent| parent.to_world) * transform.to_affine(),
            role: Role::of(name).or_else(|| parent.as_ref()?.role.clone()),
            moves: keys.is_some() || parent.as_ref().is_some_and(|parent| parent.moves),
        };
        let mut details = Vec::new();
        if let Some(mesh) = node.mesh() {
            if !self.meshes.contains_key(&mesh.index()) {
                let read = meshes::read(&mesh, self.buffers, &self.materials)
                    .map_err(|error| Error::new(format!("mesh {}: {error}", mesh.index())))?;
                self.meshes.insert(mesh.index(), self.scene.add_mesh(read));
            }
            let index = self.meshes[&mesh.index()];
            self.triangles += self.scene.meshes[index].polygons.len();
            limits::check(self.triangles, limits::TRIANGLES, "triangles")?;
            match carrier.role.clone().filter(|_| !carrier.moves) {
                Some(role) => {
                    let placed = self.scene.meshes[index].transformed(&carrier.to_world);
                    self.named.add(&mut self.scene, role, placed);
                }
                None => details.push(Detail::always(index)),
            }
        } else if let Some(role @ Role::Sector(_)) = Role::of(name) {
            self.named.add(&mut self.scene, role, crate::scene::Mesh::default());
        }
        if let Some((camera, Projection::Perspective(lens))) =
            node.camera().as_ref().map(|camera| (camera, camera.projection()))
        {
            let half_width =
                (f64::from(lens.yfov()) * 0.5).tan() * f64::from(lens.aspect_ratio().unwrap_or(16.0 / 9.0));
            let fov = (2.0 * half_width.atan().to_degrees()).max(*Camera::FOV.start()).min(*Camera::FOV.end());
            let name =
                node.name().or(camera.name()).map_or_else(|| format!("camera {}", camera.index()), str::to_owned);
            self.scene.cameras.push(NamedCamera {
                name,
                camera: Camera { fov, ..Pose::new(DVec3::ZERO, 0.0, 0.0).into() },
                parent: Some(carrier.object),
            });
        }
        let filing = if carrier.moves { Filing::Centre } else { Filing::Polygons };
        let (parent, motion) = (parent.map(|parent| parent.object), keys.map_or(Motion::Fixed, Motion::from));
        self.scene.objects.push(Object {
            name: name.to_owned(),
            details,
            parent,
            transform,
            motion,
            filing,
            ..Object::default()
        });
        Ok(carrier)
    }
}
