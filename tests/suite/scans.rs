//! STL and PLY, and the large images that come with scans.

use farside::glam::{DVec3, Vec3, dvec3};
use farside::{LoadOptions, Scene, Up};

use crate::common::*;

pub const STL: &str = "solid a part\nfacet normal 0 -1 0\n outer loop\n  vertex 0 0 0\n  vertex 1 0 0\n  vertex 0 2 3\n endloop\nendfacet\nendsolid a part\n";
pub const PLY: &str = "ply\nformat ascii 1.0\ncomment by hand\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    -1 -1 0 255 0 0\n1 -1 0 255 0 0\n1 1 0 255 0 0\n-1 1 0 255 0 0\n4 0 1 2 3\n";

fn binary_stl(header: &[u8], attribute: u16) -> Vec<u8> {
    let numbers = [0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 3.0_f32];
    let header = header.iter().copied().chain(std::iter::repeat(b' ')).take(80);
    header
        .chain(1_u32.to_le_bytes())
        .chain(numbers.into_iter().flat_map(f32::to_le_bytes))
        .chain(attribute.to_le_bytes())
        .collect()
}

fn centre(scene: Scene) -> u32 {
    render(&compile(scene), pose(0.0, 0.0, 2.0, 0.0, 0.0), plain()).centre()
}

fn assert_reaches(scene: &Scene, min: DVec3, max: DVec3) {
    let bounds = scene.bounds();
    assert!(bounds.min.abs_diff_eq(min, 1e-9) && bounds.max.abs_diff_eq(max, 1e-9), "{bounds:?}");
}

#[test]
fn stl_is_z_up_however_it_was_saved_unless_told_otherwise() {
    let others = [
        STL.to_uppercase().into(),
        STL.replace("\n ", " ").into(),
        binary_stl(b"solid, as text begins", 0),
        binary_stl(b"", 0),
    ];
    for bytes in as_editors_save(STL).into_iter().chain(others) {
        assert_reaches(&load("a.STL", &bytes), dvec3(0.0, 0.0, -2.0), dvec3(1.0, 3.0, 0.0));
    }
    let with = |name, text: &str, up| {
        Scene::from_files(name, &[(name, text.as_bytes())], &LoadOptions { up: Some(up), ..LoadOptions::default() })
            .unwrap()
    };
    assert_reaches(&with("a.stl", STL, Up::Y), DVec3::ZERO, dvec3(1.0, 2.0, 3.0));
    assert_reaches(&with("a.obj", "v 1 2 3", Up::Z), dvec3(1.0, 3.0, -2.0), dvec3(1.0, 3.0, -2.0));
}

#[test]
fn stl_has_two_ways_of_giving_a_colour() {
    let colour = |header: &[u8], attribute| {
        load("a.stl", binary_stl(header, attribute)).meshes[0].iter().next().unwrap().0[0].colour
    };
    let magics = b"COLOR=\0\xff\0\xff";
    assert_eq!(
        [colour(b"", 0x801f), colour(magics, 0x001f), colour(magics, 0x8000), colour(b"", 0)],
        [Vec3::Z, Vec3::X, Vec3::Y, Vec3::ONE]
    );
}

#[test]
fn ply_is_the_same_as_text_and_in_either_byte_order() {
    let header = &PLY[..PLY.find("-1 -1").unwrap()];
    let binary = |format: &str, is_big: bool| {
        let ordered = |mut bytes: [u8; 4]| {
            if is_big {
                bytes.reverse()
            }
            bytes
        };
        let mut bytes = header.replace("ascii", format).into_bytes();
        for corner in [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0_f32]] {
            bytes.extend(corner.into_iter().flat_map(|number| ordered(number.to_le_bytes())).chain([255, 0, 0]));
        }
        bytes.extend([4].into_iter().chain((0..4_i32).flat_map(|index| ordered(index.to_le_bytes()))));
        bytes
    };
    let binaries = [binary("binary_little_endian", false), binary("binary_big_endian", true)];
    for bytes in as_editors_save(PLY).into_iter().chain(binaries) {
        assert_eq!(load("a.ply", bytes).meshes, load("a.ply", PLY).meshes);
    }
    assert_eq!(centre(load("a.ply", PLY)), RED);
}

#[test]
fn a_ply_file_with_no_faces_is_a_cloud_without_its_holes() {
    let cloud = load("a.ply", PLY.replace("element face 1", "element face 0").replace("\n1 1 0", "\nnan nan nan"));
    assert_eq!(
        (cloud.polygons(), &cloud.warnings[..]),
        (3, &["vertices that are not finite were left out (1)".to_owned()][..])
    );
}

#[test]
fn a_ply_file_names_its_texture_and_maps_it_by_vertex_or_by_face() {
    let folder = Folder::new();
    folder.write("My Scan.png", png(&[0xff00_0000 | GREEN, 0xff00_0000 | BLUE]));
    let start = "ply\nformat ascii 1.0\ncomment TextureFile My Scan.png\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    let face = "element face 1\nproperty list uchar int vertex_indices\n";
    let by_vertex = format!(
        "{start}property float s\nproperty float t\n{face}end_header\n-1 -1 0 .7 0\n1 -1 0 .7 0\n0 1 0 .7 0\n3 0 1 2"
    );
    let by_face = format!(
        "{start}{face}property list uchar float texcoord\nend_header\n-1 -1 0\n1 -1 0\n0 1 0\n3 0 1 2 6 .7 0 .7 0 .7 0"
    );
    assert_eq!([by_vertex, by_face].map(|text| centre(folder.load("a.ply", text).unwrap())), [BLUE; 2]);
}

#[test]
fn a_fault_is_named_with_its_line_or_offset() {
    assert_refused("a.stl", STL.replace("1 0 0", "1,5 0 0"), "a.stl:5: \"1,5\" is not a number: write a decimal point");
    assert_refused("a.stl", &STL[..70], "a.stl:5:");
    assert_refused(
        "a.stl",
        &binary_stl(b"solid", 0)[..100],
        "at byte 80: it should hold 1 triangles, but ends after 0",
    );
    assert_refused("a.ply", PLY.replace("2 3\n", "2 4\n"), "a.ply:18: there is no vertex 4 among 4");
    assert_refused("a.ply", PLY.replace("float z", "real z"), "a.ply:7: \"real\" is not a type");
    assert_refused("a.ply", PLY.replace("vertex 4", "vertex 4000000000"), "past the limit");
    assert_refused("a.ply", PLY.replace("face 1", "face 50000000"), "the file ends too early");
}

#[test]
fn an_image_wider_than_a_texture_can_be_loses_its_finest_level_with_a_warning() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl m\nmap_Kd wide.png");
    for (width, kept, warnings) in [(16_384, 16_384, 0), (20_000, 10_000, 1)] {
        folder.write(
            "wide.png",
            png(&(0..width).map(|x| 0xff00_0000 | if x < width / 2 { RED } else { BLUE }).collect::<Vec<_>>()),
        );
        let scene = folder
            .load("a.obj", "mtllib a.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0.501 0\nf 1/1 2/1 3/1")
            .unwrap();
        assert_eq!((scene.textures[0].width, scene.warnings.len()), (kept, warnings));
        assert_eq!(centre(scene), BLUE);
    }
}

#[test]
fn stl_text_may_end_in_zero_bytes() {
    let text = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n\0\0";
    assert_eq!(load("a.stl", text).triangles(), 1);
}
