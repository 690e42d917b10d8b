//! Damaged files, hostile geometry and odd frames: an error or a picture, never a panic.

use farside::glam::DVec3;
use farside::scene::{Alpha, CameraPath, Material, MaterialId, Mesh, Object, ObjectId, SortKey};
use farside::teach::{Canvas, Lesson, Stereo, Tutor, View};
use farside::{Camera, Engine, Filter, Renderer, Scene, Settings, Splits, World, limits};
use fastrand::Rng;

use crate::common::*;

/// How many times over the seeded tests run. `FARSIDE_SOAK=200` makes 100,000 random frames.
fn rounds() -> usize {
    std::env::var("FARSIDE_SOAK").map_or(1, |rounds| rounds.parse().unwrap())
}

const PLG: &str = "##MULTI\na_3 3 2\n0 0 0\n900 0 0\n0 900 0\n0x2a10 3 0 1 2\nshaded_2_99 2 0 1\n";

pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let world = "figure f=b 1,1,1\nobject o=b 1,1,1 0,0,0 0,0,0 256 . f.arm\ntask spinner 9 o;1,2\nsplitpt 0,0,0 1,0,0 0,1,0\nanimation 1\nstate a\ndo o=step(1,x,x x,9,x)[state=a]\n";
    let obj = "mtllib b.mtl\nv 0 0 0\nv 1 0 0 1 0 0\nv 1 1 0\nv 0 1 1\nvt 0 1\no sector:a\nusemtl m\ns 1\nf 1/1 2/1 3/1 -1/1\no sector:b\nl 1 2\no portal:a:b\nf 1 2 4\n";
    let nodes = r#"{"children": [1]}, {"mesh": 0, "children": [2]}, {"mesh": 1, "scale": [1, 2, 3]}"#;
    vec![
        ("a.obj", obj.into()),
        ("a.lvl", crate::writing::lvl_by_hand()),
        ("a.gltf", crate::gltf::embedded(nodes, crate::gltf::ANIMATED).into()),
        ("a.glb", crate::gltf::glb(nodes, "")),
        ("a.wad", crate::doom::sample()),
        ("a.stl", crate::scans::STL.into()),
        ("a.ply", crate::scans::PLY.into()),
        ("a.plg", PLG.into()),
        (
            "a.fig",
            "{ name = arm; pos = 1,2,3; { rot = 4,5,6; plgfile = b.plg scale 1,2,3 shift 1,1,1 sort 2; } }".into(),
        ),
        ("a.wld", world.into()),
        (
            "a.toml",
            include_str!("../../levels/three-rooms.toml")
                .replace("pattern", "glow = true }#")
                .replace(", colours", "#")
                .into(),
        ),
        ("a.csv", "x;y;z;yaw;pitch;time\n1,5;2;3;4;5;0\n6;7;8;9;10;1\n".into()),
    ]
}

/// The files that the samples name.
pub fn folder_of_parts() -> Folder {
    let folder = Folder::new();
    folder.write("b.mtl", "newmtl m\nKd 1 1 1\nd 0.5");
    folder.write("b.plg", PLG);
    folder.write("b.fig", "{ name = arm; }");
    folder
}

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    // A WAD keeps its map and directory at the end, behind its pictures.
    let at = random.usize(bytes.len().saturating_sub(2500)..bytes.len());
    match random.u8(0..6) {
        0 => bytes.truncate(at.max(1)),
        1 => bytes[at] = random.u8(..),
        2 => bytes[at] = *random.choice(b"0123456789-. \n\xff\x00").unwrap(),
        3 => _ = bytes.splice(at..at, random.choice(["9999999", "e30", "-", "nan"]).unwrap().bytes()),
        4 => _ = bytes.drain(at.max(1)..(at + random.usize(1..20)).min(bytes.len()).max(1)),
        _ => bytes[at] ^= 1 << random.u8(0..8),
    }
}

/// With `FARSIDE_CORPUS` set to a folder, it also leaves its samples there for the fuzzer.
#[test]
fn a_truncated_or_altered_file_gives_a_picture_or_an_error_that_names_it() {
    let (folder, mut random) = (folder_of_parts(), Rng::with_seed(10));
    for (name, whole) in samples() {
        if let Some(corpus) = std::env::var_os("FARSIDE_CORPUS") {
            farside::files::write(&std::path::Path::new(&corpus).join(&name[2..]).join("seed"), &whole).unwrap();
        }
        let mut opened = 0;
        for trial in 0..150 * rounds() {
            let mut bytes = whole.clone();
            (0..trial % 3).for_each(|_| damage(&mut bytes, &mut random));
            let path = folder.write(name, &bytes);
            let shown = |scene| {
                World::new(scene).map(|world| {
                    _ = render_sized(
                        &world,
                        world.opening_view(1.0, 1.0),
                        Settings { trim: false, ..plain() },
                        [24, 16],
                    )
                })
            };
            match if name == "a.csv" { CameraPath::load(&path).map(drop) } else { Scene::load(&path).and_then(shown) } {
                Ok(()) => opened += 1,
                Err(error) => assert!(bytes != whole && error.to_string().contains(name), "{error}"),
            }
        }
        assert!(opened < 150 * rounds(), "some damage to {name} should be refused");
    }
}

