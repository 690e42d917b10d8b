//! What pixels get: conventions, textures, light and glass, and the same bytes by every route.

use farside::glam::{DQuat, DVec2, DVec3, Vec2, Vec3, dvec2, dvec3, vec2};
use farside::scene::{Alpha, Material, Mesh, Sky, Texture, Vertex, Wrap, shapes};
use farside::teach::{Lesson, Stereo};
use farside::{Camera, Filter, InstructionSet, Renderer, Scene, Settings, Splits, World};
use fastrand::Rng;

use crate::common::*;

/// A textured square that exactly fills the view of [`facing`], with coordinates from `from` to `to`.
pub fn poster(texture: Texture, material: Material, from: Vec2, to: Vec2) -> World {
    let mut scene = Scene::default();
    let texture = Some(scene.add_texture(texture));
    let (material, mut mesh) = (scene.add_material(Material { texture, ..material }), Mesh::default());
    let corner = |(x, y): (f32, f32)| {
        Vertex::at(dvec3((2.0 * x - 1.0).into(), (1.0 - 2.0 * y).into(), -1.0)).with_uv(from + (to - from) * vec2(x, y))
    };
    mesh.push([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)].map(corner), material);
    place(&mut scene, mesh, DVec3::ZERO);
    compile(scene)
}

fn facing(world: &World, filter: Filter, side: usize) -> Picture {
    render_sized(world, pose(0.0, 0.0, 0.0, 0.0, 0.0), Settings { filter, ..plain() }, [side; 2]).0
}

fn row(texels: &[u32]) -> Texture {
    Texture::from_fn("row", texels.len(), 1, |x, _| texels[x])
}

#[test]
fn yaw_turns_left_pitch_looks_up_and_the_field_of_view_is_horizontal() {
    let mut scene = Scene::default();
    for (pixel, at) in [(RED, -DVec3::Z), (GREEN, -DVec3::X), (BLUE, DVec3::Y)] {
        let material = colour(&mut scene, pixel);
        place(&mut scene, shapes::cuboid(DVec3::splat(2.0), material), at * 5.0);
    }
    let world = compile(scene);
    assert_eq!(
        [(0.0, 0.0), (90.0, 0.0), (0.0, 90.0)].map(|(yaw, pitch)| render(
            &world,
            pose(0.0, 0.0, 0.0, yaw, pitch),
            plain()
        )
        .centre()),
        [RED, GREEN, BLUE]
    );
    assert_eq!(render_sized(&world, pose(0.0, 0.0, 0.0, 0.0, 0.0), plain(), [80, 30]).0.count(RED), 20 * 20);
}

#[test]
fn a_texture_of_any_size_is_shown_texel_for_pixel_by_both_filters() {
    for side in [1, 7, 64, 102] {
        let mut random = Rng::with_seed(8);
        let texture = Texture::from_fn("noise", side, side, |_, _| random.u32(..) | 0xff00_0000);
        let world = poster(texture.clone(), Material::default(), Vec2::splat(-3.0), Vec2::splat(-2.0));
        assert!(
            facing(&world, Filter::Nearest, side)
                .pixels
                .into_iter()
                .eq(texture.texels.iter().map(|texel| texel & WHITE))
        );
        let blurred = facing(&world, Filter::Bilinear, side).pixels.into_iter().zip(&texture.texels);
        assert!(
            blurred
                .map(|(pixel, &texel)| (Texture::colour(pixel) - Texture::colour(texel)).abs().max_element())
                .all(|off| off < 0.02)
        );
    }
}

#[test]
fn textures_repeat_mirror_and_clamp() {
    for (wrap, expected) in [
        (Wrap::Repeat, [RED, BLUE, RED, BLUE, RED, BLUE]),
        (Wrap::Mirror, [BLUE, RED, RED, BLUE, BLUE, RED]),
        (Wrap::Clamp, [RED, RED, RED, BLUE, BLUE, BLUE]),
    ] {
        let world = poster(
            row(&[RED, BLUE]),
            Material { wrap: [wrap; 2], ..Material::default() },
            Vec2::splat(-1.0),
            Vec2::splat(2.0),
        );
        assert_eq!(facing(&world, Filter::Nearest, 6).pixels[..6], expected);
        facing(&world, Filter::Bilinear, 6)
            .pixels
            .into_iter()
            .zip(expected)
            .for_each(|(pixel, expected)| assert_near(pixel, expected));
    }
}

