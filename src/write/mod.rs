//! Writers: a scene as the binary portal level, or as OBJ with named sectors.

mod losses;
mod lvl;
mod names;
mod obj;
mod textures;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files;
use crate::scene::Scene;

/// A file to be written, and all its bytes.
type Output = (PathBuf, Vec<u8>);

impl Scene {
    /// Writes a `.lvl` or an `.obj` file, with its textures in a folder beside it. Returns what that format could not
    /// hold.
    ///
    /// Each file appears whole or not at all, and the level itself comes last.
    ///
    /// # Errors
    /// If the extension is neither, a file cannot be written, or it would replace one of the scene's own
    /// [`files`](Self::files).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = path.as_ref();
        self.check()?;
        let (format, outputs) = match files::extension(path).as_str() {
            "lvl" => (losses::Format::Lvl, lvl::write(self, path)?),
            "obj" => (losses::Format::Obj, obj::write(self, path)?),
            _ => return Err(Error::new("a level can be written as .lvl or .obj").in_file(path)),
        };
        files::refuse_own(&self.files, outputs.iter().map(|(path, _)| path.as_path()))?;
        outputs.iter().try_for_each(|(path, bytes)| files::write(path, bytes))?;
        Ok(losses::list(self, format))
    }
}
