//! Places the splitting planes of the classic order by hand, and keeps score.

mod drawing;
mod panel;

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::panes::Panes;
use super::plan::Plan;
use super::planes::{Placed, Planes, tidy};
use super::score::Scores;
use crate::geometry::{Plane, Ring, polygon};
use crate::limits;
use crate::reference::Reference;
use crate::render::{InstructionSet, Renderer};
use crate::scene::{Camera, Split};
use crate::teach::Tutor;
use crate::viewer::action::Edit;
use crate::viewer::input::Gesture;
use crate::world::World;
use crate::world::level::classic::ClassicTree;

/// Pixels on the plan within which a plane is picked up, or a line snaps to a wall.
const GRIP: f64 = 6.0;
/// A notch of sliding, as a share of the level's size.
const NOTCH: f64 = 0.004;

pub struct Editor {
    planes: Planes,
    selected: Option<usize>,
    /// The planes before each change.
    history: Vec<Planes>,
    tree: Arc<ClassicTree>,
    scores: Scores,
    dragging: Option<Dragging>,
    /// Why the last click changed nothing.
    remark: Option<&'static str>,
    shows_hint: bool,
    /// Whether the last picture had any wrong pixel.
    shows_errors: bool,
    pub(super) panes: Panes,
    pub(super) plan: Plan,
    renderer: Renderer,
    reference: Reference,
    /// For the cuts of the exact order.
    tutor: Tutor,
}

/// What a drag on the plan is doing.
#[derive(Clone, Copy)]
enum Dragging {
    /// A new line, between these pixels of the plan.
    Line([DVec2; 2]),
    /// The selected plane, whose point was here.
    Plane(DVec3),
}

