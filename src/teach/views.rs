//! Paints one eye's picture in one order, and lays the chosen view over it.

use std::collections::HashSet;

use super::canvas::Canvas;
use super::lesson::Lesson;
use super::{map, overlays, tints};
use crate::clock::Instant;
use crate::error::{ErrorKind, Result};
use crate::render::frame::{Frame, FrameMemory};
use crate::render::renderer::Order;
use crate::render::tiles::Rows;
use crate::render::{InstructionSet, Renderer, Settings, Splits, Stats, textbook};
use crate::scene::{Camera, View};
use crate::world::World;

#[derive(Default)]
pub struct Painter {
    renderer: Renderer,
    /// These keep the frozen camera's frame while the renderer draws.
    frozen_memory: FrameMemory,
    frozen_order: Order,
    numbers: Vec<u32>,
}

impl Painter {
    pub fn new(instructions: InstructionSet) -> Self {
        Self { renderer: Renderer::with_instructions(instructions), ..Self::default() }
    }

    pub fn paint(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        lesson: &Lesson,
        canvas: &mut Canvas,
    ) -> Result<Stats> {
        if lesson.view == View::Plain && lesson.frozen.is_none() && lesson.progress.is_none() {
            return self.renderer.render(world, camera, settings, canvas.pixels, canvas.width);
        }
        let (start, width) = (Instant::now(), canvas.width);
        let size = Rows::new(canvas.pixels, width, width)?.size;
        let Renderer { memory, order, tiles } = &mut self.renderer;

        // A lesson is about what the portals leave, so the polygons are listed before any trimming.
        let untrimmed = Settings { trim: false, ..*settings };
        let frozen =
            lesson.frozen.map(|frozen| self.frozen_memory.cull(world, &frozen, &untrimmed, size)).transpose()?;
        let moved_on = Settings { portals: settings.portals && frozen.is_none(), ..untrimmed };
        let frame = memory.cull(world, camera, &moved_on, size)?;
        let culled = frozen.unwrap_or(frame);
        let is_listed = frozen.is_some()
            || lesson.progress.is_some()
            || matches!(lesson.view, View::Wireframe | View::Order)
            || settings.splits != Splits::Exact;
        if is_listed {
            list_all(&frame, order)?;
        }
        let list = &mut order.list;
        if frozen.is_some() {
            list_all(&culled, &mut self.frozen_order)?;
            let kept: HashSet<_> =
                self.frozen_order.list.entries.iter().map(|entry| culled.bodies.number(entry.surface)).collect();
            list.entries.retain(|entry| kept.contains(&frame.bodies.number(entry.surface)));
        }
        if let Some(share) = lesson.progress {
            list.entries.truncate((share.clamp(0.0, 1.0) * list.entries.len() as f64).ceil() as usize);
        }

        let (listed, trimmed) =
            (is_listed.then_some(&*list), Frame { settings: Settings { trim: true, ..*settings }, ..frame });
        let pixels = Rows::new(canvas.pixels, width, width)?;
        let mut stats =
            tiles.for_each(&trimmed, listed, pixels, |shaders, draws, rows| shaders.paint(&trimmed, draws, rows));
        self.numbers.resize(canvas.pixels.len(), 0);
        let numbers = Rows::new(&mut self.numbers, width, width)?;
        match lesson.view {
            View::Plain => {}
            View::Wireframe => overlays::wireframe(canvas, &frame, list),
            View::Sectors | View::Order => {
                tiles.for_each(&trimmed, listed, numbers, |_, draws, rows| tints::number_by_face(&frame, draws, rows));
                let colours = match lesson.view {
                    View::Order => tints::by_order(&frame, list, &self.numbers),
                    _ => tints::by_sector(&culled),
                };
                tints::apply(canvas, &self.numbers, &colours);
            }
            View::Overdraw => {
                stats = tiles
                    .for_each(&frame, listed, numbers, |_, draws, rows| tints::number_by_count(&frame, draws, rows));
                tints::apply(canvas, &self.numbers, &tints::by_count());
            }
            View::Portals => overlays::portals(canvas, &frame.pixel_view, &culled),
            View::Planes => overlays::planes(canvas, &frame),
            View::Map => map::draw(canvas, &culled),
        }
        if let Some(wet) = list.entries.last().filter(|_| lesson.progress.is_some_and(|share| share < 1.0)) {
            overlays::outline(canvas, &frame, list.outline(wet), 0xff_f060);
        }
        Ok(Stats { total: start.elapsed(), sectors: culled.sectors_seen(), ..stats })
    }
}

/// Lists a whole frame in painting order, which the fast renderer never needs to do for the exact one.
fn list_all(frame: &Frame, order: &mut Order) -> Result<()> {
    if frame.settings.splits == Splits::Exact {
        let faces = &frame.world.level.faces;
        let can_show = |face: u32| !frame.window_of_face(face, faces[face as usize].group).is_empty();
        match textbook::list_far_to_near(frame, &can_show, &mut order.list, &mut drop) {
            // A forest cut to pieces would teach nothing, so there the whole polygons are shown by depth.
            Err(error) if error.kind() == ErrorKind::Limit => {}
            done => return done,
        }
    }
    order.depth_sort.sort(frame, &mut order.list)
}
