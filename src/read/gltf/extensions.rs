//! Which of a file's extensions are read, which are left out with a warning, and which it cannot do without.

use super::document::Document;
use crate::error::{Result, bail};
use crate::skipped::Skipped;

const READ: [&str; 14] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Without an extension that has one of these in its name, all the geometry and textures are still there.
const NOT_NEEDED: [&str; 10] = [
    "_material",
    "_light",
    "_techniques",
    "_xmp",
    "_animation",
    "_interactivity",
    "_audio",
    "_physics",
    "_node_",
    "_metadata",
];

/// Returns the warning about those that are left out.
pub fn check(document: &Document) -> Result<Option<String>> {
    let is_read =
        |name: &str| READ.contains(&name) || cfg!(feature = "meshopt") && name.ends_with("_meshopt_compression");
    let mut left_out = Skipped::default();
    for name in document.extensions_required.iter().filter(|name| !is_read(name)) {
        if name == "KHR_texture_basisu" {
            bail!(Unsupported: "its textures are in Basis Universal ({name}), which farside cannot read");
        } else if !NOT_NEEDED.iter().any(|part| name.contains(part)) {
            bail!(Unsupported: "it requires the extension {name}, which farside does not have");
        }
    }
    let mut names: Vec<&String> = document.extensions_used.iter().chain(&document.extensions_required).collect();
    names.sort_unstable();
    names.dedup();
    // Notes on who made the file change no picture.
    names.into_iter().filter(|name| !is_read(name) && !name.contains("_xmp")).for_each(|name| left_out.add(name));
    let all = || document.materials.iter().map(|material| &material.extensions);
    if all().any(|used| used.sheen.sheen_color_texture.is_some()) {
        left_out.add("KHR_materials_sheen, where it has a map");
    }
    if all().any(|used| used.specular.specular_texture.is_some() || used.specular.specular_color_texture.is_some()) {
        left_out.add("the maps of KHR_materials_specular");
    }
    Ok(left_out.warning("extensions that are left out of the picture"))
}
