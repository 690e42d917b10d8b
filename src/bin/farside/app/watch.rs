//! Loads the level again whenever one of its files is saved. It has its own threads, so the window does not stutter.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, SystemTime};

use farside::Result;
use notify_debouncer_mini::notify::RecursiveMode;
use notify_debouncer_mini::{DebounceEventResult, new_debouncer};

use crate::cli::LevelArgs;
use crate::console;
use crate::level::Level;

/// An editor may save in several steps, so the files must have been at rest for this long.
const REST: Duration = Duration::from_millis(200);

pub struct Watcher(Receiver<Result<Level>>);

impl Watcher {
    pub fn start(args: LevelArgs, level: &Level) -> Self {
        let (sender, receiver) = mpsc::channel();
        let (files, read_at) = (level.files.clone(), SystemTime::now() - level.load_time);
        if !files.is_empty() {
            std::thread::spawn(move || {
                if let Err(error) = watch(&args, files, read_at, &sender) {
                    console::warn(&[format!("the level will not be reloaded when it is saved: {error}")]);
                }
            });
        }
        Self(receiver)
    }

    /// The level as it is now, or why it cannot be read, once for each change.
    pub fn reloaded(&self) -> Option<Result<Level>> {
        self.0.try_iter().last()
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    files.iter().map(|file| file.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok()).collect()
}

fn watch(
    args: &LevelArgs,
    mut files: Vec<PathBuf>,
    mut read_at: SystemTime,
    levels: &Sender<Result<Level>>,
) -> Result<(), Box<dyn std::error::Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build()?;
    let (sender, events) = mpsc::channel::<DebounceEventResult>();
    let (mut debouncer, mut watched) = (new_debouncer(REST, sender)?, HashSet::new());
    loop {
        // Editors replace a file with a new one, so it is the folders that are watched.
        for folder in files.iter().filter_map(|file| Some(file.canonicalize().ok()?.parent()?.to_owned())) {
            if watched.insert(folder.clone()) {
                debouncer.watcher().watch(&folder, RecursiveMode::NonRecursive)?;
            }
        }
        // A file that was saved during the loading may have been read before that.
        let known = stamps(&files);
        let is_stale = known.iter().flatten().any(|(saved, _)| (read_at..SystemTime::now()).contains(saved));
        while !is_stale && stamps(&files) == known {
            _ = events.recv()?;
        }
        read_at = SystemTime::now();
        let loaded = pool.install(|| args.load().inspect(|level| _ = level.world.is_walkable()));
        match &loaded {
            Ok(level) => files.clone_from(&level.files),
            // The fault may be in a file that the level did not name before.
            Err(error) => files.extend(error.file().map(PathBuf::from)),
        }
        if levels.send(loaded).is_err() {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn a_file_saved_during_or_after_its_loading_is_loaded_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("dots.obj");
        let save = |dots: usize| farside::files::write(&path, "v 0 0 0\n".repeat(dots).as_bytes()).unwrap();
        save(1);
        let args = crate::cli::Cli::parse_from(["farside".as_ref(), path.as_os_str()]).window.level;
        let level = args.compile().unwrap();
        save(2);
        let watcher = Watcher::start(args, &Level { load_time: Duration::from_secs(60), ..level });
        let dots = || watcher.0.recv_timeout(Duration::from_secs(30)).unwrap().unwrap().world.faces();
        assert_eq!(dots(), 2);
        save(3);
        assert!([0; 3].iter().any(|_| dots() == 3));
    }
}
