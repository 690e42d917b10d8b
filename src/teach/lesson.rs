//! What a teacher can ask to see of a frame.

use crate::render::Settings;
use crate::scene::{Camera, Splits, View};
use crate::world::World;

/// How two eyes' pictures are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stereo {
    /// The left eye's on the left.
    SideBySide,
    /// For glasses with red on the left and cyan on the right.
    RedCyan,
}

impl Stereo {
    /// Metres between the eyes. A lone model is seen as if it were within arm's reach, whatever its size.
    pub fn eye_distance(world: &World) -> f64 {
        if world.is_walkable() { 0.065 } else { world.bounds().size().length() / 30.0 }
    }
}

/// What to show of a frame. The parts combine freely, and the default is the plain picture.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lesson {
    /// The view.
    pub view: View,
    /// Only what this camera's culling leaves is drawn.
    pub frozen: Option<Camera>,
    /// Painting stops after this share of the polygons, from 0 to 1.
    pub progress: Option<f64>,
    /// Another order, which takes over at this share of the width.
    pub wipe: Option<(Splits, f64)>,
    /// Whether wrong pixels are marked and counted.
    pub errors: bool,
    /// Whether they are counted in any case.
    pub counts: bool,
    /// Stereo, with this many metres between the eyes.
    pub stereo: Option<(Stereo, f64)>,
}

/// The last part of a slow cue, as a share of it, shows the finished frame.
const ADMIRING: f64 = 0.15;

impl Lesson {
    /// Follows the cue that holds at so many seconds into a world's tour, and returns its caption.
    pub fn follow_cue<'a>(&mut self, settings: &mut Settings, world: &'a World, seconds: f64) -> Option<&'a str> {
        let (tour, next) = (world.tour()?, world.cues().partition_point(|cue| cue.at <= seconds));
        let cue = world.cues()[..next].last()?;
        settings.splits = cue.splits.unwrap_or(settings.splits);
        settings.portals = cue.portals.unwrap_or(settings.portals);
        self.view = cue.view.unwrap_or(self.view);
        self.wipe = cue.wipe.map(|splits| (splits, 0.5)).or(self.wipe);
        self.errors |= cue.errors;
        self.frozen = cue.freeze.map(|time| tour.pose_at(time).into()).or(self.frozen);
        if cue.slowly {
            let end = world.cues().get(next).map_or(tour.times().end, |next| next.at);
            self.progress = Some(((seconds - cue.at) / (end - cue.at) / (1.0 - ADMIRING)).min(1.0));
            settings.time -= seconds - cue.at;
        }
        Some(cue.caption.as_str()).filter(|caption| !caption.is_empty())
    }
}
