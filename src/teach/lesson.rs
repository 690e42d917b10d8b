//! What a teacher can ask to see of a frame.

use strum::{IntoStaticStr, VariantArray};

use crate::choices::choices;
use crate::render::Splits;
use crate::scene::Camera;

/// What a frame shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum View {
    /// The picture itself.
    #[default]
    Plain,
    /// The outline of every polygon that the portals leave, hidden or not, as it was cut.
    Wireframe,
    /// A colour for each sector.
    Sectors,
    /// From blue for the first polygon painted to red for the last.
    Order,
    /// How often a painter who does not trim paints each pixel.
    Overdraw,
    /// The portals that were looked through.
    Portals,
    /// The first splitting planes that divide what is in view.
    Planes,
    /// A map from above, with the narrowed view in each sector.
    Map,
}
choices!(View);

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
