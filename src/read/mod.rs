//! Readers. Each turns one format into a [`Scene`], and knows nothing of how it will be drawn.

mod binary;
mod built_in;
mod camera_path;
mod doom;
mod find;
mod gltf;
mod images;
mod level;
pub(crate) mod lvl;
mod maze;
mod named;
mod obj;
mod patterns;
mod plan;
mod rend386;
mod text;

use std::path::{Path, PathBuf};

pub use built_in::{BUILT_IN, BuiltIn};

use crate::error::{Result, bail};
use crate::files;
use crate::scene::Scene;

/// What a WAD file needs said besides its name.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Which map, such as `E1M1`. The first if none is given.
    pub map: Option<String>,
    /// The game that an add-on takes its textures from.
    pub iwad: Option<PathBuf>,
}

impl Scene {
    /// Reads a level: a file, by its extension, or else one of the [`BUILT_IN`] levels, by its name.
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
        let path = level.as_ref();
        let scene = path.to_str().and_then(built_in::read).unwrap_or_else(|| read_file(path, options));
        let mut scene = scene.and_then(|scene| scene.check().map(|()| scene)).map_err(|error| error.in_file(path))?;
        if scene.maps.is_empty() && (options.map.is_some() || options.iwad.is_some()) {
            scene.warnings.push("a map or a game was named, but this is not a WAD file".to_owned());
        }
        Ok(scene)
    }
}

fn read_file(path: &Path, options: &LoadOptions) -> Result<Scene> {
    let folder = files::folder(path);
    let mut scene = match files::extension(path).as_str() {
        "toml" => level::read(&files::text(path)?, folder),
        "obj" => obj::read(&files::text(path)?, folder),
        "gltf" | "glb" => gltf::read(&files::bytes(path)?, folder),
        "lvl" => lvl::read(&files::bytes(path)?, folder),
        "wld" => rend386::read_world(&files::text(path)?, path),
        "plg" | "fig" => rend386::read_lone(path),
        "wad" => doom::read(path, options),
        "" if !path.exists() => bail!("no such file, and no built-in level of that name: `farside levels` lists them"),
        _ => bail!("not a kind of file that farside reads: .toml, .obj, .gltf, .glb, .lvl, .wld, .plg, .fig or .wad"),
    }?;
    scene.files.push(path.to_owned());
    Ok(scene)
}
