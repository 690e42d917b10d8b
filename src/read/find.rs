//! Finds the files that a level names.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// The file that `name` means in `folder`, as Windows or DOS would read it: with either slash and in any case.
pub fn named(folder: &Path, name: &str) -> Option<PathBuf> {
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
pub fn moved(folder: &Path, name: &str) -> Option<PathBuf> {
    let endings = name.rmatch_indices(['/', '\\']).take(8).map(|(slash, _)| &name[slash + 1..]).collect::<Vec<_>>();
    let base = endings.first().copied().unwrap_or(name);
    let mut names = [name].into_iter().chain(endings.into_iter().rev());
    names.find_map(|name| named(folder, name)).or_else(|| named(folder, &format!("textures/{base}")))
}
