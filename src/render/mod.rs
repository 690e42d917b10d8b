//! Makes a frame.
//!
//! ```text
//! one thread    locate the eye -> follow portals -> place objects       frame, portals
//! each tile     order, near to far -> scan convert -> trim              order, scan, trim
//!               paint what is left, far to near                         paint
//! ```
//!
//! No stage stores or compares a depth for a pixel or a span.

pub(crate) mod frame;
mod instructions;
pub(crate) mod order;
pub(crate) mod paint;
pub(crate) mod portals;
mod probe;
pub(crate) mod rect;
mod scan;
mod settings;
mod stats;
mod tiles;
pub(crate) mod trim;
pub(crate) mod view;

use std::time::{Duration, Instant};

use fearless_simd::{Level, dispatch};

pub use instructions::InstructionSet;
pub use settings::{Filter, Settings, Splits};
pub use stats::{Stages, Stats};

use self::frame::{Frame, Stage};
use self::order::{List, Merger, Sink, Sorter};
use self::stats::Tally;
use self::trim::Strokes;
use self::view::View;
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::Camera;
use crate::world::World;

/// Draws worlds. It holds only working memory, so keep one and use it for every frame.
///
/// It runs on the current rayon pool.
#[derive(Default)]
pub struct Renderer {
    stage: Stage,
    crew: Crew,
}

/// The stages after the portals.
#[derive(Default)]
pub(crate) struct Crew {
    instructions: InstructionSet,
    sorter: Sorter,
    workers: Vec<Worker>,
    tally: Tally,
    /// The whole frame's order, once [`list_all`](Self::list_all) has made it.
    pub list: List,
}

/// One thread's working memory, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker {
    merger: Merger,
    strokes: Strokes,
    drawn: Vec<u32>,
    painted: usize,
    gave_up: bool,
    trimming: Duration,
    painting: Duration,
}

impl Renderer {
    /// A renderer on the fastest instructions that this processor has.
    pub fn new() -> Self {
        Self::default()
    }

    /// A renderer on the given instructions.
    pub fn with_instructions(instructions: InstructionSet) -> Self {
        Self { crew: Crew { instructions, ..Crew::default() }, ..Self::default() }
    }

    /// Paints every pixel of `pixels`, which holds rows of `width`, as `0x00RRGGBB`.
    /// It is a little quicker if they start at a multiple of 64 bytes.
    ///
    /// # Errors
    /// If `pixels` is not a whole number of rows, the size is past [`limits::FRAME_SIDE`], the camera or the time
    /// is not finite, or the view is past [`limits::STROKES`].
    pub fn render(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: &mut [u32],
        width: usize,
    ) -> Result<Stats> {
        self.render_with(world, camera, settings, pixels, width, paint::paint)
    }

    /// What [`render`](Self::render) would count for a frame of this size, without painting it.
    ///
    /// # Errors
    /// As for [`render`](Self::render).
    pub fn count(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        [width, height]: [usize; 2],
    ) -> Result<Stats> {
        self.render_with(world, camera, settings, &mut vec![(); width.saturating_mul(height)], width, |_, _, _, _| ())
    }

    /// Renders with another use for the strokes than painting them.
    pub(crate) fn render_with<P: Send>(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        pixels: &mut [P],
        width: usize,
        paint: impl Fn(Level, &Frame, &Strokes, &mut [&mut [P]]) + Sync,
    ) -> Result<Stats> {
        let start = Instant::now();
        let (frame, crew) = self.begin(world, camera, settings, pixels.len(), width)?;
        let portals = start.elapsed();
        let listed = settings.splits != Splits::Exact;
        if listed {
            crew.list_all(&frame);
        }
        let sort = start.elapsed() - portals;
        let stats = crew.finish(&frame, listed, pixels, paint)?;
        Ok(Stats { stages: Stages { portals, sort, ..stats.stages }, total: start.elapsed(), ..stats })
    }

