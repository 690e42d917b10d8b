//! Portals never lose what can be seen, and do cull what cannot.

use farside::glam::{DVec3, dvec3};
use farside::scene::{Alpha, Filing, Material, Mesh, Motion, Object, Transform, shapes};
use farside::{Scene, Settings, World};
use fastrand::Rng;

use crate::common::*;

fn sectors_seen(world: &World, camera: farside::Camera) -> Option<usize> {
    render_sized(world, camera, plain(), SIZE).1.sectors
}

/// The same geometry with no sectors named.
fn soup(mut scene: Scene) -> Scene {
    scene.portals.clear();
    for sector in std::mem::take(&mut scene.sectors) {
        scene.add_object(sector.mesh, Object { filing: Filing::Polygons, ..Object::default() });
    }
    scene
}

#[test]
fn a_room_that_shows_only_through_the_second_of_two_portals_is_drawn() {
    for side in [-1.0, 1.0] {
        let far_door = [4.0 * side, -9.0, 7.0 * side, -8.0];
        let plan = [
            [-8.0, -3.0, 8.0, 1.0],
            [-3.0, -4.0, -1.0, -3.0],
            [1.0, -4.0, 3.0, -3.0],
            [-8.0, -8.0, 8.0, -4.0],
            far_door,
            [-9.0, -12.0, 9.0, -9.0],
        ];
        let world = compile(rooms(&plan));
        assert_eq!(world.warnings(), [""; 0]);
        assert!(same_without_portals(&world, pose(0.0, 1.5, 0.0, 0.0, 0.0)).count(BLUE) > 50);
    }
}

#[test]
fn the_eye_may_be_on_a_portal_or_a_hair_to_either_side() {
    let world = compile(rooms(&[[-2.0, 0.0, 2.0, 4.0], [-1.0, -4.0, 3.0, 0.0]]));
    for hair in [0.0, 1e-15, 1e-9, 1e-6, 1e-4, 2e-3, 1e-2].into_iter().flat_map(|hair| [hair, -hair]) {
        for yaw in [0.0, 45.0, 90.0, 180.0, 270.0] {
            let picture = same_without_portals(&world, pose(0.5, 1.5, hair, yaw, 0.0));
            assert_eq!(picture.count(VOID), 0, "{hair} from the portal, at {yaw} degrees");
        }
    }
}

#[test]
fn a_loop_of_sectors_ends_and_culls() {
    let world =
        compile(rooms(&[[0.0, 0.0, 8.0, 2.0], [8.0, 0.0, 10.0, 8.0], [2.0, 8.0, 10.0, 10.0], [0.0, 2.0, 2.0, 10.0]]));
    (0..12).for_each(|step| _ = same_without_portals(&world, pose(1.0, 1.5, 1.0, 30.0 * f64::from(step), 0.0)));
    assert_eq!(sectors_seen(&world, pose(4.0, 1.5, 1.0, -90.0, 0.0)), Some(2));
}

#[test]
fn the_far_end_of_a_corridor_of_many_hundred_sectors_shows() {
    let plan: Vec<[f64; 4]> =
        (0..700).map(|step| [-2.0, -0.1 * f64::from(step + 1), 2.0, -0.1 * f64::from(step)]).collect();
    let (world, camera) = (compile(rooms(&plan)), pose(0.0, 1.5, -0.05, 0.0, 0.0));
    assert_eq!(same_without_portals(&world, camera).centre(), BLUE);
    assert_eq!(sectors_seen(&world, camera), Some(700));
}

#[test]
fn a_portal_may_have_a_corner_out_of_its_plane_and_any_winding() {
    let mut scene = rooms(&[[-2.0, 0.0, 2.0, 4.0], [-2.0, -4.0, 2.0, 0.0]]);
    scene.portals.clear();
    // The corner slides along the edge of wall and ceiling, so the opening stays sealed.
    scene.add_doorway(
        0,
        1,
        vec![dvec3(-2.0, 0.0, 0.0), dvec3(-2.0, 3.0, 0.0), dvec3(2.0, 3.0, 0.5), dvec3(2.0, 0.0, 0.0)],
    );
    let (world, mut random) = (compile(scene), Rng::with_seed(1));
    for _ in 0..60 {
        let position = random_point(&mut random, 1.0) * dvec3(1.9, 1.4, 1.0) + DVec3::Y * 1.5;
        assert_eq!(same_without_portals(&world, random_camera(&mut random, position)).count(VOID), 0);
    }
}

