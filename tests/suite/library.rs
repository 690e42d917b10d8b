//! What a small game needs: changing the world between frames, rays, memory for files, and errors to act on.

use std::error::Error as _;

use farside::glam::{DVec3, Vec3, dvec3};
use farside::scene::{Light, Object, Source, Transform, shapes};
use farside::{ErrorKind, LoadOptions, Renderer, Scene, Settings, Steering, Walker};

use crate::common::*;

#[test]
fn objects_are_added_moved_hidden_and_removed_between_frames() {
    let mut scene = rooms(&[[-4.0, -4.0, 4.0, 4.0]]);
    let green = colour(&mut scene, GREEN);
    let (mut world, camera) = (compile(scene), pose(0.0, 1.5, 3.0, 0.0, 0.0));
    let mesh = world.add_mesh(shapes::cuboid(DVec3::ONE, green)).unwrap();
    let carrier =
        world.add_object(Object { transform: Transform::at(dvec3(0.0, 1.5, 0.0)), ..Object::default() }).unwrap();
    let cube = world.add_object(Object { parent: Some(carrier), ..Object::of(mesh) }).unwrap();
    let centre = |world: &farside::World| {
        let picked = world.pick(&camera, SIZE, [80, 48], 0.0).unwrap();
        (render(world, camera, plain()).centre(), picked.object, (picked.distance * 1e6).round() / 1e6, picked.normal)
    };
    let wall = (RED, None, 7.0, DVec3::Z);
    assert_eq!(centre(&world), (GREEN, Some(cube), 2.5, DVec3::Z));
    world.move_object(carrier, Transform::at(dvec3(0.0, 1.5, -4.0))).unwrap();
    assert_eq!(centre(&world), (GREEN, Some(cube), 6.5, DVec3::Z));
    world.set_hidden(carrier, true).unwrap();
    assert_eq!(centre(&world), wall);
    world.set_hidden(carrier, false).unwrap();
    assert_eq!(centre(&world).0, GREEN);
    world.remove_object(carrier).unwrap();
    assert_eq!(centre(&world), wall);
    assert_eq!(world.set_hidden(cube, true).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn an_added_light_shines_over_baked_light_until_it_is_removed() {
    let mut world =
        compile(load("a.toml", "version = 1\nambient = '#303030'\nroom = [{ name = 'a', rect = [-4, -4, 4, 4] }]"));
    let wall = |world: &farside::World| render(world, pose(0.0, 1.5, 0.0, 0.0, 0.0), Settings::default());
    let lamp = |x: f64| Light { source: Source::Lamp { position: dvec3(x, 1.5, -3.5), range: 2.0 }, colour: Vec3::X };
    let before = wall(&world);
    let light = world.add_light(lamp(0.0)).unwrap();
    let lit = wall(&world);
    assert!(
        lit.centre() >> 16 > (before.centre() >> 16) + 80
            && apart(lit.centre() & 0xffff, before.centre() & 0xffff) <= 1
    );
    assert!(apart(lit.at(5, 48), before.at(5, 48)) <= 2, "out of its range");
    world.set_light(light, lamp(3.0)).unwrap();
    assert_near(wall(&world).centre(), before.centre());
    world.remove_light(light).unwrap();
    assert_eq!(wall(&world), before);
}

#[test]
fn the_walker_stops_at_a_wall() {
    let world = compile(rooms(&[[-4.0, -4.0, 4.0, 4.0]]));
    let mut walker = Walker::new(&world, pose(0.0, 1.55, 0.0, 0.0, 0.0), true);
    walker.advance(&world, &Steering { travel: -DVec3::Z, ..Steering::default() }, 5.0, 0.0);
    assert!((-3.9..-3.5).contains(&walker.camera.pose.position.z));
}

#[test]
fn a_model_and_its_parts_are_read_from_memory() {
    let model = "mtllib Parts/a.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nusemtl m\nf 1 2 3";
    let texture = png(&[0xff00_0000 | GREEN]);
    let files =
        [("art/a.obj", model.as_bytes()), ("art/parts/a.mtl", b"newmtl m\nmap_Kd ..\\T.png"), ("art/t.png", &texture)];
    let scene = Scene::from_files("art/a.obj", &files, &LoadOptions::default()).unwrap();
    assert_eq!(render(&compile(scene), pose(0.0, 0.0, 2.0, 0.0, 0.0), plain()).centre(), GREEN);

    let on_disk = Folder::new();
    let named = format!("mtllib {}\nv 0 0 0", on_disk.write("a.mtl", "newmtl m").display());
    assert!(Scene::from_bytes("a.obj", named.as_bytes()).unwrap().warnings[0].starts_with("missing material file"));
}

#[test]
fn a_stride_paints_a_part_of_a_larger_frame_and_nothing_else() {
    let (world, settings) = (built_in("planks"), Settings::default());
    let (camera, mut pixels) = (world.cameras()[0].camera, vec![0xdead_beef; 100 * 60]);
    let part = &mut pixels[10 * 100 + 5..][..39 * 100 + 70];
    Renderer::new().render_with_stride(&world, &camera, &settings, part, 70, 100).unwrap();
    let (whole, alone) = (Picture { pixels, width: 100 }, render_sized(&world, camera, settings, [70, 40]).0);
    assert!((0..70 * 40).all(|at| whole.at(5 + at % 70, 10 + at / 70) == alone.pixels[at]));
    assert_eq!(whole.count(0xdead_beef), 100 * 60 - 70 * 40);
}

#[test]
fn an_error_has_a_kind_and_a_source() {
    let missing = Scene::load(Folder::new().path("gone.obj")).unwrap_err();
    assert!(
        missing.kind() == ErrorKind::NotFound && missing.source().is_some_and(|source| source.is::<std::io::Error>())
    );
    let kind = |name, text: &str| Scene::from_bytes(name, text.as_bytes()).unwrap_err().kind();
    let kinds = [kind("a.obj", "f 1 2 3"), kind("a.fbx", ""), kind("a.obj", "v 1e99 0 0")];
    assert_eq!(kinds, [ErrorKind::Invalid, ErrorKind::Unsupported, ErrorKind::Limit]);
}
