//! Doors and lifts.

use farside::glam::DVec3;
use farside::{Engine, Settings, Steering, Walker, World};

use crate::common::*;

/// Two rooms, with a red door of this width in the opening of 2 m between them.
fn with_door(width: f64, door: &str) -> World {
    level(&format!(
        "[materials]\nred = {{ colour = '#ff0000' }}\nblue = {{ colour = '#0000ff' }}
        [[room]]\nname = 'a'\nrect = [-4, 0, 4, 9]\n[[room]]\nname = 'b'\nrect = [-1, -9, 1, 0]\nwall = 'blue'
        [[object]]\nshape = 'box'\nsize = [{width}, 3, 0.1]\nmaterial = 'red'\ndoor = {{ {door} }}"
    ))
}

#[test]
fn a_shut_door_closes_its_portal_and_opens_as_the_eye_comes_near() {
    let world = with_door(2.0, "slide = [2, 0, 0]");
    for engine in Engine::ALL {
        let from = |z| {
            let (picture, stats) =
                render_sized(&world, pose(0.0, 1.5, z, 0.0, 0.0), Settings { engine, ..plain() }, SIZE);
            (picture.centre(), stats.sectors)
        };
        assert_eq!([from(6.0), from(1.0), from(6.0)], [(RED, Some(1)), (BLUE, Some(2)), (RED, Some(1))]);
    }
    (0..40).for_each(|step| _ = same_without_portals(&world, pose(1.0, 1.5, 0.1 * f64::from(step), 20.0, 0.0)));
}

#[test]
fn a_door_with_a_gap_leaves_its_portal_open() {
    let (picture, stats) = render_sized(&with_door(1.7, "swing = 90"), pose(0.0, 1.5, 5.0, 0.0, 0.0), plain(), SIZE);
    assert!(stats.sectors == Some(2) && picture.count(BLUE) > 0);
}

fn walk(world: &World, walker: &mut Walker, travel: DVec3, times: std::ops::Range<u32>) -> DVec3 {
    times.for_each(|frame| {
        walker.advance(world, &Steering { travel, ..Steering::default() }, 0.05, 0.05 * f64::from(frame))
    });
    walker.camera.pose.position
}

#[test]
fn a_door_is_solid_until_it_opens() {
    let end = |door| {
        let world = with_door(2.0, door);
        walk(&world, &mut Walker::new(&world, pose(0.0, 1.55, 6.0, 0.0, 0.0), true), -DVec3::Z, 0..80).z
    };
    assert!(end("slide = [2, 0, 0]") < -5.0);
    assert!(end("slide = [2, 0, 0], reach = 0.1") > 0.3);
}

#[test]
fn a_lift_carries_the_walker_up_and_down() {
    let world = level(
        "[[room]]\nname = 'a'\nrect = [-4, -4, 4, 4]\nheights = [0, 9]
        [[object]]\nshape = 'box'\nsize = [2, 0.2, 2]\ndoor = { slide = [0, 4, 0], period = 8 }",
    );
    let mut walker = Walker::new(&world, pose(0.0, 1.75, 0.0, 0.0, 0.0), true);
    let heights = [0..80, 80..160].map(|times| walk(&world, &mut walker, DVec3::ZERO, times).y);
    assert!((heights[0] - 5.75).abs() < 0.01 && (heights[1] - 1.75).abs() < 0.01, "{heights:?}");
}
