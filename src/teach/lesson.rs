//! What a teacher can ask to see of a frame.

use crate::scene::{Camera, Splits, View};

/// How two eyes' pictures are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stereo {
    /// The left eye's on the left.
    SideBySide,
    /// For glasses with red on the left and cyan on the right.
    RedCyan,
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
    /// Stereo, with this many metres between the eyes.
    pub stereo: Option<(Stereo, f64)>,
}
