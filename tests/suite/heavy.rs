//! Geometry that no tree could hold: foliage, hair, dense meshes, instances and meshes that bend.

use farside::glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, dvec3, vec2};
use farside::scene::{
    Alpha, Deformation, Influence, Joint, Keys, Material, MaterialId, Mesh, MorphTarget, Motion, Object, Texture,
    Transform, Vertex, shapes,
};
use farside::{Camera, Filter, Pose, Scene, Settings, Splits, World};
use fastrand::Rng;

use crate::common::*;

/// Squares with a whole texture each, at random within a ball.
fn cards(random: &mut Rng, count: usize, half: f64, material: MaterialId) -> Mesh {
    let mut mesh = Mesh::default();
    for _ in 0..count {
        let (centre, turn) = (random_point(random, 1.0), random_rotation(random));
        let corner = |uv: Vec2| Vertex::at(centre + turn * (2.0 * uv - 1.0).as_dvec2().extend(0.0) * half).with_uv(uv);
        mesh.push([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(corner), material);
    }
    mesh
}

/// A column that a turning joint bends, and that a morph target swells.
fn add_bending_column(scene: &mut Scene, material: MaterialId, at: DVec3, degrees_a_second: f64) {
    let profile: Vec<_> = (0..=12).map(|step| farside::glam::dvec2(0.2, f64::from(step) / 6.0)).collect();
    let mut mesh = shapes::lathe(&profile, 10, material);
    let (mut influences, mut swelling) = (Vec::new(), MorphTarget::default());
    mesh.change_vertices(|vertex| {
        let upper = (vertex.position.y as f32 / 2.0).clamp(0.0, 1.0);
        let influence = |joint, weight| Influence { joint, weight };
        influences.push([influence(0, 1.0 - upper), influence(1, upper), Influence::default(), Influence::default()]);
        swelling.positions.push(vertex.position.with_y(0.0).as_vec3());
    });
    (mesh.rig.influences, mesh.rig.targets) = (influences, vec![swelling]);
    let foot = scene.add_instance(Object { transform: Transform::at(at), ..Object::default() });
    let turning = Keys::spinning(DVec3::Z, degrees_a_second).into();
    let knee = scene.add_instance(Object { parent: Some(foot), motion: turning, ..Object::default() });
    let joints = [foot, knee].map(|object| Joint { object, inverse_bind: DAffine3::IDENTITY }).to_vec();
    let swelling = Keys { weights: vec![vec![(0.0, 0.0), (1.0, 1.0)]], ..Keys::default() };
    let deformation = Some(Box::new(Deformation { joints, weights: vec![0.0] }));
    scene.add_object(mesh, Object { deformation, motion: swelling.into(), ..Object::default() });
}

/// Crowns of leaves, strands of glass, a dense ball and bending columns, all through each other and through a floor.
pub fn thicket(seed: u64) -> World {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(seed));
    let noise = Texture::from_fn("leaves", 16, 16, |_, _| random.u32(..));
    let two_sided = Material { texture: Some(scene.add_texture(noise)), two_sided: true, ..Material::default() };
    let leaves = scene.add_material(Material { alpha: Alpha::Cutout(0.5), ..two_sided.clone() });
    let hair = scene.add_material(Material { alpha: Alpha::Blend, ..two_sided });
    let (clay, water) = (Material::plain(Vec3::new(0.8, 0.5, 0.3)), Material::plain(Vec3::Z));
    let [clay, water] =
        [clay, Material { alpha: Alpha::Blend, opacity: 0.4, ..water }].map(|made| scene.add_material(made));

    place(&mut scene, shapes::cuboid(dvec3(9.0, 1.0, 9.0), clay), -1.5 * DVec3::Y);
    place(&mut scene, shapes::cuboid(dvec3(5.0, 1.0, 5.0), water), -1.0 * DVec3::Y);
    place(&mut scene, shapes::sphere(0.8, 150, clay), DVec3::X);
    place(&mut scene, cards(&mut random, 300, 0.2, hair), DVec3::Z);
    let crown = scene.add_mesh(cards(&mut random, 150, 0.4, leaves));
    for index in 0..6 {
        let scale = dvec3(if index == 2 { -1.0 } else { 1.0 }, 0.5 + random.f64(), 1.0);
        let transform =
            Transform { position: random_point(&mut random, 2.0), rotation: random_rotation(&mut random), scale };
        scene.add_instance(Object { transform, ..Object::of(crown) });
        add_bending_column(&mut scene, clay, random_point(&mut random, 0.8), 90.0 * random.f64());
    }
    compile(scene)
}

