//! How a frame is to be made. Any of it can change from one frame to the next.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::choices::choices;
use crate::scene::SortKey;
pub use crate::scene::Splits;

/// Which of the two renderers draws.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Engine {
    /// The tuned one, on threads and vector instructions.
    #[default]
    Fast,
    /// The plain one that people read. It shows the same faces, with the nearest texel and diffuse light.
    Textbook,
}
choices!(Engine);

/// How textures are sampled. All use mip maps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Filter {
    /// One texel.
    Nearest,
    /// A mix of four.
    Bilinear,
    /// Several such mixes along the pixel's footprint, from the two nearest mip levels.
    #[default]
    Anisotropic,
}
choices!(Filter);

impl Filter {
    /// Whether a texture's texels run into each other when it is seen from close by.
    pub(crate) fn mixes_texels(self, is_crisp: bool) -> bool {
        self == Self::Bilinear || self == Self::Anisotropic && !is_crisp
    }
}

/// Everything about a frame but the world, the camera and the size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// The renderer.
    pub engine: Engine,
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
    /// Samples in each pixel, one of [`SAMPLES`](Self::SAMPLES). With 1, at its centre, edges are not smoothed.
    pub samples: usize,
    /// How many mirrors and warps are followed within each other, up to [`limits::MIRRORS`](crate::limits::MIRRORS).
    /// The next one shows only its own colour.
    pub mirrors: usize,
    /// `0xRRGGBB` where nothing is drawn. `None` is the level's sky, or a grey.
    pub background: Option<u32>,
    /// Seconds on the clock of moving things.
    pub time: f64,
}

impl Settings {
    /// The numbers of samples that a pixel can have.
    pub const SAMPLES: [usize; 4] = [1, 2, 4, 8];

    /// The same order in the quickest picture, for when only the order is to be judged.
    pub(crate) fn for_order_alone(&self) -> Self {
        Self { samples: 1, filter: Filter::Nearest, light: false, mirrors: 0, ..*self }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Engine::Fast,
            splits: Splits::Exact,
            sort: SortKey::Farthest,
            portals: true,
            trim: true,
            light: true,
            filter: Filter::Anisotropic,
            samples: 4,
            mirrors: 8,
            background: None,
            time: 0.0,
        }
    }
}
