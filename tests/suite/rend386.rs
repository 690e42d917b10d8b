//! REND386's PLG, FIG and WLD.

use farside::glam::dvec3;
use farside::{Scene, Settings, Splits, World};

use crate::common::*;

/// A square metre that faces the viewer, who looks along +Z.
fn card(name: &str, surface: &str) -> String {
    format!("{name} 4 1\n-500 -500 0\n500 -500 0 ignored\n500 500 0 # comment\n\n-500 500 0\n{surface} 4 0 1 2 3\n")
}

fn world(statements: &str) -> World {
    let folder = Folder::new();
    folder.write("CARD.PLG", card("card", "0x8001"));
    let scene = folder
        .load(
            "a.wld",
            format!(
                "start 0,0,-3000 0,0,0 1\nsurfacedef red 0x1f0\nsurfacemap m\nsurface 1 red\nusemap m\n{statements}"
            ),
        )
        .unwrap();
    assert_eq!(scene.warnings, [""; 0]);
    compile(scene)
}

fn seen(world: &World, time: f64) -> Picture {
    render(world, world.opening_view(1.0, time), Settings { time, light: true, ..plain() })
}

#[test]
fn space_is_left_handed_in_millimetres_and_only_fronts_show() {
    let right = world("object card 1,1,1 0,0,0 1500,0,0");
    assert_eq!((seen(&right, 0.0).at(120, 48), right.bounds().max), (RED, dvec3(2.0, 0.5, 0.0)));
    assert_eq!(seen(&world("object card 1,1,1 0,180,0"), 0.0).count(RED), 0);
    assert_eq!(
        seen(&world("object card 1,1,1 0,90,0 3000,0,-3000\nstart 0,0,-3000 90,0,0"), 0.0).centre(),
        RED,
        "a pan turns right"
    );
    assert_eq!(world("object card\nstart 0,0,0 0,180,0").cameras()[0].camera.pose.pitch, 0.0, "as VR-386 wrote it");
    assert_eq!(
        seen(&world("polyobj 3 red -500,-500,0 0,500,0 500,-500,0"), 0.0).centre(),
        RED,
        "a polyobj runs clockwise"
    );
}

#[test]
fn the_four_surface_types_and_the_light_follow_the_palette() {
    let shown = |surface: &str, light: &str| {
        seen(&world(&format!("ambient 64\nlight {light} spot\nsurfacedef red {surface}\nobject card")), 0.0)
    };
    assert_eq!([shown("14", "0,0,-1").centre(), shown("0xb80", "0,0,-1").centre()], [0xffff55, 0x000069]);
    // Full light gives shade 15 of 16, and the ambient half gives shade 7.
    assert_eq!(["0,0,-1", "0,0,1"].map(|light| shown("shaded_1_255", light).centre()), [RED, 0x5d0000]);
    let metal = render_sized(
        &world("surfacedef red metal_1_0\nobject card"),
        pose(0.0, 0.0, 0.4, 0.0, 0.0),
        Settings::default(),
        [200, 200],
    )
    .0;
    assert_eq!((0..200).map(|y| metal.at(0, y)).collect::<std::collections::HashSet<_>>().len(), 16);
    let glass = render_sized(
        &world("surfacedef red glass_1_0\nobject card"),
        pose(0.0, 0.0, 0.01, 0.0, 0.0),
        plain(),
        [200, 200],
    )
    .0;
    assert_eq!(glass.count(VOID), 200 * 100);
}

#[test]
fn a_file_holds_several_objects_or_levels_of_detail() {
    assert_eq!(load("a.plg", card("a", "1") + &card("b", "2")).objects.len(), 2);
    let world = compile(load("a.plg", format!("##MULTI\n{}{}", card("far_5", "0x1f0"), card("near_30", "0xbf0"))));
    assert_eq!(
        [1.0, 5.0, 50.0].map(|z| render(&world, pose(0.0, 0.0, z, 0.0, 0.0), plain()).centre()),
        [BLUE, RED, VOID]
    );
}

#[test]
fn a_figures_joints_carry_each_other_and_can_be_posed_by_name() {
    let folder = Folder::new();
    folder.write("card.plg", card("card", "1"));
    folder.write("arm.fig", "comment = an arm {;\n{ name = upper; pos = 1000,0,0;\n { NAME = hand; pos = 1000,0,0; plgfile = card.plg scale .1,.1,1; } }");
    let centre =
        |more: &str| folder.load("a.wld", format!("figure f = arm 2,2,2\n{more}")).unwrap().bounds().centre().round();
    assert_eq!([centre(""), centre("rotate F.upper 0,0,90")], [dvec3(4.0, 0.0, 0.0), dvec3(2.0, 2.0, 0.0)]);
}

#[test]
fn tasks_spin_objects_and_cycle_colours() {
    let spinning = world("object c=card\ntask sculspin 180 c;0,90,0");
    assert_eq!([0.0, 2.0, 4.0].map(|time| seen(&spinning, time).centre()), [RED, VOID, RED]);
    let cycling = world("object c=card\ntask spinner 90 c;0x1f0,0xbf0");
    assert_eq!([0.1, 0.6, 1.1].map(|time| seen(&cycling, time).centre()), [RED, BLUE, RED]);
}

#[test]
fn a_state_machine_runs_its_ride_once_the_visitor_comes() {
    let ride = world(
        "object car=card\nanimation 100
        state wait\n do sensor(0,0,0 1,1,1) [exit] [go=1]\n if (go=1) car=attach(1) [state=out]
        state out\n do car=step(1000,x,x x,x,x)\n do car=poslimit(x,x,x 2000,x,x) [state=rest] []
        state rest\n do timer(5) [exit] [state=home]
        state home\n do car=moveto(0,x,x x,x,x)",
    );
    let x = |time| (ride.camera_at(&ride.cameras()[1], time).pose.position.x * 5.0).round() / 5.0;
    assert_eq!([0.5, 2.0, 4.0, 7.5, 9.0].map(x), [0.0, 1.0, 2.0, 2.0, 0.0]);
}

