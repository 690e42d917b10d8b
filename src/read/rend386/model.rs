//! A REND386 world in its own terms, and how that becomes a scene.

use std::collections::HashMap;

use glam::{DVec3, Vec3, dvec3};

use super::animation::Machine;
use super::plg::Block;
use super::simulate::{self, Recording};
use super::surfaces::{Descriptor, Materials, Palette};
use crate::limits;
use crate::scene::{
    self, Area, Camera, Cycle, DepthType, Detail, Filing, Keys, Lighting, Material, Mesh, Motion, NamedCamera, Object,
    Pose, Scene, Sky, SortKey, Source, Split, Texture, Transform, Vertex,
};

/// Seconds in a tick of REND386's clock.
pub const TICK: f64 = 1.0 / 180.0;
/// The light that shows a surface at its own brightness.
const FULL_LIGHT: f64 = 128.0;
/// How far above a ride's origin its camera sits, in metres.
const RIDER: f64 = 1.6;

/// A position in millimetres, and degrees about X, Y and Z.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Placing {
    pub position: DVec3,
    pub angles: DVec3,
}

/// From left-handed millimetres to right-handed metres.
pub fn metres(point: DVec3) -> DVec3 {
    point * dvec3(1.0, 1.0, -1.0) / 1000.0
}

pub fn millimetres(point: DVec3) -> DVec3 {
    point * dvec3(1.0, 1.0, -1.0) * 1000.0
}

impl Placing {
    /// Mirroring Z reverses the turns about X and Y.
    pub fn pose(&self) -> Pose {
        Pose { position: metres(self.position), yaw: -self.angles.y, pitch: -self.angles.x, roll: self.angles.z }
    }

    pub fn of(pose: Pose) -> Self {
        Self { position: millimetres(pose.position), angles: dvec3(-pose.pitch, -pose.yaw, pose.roll) }
    }

    pub fn transform(&self) -> Transform {
        Transform { rotation: self.pose().rotation(), ..Transform::at(metres(self.position)) }
    }
}

/// An object, or a bare segment.
#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub details: Vec<Block>,
    pub parent: Option<usize>,
    pub placing: Placing,
    pub depth_type: u32,
    pub split: Option<usize>,
    /// Radians a second, about its own axes, in our space.
    pub spin: DVec3,
    /// Seconds for each, and the surfaces that run over its polygons.
    pub cycle: Option<(f64, Vec<Descriptor>)>,
}

#[derive(Clone, Copy)]
pub struct Light {
    pub position: DVec3,
    pub is_directional: bool,
    pub parent: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct View {
    pub placing: Placing,
    pub zoom: f64,
}

pub struct Model {
    pub nodes: Vec<Node>,
    pub splits: Vec<Split>,
    pub areas: Vec<Area>,
    /// By function key. Those that were never set are `None`.
    pub views: [Option<View>; 10],
    pub view_parent: Option<usize>,
    pub palette: Palette,
    pub ambient: f64,
    /// The main light, and the second with its strength.
    pub lights: [Light; 2],
    pub second_strength: f64,
    /// Palette indices of the sky, the ground, and the screen when there is no horizon.
    pub backdrop: [usize; 3],
    pub has_horizon: bool,
    pub machines: Vec<Machine>,
}

impl Default for Model {
    fn default() -> Self {
        let light = Light { position: dvec3(1000.0, 15000.0, -5000.0), is_directional: false, parent: None };
        let (nodes, splits, areas, views, view_parent, palette, machines) = Default::default();
        let (ambient, lights, second_strength, backdrop, has_horizon) = (63.0, [light; 2], 0.0, [3, 0x88, 3], true);
        Self {
            nodes,
            splits,
            areas,
            views,
            view_parent,
            palette,
            ambient,
            lights,
            second_strength,
            backdrop,
            has_horizon,
            machines,
        }
    }
}

impl Model {
    /// A node and all that carry it, innermost first, to one past the limit of nesting.
    pub fn chain(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent).take(limits::NESTING + 1)
    }

    /// From a node's frame to the world's, in our space.
    pub fn to_world(&self, node: usize, placing: impl Fn(usize) -> Placing) -> glam::DAffine3 {
        self.chain(node).fold(glam::DAffine3::IDENTITY, |inner, node| placing(node).pose().to_affine() * inner)
    }

