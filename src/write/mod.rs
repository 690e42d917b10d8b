//! Writers: a scene as the binary portal level, or as OBJ with named sectors.

mod losses;
mod lvl;
mod obj;
mod textures;

use std::io::Write;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result, bail};
use crate::read::files;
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
        refuse_own(&self.files, outputs.iter().map(|(path, _)| path.as_path()))?;
        outputs.iter().try_for_each(|(path, bytes)| write_file(path, bytes))?;
        Ok(losses::list(self, format))
    }
}

/// Refuses to write over any of the files that were read.
///
/// # Errors
/// If one of the outputs is one of the inputs, under any name.
pub fn refuse_own<'a>(inputs: &[PathBuf], outputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let inputs: std::collections::HashSet<PathBuf> =
        inputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
    match outputs.into_iter().find(|output| output.canonicalize().is_ok_and(|output| inputs.contains(&output))) {
        Some(output) => {
            Err(Error::new("this is one of the input's own files, and will not be replaced").in_file(output))
        }
        None => Ok(()),
    }
}

/// Writes a file whole or not at all, and makes its folder if need be.
///
/// # Errors
/// If it cannot be written. What was there before is then still there.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            bail!("not an ordinary file");
        }
        std::fs::create_dir_all(files::folder(path))?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        Ok(file.commit()?)
    };
    write().map_err(|error: Error| error.in_file(path))
}
