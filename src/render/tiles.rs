//! Divides a frame into tiles, and shares them among the threads.
//!
//! No pixel's colour depends on the tile that it falls in, so the picture is the same for any number of threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::rect::Rect;
use super::scan::ROWS;
use super::trim::{COLUMNS, MAX_TILE_WIDTH};

/// How long the calling thread spins for the last tile before it sleeps. Waking costs more than a small frame.
const SPINS: usize = 20_000;

/// With fewer faces than this, a level's frames cost much the same all over.
const FEW_FACES: usize = 8192;

/// Each tile walks the tree from its root and breaks the rows of pixels, so there are only enough to keep the threads
/// even: 4 at 320x200 and 24 at 1920x1080, half as many for a plain level, and more for many threads.
pub fn size(frame: Rect, threads: usize, faces: usize) -> [usize; 2] {
    let (width, height) = (frame.width(), frame.height());
    let count = |pixels: usize, unit: f64| (pixels as f64 / unit).sqrt().round().max(1.0) as usize;
    let across = count(width, if faces < FEW_FACES { 480.0 } else { 120.0 });
    let down = count(height, 45.0).next_multiple_of(2).max((4 * threads.saturating_sub(2) / across).min(height / 32));
    [width.div_ceil(across).next_multiple_of(COLUMNS).min(MAX_TILE_WIDTH), height.div_ceil(down).next_multiple_of(ROWS)]
}

/// Calls `work` once for each tile, with one of the workers and the tile's rows of pixels. Returns how long that took.
pub fn for_each<P: Send, W: Send>(
    pixels: &mut [P],
    width: usize,
    [tile_width, tile_height]: [usize; 2],
    workers: &mut [W],
    work: impl Fn(&mut W, Rect, &mut [&mut [P]]) + Sync,
) -> Duration {
    let height = pixels.len() / width;
    let across = width.div_ceil(tile_width);

    // Column by column, so that each tile's rows lie together.
    let mut rows: Vec<&mut [P]> = std::iter::repeat_with(Default::default).take(across * height).collect();
    for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
        row.chunks_mut(tile_width).enumerate().for_each(|(column, part)| rows[column * height + y] = part);
    }
    let mut tiles = Vec::with_capacity(across * height.div_ceil(tile_height));
    for (column, rows) in rows.chunks_mut(height).enumerate() {
        for (band, rows) in rows.chunks_mut(tile_height).enumerate() {
            let (left, top) = ((column * tile_width) as i32, (band * tile_height) as i32);
            tiles.push((Rect { left, top, right: left + rows[0].len() as i32, bottom: top + rows.len() as i32 }, rows));
        }
    }
    // The middle of a view usually holds the most, so it is taken first and the quick tiles even out the end.
    let off_centre = |tile: &Rect| {
        4 * (tile.top + tile.bottom - height as i32).abs() + (tile.left + tile.right - width as i32).abs()
    };
    tiles.sort_unstable_by_key(|(tile, _)| off_centre(tile));

    let count = workers.len().min(tiles.len());
    let Some((own, others)) = workers[..count].split_first_mut() else { return Duration::ZERO };
    let (queue, running) = (Mutex::new(tiles.into_iter()), AtomicUsize::new(others.len()));
    let drain = |worker: &mut W| {
        while let Some((tile, rows)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            work(worker, tile, rows);
        }
    };
    let start = Instant::now();
    rayon::in_place_scope(|scope| {
        for worker in others {
            scope.spawn(|_| {
                drain(worker);
                running.fetch_sub(1, Ordering::Relaxed);
            });
        }
        drain(own);
        // A thread of the pool waits by taking jobs. Any other would go to sleep.
        if rayon::current_thread_index().is_none() {
            (0..SPINS).take_while(|_| running.load(Ordering::Relaxed) > 0).for_each(|_| std::hint::spin_loop());
        }
    });
    start.elapsed()
}
