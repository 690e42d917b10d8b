//! OBJ and MTL as tools write them.

use farside::Scene;
use farside::glam::{DVec3, Vec3, dvec3, vec2};
use farside::scene::{Alpha, Shading, Vertex, Wrap};

use crate::common::*;

const CORNERS: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";

fn corners(scene: &Scene) -> Vec<Vec<Vertex>> {
    scene.placed().flat_map(|(_, mesh, _)| mesh.iter().map(|(corners, _)| corners).collect::<Vec<_>>()).collect()
}

#[test]
fn every_way_of_writing_a_face_gives_the_same_one() {
    let clean = format!("{CORNERS}f 1 2 3 4\n");
    let typed = [
        "f -4 -3 -2 -1",
        "f 1 2 \\\n 3 4 # comment",
        "\tF\t1/ 2// 3 4  ",
        "usemtl\ns off\ng\nf 1/1/1 2/2/2 3/3/3 4/4/4",
    ]
    .map(|face| format!("{CORNERS}{face}").into_bytes());
    for bytes in typed.into_iter().chain(as_editors_save(&clean)) {
        let scene = load("a.OBJ", &bytes);
        assert_eq!(
            (corners(&scene), scene.warnings),
            (corners(&load("a.obj", &clean)), vec![]),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_concave_face_keeps_its_notch_and_both_sides_are_drawn() {
    let world = compile(load("a.obj", format!("{CORNERS}v 0 -0.5 0\nf 1 2 3 5 4")));
    for (z, yaw) in [(2.0, 0.0), (-2.0, 180.0)] {
        let picture = render(&world, pose(0.0, 0.0, z, yaw, 0.0), plain());
        assert_eq!([picture.centre(), picture.at(80, 80), picture.at(45, 48)], [VOID, WHITE, WHITE]);
    }
    assert_eq!(world.summary().triangles, 3);
}

#[test]
fn points_lines_colours_and_smoothing_are_read() {
    let scene = load("a.obj", "v 0 0 0 255 0 51\nv 1 0 0\nv 0 1 0\nv 0 0 1\np 1 2\nl 1 2 3\ns 1\nf 1 2 3\nf 1 3 4");
    let polygons = corners(&scene);
    assert_eq!((polygons.iter().map(Vec::len).collect::<Vec<_>>(), scene.triangles()), (vec![1, 1, 2, 2, 3, 3], 2));
    assert_eq!([polygons[0][0].colour, polygons[1][0].colour], [Vec3::new(1.0, 0.0, 0.2), Vec3::ONE]);
    assert_eq!([polygons[4][0].normal, polygons[4][1].normal], [Vec3::new(1.0, 0.0, 1.0).normalize(), Vec3::Z]);
}

#[test]
fn materials_and_textures_are_found_however_their_names_were_typed() {
    let folder = Folder::new();
    folder.write("Art/My Brick.PNG", png(&[0xffff_0000, 0x0000_0000]));
    let library = "newmtl a\nKd 0 0 0\nmap_Kd -s 2 3 -clamp on -o 0.5 C:\\old\\art\\my brick.png\nnewmtl b\nkd 0.5\nTr 0.25\nnewmtl c\nTr 1\nmap_Kd gone.png";
    folder.write("My Library.mtl", library);
    let faces = ["A", "b", "c", "d"].map(|name| format!("usemtl {name}\nf 1/1 2/1 3/1\n")).concat();
    let scene = folder.load("a.obj", format!("{CORNERS}vt 1 1\n{faces}mtllib my library.MTL")).unwrap();
    let [a, b, c, _] = &scene.materials[..] else { panic!("four materials") };
    assert_eq!(
        (a.colour, a.alpha, a.wrap, scene.textures[a.texture.unwrap()].width),
        (Vec3::ONE, Alpha::Cutout(0.5), [Wrap::Clamp; 2], 2)
    );
    assert_eq!(a.uv_transform.transform_point2(corners(&scene)[0][0].uv), vec2(2.5, -2.0));
    assert_eq!((b.colour, b.alpha, b.opacity, c.alpha), (Vec3::splat(0.5), Alpha::Blend, 0.75, Alpha::Opaque));
    assert_eq!(scene.warnings, ["missing texture gone.png", "materials that are not defined (1): d"]);
    assert!(c.texture.is_some(), "a missing texture has a stand-in");
}

#[test]
fn sector_names_survive_blenders_endings() {
    let parts =
        ["portal:hall:Cell.001", "sector:hall", "sector:hall.001", "Sector:cell.002", "portal:hall:attic", "chair"];
    let scene =
        load("a.obj", CORNERS.to_owned() + &parts.map(|name| format!("o {name}\ng Cube_Mesh\nf 1 2 3\n")).concat());
    assert_eq!(
        scene.sectors.iter().map(|sector| (sector.name.as_str(), sector.mesh.triangles())).collect::<Vec<_>>(),
        [("hall", 2), ("cell", 1)]
    );
    assert_eq!(scene.portals.iter().map(|portal| (portal.from, portal.to)).collect::<Vec<_>>(), [(0, 1), (1, 0)]);
    assert_eq!(
        (scene.triangles(), scene.warnings),
        (4, vec!["portals that lead to no sector (1): portal:hall:attic".to_owned()])
    );
}

#[test]
fn a_fault_is_named_with_its_line() {
    assert_refused("a.obj", format!("{CORNERS}f 1 2 5"), "a.obj:5: there is no vertex 5");
    assert_refused("a.obj", format!("{CORNERS}\nf 1 2"), "a.obj:6: a face needs three corners");
    assert_refused("a.obj", "v 1 2", "a.obj:1: expected 3 numbers");
    assert_refused("a.obj", "v 1,5 2 3", "write a decimal point");
    assert_refused("a.obj", "v 0 0 0\nv 1 inf 3", "a.obj:2: inf is not a finite number");
    assert_refused("a.obj", "hello", "no faces");
}

#[test]
fn a_stray_record_costs_a_warning_and_only_its_own_faces() {
    let folder = Folder::new();
    folder.write("b.mtl", "newmtl a\nKd red");
    let text =
        format!("mtllib b.mtl\n{CORNERS}v nan 0 0\nvt nan nan\nv 5 5 5\nf 1 2\nf 1 2 5\nf 1 2 99\nf 1 2 3\nf 1 3 -1");
    let scene = folder.load("a.obj", text).unwrap();
    assert_eq!((scene.triangles(), scene.bounds().max.x), (2, 5.0));
    assert!(scene.warnings[0].ends_with("b.mtl:2: \"red\" is not a number"), "{:?}", scene.warnings);
    assert_eq!(scene.warnings[1], "records that could not be read (4): line 6: NaN is not a finite number");
}

#[test]
fn names_may_hold_a_hash_and_differ_only_in_bytes_that_are_not_utf8() {
    let folder = Folder::new();
    let names: [&[u8]; 5] = [b"Material #1", b"Material #2", b"caf\xe9", b"caf\xe8", b"plain"];
    let (mut library, mut text) = (Vec::new(), format!("mtllib my #1.mtl\n{CORNERS}").into_bytes());
    for (number, name) in names.into_iter().enumerate() {
        library.extend([b"newmtl ", name, format!("\nKd 0.{number} 0 0\n").as_bytes()].concat());
        text.extend([&b"usemtl "[..], name, if number == 4 { b" # a comment" } else { b"" }, b"\nf 1 2 3\n"].concat());
    }
    folder.write("my #1.mtl", library);
    let scene = folder.load("a.obj", text).unwrap();
    assert_eq!(scene.materials.iter().map(|material| material.colour.x).collect::<Vec<_>>(), [0.0, 0.1, 0.2, 0.3, 0.4]);
    assert_eq!((scene.materials[2].name.as_str(), &scene.warnings[..]), ("caf\u{e9}", &[][..]));
}

#[test]
fn a_file_of_many_chunks_counts_its_indices_and_its_lines_across_them() {
    let triangle =
        |step: usize| format!("v {step} 0 0\r\nv {step} 1 0\r\nv {step} 0 1\r\nf -3 \\\r\n -2 {}\r\n", 3 * step + 3);
    let text: String = (0..40_000).map(triangle).collect();
    let scene = load("a.obj", format!("{text}f 1 2"));
    let is_its_own =
        |(step, corners): (usize, &Vec<Vertex>)| corners.iter().all(|corner| corner.position.x == step as f64);
    assert!(scene.triangles() == 40_000 && corners(&scene).iter().enumerate().all(is_its_own));
    assert!(scene.warnings[0].contains("line 200001:"), "{:?}", scene.warnings);
}

#[test]
fn vertices_alone_are_dots() {
    let world = compile(load("a.obj", "v -1 0 0 1 0 0\nv 1 0 0 0 0 1\nv 2 0 -3 0 1 0"));
    let picture = render(&world, pose(0.0, 0.0, 3.0, 0.0, 0.0), plain());
    assert_eq!([RED, BLUE, GREEN].map(|pixel| picture.count(pixel)), [4, 4, 0], "the green one is behind the blue");
}

#[test]
fn specular_and_emission_make_a_physical_material() {
    let folder = Folder::new();
    folder.write(
        "a.mtl",
        "newmtl matt\nKs 0 0 0\nnewmtl shiny\nKs 0.5 0.5 0.5\nNs 30\nnewmtl lamp\nKd 0 0 0\nKe 0 0.6 0",
    );
    let scene = folder
        .load("a.obj", format!("mtllib a.mtl\n{CORNERS}usemtl matt\nusemtl shiny\nusemtl lamp\nf 1 2 3 4"))
        .unwrap();
    let Shading::Physical(shiny) = &scene.materials[1].shading else { panic!("it should be physical") };
    assert_eq!((&scene.materials[0].shading, shiny.reflectance.x, shiny.roughness), (&Shading::Lit, 0.04, 0.5));
    assert_eq!(
        render(&compile(scene), pose(0.0, 0.0, 2.0, 0.0, 0.0), farside::Settings::default()).centre(),
        0x00_9900
    );
}

#[test]
fn a_model_of_any_scale_and_offset_is_framed_and_lit() {
    for (scale, offset) in [(1.0, 0.0), (1e-5, 0.0), (1e6, 0.0), (1.0, 4e6)] {
        let mut scene = Scene::default();
        let material = scene.add_material(farside::scene::Material::default());
        place(&mut scene, farside::scene::shapes::cuboid([scale; 3].into(), material), [offset; 3].into());
        let world = compile(scene);
        let picture =
            render(&world, world.opening_view(161.0 / 97.0, 0.0), farside::Settings { light: true, ..plain() });
        let shades: std::collections::HashSet<u32> = picture.pixels.iter().copied().collect();
        assert_eq!(shades.len(), 4, "three sides and the background");
        assert!(
            picture.count(VOID) < picture.pixels.len() * 4 / 5
                && (0..161).all(|x| picture.at(x, 0) == VOID && picture.at(x, 96) == VOID)
        );
    }
}

#[test]
fn materials_share_a_masked_texture_and_a_missing_mask_hides_nothing() {
    let folder = Folder::new();
    folder.write("xyz_wall.png", png(&[0xffff_0000]));
    folder.write("mask.png", png(&[0xff00_0000]));
    let material = |name: &str, mask: &str| format!("newmtl {name}\nmap_Kd xyz_wall.png\nmap_d {mask}.png\n");
    folder.write("a.mtl", [material("a", "mask"), material("b", "mask"), material("c", "gone")].concat());
    let scene = folder.load("a.obj", "mtllib a.mtl\nusemtl a\nusemtl b\nusemtl c\nv 0 0 0\np 1").unwrap();
    let [a, b, c] = [0, 1, 2].map(|material| scene.materials[material].texture.unwrap());
    assert_eq!((a, scene.textures[a].texels[0], scene.textures[c].texels[0]), (b, 0x00ff_0000, 0xffff_0000));
}

#[test]
fn a_house_with_thick_walls_is_entered_and_a_machine_of_overlapping_parts_is_not() {
    let is_entered = |parts: &[(DVec3, DVec3)]| {
        let mut scene = Scene::default();
        let material = colour(&mut scene, RED);
        for &(size, at) in parts.iter().cycle().take(4 * parts.len()) {
            place(&mut scene, farside::scene::shapes::cuboid(size, material), at);
        }
        let world = compile(scene);
        world.bounds().contains(world.opening_view(1.0, 0.0).pose.position)
    };
    let house = DVec3::AXES.map(|axis| {
        [-0.5, 0.5].map(|side| (dvec3(6.0, 3.0, 6.0) * (1.0 - axis) + 0.2 * axis, dvec3(6.0, 3.0, 6.0) * axis * side))
    });
    let machine: Vec<_> = (0..9).map(|part| (dvec3(3.0, 4.0, 3.0), dvec3(0.3, 0.9, 0.2) * f64::from(part))).collect();
    assert_eq!([is_entered(house.as_flattened()), is_entered(&machine)], [true, false]);
}

#[test]
fn a_texture_whose_alpha_is_all_zero_is_opaque() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl m\nmap_Kd t.png");
    folder.write("t.png", png(&[RED; 2]));
    let scene = folder.load("a.obj", format!("mtllib a.mtl\n{CORNERS}usemtl m\nf 1 2 3 4")).unwrap();
    assert_eq!(render(&compile(scene), pose(0.0, 0.0, 2.0, 0.0, 0.0), plain()).centre(), RED);
}
