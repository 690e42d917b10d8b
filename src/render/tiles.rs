//! Divides a frame into tiles, and shares them among the threads.
//!
//! No pixel's colour depends on the tile that it falls in, so the picture is the same for any number of threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::frame::Frame;
use super::grid::ROWS;
use super::list::List;
use super::masks::COLUMNS;
use super::rect::Rect;
use super::stats::{Stages, Stats, Stopwatch, Tally};
use super::visibility::{DrawList, MAX_TILE_WIDTH, Visibility};
use crate::error::{Result, bail};

/// How long the calling thread spins for the last tile before it sleeps. Waking costs more than a small frame.
const SPINS: usize = 20_000;
/// With fewer faces than this, a level's frames cost much the same all over.
const FEW_FACES: usize = 8192;
/// Faces that span this share of their level, such as a bundle of pipes, are met in every tile, so few tiles are best.
const LONG_FACES: f64 = 0.5;
/// With more faces than this outside the BSP tree, tiles are kept small enough for their masks to stay in the cache.
const MANY_FACES: usize = 8192;
const SMALL_TILE: [usize; 2] = [256, 128];

/// A frame's pixels, or whatever else is kept for each.
pub struct Rows<'a, P> {
    pixels: &'a mut [P],
    /// From the start of one row to the start of the next.
    stride: usize,
    pub size: [usize; 2],
}

impl<'a, P> Rows<'a, P> {
    /// The last row may end at its width.
    pub fn new(pixels: &'a mut [P], width: usize, stride: usize) -> Result<Self> {
        let count = pixels.len();
        if count == 0 || width == 0 || stride < width || (count - 1) % stride + 1 < width {
            bail!("{count} pixels do not make whole rows of {width}");
        }
        Ok(Self { pixels, stride, size: [width, count.div_ceil(stride)] })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [P]> {
        self.pixels.chunks_mut(self.stride).map(|row| &mut row[..self.size[0]])
    }
}

/// The threads' working memory. `U` is that of whatever uses the visible surfaces, such as the shaders.
#[derive(Default)]
pub struct Tiles<U> {
    workers: Vec<Worker<U>>,
    tally: Tally,
}

/// One thread's, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker<U> {
    visibility: Visibility,
    user: U,
    touched: Vec<u32>,
    samples_painted: usize,
    stages: Stages,
}

/// What each tile is to do.
struct Job<'a, F> {
    frame: &'a Frame<'a>,
    list: Option<&'a List>,
    tally: &'a Tally,
    consume: F,
}

impl<U: Default + Send> Tiles<U> {
    /// Finds what shows in each tile, and hands that to `consume` with the tile's rows.
    ///
    /// The order is the list's, or without one the exact order.
    pub fn for_each<P: Send>(
        &mut self,
        frame: &Frame,
        list: Option<&List>,
        mut rows: Rows<P>,
        consume: impl Fn(&mut U, &DrawList, &mut [&mut [P]]) + Sync,
    ) -> Stats {
        self.workers.resize_with(rayon::current_num_threads(), Worker::default);
        self.tally.make_room(frame.bodies.snapshot.faces);
        let mut stats = Stats { sectors: frame.sectors_seen(), ..Stats::default() };
        let job = Job { frame, list, tally: &self.tally, consume };
        let size = tile_size(frame, list.is_some(), self.workers.len());
        share_out(&mut rows, size, &mut self.workers, &mut stats.stages.parallel, |worker, corner, rows| {
            worker.work(&job, corner, rows);
        });

        stats.stages.portals = frame.time_taken;
        let mut samples_painted = 0;
        for worker in &mut self.workers {
            let stages = std::mem::take(&mut worker.stages);
            stats.stages.trim += stages.trim;
            stats.stages.paint += stages.paint;
            stats.polygons += self.tally.take(&mut worker.touched);
            samples_painted += std::mem::take(&mut worker.samples_painted);
        }
        let Rect { right, bottom, .. } = frame.view.frame;
        Stats { overdraw: samples_painted as f64 / (f64::from(right) * f64::from(bottom)), ..stats }
    }
}

