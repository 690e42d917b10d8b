//! Places the splitting planes of the classic order by hand, and keeps score.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::panes::{CURRENT, DONE, FAINT, INK, Panes};
use super::plan::Plan;
use super::planes::{Placed, Planes, tidy};
use super::score::Scores;
use super::tree;
use crate::error::{Result, printable};
use crate::geometry::{Plane, Ring, Side, polygon};
use crate::limits;
use crate::reference::Reference;
use crate::render::{InstructionSet, Renderer, Settings, Splits};
use crate::scene::{Camera, Split};
use crate::teach::canvas::distinct;
use crate::teach::{Canvas, Lesson, Tutor, View, overlays};
use crate::viewer::action::{Action, Edit};
use crate::viewer::hud::{Button, LabPanel};
use crate::viewer::input::Gesture;
use crate::viewer::level::Level;
use crate::viewer::text::Typewriter;
use crate::world::World;
use crate::world::level::classic::ClassicTree;

/// Pixels from a plane's line on the plan within which it is picked up.
const GRIP: f64 = 6.0;
/// A notch of sliding, as a share of the level's size.
const NOTCH: f64 = 0.004;
/// Wrong pixels are marked in a picture of no more pixels than this.
const MOST_RAYS: usize = 400_000;
const MOST_BUTTONS: usize = 12;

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
                    let [from, to] = ends.map(|end| self.plan.point(end));
                    DVec3::Y
                        .cross(to - from)
                        .try_normalize()
                        .inspect(|&normal| self.add(world, from.midpoint(to), normal));
                }
            }
            _ => return false,
        }
        true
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

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        typewriter: &mut Typewriter,
        world: &World,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<()> {
        let mut panes = std::mem::take(&mut self.panes);
        panes.lay_out(canvas, typewriter);
        self.plan = Plan::new(world, camera.pose.position, panes.plan.size);
        let title = match settings.splits {
            Splits::Classic => "Click a face to lay a plane along it. Drag to look around.",
            Splits::Off => "With no planes",
            Splits::Exact => "The exact order, with the cuts that it makes",
        };
        let Panes { picture, plan, tree, .. } = panes;
        let drawn = [
            panes.paint((canvas, typewriter), picture, title, |own, _| self.draw_picture(own, world, camera, settings)),
            panes.paint((canvas, typewriter), plan, "From above: drag to draw a plane", |own, typewriter| {
                self.draw_plan((own, typewriter), world, camera);
                Ok(())
            }),
            panes.paint((canvas, typewriter), tree, "Things in each leaf", |own, typewriter| {
                self.draw_tree((own, typewriter), world);
                Ok(())
            }),
        ];
        self.panes = panes;
        drawn.into_iter().collect()
    }

    fn draw_picture(&mut self, canvas: &mut Canvas, world: &World, camera: &Camera, settings: &Settings) -> Result<()> {
        if settings.splits == Splits::Exact {
            return self
                .tutor
                .render(world, camera, settings, &Lesson { view: View::Wireframe, ..Lesson::default() }, canvas)
                .map(drop);
        }
        let size = [canvas.width, canvas.height()];
        self.renderer.render(world, camera, settings, canvas.pixels, size[0])?;
        let coarseness = (1..).find(|step| canvas.pixels.len() <= MOST_RAYS * step * step).unwrap_or(1);
        let coarse = size.map(|side| side.div_ceil(coarseness));
        let marks = self.reference.wrong_pixels(
            world,
            camera,
            &[Settings { samples: 1, light: false, mirrors: 0, ..*settings }],
            coarse,
        )?;
        let at = |(y, x): (usize, usize)| marks[0][y * coarse[1] / size[1] * coarse[0] + x * coarse[0] / size[0]];
        canvas.mark(&itertools::iproduct!(0..size[1], 0..size[0]).map(at).collect::<Vec<_>>());

        if let Some((index, ring)) = self.selected.and_then(|index| Some((index, self.section(index)?))) {
            let frame = self.renderer.memory.cull(world, camera, settings, size)?;
            overlays::pane(canvas, &frame.pixel_view, &ring, colour_of(index), 14);
        }
        Ok(())
    }

    fn draw_plan(&self, (canvas, typewriter): (&mut Canvas, &mut Typewriter), world: &World, camera: &Camera) {
        let colour = |face: usize| {
            let material = world.level.faces[face].material;
            Some(crate::teach::mix(world.assets.mean_colour(material), INK, 40))
        };
        self.plan.level(canvas, world, colour);
        for index in 0..self.planes.0.len() {
            let colour = if self.selected == Some(index) { CURRENT } else { colour_of(index) };
            self.section(index).inspect(|ring| {
                self.plan.plane((canvas, typewriter), ring, self.plane_and_cell(index).0.normal, index + 1, colour)
            });
        }
        if let Some(Dragging::Line([from, to])) = self.dragging {
            canvas.line(from, to, CURRENT);
        }
        self.plan.eye(canvas, camera);
    }

    fn draw_tree(&self, (canvas, typewriter): (&mut Canvas, &mut Typewriter), world: &World) {
        let mut things: HashMap<usize, HashSet<u32>> = HashMap::new();
        for (face, &list) in self.tree.of_face.iter().enumerate() {
            things.entry(list as usize).or_default().insert(world.level.faces[face].group);
        }
        let node = |list: usize| match (self.tree.split(list), self.tree.of_plane.iter().position(|&own| own == list)) {
            (Some((_, front)), Some(index)) => {
                let colour = if self.selected == Some(index) { CURRENT } else { colour_of(index) };
                let children = [Side::Back, Side::Front].map(|side| Some([front, front + 1][side]));
                tree::Node { children, label: format!("plane {}", index + 1), colour, is_filled: true }
            }
            _ => {
                let count = things.get(&list).map_or(0, HashSet::len);
                tree::Node {
                    children: [None; 2],
                    label: count.to_string(),
                    colour: [FAINT, DONE, INK][count.min(2)],
                    is_filled: false,
                }
            }
        };
        let levels = tree::levels(canvas.height(), typewriter) + 2;
        tree::draw(canvas, typewriter, 0, levels, &node);
    }

    pub fn panel(&self, level: &Level, settings: &Settings) -> LabPanel {
        let (totals, count, puzzle) = (self.scores.totals(), self.planes.0.len(), level.world.puzzle());
        let [own, none, exact] = totals.map(|total| total.map_or("...".to_owned(), |total| total.to_string()));
        let is_good =
            puzzle.zip(totals[0]).is_some_and(|(puzzle, wrong)| self.scores.in_a_million(wrong) <= puzzle.wrong);
        let is_solved = is_good && puzzle.is_some_and(|puzzle| count <= puzzle.planes);
        let par = puzzle.map_or(String::new(), |puzzle| format!(" (par {})", puzzle.planes));
        let words = match puzzle {
            Some(puzzle) if is_solved => format!("Solved. {}", puzzle.moral),
            Some(_) if is_good => "That is as good as planes get. Can you do it with fewer?".to_owned(),
            Some(puzzle) if self.shows_hint => format!("{} Hint: {}", puzzle.task, puzzle.hint),
            Some(puzzle) => puzzle.task.clone(),
            None => "Each plane divides the part of space that it is placed in. Magenta pixels are wrong.".to_owned(),
        };

        let edit = |label: &str, key, edit| Button::new(label, key, Action::Edit(edit));
        let of_selected = |label: &str, key, own| edit(label, key, own).only_if(self.selected.is_some());
        let select = |index: usize| Button {
            is_chosen: self.selected == Some(index),
            ..edit(&format!("Plane {}", index + 1), "", Edit::Select(index))
        };
        let first = self.selected.unwrap_or(0).saturating_sub(MOST_BUTTONS - 1);
        let mut buttons: Vec<Button> = (first..count).take(MOST_BUTTONS).map(select).collect();
        buttons.extend([
            edit("Earlier", ",", Edit::Reorder(-1)).only_if(self.selected > Some(0)),
            edit("Later", ".", Edit::Reorder(1)).only_if(self.selected.is_some_and(|index| index + 1 < count)),
            of_selected("Slide back", "[", Edit::Slide(-1.0)),
            of_selected("Slide on", "]", Edit::Slide(1.0)),
            of_selected("Delete", "Del", Edit::Delete),
            edit("Undo", "Z", Edit::Undo).only_if(!self.history.is_empty()),
            edit("Worst view", "E", Edit::WorstView).only_if(self.worst_view().is_some()),
            match settings.splits {
                Splits::Classic => Button::new("Show cuts", "3", Action::Order(Splits::Exact)),
                _ => Button::new("Show my planes", "2", Action::Order(Splits::Classic)),
            },
            edit("Save", "R", Edit::Save),
        ]);
        buttons.extend(puzzle.map(|_| edit("Hint", "Y", Edit::Hint).only_if(!is_solved)));
        buttons.extend(
            level
                .next_puzzle()
                .map(|_| Button { is_chosen: is_solved, ..edit("Next puzzle", "Enter", Edit::NextPuzzle) }),
        );
        buttons.extend(puzzle.is_none().then(|| Button::new("Close", "Esc", Action::Editor)));
        LabPanel {
            heading: format!(
                "Wrong pixels along the path: {own} with your {count} plane{}{par}; {none} with none; {exact} with cuts",
                if count == 1 { "" } else { "s" }
            ),
            text: [printable(&words)].into_iter().chain(self.remark.map(str::to_owned)).collect(),
            buttons,
            is_solved,
        }
    }
}

/// Clear of the colour of the selected plane.
fn colour_of(index: usize) -> u32 {
    crate::teach::mix(distinct(index + 1), 0x50_a0ff, 96)
}
