//! Levels written and read back, and the binary portal level itself.

use farside::Scene;
use farside::glam::{DVec3, dvec3};
use farside::scene::{MaterialId, Mesh, Texture, Vertex, shapes};
use fastrand::Rng;

use crate::common::*;

/// A level on a grid that f32 holds exactly, with random rooms, boxes and textures.
fn random_level(random: &mut Rng) -> Scene {
    let mut x = 0.0;
    let mut room = |_| {
        let (from, half) = (x, f64::from(random.u8(4..16)) / 4.0);
        x += f64::from(random.u8(8..24)) / 4.0;
        [from, -half, x, half]
    };
    let mut scene = rooms(&(0..5).map(&mut room).collect::<Vec<_>>());
    for index in 0..scene.materials.len() {
        let texture = Texture::from_fn(
            ["same name", "../up", "Same Name"][index % 3],
            random.usize(1..9),
            random.usize(1..9),
            |_, _| random.u32(..) | 0xff00_0000,
        );
        scene.materials[index] =
            farside::scene::Material { texture: Some(scene.add_texture(texture)), ..Default::default() };
    }
    place(
        &mut scene,
        shapes::cuboid(DVec3::splat(0.5), MaterialId::new(2)),
        dvec3(f64::from(random.u8(1..8)), 1.0, 0.0),
    );
    scene
}

#[test]
fn a_level_written_and_read_back_has_the_same_geometry_textures_and_portals() {
    for (seed, name) in (0..12).zip(["out.lvl", "my out.obj"].into_iter().cycle()) {
        let (folder, mut random) = (Folder::new(), Rng::with_seed(seed));
        let scene = random_level(&mut random);
        scene.save(folder.path(name)).unwrap();
        let mut again = Scene::load(folder.path(name)).unwrap();
        again.set_two_sided(false);
        let portals = |scene: &Scene| {
            let mut all: Vec<_> = scene
                .portals
                .iter()
                .map(|portal| {
                    (
                        portal.from,
                        portal.to,
                        format!("{:?}", farside::Bounds::around(portal.corners.iter().map(|corner| corner + 0.0))),
                    )
                })
                .collect();
            all.sort();
            all
        };
        assert_eq!(
            (again.triangles(), again.sectors.len(), portals(&again)),
            (scene.triangles(), scene.sectors.len(), portals(&scene))
        );
        let [before, after] = [scene, again].map(compile);
        assert_eq!(after.warnings(), [""; 0]);
        for (_, pose) in before.wander(2, 1.0, seed).0.frames {
            let [before, after] = [&before, &after].map(|world| render(world, pose.into(), plain()).pixels);
            // Triangles round their texture coordinates a little differently from the polygons that they came from.
            assert!(
                before.iter().zip(&after).filter(|(a, b)| a != b).count() < before.len() / 100,
                "{name}, seed {seed}, from {pose}"
            );
        }
    }
}

#[test]
fn a_sector_past_sixteen_bits_is_divided_and_looks_the_same() {
    let mut scene = rooms(&[[-4.0, -4.0, 4.0, 4.0], [4.0, -1.0, 8.0, 1.0]]);
    let (green, mut random, mut confetti) = (colour(&mut scene, GREEN), Rng::with_seed(1), Mesh::default());
    for _ in 0..23_000 {
        let at = random_point(&mut random, 1.0) * dvec3(3.5, 1.0, 3.5) + DVec3::Y * 1.5;
        confetti.push([0; 3].map(|_| Vertex::at((at + random_point(&mut random, 0.03)).as_vec3().as_dvec3())), green);
    }
    scene.sectors[0].mesh.append(&confetti, &Default::default());
    let folder = Folder::new();
    scene.save(folder.path("big.lvl")).unwrap();
    let again = Scene::load(folder.path("big.lvl")).unwrap();
    assert_eq!((again.sectors.len(), again.triangles()), (3, scene.triangles()));
    let [before, after] = [scene, again].map(compile);
    for camera in [pose(7.0, 1.5, 0.0, 90.0, 0.0), pose(-3.7, 1.5, 3.7, -45.0, 0.0), pose(2.0, 2.8, 0.0, 100.0, -20.0)]
    {
        assert_eq!(same_without_portals(&after, camera), render(&before, camera, plain()));
    }
}

#[test]
fn levels_written_side_by_side_keep_their_own_textures() {
    let folder = Folder::new();
    let mut scene = rooms(&[[-2.0, -2.0, 2.0, 2.0]]);
    let long = |number: u32| format!("a_rather_long_level_name_{number}.lvl");
    let levels = [("a b.lvl", RED), ("a_b.lvl", GREEN), ("a b.obj", BLUE), (&long(121), RED), (&long(202), GREEN)];
    for (name, pixel) in levels {
        let texture = Some(scene.add_texture(Texture::from_fn("t", 1, 1, |_, _| pixel)));
        scene.materials.fill(farside::scene::Material { texture, ..Default::default() });
        scene.save(folder.path(name)).unwrap();
    }
    for (name, pixel) in levels {
        let world = compile(Scene::load(folder.path(name)).unwrap());
        assert_eq!(render(&world, pose(0.0, 1.0, 0.0, 0.0, 0.0), plain()).centre(), pixel, "{name}");
    }
}

#[test]
fn it_says_what_the_format_cannot_hold() {
    let losses = Scene::load("three-rooms").unwrap().save(Folder::new().path("a.lvl")).unwrap();
    assert!(
        ["motion", "cameras", "names of sectors"].iter().all(|lost| losses.iter().any(|loss| loss.contains(lost))),
        "{losses:?}"
    );
}

