//! The textbook renderer is the definition, and the fast one must show the same faces.

use farside::glam::{DVec3, dvec3};
use farside::scene::{Alpha, Keys, Material, Mesh, Motion, Object, Shading, Texture, Transform, Vertex, shapes};
use farside::{Camera, Engine, Pose, Settings, Splits, World};
use fastrand::Rng;

use crate::common::*;

fn textbook(settings: Settings) -> Settings {
    Settings { engine: Engine::Textbook, ..settings }
}

/// Rooms with things in them that cross each other and the walls. Each polygon has a colour of its own.
fn motley(seed: u64) -> World {
    let mut random = Rng::with_seed(seed);
    let mut scene = rooms(&[[-3.0, -3.0, 3.0, 3.0], [3.0, -1.0, 6.0, 1.0], [6.0, -4.0, 9.0, 4.0]]);
    for index in 0..12 {
        let mut shape = match index % 3 {
            0 => shapes::sphere(0.4 + random.f64(), 7, farside::scene::MaterialId::new(0)),
            1 => shapes::cuboid(random_point(&mut random, 0.7) + 0.8, farside::scene::MaterialId::new(0)),
            _ => Mesh::default(),
        };
        (0..5).for_each(|_| {
            shape.push([0; 3].map(|_| Vertex::at(random_point(&mut random, 1.5))), farside::scene::MaterialId::new(0))
        });
        let mut mesh = Mesh::default();
        for (corners, _) in shape.iter() {
            let alpha = if random.u8(0..9) == 0 { Alpha::Blend } else { Alpha::Opaque };
            let own = Material::plain(Texture::colour(random.u32(..)));
            mesh.push(
                corners,
                scene.add_material(Material {
                    alpha,
                    opacity: 0.5,
                    shading: Shading::Unlit,
                    two_sided: random.bool(),
                    ..own
                }),
            );
        }
        let transform = Transform { rotation: random_rotation(&mut random), ..Transform::at(somewhere(&mut random)) };
        let motion =
            if random.bool() { Keys::spinning(random_point(&mut random, 1.0), 30.0).into() } else { Motion::Fixed };
        scene.add_object(mesh, Object { transform, motion, ..Object::default() });
    }
    compile(scene)
}

fn somewhere(random: &mut Rng) -> DVec3 {
    random_point(random, 1.0) * dvec3(5.5, 1.2, 0.9) + dvec3(3.0, 1.5, 0.0)
}

#[test]
fn both_renderers_show_the_same_faces_in_random_scenes() {
    let (mut random, mut colours) = (Rng::with_seed(1), std::collections::HashSet::new());
    for seed in 0..10 {
        let world = motley(seed);
        for (samples, splits) in [(1, Splits::Exact), (4, Splits::Exact), (1, Splits::Exact), (2, Splits::Classic)] {
            let camera: Camera = Pose::looking_at(somewhere(&mut random), somewhere(&mut random)).into();
            let settings = Settings { samples, splits, time: 9.0 * random.f64(), ..plain() };
            let [fast, plain] = [settings, textbook(settings)].map(|settings| render(&world, camera, settings).pixels);
            // A sample may lie within rounding of the line where two faces cross.
            let differ = fast.iter().zip(&plain).filter(|&(&a, &b)| apart(a, b) > 1).count();
            assert!(differ <= 2 * (samples - 1), "scene {seed} from {}: {differ} pixels", camera.pose);
            colours.extend(fast);
        }
    }
    assert!(colours.len() > 2000);
}

#[test]
fn the_textbook_is_exact_and_culls_through_portals() {
    let (world, mut polygons) = (built_in("maze:40"), [0; 2]);
    for (_, pose) in world.wander(5, 1.0, 1).0.frames {
        assert_eq!(wrong_pixels(&world, pose.into(), textbook(plain())), 0, "from {pose}");
        let [on, off] = [true, false]
            .map(|portals| render_sized(&world, pose.into(), textbook(Settings { portals, ..plain() }), SIZE));
        assert_eq!(on.0, off.0);
        polygons = [polygons[0] + on.1.polygons, polygons[1] + off.1.polygons];
    }
    assert!(3 * polygons[0] < polygons[1], "{polygons:?}");
}

#[test]
fn the_textbook_paints_textures_light_maps_and_the_sky_much_as_the_fast_one_does() {
    let world = built_in("showcase");
    for named in world.cameras() {
        // The textbook has no mip maps, so its textures are grainy, and only the mean of a patch can agree.
        let patches = |settings| {
            let pixels = render_sized(&world, named.camera, settings, [160, 96]).0.pixels;
            let image = image::RgbImage::from_fn(160, 96, |x, y| {
                let [_, channels @ ..] = pixels[(y * 160 + x) as usize].to_be_bytes();
                channels.into()
            });
            image::imageops::thumbnail(&image, 20, 12).into_raw()
        };
        let [fast, plain] = [Settings::default(), textbook(Settings::default())].map(patches);
        let mean = fast.iter().zip(&plain).map(|(a, &b)| f64::from(a.abs_diff(b))).sum::<f64>() / fast.len() as f64;
        assert!(mean < 2.5, "{}: {mean}", named.name);
    }
}
