//! The TOML level format.

use farside::glam::dvec3;
use farside::scene::Texture;
use farside::{BUILT_IN, Scene, Settings};

use crate::common::*;

const ROOM: &str = "version = 1\n[[room]]\nname = 'hall'\nrect = [-4, -4, 4, 4]\n";

#[test]
fn every_built_in_level_loads_cleanly_and_every_file_is_built_in() {
    for level in BUILT_IN {
        let scene = Scene::load(level.name).unwrap();
        assert!(scene.warnings.is_empty() && scene.triangles() > 0 && !scene.cameras.is_empty(), "{}", level.name);
    }
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/levels")).unwrap().map(|entry| entry.unwrap().path())
    {
        assert!(BUILT_IN.iter().any(|level| level.name == file.file_stem().unwrap()), "{}", file.display());
    }
}

#[test]
fn a_larger_maze_holds_the_smaller_and_draws_as_many_polygons_on_its_tour() {
    let [small, large] = ["maze:1000", "maze:3000"].map(built_in);
    assert_eq!((small.sector_count(), large.sector_count()), (1000, 3000));
    for &(_, pose) in small.tour().unwrap().frames.iter().step_by(17) {
        assert_eq!(
            render_sized(&small, pose.into(), plain(), SIZE).1.polygons,
            render_sized(&large, pose.into(), plain(), SIZE).1.polygons
        );
    }
}

#[test]
fn rooms_meet_in_portals_through_holes_slants_and_storeys_and_leave_no_gap() {
    let level = "version = 1
        [[room]]
        name = 'hall'
        outline = [[0, 0], [0, 9], [9, 9], [9, 3], [6, 0]]
        holes = [[[1, 1], [2, 1], [2, 2]]]
        heights = [0, 7]
        [[room]]
        name = 'pit'
        inside = 'hall'
        rect = [4, 4, 6, 6]
        heights = [-1, 7]
        [[room]]
        name = 'aisle'
        outline = [[7, 1], [8.3333, 2.3334], [11, 0], [9, -1]]
        [[room]]
        name = 'balcony'
        outline = [[7, 1], [9, 3], [12, 0], [9, -1]]
        heights = [4, 6]";
    let scene = Scene { sealed: false, ..load("a.toml", level) };
    let pairs: std::collections::BTreeSet<_> = scene.portals.iter().map(|portal| (portal.from, portal.to)).collect();
    assert!(pairs.into_iter().eq([(0, 1), (0, 2), (0, 3), (1, 0), (2, 0), (3, 0)]));
    let world = compile(scene);
    assert_eq!(world.warnings(), [""; 0]);
    assert_eq!([1.0, 3.5, 5.0].map(|y| world.place_name(dvec3(9.0, y, 0.5))), [Some("aisle"), None, Some("balcony")]);
    assert!(
        world
            .wander(10, 1.0, 1)
            .0
            .frames
            .iter()
            .all(|&(_, pose)| same_without_portals(&world, pose.into()).count(VOID) == 0)
    );
}

#[test]
fn a_portal_by_hand_joins_rooms_one_above_the_other() {
    let level = format!(
        "{ROOM}ceiling = 'none'\n[[room]]\nname = 'loft'\nrect = [-4, -4, 4, 4]\nheights = [3, 5]\nfloor = 'none'
        [[portal]]\nrooms = ['hall', 'loft']\ncorners = [[-4, 3, -4], [4, 3, -4], [4, 3, 4], [-4, 3, 4]]"
    );
    let world = compile(load("a.toml", level));
    assert_eq!(world.warnings(), [""; 0]);
    assert_eq!(same_without_portals(&world, pose(0.0, 1.0, 0.0, 0.0, 60.0)).count(VOID), 0);
}

#[test]
fn objects_come_from_files_and_follow_paths_and_parents() {
    let folder = Folder::new();
    folder.write("Parts/card.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3");
    let level = "version = 1\nmaterials.red.colour = '#ff0000'
        [[object]]\nname = 'cart'\npath = [[0, 0, 0, 0], [2, 10, 0, 0]]
        [[object]]\nfile = 'parts\\card.obj'\nparent = 'cart'\nat = [0, 0, -4]\nmaterial = 'red'";
    let world = compile(folder.load("a.toml", level).unwrap());
    assert_eq!(
        [0.0, 1.0, 3.0]
            .map(|time| render(&world, pose(5.0, 0.0, 0.0, 0.0, 0.0), Settings { time, ..plain() }).centre()),
        [VOID, RED, RED]
    );
}

