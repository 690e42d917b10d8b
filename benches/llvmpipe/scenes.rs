//! What is raced: levels, where portals and planes do best, and the two kinds of scene where they do worst.

use std::f64::consts::{PI, TAU};

use farside::glam::{DVec3, Vec3, dvec3, vec2};
use farside::scene::{Alpha, Mapping, Material, Mesh, Motion, Object, Texture, Vertex, Wrap};
use farside::{LoadOptions, Scene};

/// Leaves what both renderers can do alike: nothing moves, mirrors or is lit, and textures lie on their surfaces.
pub fn same_work(mut scene: Scene) -> Scene {
    for material in &mut scene.materials {
        (material.mapping, material.wrap, material.cycle) = (Mapping::Surface, [Wrap::Repeat; 2], None);
        material.mirror = 0.0;
    }
    for object in &mut scene.objects {
        // Shut doors would hide most of a level, which would flatter us.
        if matches!(object.motion, Motion::Door(_)) {
            object.details.clear();
        }
        object.motion = Motion::Fixed;
    }
    scene.lighting.baked = false;
    // A tour that goes through warps would leave the level without them.
    scene.tour.take_if(|_| !scene.warps.is_empty());
    scene.warps.clear();
    scene.live_lights.clear();
    scene
}

pub fn freedoom(game: &str, map: &str) -> farside::Result<Scene> {
    let options = LoadOptions { map: Some(map.to_owned()), ..LoadOptions::default() };
    Scene::load_with(format!("/usr/share/games/doom/{game}.wad"), &options)
}

/// A million triangles of a pixel or so each, as in a scan.
pub fn ball() -> Scene {
    const ROWS: u32 = 500;
    const COLUMNS: u32 = 1000;
    let (mut scene, mut mesh) = (Scene::default(), Mesh::default());
    let material = scene.add_material(Material::default());
    for (row, column) in itertools::iproduct!(0..=ROWS, 0..COLUMNS) {
        let (down, round) = (PI * f64::from(row) / f64::from(ROWS), TAU * f64::from(column) / f64::from(COLUMNS));
        let way = dvec3(down.sin() * round.cos(), down.cos(), down.sin() * round.sin());
        let bump = (11.0 * way).map(f64::sin).element_product();
        let colour = Vec3::splat(0.6 + 0.4 * bump as f32);
        mesh.add_vertex(Vertex { colour, ..Vertex::at(way * (1.0 + 0.12 * bump)) });
    }
    for (row, column) in itertools::iproduct!(0..ROWS, 0..COLUMNS) {
        let [a, b] = [column, (column + 1) % COLUMNS].map(|column| row * COLUMNS + column);
        mesh.add_polygon(&[a, b, b + COLUMNS], material);
        mesh.add_polygon(&[a, b + COLUMNS, a + COLUMNS], material);
    }
    scene.add_object(mesh, Object::default());
    scene
}

/// Cards of grass that cross each other and lie many deep, seen from among them.
pub fn meadow() -> Scene {
    const CARDS: usize = 150_000;
    const HALF_SIDE: f64 = 30.0;
    let (mut scene, mut mesh, mut random) = (Scene::default(), Mesh::default(), fastrand::Rng::with_seed(1));
    let blade = |x: usize, y: usize| {
        let is_solid = 8 * (x % 16).abs_diff(8) < y.saturating_sub(7 * (x / 16 % 3));
        (u32::from(is_solid) * 0xff00_0000) | (0x40_c030 - ((y as u32) << 8))
    };
    let texture = Some(scene.add_texture(Texture::from_fn("grass", 64, 64, blade)));
    let grass =
        scene.add_material(Material { texture, alpha: Alpha::Cutout(0.5), two_sided: true, ..Material::default() });
    for _ in 0..CARDS {
        let foot = (dvec3(random.f64(), 0.5, random.f64()) - 0.5) * 2.0 * HALF_SIDE;
        let (along, up) = (0.5 * DVec3::X.rotate_y(TAU * random.f64()), DVec3::Y * (0.4 + 0.4 * random.f64()));
        let corner = |[u, v]: [f32; 2]| {
            let position = foot + along * f64::from(u) + up * f64::from(1.0 - v);
            Vertex { uv: vec2(u, v), ..Vertex::at(position) }
        };
        mesh.push([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(corner), grass);
    }
    let soil = scene.add_material(Material { colour: Vec3::new(0.3, 0.25, 0.1), ..Material::default() });
    let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
    mesh.push(corners.map(|[x, z]| Vertex::at(dvec3(x, 0.0, z) * HALF_SIDE)), soil);
    scene.add_object(mesh, Object::default());
    let stand = |step: u32| {
        let turn = TAU * f64::from(step) / 8.0;
        let eye = (0.7 * HALF_SIDE * DVec3::X).rotate_y(turn).with_y(1.6);
        (f64::from(step), farside::Pose::looking_at(eye, DVec3::ZERO))
    };
    scene.tour = Some(farside::scene::CameraPath { frames: (0..8).map(stand).collect() });
    scene
}
