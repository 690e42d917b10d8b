//! Loads the level that the command line names.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use farside::{LoadOptions, Result, Scene, World, viewer};
use indicatif::ProgressBar;

use crate::cli::LevelArgs;
use crate::console;

/// Steps of the progress bar, and how many of them reading counts for.
const STEPS: u64 = 1_000_000;
const READING: u64 = STEPS / 5;

pub struct Level {
    /// The file's name and the map's, without any folder.
    pub name: String,
    pub world: Arc<World>,
    pub files: Vec<PathBuf>,
    pub maps: Vec<String>,
    pub animations: Vec<String>,
    pub load_time: Duration,
}

impl Level {
    pub fn for_viewer(&self) -> viewer::Level {
        viewer::Level { name: self.name.clone(), world: self.world.clone(), maps: self.maps.clone() }
    }
}

impl LevelArgs {
    pub fn read(&self) -> Result<Scene> {
        let Self { map, iwad, add_on: add_ons, animation, up, .. } = self.clone();
        let mut scene = Scene::load_with(&self.level, &LoadOptions { map, iwad, add_ons, animation, up })?;
        if let Some(drawn) = self.backfaces {
            scene.set_two_sided(drawn);
        }
        // The library knows nothing of options, so its warning gets the option's name here.
        for warning in scene.warnings.iter_mut().filter(|warning| warning.starts_with("this add-on needs its game")) {
            *warning = warning.replacen("'s WAD file too", ": name it with --iwad", 1);
        }
        Ok(scene)
    }

    /// Reads and compiles, without a word of any warnings.
    pub fn compile(&self) -> Result<Level> {
        self.compile_with(&console::progress("reading", STEPS as usize))
    }

    pub fn compile_with(&self, bar: &ProgressBar) -> Result<Level> {
        let start = Instant::now();
        let scene = self.read()?;
        bar.inc(READING);
        bar.set_message("building trees");
        let (files, maps, animations) = (scene.files.clone(), scene.maps.clone(), scene.animations.clone());
        let world = World::with_progress(scene, &|share| bar.inc((share * (STEPS - READING) as f64) as u64));
        let file = self.level.file_name().unwrap_or_default().to_string_lossy();
        let name = maps
            .first()
            .map_or(file.to_string(), |first| format!("{file} {}", self.map.as_ref().unwrap_or(first).to_uppercase()));
        Ok(Level {
            name: farside::printable(&name),
            world: Arc::new(world.map_err(|error| error.in_file(&self.level))?),
            files,
            maps,
            animations,
            load_time: start.elapsed(),
        })
    }

    pub fn load(&self) -> Result<Level> {
        self.compile().inspect(|level| console::warn(level.world.warnings()))
    }
}