#[test]
fn baked_light_has_colour_shadows_and_dark_corners() {
    let level = format!(
        "ambient = '#606060'\n{ROOM}[[light]]\nat = [0, 2.8, 0]\ncolour = '#ff0000'\nstrength = 2\n[[object]]\nshape = 'box'\nsize = [1, 0.1, 1]\nat = [1, 1.4, 0]"
    );
    let world = compile(load("a.toml", level));
    let floor = |x, z| Texture::colour(render(&world, pose(x, 0.3, z, 0.0, -90.0), Settings::default()).centre());
    let (lit, shadow, corner) = (floor(-2.0, 0.0), floor(2.0, 0.0), floor(-3.95, -3.95));
    assert!(
        lit.x > lit.y + 0.2 && (shadow.x - shadow.y).abs() < 0.02 && corner.y < 0.7 * lit.y,
        "{lit} {shadow} {corner}"
    );
}

#[test]
fn editors_line_ends_and_marks_change_nothing() {
    for bytes in as_editors_save(ROOM) {
        assert_eq!(load("a.toml", bytes).sectors[0].mesh, load("a.toml", ROOM).sectors[0].mesh);
    }
}

#[test]
fn a_mistake_is_shown_with_its_line() {
    for (more, expected) in [
        ("hieghts = [0, 3]", "a.toml:5: unknown field `hieghts`"),
        ("wall = 'brik'", "a.toml:5: no material is named \"brik\""),
        ("heights = [0, nan]", "a.toml:5: NaN is not a finite number"),
        ("heights = [0, 1, 2]", "a.toml:5: expected 2 numbers, found 3"),
        ("holes = [[[0, 0], [1, 1], [1, 0], [0, 1]]]", "a.toml:2: an outline crosses itself"),
        ("holes = [[[5, 5], [6, 6], [6, 5]]]", "a.toml:2: a hole is not inside"),
        ("bands = [[2, 1, 'sky']]", "a.toml:2: a band is"),
        ("[[room]]\nname = 'b'\ninside = 'hall'\nrect = [5, 5, 9, 9]", "a.toml:7: this room is not inside hall"),
        ("[[object]]\nshape = 'sphere'\ndepth = 2", "a.toml:5: this shape has no use for `depth`"),
        ("[light]", "[[double brackets]]"),
        ("heights = [3, 0]", "a.toml:2: `heights`"),
        ("[[room]]\nname = 'b'\nrect = [0, 0, 9, 9]", "a.toml:6: room b overlaps hall"),
        ("[[room]]\nname = 'hall'", "a.toml:6: two rooms are named"),
        ("[[object]]\nshape = 'blob'", "a.toml:6: unknown variant `blob`"),
        ("[[object]]\nmodel = 'a'\n[[models.a]]\nmodel = 'a'", "a.toml:8: model a is a part of itself"),
        ("[[object]]\nfile = 'gone.obj'", "a.toml:6: there is no file gone.obj"),
        ("[[camera]]\nname = 'c'\npose = [1, 2]", "a.toml:5: a pose is"),
        ("[materials.m]\ncolour = 'red'", "a.toml:6: \"red\" is not a colour"),
    ] {
        assert_refused("a.toml", ROOM.to_owned() + more, expected);
    }
    assert_refused("a.toml", "\nversion = 2\nnovelty = true", "a.toml:2: this farside reads version 1, not 2");
    assert_refused("a.toml", "", "a.toml:1: a level starts with `version = 1`");
}

#[test]
fn copies_cannot_share_a_path() {
    let object = "{ shape = 'box', copies = [[3, 0, 0], [-3, 0, 0]], path = [[0, 0, 0, 0], [1, 0, 1, 0]] }";
    assert_refused("a.toml", format!("version = 1\nobject = [{object}]"), "a.toml:2: a `path` would put all");
}
