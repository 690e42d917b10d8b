//! The stepper's panes, as slides.

use std::time::Duration;

use farside::scene::NamedCamera;
use farside::viewer::{Action, Viewer, Words};
use farside::{Error, Result, Settings};

use crate::cli::{RenderArgs, Steps};
use crate::level::Level;
use crate::picture::Picture;
use crate::size::Size;

/// Seconds for which each is shown, which is long enough to read it.
const SLIDE_TIME: f64 = 2.0;

pub struct Slides {
    viewer: Viewer,
    steps: Vec<usize>,
}

impl Slides {
    pub fn new(args: &RenderArgs, level: &Level, steps: Steps, size: Size) -> Result<Self> {
        let ((settings, _, instructions), route) = (args.frame.single(size), &args.route);
        let shot = if route.path.is_some() {
            route.shots(&level.world, size, 1)?[0]
        } else {
            route.still(&level.world, size)?
        };
        let mut viewer = Viewer::new(level.for_viewer(), size.0, instructions)?;
        viewer.act(Action::Stepper);
        (viewer.words, viewer.settings) = (Words::Slide, Settings { time: shot.time, ..settings });
        viewer.look_from(NamedCamera::new("", shot.camera));
        // Only a frame that has been drawn knows its steps.
        viewer.draw(&mut Picture::new(size).canvas(), Duration::ZERO)?;
        let count = viewer.step().map_or(1, |(_, count)| count);
        let steps = match steps {
            Steps::One(step) if step >= count => return Err(Error::new(format!("this frame has only {count} steps"))),
            Steps::One(step) => vec![step],
            Steps::Last => vec![count - 1],
            Steps::All => {
                let taken = route.frames.map_or(count, |frames| count.min(frames as usize));
                (0..taken)
                    .map(|slide| if slide + 1 == taken { count - 1 } else { slide * (count - 1) / (taken - 1) })
                    .collect()
            }
        };
        Ok(Self { viewer, steps })
    }

    pub fn times(&self) -> Vec<f64> {
        (0..=self.steps.len()).map(|slide| slide as f64 * SLIDE_TIME).collect()
    }

    pub fn paint(&mut self, slide: usize, picture: &mut Picture) -> Result<()> {
        let now = self.viewer.step().map_or(0, |(step, _)| step);
        self.viewer.act(Action::Step(self.steps[slide] as isize - now as isize));
        self.viewer.draw(&mut picture.canvas(), Duration::ZERO)
    }
}
