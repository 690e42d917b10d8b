//! Live lights and their shadows, glow, flowing textures and fog.

use farside::glam::{DVec3, Vec2, Vec3};
use farside::scene::{Alpha, Light, Lighting, Material, Motion, Object, Shading, Source, Texture, Transform, shapes};
use farside::{Engine, Scene, Settings, World};
use fastrand::Rng;

use crate::common::*;

fn lit() -> Settings {
    Settings { light: true, ..plain() }
}

/// How bright the floor is at a place.
fn floor(world: &World, x: f64, time: f64, engine: Engine) -> u32 {
    render(world, pose(x, 0.3, 0.0, 0.0, -90.0), Settings { time, engine, ..lit() }).centre() & 255
}

const ROOM: &str = "ambient = '#000000'\n[[room]]\nname = 'a'\nrect = [-9, -4, 9, 4]\n";

#[test]
fn a_lamp_on_a_path_takes_its_light_along() {
    let world = level(&format!("{ROOM}[[object]]\nlight = {{ range = 4 }}\npath = [[0, -6, 1, 0], [10, 6, 1, 0]]"));
    for engine in Engine::ALL {
        let is_lit = |time| [-6.0, 0.0, 6.0].map(|x| floor(&world, x, time, engine) > 50);
        assert_eq!([is_lit(0.0), is_lit(9.99)], [[true, false, false], [false, false, true]]);
    }
}

#[test]
fn what_stands_and_what_moves_both_cast_shadows_but_glass_and_glow_do_not() {
    let cases = [
        ("", "", true),
        ("", "spin = [0, 1, 0]", true),
        ("opacity = 0.5", "", false),
        ("glow = true", "spin = [0, 1, 0]", false),
    ];
    for (material, motion, casts) in cases {
        let world = level(&format!(
            "{ROOM}[materials.m]\n{material}\n[[light]]\nat = [0, 2.5, 0]\nlive = true
            [[object]]\nshape = 'box'\nsize = [0.4, 0.2, 0.4]\nat = [0.5, 1.2, 0]\nmaterial = 'm'\n{motion}"
        ));
        for engine in Engine::ALL {
            let (beside, under) = (floor(&world, -1.0, 0.0, engine), floor(&world, 1.0, 0.0, engine));
            assert!(
                beside > 50 && under.abs_diff(if casts { 0 } else { beside }) < 4,
                "{material} {motion}: {beside} {under}"
            );
        }
    }
}

#[test]
fn shadows_of_curved_and_cut_out_things_agree_with_the_reference() {
    for seed in 0..8 {
        let (mut scene, mut random) = (Scene::default(), Rng::with_seed(seed));
        let texture =
            Some(scene.add_texture(Texture::from_fn("", 4, 4, |x, y| if (x + y) % 3 == 0 { 0 } else { u32::MAX })));
        let solid = scene.add_material(Material::default());
        let lattice =
            scene.add_material(Material { texture, alpha: Alpha::Cutout(0.5), two_sided: true, ..Material::default() });
        place(&mut scene, square(6.0, solid), -3.0 * DVec3::Z);
        for index in 0..9 {
            let mesh = [shapes::sphere(0.7, 20, solid), square(0.8, lattice), shapes::cuboid(DVec3::ONE, solid)]
                [index % 3]
                .clone();
            let transform =
                Transform { rotation: random_rotation(&mut random), ..Transform::at(random_point(&mut random, 2.2)) };
            scene.add_object(
                mesh,
                Object { transform, motion: if index < 5 { Motion::Held } else { Motion::Fixed }, ..Object::default() },
            );
        }
        let mut world =
            compile(Scene { lighting: Lighting { ambient: Vec3::ZERO, lights: Vec::new(), baked: false }, ..scene });
        let lamp = Source::Lamp { position: random_point(&mut random, 2.0) + 3.0 * DVec3::Z, range: 30.0 };
        let source =
            if seed % 4 == 3 { Source::Sun { direction: random_point(&mut random, 0.5) + DVec3::Z } } else { lamp };
        world.add_light(Light { source, colour: Vec3::ONE }).unwrap();

        let camera = pose(0.0, 0.0, 5.0, 0.0, 0.0);
        assert!(render(&world, camera, lit()).count(0) > 200, "seed {seed} has no shadows to speak of");
        assert_eq!(wrong_pixels(&world, camera, Settings::default()), 0, "seed {seed}");
    }
}

