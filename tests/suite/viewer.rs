//! The viewer, with no screen.

use std::sync::Arc;
use std::time::Duration;

use farside::scene::CameraPath;
use farside::teach::{Canvas, View};
use farside::viewer::{Action, Choice, Event, Key, Level, Request, Viewer};
use farside::{InstructionSet, Splits, World};

use crate::common::*;

fn open(world: World) -> Viewer {
    let level = Level { name: "level".to_owned(), world: Arc::new(world), maps: Vec::new() };
    Viewer::new(level, SIZE, InstructionSet::default()).unwrap()
}

fn draw(viewer: &mut Viewer, [width, height]: [usize; 2]) -> Picture {
    let mut pixels = vec![0; width * height];
    viewer.draw(&mut Canvas { pixels: &mut pixels, width }, Duration::ZERO).unwrap();
    Picture { pixels, width }
}

fn tap(viewer: &mut Viewer, key: Key) {
    [Event::Down(key), Event::Up(key)].into_iter().for_each(|event| viewer.handle(event));
}

#[test]
fn help_and_views_leave_the_tour_running_and_walking_ends_it() {
    let mut viewer = open(built_in("three-rooms"));
    "hvh1".chars().for_each(|letter| tap(&mut viewer, Key::Char(letter)));
    viewer.advance(0.3);
    assert!(viewer.hud().status[0].ends_with("(tour)"));
    viewer.handle(Event::Down(Key::Char('w')));
    viewer.advance(0.1);
    assert!(viewer.hud().status[0].ends_with("(walk)"));
}

#[test]
fn a_cue_has_its_caption_and_its_settings_until_the_next() {
    let mut viewer = open(level(
        "[[room]]\nname = 'a'\nrect = [-4, -4, 4, 4]\n[tour]\nstops = [[0, 0, 1, 0, 0, 0], [9, 0, 1, 0, 90, 0]]
        cue = [{ at = 0.2, caption = 'One', splits = 'off', view = 'order' }, { at = 0.6, caption = 'Two' }]",
    ));
    let seen = [0.1, 0.3, 0.3].map(|seconds| {
        viewer.advance(seconds);
        (viewer.hud().caption, viewer.title().contains("splits off"), viewer.hud().legend.len())
    });
    assert_eq!(seen, [(None, false, 0), (Some("One".to_owned()), true, 1), (Some("Two".to_owned()), false, 0)]);
}

#[test]
fn nothing_is_drawn_again_while_nothing_changes() {
    let is_stale_after_a_wait = |spin| {
        let mut viewer = open(level(&format!("[[object]]\nshape = 'box'\n{spin}")));
        viewer.advance(0.1);
        draw(&mut viewer, SIZE);
        viewer.advance(0.1);
        assert!(viewer.is_stale([10, 10]));
        viewer.is_stale(SIZE)
    };
    assert_eq!(["", "spin = [0, 9, 0]"].map(is_stale_after_a_wait), [false, true]);
}

#[test]
fn the_overlay_keeps_its_size_at_any_scale_and_fits_any_picture() {
    let mut viewer = open(level(
        "materials.m.colour = '#ff0000'\n[[room]]\nname = 'a'\nrect = [-4, -4, 4, 4]\nwall = 'm'\nfloor = 'm'\nceiling = 'm'",
    ));
    viewer.settings.light = false;
    let covered = [0.9, 0.25].map(|scale| {
        viewer.scale = scale;
        1280 * 720 - draw(&mut viewer, [1280, 720]).count(RED)
    });
    assert!(covered[0] > 10_000 && covered[1] < covered[0] * 11 / 10 && covered[1] < 1280 * 720 / 8, "{covered:?}");

    for action in
        [Action::Help, Action::Back, Action::Levels, Action::Back, Action::Wipe, Action::Stepper, Action::Editor]
    {
        viewer.act(action);
        for size in [[1, 1], [3, 200], [200, 2], [90, 60]] {
            assert!(draw(&mut viewer, size).pixels.iter().all(|&pixel| pixel <= WHITE));
        }
    }
}

#[test]
fn every_coloured_view_has_a_legend() {
    let mut viewer = open(built_in("planks"));
    for view in View::ALL {
        viewer.act(Action::View(view));
        assert_eq!(viewer.hud().legend.is_empty(), view == View::Plain);
    }
}

#[test]
fn a_comparison_opens_where_the_orders_differ() {
    let mut viewer = open(built_in("planks"));
    viewer.act(Action::Figures);
    viewer.lesson.wipe = Some((Splits::Off, 0.5));
    viewer.seek_contrast(true);
    viewer.words = farside::viewer::Words::Separate;
    let with_wipe = draw(&mut viewer, [640, 360]);
    viewer.lesson.wipe = viewer.lesson.wipe.map(|(_, share)| (Splits::Exact, share));
    let differing =
        draw(&mut viewer, [640, 360]).pixels.into_iter().zip(with_wipe.pixels).filter(|(a, b)| a != b).count();
    assert!(differing > 400, "{differing}");
}

#[test]
fn the_list_of_levels_asks_for_the_one_that_is_chosen() {
    let mut viewer = open(built_in("planks"));
    [Key::Char('j'), Key::Up, Key::Down, Key::Down, Key::Enter].into_iter().for_each(|key| tap(&mut viewer, key));
    assert!(matches!(viewer.take_requests()[..], [Request::Open(Choice::BuiltIn("three-rooms"))]));
}

#[test]
fn a_link_shows_the_same_again() {
    let mut viewer = open(built_in("three-rooms"));
    viewer.handle(Event::Down(Key::Left));
    viewer.advance(0.25);
    [Action::Order(Splits::Off), Action::Portals, Action::View(View::Order), Action::Freeze]
        .into_iter()
        .for_each(|action| viewer.act(action));
    let mut other = open(built_in("three-rooms"));
    other.follow(&viewer.link()).unwrap();
    assert_eq!((other.link(), other.title()), (viewer.link(), viewer.title()));
    assert!(other.follow(&[("fov".into(), "nan".into()), ("camera".into(), "0,0,0,0,0".into())].into()).is_err());
}

#[test]
fn a_recording_holds_each_frame_and_reads_back_the_same() {
    let mut viewer = open(built_in("three-rooms"));
    viewer.act(Action::Record);
    (0..5).for_each(|_| viewer.advance(0.1));
    viewer.act(Action::Record);
    let Some(Request::SavePath(path)) = viewer.take_requests().pop() else { panic!("nothing was recorded") };
    assert_eq!(path.frames.len(), 5);
    assert_eq!(CameraPath::from_csv(&path.to_csv()).unwrap(), path);
}
