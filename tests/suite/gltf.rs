//! glTF and GLB.

use base64::Engine;
use farside::glam::{DVec3, dvec3, vec2};
use farside::scene::{Alpha, Wrap};
use farside::{LoadOptions, Scene, Settings};

use crate::common::*;

/// A square as a strip, interleaved with its texture coordinates; two times; two positions; a sparse index.
fn buffer() -> Vec<u8> {
    let corners = [
        [-1.0, -1.0, 0.0, 0.0, 1.0],
        [1.0, -1.0, 0.0, 1.0, 1.0],
        [-1.0, 1.0, 0.0, 0.0, 0.0],
        [1.0, 1.0, 0.0, 1.0, 0.0_f32],
    ];
    let floats = corners.into_iter().flatten().chain([0.0, 2.0, 0.0, 0.0, 0.0, 20.0, 0.0, 0.0]);
    floats.flat_map(f32::to_le_bytes).chain(3_u32.to_le_bytes()).collect()
}

/// `more` is further members, each with a comma after it.
fn document(nodes: &str, more: &str, uri: &str) -> String {
    let material = if more.contains("materials") { r#""material": 0,"# } else { "" };
    format!(
        r#"{{"asset": {{"version": "2.0"}}, {more} "nodes": [{nodes}], "buffers": [{{{uri} "byteLength": 116}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 80, "byteStride": 20}}, {{"buffer": 0, "byteOffset": 80, "byteLength": 36}}],
        "accessors": [
            {{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]}},
            {{"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 4, "type": "VEC2"}},
            {{"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR"}},
            {{"bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}},
            {{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [20, 1, 0], "sparse": {{"count": 1,
                "indices": {{"bufferView": 1, "byteOffset": 32, "componentType": 5125}}, "values": {{"bufferView": 1, "byteOffset": 20}}}}}}],
        "meshes": [{{"primitives": [{{{material} "mode": 5, "attributes": {{"POSITION": 0, "TEXCOORD_0": 1}}}}]}},
            {{"primitives": [{{"mode": 6, "attributes": {{"POSITION": 4}}}}]}}]}}"#
    )
}

fn data_uri(bytes: &[u8]) -> String {
    format!(
        r#""uri": "data:application/octet-stream;base64,{}","#,
        base64::engine::general_purpose::STANDARD.encode(bytes)
    )
}

pub fn embedded(nodes: &str, more: &str) -> String {
    document(nodes, more, &data_uri(&buffer()))
}

pub fn glb(nodes: &str, more: &str) -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", document(nodes, more, "").as_bytes()), chunk(b"BIN\0", &buffer())].concat();
    [b"glTF", &2_u32.to_le_bytes()[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
}

pub const ANIMATED: &str = r#""animations": [{"samplers": [{"input": 2, "output": 3}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],"#;

#[test]
fn text_binary_and_external_buffers_give_the_same_strip() {
    let (folder, node) = (Folder::new(), r#"{"mesh": 0}"#);
    folder.write("my data.bin", buffer());
    let external = folder.load("a.gltf", document(node, "", r#""uri": "my%20data.bin","#)).unwrap();
    for scene in [external, load("a.glb", glb(node, "")), load("a.gltf", embedded(node, ""))] {
        let world = compile(scene);
        let from = |z, yaw| render_sized(&world, pose(0.0, 0.0, z, yaw, 0.0), plain(), [40, 40]).0.count(WHITE);
        assert_eq!([from(2.0, 0.0), from(-2.0, 180.0)], [400, 0]);
    }
}

#[test]
fn instances_inherit_their_parents_pose_and_a_mirror_keeps_its_front() {
    let nodes = r#"{"children": [1, 2], "translation": [0, 0, -5]}, {"mesh": 0, "translation": [-2, 0, 0]}, {"mesh": 0, "translation": [2, 0, 0], "scale": [-1, 1, 1]}"#;
    let world = compile(load("a.gltf", embedded(nodes, "")));
    let picture = render(&world, pose(0.0, 0.0, 0.0, 0.0, 0.0), plain());
    assert_eq!((world.summary().triangles, [48, 80, 112].map(|x| picture.at(x, 48))), (4, [WHITE, VOID, WHITE]));
}

#[test]
fn a_sparse_accessor_replaces_its_elements() {
    assert_eq!(load("a.gltf", embedded(r#"{"mesh": 1}"#, "")).bounds().max, dvec3(20.0, 1.0, 0.0));
}

#[test]
fn a_material_has_its_texture_transform_wrap_alpha_and_sides() {
    let more = format!(
        r#""images": [{{{} "name": "i"}}], "samplers": [{{"wrapS": 33071, "wrapT": 33648}}], "textures": [{{"source": 0, "sampler": 0}}],
        "materials": [{{"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "pbrMetallicRoughness": {{"baseColorFactor": [0.8, 1, 1, 1],
        "baseColorTexture": {{"index": 0, "extensions": {{"KHR_texture_transform": {{"offset": [1, 2], "scale": [3, 3], "rotation": 1.5707964}}}}}}}}}}],"#,
        data_uri(&png(&[u32::MAX]))
    );
    let scene = load("a.gltf", embedded(r#"{"mesh": 0}"#, &more));
    let material = &scene.materials[0];
    assert_eq!(
        (material.alpha, material.wrap, material.two_sided),
        (Alpha::Cutout(0.25), [Wrap::Clamp, Wrap::Mirror], true)
    );
    assert!(
        material
            .uv_transform
            .transform_point2(scene.meshes[0].iter().next().unwrap().0[0].uv)
            .abs_diff_eq(vec2(4.0, 2.0), 1e-5)
    );
    assert_eq!(render(&compile(scene), pose(0.0, 0.0, 2.0, 0.0, 0.0), plain()).centre(), 0xe7ffff);
}

#[test]
fn an_animated_node_moves_its_children_and_its_camera_and_loops() {
    let nodes = r#"{"children": [1, 2]}, {"mesh": 0}, {"camera": 0, "name": "rider", "translation": [0, 0, 3]}"#;
    let more = format!(
        r#"{ANIMATED} "cameras": [{{"type": "perspective", "perspective": {{"yfov": 1, "aspectRatio": 1, "znear": 1}}}}],"#
    );
    let world = compile(load("a.gltf", embedded(nodes, &more)));
    let centre = |time| render(&world, pose(10.0, 0.0, 3.0, 0.0, 0.0), Settings { time, ..plain() }).centre();
    assert_eq!([0.0, 1.0, 1.5, 3.0].map(centre), [VOID, WHITE, VOID, WHITE]);
    let rider = world.opening_view(1.0, 0.5);
    assert_eq!((rider.pose.position, rider.fov.round()), (DVec3::new(5.0, 0.0, 3.0), 57.0));
}

#[test]
fn nodes_name_sectors_and_portals() {
    let scene: Scene = load(
        "a.gltf",
        embedded(
            r#"{"mesh": 0, "name": "sector:a.001"}, {"name": "sector:b", "children": [2]}, {"mesh": 0}, {"mesh": 0, "name": "portal:a:b"}"#,
            "",
        ),
    );
    assert_eq!((scene.sectors.len(), scene.portals.len(), scene.triangles()), (2, 4, 4));
}

#[test]
fn a_fault_is_named() {
    let node = r#"{"mesh": 0}"#;
    assert_refused("a.gltf", embedded(node, r#""extensionsRequired": ["KHR_texture_basisu"],"#), "Basis Universal");
    assert_refused("a.gltf", document(node, "", r#""uri": "https://example.invalid/a.bin","#), "is a URL");
    assert_refused("a.gltf", document(node, "", &data_uri(&buffer()[..40])), "runs past the end");
    assert_refused("a.gltf", embedded(r#"{"children": [0]}"#, r#""scenes": [{"nodes": [0]}],"#), "its own ancestor");
    let from_nothing = embedded(node, "").replace(
        r#""bufferView": 0, "componentType": 5126, "count": 4,"#,
        r#""componentType": 5126, "count": 5000000,"#,
    );
    assert_refused("a.gltf", from_nothing, "vertices that no buffer holds");
    assert_refused("a.gltf", "{\n\n oops", "a.gltf:3:");
    assert_refused("a.glb", &glb(node, "")[..60], "at byte 20: the file ends too early");
}

/// How many pixels are white from 2 m in front, in a frame that is 4 m wide there and 10 pixels to the metre.
fn white(world: &farside::World, time: f64) -> usize {
    render_sized(world, pose(0.0, 0.0, 2.0, 0.0, 0.0), Settings { time, ..plain() }, [40, 40]).0.count(WHITE)
}

/// Adds arrays of floats to a document, as the accessors from 5 on. Each comes with its type.
fn with_accessors(document: &str, arrays: &[(&str, &[f32])]) -> serde_json::Value {
    use serde_json::{Value, json};
    let mut document: Value = serde_json::from_str(document).unwrap();
    for (index, (kind, numbers)) in arrays.iter().enumerate() {
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let buffer = format!(r#"{{{} "byteLength": {}}}"#, data_uri(&bytes), bytes.len());
        let count = numbers.len() / kind.strip_prefix("VEC").map_or(1, |size| size.parse().unwrap());
        let mut push = |list: &str, item| document[list].as_array_mut().unwrap().push(item);
        push("buffers", serde_json::from_str(&buffer).unwrap());
        push("bufferViews", json!({"buffer": index + 1, "byteLength": bytes.len()}));
        push("accessors", json!({"bufferView": index + 2, "componentType": 5126, "count": count, "type": kind}));
    }
    document
}

#[test]
fn joints_alone_place_a_skinned_mesh() {
    // The mesh's own node is far off, which must not count. Its left edge is on joint 0, and its right on joint 1.
    let nodes = r#"{"translation": [0, 0, 0]}, {"translation": [0.5, 0, 0]}, {"mesh": 0, "skin": 0, "translation": [50, 0, 0]}"#;
    let text = embedded(nodes, &format!(r#"{ANIMATED} "skins": [{{"joints": [1, 0]}}],"#));
    let joints = [[0.0; 4], [1.0, 0.0, 0.0, 0.0]].repeat(2).concat();
    let mut document = with_accessors(&text, &[("VEC4", &joints), ("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(4))]);
    let attributes = &mut document["meshes"][0]["primitives"][0]["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (5.into(), 6.into());
    let world = compile(load("a.gltf", document.to_string()));
    assert_eq!([white(&world, 0.0), white(&world, 0.05)], [15 * 20, 20 * 20]);
}

#[test]
fn morph_targets_follow_their_weights() {
    let animated = ANIMATED.replace("translation", "weights").replace(r#""output": 3"#, r#""output": 6"#);
    let wider = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]].repeat(2).concat();
    let area = |more: &str, time| {
        let text = embedded(r#"{"mesh": 0, "weights": [0.5]}"#, more);
        let mut document = with_accessors(&text, &[("VEC3", &wider), ("SCALAR", &[0.0, 1.0])]);
        document["meshes"][0]["primitives"][0]["targets"] = serde_json::json!([{"POSITION": 5}]);
        white(&compile(load("a.gltf", document.to_string())), time)
    };
    assert_eq!([area("", 0.0), area(&animated, 0.0), area(&animated, 0.4)], [30 * 20, 20 * 20, 24 * 20]);
}

#[test]
fn of_clips_that_drive_one_node_only_one_plays() {
    let clip = |name: &str, path: &str| {
        format!(
            r#"{{"name": "{name}", "samplers": [{{"input": 2, "output": 3}}], "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "{path}"}}}}]}}"#
        )
    };
    let clips = format!(r#""animations": [{}, {}],"#, clip("Slide", "translation"), clip("Flatten", "scale"));
    let folder = Folder::new();
    let file = folder.write("a.gltf", embedded(r#"{"mesh": 0}"#, &clips));
    let playing = |name: Option<&str>| {
        Scene::load_with(&file, &LoadOptions { animation: name.map(str::to_owned), ..LoadOptions::default() })
    };
    assert_eq!([None, Some("flatten")].map(|name| white(&compile(playing(name).unwrap()), 0.0)), [400, 0]);
    assert!(playing(Some("Run")).unwrap_err().to_string().ends_with("only Slide, Flatten"));
}

#[test]
fn gpu_instances_share_one_mesh() {
    let node = r#"{"mesh": 0, "scale": [0.5, 0.5, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 5}}}}"#;
    let places = [-3.0, 0.0, 0.0, 0.0, 3.0, 0.0, 3.0, 0.0, 0.0];
    let scene = load("a.gltf", with_accessors(&embedded(node, ""), &[("VEC3", &places)]).to_string());
    assert_eq!((scene.meshes.len(), white(&compile(scene), 0.0)), (1, 300));
}

#[test]
fn a_camera_keeps_its_height_at_any_shape_of_frame() {
    let nodes = r#"{"mesh": 0}, {"camera": 0, "translation": [0, 0, 2]}"#;
    for camera in [
        r#"{"type": "perspective", "perspective": {"yfov": 1.5707964, "aspectRatio": 3, "znear": 0.1}}"#,
        r#"{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}}"#,
    ] {
        let world = compile(load("a.gltf", embedded(nodes, &format!(r#""cameras": [{camera}],"#))));
        let area = |width| render_sized(&world, world.opening_view(1.0, 0.0), plain(), [width, 40]).0.count(WHITE);
        assert_eq!([area(40), area(100)], [400, 400], "{camera}");
    }
}

#[test]
fn what_changes_only_shading_is_at_most_a_warning_and_oddities_are_no_fault() {
    let more = r#""extensionsRequired": ["KHR_materials_iridescence", "KHR_lights_punctual"], "materials": [{"extensions": {"KHR_materials_unlit": {}}}], "scene": 1, "scenes": [{}, {"nodes": [0]}],
        "animations": [{"samplers": [{"input": 2, "output": 3}], "channels": [{"sampler": 0, "target": {"path": "translation"}}]}],"#;
    let text =
        embedded(r#"{"mesh": 0}"#, more).replace(r#"[{"material""#, r#"[{"attributes": {"_HEAT": 2}}, {"material""#);
    let scene = load("a.gltf", text);
    assert!(
        scene.warnings.iter().any(|warning| warning.ends_with("KHR_materials_iridescence")),
        "{:?}",
        scene.warnings
    );
    assert_eq!(white(&compile(scene), 0.0), 400);
}

/// `tests/packed/README.md` says how these were made.
#[test]
fn packed_meshes_give_the_picture_of_the_plain_one() {
    let picture = |name: &str| {
        let world = compile(Scene::load(format!("{}/tests/packed/{name}.glb", env!("CARGO_MANIFEST_DIR"))).unwrap());
        render(&world, pose(0.5, 1.0, 2.5, 10.0, -20.0), Settings::default()).pixels
    };
    let plain = picture("plain");
    for name in ["draco"].into_iter().chain(cfg!(feature = "meshopt").then_some("meshopt")) {
        let differ = picture(name).into_iter().zip(&plain).filter(|&(a, &b)| apart(a, b) > 8).count();
        assert!(differ < 20 && plain.iter().filter(|&&pixel| pixel != plain[0]).count() > 2000, "{name}: {differ}");
    }
}

#[test]
fn an_integer_may_have_a_zero_fraction_and_a_part_scaled_to_nothing_has_no_place() {
    let nodes =
        r#"{"mesh": 0.00, "name": "a\\\" 1.0"}, {"mesh": 0, "scale": [0, 0, 0], "translation": [0, -1000.0, 0]}"#;
    let world = compile(load("a.gltf", embedded(nodes, "").replace(r#""count": 4"#, r#""count": 4.0"#)));
    assert!(world.object(r#"a\" 1.0"#).is_some());
    assert_eq!((world.bounds().min.y, white(&world, 0.0)), (-1.0, 400));
    assert!(render(&world, world.opening_view(1.6, 0.0), plain()).count(WHITE) > 2000);
}
