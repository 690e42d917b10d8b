//! The lab, used through the viewer as a user would.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::Lab;
use crate::scene::NamedCamera;
use crate::teach::Canvas;
use crate::viewer::{Action, Edit, Event, Key, LabPanel, Level, Request, Viewer, Words};
use crate::{BuiltIn, InstructionSet, Pose, Renderer, Scene, Settings, World};

const SIZE: [usize; 2] = [480, 270];

struct User {
    viewer: Viewer,
    pixels: Vec<u32>,
}

fn level(name: &str, scene: Scene) -> Level {
    Level { name: name.to_owned(), world: Arc::new(World::new(scene).unwrap()), maps: Vec::new() }
}

impl User {
    fn of(scene: Scene) -> Self {
        let level = level("", scene);
        let mut user =
            Self { viewer: Viewer::new(level, SIZE, InstructionSet::default()).unwrap(), pixels: Vec::new() };
        user.viewer.words = Words::Separate;
        user.look();
        user
    }

    fn in_level(name: &str) -> Self {
        Self::of(Scene::load(name).unwrap())
    }

    fn look(&mut self) -> Option<LabPanel> {
        self.viewer.advance(0.0);
        self.pixels.resize(SIZE[0] * SIZE[1], 0);
        self.viewer.draw(&mut Canvas { pixels: &mut self.pixels, width: SIZE[0] }, Duration::ZERO).unwrap();
        self.viewer.hud().lab
    }

    /// The panel, once the scores are in.
    fn score(&mut self) -> LabPanel {
        while self.viewer.hud().lab.unwrap().heading.contains("...") {
            self.viewer.advance(0.0);
        }
        self.look().unwrap()
    }

    fn drag(&mut self, from: DVec2, to: DVec2) {
        for (at, is_down) in [(from, true), (from.midpoint(to), true), (to, true), (to, false)] {
            self.viewer.handle(Event::Pointer { at, buttons: [is_down, false] });
        }
    }

    fn editor(&self) -> &super::Editor {
        self.viewer.lab.as_ref().and_then(Lab::as_editor).unwrap()
    }

    /// Stands at `eye`, and clicks on what is towards `target`.
    fn click(&mut self, eye: [f64; 3], target: [f64; 3]) {
        self.viewer.look_from(NamedCamera::new("", Pose::looking_at(eye.into(), target.into())));
        self.look();
        let middle = DVec2::from(self.editor().panes.picture.size.map(|side| side as f64)) / 2.0;
        self.drag(middle, middle);
    }

    fn draw(&mut self, ends: [[f64; 2]; 2]) {
        let (plan, corner) = (self.editor().plan, -self.editor().panes.plan.local(DVec2::ZERO));
        let [from, to] = ends.map(|[x, z]| corner + plan.pixel(dvec3(x, 0.0, z)));
        self.drag(from, to);
    }

    fn edit(&mut self, edit: Edit) {
        self.viewer.act(Action::Edit(edit));
    }

    #[track_caller]
    fn expect(&mut self, is_solved: bool) {
        let panel = self.score();
        assert_eq!(panel.is_solved, is_solved, "{}", panel.heading);
        assert!(panel.heading.ends_with("; 0 in the exact order"), "{}", panel.heading);
    }

    fn saved(&mut self, text: &str) -> String {
        self.edit(Edit::Save);
        let Some(Request::SavePlanes(planes)) = self.viewer.take_requests().pop() else { panic!("nothing was saved") };
        planes.written_into(text).unwrap()
    }
}

const GROUND: ([f64; 3], [f64; 3]) = ([-4.2, 9.0, -4.3], [-4.2, 0.0, -4.2]);

#[test]
fn the_wall_takes_one_click_and_that_can_be_undone() {
    let mut user = User::in_level("puzzle-1");
    user.expect(false);
    user.click([6.0, 2.5, 6.0], [0.0, 2.5, 0.0]);
    user.expect(true);
    user.click([-6.0, 2.5, -6.0], [1.0, 2.5, -1.0]);
    user.expect(true);
    (0..12).for_each(|_| user.edit(Edit::Slide(1.0)));
    user.edit(Edit::Delete);
    user.expect(false);
    (0..13).for_each(|_| user.edit(Edit::Undo));
    user.expect(true);
}

#[test]
fn a_line_near_a_wall_snaps_to_it_and_a_puzzle_keeps_its_planes() {
    let level = |name| level(name, Scene::load(name).unwrap());
    let mut user = User::in_level("planks");
    user.viewer.open(level("puzzle-1"));
    user.expect(false);
    user.draw([[-3.0, 3.2], [3.0, -2.9]]);
    user.expect(true);
    for (name, is_solved) in [("puzzle-2", false), ("puzzle-1", true)] {
        user.viewer.open(level(name));
        user.expect(is_solved);
    }
}

#[test]
fn the_yard_is_solved_only_with_the_ground_first() {
    let mut user = User::in_level("puzzle-2");
    user.click([6.0, 2.5, 6.0], [0.0, 2.5, 0.0]);
    user.click(GROUND.0, GROUND.1);
    user.expect(false);
    assert!(user.score().text[1].starts_with("The ground reaches across plane 1."));
    user.edit(Edit::Reorder(-1));
    user.expect(true);
}

#[test]
fn the_logs_take_two_lines_on_the_plan_and_a_plane_can_be_dragged() {
    let mut user = User::in_level("puzzle-3");
    user.draw([[-4.0, -0.72], [4.0, -0.72]]);
    user.expect(false);
    user.draw([[-4.0, 3.2], [4.0, 3.2]]);
    user.expect(false);
    user.draw([[0.0, 3.2], [0.0, 0.72]]);
    user.expect(true);
}

