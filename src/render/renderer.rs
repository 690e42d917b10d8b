//! The [`Renderer`], and the frame function.

use std::time::Duration;

use super::depth_sort::DepthSort;
use super::frame::{Frame, FrameMemory, Part};
use super::instructions::InstructionSet;
use super::list::List;
use super::settings::{Engine, Settings, Splits};
use super::shade::Shaders;
use super::stats::{Stages, Stats, Stopwatch};
use super::tiles::{Rows, Tiles};
use super::{textbook, textbook_fill};
use crate::clock::Instant;
use crate::error::Result;
use crate::scene::Camera;
use crate::world::World;

/// Draws worlds. It holds only working memory, so keep one and use it for every frame.
///
/// It runs on the current rayon pool.
#[derive(Default)]
pub struct Renderer {
    pub(crate) memory: FrameMemory,
    pub(crate) order: Order,
    pub(crate) tiles: Tiles<Shaders>,
}

impl Renderer {
    /// A frame, stage by stage.
    fn frame(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: Rows<u32>,
        part: Part,
    ) -> Result<Stats> {
        // Place the objects, and follow the portals.
        let frame = self.memory.cull_part(world, camera, settings, pixels.size, part)?;
        // Put the polygons in order. The fast renderer leaves the exact order to each tile.
        let list = self.order.list(&frame)?;
        Ok(match (settings.engine, list) {
            (Engine::Textbook, Some(list)) => textbook_fill::paint(&frame, list, pixels)?,
            // In each tile, find what shows, and paint that far to near.
            _ => self.tiles.for_each(&frame, list, pixels, |shaders, draws, rows| shaders.paint(&frame, draws, rows)),
        })
    }

    /// A renderer on the fastest instructions that this processor has.
    pub fn new() -> Self {
        Self::default()
    }

    /// A renderer on the given instructions.
    pub fn with_instructions(instructions: InstructionSet) -> Self {
        Self { memory: FrameMemory::new(instructions), ..Self::default() }
    }

    /// Paints every pixel of `pixels`, which holds rows of `width`, as `0x00RRGGBB`.
    /// It is a little quicker if they start at a multiple of 64 bytes.
    ///
    /// # Errors
    /// If `pixels` is not a whole number of rows, the size is past [`FRAME_SIDE`](crate::limits::FRAME_SIDE), the
    /// number of samples is not one of [`Settings::SAMPLES`], or the camera or the time is not finite. The inexact
    /// orders and the textbook renderer also have [`limits`](crate::limits) of their own.
    pub fn render(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: &mut [u32],
        width: usize,
    ) -> Result<Stats> {
        self.render_with_stride(world, camera, settings, pixels, width, width)
    }

    /// The same where rows start `stride` pixels apart, as in a part of a larger frame. What lies between them is left
    /// alone, and the last row may end at its width.
    ///
    /// # Errors
    /// As for [`render`](Self::render).
    pub fn render_with_stride(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: &mut [u32],
        width: usize,
        stride: usize,
    ) -> Result<Stats> {
        let pixels = Rows::new(pixels, width, stride)?;
        let whole = Part { whole: pixels.size, corner: [0; 2] };
        self.timed_frame(world, camera, settings, pixels, whole)
    }

    /// Paints one part of a picture that may be larger than any frame, up to
    /// [`POSTER_SIDE`](crate::limits::POSTER_SIDE).
    ///
    /// # Errors
    /// As for [`render`](Self::render), or if the part reaches outside the whole.
    pub fn render_part(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: &mut [u32],
        width: usize,
        part: Part,
    ) -> Result<Stats> {
        self.timed_frame(world, camera, settings, Rows::new(pixels, width, width)?, part)
    }

    fn timed_frame(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: Rows<u32>,
        part: Part,
    ) -> Result<Stats> {
        let start = Instant::now();
        let stats = self.frame(world, camera, settings, pixels, part)?;
        Ok(Stats { total: start.elapsed(), stages: Stages { sort: self.order.time_taken, ..stats.stages }, ..stats })
    }

    /// What [`render`](Self::render) would count for a frame of this size, without painting it.
    ///
    /// # Errors
    /// As for [`render`](Self::render).
    pub fn count(&mut self, world: &World, camera: &Camera, settings: &Settings, size: [usize; 2]) -> Result<Stats> {
        let frame = self.memory.cull(world, camera, settings, size)?;
        let mut nothing = vec![(); size[0] * size[1]];
        let rows = Rows::new(&mut nothing, size[0], size[0])?;
        Ok(self.tiles.for_each(&frame, self.order.list(&frame)?, rows, |_, _, _| ()))
    }
}

/// The stage that lists a whole frame's polygons, for the orders that need that.
#[derive(Default)]
pub(crate) struct Order {
    pub list: List,
    pub depth_sort: DepthSort,
    time_taken: Duration,
}

impl Order {
    pub fn list(&mut self, frame: &Frame) -> Result<Option<&List>> {
        self.time_taken = Duration::ZERO;
        let _stopwatch = Stopwatch::start(&mut self.time_taken);
        match (frame.settings.splits, frame.settings.engine) {
            (Splits::Exact, Engine::Fast) => return Ok(None),
            (Splits::Exact, Engine::Textbook) => textbook::list_polygons(frame, None, &mut self.list, &mut drop)?,
            (Splits::Off | Splits::Classic, _) => self.depth_sort.sort(frame, &mut self.list)?,
        }
        Ok(Some(&self.list))
    }
}
