//! What can be said of a file besides its name.

use std::path::PathBuf;

use strum::{IntoStaticStr, VariantArray};

use crate::choices::choices;

/// What can be said of a file besides its name.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Which map of a WAD file, such as `E1M1`. The first if none is given.
    pub map: Option<String>,
    /// The game that an add-on takes its textures from.
    pub iwad: Option<PathBuf>,
    /// Further WAD files, laid over the level in order.
    pub add_ons: Vec<PathBuf>,
    /// The one animation of a glTF file that plays, by name or by number from 0. Without, all play that can at once.
    pub animation: Option<String>,
    /// Which way is up in the file, if not the way that its format says.
    pub up: Option<Up>,
}

/// The axis that points up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Up {
    /// As in glTF, and in farside itself.
    Y,
    /// As in STL and most CAD.
    Z,
}
choices!(Up);