#[test]
fn the_stalls_and_the_house_are_solved_at_par() {
    let stalls: &[_] = &[
        GROUND,
        ([4.0, 2.0, 4.0], [4.0, 2.0, 0.0]),
        ([3.0, 2.0, 4.0], [-1.5, 2.0, 4.0]),
        ([5.0, 2.0, -4.0], [1.5, 2.0, -4.0]),
    ];
    let house: &[_] = &[
        GROUND,
        ([0.0, 4.0, 2.0], [0.0, 4.0, -3.0]),
        ([0.0, 4.0, 2.0], [-4.0, 4.0, 2.0]),
        ([0.0, 4.0, 2.0], [4.0, 4.0, 2.0]),
        ([0.0, 4.0, 2.0], [0.0, 2.6, 1.0]),
        ([3.0, 2.0, 2.5], [0.5, 2.0, 2.5]),
    ];
    for (name, clicks) in [("puzzle-4", stalls), ("puzzle-5", house)] {
        let mut user = User::in_level(name);
        for &(eye, target) in clicks {
            user.expect(false);
            user.click(eye, target);
        }
        user.expect(true);
    }
}

#[test]
fn the_knot_keeps_wrong_pixels_whatever_planes_are_added() {
    let mut user = User::in_level("puzzle-6");
    user.expect(false);
    user.click([0.0, 3.0, 0.0], [0.0, 3.0, -4.5]);
    user.expect(true);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3 {
        user.draw([[0.0; 2]; 2].map(|end| end.map(|_| 8.0 * random.f64() - 4.0)));
        assert!(!user.score().heading.contains(": 0 with"));
    }
    user.edit(Edit::WorstView);
    user.look();
    let is_magenta = |pixel: &&u32| **pixel >> 16 > 200 && **pixel >> 8 & 255 < 50 && **pixel & 255 > 170;
    assert!(user.pixels.iter().filter(is_magenta).count() > 50);
}

#[test]
fn saved_planes_keep_the_rest_of_the_file_and_score_the_same_when_it_is_opened_again() {
    let text = BuiltIn::named("puzzle-2").and_then(|level| level.toml()).unwrap();
    let text = format!("# Mine.\n{text}").replace('\n', "\r\n");
    let open = |text: &str| User::of(Scene::from_bytes("a.toml", text.as_bytes()).unwrap());
    let mut user = open(&text);
    user.click([6.0, 2.5, 6.0], [0.0, 2.5, 0.0]);
    user.click(GROUND.0, GROUND.1);
    let first = user.saved(&text);
    assert!(first.starts_with(&text) && first.matches("[[split]]").count() == 2, "{first}");

    let mut user = open(&first);
    user.expect(false);
    user.edit(Edit::Reorder(-1));
    open(&user.saved(&first)).expect(true);
}

#[test]
fn deleting_a_named_plane_leaves_a_file_that_opens() {
    let text = BuiltIn::named("slanted-wall").and_then(|level| level.toml()).unwrap();
    let mut user = User::in_level("slanted-wall");
    user.viewer.act(Action::Editor);
    assert_eq!(user.saved(text), text);
    user.edit(Edit::Delete);
    let saved = user.saved(text);
    assert!(Scene::from_bytes("a.toml", saved.as_bytes()).unwrap().splits.is_empty());
    assert!(text.lines().filter(|line| line.starts_with('#')).all(|comment| saved.contains(comment)));
}

#[test]
fn the_last_step_is_the_frame_and_each_step_back_is_as_it_was() {
    for name in ["three-rooms", "planks", "puzzle-5", "maze:9"] {
        let mut user = User::in_level(name);
        user.viewer.handle(Event::Down(Key::Char('4')));
        user.look();
        let (_, count) = user.viewer.step().unwrap();
        user.viewer.act(Action::Step(count as isize / 2));
        let (halfway, picture) = (user.look(), user.pixels.clone());
        user.viewer.handle(Event::Down(Key::End));
        assert!(user.look().unwrap().heading.contains(&format!("{count} of {count}")));

        let size = [SIZE[0] * 60 / 100, SIZE[1]];
        let (mut frame, camera) = (vec![0; size[0] * size[1]], user.viewer.pilot.camera());
        Renderer::new().render(&user.viewer.level.world, &camera, &Settings::default(), &mut frame, size[0]).unwrap();
        assert!(user.pixels.chunks(SIZE[0]).flat_map(|row| &row[..size[0]]).eq(&frame), "{name}");

        user.viewer.act(Action::Step(count as isize / 2 + 1 - count as isize));
        assert!(user.look() == halfway && user.pixels == picture, "{name}");
    }
}

#[test]
fn a_pixel_tells_what_was_painted_there_and_which_plane_decided() {
    let mut user = User::in_level("puzzle-1");
    user.viewer.act(Action::Stepper);
    user.viewer.look_from(NamedCamera::new("", Pose::looking_at(dvec3(5.0, 0.6, 5.0), DVec3::Y * 0.6)));
    user.viewer.act(Action::Step(isize::MAX));
    user.look();
    user.viewer.handle(Event::Pointer { at: dvec2(150.0, 135.0), buttons: [false; 2] });
    let story = user.look().unwrap().text.pop().unwrap();
    let places =
        ["3 times: blue box", "then wall (by plane ", "then red box (by plane "].map(|words| story.find(words));
    assert!(places[0].is_some() && places.is_sorted(), "{story}");
}