#[test]
fn the_inputs_own_files_are_never_replaced() {
    let folder = Folder::new();
    let library = folder.write("out.mtl", "newmtl a");
    let scene = folder.load("in.obj", "mtllib out.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    for name in ["in.obj", "./in.obj", "out.obj"] {
        assert!(scene.save(folder.path(name)).unwrap_err().to_string().contains("will not be replaced"));
    }
    assert_eq!(
        (std::fs::read_to_string(library).unwrap().as_str(), folder.path("out.obj").exists()),
        ("newmtl a", false)
    );
}

/// One empty sector, and a triangle in an object that is moved and turned a quarter about Y.
pub fn lvl_by_hand() -> Vec<u8> {
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let name: Vec<u8> = b"Art\\Red.png\0".iter().copied().chain([0xcd; 68]).collect();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let vertices = floats(&[-1.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, 0.0]);
    let pose = floats(&[5.0, 0.0, 2.0, 0.0, half, 0.0, half]);
    [
        &[1, 0, 0, 0, 1, 0, 0, 0][..],
        &[0; 8],
        &[3, 0, 1, 0, 1, 0],
        &pose,
        &[0; 4],
        &vertices,
        &[0, 0, 1, 0, 2, 0],
        &name,
        &[3, 0],
        &name,
    ]
    .concat()
}

#[test]
fn the_binary_level_is_left_handed_with_clockwise_fronts() {
    let folder = Folder::new();
    folder.write("art/red.png", png(&[0xff00_0000 | RED]));
    let world = compile(folder.load("a.lvl", lvl_by_hand()).unwrap());
    let centre = |x, yaw| render(&world, pose(x, 0.0, -2.0, yaw, 0.0), plain()).centre();
    assert_eq!([centre(0.0, -90.0), centre(10.0, 90.0)], [RED, VOID]);
}

#[test]
fn a_damaged_binary_level_is_named_with_its_offset() {
    let changed = |at: usize, bytes: &[u8]| {
        let mut level = lvl_by_hand();
        level[at..at + bytes.len()].copy_from_slice(bytes);
        level
    };
    assert_refused("a.lvl", &lvl_by_hand()[..100], "a.lvl: at byte 98: the file ends too early");
    assert_refused("a.lvl", changed(116, &[9]), "at byte 116: there is no vertex 9");
    assert_refused("a.lvl", changed(54, &f32::NAN.to_le_bytes()), "at byte 54: NaN");
    assert_refused("a.lvl", changed(0, &i32::MAX.to_le_bytes()), "past the limit");
}

#[test]
fn a_large_sector_that_no_plane_halves_is_still_written() {
    let (mut scene, mut wall) = (Scene::default(), Mesh::default());
    let red = colour(&mut scene, RED);
    for y in (0..22_000).map(|step| f64::from(step) * 1e-4) {
        wall.push([dvec3(0.1, y, 0.0), dvec3(0.1, y, 1.0), dvec3(0.1, y, 2.0) + 0.5 * DVec3::Y].map(Vertex::at), red);
    }
    // The mean of three tenths rounds up, so the plane through the median centre has all of this behind it.
    wall.push([dvec3(-9.0, 0.0, 0.0), dvec3(-9.0, 1.0, 0.0), dvec3(-9.0, 0.0, 1.0)].map(Vertex::at), red);
    place(&mut scene, wall, DVec3::ZERO);
    let folder = Folder::new();
    scene.save(folder.path("a.lvl")).unwrap();
    assert_eq!(Scene::load(folder.path("a.lvl")).unwrap().triangles(), 22_001);
}

#[test]
fn what_glows_still_glows_in_an_obj_file_of_any_name() {
    let (mut scene, folder) = (Scene::default(), Folder::new());
    let material = colour(&mut scene, 0x80_4000);
    place(&mut scene, square(1.0, material), -DVec3::Z);
    scene.save(folder.path("room #2.obj")).unwrap();
    let world = compile(Scene::load(folder.path("room #2.obj")).unwrap());
    assert_eq!(render(&world, pose(0.0, 0.0, 0.0, 0.0, 0.0), Default::default()).centre(), 0x80_4000);
}

#[test]
fn a_save_that_fails_leaves_the_earlier_files_whole() {
    let (folder, mut scene) = (Folder::new(), rooms(&[[-2.0, -2.0, 2.0, 2.0]]));
    scene.save(folder.path("a.obj")).unwrap();
    let library = std::fs::read(folder.path("a.mtl")).unwrap();
    // The last file to be written is now in the way.
    std::fs::remove_file(folder.path("a.obj")).unwrap();
    std::fs::create_dir(folder.path("a.obj")).unwrap();
    colour(&mut scene, GREEN);
    assert!(scene.save(folder.path("a.obj")).is_err());
    assert_eq!(std::fs::read(folder.path("a.mtl")).unwrap(), library);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2, "nothing is left lying about");
}

#[cfg(unix)]
#[test]
fn writing_to_a_symbolic_link_keeps_the_link() {
    let folder = Folder::new();
    for name in ["a.lvl", "a.png"] {
        std::os::unix::fs::symlink(format!("real-{name}"), folder.path(name)).unwrap();
    }
    rooms(&[[-2.0, -2.0, 2.0, 2.0]]).save(folder.path("a.lvl")).unwrap();
    farside::files::write(&folder.path("a.png"), b"picture").unwrap();
    for name in ["a.lvl", "a.png"] {
        assert!(folder.path(name).is_symlink() && folder.path(&format!("real-{name}")).is_file(), "{name}");
    }
}