#[test]
fn the_eye_is_found_in_concave_sectors_whose_boxes_overlap() {
    let level = "version = 1\n[[room]]\nname = 'ell'\noutline = [[0, 0], [9, 0], [9, 3], [3, 3], [3, 9], [0, 9]]\n[[room]]\nname = 'nook'\nrect = [3, 3, 6, 6]";
    let world = compile(load("ell.toml", level));
    let names = [(1.0, 8.0), (8.0, 1.0), (4.0, 4.0), (8.0, 8.0)].map(|(x, z)| world.place_name(dvec3(x, 1.0, z)));
    assert_eq!(names, [Some("ell"), Some("ell"), Some("nook"), None]);
    assert_eq!(sectors_seen(&world, pose(8.0, 1.0, 8.0, 45.0, 0.0)), None, "from outside, everything is drawn");
}

#[test]
fn portals_change_nothing_from_anywhere_in_a_closed_level_named_or_found() {
    let (maze, mut random) = (Scene { sealed: false, ..Scene::load("maze:60").unwrap() }, Rng::with_seed(2));
    let mut two_sided = soup(maze.clone());
    two_sided.set_two_sided(true);
    for world in [compile(maze.clone()), compile(soup(maze)), compile(two_sided)] {
        assert_eq!(world.warnings(), [""; 0]);
        let (mut culled, mut all) = (0, 0);
        for (_, stand) in world.wander(20, 1.0, 3).0.frames {
            let position = stand.position + random_point(&mut random, 0.05);
            let camera = random_camera(&mut random, position);
            same_without_portals(&world, camera);
            let polygons =
                |portals| render_sized(&world, camera, Settings { portals, trim: false, ..plain() }, SIZE).1.polygons;
            (culled, all) = (culled + polygons(true), all + polygons(false));
        }
        assert!(4 * culled < all, "portals left {culled} of {all} polygons");
    }
}

#[test]
fn found_portals_see_through_glass_grates_and_the_backs_of_one_sided_walls() {
    for (alpha, turned) in [(Alpha::Blend, false), (Alpha::Cutout(0.5), false), (Alpha::Opaque, true)] {
        let mut scene = soup(rooms(&[[-2.0, 0.0, 2.0, 4.0], [-2.0, -4.0, 2.0, 0.0]]));
        let screen = scene.add_material(Material { alpha, opacity: 0.0, ..Material::default() });
        let object = place(&mut scene, square(5.0, screen), DVec3::ZERO);
        scene.objects[object].transform.scale.z = if turned { -1.0 } else { 1.0 };
        let (world, camera) = (compile(scene), pose(0.0, 1.5, 3.0, 0.0, 0.0));
        assert_eq!(same_without_portals(&world, camera).centre(), BLUE);
        assert!(render_sized(&world, camera, Settings { trim: false, ..plain() }, SIZE).1.sectors.is_some());
    }
}

#[test]
fn panels_around_a_portal_do_not_turn_it_the_wrong_way() {
    let mut scene = rooms(&[[-2.0, 0.0, 2.0, 4.0], [-2.0, -4.0, 2.0, 0.0]]);
    let clear = scene.add_material(Material { alpha: Alpha::Cutout(0.5), opacity: 0.0, ..Material::default() });
    // Each adds a crossing to the rays that ask on which side of the portal the sector lies.
    for (at, yaw, pitch) in [
        ([0.0, 2.5, 0.0], 0.0, 90.0),
        ([0.0, 0.5, 0.0], 0.0, 90.0),
        ([1.0, 1.5, 0.0], 90.0, 0.0),
        ([-1.0, 1.5, 0.0], 90.0, 0.0),
    ] {
        scene.sectors[0].mesh.append(&square(0.4, clear), &farside::Pose::new(at.into(), yaw, pitch).to_affine());
    }
    assert_eq!(same_without_portals(&compile(scene), pose(1.7, 0.2, 3.0, 0.0, 10.0)).centre(), BLUE);
}

#[test]
fn found_portals_lose_nothing_between_walls_that_rounding_has_bent() {
    let mut scene = soup(Scene::load("maze:30").unwrap());
    let turn = Transform { rotation: farside::glam::DQuat::from_rotation_y(0.4), ..Transform::default() }.to_affine();
    for mesh in &mut scene.meshes {
        *mesh = mesh.transformed(&turn);
        mesh.change_vertices(|corner| corner.position = (corner.position * 1e6).round() / 1e6);
    }
    let world = compile(scene);
    assert!(world.summary().sectors_found && world.summary().portals > 30);
    let mut culling = 0;
    for (_, pose) in world.wander(30, 1.0, 4).0.frames {
        same_without_portals(&world, pose.into());
        let seen = render_sized(&world, pose.into(), Settings { trim: false, ..plain() }, SIZE).1.sectors;
        culling += usize::from(seen.is_some_and(|seen| 2 * seen < world.sector_count()));
    }
    assert!(culling > 100, "the portals culled in {culling} of 120 frames");
}

#[test]
fn a_lone_model_gets_no_sectors() {
    let mut scene = Scene::default();
    let material = colour(&mut scene, RED);
    place(&mut scene, shapes::sphere(1.0, 24, material), DVec3::ZERO);
    assert_eq!(compile(scene).summary().sectors, 0);
}

