//! The three orders, judged by the reference.

use farside::glam::{DQuat, DVec3, dvec3};
use farside::scene::{
    Alpha, DepthType, Filing, Keys, Material, Mesh, Motion, Object, ObjectId, SortKey, Split, Transform, Vertex, shapes,
};
use farside::{Pose, Scene, Settings, Splits, World};
use fastrand::Rng;

use crate::common::*;

fn sorted_by(sort: SortKey) -> Settings {
    Settings { sort, ..in_order(Splits::Off) }
}

#[test]
fn no_depth_sort_gets_the_slanted_wall_right_and_one_plane_does_from_either_side() {
    let world = built_in("slanted-wall");
    assert_eq!(world.summary().classic_planes, 1);
    for (named, [visible, hidden]) in world.cameras().iter().zip([[0xe0483c, 0x3c78e0], [0x3c78e0, 0xe0483c]]) {
        let counts = |settings| [visible, hidden].map(|colour| render(&world, named.camera, settings).count(colour));
        let [whole, none] = counts(plain());
        assert!(whole > 100 && none == 0);
        assert!(counts(sorted_by(SortKey::Farthest))[1] > 50, "the farthest point shows the hidden box");
        assert!(counts(sorted_by(SortKey::Nearest))[0] < whole / 2, "the nearest point hides the visible box");
        assert_eq!(wrong_pixels(&world, named.camera, in_order(Splits::Classic)), 0);
    }
}

#[test]
fn planks_in_a_cycle_need_a_cut() {
    let world = built_in("planks");
    let camera = world.cameras()[0].camera;
    for settings in SortKey::ALL.map(sorted_by).into_iter().chain([in_order(Splits::Classic)]) {
        assert!(wrong_pixels(&world, camera, settings) > 30);
    }
    assert_eq!(wrong_pixels(&world, camera, plain()), 0);
    assert!(world.summary().cuts > 0);
}

#[test]
fn classic_paints_the_wall_over_an_object_whose_centre_is_behind_it() {
    let world = built_in("off-centre");
    let head = |splits| render(&world, world.cameras()[0].camera, in_order(splits)).count(0xe0483c);
    assert!(head(Splits::Exact) > 300 && head(Splits::Classic) < head(Splits::Exact) / 4);
    assert_eq!(wrong_pixels(&world, world.cameras()[0].camera, plain()), 0);
    assert_eq!([1.0, -1.0].map(|z| world.place_name(dvec3(0.0, 0.0, z))), [Some("near side"), Some("far side")]);
}

#[test]
fn classic_files_an_object_again_when_it_moves() {
    let mut scene =
        Scene { splits: vec![Split { point: DVec3::ZERO, normal: DVec3::Z, ..Split::default() }], ..Scene::default() };
    let (red, blue) = (colour(&mut scene, RED), colour(&mut scene, BLUE));
    scene.add_object(square(2.0, red), Object { filing: Filing::OnSplit(0), ..Object::default() });
    let keys = Keys { position: vec![(0.0, -DVec3::Z), (2.0, DVec3::Z)], ..Keys::default() };
    // Left to depth sorting, it would always be behind.
    let depth_type = DepthType { behind: true, ..DepthType::default() };
    scene.add_object(square(0.5, blue), Object { motion: keys.into(), depth_type, ..Object::default() });
    let world = compile(scene);
    let centre =
        |splits, time| render(&world, pose(0.0, 0.0, 5.0, 0.0, 0.0), Settings { time, ..in_order(splits) }).centre();
    assert_eq!([0.5, 1.5, 0.5].map(|time| centre(Splits::Classic, time)), [RED, BLUE, RED]);
    assert_eq!(centre(Splits::Off, 1.5), RED);
}