impl Editor {
    pub fn new(world: &World, instructions: InstructionSet) -> Self {
        let planes = Planes::of(world);
        let mut editor = Self {
            tree: Arc::new(planes.tree(world)),
            selected: planes.0.len().checked_sub(1),
            planes,
            history: Vec::new(),
            scores: Scores::new(world, instructions),
            dragging: None,
            remark: None,
            shows_hint: false,
            shows_errors: false,
            panes: Panes::default(),
            plan: Plan::default(),
            renderer: Renderer::with_instructions(instructions),
            reference: Reference::with_instructions(instructions),
            tutor: Tutor::with_instructions(instructions),
        };
        editor.rebuild(world);
        editor
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    /// Takes up where an earlier visit to the level left off.
    pub fn resume(&mut self, world: &World, planes: Planes) {
        self.selected = planes.0.len().checked_sub(1);
        self.change(world, |own| *own = planes.0);
    }

    pub fn worst_view(&self) -> Option<(f64, Camera)> {
        self.scores.worst_view()
    }

    pub fn advance(&mut self, world: &World) -> bool {
        self.scores.count_on(world)
    }

    fn rebuild(&mut self, world: &World) {
        self.tree = Arc::new(self.planes.tree(world));
        self.scores.set_planes(self.tree.clone());
        self.renderer.order.depth_sort.planes = Some(self.tree.clone());
        self.reference.order.depth_sort.planes = Some(self.tree.clone());
        self.selected = self.selected.min(self.planes.0.len().checked_sub(1));
        self.remark = None;
    }

    /// Changes the planes so that it can be undone.
    fn change(&mut self, world: &World, change: impl FnOnce(&mut Vec<Placed>)) {
        self.history.push(self.planes.clone());
        change(&mut self.planes.0);
        self.rebuild(world);
    }

    pub fn edit(&mut self, edit: Edit, world: &World) {
        let count = self.planes.0.len();
        match (edit, self.selected) {
            (Edit::Select(index), _) if index < count => self.selected = Some(index),
            (Edit::SelectNext, _) if count > 0 => {
                self.selected = Some(self.selected.map_or(0, |index| (index + 1) % count))
            }
            (Edit::Slide(notches), Some(index)) => self.change(world, |planes| {
                let split = &mut planes[index].split;
                split.point =
                    tidy(split.point + split.normal.normalize_or_zero() * notches * NOTCH * world.bounds().diagonal());
            }),
            (Edit::Reorder(by), Some(index)) => {
                let Some(other) = index.checked_add_signed(by).filter(|&other| other < count) else { return };
                self.selected = Some(other);
                self.change(world, |planes| planes.swap(index, other));
            }
            (Edit::Delete, Some(index)) => self.change(world, |planes| _ = planes.remove(index)),
            (Edit::Undo, _) => {
                let Some(planes) = self.history.pop() else { return };
                (self.selected, self.planes) = (self.selected.or(Some(0)), planes);
                self.rebuild(world);
            }
            (Edit::Hint, _) => self.shows_hint ^= true,
            _ => {}
        }
    }

    /// A point that lies in a plane already selects that one, since a second would divide nothing.
    fn add(&mut self, world: &World, point: DVec3, normal: DVec3) {
        let lies_in = |index: &usize| {
            let (plane, cell) = self.plane_and_cell(*index);
            let is_same = plane.normal.dot(normal).abs() > 1.0 - 1e-9 && plane.distance(point).abs() < 1e-6;
            is_same && cell.iter().all(|side| side.distance(point) >= 0.0)
        };
        if let Some(index) = (0..self.planes.0.len()).find(lies_in) {
            (self.selected, self.remark) =
                (Some(index), Some("There is a plane along that already. It is now selected."));
        } else if self.planes.0.len() < limits::SPLITS {
            let split = Split { point: tidy(point), normal: tidy(normal), takes_polygons: true };
            self.selected = Some(self.planes.0.len());
            self.change(world, |planes| planes.push(Placed { split, original: None }));
        }
    }

    /// A plane, and those around the space that it divides, facing in.
    fn plane_and_cell(&self, index: usize) -> (Plane, Vec<Plane>) {
        let (point, own, mut list, mut cell) =
            (self.planes.0[index].split.point, self.tree.of_plane[index], 0, Vec::new());
        while let Some((plane, front)) = self.tree.split(list) {
            if list == own {
                return (plane, cell);
            }
            cell.push(plane.towards(plane.side(point)));
            list = [front, front + 1][plane.side(point)];
        }
        (Plane::through(point, DVec3::X), cell)
    }

    fn section(&self, index: usize) -> Option<Ring> {
        let (plane, cell) = self.plane_and_cell(index);
        self.plan.section(&plane, &cell)
    }

    /// The upright plane whose line is at a pixel of the plan.
    fn plane_at(&self, pixel: DVec2) -> Option<usize> {
        let is_near = |(from, to): (DVec2, DVec2)| {
            let share = ((pixel - from).dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(0.0, 1.0);
            from.lerp(to, share).distance(pixel) < GRIP
        };
        let is_there = |&index: &usize| {
            let is_upright = self.plane_and_cell(index).0.normal.y.abs() < 0.5;
            is_upright && self.section(index).is_some_and(|ring| polygon::edges(&self.plan.flat(&ring)).any(is_near))
        };
        (0..self.planes.0.len()).rfind(is_there)
    }

    pub fn gesture(&mut self, gesture: Gesture, world: &World, camera: &Camera, time: f64) -> bool {
        let Panes { picture, plan, .. } = self.panes;
        match gesture {
            Gesture::Click(at) if plan.pixel(at).is_some() => {
                self.selected = self.plane_at(plan.local(at)).or(self.selected)
            }
            Gesture::Click(at) => match picture.pixel(at).map(|pixel| world.pick(camera, picture.size, pixel, time)) {
                Some(Some(hit)) => self.add(world, hit.point, hit.normal),
                Some(None) => self.remark = Some("There is nothing there to lay a plane along."),
                None => return false,
            },
            Gesture::Drag { start, to, .. } if plan.pixel(start).is_some() => {
                self.drag(world, [start, to].map(|at| plan.local(at)))
            }
            Gesture::Drop { start, at } if plan.pixel(start).is_some() => {
                self.drag(world, [start, at].map(|at| plan.local(at)));
                if let Some(Dragging::Line(ends)) = self.dragging.take() {
                    self.add_line(world, ends.map(|end| self.plan.point(end)));
                }
            }
            _ => return false,
        }
        true
    }

    /// No hand is steady enough to trace a wall, so a line that nearly does takes the wall's own plane.
    fn add_line(&mut self, world: &World, [from, to]: [DVec3; 2]) {
        let middle = from.midpoint(to);
        if let Some(wall) = self.plan.wall_along(world, [from, to], GRIP) {
            self.add(world, middle - wall.normal * wall.distance(middle), wall.normal);
        } else if let Some(normal) = DVec3::Y.cross(to - from).try_normalize() {
            self.add(world, middle, normal);
        }
    }

    fn drag(&mut self, world: &World, ends: [DVec2; 2]) {
        if self.dragging.is_none()
            && let Some(index) = self.plane_at(ends[0])
        {
            // A drag along a plane would move it nowhere, and one that is drawn from a plane means a new one.
            let (normal, way) =
                (self.plane_and_cell(index).0.normal, self.plan.point(ends[1]) - self.plan.point(ends[0]));
            if self.selected == Some(index) && normal.dot(way.normalize_or_zero()).abs() > 0.5 {
                self.history.push(self.planes.clone());
                self.dragging = Some(Dragging::Plane(self.planes.0[index].split.point));
            }
        }
        let (Some(Dragging::Plane(point)), Some(index)) = (self.dragging, self.selected) else {
            self.dragging = Some(Dragging::Line(ends));
            return;
        };
        let split = &mut self.planes.0[index].split;
        split.point = tidy(point + (self.plan.point(ends[1]) - self.plan.point(ends[0])).project_onto(split.normal));
        self.rebuild(world);
    }
}
