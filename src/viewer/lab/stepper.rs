//! Steps through one frame, forwards and back: the portal recursion, and then the walk of the tree.

use std::collections::HashSet;

use glam::DVec2;

use super::panes::{CURRENT, DONE, FAINT, INK, PAPER, Pane, Panes};
use super::plan::Plan;
use super::trace::{Moment, Trace};
use super::{tree, wording};
use crate::error::Result;
use crate::geometry::polygon;
use crate::render::frame::Frame;
use crate::render::steps::{Sight, Step};
use crate::render::tiles::Rows;
use crate::render::{InstructionSet, Renderer, Settings, Splits};
use crate::scene::Camera;
use crate::teach::canvas::distinct;
use crate::teach::{Canvas, overlays};
use crate::viewer::action::Action;
use crate::viewer::hud::{Button, LabPanel};
use crate::viewer::input::Gesture;
use crate::viewer::text::Typewriter;
use crate::world::World;
use crate::world::bodies::BodyId;
use crate::world::level::bsp::EMPTY;

/// Seconds for a step when it plays by itself, and for all of them at most.
const STEP_TIME: f64 = 0.8;
const PLAY_TIME: f64 = 40.0;
/// How much of the ghost is hidden, of 256.
const GHOST: u32 = 150;
const MANY_STEPS: usize = 300;
const BLOCKED: u32 = 0xff_6a60;

#[derive(Default)]
pub struct Stepper {
    renderer: Renderer,
    panes: Panes,
    trace: Trace,
    /// What that is of.
    traced: Option<(Camera, Settings, Pane)>,
    index: usize,
    /// While it plays, the steps that are due.
    playing: Option<f64>,
    /// The pixel that is pointed at, and what was painted there.
    pointed: Option<[usize; 2]>,
    story: Option<String>,
}

impl Stepper {
    pub fn new(instructions: InstructionSet) -> Self {
        Self { renderer: Renderer::with_instructions(instructions), ..Self::default() }
    }

    pub fn step(&self) -> (usize, usize) {
        (self.index, self.trace.moments.len())
    }

    fn last(&self) -> usize {
        self.trace.moments.len().saturating_sub(1)
    }

    pub fn go(&mut self, by: isize) {
        // Before the first frame is drawn, it is not known how many steps there are.
        let last = if self.traced.is_some() { self.last() } else { usize::MAX };
        (self.index, self.playing) = (self.index.saturating_add_signed(by).min(last), None);
    }

    pub fn play(&mut self) {
        self.playing = self.playing.xor(Some(0.0));
        self.index = if self.index == self.last() { 0 } else { self.index };
    }

    pub fn advance(&mut self, seconds: f64) -> bool {
        let Some(due) = self.playing else { return false };
        let due = due + seconds * (self.last() as f64 / PLAY_TIME).max(1.0 / STEP_TIME);
        self.go(due as isize);
        self.playing = (self.index < self.last()).then_some(due.fract());
        due >= 1.0
    }

