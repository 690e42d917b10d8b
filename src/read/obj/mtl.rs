//! The material files of an OBJ file.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::definition::{Definition, MapLine, Maps};
use super::statements::{Statements, without_comment};
use crate::error::{ErrorKind, Result};
use crate::read::images::Images;
use crate::read::store::Store;
use crate::read::text;
use crate::scene::{Alpha, Material, MaterialId, Scene, Texture, TextureId};
use crate::skipped::Skipped;
use crate::{files, limits};

/// Materials are numbered as they are used and defined at the end, since `mtllib` may come anywhere.
pub struct Library<'a> {
    store: &'a Store<'a>,
    /// By their names as [`text::from_bytes`] gives them.
    definitions: HashMap<String, Definition>,
    used: HashMap<String, MaterialId>,
    loaded: HashSet<PathBuf>,
    missing: usize,
}

impl<'a> Library<'a> {
    pub fn new(store: &'a Store<'a>) -> Self {
        Self { store, definitions: HashMap::new(), used: HashMap::new(), loaded: HashSet::new(), missing: 0 }
    }

    pub fn id(&mut self, scene: &mut Scene, name: &str) -> MaterialId {
        if let Some(&id) = self.used.get(name) {
            return id;
        }
        let id = scene.add_material(Material { name: name.to_owned(), two_sided: true, ..Material::default() });
        *self.used.entry(name.to_owned()).or_insert(id)
    }

    /// Reads what an `mtllib` line names: one file with spaces in its name, or several.
    pub fn load(&mut self, scene: &mut Scene, folder: &Path, names: &str) -> Result<()> {
        let mut as_one = [names, without_comment(names)].into_iter().map(|name| name.trim_matches('"'));
        let names: Vec<String> = match as_one.find(|name| self.store.moved(folder, name).is_some()) {
            Some(whole) => vec![whole.to_owned()],
            None => without_comment(names)
                .replace("\\ ", "\0")
                .split_whitespace()
                .take(limits::FILES + 1)
                .map(|name| name.replace('\0', " "))
                .collect(),
        };
        for name in names {
            let Some(path) = self.store.moved(folder, &name) else {
                scene.warnings.push(format!("missing material file {}", text::legible(&name)));
                self.missing += 1;
                limits::check(self.missing, limits::MISSING_FILES, "missing files")?;
                continue;
            };
            if self.loaded.insert(path.clone()) {
                let parsed = self.parse(&text::plain_bytes(&self.store.bytes(&path)?), &path, &mut scene.warnings);
                parsed.map_err(|error| error.in_file(&path))?;
                scene.files.push(path);
            }
        }
        Ok(())
    }

    fn parse(&mut self, bytes: &[u8], path: &Path, warnings: &mut Vec<String>) -> Result<()> {
        let (mut current, is_from_blender) = (&mut Definition::default(), bytes.starts_with(b"# Blender"));
        let mut strays = Vec::new();
        for (line, statement) in Statements::new(bytes, 0) {
            let statement = text::from_bytes(&statement);
            let (keyword, rest) = text::first_word(&statement);
            if keyword.eq_ignore_ascii_case("newmtl") {
                limits::check(self.definitions.len() + 1, limits::MATERIALS, "materials")
                    .map_err(|error| error.at_line(line))?;
                current =
                    self.definitions.entry(rest.to_owned()).insert_entry(Definition::new(is_from_blender)).into_mut();
                continue;
            }
            match current.set(&keyword.to_lowercase(), rest, files::folder(path)).map_err(|error| error.at_line(line)) {
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                Err(error) if strays.len() < 5 => strays.push(error.in_file(path).to_string()),
                _ => {}
            }
        }
        warnings.extend(strays);
        Ok(())
    }

