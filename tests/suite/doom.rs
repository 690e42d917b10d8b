//! Doom WADs: small ones built here, and a sample of Freedoom.

use farside::glam::dvec3;
use farside::{LoadOptions, Scene, Settings, World};

use crate::common::*;

type Lumps = Vec<(&'static str, Vec<u8>)>;

fn shorts(values: &[i16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn name(text: &str) -> Vec<u8> {
    text.bytes().chain(std::iter::repeat(0)).take(8).collect()
}

fn wad(kind: &str, lumps: &Lumps) -> Vec<u8> {
    let (mut data, mut directory) = (Vec::<u8>::new(), Vec::new());
    for (title, bytes) in lumps {
        directory.extend(
            [(12 + data.len() as u32).to_le_bytes(), (bytes.len() as u32).to_le_bytes()]
                .concat()
                .into_iter()
                .chain(name(title)),
        );
        data.extend(bytes);
    }
    [kind.as_bytes(), &(lumps.len() as u32).to_le_bytes(), &(12 + data.len() as u32).to_le_bytes(), &data, &directory]
        .concat()
}

/// A picture of one colour, with its foot at the middle of its bottom edge.
fn patch(width: i16, height: u8, colour: u8) -> Vec<u8> {
    let columns = (8 + 4 * width as u32).to_le_bytes().repeat(width as usize);
    [
        shorts(&[width, height.into(), width / 2, height.into()]),
        columns,
        vec![0, height, 0],
        vec![colour; height.into()],
        vec![0, 255],
    ]
    .concat()
}

/// WALL is red above and green below, 128 tall. BARS has only its left half. Floors are blue, and the barrel is white.
fn art() -> Lumps {
    let palette = [0, RED, GREEN, BLUE, WHITE]
        .into_iter()
        .chain([0; 251])
        .flat_map(|colour: u32| colour.to_be_bytes().into_iter().skip(1))
        .collect();
    let texture = |title, width, patches: &[[i16; 3]]| {
        let placed = patches.iter().flat_map(|&[x, y, patch]| shorts(&[x, y, patch, 0, 0])).collect();
        [name(title), shorts(&[0, 0, width, 128, 0, 0, patches.len() as i16]), placed].concat()
    };
    let textures = [
        shorts(&[2, 0, 12, 0, 54, 0]),
        texture("WALL", 64, &[[0, 0, 0], [0, 64, 1]]),
        texture("BARS", 128, &[[0, 0, 1], [0, 64, 1]]),
    ]
    .concat();
    let names = [shorts(&[2, 0]), name("top"), name("BOTTOM")].concat();
    let pictures = [("TOP", patch(64, 64, 1)), ("BOTTOM", patch(64, 64, 2)), ("BAR1A0", patch(24, 48, 4))];
    let flats = [("F_START", vec![]), ("FLOOR", vec![3; 4096]), ("F_END", vec![])];
    [("PLAYPAL", palette), ("PNAMES", names), ("TEXTURE1", textures)].into_iter().chain(pictures).chain(flats).collect()
}

/// Two rooms of 256 units, the second north of the first, with the player in the first facing north.
struct Map {
    /// Vertices, flags, action, and the sectors in front and behind.
    lines: Vec<[i16; 6]>,
    heights: Vec<[i16; 2]>,
    things: Vec<[i16; 3]>,
    middle: &'static str,
    is_hexen: bool,
}

impl Map {
    fn new() -> Self {
        let walls = [(0, 3, 0), (2, 1, 0), (1, 0, 0), (3, 5, 1), (5, 4, 1), (4, 2, 1)]
            .map(|(from, to, sector)| [from, to, 0, 0, sector, -1]);
        let lines = walls.into_iter().chain([[3, 2, 4, 0, 0, 1]]).collect();
        Self { lines, heights: vec![[0, 128]; 2], things: vec![[128, 128, 1]], middle: "-", is_hexen: false }
    }

    fn lumps(&self) -> Lumps {
        let (mut lines, mut sides) = (Vec::new(), Vec::new());
        for &[from, to, flags, action, front, back] in &self.lines {
            let numbers = [front, back].map(|sector| {
                sides.extend(
                    [
                        shorts(&[0, 0]),
                        name("wall"),
                        name("WALL"),
                        name(if back < 0 { "WALL" } else { self.middle }),
                        shorts(&[sector]),
                    ]
                    .concat(),
                );
                if sector < 0 { -1 } else { (sides.len() / 30 - 1) as i16 }
            });
            lines.extend(
                [shorts(&[from, to, flags, action]), vec![0; if self.is_hexen { 4 } else { 2 }], shorts(&numbers)]
                    .concat(),
            );
        }
        let thing = |&[x, y, kind]: &[i16; 3]| {
            if self.is_hexen { shorts(&[0, x, y, 0, 90, kind, 0x107, 0, 0, 0]) } else { shorts(&[x, y, 90, kind, 7]) }
        };
        let sector =
            |heights: &[i16; 2]| [shorts(heights), name("floor"), name("FLOOR"), shorts(&[255, 0, 0])].concat();
        let vertices = shorts(&[
            0, 0, 256, 0, 256, 256, 0, 256, 256, 512, 0, 512, 100, 300, 150, 300, 120, 350, -50, 100, 50, 120,
        ]);
        let lumps = [
            ("MAP01", vec![]),
            ("THINGS", self.things.iter().flat_map(thing).collect()),
            ("LINEDEFS", lines),
            ("SIDEDEFS", sides),
            ("VERTEXES", vertices),
        ];
        lumps
            .into_iter()
            .chain([("SECTORS", self.heights.iter().flat_map(sector).collect())])
            .chain(self.is_hexen.then(|| ("BEHAVIOR", vec![])))
            .collect()
    }

    fn bytes(&self) -> Vec<u8> {
        wad("IWAD", &[art(), self.lumps()].concat())
    }

    fn world(&self) -> World {
        compile(Scene { sealed: false, ..load("a.wad", self.bytes()) })
    }
}

pub fn sample() -> Vec<u8> {
    Map { things: vec![[128, 128, 1], [128, 300, 2035]], middle: "BARS", ..Map::new() }.bytes()
}

/// What the player sees straight ahead from a height in map units.
fn ahead(world: &World, height: f64) -> u32 {
    render(world, pose(3.0, height / 32.0, -4.0, 0.0, 0.0), plain()).centre()
}

#[track_caller]
fn assert_whole(world: &World, places: usize) {
    for (_, pose) in world.wander(places, 1.0, 1).0.frames {
        // No picture of a map has this colour.
        let settings = Settings { background: Some(0xfe00fd), ..plain() };
        let picture = render(world, pose.into(), settings);
        assert_eq!(picture, render(world, pose.into(), Settings { portals: false, ..settings }), "from {pose}");
        assert_eq!(wrong_pixels(world, pose.into(), plain()), 0, "from {pose}");
        assert_eq!(picture.count(0xfe00fd), 0, "a hole from {pose}");
    }
}

#[test]
fn both_formats_give_sectors_portals_composed_walls_and_the_players_start() {
    for is_hexen in [false, true] {
        let world = Map { is_hexen, ..Map::new() }.world();
        assert_eq!((world.summary().sectors, world.summary().portals, world.warnings()), (2, 2, &[][..]));
        assert_eq!(world.cameras()[0].camera, pose(4.0, 41.0 / 32.0, -4.0, 0.0, 0.0));
        assert_eq!(
            [
                ahead(&world, 100.0),
                ahead(&world, 30.0),
                render(&world, pose(4.0, 1.0, -4.0, 0.0, -90.0), plain()).centre()
            ],
            [RED, GREEN, BLUE]
        );
        assert_whole(&world, 3);
    }
}

#[test]
fn upper_and_lower_textures_are_pegged_as_their_flags_say() {
    let seen = |flags| {
        let mut map = Map { heights: vec![[0, 128], [40, 90]], ..Map::new() };
        map.lines[6][2] = flags;
        [110.0, 20.0].map(|height| ahead(&map.world(), height))
    };
    assert_eq!([seen(4), seen(4 | 8), seen(4 | 16)], [[GREEN, RED], [RED, RED], [GREEN, GREEN]]);
}

#[test]
fn middle_textures_have_gaps_and_things_face_the_viewer() {
    let world = compile(load("a.wad", sample()));
    assert_eq!([1.0, 3.0].map(|x| render(&world, pose(x, 3.0, -4.0, 0.0, 0.0), plain()).centre()), [GREEN, RED]);
    for (x, z, yaw) in [(4.0, -14.0, 180.0), (7.0, -9.4, 90.0)] {
        assert_eq!(render(&world, pose(x, 1.0, z, yaw, 0.0), plain()).centre(), WHITE);
    }
}

#[test]
fn a_door_opens_as_the_eye_comes_near_and_a_pillar_does_not() {
    let sees_far_floor = |action, z: f64| {
        let mut map = Map { heights: vec![[0, 128], [0, 0]], ..Map::new() };
        map.lines[6][3] = action;
        let view = farside::Pose::looking_at(dvec3(4.0, 2.0, z), dvec3(4.0, 0.0, -10.0));
        render(&map.world(), view.into(), plain()).centre() == BLUE
    };
    assert_eq!([sees_far_floor(1, -1.0), sees_far_floor(1, -7.5), sees_far_floor(0, -7.5)], [false, true, false]);
}

#[test]
fn a_lift_goes_down_and_up_again() {
    let mut lumps = Map { heights: vec![[0, 256], [96, 256]], ..Map::new() }.lumps();
    // The line between the rooms calls the lift with tag 7, which is the far room.
    lumps[2].1[6 * 14 + 6..][..4].copy_from_slice(&shorts(&[62, 7]));
    lumps[5].1[50..52].copy_from_slice(&shorts(&[7]));
    let world = compile(with_add_ons(&Map::new(), &[lumps]));
    let view = farside::Pose::looking_at(dvec3(4.0, 1.5, -7.0), dvec3(4.0, 0.0, -10.0));
    let is_down = |time: u32| render(&world, view.into(), Settings { time: time.into(), ..plain() }).centre() == BLUE;
    let seen: Vec<bool> = (0..12).map(is_down).collect();
    assert!(seen.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 3, "{seen:?}");
}

#[test]
fn an_animated_flat_takes_turns_with_those_after_it() {
    let flats = [("FF_START", vec![]), ("FLOOR", vec![3; 4096]), ("FLOOR2", vec![1; 4096]), ("FF_END", vec![])];
    let record = [vec![0], name("FLOOR2"), vec![0], name("FLOOR"), vec![0], shorts(&[35, 0]), vec![255]].concat();
    let world = compile(with_add_ons(&Map::new(), &[flats.into_iter().chain([("ANIMATED", record)]).collect()]));
    let floor = |time| render(&world, pose(3.0, 2.0, -4.0, 0.0, -90.0), Settings { time, ..plain() }).centre();
    assert_eq!([0.5, 1.5, 2.5].map(floor), [BLUE, RED, BLUE]);
}

#[test]
fn untidy_maps_still_give_closed_rooms() {
    let changes: [fn(&mut Map); 6] = [
        |map| _ = map.lines.remove(3),
        |map| map.lines.extend([[1, 1, 0, 0, 0, -1], [0, 3, 0, 0, 0, -1], [0, 5, 0, 0, 0, -1]]),
        |map| map.lines.push([9, 10, 0, 0, 0, -1]),
        |map| map.heights[1] = [60, 20],
        |map| map.lines.push([0, 99, 0, 0, 0, -1]),
        |map| {
            map.heights.push([-50, 128]);
            map.lines.extend([[6, 8, 4, 0, 2, 2], [8, 7, 4, 0, 2, 2], [7, 6, 4, 0, 2, 2]]);
        },
    ];
    for (case, change) in changes.into_iter().enumerate() {
        let mut map = Map::new();
        change(&mut map);
        let world = map.world();
        assert_eq!(
            (world.warnings().len(), world.bounds().min.y),
            (usize::from(case == 4), 0.0),
            "case {case}: {:?}",
            world.warnings()
        );
        assert_whole(&world, 4);
    }
}

#[test]
fn an_add_on_says_that_it_needs_its_game_and_takes_its_textures_from_it() {
    let folder = Folder::new();
    let add_on = folder.write("add-on.wad", wad("PWAD", &Map::new().lumps()));
    assert!(Scene::load(&add_on).unwrap().warnings[0].contains("needs its game"));
    let options = LoadOptions {
        iwad: Some(folder.write("game.wad", wad("IWAD", &art()))),
        map: Some("map01".to_owned()),
        ..LoadOptions::default()
    };
    let scene = Scene::load_with(&add_on, &options).unwrap();
    assert_eq!((&scene.maps[..], &scene.warnings[..]), (&["MAP01".to_owned()][..], &[][..]));
    assert_eq!(ahead(&compile(scene), 100.0), RED);
    let error =
        Scene::load_with(&add_on, &LoadOptions { map: Some("E1M1".to_owned()), ..LoadOptions::default() }).unwrap_err();
    assert!(error.to_string().ends_with("it has no map E1M1, only MAP01"));
}

#[test]
fn textures_that_take_too_long_to_compose_are_refused() {
    // Each of these patches takes a quarter of a million steps to draw, and there are thousands.
    let mut lumps = [art(), Map::new().lumps()].concat();
    let wall = [shorts(&[1, 0, 8, 0]), name("WALL"), shorts(&[0, 0, 1024, 1, 0, 0, 4000]), vec![0; 10 * 4000]].concat();
    lumps.extend([("TEXTURE1", wall), ("TOP", patch(1024, 250, 1))]);
    assert_refused("a.wad", wad("IWAD", &lumps), "texels drawn is past the limit");
}

#[test]
fn other_kinds_are_refused_by_name() {
    assert_refused("a.wad", wad("PWAD", &vec![("MAP01", vec![]), ("TEXTMAP", vec![1])]), "UDMF");
    assert_refused("a.wad", wad("WAD2", &vec![]), "Quake");
    assert_refused("a.wad", wad("IWAD", &art()), "no maps");
    assert_refused("a.wad", &sample()[..6000], "the file ends too early");
}

/// The two rooms, with some lumps laid over them in further files.
fn with_add_ons(map: &Map, add_ons: &[Lumps]) -> Scene {
    let folder = Folder::new();
    let write = |(index, lumps)| folder.write(&format!("{index}.wad"), wad("PWAD", lumps));
    let options = LoadOptions { add_ons: add_ons.iter().enumerate().map(write).collect(), ..LoadOptions::default() };
    Scene::load_with(folder.write("game.wad", map.bytes()), &options).unwrap()
}

fn between(markers: [&'static str; 2], title: &'static str, bytes: Vec<u8>) -> Lumps {
    vec![(markers[0], vec![]), (title, bytes), (markers[1], vec![])]
}

#[test]
fn add_ons_replace_textures_in_order_with_png_lumps_and_large_flats() {
    let wall = |colour: u32| between(["TX_START", "TX_END"], "WALL", png(&[0xff00_0000 | colour]));
    let floor = between(["FF_START", "FF_END"], "FLOOR", vec![4; 128 * 128]);
    let world = compile(with_add_ons(&Map::new(), &[wall(0x12_3456), floor, wall(0x65_4321)]));
    assert_eq!(
        [ahead(&world, 100.0), render(&world, pose(3.0, 1.0, -4.0, 0.0, -80.0), plain()).centre()],
        [0x65_4321, WHITE]
    );
}

#[test]
fn light_fades_with_distance_as_in_the_game() {
    let white_wall = between(["TX_START", "TX_END"], "WALL", png(&[u32::MAX]));
    let grey = |light: i16, metres: f64| {
        let sectors = [shorts(&[0, 128]), name("FLOOR"), name("FLOOR"), shorts(&[light, 0, 0])].concat().repeat(2);
        let mut lumps = Map::new().lumps();
        lumps[5].1 = sectors;
        let world = compile(with_add_ons(&Map::new(), &[white_wall.clone(), lumps]));
        let settings = Settings { light: true, portals: false, ..plain() };
        render(&world, pose(3.0, 2.0, metres - 16.0, 0.0, 0.0), settings).centre() & 0xff
    };
    for (light, expected) in [(64, 7), (128, 39), (160, 107)] {
        let far = grey(light, 32.0);
        assert!(far.abs_diff(expected) <= 12 && grey(light, 2.0) > far + 40, "light {light} gives {far}");
    }
}

#[test]
fn a_translucent_line_shows_what_is_behind_it_and_a_generalised_door_opens() {
    let mut map = Map { middle: "WALL", ..Map::new() };
    map.lines[6][3] = 260;
    // The red half of the pane, before the blue floor of the far room.
    let pixel = render(&map.world(), pose(3.0, 3.9, -7.0, 0.0, -45.0), plain()).centre();
    assert!(pixel >> 16 > 100 && pixel & 0xff > 50, "{pixel:06x}");

    let mut map = Map { heights: vec![[0, 128], [0, 0]], ..Map::new() };
    map.lines[6][3] = 0x3c07;
    assert!(map.world().place_name(dvec3(4.0, 3.0, -12.0)).is_some());
}

#[test]
fn deep_water_shows_its_models_floor() {
    let mut lumps = Map { heights: vec![[0, 128], [-64, 128]], ..Map::new() }.lumps();
    // The first line gets the action and tag 7, and the far room that tag.
    lumps[2].1[6..10].copy_from_slice(&shorts(&[242, 7]));
    lumps[5].1[50..52].copy_from_slice(&shorts(&[7]));
    assert_eq!(with_add_ons(&Map::new(), &[lumps]).bounds().min.y, 0.0);
}

#[test]
fn map_information_names_the_sky_and_another_game_is_named() {
    let skies = [
        between(["TX_START", "TX_END"], "SKY1", png(&[u32::MAX])),
        between(["TX_START", "TX_END"], "DUSK", png(&[u32::MAX; 2])),
    ];
    for information in
        [("UMAPINFO", "MAP map01\n{\n skytexture = \"dusk\"\n}"), ("MAPINFO", "map 1 \"Hall\"\nsky1 DUSK 0")]
    {
        let scene = with_add_ons(&Map::new(), &[skies.concat(), vec![(information.0, information.1.into())]]);
        assert_eq!(scene.textures[scene.sky.unwrap().texture.index()].width, 2);
    }
    assert!(with_add_ons(&Map::new(), &[vec![("M_HTIC", vec![0])]]).warnings[0].contains("Heretic"));
}

#[test]
fn a_cutouts_edge_has_no_dark_rim() {
    let world = Map { middle: "BARS", ..Map::new() }.world();
    let picture = render(&world, world.opening_view(1.0, 0.0), Settings { light: false, ..Settings::default() });
    assert!((0..SIZE[0]).all(|x| apart(picture.at(x, 48), GREEN) <= 4));
}

/// Set `FREEDOOM_MAPS=all` for all 68, from 50 places each.
#[test]
#[ignore = "needs Debian's freedoom package"]
fn freedoom_is_exact_and_has_no_holes() {
    let (step, places) = if std::env::var_os("FREEDOOM_MAPS").is_some() { (1, 50) } else { (9, 8) };
    for game in ["freedoom1", "freedoom2"].map(|game| format!("/usr/share/games/doom/{game}.wad")) {
        for map in Scene::load(&game).unwrap().maps.into_iter().step_by(step) {
            println!("{map}");
            let mut scene = Scene::load_with(&game, &LoadOptions { map: Some(map), ..LoadOptions::default() }).unwrap();
            // The sky would show the background, and be taken for a hole.
            scene.materials.iter_mut().for_each(|material| material.mapping = farside::scene::Mapping::Surface);
            let world = compile(scene);
            assert_eq!(world.warnings(), [""; 0]);
            assert_whole(&world, places);
        }
    }
}