    pub fn into_scene(self) -> Scene {
        let mut scene = Scene { lighting: self.lighting(), ..Scene::default() };
        let mut materials = Materials { palette: self.palette.clone(), known: HashMap::new() };
        let Recording { mut motions, mut details, rides } = simulate::record(&self);

        // `attach` can hang a node from a later one, but a scene has parents first.
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_cached_key(|&node| self.chain(node).count());
        let mut object_of = vec![0; self.nodes.len()];
        for index in order {
            let node = &self.nodes[index];
            let keys = Keys { spin: node.spin, ..motions.remove(&index).unwrap_or_default() };
            let mut object = Object {
                name: node.name.clone(),
                details: node.details.iter().map(|block| detail(&mut scene, &mut materials, node, block)).collect(),
                parent: node.parent.map(|parent| object_of[parent]),
                transform: node.placing.transform(),
                motion: if keys == Keys::default() { Motion::Fixed } else { keys.into() },
                depth_type: DepthType {
                    key: (node.depth_type & 2 != 0).then_some(SortKey::Mean),
                    whole: node.depth_type & 256 != 0,
                    behind: node.depth_type & 1 != 0,
                },
                filing: node.split.map_or(Filing::Centre, Filing::OnSplit),
            };
            object_of[index] = scene.objects.len();
            // Details that an animation picks become children, each scaled to nothing while it is not its turn.
            let picked = details.remove(&index).map(|turns| turns.into_iter().zip(std::mem::take(&mut object.details)));
            let children: Vec<Object> = (picked.into_iter().flatten())
                .map(|(keys, detail)| {
                    let (details, parent) = (vec![Detail::always(detail.mesh)], Some(object_of[index]));
                    Object { details, parent, transform: Transform::default(), motion: keys.into(), ..object.clone() }
                })
                .collect();
            scene.objects.extend([object].into_iter().chain(children));
        }

        let set = self.views.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        for (number, view) in (1..).zip(&self.views[..set]) {
            let View { placing, zoom } = view.unwrap_or(self.first_view());
            let camera =
                Camera { fov: 2.0 * zoom.clamp(0.5, 16.0).recip().atan().to_degrees(), ..placing.pose().into() };
            let parent = self.view_parent.filter(|_| number == 1).map(|node| object_of[node]);
            scene.cameras.push(NamedCamera { name: format!("camera {number}"), camera, parent });
        }
        for ride in rides.into_iter().filter(|_| set > 0) {
            let seat =
                NamedCamera::new(format!("ride {}", self.nodes[ride].name), Pose::new(DVec3::Y * RIDER, 0.0, 0.0));
            scene.cameras.push(NamedCamera { parent: Some(object_of[ride]), ..seat });
        }
        let halves = if self.has_horizon { [0, 1] } else { [2, 2] }
            .map(|part| Texture::texel(self.palette.colour(self.backdrop[part])));
        let texture = scene.add_texture(Texture::from_fn("horizon", 1, 2, |_, y| halves[y]));
        Scene {
            sky: Some(Sky { texture, repeats: 1.0, span: [1e-5, -1e-5] }),
            splits: self.splits,
            areas: self.areas,
            ..scene
        }
    }

    pub fn first_view(&self) -> View {
        self.views[0]
            .unwrap_or(View { placing: Placing { position: dvec3(0.0, 0.0, -8000.0), angles: DVec3::ZERO }, zoom: 4.0 })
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

fn detail(scene: &mut Scene, materials: &mut Materials, node: &Node, block: &Block) -> Detail {
    let (mut mesh, mut phases) = (Mesh::default(), HashMap::new());
    for (index, (surface, corners)) in block.polygons.iter().enumerate() {
        let material = match &node.cycle {
            None => materials.index(scene, *surface, corners.len()),
            // Each polygon is one step further round the cycle.
            Some((step, surfaces)) => *phases.entry(index % surfaces.len()).or_insert_with_key(|&phase| {
                let mut turns: Vec<usize> =
                    surfaces.iter().map(|&surface| materials.index(scene, surface, 3)).collect();
                turns.rotate_left(phase);
                let first = scene.materials[turns[0]].clone();
                scene.add_material(Material { cycle: Some(Cycle { materials: turns, step: *step }), ..first })
            }),
        };
        mesh.push(corners.iter().map(|&corner| Vertex::at(metres(corner))), material);
    }
    Detail { mesh: scene.add_mesh(mesh), min_radius: block.threshold }
}