#[test]
fn a_moving_object_is_not_lit_through_a_wall() {
    let brightness = |gap: f64| {
        let world = level(&format!(
            "ambient = '#000000'\n[[room]]\nname = 'a'\nrect = [0, -2, 4, 2]\n[[room]]\nname = 'b'\nrect = [-4, -2, {gap}, 2]
            [[light]]\nat = [2, 1.5, 0]\n[[object]]\nshape = 'box'\nat = [-2, 1, 0]\nspin = [0, 1, 0]"
        ));
        render(&world, pose(-0.5, 1.5, 0.0, 90.0, 0.0), lit()).centre() & 255
    };
    assert!(brightness(0.0) > 30 && brightness(-0.2) == 0);
}

fn before_blue(material: Material) -> World {
    let mut scene = Scene::default();
    let texture = scene.add_texture(Texture::from_fn("", 2, 1, |x, _| 0xff00_0000 | [RED, GREEN][x]));
    let (blue, own) = (
        colour(&mut scene, BLUE),
        scene.add_material(Material { texture: Some(texture), shading: Shading::Unlit, ..material }),
    );
    place(&mut scene, square(9.0, blue), -9.0 * DVec3::Z);
    let mut pane = square(9.0, own);
    pane.change_vertices(|vertex| vertex.uv = Vec2::new(0.25, 0.5));
    place(&mut scene, pane, -4.0 * DVec3::Z);
    compile(scene)
}

#[test]
fn a_texture_flows_flickers_and_adds_its_light() {
    for engine in Engine::ALL {
        let centre = |world: &World, time| {
            render(world, pose(0.0, 0.0, 0.0, 0.0, 0.0), Settings { time, engine, ..plain() }).centre()
        };
        let flowing = before_blue(Material { flow: Vec2::new(0.5, 0.0), ..Material::default() });
        assert_eq!([0.0, 1.0, 2.0, 1e6 + 1.0].map(|time| centre(&flowing, time)), [RED, GREEN, RED, GREEN]);
        assert_near(
            centre(&before_blue(Material { alpha: Alpha::Add, opacity: 0.5, ..Material::default() }), 0.0),
            0x80_00ff,
        );

        let flickering = before_blue(Material { flicker: 0.5, ..Material::default() });
        let reds: Vec<u32> = (0..30).map(|step| centre(&flickering, 0.1 * f64::from(step)) >> 16).collect();
        assert!(
            reds.iter().all(|&red| red >= 127)
                && reds.iter().any(|&red| red < 160)
                && reds.iter().any(|&red| red > 220)
        );
    }
}

#[test]
fn fog_leaves_half_of_a_colour_at_its_distance_on_large_faces_and_small() {
    for (engine, side) in [(Engine::Fast, 40.0), (Engine::Fast, 0.6), (Engine::Textbook, 40.0)] {
        let world = level(&format!(
            "fog = {{ colour = '#0000ff', distance = 10 }}\nmaterials.m = {{ colour = '#ff0000', glow = true }}
            [[object]]\nshape = 'card'\nsize = [{side}, {side}, 0]\nmaterial = 'm'\nspin = [0, 0, 1]"
        ));
        let centre =
            |light| render(&world, pose(0.0, 0.0, 10.0, 0.0, 0.0), Settings { light, engine, ..plain() }).centre();
        assert!(apart(centre(true), 0x80_0080) <= 2 && centre(false) == RED, "{:06x}", centre(true));
    }
}
