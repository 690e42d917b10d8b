//! REND386's worlds (WLD), meshes (PLG) and jointed figures (FIG).
//!
//! They are read into a [`model`] in their own terms. Only [`convert`] knows how those become ours.

mod animation;
mod arguments;
mod convert;
mod fig;
mod machine;
mod model;
mod objects;
mod plg;
mod simulate;
mod state;
mod statements;
mod surfaces;
mod wld;

use std::path::Path;

use glam::DVec3;

use self::model::Node;
use self::wld::Reader;
use super::store::Store;
use crate::error::{Result, bail};
use crate::scene::Scene;
use crate::{files, limits};

pub fn read_world(text: &str, store: &Store, path: &Path) -> Result<Scene> {
    limits::check(text.len(), limits::WORLD_BYTES, "bytes in one world")?;
    let mut reader = Reader::new(store, path);
    reader.read(text, path)?;
    let (model, warnings, files) = reader.finish();
    if model.nodes.iter().all(|node| node.details.is_empty()) {
        bail!(
            "nothing in this world could be loaded{}",
            warnings.first().map_or(String::new(), |first| format!(": {first}"))
        );
    }
    let deepest = (0..model.nodes.len()).map(|node| model.chain(node).count()).max().unwrap_or(0);
    limits::check(deepest, limits::NESTING, "joints within joints")?;
    Ok(Scene { warnings, files, ..model.into_scene()? })
}

/// A PLG or FIG file by itself. It has no sky, and its light comes from afar, whatever its size.
pub fn read_lone(store: &Store, path: &Path) -> Result<Scene> {
    let mut reader = Reader::new(store, path);
    let text = reader.text(path)?;
    if files::extension(path) == "fig" {
        fig::read(&mut reader, &text, "", Node::default(), DVec3::ONE)?;
    } else {
        let (objects, damage) = plg::parse(&text);
        damage.map_or(Ok(()), Err)?;
        for details in objects {
            reader.add(Node {
                details: plg::placed(&details, |point| point.trunc(), |surface| surface),
                ..Node::default()
            })?;
        }
    }
    let (mut model, warnings, files) = reader.finish();
    if model.nodes.iter().all(|node| node.details.is_empty()) {
        bail!("it holds no polygons{}", warnings.first().map_or(String::new(), |first| format!(": {first}")));
    }
    model.lights[0].is_directional = true;
    Ok(Scene { warnings, files, sky: None, ..model.into_scene()? })
}
