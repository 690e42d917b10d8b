//! Whole files: only ordinary ones are read, and none is ever left half written.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result, bail};
use crate::limits;

/// The whole of an ordinary file. A device or a pipe could block or never end, so it is not even opened.
pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            bail!("not an ordinary file");
        }
        limits::check(usize::try_from(metadata.len()).unwrap_or(usize::MAX), limits::FILE_BYTES, "bytes in one file")?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error: Error| error.in_file(path))
}

/// The text of an ordinary file, in UTF-8 or with a byte order mark.
///
/// # Errors
/// If it cannot be read, is a device or a pipe, or is past [`limits::FILE_BYTES`].
pub fn text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes(path)?).0.into_owned())
}

/// The folder that a file's own references start from.
pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses to write over any of the files that were read.
///
/// # Errors
/// If one of the outputs is one of the inputs, under any name.
pub fn refuse_own<'a>(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let inputs: HashSet<PathBuf> = inputs.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()).collect();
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
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            bail!("not an ordinary file");
        }
        fs::create_dir_all(folder(path))?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        Ok(file.commit()?)
    };
    write().map_err(|error: Error| error.in_file(path))
}