#[test]
fn bilinear_mixes_neighbours_and_a_distant_texture_is_its_mean() {
    let between = poster(row(&[0, WHITE]), Material::default(), Vec2::splat(0.25), Vec2::splat(0.75));
    facing(&between, Filter::Bilinear, 2)
        .pixels
        .into_iter()
        .zip([0x404040, 0xbfbfbf])
        .for_each(|(pixel, expected)| assert_near(pixel, expected));
    let distant = poster(
        Texture::from_fn("chequer", 16, 16, |x, y| if (x + y) % 2 == 0 { u32::MAX } else { 0xff00_0000 }),
        Material::default(),
        Vec2::ZERO,
        Vec2::splat(9.3),
    );
    facing(&distant, Filter::Nearest, 33).pixels.into_iter().for_each(|pixel| assert_near(pixel, 0x808080));
}

#[test]
fn unlit_colour_is_texture_times_vertex_times_material() {
    let mut scene = Scene::default();
    let texture = Some(scene.add_texture(row(&[0xffc8_c8c8])));
    let material = scene.add_material(Material { texture, ..Material::plain(Vec3::new(1.0, 0.5, 0.5)) });
    let mut mesh = square(2.0, material);
    mesh.change_vertices(|corner| corner.colour = Vec3::new(0.5 + 0.25 * corner.position.x as f32, 1.0, 0.5));
    place(&mut scene, mesh, -DVec3::Z);
    let picture = facing(&compile(scene), Filter::Nearest, 5);
    [(0, 0x3c6432), (2, 0x646432), (4, 0x8c6432)]
        .into_iter()
        .for_each(|(x, expected)| assert_near(picture.at(x, 2), expected));
}

#[test]
fn a_huge_floor_with_corners_behind_the_eye_meets_the_horizon_in_true_perspective() {
    let mut scene = Scene::default();
    let texture = Some(scene.add_texture(Texture::from_fn("stripes", 1, 2, |_, y| [RED, BLUE][y])));
    let material = scene.add_material(Material { texture, ..Material::default() });
    place(
        &mut scene,
        shapes::flat(
            &[(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, z)| dvec3(x, 0.0, z) * 1e5),
            material,
        ),
        DVec3::ZERO,
    );
    let picture = render_sized(&compile(scene), pose(30_000.0, 1.0, 20_000.0, 0.0, 0.0), plain(), [200, 200]).0;
    assert_eq!(picture.count(VOID), 200 * 100);
    for y in 125..200 {
        let z = -100.0 / (y as f64 - 99.5);
        assert_eq!(picture.at(100, y), if z.rem_euclid(1.0) < 0.5 { RED } else { BLUE }, "row {y}");
    }
}

/// Where the ray through a point of the screen meets a square of side 2, from 0 to 1 across it.
fn on_square(turn: DQuat, centre: DVec3, pixel: DVec2, size: DVec2) -> Option<DVec2> {
    let offset = pixel - 0.5 * size;
    let (eye, ray) = (turn.inverse() * -centre, turn.inverse() * dvec3(offset.x, -offset.y, -0.5 * size.x));
    let point = (eye - ray * eye.z / ray.z).truncate();
    (eye.z * ray.z < 0.0 && point.abs().max_element() < 1.0).then_some(0.5 * point + 0.5)
}