#[test]
fn random_frames_in_every_mode_paint_every_pixel() {
    let worlds = [
        built_in("three-rooms"),
        built_in("maze:20"),
        built_in("windmill"),
        crate::orders::tangle(3),
        crate::materials::gallery(),
        crate::mirrors::funhouse(5),
        compile(Scene::default()),
    ];
    let (mut random, mut tutor, mut pixels) = (Rng::with_seed(11), Tutor::default(), Vec::new());
    for frame in 0..500 * rounds() {
        let world = &worlds[frame % worlds.len()];
        let reach = random.choice([1.0, 4.0, 10.0, 1e9]).unwrap();
        let position = random_point(&mut random, reach);
        // Whole numbers put the eye on walls, floors and portals, looking along them.
        let mut camera =
            Camera { fov: random.choice([0.1, 60.0, 90.0, 179.0]).unwrap(), ..random_camera(&mut random, position) };
        if random.bool() {
            camera.pose = farside::Pose::new(
                position.round(),
                45.0 * f64::from(random.u8(0..8)),
                45.0 * f64::from(random.i8(-2..3)),
            );
        }
        if random.u8(0..8) == 0 {
            let turn = world.side(random.choice(World::SIDES).unwrap().0).unwrap_or_default();
            camera = world.fitted(&[turn], 1.5, random.bool().then_some(50.0), 0.0)[0];
        }
        let settings = Settings {
            splits: random.choice(Splits::ALL).unwrap(),
            sort: random.choice(SortKey::ALL).unwrap(),
            filter: random.choice(Filter::ALL).unwrap(),
            portals: random.bool(),
            trim: random.bool(),
            light: random.bool(),
            samples: random.choice(Settings::SAMPLES).unwrap(),
            engine: if random.u8(0..8) == 0 { Engine::Textbook } else { Engine::Fast },
            mirrors: random.usize(..=farside::limits::MIRRORS),
            background: None,
            time: 100.0 * random.f64() - 50.0,
        };
        let mut sometimes = || random.u8(0..6) == 0;
        let lesson = Lesson {
            frozen: sometimes().then(|| world.opening_view(1.0, 0.0)),
            progress: sometimes().then_some(0.4),
            wipe: sometimes().then_some((Splits::Off, 0.3)),
            errors: sometimes(),
            counts: sometimes(),
            stereo: sometimes().then_some(([Stereo::SideBySide, Stereo::RedCyan][frame % 2], 0.1)),
            view: random.choice(View::ALL).unwrap(),
        };
        let width = random.usize(1..90);
        pixels.clear();
        pixels.resize(width * random.usize(1..60), u32::MAX);
        tutor.render(world, &camera, &settings, &lesson, &mut Canvas { pixels: &mut pixels, width }).unwrap();
        assert!(pixels.iter().all(|&pixel| pixel <= WHITE), "frame {frame}");
    }
}

#[test]
fn a_frame_of_more_layers_than_memory_should_hold_is_done_in_parts() {
    let (mut scene, mut panes) = (Scene::default(), Mesh::default());
    let glass = scene.add_material(Material { alpha: Alpha::Blend, ..Material::default() });
    (0..20_000).for_each(|_| panes.append(&square(9.0, glass), &Default::default()));
    place(&mut scene, panes, -DVec3::Z);
    let stats = Renderer::new().count(&compile(scene), &pose(0.0, 0.0, 0.0, 0.0, 0.0), &plain(), [256, 256]).unwrap();
    assert_eq!((stats.overdraw, stats.polygons), (20_000.0, 20_000));
}

#[test]
fn a_stack_of_like_walls_makes_a_shallow_tree() {
    let mut scene = Scene::default();
    let material = colour(&mut scene, RED);
    (0..20_000).for_each(|layer| _ = place(&mut scene, square(50.0, material), DVec3::Z * f64::from(layer) * 0.01));
    let summary = compile(scene).summary();
    assert!(summary.tree_depth < 300 && summary.cuts == 0, "{summary:?}");
}

