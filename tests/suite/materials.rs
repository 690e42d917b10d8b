//! Linear colours, physical materials and lamps.

use farside::glam::{Affine2, DVec3, Vec2, Vec3, dvec3};
use farside::scene::{
    Alpha, Light, Lighting, Map, Material, Object, Physical, Shading, Source, Texture, Transform, Vertex, shapes,
};
use farside::{Scene, Settings, World};

use crate::common::*;

fn physical(colour: Vec3, physical: Physical) -> Material {
    Material { shading: Shading::Physical(Box::new(physical)), is_linear: true, ..Material::plain(colour) }
}

/// Balls of gold, bumpy plastic, glass and light, under a lamp, on a floor.
pub fn gallery() -> World {
    let mut scene = Scene::default();
    let ripples = scene.add_texture(Texture::from_fn("ripples", 8, 8, |x, _| [0xff40_80e0, 0xffc0_80e0][x / 4]));
    let ripples = Some(Map { uv_transform: Affine2::from_scale(Vec2::splat(3.0)), ..ripples.into() });
    let floor = scene.add_material(Material::plain(Vec3::splat(0.5)));
    place(&mut scene, shapes::cuboid(dvec3(8.0, 1.0, 4.0), floor), -1.1 * DVec3::Y);
    let materials = [
        physical(Vec3::new(1.0, 0.7, 0.2), Physical { metallic: 1.0, roughness: 0.2, ..Physical::default() }),
        physical(Vec3::X * 0.6, Physical { roughness: 0.3, normal_map: ripples, ..Physical::default() }),
        physical(Vec3::new(0.4, 0.9, 0.7), Physical { roughness: 0.1, transmission: 1.0, ..Physical::default() }),
        physical(Vec3::ZERO, Physical { emission: Vec3::new(0.2, 0.5, 3.0), ..Physical::default() }),
    ];
    for (step, material) in (0..).zip(materials) {
        let material = scene.add_material(material);
        place(&mut scene, shapes::sphere(0.65, 32, material), DVec3::X * (1.4 * f64::from(step) - 2.1));
    }
    let source = Source::Lamp { position: dvec3(0.0, 0.3, 1.2), range: 3.0 };
    scene.lighting.lights.push(Light { source, colour: Vec3::new(1.0, 0.6, 0.2) });
    compile(scene)
}

/// The middle of a square that faces the eye, before a blue background.
fn seen(mut scene: Scene, material: Material, light: bool, change: impl FnMut(&mut Vertex)) -> u32 {
    let mut mesh = square(1.0, scene.add_material(material));
    mesh.change_vertices(change);
    scene.add_object(mesh, Object { transform: Transform::at(-2.0 * DVec3::Z), ..Object::default() });
    render(
        &compile(scene),
        pose(0.0, 0.0, 0.0, 0.0, 0.0),
        Settings { light, background: Some(BLUE), ..Settings::default() },
    )
    .centre()
}

fn lit(material: Material) -> u32 {
    seen(Scene::default(), material, true, |_| ())
}

fn channels(pixel: u32) -> [u8; 3] {
    let [_, red, green, blue] = pixel.to_be_bytes();
    [red, green, blue]
}

#[test]
fn linear_colours_are_multiplied_and_mixed_as_light() {
    let linear = |colour| Material { is_linear: true, shading: Shading::Unlit, ..Material::plain(colour) };
    for light in [true, false] {
        assert_near(seen(Scene::default(), linear(Vec3::new(0.5, 0.2, 0.002)), light, |_| ()), 0xbc_7c07);
        let ramp = |vertex: &mut Vertex| vertex.colour = Vec3::splat(0.5 + 0.5 * vertex.position.x as f32);
        assert_near(seen(Scene::default(), linear(Vec3::ONE), light, ramp), 0xbc_bcbc);
        let mut scene = Scene::default();
        let texture = Some(scene.add_texture(Texture::from_fn("", 1, 1, |_, _| 0xff80_8080)));
        assert_near(seen(scene, Material { texture, ..linear(Vec3::splat(0.25)) }, light, |_| ()), 0x42_4242);
    }
}

#[test]
fn vertex_alpha_fades_glass_and_cuts_a_cutout() {
    let red = |alpha| Material { alpha, ..Material::plain(Vec3::X) };
    let ramp = |middle: f32| move |vertex: &mut Vertex| vertex.alpha = middle + 0.2 * vertex.position.x as f32;
    assert_near(seen(Scene::default(), red(Alpha::Blend), false, ramp(0.25)), 0x40_00bf);
    assert_near(seen(Scene::default(), red(Alpha::Blend), false, |vertex| vertex.alpha = 0.25), 0x40_00bf);
    assert_eq!(
        [0.4, 0.6].map(|middle| seen(Scene::default(), red(Alpha::Cutout(0.5)), false, ramp(middle))),
        [BLUE, RED]
    );
}

