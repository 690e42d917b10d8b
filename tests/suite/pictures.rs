//! Reference pictures: one for each shading path, view and format.
//!
//! `FARSIDE_REFRESH=1 cargo test pictures` writes them again. A picture that has changed is left in
//! `target/tmp/pictures`, between the stored one and their difference.

use std::path::Path;

use farside::glam::{DQuat, DVec3, Vec3, dvec3};
use farside::scene::{Alpha, Material, Object, Texture, TextureId, Transform, Wrap, shapes};
use farside::teach::{Lesson, Stereo, View};
use farside::{Camera, Filter, Scene, Settings, Splits, World};
use image::{Rgb, RgbImage};

use crate::common::*;

/// Sines differ in their last digit from one system to another, which can move a few pixels across an edge.
const STRAY_PIXELS: usize = 12;
const ROUNDING: u8 = 1;

fn to_image(picture: &Picture) -> RgbImage {
    let height = picture.pixels.len() / picture.width;
    RgbImage::from_fn(picture.width as u32, height as u32, |x, y| {
        let [_, red, green, blue] = picture.at(x as usize, y as usize).to_be_bytes();
        Rgb([red, green, blue])
    })
}

/// What is wrong with a picture, if it is not as stored.
fn fault(name: &str, picture: &Picture) -> Option<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/pictures/{name}.png"));
    let found = to_image(picture);
    assert!(picture.count(picture.at(0, 0)) < picture.pixels.len(), "{name} is blank");
    if std::env::var_os("FARSIDE_REFRESH").is_some() {
        found.save(&path).unwrap();
    }
    let stored = image::open(&path).unwrap().into_rgb8();
    let differs = |x, y| (0..3).any(|channel| stored[(x, y)][channel].abs_diff(found[(x, y)][channel]) > ROUNDING);
    let count = found.enumerate_pixels().filter(|&(x, y, _)| differs(x, y)).count();
    if count <= STRAY_PIXELS {
        return None;
    }
    let width = found.width();
    let sheet = RgbImage::from_fn(3 * width, found.height(), |x, y| match x / width {
        0 => stored[(x, y)],
        1 => found[(x % width, y)],
        _ => Rgb([255 * u8::from(differs(x % width, y)); 3]),
    });
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures");
    std::fs::create_dir_all(&folder).unwrap();
    let path = folder.join(format!("{name}.png"));
    sheet.save(&path).unwrap();
    Some(format!("{count} pixels differ: see {}", path.display()))
}

