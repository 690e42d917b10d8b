//! All the words that go with a picture. Each screen shows them in its own way.

use serde::Serialize;

use super::action::Action;
use super::pilot::Steerer;
use super::{Popup, Viewer, Words};
use crate::error::printable;
use crate::render::Settings;
use crate::scene::{Splits, View};
use crate::teach::{Lesson, Outcome, Swatches, legend};

/// The words that go with a picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Hud {
    /// Where the eye is, the settings, and the frame's counts.
    pub status: Vec<String>,
    /// What the tour says.
    pub caption: Option<String>,
    /// What the colours mean.
    pub legend: Vec<Swatches>,
    /// Where the wipe is, as a share of the width, and what is on its left and on its right.
    pub wipe: Option<(f64, [String; 2])>,
    /// News, or a hint.
    pub message: Option<String>,
    /// Whether that is an error.
    pub is_fault: bool,
    /// Whether [`HELP`](super::HELP) is open.
    pub shows_help: bool,
    /// The list of levels, if that is open.
    pub levels: Vec<Button>,
    /// The stepper's or the editor's.
    pub lab: Option<LabPanel>,
}

/// The text and the controls of a lab.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct LabPanel {
    /// Which step this is, or the score.
    pub heading: String,
    /// Paragraphs.
    pub text: Vec<String>,
    /// Its controls.
    pub buttons: Vec<Button>,
    /// Whether a puzzle has been solved.
    pub is_solved: bool,
}

/// A control.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Button {
    /// What it does.
    pub label: String,
    /// The key that does the same, or nothing.
    pub key: &'static str,
    /// `None` while it cannot be used.
    pub action: Option<Action>,
    /// Whether it is the chosen one of several.
    pub is_chosen: bool,
}

impl Button {
    pub(super) fn new(label: impl Into<String>, key: &'static str, action: Action) -> Self {
        Self { label: label.into(), key, action: Some(action), is_chosen: false }
    }

    pub(super) fn only_if(self, is_usable: bool) -> Self {
        Self { action: self.action.filter(|_| is_usable), ..self }
    }
}

impl Hud {
    /// What explains a frame, with no viewer around it: its caption, its legend, and the labels of its wipe.
    pub fn of_frame(settings: &Settings, lesson: &Lesson, outcome: &Outcome, caption: Option<&str>) -> Self {
        let label = |splits: Splits, wrong: Option<usize>| match wrong {
            Some(wrong) => format!("{}: {wrong} wrong pixels", splits.name()),
            None => splits.name().to_owned(),
        };
        let labels = |other| [label(settings.splits, outcome.wrong[0]), label(other, outcome.wrong[1])];
        Self {
            caption: caption.map(printable),
            legend: legend(lesson),
            wipe: lesson.wipe.map(|(other, share)| (share, labels(other))),
            ..Self::default()
        }
    }
}

impl Viewer {
    /// The words that go with the last picture.
    pub fn hud(&self) -> Hud {
        let (look, caption) = self.look();
        let hud = match &self.lab {
            Some(lab) if self.words == Words::Slide => {
                let LabPanel { heading, mut text, .. } = lab.panel(&self.level, &look.settings);
                text.truncate(1);
                Hud { lab: Some(LabPanel { heading, text, ..LabPanel::default() }), ..Hud::default() }
            }
            Some(lab) => Hud { lab: Some(lab.panel(&self.level, &look.settings)), ..Hud::default() },
            None => Hud::of_frame(&look.settings, &look.lesson, &self.outcome, caption),
        };
        let hint =
            if self.pilot.is_touring() { "On tour: walk or drag to take over. H for help" } else { "H for help" };
        let shows_figures = self.shows_figures && self.lab.is_none();
        let notice = self.notice.as_ref().map(|(notice, _)| notice.as_str());
        Hud {
            status: if shows_figures { self.status(&look.settings, &look.lesson) } else { Vec::new() },
            message: self
                .fault
                .as_deref()
                .or(notice)
                .or((shows_figures && self.has_keyboard).then_some(hint))
                .map(printable),
            is_fault: self.fault.is_some(),
            shows_help: self.popup == Some(Popup::Help),
            levels: if let Some(Popup::Levels(chosen)) = self.popup { self.level.choices(chosen) } else { Vec::new() },
            ..hud
        }
    }

    /// The level's name, the order, and whatever else is not as usual.
    pub fn title(&self) -> String {
        let (look, _) = self.look();
        format!("farside: {} ({})", self.level.name, self.modes(&look.settings, &look.lesson))
    }

    fn modes(&self, settings: &Settings, lesson: &Lesson) -> String {
        let (usual, samples) = (Settings::default(), format!("samples {}", settings.samples));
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
            (self.is_stopped, "clock stopped"),
            (self.recording.is_some(), "RECORDING"),
        ];
        let words: Vec<&str> = unusual.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect();
        format!("splits {}, {}", settings.splits.name(), words.join(", "))
    }

    fn status(&self, settings: &Settings, lesson: &Lesson) -> Vec<String> {
        let (world, stats) = (&self.level.world, &self.outcome.stats);
        let steerer = match &self.pilot.steerer {
            Steerer::Tour(_) => "tour".to_owned(),
            Steerer::Camera(named) => named.name.clone(),
            Steerer::User => format!("{:?}", self.pilot.walker.gait).to_lowercase(),
        };
        let place = world.place_name(self.pilot.camera().pose.position).filter(|&name| name != steerer);
        let place = place.map_or(String::new(), |name| format!("{name} "));
        let sectors = match (stats.sectors, world.sector_count()) {
            (Some(seen), total) => format!("sectors {seen}/{total}  "),
            (None, 0) => String::new(),
            (None, total) => format!("sectors all {total}  "),
        };
        let lines = [
            Some(printable(&format!("{place}({steerer})"))),
            Some(self.modes(settings, lesson)),
            Some(format!("{sectors}polygons {}/{}", stats.polygons, world.faces())),
            (lesson.view == View::Overdraw || !settings.trim).then(|| format!("overdraw {:.2}", stats.overdraw)),
            self.outcome.wrong[0].filter(|_| lesson.wipe.is_none()).map(|wrong| format!("wrong pixels {wrong}")),
            (self.scale < 1.0).then(|| format!("render scale {:.0}%", 100.0 * self.scale)),
            self.pace.notice().filter(|_| self.is_rough),
        ];
        lines.into_iter().flatten().collect()
    }
}