#[test]
fn texels_and_shades_are_within_a_third_of_a_pixel_of_true_perspective() {
    let (mut random, size, mut checked) = (Rng::with_seed(5), [480, 300], 0);
    for case in 0..60 {
        // Each texel's colour is its own place. Without a texture, the corners' colours give that place.
        let (side, is_textured) = ([32, 100, 256, 256][case % 4], case % 4 < 3);
        let mut scene = Scene::default();
        let places = Texture::from_fn("places", side, side, |x, y| (x << 16 | y << 8) as u32);
        let texture = is_textured.then(|| scene.add_texture(places));
        let mut mesh = square(1.0, scene.add_material(Material { texture, two_sided: true, ..Material::default() }));
        let (turn, centre) = (random_rotation(&mut random), random_point(&mut random, 0.4) - 0.45 * DVec3::Z);
        mesh.change_vertices(|corner| {
            corner.uv = 0.5 * corner.position.truncate().as_vec2() + 0.5;
            corner.colour = if is_textured { Vec3::ONE } else { corner.uv.extend(0.0) };
            corner.position = turn * corner.position + centre;
        });
        place(&mut scene, mesh, DVec3::ZERO);
        let picture = render_sized(&compile(scene), pose(0.0, 0.0, 0.0, 0.0, 0.0), plain(), size).0;

        for (x, y) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))) {
            let near = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|way| {
                let pixel = dvec2(x as f64, y as f64) + 0.5 + DVec2::from(way) / 3.0;
                let place = on_square(turn, centre, pixel, dvec2(size[0] as f64, size[1] as f64))?;
                Some(if is_textured { place * side as f64 } else { place * 255.0 + 0.5 })
            });
            let [Some(a), Some(b), Some(c), Some(d)] = near else { continue };
            let (least, most) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
            // Farther off, a coarser mip level may be shown.
            if !is_textured || (most - least).max_element() < 0.3 {
                let shown = (Texture::colour(picture.at(x, y)) * 255.0).round().truncate().as_dvec2();
                let slack = if is_textured { 0.0 } else { 0.05 };
                let is_within = shown.cmpge((least - slack).floor()) & shown.cmple(most + slack);
                assert!(is_within.all(), "case {case} at {x},{y}: {shown} is not from {least} to {most}");
                checked += 1;
            }
        }
    }
    assert!(checked > 2_000_000, "{checked}");
}

#[test]
fn glass_mixes_in_order_and_a_cutout_has_holes() {
    let mut scene = Scene::default();
    for (z, colour, alpha) in
        [(-1.0, Vec3::X, Alpha::Blend), (-3.0, Vec3::Z, Alpha::Opaque), (-2.0, Vec3::Y, Alpha::Blend)]
    {
        let material = scene.add_material(Material { alpha, opacity: 0.5, ..Material::plain(colour) });
        place(&mut scene, square(9.0, material), DVec3::Z * z);
    }
    assert_near(facing(&compile(scene), Filter::Nearest, 3).centre(), 0x804040);
    let grate = poster(
        row(&[0x7fff_0000, 0x81ff_0000]),
        Material { alpha: Alpha::Cutout(0.5), ..Material::default() },
        Vec2::ZERO,
        Vec2::ONE,
    );
    assert_eq!(facing(&grate, Filter::Nearest, 2).pixels[..2], [VOID, RED]);
}

