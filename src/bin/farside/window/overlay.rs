//! What is written over the picture: frame times, counts, modes, messages and help.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use farside::teach::{Canvas, Outcome, View};
use farside::{Result, Splits, World};

use super::input::HELP;
use super::viewer::{Pilot, Viewer};
use crate::commands::milliseconds;
use crate::text::{Typewriter, WHITE};

/// Frames in the graph, and how many of the last are averaged for the figures.
const HISTORY: usize = 150;
const AVERAGED: usize = 20;
const NOTICE_TIME: Duration = Duration::from_secs(4);
const RENDERING: u32 = 0x6f_d08c;
const PRESENTING: u32 = 0x6a_a8f0;
const TROUBLE: u32 = 0xff_8a80;

pub struct Overlay {
    typewriter: Typewriter,
    /// Milliseconds spent rendering and presenting.
    history: VecDeque<[f64; 2]>,
    notice: Option<(String, Instant)>,
    /// Why the level did not reload. It stays until it does.
    pub fault: Option<String>,
}

impl Overlay {
    pub fn new() -> Result<Self> {
        Ok(Self { typewriter: Typewriter::new(14)?, history: VecDeque::new(), notice: None, fault: None })
    }

    pub fn record(&mut self, rendering: Duration, presenting: Duration) {
        self.history.truncate(HISTORY - 1);
        self.history.push_front([rendering, presenting].map(milliseconds));
    }