    /// Checks the arguments and runs the first stages.
    pub(crate) fn begin<'a>(
        &'a mut self,
        world: &'a World,
        camera: &Camera,
        settings: &'a Settings,
        pixels: usize,
        width: usize,
    ) -> Result<(Frame<'a>, &'a mut Crew)> {
        if pixels == 0 || width == 0 || !pixels.is_multiple_of(width) {
            bail!("{pixels} pixels do not make whole rows of {width}");
        }
        check_view(camera, settings.time, [width, pixels / width])?;
        let view = View::new(camera, width, pixels / width, world.near);
        Ok((self.stage.set(self.crew.instructions.level, world, camera, settings, view), &mut self.crew))
    }
}

/// Refuses a size past the limit, and a time or a camera that cannot be rendered.
pub(crate) fn check_view(camera: &Camera, time: f64, [width, height]: [usize; 2]) -> Result<()> {
    limits::check(width.max(height), limits::FRAME_SIDE, "pixels a side")?;
    limits::check_number(time)?;
    camera.check()
}

impl Crew {
    /// Puts the whole frame in order, in [`list`](Self::list).
    pub fn list_all(&mut self, frame: &Frame) {
        if frame.settings.splits == Splits::Exact {
            self.list.start(frame.view.frame);
            dispatch!(self.instructions.level, simd => Merger::default().order(simd, frame, &mut self.list));
        } else {
            self.sorter.sort(frame, &mut self.list);
        }
    }

    /// Trims and paints each tile: from the list if `listed`, and otherwise straight from the trees.
    pub fn finish<P: Send>(
        &mut self,
        frame: &Frame,
        listed: bool,
        pixels: &mut [P],
        paint: impl Fn(Level, &Frame, &Strokes, &mut [&mut [P]]) + Sync,
    ) -> Result<Stats> {
        let (level, list) = (self.instructions.level, listed.then_some(&self.list));
        self.workers.resize_with(rayon::current_num_threads(), Worker::default);
        let faces = frame.bodies.iter().map(|body| frame.world.shapes[body.placement.shape].faces.len()).sum();
        let size = tiles::size(frame.view.frame, self.workers.len(), faces);
        let parallel =
            tiles::for_each(pixels, frame.view.frame.width(), size, &mut self.workers, |worker, tile, rows| {
                if worker.gave_up {
                    return;
                }
                let (start, strokes) = (Instant::now(), &mut worker.strokes);
                strokes.start(tile, frame.settings.trim);
                match list {
                    Some(list) => dispatch!(level, simd => strokes.replay(simd, list)),
                    None => dispatch!(level, simd => worker.merger.order(simd, frame, strokes)),
                }
                worker.gave_up = strokes.is_past_limit();
                if worker.gave_up {
                    return;
                }
                strokes.finish();
                worker.painted += dispatch!(level, _ => strokes.painted());
                worker.drawn.extend(strokes.far_to_near().filter_map(|(surface, _)| Some(frame.id(surface?))));
                let trimmed = Instant::now();
                paint(level, frame, strokes, rows);
                worker.trimming += trimmed - start;
                worker.painting += trimmed.elapsed();
            });

        let mut stats = Stats {
            sectors: frame.sectors.map(|_| frame.windows.rooms().len()),
            polygons: self.tally.distinct(self.workers.iter_mut().flat_map(|worker| worker.drawn.drain(..))),
            stages: Stages { parallel, ..Stages::default() },
            ..Stats::default()
        };
        let (mut painted, mut gave_up) = (0, list.is_some_and(List::is_full));
        for worker in &mut self.workers {
            painted += std::mem::take(&mut worker.painted);
            gave_up |= std::mem::take(&mut worker.gave_up);
            stats.stages.trim += std::mem::take(&mut worker.trimming);
            stats.stages.paint += std::mem::take(&mut worker.painting);
        }
        if gave_up {
            bail!(
                "so many polygons cross or show through each other that the frame is past the limit of {} strokes",
                limits::STROKES
            );
        }
        Ok(Stats { overdraw: painted as f64 / pixels.len() as f64, ..stats })
    }
}
