//! Mirrors and warps.

use farside::glam::{DVec3, Vec3, dvec2, dvec3};
use farside::scene::{Alpha, Keys, Light, Material, Motion, Object, Source, Transform, Warp, shapes};
use farside::{Engine, InstructionSet, Part, Renderer, Scene, Settings, Steering, Walker, World};
use fastrand::Rng;

use crate::common::*;

const COLOURS: &str = "[materials]
red = { colour = '#ff0000' }\ngreen = { colour = '#00ff00' }\nblue = { colour = '#0000ff' }\n";

fn wall(material: &str, at: [f64; 3], yaw: f64) -> String {
    format!(
        "[[object]]\nshape = 'card'\nsize = [4, 4, 0]\nmaterial = '{material}'\nat = {at:?}\nturn = [{yaw}, 0, 0]\n"
    )
}

/// Boxes, some moving and some of glass, with mirrors among them, a pair of warps and two live lights.
pub fn funhouse(seed: u64) -> World {
    let (mut scene, mut random) = (Scene::default(), Rng::with_seed(seed));
    for index in 0..14 {
        let colour = random_point(&mut random, 0.4).as_vec3() + 0.5;
        let (mirror, alpha) =
            ([0.0, 1.0, 0.0, 0.4][index % 4], if index % 7 == 3 { Alpha::Blend } else { Alpha::Opaque });
        let material = scene.add_material(Material { mirror, alpha, opacity: 0.5, ..Material::plain(colour) });
        let transform =
            Transform { rotation: random_rotation(&mut random), ..Transform::at(random_point(&mut random, 3.5)) };
        let motion = if index % 3 == 0 { Keys::spinning(DVec3::ONE, 40.0).into() } else { Motion::Fixed };
        let size = random_point(&mut random, 1.2).abs() * 2.0 + 0.2;
        scene.add_object(shapes::cuboid(size, material), Object { transform, motion, ..Object::default() });
    }
    let mut end = |scale| Transform {
        position: random_point(&mut random, 3.0),
        rotation: random_rotation(&mut random),
        scale: DVec3::splat(scale),
    };
    scene.warps.extend(Warp::pair(dvec2(2.0, 2.5), [end(1.0), end(0.7)]));
    for range in [7.0, f64::INFINITY] {
        let source = Source::Lamp { position: random_point(&mut random, 5.0), range };
        scene.live_lights.push(Light { source, colour: Vec3::splat(0.4) }.into());
    }
    compile(scene)
}

#[test]
fn a_mirror_shows_its_share_of_what_is_behind_the_eye_and_nothing_behind_itself() {
    for (share, expected) in [(1.0, RED), (0.5, 0x80_0080), (0.0, BLUE)] {
        let walls = [
            wall("glass", [0.0, 0.0, -3.0], 0.0),
            wall("red", [0.0, 0.0, 2.0], 180.0),
            wall("green", [0.0, 0.0, -4.0], 180.0),
        ];
        let world = level(&format!("{COLOURS}glass = {{ colour = '#0000ff', mirror = {share} }}\n{}", walls.concat()));
        for engine in Engine::ALL {
            assert_near(
                render(&world, pose(0.0, 0.0, 0.0, 0.0, 0.0), Settings { engine, ..plain() }).centre(),
                expected,
            );
        }
    }
}

#[test]
fn mirrors_within_each_other_stop_at_the_stated_depth() {
    let walls = [wall("a", [0.0, 0.0, -3.0], 0.0), wall("b", [0.0, 0.0, 2.0], 180.0)];
    let world = level(&format!(
        "[materials]\na = {{ colour = '#ff0000', mirror = 1 }}\nb = {{ colour = '#0000ff', mirror = 1 }}\n{}",
        walls.concat()
    ));
    let centre = |mirrors| {
        render(&world, farside::Camera { fov: 5.0, ..pose(0.0, 0.0, 0.0, 0.0, 0.0) }, Settings { mirrors, ..plain() })
            .centre()
    };
    assert_eq!([0, 1, 2, 15, 16].map(centre), [RED, BLUE, RED, BLUE, RED]);
}

#[test]
fn seeded_mirrors_warps_and_shadows_are_right_and_the_same_however_they_are_rendered() {
    for seed in 0..12 {
        let (world, mut random) = (funhouse(seed), Rng::with_seed(seed));
        let camera = farside::Pose::looking_at(random_point(&mut random, 1.0).normalize() * 6.5, DVec3::ZERO).into();
        let settings =
            Settings { samples: Settings::SAMPLES[seed as usize % 4], time: random.f64(), ..Settings::default() };
        assert_eq!(wrong_pixels(&world, camera, settings), 0, "seed {seed}");

        let picture = render(&world, camera, settings);
        assert_ne!(picture, render(&world, camera, Settings { mirrors: 0, ..settings }), "seed {seed}");
        assert_eq!(picture, render(&world, camera, Settings { trim: false, ..settings }), "seed {seed}");
        let many_tiles = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
        assert_eq!(picture, many_tiles.install(|| render(&world, camera, settings)), "seed {seed}");
        for instructions in InstructionSet::available() {
            let mut pixels = picture.pixels.clone();
            Renderer::with_instructions(instructions).render(&world, &camera, &settings, &mut pixels, SIZE[0]).unwrap();
            assert!(pixels == picture.pixels, "seed {seed}, {}", instructions.name());
        }

        let [fast, textbook] =
            Engine::ALL.map(|engine| render(&world, camera, Settings { engine, samples: 1, mirrors: 3, ..settings }));
        let unlike = fast.pixels.iter().zip(&textbook.pixels).filter(|&(&a, &b)| apart(a, b) > 24).count();
        assert!(unlike < 40, "seed {seed}: {unlike} pixels differ from the textbook's");
    }
}

