//! Whole files: only ordinary ones are read, and none is ever left half written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, bail};
use crate::limits;

/// The whole of an ordinary file. A device or a pipe could block or never end, so it is not even opened.
pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            bail!(Io: "not an ordinary file");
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
    Ok(decode(&bytes(path)?).into_owned())
}

/// Bytes as text, in UTF-8 or with a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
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

/// Writes a file whole or not at all, and makes its folder if need be. A symbolic link stays, and its file is written.
///
/// # Errors
/// If it cannot be written. What was there before is then still there.
#[cfg(not(target_arch = "wasm32"))]
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = atomic_write_file::AtomicWriteFile::open(make_way(path)?)?;
        file.write_all(bytes)?;
        Ok(file.commit()?)
    };
    write().map_err(|error: Error| error.in_file(path))
}

/// Writes files that belong together. None is replaced until all have been written beside their places.
pub(crate) fn write_all(outputs: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut staged = Vec::new();
    let mut stage = |path: &Path, bytes: &[u8]| {
        let target = make_way(path)?;
        let beside = folder(&target).join(format!(".farside-{}-{}.part", std::process::id(), staged.len()));
        let mut file = fs::File::create_new(&beside)?;
        staged.push((beside, target.clone()));
        file.write_all(bytes)?;
        if let Ok(before) = target.metadata() {
            file.set_permissions(before.permissions())?;
        }
        Ok(file.sync_all()?)
    };
    let written =
        outputs.iter().try_for_each(|(path, bytes)| stage(path, bytes).map_err(|error: Error| error.in_file(path)));
    let put_in_place = |(beside, target): &(PathBuf, PathBuf)| {
        fs::rename(beside, target).map_err(|error| Error::from(error).in_file(target))
    };
    let done = written.and_then(|()| staged.iter().try_for_each(put_in_place));
    if done.is_err() {
        staged.iter().for_each(|(beside, _)| _ = fs::remove_file(beside));
    }
    done
}

/// Makes a file's folder, and returns where the file itself is, past any symbolic links.
fn make_way(path: &Path) -> Result<PathBuf> {
    /// As in Linux.
    const MOST_LINKS: usize = 40;
    let followed = std::iter::successors(Some(path.to_owned()), |link| Some(folder(link).join(link.read_link().ok()?)));
    let target = followed.take(MOST_LINKS).last().unwrap_or_default();
    match target.symlink_metadata() {
        Ok(found) if !found.is_file() => bail!(Io: "not an ordinary file"),
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
        _ => fs::create_dir_all(folder(&target))?,
    }
    Ok(target)
}
