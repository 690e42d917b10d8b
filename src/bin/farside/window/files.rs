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
    farside::write_file(&path, bytes).inspect_err(|_| _ = std::fs::remove_file(&path))?;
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
    pub fn new(files: Vec<PathBuf>) -> Self {
        let loaded = stamps(&files);
        Self { files, seen: loaded.clone(), loaded, polled: Instant::now() }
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
    fn saving_never_replaces_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [b"one", b"two"].map(|bytes| save_new(folder.path(), "csv", bytes).unwrap());
        assert_eq!([first, second].map(|path| std::fs::read(path).unwrap()), [b"one", b"two"]);
    }
}
