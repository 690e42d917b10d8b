//! Views that show how a frame is made: its polygons, sectors, order, portals, planes and errors; and stereo.

pub(crate) mod canvas;
mod contrast;
mod legend;
mod lesson;
mod map;
pub(crate) mod overlays;
mod tints;
mod views;

use glam::DVec3;

pub use canvas::{Canvas, mix};
pub use contrast::{Contrast, contrast_candidates, most_contrast};
pub use legend::{Swatches, legend};
pub use lesson::{Lesson, Stereo};

pub use crate::scene::View;

use self::views::Painter;
use crate::error::Result;
use crate::reference::Reference;
use crate::render::{InstructionSet, Settings, Stats};
use crate::scene::Camera;
use crate::world::World;

/// What came of a lesson's frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct Outcome {
    /// Of the main order, and in stereo of the left eye.
    pub stats: Stats,
    /// Wrong pixels of the main order and of the one under the wipe, if they were asked for.
    pub wrong: [Option<usize>; 2],
}

/// The eyes meet this many times their own distance apart ahead.
const CONVERGENCE: f64 = 45.0;

/// Renders lessons. Like a [`Renderer`](crate::Renderer), it holds only working memory.
#[derive(Default)]
pub struct Tutor {
    painter: Painter,
    reference: Reference,
    eyes: [Vec<u32>; 2],
    wiped: Vec<u32>,
}

impl Tutor {
    /// A tutor on the given instructions.
    pub fn with_instructions(instructions: InstructionSet) -> Self {
        Self {
            painter: Painter::new(instructions),
            reference: Reference::with_instructions(instructions),
            ..Self::default()
        }
    }

    /// Paints every pixel of the canvas.
    ///
    /// # Errors
    /// As for [`Renderer::render`](crate::Renderer::render).
    pub fn render(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        lesson: &Lesson,
        canvas: &mut Canvas,
    ) -> Result<Outcome> {
        let Some((stereo, separation)) = lesson.stereo.filter(|_| canvas.width >= 2) else {
            return self.one_eye(world, camera, settings, lesson, canvas);
        };
        let width = if stereo == Stereo::SideBySide { canvas.width.div_ceil(2) } else { canvas.width };
        let (mut eyes, mut outcome) = (std::mem::take(&mut self.eyes), Outcome::default());
        for (pixels, side) in eyes.iter_mut().zip([-0.5, 0.5]).rev() {
            let mut eye = Camera { shift: camera.shift + side * camera.focal_length(1) / CONVERGENCE, ..*camera };
            eye.pose.position += camera.pose.rotation() * DVec3::X * side * separation;
            pixels.resize(width * canvas.height(), 0);
            outcome = self.one_eye(world, &eye, settings, lesson, &mut Canvas { pixels, width })?;
        }
        match stereo {
            Stereo::SideBySide => (0..2).for_each(|eye| canvas.paste([eye * width, 0], &eyes[eye], width)),
            // The left eye gets brightness, so that it does not lose what is green or blue.
            Stereo::RedCyan => {
                for (pixel, (&left, right)) in canvas.pixels.iter_mut().zip(eyes[0].iter().zip(&eyes[1])) {
                    *pixel = tints::brightness(left) << 16 | right & 0xffff;
                }
            }
        }
        self.eyes = eyes;
        Ok(outcome)
    }

    fn one_eye(
        &mut self,
        world: &World,
        camera: &Camera,
        settings: &Settings,
        lesson: &Lesson,
        canvas: &mut Canvas,
    ) -> Result<Outcome> {
        let mut outcome =
            Outcome { stats: self.painter.paint(world, camera, settings, lesson, canvas)?, wrong: [None; 2] };
        let (width, height) = (canvas.width, canvas.height());
        let orders =
            [*settings, Settings { splits: lesson.wipe.map_or(settings.splits, |(splits, _)| splits), ..*settings }];
        let checked = &orders[..1 + usize::from(lesson.wipe.is_some())];
        let marks = if lesson.errors || lesson.counts {
            self.reference.wrong_pixels(world, camera, checked, [width, height])?
        } else {
            Vec::new()
        };
        let count = |canvas: &mut Canvas, wrong: &Vec<bool>| {
            if lesson.errors { canvas.mark(wrong) } else { wrong.iter().filter(|&&wrong| wrong).count() }
        };
        outcome.wrong[0] = marks.first().map(|wrong| count(canvas, wrong));
        if let Some((_, share)) = lesson.wipe {
            self.wiped.resize(width * height, 0);
            let mut other = Canvas { pixels: &mut self.wiped, width };
            self.painter.paint(world, camera, &orders[1], lesson, &mut other)?;
            outcome.wrong[1] = marks.get(1).map(|wrong| count(&mut other, wrong));
            let from = ((share * width as f64) as usize).min(width);
            canvas
                .pixels
                .chunks_mut(width)
                .zip(self.wiped.chunks(width))
                .for_each(|(row, other)| row[from..].copy_from_slice(&other[from..]));
            canvas.shade([from.saturating_sub(1), 0], [2, height], 0xff_ffff, 256);
        }
        Ok(outcome)
    }
}
