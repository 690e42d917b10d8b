//! Times the real window: the viewer with its overlay, and presenting.

use std::time::{Duration, Instant};

use farside::scene::NamedCamera;
use farside::viewer::Viewer;
use farside::{Error, Result, Settings, Stats};

use super::Trial;
use super::results::Screen;
use crate::app::Turn;
use crate::level::Level;
use crate::route::Shot;
use crate::window;

/// Frames that are shown first and not timed, while the window comes up and the queue of frames fills.
const WARM_UP: usize = 10;

/// Each frame's time is from its own start to that of the next, which cannot begin until there is room for it.
pub(super) fn pass(trial: &mut Trial, level: &Level, shots: &[Shot]) -> Result<()> {
    let screen = window::Screen::open(trial.size).map_err(Error::new)?;
    let mut viewer = Viewer::new(level.for_viewer(), trial.size.0, trial.instructions)?;
    viewer.close_lab();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(trial.threads).build().map_err(Error::new)?;
    let is_own_pool = trial.threads != rayon::current_num_threads();
    let (mut starts, mut frames) = (Vec::new(), Vec::new());
    screen.run(0, trial.screen == Screen::Window, |_, picture, presenting: Duration| {
        starts.push(Instant::now());
        let Some(shot) = shots.get((starts.len() - 1).saturating_sub(WARM_UP)) else {
            return Ok((Turn::Quit, String::new()));
        };
        viewer.settings = Settings { time: shot.time, ..trial.settings };
        viewer.look_from(NamedCamera::new("bench", shot.camera));
        let mut draw = || viewer.draw(&mut picture.canvas(), presenting);
        if is_own_pool { pool.install(draw) } else { draw() }?;
        frames.push(viewer.outcome().stats);
        Ok((Turn::Drawn, "farside: bench".to_owned()))
    })?;
    if starts.len() <= WARM_UP + shots.len() {
        return Err(Error::new("the window was closed"));
    }
    let timed =
        frames.into_iter().zip(starts.windows(2)).map(|(stats, pair)| Stats { total: pair[1] - pair[0], ..stats });
    trial.frames.extend(timed.skip(WARM_UP));
    Ok(())
}