#[test]
fn more_light_than_can_be_baked_is_refused() {
    let lights = "{ at = [0, 9, 0], range = 99 },".repeat(limits::LIGHTS);
    let level = format!("version = 1\nobject = [{{ shape = 'sphere', sides = 64 }}]\nlight = [{lights}]");
    assert_refused("a.toml", level, "a light that reaches it is past the limit");
}

#[test]
fn a_sector_with_too_many_portals_to_check_loses_nothing() {
    let mut scene = rooms(&[[-2.0, -2.0, 2.0, 2.0], [-1.0, -6.0, 1.0, -2.0]]);
    scene.portals = scene.portals.iter().cycle().take(10_000).cloned().collect();
    let world = compile(scene);
    assert_eq!(world.warnings(), ["sectors that may leak, and so cull nothing where they show (2): r0, r1"]);
    assert_eq!(same_without_portals(&world, pose(0.0, 1.0, 0.0, 0.0, 0.0)).centre(), BLUE);
}

#[test]
fn a_scene_built_by_hand_is_checked() {
    let faults: [fn(&mut Scene); 6] = [
        |scene| scene.lighting.lights[0].colour.x = f32::NAN,
        |scene| scene.materials[0].opacity = f32::INFINITY,
        |scene| _ = place(scene, square(1.0, MaterialId::new(7)), DVec3::ZERO),
        |scene| _ = place(scene, square(f64::NAN, MaterialId::new(0)), DVec3::ZERO),
        |scene| scene.objects.push(Object { parent: Some(ObjectId::new(0)), ..Object::default() }),
        |scene| scene.add_doorway(0, 1, vec![]),
    ];
    for fault in faults {
        let mut scene = Scene::default();
        colour(&mut scene, RED);
        fault(&mut scene);
        assert!(World::new(scene).is_err());
    }
    assert!(
        built_in("planks")
            .move_object(ObjectId::new(0), Default::default())
            .unwrap_err()
            .to_string()
            .contains("Motion::Held")
    );
}

#[test]
fn a_count_is_not_taken_on_its_word() {
    assert_refused("a.plg", "a 4000000000000 4000000000000\n0 0 0", "the file ends too early");
    assert_refused("a.wad", b"IWAD\xff\xff\xff\x7f\x0c\0\0\0", "past the limit");
    assert_refused(
        "a.gltf",
        crate::gltf::embedded(r#"{"mesh": 0}"#, "").replace(r#""count": 4"#, r#""count": 4000000000"#),
        "past the limit",
    );
    let doubling = (0..60)
        .map(|level| format!("m{level} = [{{ model = 'm{}', copies = [[0, 0, 0], [1, 0, 0]] }}]\n", level + 1))
        .collect::<String>();
    assert_refused(
        "a.toml",
        format!("version = 1\nobject = [{{ model = 'm0' }}]\n[models]\n{doubling}m60 = [{{ light = {{}} }}]"),
        "past the limit",
    );
}

#[test]
fn what_grows_with_a_file_is_counted_before_it_fills_the_memory() {
    let named = |keyword: &str| (0..=limits::MATERIALS).map(|name| format!("{keyword} {name}\n")).collect::<String>();
    assert_refused("a.obj", named("usemtl"), "a.obj:200001: 200001 materials is past the limit");
    assert_refused("a.toml", format!("a = [{}]", "{},".repeat(limits::TOML_KEYS)), "tables is past the limit");
    assert_refused("a.toml", "1.1.1.1.1.1 = 0\n".repeat(limits::TOML_KEYS / 4), "tables is past the limit");
    assert_refused("a.gltf", "{},".repeat(limits::JSON_OBJECTS + 1), "JSON objects is past the limit");
    let wide = format!("1 60000{}\n", " 0".repeat(60_000));
    assert_refused("a.plg", format!("a 1 70\n0 0 0\n{}", wide.repeat(70)), "a.plg:69: 4020068 corners in one file");
    let folder = Folder::new();
    folder.write("a.mtl", named("newmtl"));
    assert!(folder.load("a.obj", "mtllib a.mtl").unwrap_err().to_string().contains("a.mtl:200001: 200001 materials"));
    let error = CameraPath::from_csv(&",".repeat(limits::ROW_BYTES + 1)).unwrap_err();
    assert!(error.to_string().contains("bytes in one row is past the limit"));
}

#[cfg(unix)]
#[test]
fn only_ordinary_files_are_read() {
    let folder = Folder::new();
    let pipe = folder.path("pipe.obj");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert!(Scene::load(&pipe).unwrap_err().to_string().ends_with("not an ordinary file"));
    let scene = folder.load("a.obj", "mtllib pipe.obj\nmtllib /dev/zero\nv 0 0 0\np 1").unwrap();
    assert_eq!(scene.warnings, ["missing material file pipe.obj", "missing material file /dev/zero"]);
}
