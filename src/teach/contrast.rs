//! Finds where two orders differ, so that a comparison of them has something to show.

use crate::error::Result;
use crate::render::{Renderer, Settings, Splits};
use crate::scene::Camera;
use crate::world::World;

/// Pixels across the small frames that are compared.
const WIDTH: usize = 192;
/// Views of a level that are tried.
const VIEWS: usize = 16;
/// The wipe leaves this share of the differences on the side of the worse order, and cuts through the rest.
const SHOWN: f64 = 0.6;

/// A view in which two orders differ.
#[derive(Debug, Clone, Copy)]
pub struct Contrast {
    /// Where to look from.
    pub camera: Camera,
    /// Where the wipe shows them best, as a share of the width.
    pub wipe: f64,
}

/// Views from all over a level, for [`most_contrast`] to choose among.
pub fn contrast_candidates(world: &World, aspect: f64) -> impl Iterator<Item = Camera> {
    world.views(VIEWS, aspect, World::SEED).into_iter().map(|(_, camera)| camera)
}

/// Of some cameras, the one in which `settings` on the left and `other` on the right differ most. The first is kept
/// unless another is twice as good. `aspect` is the frame's width over its height.
///
/// # Errors
/// As for [`Renderer::render`].
pub fn most_contrast(
    world: &World,
    cameras: &[Camera],
    settings: &Settings,
    other: Splits,
    aspect: f64,
) -> Result<Option<Contrast>> {
    let rough = settings.for_order_alone();
    let height = (WIDTH as f64 / aspect).clamp(1.0, 4.0 * WIDTH as f64) as usize;
    let (mut renderer, mut frames) = (Renderer::new(), [vec![0; WIDTH * height], vec![0; WIDTH * height]]);
    let (mut best, mut most) = (None, 0);
    for (index, &camera) in cameras.iter().enumerate() {
        for (pixels, splits) in frames.iter_mut().zip([settings.splits, other]) {
            renderer.render(world, &camera, &Settings { splits, ..rough }, pixels, WIDTH)?;
        }
        // A small face may go to another shader, which rounds otherwise.
        let differs = |&at: &usize| {
            frames[0][at].to_le_bytes().into_iter().zip(frames[1][at].to_le_bytes()).any(|(a, b)| a.abs_diff(b) > 8)
        };
        let mut columns: Vec<usize> = (0..WIDTH * height).filter(differs).map(|at| at % WIDTH).collect();
        let worth = columns.len() * if index == 0 { 2 } else { 1 };
        if worth > most {
            columns.sort_unstable();
            let on_the_left = if (other as u8) < settings.splits as u8 { 1.0 - SHOWN } else { SHOWN };
            let column = columns[(on_the_left * columns.len() as f64) as usize];
            (best, most) =
                (Some(Contrast { camera, wipe: ((column as f64 + 0.5) / WIDTH as f64).clamp(0.1, 0.9) }), worth);
        }
    }
    Ok(best)
}