#[track_caller]
fn assert_as_stored(pictures: impl IntoIterator<Item = (String, Picture)>) {
    let faults: Vec<String> = pictures.into_iter().filter_map(|(name, picture)| fault(&name, &picture)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A box and a ball of one material on a slanted floor. The material may use texture 0, a chequer with holes.
fn still_life(material: Material, colour: fn(DVec3) -> Vec3) -> World {
    let mut scene = Scene::default();
    let texel = |x: usize, y: usize| [0xffe0_8030, 0x0030_60e0, 0xfff0_f0f0][(x / 4 + y / 4) % 3];
    let chequer = scene.add_texture(Texture::from_fn("chequer", 24, 24, texel));
    let floor = scene.add_material(Material { texture: Some(chequer), ..Material::plain(Vec3::splat(0.6)) });
    place(&mut scene, shapes::cuboid(dvec3(40.0, 1.0, 40.0), floor), -1.3 * DVec3::Y);
    let material = scene.add_material(material);
    for (mut mesh, x) in [(shapes::cuboid(DVec3::splat(1.4), material), -1.1), (shapes::sphere(0.9, 40, material), 1.1)]
    {
        mesh.change_vertices(|vertex| vertex.colour = colour(vertex.position));
        let transform = Transform { rotation: DQuat::from_rotation_y(0.5), ..Transform::at(DVec3::X * x) };
        scene.add_object(mesh, Object { transform, ..Object::default() });
    }
    compile(scene)
}

#[test]
fn each_shading_path() {
    let white = |_| Vec3::ONE;
    let textured = Material { texture: Some(TextureId::new(0)), ..Material::default() };
    let usual = Settings::default();
    let still_lives = [
        ("flat", still_life(Material::plain(Vec3::new(0.9, 0.3, 0.2)), white), usual),
        ("grey", still_life(textured.clone(), |at| Vec3::splat(0.5 + 0.5 * at.y as f32)), plain()),
        ("coloured", still_life(Material::default(), |at| 0.5 + 0.5 * at.as_vec3()), plain()),
        ("nearest", still_life(textured.clone(), white), Settings { filter: Filter::Nearest, ..usual }),
        ("bilinear", still_life(textured.clone(), white), Settings { filter: Filter::Bilinear, ..usual }),
        ("anisotropic", still_life(textured.clone(), white), usual),
        ("crisp", still_life(Material { is_crisp: true, ..textured.clone() }, white), usual),
        ("textbook", still_life(textured.clone(), white), Settings { engine: farside::Engine::Textbook, ..usual }),
        ("wrapped", still_life(Material { wrap: [Wrap::Mirror, Wrap::Clamp], ..textured.clone() }, white), usual),
        (
            "cutout",
            still_life(Material { alpha: Alpha::Cutout(0.5), two_sided: true, ..textured.clone() }, white),
            usual,
        ),
        (
            "glass",
            still_life(Material { alpha: Alpha::Blend, opacity: 0.6, two_sided: true, ..textured }, white),
            usual,
        ),
    ];
    let camera = pose(0.0, 1.0, 2.8, 0.0, -18.0);
    let still_lives = still_lives.map(|(name, world, settings)| (name, render(&world, camera, settings)));

    let (showcase, windmill) = (built_in("showcase"), built_in("windmill"));
    let from = |world: &World, name: &str| {
        let named = world.cameras().iter().find(|named| named.name == name).unwrap();
        render(world, named.camera, usual)
    };
    let levels = [
        ("baked", from(&showcase, "hall")),
        ("sky", from(&showcase, "courtyard")),
        ("physical", render(&crate::materials::gallery(), pose(0.0, 1.2, 3.6, 0.0, -15.0), usual)),
        ("palette", from(&windmill, "camera 1")),
    ];
    assert_as_stored(still_lives.into_iter().chain(levels).map(|(name, picture)| (format!("shading-{name}"), picture)));
}

#[test]
fn each_view() {
    let world = built_in("three-rooms");
    let camera: Camera = pose(-7.0, 1.55, 0.6, -84.0, 0.0);
    let usual = Lesson::default();
    let others = [
        ("frozen", Lesson { frozen: Some(pose(-7.0, 1.55, 0.6, -10.0, 0.0)), ..usual }),
        ("slowly", Lesson { progress: Some(0.5), ..usual }),
        ("wipe", Lesson { wipe: Some((Splits::Off, 0.3)), errors: true, ..usual }),
        ("side-by-side", Lesson { stereo: Some((Stereo::SideBySide, 0.2)), ..usual }),
        ("red-cyan", Lesson { stereo: Some((Stereo::RedCyan, 0.2)), ..usual }),
    ];
    let lessons = View::ALL.map(|view| (view.name(), Lesson { view, ..usual })).into_iter().chain(others);
    assert_as_stored(lessons.map(|(name, lesson)| (format!("view-{name}"), teach(&world, camera, lesson).0)));
}

#[test]
fn each_format() {
    let folder = crate::hardening::folder_of_parts();
    let levels = crate::hardening::samples().into_iter().filter(|(name, _)| *name != "a.csv");
    assert_as_stored(levels.map(|(name, bytes)| {
        let mut scene = folder.load(name, bytes).unwrap();
        scene.set_two_sided(true);
        let world = compile(scene);
        (name.replace("a.", "format-"), render(&world, world.opening_view(1.6, 0.0), Settings::default()))
    }));
}