#[test]
fn an_objects_own_depth_type_overrides_the_frames() {
    let centre = |depth_type| {
        let mut scene = Scene::default();
        let (red, blue) = (colour(&mut scene, RED), colour(&mut scene, BLUE));
        let slanted = Transform { rotation: DQuat::from_rotation_y(1.0), ..Transform::default() };
        scene.add_object(square(3.0, red), Object { transform: slanted, depth_type, ..Object::default() });
        place(&mut scene, square(0.3, blue), -DVec3::Z);
        render(&compile(scene), pose(0.0, 0.0, 6.0, 0.0, 0.0), in_order(Splits::Off)).centre()
    };
    let usual = DepthType::default();
    assert_eq!(
        [usual, DepthType { key: Some(SortKey::Mean), ..usual }, DepthType { whole: true, ..usual }].map(centre),
        [BLUE, RED, RED]
    );
}

#[test]
fn a_decal_shows_on_its_slanted_wall_though_the_file_rounded_both() {
    let mut random = Rng::with_seed(4);
    for trial in 0..40 {
        let mut scene = Scene::default();
        let (rotation, at) = (random_rotation(&mut random), random_point(&mut random, 10.0));
        for (half, pixel) in [(4.0, RED), (0.5, GREEN), (0.2, BLUE)] {
            let mut mesh = square(half, colour(&mut scene, pixel))
                .transformed(&Transform { rotation, ..Transform::at(at) }.to_affine());
            mesh.change_vertices(|corner| corner.position = (corner.position * 1e6).round() / 1e6);
            let motion = if trial % 2 == 1 && pixel != RED { Motion::Held } else { Motion::Fixed };
            scene.add_object(mesh, Object { motion, ..Object::default() });
        }
        let camera =
            Pose::from_transform(&Transform { rotation, ..Transform::at(at + rotation * DVec3::Z * 0.5) }.to_affine());
        let picture = render(&compile(scene), camera.into(), plain());
        assert_eq!([RED, BLUE].map(|pixel| picture.count(pixel)), [0, 65 * 65], "trial {trial}");
    }
}

#[test]
fn in_one_plane_a_front_shows_over_a_later_back() {
    for motion in [Motion::Fixed, Motion::Held] {
        let mut scene = Scene::default();
        let (red, blue) = (colour(&mut scene, RED), colour(&mut scene, BLUE));
        place(&mut scene, square(1.0, red), DVec3::ZERO);
        let turned = Transform { rotation: DQuat::from_rotation_y(std::f64::consts::PI), ..Transform::default() };
        scene.add_object(square(1.0, blue), Object { transform: turned, motion, ..Object::default() });
        scene.set_two_sided(true);
        let world = compile(scene);
        assert_eq!(
            [(3.0, 0.0), (-3.0, 180.0)].map(|(z, yaw)| render(&world, pose(0.0, 0.0, z, yaw, 0.0), plain()).centre()),
            [RED, BLUE]
        );
    }
}

#[test]
fn a_slanted_wall_cut_on_one_side_only_has_no_crack() {
    let mut scene = Scene::default();
    let (red, blue) = (colour(&mut scene, RED), colour(&mut scene, BLUE));
    let corner = |x: f64, y: f64| dvec3(x, y, 0.37 * x + 0.11 * y);
    place(&mut scene, shapes::flat(&[corner(-50.0, -50.0), corner(50.0, -50.0), corner(50.0, 50.0)], red), DVec3::ZERO);
    for strip in 0..61 {
        let [low, high] = [strip, strip + 1].map(|step| f64::from(step) * 100.0 / 61.0 - 50.0);
        place(
            &mut scene,
            shapes::flat(&[corner(low, low), corner(high, high), corner(-50.0, 50.0)], blue),
            DVec3::ZERO,
        );
    }
    let (world, mut random) = (compile(scene), Rng::with_seed(5));
    for trial in 0..30 {
        let eye = DVec3::Z * 6.0 + random_point(&mut random, f64::from(trial.min(1)));
        let (picture, stats) =
            render_sized(&world, Pose::new(eye, 0.0, 0.0).into(), Settings { trim: false, ..plain() }, [401, 401]);
        assert_eq!((picture.count(VOID), stats.overdraw), (0, 1.0));
    }
}

