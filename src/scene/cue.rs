//! What a tour says and shows on its way.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::choices::choices;

/// A caption and some settings. They hold until the next cue, and what a cue leaves out is as the viewer has it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cue {
    /// Seconds into the tour.
    pub at: f64,
    /// Shown under the picture.
    pub caption: String,
    /// The order.
    pub splits: Option<Splits>,
    /// Another order, for the right half.
    pub wipe: Option<Splits>,
    /// Whether sectors are culled.
    pub portals: Option<bool>,
    /// The view.
    pub view: Option<View>,
    /// Whether wrong pixels are marked.
    pub errors: bool,
    /// The culling stays as it was at this many seconds into the tour.
    pub freeze: Option<f64>,
    /// Whether the frame is painted polygon by polygon, until the next cue.
    pub slowly: bool,
}

/// How polygons are put in order, worst first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Splits {
    /// One list, sorted by depth. Many pixels are wrong.
    Off,
    /// REND386's tree, which cuts nothing and depth sorts each leaf. Few are wrong.
    Classic,
    /// Polygons are divided at splitting planes. None is wrong.
    #[default]
    Exact,
}
choices!(Splits);

/// What a frame shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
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
