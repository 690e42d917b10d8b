//! Writers: a scene as the binary portal level, or as OBJ with named sectors.

mod flat;
mod losses;
mod lvl;
mod names;
mod obj;
mod textures;

use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::scene::Scene;
use crate::{files, limits};

/// A file to be written, and all its bytes.
type Output = (PathBuf, Vec<u8>);

impl Scene {
    /// Writes a `.lvl` or an `.obj` file, with its textures in a folder beside it. Returns what that format could not
    /// hold.
    ///
    /// If it fails, the files that were there before are still there, and whole.
    ///
    /// # Errors
    /// If the extension is neither, a file cannot be written, or it would replace one of the scene's own
    /// [`files`](Self::files).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = path.as_ref();
        self.check()?;
        // Neither format has instances.
        limits::check(
            self.triangles().max(self.polygons()),
            limits::TRIANGLES,
            "triangles, with each instance written out",
        )?;
        let (format, outputs) = match files::extension(path).as_str() {
            "lvl" => (losses::Format::Lvl, lvl::write(self, path)?),
            "obj" => (losses::Format::Obj, obj::write(self, path)?),
            _ => {
                return Err(Error::new("a level can be written as .lvl or .obj")
                    .of_kind(ErrorKind::Unsupported)
                    .in_file(path));
            }
        };
        files::refuse_own(&self.files, outputs.iter().map(|(path, _)| path.as_path()))?;
        files::write_all(&outputs)?;
        Ok(losses::list(self, format))
    }
}