#[test]
fn a_frame_with_too_many_portals_draws_everything_and_the_next_culls_again() {
    let mut scene = rooms(&[[-2.0, -2.0, 2.0, 2.0], [-1.0, -6.0, 1.0, -2.0], [-3.0, -9.0, 3.0, -6.0]]);
    let onward = scene.portals.iter().find(|portal| (portal.from, portal.to) == (1, 2)).unwrap().clone();
    scene.portals.extend(vec![onward; 100_000]);
    let (world, mut renderer) = (compile(Scene { sealed: true, ..scene }), farside::Renderer::new());
    let mut sectors = |yaw| renderer.count(&world, &pose(0.0, 1.0, 0.0, yaw, 0.0), &plain(), SIZE).unwrap().sectors;
    assert_eq!([0.0, 180.0].map(&mut sectors), [None, Some(1)]);
    assert_eq!(same_without_portals(&world, pose(0.0, 1.0, 0.0, 0.0, 0.0)).centre(), BLUE);
}

#[test]
fn a_sector_that_leaks_is_named_and_loses_nothing() {
    let mut scene = rooms(&[[-2.0, 0.0, 2.0, 4.0], [-2.0, 4.0, 2.0, 8.0], [-2.0, -4.0, 2.0, 0.0]]);
    scene.portals.retain(|portal| portal.to != 2);
    let world = compile(scene);
    assert_eq!(
        world.warnings(),
        [
            "portals with no partner leading back (1): r2 to r0",
            "sectors that may leak, and so cull nothing where they show (1): r0"
        ]
    );
    assert_eq!(same_without_portals(&world, pose(0.0, 1.5, 7.0, 0.0, 0.0)).centre(), BLUE);
}

#[test]
fn geometry_filed_under_the_wrong_sector_still_shows() {
    let mut scene = rooms(&[[-2.0, 0.0, 2.0, 4.0], [-2.0, 4.0, 2.0, 8.0]]);
    let green = colour(&mut scene, GREEN);
    scene.sectors[1].mesh.append(&square(0.5, green), &Transform::at(dvec3(0.0, 1.5, 1.0)).to_affine());
    assert_eq!(same_without_portals(&compile(scene), pose(0.0, 1.5, 3.0, 0.0, 0.0)).centre(), GREEN);
}

#[test]
fn an_object_in_a_doorway_shows_from_both_rooms_and_is_culled_with_its_sector() {
    let mut scene = rooms(&[[-2.0, 0.0, 2.0, 4.0], [-2.0, -4.0, 2.0, 0.0]]);
    let green = colour(&mut scene, GREEN);
    let beam: Mesh = shapes::cuboid(dvec3(0.5, 0.5, 5.0), green);
    let object = scene.add_object(
        beam,
        Object { motion: Motion::Held, transform: Transform::at(dvec3(0.0, 1.0, 0.0)), ..Object::default() },
    );
    let mut world = compile(scene);
    for (z, yaw) in [(0.5, 150.0), (-0.5, 20.0)] {
        let camera = pose(0.8, 1.5, z, yaw, 0.0);
        assert_eq!(sectors_seen(&world, camera), Some(1));
        assert!(same_without_portals(&world, camera).count(GREEN) > 100);
    }
    world.move_object(object, Transform::at(dvec3(0.0, 1.0, -20.0))).unwrap();
    let polygons = |portals| {
        render_sized(&world, pose(0.0, 1.5, 3.0, 0.0, 0.0), Settings { portals, trim: false, ..plain() }, SIZE)
            .1
            .polygons
    };
    assert!(polygons(true) < polygons(false));
}

#[test]
fn three_rooms_have_four_one_way_portals_and_show_as_many_sectors_as_line_up() {
    let world = built_in("three-rooms");
    assert_eq!((world.summary().sectors, world.summary().portals), (3, 4));
    assert_eq!(
        world.cameras().iter().map(|named| sectors_seen(&world, named.camera).unwrap()).collect::<Vec<_>>(),
        [3, 2, 1]
    );
}

#[test]
fn what_is_outside_shows_through_a_wall_or_a_band_of_glass() {
    for wall in ["wall = 'glass'", "bands = [[1, 2, 'glass']]"] {
        let text = format!(
            "version = 1
            materials = {{ glass = {{ opacity = 0 }}, red = {{ colour = '#ff0000' }} }}
            room = [{{ name = 'a', rect = [-2, 0, 2, 4], {wall} }}, {{ name = 'b', rect = [-1, 4, 1, 6] }}]
            object = [{{ shape = 'box', size = [3, 3, 1], at = [0, 0, -4], material = 'red' }}]"
        );
        let world = compile(load("a.toml", text));
        for z in [2.0, 5.0] {
            assert_eq!(same_without_portals(&world, pose(0.0, 1.5, z, 0.0, 0.0)).centre(), RED, "{wall}");
        }
    }
}
