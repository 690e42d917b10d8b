//! The window's dealings with files: saving without replacing, and noticing that the level has changed.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use farside::{Error, Result};

const POLL: Duration = Duration::from_millis(250);

/// Writes `farside-0001.EXTENSION`, or the first such name that is free.
pub fn save_new(folder: &Path, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let mut names = (1..100_000).map(|number| folder.join(format!("farside-{number:04}.{extension}")));
    // Claiming the name first keeps two windows from choosing the same one.
    let claimed = names.find_map(|path| match std::fs::File::create_new(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => None,
        claim => Some(claim.map(|_| path.clone()).map_err(|error| Error::from(error).in_file(&path))),
    });
    let path = claimed.ok_or_else(|| Error::new("every name is taken"))??;
    farside::files::write(&path, bytes).inspect_err(|_| _ = std::fs::remove_file(&path))?;
    Ok(path)
}

type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Watcher {
    files: Vec<PathBuf>,
    loaded: Stamps,
    seen: Stamps,
    polled: Instant,
}

impl Watcher {
    /// A file that was saved during the last `loading` counts as changed, since it may have been read before that.
    pub fn new(files: Vec<PathBuf>, loading: Duration) -> Self {
        let seen = stamps(&files);
        let was_read = |(saved, _): &(SystemTime, u64)| !saved.elapsed().is_ok_and(|age| age < loading);
        let loaded = seen.iter().map(|stamp| stamp.filter(was_read)).collect();
        Self { files, loaded, seen, polled: Instant::now() }
    }

    /// True once for each change, when the files have come to rest: an editor may save in several steps.
    pub fn has_changed(&mut self) -> bool {
        if self.polled.elapsed() < POLL {
            return false;
        }
        self.polled = Instant::now();
        let before = std::mem::replace(&mut self.seen, stamps(&self.files));
        before == self.seen && std::mem::replace(&mut self.loaded, before) != self.seen
    }
}

fn stamps(files: &[PathBuf]) -> Stamps {
    files.iter().map(|file| file.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_while_it_was_loading_is_loaded_again_once() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let changes = |loading| {
            let mut watcher = Watcher::new(vec![file.path().to_owned()], loading);
            [0; 2].map(|_| {
                watcher.polled -= POLL;
                watcher.has_changed()
            })
        };
        assert_eq!([Duration::ZERO, Duration::MAX].map(changes), [[false, false], [true, false]]);
    }

    #[test]
    fn saving_never_replaces_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [b"one", b"two"].map(|bytes| save_new(folder.path(), "csv", bytes).unwrap());
        assert_eq!([first, second].map(|path| std::fs::read(path).unwrap()), [b"one", b"two"]);
    }
}