    pub fn gesture(&mut self, gesture: Gesture) -> bool {
        let (Gesture::Hover(at) | Gesture::Click(at)) = gesture else { return false };
        let pointed = self.panes.picture.pixel(at);
        std::mem::replace(&mut self.pointed, pointed) != pointed
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        typewriter: &mut Typewriter,
        world: &World,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<()> {
        self.panes.lay_out(canvas, typewriter);
        let (Panes { picture, plan, tree, .. }, settings) =
            (&self.panes, Settings { splits: Splits::Exact, ..*settings });
        let (picture, plan, tree, was_at_end) = (*picture, *plan, *tree, self.index > 0 && self.index == self.last());
        let Renderer { memory, tiles, .. } = &mut self.renderer;
        let frame = memory.cull(world, camera, &settings, picture.size)?;
        if self.traced != Some((*camera, settings, picture)) {
            self.trace.take(&frame)?;
            self.traced = Some((*camera, settings, picture));
            self.index = if was_at_end { usize::MAX } else { self.index }.min(self.trace.moments.len() - 1);
        }
        let (trace, index) = (&mut self.trace, self.index);
        let painted = trace.moments[index].painted;
        let place = self.pointed.map(|[x, y]| (DVec2::new(x as f64, y as f64) + 0.5) * frame.view.lens.pixel());
        self.story = place.map(|place| wording::story(trace, &frame.bodies, &trace.painted_at(place, painted)));

        self.panes.paint((canvas, typewriter), picture, "", |own, _| {
            // Nothing is painted while portals are followed, so they are shown over a ghost of what is to come.
            let is_ghost = follows_portals(&trace.moments[index].step) && index + 1 < trace.moments.len();
            let later = trace.list.entries.split_off(if is_ghost { trace.list.entries.len() } else { painted });
            let rows = Rows::new(own.pixels, own.width, own.width)?;
            tiles.for_each(&frame, Some(&trace.list), rows, |shaders, draws, rows| shaders.paint(&frame, draws, rows));
            trace.list.entries.extend(later);
            if is_ghost {
                own.shade([0, 0], picture.size, PAPER, GHOST);
            }
            if index + 1 < trace.moments.len() {
                point_out(own, &frame, trace, index);
            }
            Ok(())
        })?;
        self.panes.paint((canvas, typewriter), plan, "From above", |own, typewriter| {
            draw_plan((own, typewriter), &frame, camera, trace, index);
            Ok(())
        })?;
        self.panes.paint((canvas, typewriter), tree, "Tree: backs go left", |own, typewriter| {
            draw_tree((own, typewriter), world, trace, index);
            Ok(())
        })
    }

    pub fn panel(&self, world: &World) -> LabPanel {
        let Some(moment) = self.trace.moments.get(self.index) else { return LabPanel::default() };
        let stage = match &moment.step {
            _ if self.index == self.last() => "the frame is done",
            step if follows_portals(step) => "following portals",
            _ => "walking the tree",
        };
        let (can_go_back, can_go_on) = (self.index > 0, self.index < self.last());
        let story = match &self.story {
            _ if self.index == 0 && self.last() > MANY_STEPS => {
                "This is a long frame. The level three-rooms has short ones."
            }
            Some(story) => story,
            None => "Point at the picture to see what was painted there, and why.",
        };
        LabPanel {
            heading: format!("Step {} of {}: {stage}", self.index + 1, self.last() + 1),
            text: vec![wording::explain(&self.trace, self.index, world), story.to_owned()],
            buttons: vec![
                Button::new("First", "Home", Action::Step(-(self.index as isize))).only_if(can_go_back),
                Button::new("Back", "Left", Action::Step(-1)).only_if(can_go_back),
                Button::new("Next", "Right", Action::Step(1)).only_if(can_go_on),
                Button::new("Ten on", "", Action::Step(10)).only_if(can_go_on),
                Button::new("Last", "End", Action::Step(self.last() as isize)).only_if(can_go_on),
                Button::new(if self.playing.is_some() { "Pause" } else { "Play" }, "Enter", Action::Play),
                Button::new("Close", "Esc", Action::Stepper),
            ],
            is_solved: false,
        }
    }
}

fn follows_portals(step: &Step) -> bool {
    matches!(step, Step::Start { .. } | Step::Portal { .. } | Step::NoPortals)
}

fn portal_colour(to: u32, sight: Sight) -> u32 {
    if sight == Sight::Through { distinct(to as usize) } else { BLOCKED }
}

/// Outlines on the picture the portals so far, or else the polygons that were just painted.
fn point_out(canvas: &mut Canvas, frame: &Frame, trace: &Trace, index: usize) {
    let moments = &trace.moments[..=index];
    if let Step::Portal { .. } = moments[index].step {
        for (at, moment) in moments.iter().enumerate() {
            match &moment.step {
                Step::Portal { to, ring, sight, .. } if at == index || *sight == Sight::Through => {
                    overlays::pane(
                        canvas,
                        &frame.pixel_view,
                        ring,
                        portal_colour(*to, *sight),
                        if at == index { 110 } else { 24 },
                    );
                }
                _ => {}
            }
        }
    }
    let before = index.checked_sub(1).map_or(0, |before| moments[before].painted);
    for entry in &trace.list.entries[before..moments[index].painted] {
        overlays::outline(canvas, frame, trace.list.outline(entry), CURRENT);
    }
}

fn draw_plan(
    (canvas, typewriter): (&mut Canvas, &mut Typewriter),
    frame: &Frame,
    camera: &Camera,
    trace: &Trace,
    index: usize,
) {
    let (world, eye, Moment { node, painted, .. }) = (frame.world, camera.pose.position, &trace.moments[index]);
    let plan = Plan::new(world, eye, [canvas.width, canvas.height()]);
    let surfaces = trace.list.entries[..*painted].iter().map(|entry| entry.surface);
    let done: HashSet<usize> = surfaces.filter(|own| own.body == BodyId::LEVEL).map(|own| own.face as usize).collect();
    plan.level(canvas, world, |face| done.contains(&face).then_some(DONE));

    for (at, moment) in trace.moments[..=index].iter().enumerate() {
        let Step::Portal { to, ring, sight, .. } = &moment.step else { continue };
        let (points, from) = (plan.flat(ring), plan.pixel(eye));
        if *sight == Sight::Through {
            // The narrowed view, from the portal to the far end of the sector behind it.
            let room =
                world.level.named_sectors.as_ref().map_or(plan.region, |sectors| sectors.rooms[*to as usize].bounds);
            let turn = |point: &DVec2| (plan.pixel(polygon::centre(ring)) - from).angle_to(point - from);
            let by_turn = |a: &&DVec2, b: &&DVec2| turn(a).total_cmp(&turn(b));
            if let (Some(&left), Some(&right)) = (points.iter().min_by(by_turn), points.iter().max_by(by_turn)) {
                let far = |end: DVec2| end + (end - from).normalize_or_zero() * 4.0 * room.diagonal() * plan.scale;
                let wedge =
                    [left, right, far(right), far(left)].map(|corner| plan.point(corner).with_y(room.centre().y));
                let within = polygon::within(&wedge, room.planes(), 0.0).unwrap_or_default();
                canvas.fill(&plan.flat(&within), distinct(*to as usize), if at == index { 150 } else { 40 });
            }
        }
        if at == index {
            canvas.outline(&points, portal_colour(*to, *sight));
            points.iter().for_each(|&point| canvas.line(from, point, portal_colour(*to, *sight)));
        }
    }

    const SHOWN_ANCESTORS: usize = 3;
    let ancestry: Vec<u32> = trace.ancestry(*node).take(1 + SHOWN_ANCESTORS).collect();
    for &own in ancestry.iter().rev() {
        let plane = world.level.bsp.nodes[own as usize].plane;
        if let Some(ring) = plan.section(&plane, &trace.cell(&world.level.bsp, own)) {
            plan.plane(
                (canvas, typewriter),
                &ring,
                plane.normal,
                own as usize + 1,
                if Some(own) == *node { CURRENT } else { INK },
            );
        }
    }
    plan.eye(canvas, camera);
}

fn draw_tree((canvas, typewriter): (&mut Canvas, &mut Typewriter), world: &World, trace: &Trace, index: usize) {
    let nodes = &world.level.bsp.nodes;
    let ancestry: Vec<u32> = trace.ancestry(trace.moments[index].node).collect();
    let is_in_plane = |moment: &&Moment| matches!(moment.step, Step::InPlane { .. });
    let done: HashSet<u32> =
        trace.moments[..=index].iter().filter(is_in_plane).filter_map(|moment| moment.node).collect();
    // A wide tree has room for fewer levels. The current node keeps one below it in sight.
    let levels = tree::levels(canvas.height(), typewriter).min(if nodes.len() > 32 { 4 } else { usize::MAX });
    let root = ancestry.get(levels - 2).or(ancestry.last()).map_or(0, |&root| root as usize);
    let node = |index: usize| {
        let ([front, back], is_current) = (nodes[index].children, ancestry.first() == Some(&(index as u32)));
        let colour = match index as u32 {
            _ if is_current => CURRENT,
            own if done.contains(&own) => DONE,
            own if ancestry.contains(&own) => INK,
            _ => FAINT,
        };
        let children = [back, front].map(|child| (child != EMPTY).then_some(child as usize));
        tree::Node { children, label: (index + 1).to_string(), colour, is_filled: is_current }
    };
    if !nodes.is_empty() {
        tree::draw(canvas, typewriter, root, levels, &node);
    }
}
