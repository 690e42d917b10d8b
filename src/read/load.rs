//! The ways to get a [`Scene`] from a level.

use std::path::Path;

use super::options::{LoadOptions, Up};
use super::store::Store;
use super::{built_in, formats, level, upright};
use crate::error::{Result, bail};
use crate::files;
use crate::scene::Scene;

impl Scene {
    /// The kinds of file that can be read. An earlier kind may name a later one as a part.
    pub const EXTENSIONS: [&str; 11] = ["toml", "wld", "lvl", "gltf", "glb", "obj", "wad", "fig", "plg", "ply", "stl"];

    /// Reads a level: a file, by its extension, or else one of the [`BUILT_IN`](crate::BUILT_IN) levels, by its name.
    ///
    /// # Errors
    /// If it is missing, damaged or past one of the [`limits`](crate::limits). The message names the file, and the
    /// line or offset. Lesser faults are in [`warnings`](Self::warnings).
    pub fn load(level: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(level, &LoadOptions::default())
    }

    /// The same with options.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_with(level: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        read(&Store::Disk, level.as_ref(), options)
    }

    /// Reads a file that is in memory. The extension of its name says what it is.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::from_files(name, &[(name, bytes)], &LoadOptions::default())
    }

    /// Reads the level `name` from among named files in memory, such as a model and its textures. It touches no disk.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_files(name: &str, files: &[(&str, &[u8])], options: &LoadOptions) -> Result<Self> {
        Ok(Self { files: Vec::new(), ..read(&Store::of(files), Path::new(name), options)? })
    }
}

fn read(store: &Store, path: &Path, options: &LoadOptions) -> Result<Scene> {
    let scene = read_unchecked(store, path, options).and_then(|scene| scene.check().map(|()| scene));
    let mut scene = scene.map_err(|error| error.in_file(path))?;
    if scene.maps.is_empty() && (options.map.is_some() || options.iwad.is_some() || !options.add_ons.is_empty()) {
        scene.warnings.push("a map, a game or an add-on was named, but this is not a WAD file".to_owned());
    }
    if scene.animations.is_empty() && options.animation.is_some() {
        scene.warnings.push("an animation was named, but this file has none to choose from".to_owned());
    }
    Ok(scene)
}

fn read_unchecked(store: &Store, path: &Path, options: &LoadOptions) -> Result<Scene> {
    let mut scene = match (path.to_str().and_then(built_in::read), files::extension(path).as_str()) {
        (Some(scene), _) => scene?,
        (None, "toml") => {
            let mut scene = level::read(&store.text(path)?, store, files::folder(path))?;
            scene.files.push(path.to_owned());
            scene
        }
        (None, "") if !path.exists() => {
            let names = built_in::BUILT_IN.map(|level| level.name).join(", ");
            bail!(NotFound: "no such file, and no built-in level of that name: there are {names}")
        }
        (None, _) => return formats::read(store, path, options),
    };
    if options.up == Some(Up::Z) {
        upright::from_z_up(&mut scene);
    }
    Ok(scene)
}
