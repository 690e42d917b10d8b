//! Where a level's files are, on disk or in memory, and how the names in it are looked up there.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::text;
use crate::error::{Error, ErrorKind, Result};
use crate::files;

pub enum Store<'a> {
    Disk,
    /// By [`key`].
    Memory(HashMap<String, &'a [u8]>),
}

/// A path in lower case, without its `.` and `..`.
fn key(path: &Path) -> String {
    let path = path.to_string_lossy().to_lowercase();
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl<'a> Store<'a> {
    pub fn of(files: &[(&str, &'a [u8])]) -> Self {
        Self::Memory(files.iter().map(|&(name, bytes)| (key(Path::new(name)), bytes)).collect())
    }

    pub fn bytes(&self, path: &Path) -> Result<Cow<'a, [u8]>> {
        let missing = || Error::new("it is not among the files given").of_kind(ErrorKind::NotFound).in_file(path);
        match self {
            Self::Disk => files::bytes(path).map(Cow::Owned),
            Self::Memory(files) => files.get(&key(path)).map(|&bytes| Cow::Borrowed(bytes)).ok_or_else(missing),
        }
    }

    pub fn text(&self, path: &Path) -> Result<String> {
        Ok(files::decode(&self.bytes(path)?).into_owned())
    }

    /// The file that `name` means in `folder`, as Windows or DOS would read it: with either slash and in any case.
    pub fn named(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        match self {
            // On Windows, two leading slashes would reach out to another machine.
            _ if name.starts_with("//") => None,
            Self::Disk => Path::new(&name).components().try_fold(folder.to_owned(), step).filter(|path| path.is_file()),
            Self::Memory(files) => {
                Some(key(&folder.join(name))).filter(|key| files.contains_key(key)).map(PathBuf::from)
            }
        }
    }

    /// The same, but a path from its author's machine is also tried by ever shorter endings, beside the model and in a
    /// `textures` folder.
    pub fn moved(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let endings = name.rmatch_indices(['/', '\\']).take(8).map(|(slash, _)| &name[slash + 1..]).collect::<Vec<_>>();
        let base = endings.first().copied().unwrap_or(name);
        let mut names = [name].into_iter().chain(endings.into_iter().rev());
        names.find_map(|name| self.named(folder, name)).or_else(|| self.named(folder, &format!("textures/{base}")))
    }
}

/// Goes into a folder's entry of that name, or else into one that differs only in case or in encoding.
fn step(at: PathBuf, part: Component) -> Option<PathBuf> {
    let exact = at.join(part);
    if exact.exists() || !matches!(part, Component::Normal(_)) {
        return Some(exact);
    }
    let plain = |name: &std::ffi::OsStr| text::legible(&text::from_bytes(name.as_encoded_bytes())).to_lowercase();
    let wanted = plain(part.as_os_str());
    let entries = fs::read_dir(if at.as_os_str().is_empty() { Path::new(".") } else { &at }).ok()?.flatten();
    entries.map(|entry| entry.file_name()).filter(|name| plain(name) == wanted).min().map(|name| at.join(name))
}
