//! Saves a screenshot or a recording without replacing anything.

use std::path::{Path, PathBuf};

use farside::{Error, Result};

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