/// Triangles, balls and boxes that pass through each other: some fixed, some moving, some of glass.
pub fn tangle(seed: u64) -> World {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(seed));
    for index in 0..14 {
        let alpha = if index % 4 == 3 { Alpha::Blend } else { Alpha::Opaque };
        let tint = (random_point(&mut random, 0.5) + 0.5).as_vec3();
        let material =
            scene.add_material(Material { alpha, opacity: 0.5, two_sided: random.bool(), ..Material::plain(tint) });
        let mut mesh = match index % 3 {
            0 => shapes::sphere(0.5 + random.f64(), 8, material),
            1 => shapes::cuboid(random_point(&mut random, 1.4) + 1.5, material),
            _ => Mesh::default(),
        };
        (0..4).for_each(|_| mesh.push([0; 3].map(|_| Vertex::at(random_point(&mut random, 2.0))), material));
        let keys = Keys {
            position: vec![(0.0, random_point(&mut random, 2.0)), (10.0, random_point(&mut random, 2.0))],
            ..Keys::spinning(random_point(&mut random, 1.0), 40.0)
        };
        let scale = dvec3(if index == 5 { -1.0 } else { 1.0 }, 0.6 + 0.8 * random.f64(), 1.0);
        let transform =
            Transform { position: random_point(&mut random, 2.0), rotation: random_rotation(&mut random), scale };
        let motion = if index % 5 < 3 { keys.into() } else { Motion::Fixed };
        scene.add_object(
            mesh,
            Object { transform, motion, parent: (index == 9).then_some(ObjectId::new(2)), ..Object::default() },
        );
    }
    compile(scene)
}

#[test]
fn exact_has_no_wrong_pixel_among_moving_crossing_objects() {
    let (mut random, mut sorted_errors) = (Rng::with_seed(6), 0);
    for seed in 0..12 {
        let world = tangle(seed);
        for _ in 0..6 {
            let camera: farside::Camera =
                Pose::looking_at(random_point(&mut random, 6.0), random_point(&mut random, 1.0)).into();
            let settings =
                Settings { time: 10.0 * random.f64(), samples: random.choice(Settings::SAMPLES).unwrap(), ..plain() };
            assert_eq!(wrong_pixels(&world, camera, settings), 0, "scene {seed} from {}", camera.pose);
            sorted_errors += wrong_pixels(&world, camera, Settings { splits: Splits::Off, ..settings });
        }
    }
    assert!(sorted_errors > 50_000, "the scenes should be hard");
}

#[test]
fn exact_has_no_wrong_pixel_where_many_moving_objects_share_one_place() {
    let mut random = Rng::with_seed(8);
    for (count, sides, alpha) in [
        (300, 4, Alpha::Opaque),
        (30, 16, Alpha::Opaque),
        (2, 60, Alpha::Opaque),
        (8, 6, Alpha::Blend),
        (3, 30, Alpha::Blend),
    ] {
        let mut scene = Scene::default();
        let material = scene.add_material(Material { alpha, opacity: 0.5, two_sided: true, ..Material::default() });
        place(&mut scene, shapes::sphere(1.1, 24, material), DVec3::X);
        for _ in 0..count {
            let transform =
                Transform { rotation: random_rotation(&mut random), ..Transform::at(random_point(&mut random, 0.4)) };
            let motion = Keys::spinning(DVec3::Y, 50.0).into();
            scene.add_object(shapes::sphere(1.0, sides, material), Object { transform, motion, ..Object::default() });
        }
        let world = compile(scene);
        for reach in [0.3, 2.0, 3.0] {
            let camera: farside::Camera = Pose::looking_at(random_point(&mut random, reach), DVec3::ZERO).into();
            assert_eq!(
                wrong_pixels(&world, camera, Settings { time: reach, ..plain() }),
                0,
                "{count} from {}",
                camera.pose
            );
        }
    }
}

