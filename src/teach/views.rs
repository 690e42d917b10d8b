//! Paints one eye's picture in one order, and lays the chosen view over it.

use std::collections::HashSet;
use std::time::Instant;

use super::{Canvas, Lesson, View, map, overlays, tints};
use crate::error::Result;
use crate::render::frame::Frame;
use crate::render::{InstructionSet, Renderer, Settings, Splits, Stats, paint};
use crate::scene::Camera;
use crate::world::World;

#[derive(Default)]
pub struct Painter {
    renderer: Renderer,
    /// A second renderer keeps the frozen camera's frame while the first draws.
    culler: Renderer,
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
        let (count, width) = (canvas.pixels.len(), canvas.width);
        if lesson.view == View::Plain && lesson.frozen.is_none() && lesson.progress.is_none() {
            return self.renderer.render(world, camera, settings, canvas.pixels, width);
        }
        // A lesson is about what the portals leave, so the polygons are listed before any trimming.
        let (start, untrimmed) = (Instant::now(), Settings { trim: false, ..*settings });
        let frozen =
            lesson.frozen.map(|frozen| self.culler.begin(world, &frozen, &untrimmed, count, width)).transpose()?;
        let moved_on = Settings { portals: settings.portals && lesson.frozen.is_none(), ..untrimmed };
        let (frame, crew) = self.renderer.begin(world, camera, &moved_on, count, width)?;
        let culled = frozen.as_ref().map_or(frame, |(culled, _)| *culled);
        let listed = frozen.is_some()
            || lesson.progress.is_some()
            || matches!(lesson.view, View::Wireframe | View::Order)
            || settings.splits != Splits::Exact;
        if listed {
            crew.list_all(&frame);
        }
        if let Some((_, frozen_crew)) = frozen {
            frozen_crew.list_all(&culled);
            let kept: HashSet<u32> = frozen_crew.list.entries.iter().map(|entry| culled.id(entry.surface)).collect();
            crew.list.entries.retain(|entry| kept.contains(&frame.id(entry.surface)));
        }
        let painted =
            lesson.progress.map(|share| (share.clamp(0.0, 1.0) * crew.list.entries.len() as f64).ceil() as usize);
        painted.inspect(|painted| _ = crew.list.entries.drain(..crew.list.entries.len() - painted));

        let trimmed = Frame { settings: &Settings { trim: true, ..*settings }, ..frame };
        let mut stats = crew.finish(&trimmed, listed, canvas.pixels, paint::paint)?;
        self.numbers.resize(count, 0);
        match lesson.view {
            View::Plain => {}
            View::Wireframe => overlays::wireframe(canvas, &crew.list),
            View::Sectors | View::Order => {
                crew.finish(&trimmed, listed, &mut self.numbers, tints::paint_ids)?;
                let colours = if lesson.view == View::Order {
                    tints::by_order(&frame, &crew.list, &self.numbers)
                } else {
                    tints::by_sector(&culled)
                };
                tints::apply(canvas, &self.numbers, &colours);
            }
            View::Overdraw => {
                stats = crew.finish(&frame, listed, &mut self.numbers, tints::paint_counts)?;
                tints::apply(canvas, &self.numbers, &tints::by_count());
            }
            View::Portals => overlays::portals(canvas, &frame.view, &culled),
            View::Planes => overlays::planes(canvas, &frame),
            View::Map => map::draw(canvas, &culled),
        }
        if let Some(wet) = crew.list.entries.first().filter(|_| lesson.progress.is_some_and(|share| share < 1.0)) {
            canvas.outline(crew.list.outline(wet), 0xff_f060);
        }
        Ok(Stats { total: start.elapsed(), sectors: culled.sectors.map(|_| culled.windows.rooms().len()), ..stats })
    }
}