#[test]
fn a_part_of_a_picture_is_that_part_of_the_whole() {
    let (world, camera, settings) = (funhouse(2), pose(0.0, 0.0, 7.0, 0.0, 0.0), Settings::default());
    let (whole, mut pixels) = (render(&world, camera, settings), vec![0; 64 * 33]);
    Renderer::new()
        .render_part(&world, &camera, &settings, &mut pixels, 64, Part { whole: SIZE, corner: [96, 64] })
        .unwrap();
    assert!(pixels.iter().enumerate().all(|(at, &pixel)| apart(pixel, whole.at(96 + at % 64, 64 + at / 64)) <= 1));
}

/// A red room whose north wall leads, turned and at half the size, into the west wall of a green one.
fn two_rooms(more: &str) -> World {
    level(&format!(
        "{COLOURS}[[room]]\nname = 'here'\nrect = [-4, -4, 4, 4]\nwall = 'red'
        [[room]]\nname = 'there'\nrect = [100, -4, 108, 4]\nwall = 'green'
        [[warp]]\nsize = [2, 2.6]\nfrom = {{ at = [0, 0, -4] }}\nto = {{ at = [100, 0, 0], turn = [90, 0, 0], scale = 0.5 }}\n{more}"
    ))
}

#[test]
fn a_walker_passes_a_warp_in_a_wall_and_comes_back_as_it_was() {
    let world = two_rooms("");
    assert_eq!(render(&world, pose(0.0, 1.55, 0.0, 0.0, 0.0), plain()).centre(), GREEN);
    let mut walker = Walker::new(&world, pose(0.0, 1.55, 0.0, 0.0, 0.0), true);
    walker.advance(&world, &Steering { travel: -DVec3::Z, ..Steering::default() }, 2.5, 0.0);
    let there = walker.camera.pose;
    assert!(there.position.distance(dvec3(102.0, 0.775, 0.0)) < 0.01 && (there.yaw + 90.0).abs() < 1e-6, "{there}");
    walker.advance(&world, &Steering { travel: DVec3::Z, ..Steering::default() }, 2.5, 0.0);
    assert!(walker.camera.pose.position.distance(dvec3(0.0, 1.55, 0.0)) < 0.01, "{}", walker.camera.pose);

    let mut beside = Walker::new(&world, pose(2.0, 1.55, 0.0, 0.0, 0.0), true);
    beside.advance(&world, &Steering { travel: -DVec3::Z, ..Steering::default() }, 2.5, 0.0);
    assert!(beside.camera.pose.position.z > -3.8);
}

#[test]
fn an_object_halfway_through_shows_on_both_sides_and_nowhere_else() {
    let world = two_rooms(
        "[[object]]\nshape = 'box'\nsize = [0.5, 2, 2]\nmaterial = 'blue'\npath = [[0, 0, 0, -2], [4, 0, 0, -6]]",
    );
    let is_blue_from_above =
        |x, z, time| render(&world, pose(x, 2.8, z, 0.0, -90.0), Settings { time, ..plain() }).centre() == BLUE;
    let places =
        |time| [(0.0, -3.7), (100.2, 0.0), (0.0, -4.3), (99.8, 0.0)].map(|(x, z)| is_blue_from_above(x, z, time));
    assert_eq!(places(0.0), [false; 4]);
    assert_eq!([places(1.9), places(2.1)], [[true, true, false, false]; 2]);
    assert!(is_blue_from_above(100.9, 0.0, 3.9) && !is_blue_from_above(0.0, -5.9, 3.9));
    assert_eq!(wrong_pixels(&world, pose(1.0, 1.55, 0.0, 10.0, 0.0), Settings { time: 1.9, ..plain() }), 0);
}

#[test]
fn a_tour_goes_through_a_warp_and_is_never_inside_the_wall() {
    let world = two_rooms(
        "[tour]\nstops = [[0, 0, 1.5, 0, 0, 0], [2, 0, 1.5, -7.7, 0, 0], [2, 1, 1, 1, 0, 0], [3, 2, 1, 1, 0, 0]]",
    );
    let room = |DVec3 { x, z, .. }| match x {
        -4.0..=4.0 if z >= -4.0 => "here",
        100.0..=108.0 => "there",
        _ => "in a wall",
    };
    let position = |step| world.tour().unwrap().pose_at(f64::from(step) / 1e3).position;
    let mut places: Vec<_> = (0..3000).map(position).map(room).collect();
    places.dedup();
    assert_eq!(places, ["here", "there", "here"]);
}

#[test]
fn a_warp_or_a_mirror_that_makes_no_sense_is_refused_with_its_line() {
    let room = "version = 1\n[[room]]\nname = 'a'\nrect = [0, 0, 4, 4]\n";
    assert_refused("a.toml", format!("{room}[materials.m]\nmirror = 2"), "a.toml:5:");
    assert_refused(
        "a.toml",
        format!("{room}[[warp]]\nsize = [0, 1]\nfrom.at = [0, 0, 0]\nto.at = [1, 1, 1]"),
        "a.toml:5:",
    );
    let flat = Warp { corners: vec![DVec3::ZERO, DVec3::X, DVec3::Y], transform: farside::glam::DAffine3::ZERO };
    assert!(World::new(Scene { warps: vec![flat], ..Scene::default() }).is_err());
}