#[test]
fn a_state_machine_can_pick_any_level_of_detail() {
    let folder = Folder::new();
    // Of equal details, the last is the first.
    folder.write("many.plg", "#MULTI\n".to_owned() + &card("a", "0xbf0") + &card("a", "0x1f0").repeat(99));
    let machine = "animation 100\nstate a\ndo timer(1) [] [state=b]\nstate b\ndo c=userep(7)\ndo c=userep(100)";
    let world = compile(folder.load("a.wld", format!("object c=many\n{machine}")).unwrap());
    assert_eq!([0.5, 1.5].map(|time| seen(&world, time).centre()), [RED, BLUE]);
}

#[test]
fn userep_0_returns_to_automatic_detail() {
    let folder = Folder::new();
    folder.write("two.plg", "#MULTI\n".to_owned() + &card("a_0", "0xbf0") + &card("a_9999", "0x1f0"));
    let machine = "animation 100\nstate a\ndo c=userep(1)\ndo timer(1) [] [state=b]\nstate b\ndo c=userep(0)";
    let world = compile(folder.load("a.wld", format!("start 0,0,-3000 0,0,0 1\nobject c=two\n{machine}")).unwrap());
    assert_eq!([0.5, 1.5].map(|time| seen(&world, time).centre()), [RED, BLUE]);
}

#[test]
fn a_fixed_object_stays_put_and_a_camera_keeps_its_ambient_light() {
    assert_eq!(seen(&world("fixedobj c=card\ntask sculspin 180 c;0,90,0"), 2.0).centre(), RED);

    let lit = "surfacedef dull 0x11f0\nsurface 1 dull\nobject card\nlight 0,0,9000";
    let world = world(&format!("{lit}\nambient 120\ncamera 2 0,0,-3000 0,0,0 1\nambient 10"));
    let red = |camera: usize| render(&world, world.cameras()[camera].camera, Settings::default()).centre() >> 16;
    assert!(red(1) > red(0) + 50, "{} and {}", red(0), red(1));
}

#[test]
fn objects_share_the_materials_of_one_colour_cycle() {
    let materials = |count| world(&"object c=card\ntask spinner 9 c;1,2,3\n".repeat(count)).summary().materials;
    assert_eq!(materials(50), materials(1));
    let long = format!("polyobj 1 1 0,0,0\nsegment s=\ntask spinner 9 s;{}", "1,".repeat(257));
    assert_refused("a.wld", long, "a.wld:3: 257 surfaces in one cycle is past the limit");
}

#[test]
fn dos_habits_work_from_any_folder() {
    let folder = Folder::new();
    folder.write("PARK/RIDES/CARD.PLG", card("card", "1").replace('\n', "\r\n") + "\x1a junk");
    folder.write("PARK/RIDES/Ride.Txt", "OBJECT card\r\n");
    for bytes in as_editors_save("LoadPath park\\rides\ninclude ride.txt\nobject park\\rides\\card\nvideodev vd256\n") {
        let scene = folder.load("PARK.WLD", bytes).unwrap();
        assert_eq!((scene.polygons(), scene.warnings), (2, vec![]));
    }
}

#[test]
fn a_damaged_part_is_a_warning_and_the_rest_loads() {
    let folder = Folder::new();
    folder.write("bad.plg", card("whole", "1") + "broken 1 0\n1 2^ 3");
    let scene: Scene = folder.load("a.wld", "object gone\nobject bad\nhither10\nwibble 1").unwrap();
    let [missing, damaged, unknown] = &scene.warnings[..] else { panic!("{:?}", scene.warnings) };
    assert!(
        missing.ends_with("a.wld:1: there is no file gone.plg")
            && damaged.contains("a.wld:2: ")
            && damaged.contains("bad.plg:9: ")
    );
    assert_eq!((unknown.as_str(), scene.polygons()), ("statements that were not understood (2): hither10, wibble", 1));
    assert_refused("a.wld", "object gone", "nothing in this world could be loaded");
    assert_refused("a.plg", "a 3 1\n0 0 0\n1 1 1", "a.plg:3: the file ends too early");
    assert_refused("a.fig", "{\n{ }", "a.fig:2: the file ends inside a segment");
}

#[test]
fn an_include_cycle_is_an_error_that_names_it() {
    let folder = Folder::new();
    folder.write("b.wld", "\ninclude A.WLD");
    let message = folder
        .load("a.wld", "polyobj 1 1 0,0,0\ninclude b.wld")
        .unwrap_err()
        .to_string()
        .replace(&*folder.path("").to_string_lossy(), "");
    assert_eq!(message.to_lowercase(), "b.wld:2: the includes form a cycle: a.wld -> b.wld -> a.wld");
}

#[test]
fn the_windmills_own_splits_cure_its_errors_and_name_its_areas() {
    let world = built_in("windmill");
    let wrong = |splits| {
        world
            .wander(10, 1.0, 1)
            .0
            .frames
            .iter()
            .map(|&(_, pose)| wrong_pixels(&world, pose.into(), in_order(splits)))
            .sum::<usize>()
    };
    assert!(wrong(Splits::Classic) < wrong(Splits::Off) / 4 && wrong(Splits::Exact) == 0);
    assert_eq!(
        [0, 1].map(|camera| world.place_name(world.cameras()[camera].camera.pose.position)),
        [Some("Path"), Some("Mill")]
    );
}
