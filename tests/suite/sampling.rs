//! Antialiasing and texture filtering.

use farside::glam::{DQuat, DVec3, Vec2, Vec3, dvec3};
use farside::scene::{Alpha, Material, Motion, Object, Texture, Transform, shapes};
use farside::{Filter, Scene, Settings, World};

use crate::common::*;
use crate::painting::poster;

fn smooth() -> Settings {
    Settings { light: false, background: Some(0), ..Settings::default() }
}

fn facing(world: &World, settings: Settings, side: usize) -> Picture {
    render_sized(world, pose(0.0, 0.0, 0.0, 0.0, 0.0), settings, [side; 2]).0
}

fn mean_blue(pixels: &[u32]) -> f64 {
    pixels.iter().map(|pixel| f64::from(pixel & 255)).sum::<f64>() / pixels.len() as f64
}

#[test]
fn an_edge_and_a_crossing_get_their_share_of_a_pixel() {
    for (motion, samples) in [(Motion::Fixed, 4), (Motion::Held, 4), (Motion::Held, 8)] {
        let mut scene = Scene::default();
        let (white, blue) = (colour(&mut scene, WHITE), colour(&mut scene, BLUE));
        // In a frame of 8 a pixel is a quarter across. The white ends a quarter into one, and they cross mid-way in
        // another.
        scene.add_object(
            square(9.0, white),
            Object { transform: Transform::at(dvec3(-8.4375, 0.0, -1.0)), ..Object::default() },
        );
        let rotation = DQuat::from_rotation_y(0.3);
        let transform = Transform { rotation, ..Transform::at(dvec3(-0.375, 0.0, -1.0)) };
        scene.add_object(square(0.7, blue), Object { transform, motion, ..Object::default() });
        let picture = facing(&compile(scene), Settings { samples, ..smooth() }, 8);
        for (x, expected) in [(1, BLUE), (2, 0x80_80ff), (3, WHITE), (6, 0x40_4040), (7, 0)] {
            assert_near(picture.at(x, 4), expected);
        }
    }
}

#[test]
fn there_is_no_seam_where_glass_was_cut_or_two_of_its_faces_meet() {
    for motion in [Motion::Fixed, Motion::Held] {
        let mut scene = Scene::default();
        let glass = scene.add_material(Material { alpha: Alpha::Blend, opacity: 0.5, ..Material::plain(Vec3::Z) });
        scene.add_object(shapes::sphere(1.0, 90, glass), Object { motion, ..Object::default() });
        let world = compile(scene);
        for z in [1.1, 8.0] {
            let camera = farside::Camera { fov: 4.0_f64.max(60.0 - 10.0 * z), ..pose(0.0, 0.0, z, 0.0, 0.0) };
            let picture = render(&world, camera, smooth());
            assert_near(picture.centre(), 0x80);
            assert_eq!(picture.count(picture.centre()), picture.pixels.len());
        }
    }
}

#[test]
fn a_distant_fence_keeps_its_share_of_the_picture() {
    let wires = Texture::from_fn("fence", 16, 16, |x, y| if x < 2 || y < 2 { u32::MAX } else { 0 });
    let fence =
        poster(wires, Material { alpha: Alpha::Cutout(0.5), ..Material::default() }, Vec2::ZERO, Vec2::splat(83.3));
    for settings in [smooth(), Settings { background: Some(0), ..plain() }] {
        let share = mean_blue(&facing(&fence, settings, 64).pixels) / 255.0;
        assert!((share - 60.0 / 256.0).abs() < 0.03, "{share}");
    }
}

#[test]
fn many_faint_panes_add_up_to_their_own_colour() {
    for motion in [Motion::Fixed, Motion::Held] {
        let mut scene = Scene::default();
        let faint = scene.add_material(Material {
            alpha: Alpha::Blend,
            opacity: 0.01,
            ..Material::plain(Texture::colour(0xff_8020))
        });
        for pane in 0..800 {
            let transform = Transform::at(DVec3::Z * (-1.0 - f64::from(pane) * 1e-3));
            scene.add_object(square(9.0, faint), Object { transform, motion: motion.clone(), ..Object::default() });
        }
        assert_near(facing(&compile(scene), Settings { background: Some(BLUE), ..smooth() }, 20).centre(), 0xff_8020);
    }
}

/// The view along a floor, as wide as it is tall.
fn floor(texture: Texture, filter: Filter) -> Picture {
    let mut scene = Scene::default();
    let texture = Some(scene.add_texture(texture));
    let material = scene.add_material(Material { texture, ..Material::default() });
    let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, z)| dvec3(x, 0.0, z) * 1e3);
    place(&mut scene, shapes::flat(&corners, material), -DVec3::Y);
    facing(&compile(scene), Settings { filter, ..smooth() }, 256)
}

#[test]
fn stripes_that_run_away_from_the_eye_stay_sharp_and_those_across_do_not_shimmer() {
    let stripes = |along: bool| {
        Texture::from_fn("", 64, 64, |x, y| [0xff00_0000, u32::MAX][if along { x / 32 } else { y / 4 % 2 }])
    };
    let contrast = |pixels: &mut dyn Iterator<Item = u32>| {
        let blues: Vec<u32> = pixels.map(|pixel| pixel & 255).collect();
        blues.iter().max().unwrap() - blues.iter().min().unwrap()
    };
    // In this row a stripe is five pixels wide, and a pixel is a metre and more deep.
    let across = |filter| contrast(&mut floor(stripes(true), filter).pixels[138 * 256..][112..144].iter().copied());
    assert!(across(Filter::Anisotropic) > 200 && across(Filter::Bilinear) < 50);
    let picture = floor(stripes(false), Filter::Anisotropic);
    assert!(contrast(&mut (132..150).map(|y| picture.at(128, y))) < 40);
}

#[test]
fn crisp_texels_stay_squares_from_close_by_and_others_run_together() {
    let flat_pixels = |is_crisp| {
        let texture = Texture::from_fn("", 2, 1, |x, _| [RED, BLUE][x]);
        let picture =
            facing(&poster(texture, Material { is_crisp, ..Material::default() }, Vec2::ZERO, Vec2::ONE), smooth(), 64);
        picture.pixels.iter().filter(|&&pixel| apart(pixel, RED).min(apart(pixel, BLUE)) < 6).count()
    };
    assert!(flat_pixels(true) >= 60 * 64 && flat_pixels(false) <= 4 * 64);
}