impl<U> Worker<U> {
    /// Does the tile whose top left pixel is `[x, y]`.
    fn work<P>(
        &mut self,
        job: &Job<impl Fn(&mut U, &DrawList, &mut [&mut [P]])>,
        [x, y]: [usize; 2],
        rows: &mut [&mut [P]],
    ) {
        let Job { frame, list, tally, consume } = job;
        let (width, samples) = (rows[0].len(), frame.settings.samples);
        let [left, right, top, bottom] = [x, x + width, y * samples, (y + rows.len()) * samples].map(|at| at as i32);
        let can_divide = width > COLUMNS || rows.len() > ROWS;

        let stopwatch = Stopwatch::start(&mut self.stages.trim);
        if let Some(draws) = self.visibility.find(frame, *list, Rect { left, top, right, bottom }, can_divide) {
            self.samples_painted += draws.samples(frame.instructions);
            tally.mark(draws.surfaces().map(|surface| frame.bodies.number(surface)), &mut self.touched);
            drop(stopwatch);
            let _stopwatch = Stopwatch::start(&mut self.stages.paint);
            return consume(&mut self.user, draws, rows);
        }
        drop(stopwatch);

        // So much shows through so much else that the masks would fill the memory. Half a tile has half as many.
        if rows.len() > ROWS {
            let half = (rows.len() / 2).next_multiple_of(ROWS);
            self.work(job, [x, y], &mut rows[..half]);
            self.work(job, [x, y + half], &mut rows[half..]);
        } else {
            let half = (width / 2).next_multiple_of(COLUMNS);
            let (mut left, mut right): (Vec<_>, Vec<_>) = rows.iter_mut().map(|row| row.split_at_mut(half)).unzip();
            self.work(job, [x, y], &mut left);
            self.work(job, [x + half, y], &mut right);
        }
    }
}

/// Each tile walks the BSP tree from its root and breaks the rows of pixels, so a level has only enough to keep the
/// threads even: 4 at 320x200 and 24 at 1920x1080, half as many if it is plain, and more for many threads.
fn tile_size(frame: &Frame, is_listed: bool, threads: usize) -> [usize; 2] {
    let (width, height) = (frame.pixel_view.frame.width(), frame.pixel_view.frame.height());
    let (faces, level) = (frame.bodies.snapshot.faces, &frame.world.level);
    let count = |pixels: usize, unit: f64| (pixels as f64 / unit).sqrt().round().max(1.0) as usize;
    let has_long_faces = faces >= FEW_FACES && level.bsp.span > LONG_FACES;
    let mut across = count(width, if faces < FEW_FACES || has_long_faces { 480.0 } else { 120.0 });
    let for_threads = (4 * threads.saturating_sub(2) / across).min(height / 32);
    let mut down = count(height, if has_long_faces { 270.0 } else { 45.0 }).next_multiple_of(2).max(for_threads);
    let in_bsp = if level.clusters.is_none() { level.faces.len() } else { 0 };
    if !is_listed && faces - in_bsp > MANY_FACES {
        across = across.max(width.div_ceil(SMALL_TILE[0]));
        down = down.max(height.div_ceil(SMALL_TILE[1]));
    }
    [width.div_ceil(across).next_multiple_of(COLUMNS).min(MAX_TILE_WIDTH), height.div_ceil(down).next_multiple_of(ROWS)]
}

/// Calls `work` once for each tile, with one of the workers, the tile's top left pixel and its rows.
fn share_out<P: Send, W: Send>(
    frame: &mut Rows<P>,
    [tile_width, tile_height]: [usize; 2],
    workers: &mut [W],
    time_taken: &mut Duration,
    work: impl Fn(&mut W, [usize; 2], &mut [&mut [P]]) + Sync,
) {
    let [width, height] = frame.size;
    let across = width.div_ceil(tile_width);

    // Column by column, so that each tile's rows lie together.
    let mut rows: Vec<&mut [P]> = std::iter::repeat_with(Default::default).take(across * height).collect();
    for (y, row) in frame.iter_mut().enumerate() {
        row.chunks_mut(tile_width).enumerate().for_each(|(column, part)| rows[column * height + y] = part);
    }
    let mut tiles = Vec::with_capacity(across * height.div_ceil(tile_height));
    for (column, rows) in rows.chunks_mut(height).enumerate() {
        for (row, rows) in rows.chunks_mut(tile_height).enumerate() {
            tiles.push(([column * tile_width, row * tile_height], rows));
        }
    }
    // The middle of a view usually holds the most, so it is taken first and the quick tiles even out the end.
    let off_centre =
        |[x, y]: [usize; 2]| 4 * (2 * y + tile_height).abs_diff(height) + (2 * x + tile_width).abs_diff(width);
    tiles.sort_unstable_by_key(|&(corner, _)| off_centre(corner));

    let count = workers.len().min(tiles.len());
    let Some((own, others)) = workers[..count].split_first_mut() else { return };
    let queue = Mutex::new(tiles.into_iter());
    let running = AtomicUsize::new(others.len());
    let drain = |worker: &mut W| {
        while let Some((corner, rows)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            work(worker, corner, rows);
        }
    };
    let _stopwatch = Stopwatch::start(time_taken);
    rayon::in_place_scope(|scope| {
        for worker in others {
            scope.spawn(|_| {
                drain(worker);
                running.fetch_sub(1, Relaxed);
            });
        }
        drain(own);
        // A thread of the pool waits by taking jobs. Any other would go to sleep.
        if rayon::current_thread_index().is_none() {
            (0..SPINS).take_while(|_| running.load(Relaxed) > 0).for_each(|_| std::hint::spin_loop());
        }
    });
}