#[test]
fn a_thicket_has_no_wrong_sample_from_outside_or_within() {
    let (mut random, mut sorted_errors) = (Rng::with_seed(1), 0);
    for seed in 0..4 {
        let world = thicket(seed);
        assert!(world.summary().standing_objects >= 6);
        for (samples, reach) in Settings::SAMPLES.into_iter().zip([1.0, 6.0, 3.0, 40.0]) {
            let camera: Camera =
                Pose::looking_at(random_point(&mut random, reach), random_point(&mut random, 0.5)).into();
            let filter = random.choice(Filter::ALL).unwrap();
            let settings = Settings { samples, filter, time: 3.0 * random.f64(), ..plain() };
            assert_eq!(wrong_pixels(&world, camera, settings), 0, "scene {seed} from {}", camera.pose);
            sorted_errors += wrong_pixels(&world, camera, Settings { splits: Splits::Off, ..settings });
        }
    }
    assert!(sorted_errors > 5000, "the scenes should be hard: {sorted_errors}");
}

#[test]
fn triangles_that_all_cross_are_drawn_exactly_as_an_object_or_as_a_sector() {
    for is_sector in [false, true] {
        let (mut scene, mut random, mut mesh) = (Scene::default(), Rng::with_seed(12), Mesh::default());
        let material = colour(&mut scene, RED);
        (0..3000).for_each(|_| mesh.push([0; 3].map(|_| Vertex::at(random_point(&mut random, 1.0))), material));
        if is_sector {
            scene.sectors.push(farside::scene::Sector { name: "knot".to_owned(), mesh });
        } else {
            place(&mut scene, mesh, DVec3::ZERO);
        }
        let (world, camera) = (compile(scene), pose(0.0, 0.0, 2.5, 0.0, 0.0));
        assert_eq!((world.summary().cuts, render(&world, camera, plain()).centre()), (0, RED));
        assert_eq!(wrong_pixels(&world, camera, plain()), 0);
    }
}

#[test]
fn a_dense_mesh_paints_each_sample_once_and_leaves_no_crack() {
    let mut scene = Scene::default();
    let red = colour(&mut scene, RED);
    place(&mut scene, shapes::sphere(1.0, 400, red), DVec3::ZERO);
    let (world, mut random) = (compile(scene), Rng::with_seed(2));
    for samples in Settings::SAMPLES {
        let eye = random_point(&mut random, 1.0).normalize() * 2.0;
        let camera = Camera { fov: 35.0, ..Pose::looking_at(eye, DVec3::ZERO).into() };
        let (picture, stats) = render_sized(&world, camera, Settings { samples, trim: false, ..plain() }, [200, 200]);
        assert_eq!((picture.count(RED), stats.overdraw), (200 * 200, 1.0), "{samples} samples");
    }
}

#[test]
fn instances_do_not_count_against_the_limit_of_triangles() {
    let mut scene = Scene::default();
    let red = colour(&mut scene, RED);
    let ball = scene.add_mesh(shapes::sphere(0.4, 100, red));
    for step in 0..10_000 {
        let transform = Transform::at(dvec3(f64::from(step % 100), f64::from(step / 100), 0.0));
        scene.add_instance(Object { transform, ..Object::of(ball) });
    }
    let world = compile(scene);
    assert!(world.summary().triangles > 4 * farside::limits::TRIANGLES);
    assert_eq!([50.0, 50.5].map(|x| render(&world, pose(x, 50.0, 2.0, 0.0, 0.0), plain()).centre()), [RED, VOID]);
}

