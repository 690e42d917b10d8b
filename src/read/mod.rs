//! Readers. Each turns one format into a [`Scene`], and knows nothing of how it will be drawn.

mod binary;
mod camera_path;
pub(crate) mod files;
mod images;
pub(crate) mod lvl;
mod named;
mod obj;
mod text;

use std::path::Path;

use crate::error::Result;
use crate::scene::Scene;

impl Scene {
    /// Reads.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if files::extension(path) == "lvl" {
            lvl::read(&files::bytes(path)?, files::folder(path))
        } else {
            obj::read(&files::text(path)?, files::folder(path))
        }
    }
}