#[test]
fn a_centre_on_the_line_where_two_faces_cross_is_a_tie() {
    for motion in [Motion::Fixed, Motion::Held] {
        let mut scene = Scene::default();
        for (pixel, turn) in [(RED, 0.8), (BLUE, -0.8)] {
            // Within a hair of the point that is sampled for the middle pixel.
            let transform = Transform { rotation: DQuat::from_rotation_y(turn), ..Transform::at(DVec3::X * 1e-4) };
            let mesh = square(0.5, colour(&mut scene, pixel));
            scene.add_object(mesh, Object { transform, motion: motion.clone(), ..Object::default() });
        }
        let (world, camera) = (compile(scene), pose(0.0, 0.0, 100.0, 0.0, 0.0));
        let left_of_it = render(&world, pose(-0.1, 0.0, 100.0, 0.0, 0.0), plain()).centre();
        assert_ne!(render(&world, camera, plain()).centre(), left_of_it);
        assert_eq!(wrong_pixels(&world, camera, plain()), 0);
    }
}

#[test]
fn a_face_elsewhere_in_their_plane_does_not_decide_between_two_moving_faces() {
    let centre = |elsewhere: f64| {
        let mut scene = Scene::default();
        // The green is a hair above the red: by its own size it is in their plane, and by the red's it is not.
        for (half, pixel, at) in
            [(30.0, WHITE, dvec3(elsewhere, 0.0, 0.0)), (4.0, GREEN, DVec3::Z * 1e-5), (0.3, RED, DVec3::ZERO)]
        {
            let mesh = square(half, colour(&mut scene, pixel));
            scene.add_object(mesh, Object { transform: Transform::at(at), motion: Motion::Held, ..Object::default() });
        }
        render(&compile(scene), pose(0.0, 0.0, 5.0, 0.0, 0.0), plain()).centre()
    };
    assert_eq!([32.0, 99.0].map(centre), [GREEN; 2]);
}

#[test]
fn moving_decals_keep_their_order_where_other_objects_cross_them() {
    let mut scene = Scene::default();
    let turned = DQuat::from_rotation_y(1.5);
    for (half, pixel, rotation) in
        [(4.0, RED, DQuat::IDENTITY), (3.0, WHITE, turned), (2.0, GREEN, DQuat::IDENTITY), (1.0, BLUE, DQuat::IDENTITY)]
    {
        let (mesh, transform) =
            (square(half, colour(&mut scene, pixel)), Transform { rotation, ..Transform::default() });
        scene.add_object(mesh, Object { transform, motion: Motion::Held, ..Object::default() });
    }
    let world = compile(scene);
    assert_eq!(
        [0.5, 1.5, 3.5].map(|x| render(&world, pose(x, 0.0, 5.0, 0.0, 0.0), plain()).centre()),
        [BLUE, GREEN, RED]
    );
}

#[test]
fn exact_has_no_wrong_pixel_in_a_crowd_standing_on_a_floor() {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(7));
    let (red, blue) = (colour(&mut scene, RED), colour(&mut scene, BLUE));
    place(&mut scene, shapes::cuboid(dvec3(30.0, 1.0, 30.0), red), -DVec3::Y);
    for _ in 0..150 {
        let transform = Transform::at(random_point(&mut random, 8.0).round().with_y(0.0));
        let motion = if random.bool() { Keys::spinning(DVec3::Y, 50.0).into() } else { Motion::Held };
        scene.add_object(shapes::cuboid(DVec3::ONE, blue), Object { transform, motion, ..Object::default() });
    }
    let world = compile(scene);
    for _ in 0..20 {
        let camera: farside::Camera = Pose::looking_at(random_point(&mut random, 10.0).round(), DVec3::ZERO).into();
        assert_eq!(wrong_pixels(&world, camera, Settings { time: random.f64(), ..plain() }), 0, "from {}", camera.pose);
    }
}

#[test]
fn the_showcase_is_exact_along_its_tour_and_plainly_wrong_when_sorted() {
    let world = built_in("showcase");
    let (mut exact, mut sorted) = (0, 0);
    for &(time, pose) in world.tour().unwrap().frames.iter().step_by(60) {
        exact += wrong_pixels(&world, pose.into(), Settings { time, ..plain() });
        sorted += wrong_pixels(&world, pose.into(), Settings { time, ..in_order(Splits::Off) });
        assert!(world.nearest_point(pose.position, 0.05).is_none(), "the tour goes through something at {time} s");
    }
    assert_eq!(exact, 0);
    assert!(sorted > 10_000);
    assert_eq!(world.warnings(), [""; 0]);
}
