//! The editor's three panes.

use std::collections::{HashMap, HashSet};

use super::{Dragging, Editor};
use crate::error::Result;
use crate::geometry::Side;
use crate::render::{Settings, Splits};
use crate::scene::Camera;
use crate::teach::canvas::distinct;
use crate::teach::{Canvas, Lesson, View, overlays};
use crate::viewer::lab::panes::{CURRENT, DONE, FAINT, INK, Panes};
use crate::viewer::lab::plan::Plan;
use crate::viewer::lab::tree;
use crate::viewer::text::Typewriter;
use crate::world::World;

/// Wrong pixels are marked in a picture of no more pixels than this.
const MOST_RAYS: usize = 400_000;
/// A tree of up to this many planes has room for words in its leaves.
const FEW_PLANES: usize = 2;

impl Editor {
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
            Splits::Exact => "The exact order. Any cut shows as a line across a face.",
        };
        let Panes { picture, plan, tree, .. } = panes;
        let drawn = [
            panes.paint((canvas, typewriter), picture, title, |own, _| self.draw_picture(own, world, camera, settings)),
            panes.paint((canvas, typewriter), plan, "From above: drag to draw a plane", |own, typewriter| {
                self.draw_plan((own, typewriter), world, camera);
                Ok(())
            }),
            panes.paint((canvas, typewriter), tree, "What is on each side", |own, typewriter| {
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
        self.shows_errors = marks[0].contains(&true);
        let at = |(y, x): (usize, usize)| marks[0][y * coarse[1] / size[1] * coarse[0] + x * coarse[0] / size[0]];
        canvas.mark(&itertools::iproduct!(0..size[1], 0..size[0]).map(at).collect::<Vec<_>>());

        if let Some(ring) = self.selected.and_then(|index| self.section(index)) {
            let frame = self.renderer.memory.cull(world, camera, settings, size)?;
            overlays::pane(canvas, &frame.pixel_view, &ring, CURRENT, 14);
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
            if let Some(ring) = &self.section(index) {
                self.plan.plane((canvas, typewriter), ring, self.plane_and_cell(index).0.normal, index + 1, colour);
            }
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
                    label: match count {
                        _ if self.planes.0.len() > FEW_PLANES => count.to_string(),
                        1 => "1 thing".to_owned(),
                        _ => format!("{count} things"),
                    },
                    colour: [FAINT, DONE, INK][count.min(2)],
                    is_filled: false,
                }
            }
        };
        let levels = tree::levels(canvas.height(), typewriter) + 2;
        tree::draw(canvas, typewriter, 0, levels, &node);
    }
}

/// Clear of the colour of the selected plane.
fn colour_of(index: usize) -> u32 {
    crate::teach::mix(distinct(index + 1), 0x50_a0ff, 96)
}
