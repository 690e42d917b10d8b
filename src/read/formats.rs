//! Picks the reader of a model by its file's extension. These are the files that a TOML level can hold.

use std::path::Path;

use super::options::{LoadOptions, Up};
use super::store::Store;
use super::{doom, gltf, lvl, obj, ply, rend386, stl, upright};
use crate::error::{Result, bail};
use crate::files;
use crate::scene::Scene;

pub fn read(store: &Store, path: &Path, options: &LoadOptions) -> Result<Scene> {
    let (folder, extension) = (files::folder(path), files::extension(path));
    let read = || match extension.as_str() {
        "obj" => obj::read(store.bytes(path)?, store, folder),
        "gltf" | "glb" => gltf::read(&store.bytes(path)?, store, folder, options.animation.as_deref()),
        "stl" => stl::read(&store.bytes(path)?),
        "ply" => ply::read(&store.bytes(path)?, store, folder),
        "lvl" => lvl::read(&store.bytes(path)?, store, folder),
        "wld" => rend386::read_world(&store.text(path)?, store, path),
        "plg" | "fig" => rend386::read_lone(store, path),
        "wad" => doom::read(store, path, options),
        _ => bail!(Unsupported: "not a kind of file that farside reads: .{}", Scene::EXTENSIONS.join(", .")),
    };
    let mut scene = read().map_err(|error| error.in_file(path))?;
    if options.up.map_or(extension == "stl", |up| up == Up::Z) {
        upright::from_z_up(&mut scene);
    }
    scene.files.push(path.to_owned());
    Ok(scene)
}