#[test]
fn a_cutouts_solid_texels_hide_what_is_behind_them() {
    for motion in [farside::scene::Motion::Fixed, farside::scene::Motion::Held] {
        let mut scene = Scene::default();
        let texture = Some(scene.add_texture(Texture::from_fn("half", 2, 1, |x, _| [0xffff_0000, 0][x])));
        let grate = scene.add_material(Material { texture, alpha: Alpha::Cutout(0.5), ..Material::default() });
        let mut mesh = square(9.0, grate);
        mesh.change_vertices(|vertex| vertex.uv = vec2(vertex.position.x as f32, 0.0));
        scene.add_object(mesh, Object { motion, ..Object::default() });
        let blue = colour(&mut scene, BLUE);
        place(&mut scene, square(99.0, blue), -DVec3::Z);
        let (picture, stats) = render_sized(&compile(scene), pose(0.0, 0.0, 2.0, 0.0, 0.0), plain(), [80, 40]);
        assert_eq!((picture.count(RED), picture.count(BLUE), stats.overdraw), (1600, 1600, 1.0));
    }
}

#[test]
fn a_card_of_two_triangles_is_one_face_but_a_ray_names_the_half_that_it_meets() {
    let (mut scene, mut mesh) = (Scene::default(), Mesh::default());
    let material = scene.add_material(Material { alpha: Alpha::Cutout(0.5), ..Material::default() });
    let [a, b, c, d] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, y)| mesh.add_vertex(Vertex::at(dvec3(x, y, 0.0))));
    mesh.add_polygon(&[b, c, a], material);
    mesh.add_polygon(&[d, a, c], material);
    scene.add_object(mesh, Object { motion: Motion::Held, ..Object::default() });
    let world = compile(scene);
    let (picture, stats) = render_sized(&world, pose(0.0, 0.0, 2.0, 0.0, 0.0), plain(), [40, 40]);
    let half = |x: f64| world.cast(dvec3(x, 0.0, 1.0), DVec3::NEG_Z, 2.0, 0.0).unwrap().face;
    assert_eq!((picture.count(WHITE), stats.polygons, [half(0.5), half(-0.5)]), (400, 1, [0, 1]));
}

#[test]
fn joints_bend_a_mesh_and_a_morph_target_swells_it() {
    let mut scene = Scene::default();
    let red = colour(&mut scene, RED);
    add_bending_column(&mut scene, red, DVec3::X * 10.0, 90.0);
    let world = compile(scene);
    let is_at = |x: f64, y: f64, time| world.cast(dvec3(10.0 + x, y, 5.0), -DVec3::Z, 9.0, time).is_some();
    assert_eq!([is_at(0.0, 1.9, 0.0), is_at(-1.8, 0.05, 0.0), is_at(0.3, 0.05, 0.0)], [true, false, false]);
    assert_eq!([is_at(0.0, 1.9, 1.0), is_at(-1.8, 0.05, 1.0), is_at(0.3, 0.05, 1.0)], [false, true, true]);
    let tip = |time| render(&world, pose(8.2, 0.05, 5.0, 0.0, 0.0), Settings { time, ..plain() }).centre();
    assert_eq!([0.0, 1.0].map(tip), [VOID, RED]);
}

#[test]
fn a_parallel_view_has_no_perspective_and_leaves_out_what_is_behind_it() {
    let mut scene = Scene::default();
    for (pixel, at) in [(RED, dvec3(-2.0, 0.0, -1.0)), (BLUE, dvec3(2.0, 0.0, -30.0)), (GREEN, DVec3::Z)] {
        let material = colour(&mut scene, pixel);
        let transform = Transform { rotation: DQuat::IDENTITY, ..Transform::at(at) };
        scene.add_object(square(1.0, material), Object { transform, ..Object::default() });
    }
    let world = compile(scene);
    let camera =
        Camera { projection: farside::scene::Projection::Parallel { height: 4.0 }, ..pose(0.0, 0.0, 0.0, 0.0, 0.0) };
    let picture = render_sized(&world, camera, plain(), [80, 40]).0;
    assert_eq!([RED, BLUE, GREEN].map(|pixel| picture.count(pixel)), [400, 400, 0]);
    assert!((world.pick(&camera, [80, 40], [60, 20], 0.0).unwrap().distance - 30.0).abs() < 1e-6);
    assert_eq!(wrong_pixels(&world, camera, plain()), 0);
}
