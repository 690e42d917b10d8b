//! How a frame is to be made. Any of it can change from one frame to the next.

use crate::scene::SortKey;

/// How polygons are put in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Splits {
    /// One list, sorted by depth. Many pixels are wrong.
    Off,
    /// REND386's tree, which cuts nothing and depth sorts each leaf. Few are wrong.
    Classic,
    /// Polygons are divided at splitting planes. None is wrong.
    #[default]
    Exact,
}

impl Splits {
    /// The three orders, worst first.
    pub const ALL: [Self; 3] = [Self::Off, Self::Classic, Self::Exact];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        ["off", "classic", "exact"][self as usize]
    }
}

/// How textures are sampled. Both use mip maps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Filter {
    /// One texel.
    #[default]
    Nearest,
    /// A mix of four.
    Bilinear,
}

impl Filter {
    /// Both filters.
    pub const ALL: [Self; 2] = [Self::Nearest, Self::Bilinear];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        ["nearest", "bilinear"][self as usize]
    }
}

/// Everything about a frame but the world, the camera and the size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// The order.
    pub splits: Splits,
    /// What the inexact orders sort by.
    pub sort: SortKey,
    /// Whether sectors are culled through portals.
    pub portals: bool,
    /// Whether pixels that would be painted over are skipped. The picture is the same either way.
    pub trim: bool,
    /// Whether lights count. Without, a pixel is texture x vertex colour x material colour.
    pub light: bool,
    /// How textures are sampled.
    pub filter: Filter,
    /// `0xRRGGBB` where nothing is drawn. `None` is the level's sky, or a dark grey.
    pub background: Option<u32>,
    /// Seconds on the clock of moving things.
    pub time: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            splits: Splits::Exact,
            sort: SortKey::Farthest,
            portals: true,
            trim: true,
            light: true,
            filter: Filter::Nearest,
            background: None,
            time: 0.0,
        }
    }
}
