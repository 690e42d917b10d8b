//! Turns a model into a scene.

use glam::{DVec3, Vec3};

use super::model::{Model, Node, View, metres};
use super::plg::Block;
use super::simulate::{self, Recording};
use super::surfaces::Materials;
use crate::error::Result;
use crate::scene::{
    self, Camera, DepthType, Detail, Filing, Keys, Lighting, MaterialId, Mesh, Motion, NamedCamera, Object, ObjectId,
    Pose, Scene, Sky, SortKey, Source, Texture, Transform, Vertex,
};

/// The light that shows a surface at its own brightness.
const FULL_LIGHT: f64 = 128.0;
/// How far above a ride's origin its camera sits, in metres.
const RIDER: f64 = 1.6;

impl Model {
    pub fn into_scene(self) -> Result<Scene> {
        let mut scene = Scene { lighting: self.lighting(), ..Scene::default() };
        let mut recording = simulate::record(&self);
        let object_of = self.add_objects(&mut scene, &mut recording)?;
        scene.cameras = self.cameras(&object_of, &recording.rides);
        let halves = if self.has_horizon { [0, 1] } else { [2, 2] };
        let texel = |_, y: usize| Texture::texel(self.palette.colour(self.backdrop[halves[y]]));
        let texture = scene.add_texture(Texture::from_fn("horizon", 1, 2, texel));
        let sky = Some(Sky { texture, repeats: 1.0, span: [1e-5, -1e-5] });
        Ok(Scene { sky, splits: self.splits, areas: self.areas, ..scene })
    }

    /// Returns each node's object.
    fn add_objects(&self, scene: &mut Scene, recording: &mut Recording) -> Result<Vec<ObjectId>> {
        let mut materials = Materials::new(&self.palette);
        // `attach` can hang a node from a later one, but a scene has parents first.
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_cached_key(|&node| self.chain(node).count());
        let mut object_of = vec![ObjectId::new(0); self.nodes.len()];
        for index in order {
            let node = &self.nodes[index];
            let spin = if node.is_fixed { DVec3::ZERO } else { node.spin };
            let keys = Keys { spin, ..recording.motions.remove(&index).unwrap_or_default() };
            let details = node.details.iter().map(|block| detail(scene, &mut materials, node, block));
            let mut object = Object {
                name: node.name.clone(),
                details: details.collect::<Result<_>>()?,
                parent: node.parent.map(|parent| object_of[parent]),
                transform: node.placing.transform(),
                motion: if keys == Keys::default() { Motion::Fixed } else { keys.into() },
                depth_type: DepthType {
                    key: (node.depth_type & 2 != 0).then_some(SortKey::Mean),
                    whole: node.depth_type & 256 != 0,
                    behind: node.depth_type & 1 != 0,
                },
                filing: node.split.map_or(Filing::Centre, Filing::OnSplit),
                deformation: None,
            };
            object_of[index] = ObjectId::new(scene.objects.len());
            // Details that an animation picks become children, each scaled to nothing while it is not its turn.
            let turns = recording.details.remove(&index).unwrap_or_default();
            let automatic = if turns.is_empty() { Vec::new() } else { std::mem::take(&mut object.details) };
            let locked = automatic.iter().map(|detail| vec![Detail::always(detail.mesh)]);
            let child = |(keys, details): (Keys, Vec<Detail>)| Object {
                details,
                parent: Some(object_of[index]),
                transform: Transform::default(),
                motion: keys.into(),
                ..object.clone()
            };
            let children: Vec<Object> =
                turns.into_iter().zip([automatic.clone()].into_iter().chain(locked)).map(child).collect();
            scene.objects.extend([object].into_iter().chain(children));
        }
        Ok(object_of)
    }

    fn cameras(&self, object_of: &[ObjectId], rides: &[usize]) -> Vec<NamedCamera> {
        let set = self.views.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let on_keys = (1..).zip(&self.views[..set]).map(|(number, view)| {
            let View { placing, zoom, ambient } = view.unwrap_or(self.first_view());
            let fov = 2.0 * zoom.clamp(0.5, 16.0).recip().atan().to_degrees();
            let parent = self.view_parent.filter(|_| number == 1).map(|node| object_of[node]);
            NamedCamera {
                name: format!("camera {number}"),
                camera: Camera {
                    fov,
                    ambient: ambient.map(|ambient| (ambient.max(0.0) / FULL_LIGHT) as f32),
                    ..placing.pose().into()
                },
                parent,
            }
        });
        let on_rides = rides.iter().filter(|_| set > 0).map(|&ride| NamedCamera {
            name: format!("ride {}", self.nodes[ride].name),
            camera: Pose::new(DVec3::Y * RIDER, 0.0, 0.0).into(),
            parent: Some(object_of[ride]),
        });
        on_keys.chain(on_rides).collect()
    }

    /// The main light has whatever strength the ambient light and the second leave.
    fn lighting(&self) -> Lighting {
        let grey = |strength: f64| Vec3::splat((strength.max(0.0) / FULL_LIGHT) as f32);
        let strengths = [FULL_LIGHT - self.ambient - self.second_strength, self.second_strength];
        let lights = self.lights.iter().zip(strengths).map(|(light, strength)| {
            let frame =
                light.parent.map(|parent| self.to_world(parent, |node| self.nodes[node].placing)).unwrap_or_default();
            let source = if light.is_directional {
                Source::Sun { direction: frame.transform_vector3(metres(light.position)) }
            } else {
                Source::Lamp { position: frame.transform_point3(metres(light.position)), range: f64::INFINITY }
            };
            scene::Light { source, colour: grey(strength) }
        });
        Lighting { ambient: grey(self.ambient), lights: lights.collect(), baked: false }
    }
}

fn detail(scene: &mut Scene, materials: &mut Materials, node: &Node, block: &Block) -> Result<Detail> {
    let mut mesh = Mesh::default();
    let phases = node.cycle.as_ref().map(|(step, surfaces)| materials.cycle(scene, surfaces, *step)).transpose()?;
    for (index, (surface, corners)) in block.polygons.iter().enumerate() {
        let material = match &phases {
            None => materials.index(scene, *surface, corners.len()),
            // Each polygon is one step further round the cycle.
            Some(phases) => MaterialId::new(phases.start + index % phases.len()),
        };
        mesh.push(corners.iter().map(|&corner| Vertex::at(metres(corner))), material);
    }
    Ok(Detail { mesh: scene.add_mesh(mesh), min_radius: block.threshold })
}
