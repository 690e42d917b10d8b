//! Finding and reading the files that a level names.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result, bail};
use crate::limits;

/// The whole of an ordinary file. A device or a pipe could block or never end, so it is not even opened.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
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
pub fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file that `name` means in `folder`, as Windows or DOS would read it: with either slash and in any case.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    // On Windows, two leading slashes would reach out to another machine.
    if name.starts_with("//") {
        return None;
    }
    let found = Path::new(&name).components().try_fold(folder.to_owned(), |at, part| {
        let exact = at.join(part);
        if exact.exists() || !matches!(part, Component::Normal(_)) {
            return Some(exact);
        }
        let wanted = part.as_os_str().to_string_lossy().to_lowercase();
        let entries = fs::read_dir(if at.as_os_str().is_empty() { Path::new(".") } else { &at }).ok()?.flatten();
        entries
            .map(|entry| entry.file_name())
            .filter(|name| name.to_string_lossy().to_lowercase() == wanted)
            .min()
            .map(|name| at.join(name))
    });
    found.filter(|path| path.is_file())
}

/// The same, but a path from its author's machine is also tried by ever shorter endings, beside the model and in a
/// `textures` folder.
pub fn find_moved(folder: &Path, name: &str) -> Option<PathBuf> {
    let endings = name.rmatch_indices(['/', '\\']).take(8).map(|(slash, _)| &name[slash + 1..]).collect::<Vec<_>>();
    let base = endings.first().copied().unwrap_or(name);
    let mut names = [name].into_iter().chain(endings.into_iter().rev());
    names.find_map(|name| find(folder, name)).or_else(|| find(folder, &format!("textures/{base}")))
}