#[test]
fn the_sky_is_a_panorama_that_turns_with_the_view() {
    let mut scene = Scene::default();
    let texture =
        scene.add_texture(Texture::from_fn("quarters", 4, 2, |x, y| [[RED, GREEN, BLUE, WHITE], [0; 4]][y][x]));
    let world = compile(Scene { sky: Some(Sky { texture, repeats: 1.0, span: [1.0, -1.0] }), ..scene });
    let seen =
        |yaw, pitch| render(&world, pose(0.0, 0.0, 0.0, yaw, pitch), Settings { background: None, ..plain() }).centre();
    assert_eq!([-1.0, -91.0, 179.0, 1.0].map(|yaw| seen(yaw, 1.0)), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(seen(-1.0, -1.0), 0);
}

#[test]
fn degenerate_polygons_paint_nothing_and_lines_are_one_pixel_wide_and_dots_two() {
    let mut scene = Scene::default();
    let (red, green, mut mesh) = (colour(&mut scene, RED), colour(&mut scene, GREEN), Mesh::default());
    let (a, b) = (dvec3(-0.5, 0.1, -1.0), dvec3(0.5, 0.3, -1.0));
    for corners in [&[a, a, a][..], &[a, b, a], &[a, a.midpoint(b), b], &[a, a, b, b], &[DVec3::ZERO, a, b]] {
        mesh.push(corners.iter().copied().map(Vertex::at), red);
    }
    mesh.push([a, b].map(Vertex::at), green);
    mesh.push([Vertex::at(dvec3(0.0, -0.5, -1.0))], green);
    place(&mut scene, mesh, DVec3::ZERO);
    scene.set_two_sided(true);
    let picture = facing(&compile(scene), Filter::Nearest, 100);
    assert_eq!([RED, GREEN].map(|pixel| picture.count(pixel)), [0, 50 + 4]);
}

#[test]
fn every_pixel_is_painted_once_at_any_size() {
    let world = built_in("maze:9");
    for size in [[1, 1], [661, 348], [1, 50], [50, 1], [33, 9], [2100, 3]] {
        let (picture, stats) = render_sized(&world, world.cameras()[0].camera, plain(), size);
        assert!(picture.pixels.iter().all(|&pixel| pixel <= WHITE && pixel != VOID), "{size:?}");
        assert_eq!(stats.overdraw, 1.0, "{size:?}");
    }
}

#[test]
fn bad_arguments_are_errors() {
    let (world, camera) = (built_in("planks"), pose(0.0, 0.0, 5.0, 0.0, 0.0));
    let attempt = |camera: Camera, time, pixels: usize, width| {
        Renderer::new().render(&world, &camera, &Settings { time, ..plain() }, &mut vec![0; pixels], width)
    };
    assert!(attempt(camera, 0.0, 6, 3).is_ok());
    for (camera, time, pixels, width) in [
        (camera, 0.0, 7, 3),
        (camera, 0.0, 0, 0),
        (camera, 0.0, 9000, 9000),
        (camera, f64::NAN, 6, 3),
        (Camera { fov: 180.0, ..camera }, 0.0, 6, 3),
        (pose(f64::INFINITY, 0.0, 0.0, 0.0, 0.0), 0.0, 6, 3),
    ] {
        assert!(attempt(camera, time, pixels, width).is_err());
    }
}

#[test]
fn the_picture_is_the_same_for_any_threads_instructions_and_trimming() {
    let pools = [1, 2, 23].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for world in [
        built_in("showcase"),
        built_in("maze:30"),
        built_in("windmill"),
        crate::orders::tangle(1),
        crate::heavy::thicket(1),
        crate::materials::gallery(),
    ] {
        for (index, (time, pose)) in world.wander(3, 1.5, 9).0.frames.into_iter().enumerate() {
            let settings = Settings {
                time,
                filter: Filter::ALL[index % 3],
                samples: Settings::SAMPLES[index % 4],
                splits: Splits::ALL[2 - index / 2 % 3],
                ..Settings::default()
            };
            let expected = render_sized(&world, pose.into(), Settings { trim: false, ..settings }, [331, 203]).0;
            for (turn, instructions) in
                InstructionSet::available().into_iter().chain([InstructionSet::default(); 2]).enumerate()
            {
                let (mut renderer, mut pixels) = (Renderer::with_instructions(instructions), vec![0; 331 * 203]);
                pools[turn % 3].install(|| renderer.render(&world, &pose.into(), &settings, &mut pixels, 331)).unwrap();
                assert!(pixels == expected.pixels, "{} from {pose}", instructions.name());
            }
        }
    }
}

#[test]
fn slow_painting_goes_from_far_to_near_and_frozen_culling_leaves_the_rest_out() {
    let (world, ahead) =
        (compile(rooms(&[[-2.0, 0.0, 2.0, 4.0], [-1.0, -4.0, 1.0, 0.0]])), pose(0.0, 1.5, 3.0, 0.0, 0.0));
    let mut cards = Scene::default();
    for (pixel, z) in [(RED, 1.0), (BLUE, -2.0)] {
        let material = colour(&mut cards, pixel);
        place(&mut cards, square(z * z, material), DVec3::Z * z);
    }
    let cards = compile(cards);
    let so_far = |share| {
        teach(&cards, pose(0.0, 0.0, 3.0, 0.0, 0.0), Lesson { progress: Some(share), ..Lesson::default() }).0.centre()
    };
    assert_eq!([0.0, 0.5, 1.0].map(so_far), [VOID, BLUE, RED]);
    let frozen = Some(pose(0.0, 1.5, 3.0, 180.0, 0.0));
    assert_eq!(teach(&world, ahead, Lesson { frozen, ..Lesson::default() }).0.centre(), VOID);
}

#[test]
fn a_wipe_counts_both_orders_and_stereo_gives_each_eye_its_own_view() {
    let world = built_in("planks");
    let camera = world.cameras()[0].camera;
    let wrong =
        teach(&world, camera, Lesson { wipe: Some((Splits::Off, 0.5)), errors: true, ..Lesson::default() }).1.wrong;
    assert_eq!(wrong, [Some(0), Some(wrong_pixels(&world, camera, in_order(Splits::Off)))]);
    // The planks are nearer than where the eyes meet, so the left eye sees them further right.
    let pair = teach(&world, camera, Lesson { stereo: Some((Stereo::SideBySide, 1.0)), ..Lesson::default() }).0;
    let first = |from: usize| (0..80).find(|x| (0..SIZE[1]).any(|y| pair.at(from + x, y) != VOID)).unwrap();
    assert!(first(0) > first(81) + 2);
}