#[test]
fn matt_paint_is_as_bright_as_a_plain_material_and_metal_takes_its_own_colour() {
    let colour = Vec3::new(0.5, 0.2, 0.1);
    let paint = lit(physical(colour, Physical { reflectance: Vec3::ZERO, ..Physical::default() }));
    assert!(apart(paint, lit(Material { is_linear: true, ..Material::plain(colour) })) < 8);
    let [red, green, blue] =
        channels(lit(physical(Vec3::X, Physical { metallic: 1.0, roughness: 0.3, ..Physical::default() })));
    assert!(red > 100 && green == 0 && blue == 0);
}

#[test]
fn emission_adds_its_own_colour_and_a_strong_one_goes_white() {
    let glow =
        |emission| lit(physical(Vec3::ZERO, Physical { emission, reflectance: Vec3::ZERO, ..Physical::default() }));
    assert_near(glow(Vec3::new(0.5, 0.2, 0.0)), 0xbc_7c00);
    let [red, green, _] = channels(glow(Vec3::X * 30.0));
    assert!(red > 250 && green > 200);
}

#[test]
fn transmission_tints_what_is_behind_it() {
    let glass =
        |colour| channels(lit(physical(colour, Physical { transmission: 1.0, roughness: 0.0, ..Physical::default() })));
    let ([red, _, clear], [_, _, through_yellow]) = (glass(Vec3::ONE), glass(Vec3::new(1.0, 1.0, 0.0)));
    assert!(red < 40 && clear > 240 && through_yellow < 40);
}

#[test]
fn each_map_has_its_own_coordinates_and_transform() {
    let glow = |uses_second_uv, offset: f32| {
        let mut scene = Scene::default();
        let texture = scene.add_texture(Texture::from_fn("", 4, 1, |x, _| [RED, GREEN, BLUE, 0][x]));
        let map = Map { uses_second_uv, uv_transform: Affine2::from_translation(Vec2::X * offset), ..texture.into() };
        let glowing = Physical {
            emission: Vec3::splat(0.5),
            emission_map: Some(map),
            reflectance: Vec3::ZERO,
            ..Physical::default()
        };
        let place = |vertex: &mut Vertex| (vertex.uv, vertex.second_uv) = (Vec2::splat(0.125), Vec2::splat(0.375));
        channels(seen(scene, physical(Vec3::ZERO, glowing), true, place)).map(|channel| channel > 150)
    };
    assert_eq!(
        [glow(false, 0.0), glow(true, 0.0), glow(true, 0.25)],
        [[true, false, false], [false, true, false], [false, false, true]]
    );
}

#[test]
fn a_normal_map_turns_a_surface_towards_the_light_and_occlusion_darkens_it() {
    let brightness = |texel: u32, as_occlusion: bool| {
        let sun = Light { source: Source::Sun { direction: dvec3(1.0, 1.0, 1.0) }, colour: Vec3::splat(0.8) };
        let mut scene =
            Scene { lighting: Lighting { ambient: Vec3::ZERO, lights: vec![sun], baked: false }, ..Scene::default() };
        let map = Some(scene.add_texture(Texture::from_fn("", 1, 1, |_, _| texel)).into());
        let (normal_map, occlusion_map) = if as_occlusion { (None, map) } else { (map, None) };
        channels(seen(
            scene,
            physical(Vec3::ONE, Physical { normal_map, occlusion_map, ..Physical::default() }),
            true,
            |_| (),
        ))[0]
    };
    let [flat, right, left, up, down] =
        [0x80_80ff, 0xc0_80ee, 0x40_80ee, 0x80_c0ee, 0x80_40ee].map(|texel| brightness(texel, false));
    assert!(
        right > flat + 20 && up > flat + 20 && left < flat - 20 && down < flat - 20,
        "{flat} {right} {left} {up} {down}"
    );
    assert!(brightness(0x40_0000, true) < flat - 40);
}

#[test]
fn a_bulb_falls_with_the_square_of_its_distance_and_a_spotlight_keeps_to_its_cone() {
    let under = |distance: f64, cone| {
        let source = Source::Bulb { position: DVec3::Z * (distance - 2.0), range: f64::INFINITY, cone };
        let lighting =
            Lighting { ambient: Vec3::ZERO, lights: vec![Light { source, colour: Vec3::splat(0.5) }], baked: false };
        let matt = physical(Vec3::ONE, Physical { reflectance: Vec3::ZERO, ..Physical::default() });
        seen(Scene { lighting, ..Scene::default() }, matt, true, |_| ())
    };
    assert_near(under(1.0, None), 0xbc_bcbc);
    assert_near(under(2.0, None), 0x63_6363);
    let cone = |axis| Some(farside::scene::Cone { axis, cosines: [0.95, 0.9] });
    assert_eq!([under(1.0, cone(-DVec3::Z)), under(1.0, cone(DVec3::X))], [under(1.0, None), 0]);
}