    pub fn finish(self, scene: &mut Scene) -> Result<()> {
        // A name that is not found as it is may differ in its case, its encoding or a comment.
        let loosely = |name: &str| text::legible(name).to_lowercase();
        let mut in_order: Vec<_> = self.definitions.iter().collect();
        in_order.sort_unstable_by_key(|&(name, _)| name);
        let mut loose: HashMap<String, &Definition> =
            in_order.iter().map(|&(name, found)| (loosely(without_comment(name)), found)).collect();
        loose.extend(in_order.iter().map(|&(name, found)| (loosely(name), found)));
        let find = |name: &str| {
            let exact = self.definitions.get(name);
            exact.or_else(|| loose.get(&loosely(name)).copied()).or_else(|| self.definitions.get(without_comment(name)))
        };

        let (mut images, mut undefined, mut defined) = (Images::new(self.store), Skipped::default(), Vec::new());
        for id in (0..scene.materials.len()).map(MaterialId::new) {
            let name = std::mem::take(&mut scene.materials[id].name);
            scene.materials[id].name = text::legible(&name);
            let Some(definition) = find(&name) else {
                if !without_comment(&name).is_empty() && self.missing == 0 {
                    undefined.add(&scene.materials[id].name);
                }
                continue;
            };
            let mut texture = |line: &Option<MapLine>| {
                let MapLine { folder, name, .. } = line.as_ref()?;
                let has_comment = without_comment(name) != name && self.store.moved(folder, name).is_none();
                Some(images.file(scene, folder, if has_comment { without_comment(name) } else { name }))
            };
            let Maps { colour, alpha, emission, normal } = &definition.maps;
            let textures = Maps {
                colour: texture(colour),
                alpha: texture(alpha),
                emission: texture(emission),
                normal: texture(normal),
            };
            defined.push((id, definition, textures));
        }
        scene.warnings.extend(undefined.warning("materials that are not defined"));
        images.finish(scene)?;

        let (mut masked, mut alphas) = (Masked::new(scene), HashMap::new());
        for (id, definition, textures) in defined {
            let is_there = |&texture: &TextureId| !scene.textures[texture].is_stand_in();
            let (emission, normal) = (textures.emission.filter(is_there), textures.normal.filter(is_there));
            let colour = match textures.alpha.filter(is_there).filter(|&alpha| Some(alpha) != textures.colour) {
                Some(alpha) => Some(masked.texture(scene, textures.colour, alpha)?),
                None => textures.colour,
            };
            let likely_alpha =
                |texture: TextureId| *alphas.entry(texture).or_insert_with(|| scene.textures[texture].likely_alpha());
            let alpha = colour.map_or(Alpha::Opaque, likely_alpha);
            let material = definition.material(&Maps { colour, alpha: None, emission, normal }, alpha);
            scene.materials[id] = Material { name: std::mem::take(&mut scene.materials[id].name), ..material };
        }
        Ok(())
    }
}

/// Textures whose alpha comes from another image: from its alpha if it has any, and otherwise from its brightness.
struct Masked {
    made: HashMap<(Option<TextureId>, TextureId), TextureId>,
    /// In all the scene's textures.
    texels: usize,
}

impl Masked {
    fn new(scene: &Scene) -> Self {
        Self { made: HashMap::new(), texels: scene.textures.iter().map(|texture| texture.texels.len()).sum() }
    }

    fn texture(&mut self, scene: &mut Scene, colour: Option<TextureId>, mask: TextureId) -> Result<TextureId> {
        let new = match self.made.entry((colour, mask)) {
            Entry::Occupied(made) => return Ok(*made.get()),
            Entry::Vacant(new) => new,
        };
        let (colour, mask) = (colour.map(|colour| &scene.textures[colour]), &scene.textures[mask]);
        let like = colour.unwrap_or(mask);
        self.texels += like.texels.len();
        limits::check(self.texels, limits::TEXELS, "texels")?;
        let shift = if mask.likely_alpha() == Alpha::Opaque { 16 } else { 0 };
        let texture = Texture::from_fn(&like.name, like.width, like.height, |x, y| {
            let rgb = colour.map_or(u32::MAX, |colour| colour.texels[y * colour.width + x]) & 0x00ff_ffff;
            mask.texel_like(like, x, y) << shift & 0xff00_0000 | rgb
        });
        Ok(*new.insert(scene.add_texture(texture)))
    }
}