    pub fn notify(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    pub fn draw(&mut self, canvas: &mut Canvas, world: &World, viewer: &Viewer, outcome: &Outcome) {
        self.typewriter.size = (canvas.height() / 54).clamp(9, 30);
        let ([margin, _], width, height) = (self.typewriter.cell(), canvas.width, canvas.height());
        if viewer.shows_overlay {
            let [_, below] = self.typewriter.panel(canvas, [margin, margin], &status(world, viewer, outcome), WHITE);
            self.graph(canvas, [margin, margin + below]);
        }
        if let Some((other, share)) = viewer.lesson.wipe {
            let (at, left) = ((share * width as f64) as usize, [viewer.settings.splits.name()]);
            self.typewriter.panel(
                canvas,
                [at.saturating_sub(self.typewriter.measure(&left)[0] + margin), height / 2],
                &left,
                WHITE,
            );
            self.typewriter.panel(canvas, [at + margin, height / 2], &[other.name()], WHITE);
        }
        if viewer.shows_help {
            let [across, down] = self.typewriter.measure(&HELP);
            self.typewriter.panel(
                canvas,
                [width.saturating_sub(across) / 2, height.saturating_sub(down) / 2],
                &HELP,
                WHITE,
            );
        }
        let notice =
            self.notice.as_ref().filter(|(_, since)| since.elapsed() < NOTICE_TIME).map(|(notice, _)| notice.as_str());
        let hint = if matches!(viewer.pilot, Pilot::Tour(_)) {
            "On tour: press any key to take over, or H for help"
        } else {
            "H for help"
        };
        if let Some(message) = self.fault.as_deref().or(notice).or(viewer.shows_overlay.then_some(hint)) {
            let letters: Vec<char> = message.chars().collect();
            let lines: Vec<String> =
                letters.chunks((width / margin).max(5) - 4).take(8).map(String::from_iter).collect();
            let top = height.saturating_sub(self.typewriter.measure(&lines)[1] + margin);
            self.typewriter.panel(canvas, [margin, top], &lines, if self.fault.is_some() { TROUBLE } else { WHITE });
        }
    }

    /// A bar for each recent frame, with presenting stacked on rendering.
    fn graph(&mut self, canvas: &mut Canvas, [left, top]: [usize; 2]) {
        let recent = self.history.len().clamp(1, AVERAGED);
        let [rendering, presenting] =
            [0, 1].map(|part| self.history.iter().take(recent).map(|times| times[part]).sum::<f64>() / recent as f64);
        let labels = [format!("render {rendering:5.2} ms"), format!("present {presenting:5.2} ms")];
        let ([across, line], bar) = (self.typewriter.cell(), self.typewriter.size.div_ceil(7));
        let (width, height) = (HISTORY * bar, 3 * line);
        canvas.shade([left, top], [width + 2 * across, height + line + across], 0x08_0a0e, 184);
        self.typewriter.write(canvas, [left + across, top], &labels[0], RENDERING);
        self.typewriter.write(canvas, [left + across * (labels[0].len() + 3), top], &labels[1], PRESENTING);
        let full = (2.0 * (rendering + presenting)).max(0.5).log2().ceil().exp2();
        for (age, times) in self.history.iter().enumerate() {
            let [low, high] =
                [times[0], times[0] + times[1]].map(|ms| ((ms / full).min(1.0) * height as f64).ceil() as usize);
            let (x, bottom) = (left + across + width - (age + 1) * bar, top + line + height);
            canvas.shade([x, bottom - high], [bar, high - low], PRESENTING, 256);
            canvas.shade([x, bottom - low], [bar, low], RENDERING, 256);
        }
    }
}

/// The order and whatever else is not as usual.
pub fn modes(viewer: &Viewer) -> String {
    let (settings, lesson) = (&viewer.settings, &viewer.lesson);
    let (usual, samples) = (farside::Settings::default(), format!("samples {}", settings.samples));
    let unusual = [
        (settings.splits != Splits::Exact, settings.sort.name()),
        (true, if settings.portals { "portals on" } else { "portals off" }),
        (!settings.trim, "trim off"),
        (!settings.light, "light off"),
        (settings.filter != usual.filter, settings.filter.name()),
        (settings.samples != usual.samples, &samples),
        (settings.engine != usual.engine, settings.engine.name()),
        (lesson.view != View::Plain, lesson.view.name()),
        (lesson.frozen.is_some(), "culling frozen"),
        (lesson.progress.is_some(), "painting slowly"),
        (lesson.stereo.is_some(), "stereo"),
        (viewer.is_stopped, "clock stopped"),
        (viewer.recording.is_some(), "RECORDING"),
    ];
    let words = unusual.into_iter().filter_map(|(applies, word)| applies.then_some(word));
    format!("splits {}, {}", settings.splits.name(), words.collect::<Vec<_>>().join(", "))
}

fn status(world: &World, viewer: &Viewer, outcome: &Outcome) -> Vec<String> {
    let steering = match &viewer.pilot {
        Pilot::Tour(_) => "tour".to_owned(),
        Pilot::Camera(named) => named.name.clone(),
        Pilot::User => format!("{:?}", viewer.walker.gait).to_lowercase(),
    };
    let place = world.place_name(viewer.walker.camera.pose.position).map_or(String::new(), |name| format!("{name} "));
    let sectors = match (outcome.stats.sectors, world.sector_count()) {
        (Some(seen), total) => format!("sectors {seen}/{total}  "),
        (None, 0) => String::new(),
        (None, total) => format!("sectors all {total}  "),
    };
    let wrong: Vec<String> = outcome.wrong.iter().flatten().map(usize::to_string).collect();
    let lines = [
        Some(farside::printable(&format!("{place}({steering})"))),
        Some(modes(viewer)),
        Some(format!("{sectors}polygons {}/{}", outcome.stats.polygons, world.faces())),
        (viewer.lesson.view == View::Overdraw || !viewer.settings.trim)
            .then(|| format!("overdraw {:.2}", outcome.stats.overdraw)),
        (!wrong.is_empty()).then(|| format!("wrong pixels {}", wrong.join(" | "))),
        (viewer.scale < 1.0).then(|| format!("render scale {:.0}%", 100.0 * viewer.scale)),
    ];
    lines.into_iter().flatten().collect()
}
