//! The materials of an OBJ file.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};

use super::{numbers, statements};
use crate::error::{Result, bail};
use crate::read::images::Images;
use crate::read::{find, text};
use crate::scene::{Alpha, Material, Scene, Shading, Texture, Wrap};
use crate::skipped::Skipped;
use crate::{files, limits};

/// What an MTL file says of one material.
#[derive(Default, Clone)]
struct Definition {
    diffuse: Option<Vec3>,
    emission: Vec3,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    is_unlit: bool,
    is_linear: bool,
    colour_map: Option<Map>,
    alpha_map: Option<Map>,
}

#[derive(Clone)]
struct Map {
    folder: PathBuf,
    name: String,
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
}

/// Materials are numbered as they are used and defined at the end, since `mtllib` may come anywhere.
#[derive(Default)]
pub struct Library {
    definitions: HashMap<String, Definition>,
    used: HashMap<String, usize>,
    loaded: HashSet<PathBuf>,
    missing: usize,
}

impl Library {
    pub fn index(&mut self, scene: &mut Scene, name: &str) -> usize {
        if let Some(&index) = self.used.get(name) {
            return index;
        }
        self.used.insert(name.to_owned(), scene.materials.len());
        scene.add_material(Material { name: name.to_owned(), two_sided: true, ..Material::default() })
    }

    /// Reads what an `mtllib` line names: one file with spaces in its name, or several.
    pub fn load(&mut self, scene: &mut Scene, folder: &Path, names: &str) -> Result<()> {
        let whole = names.trim_matches('"');
        let names: Vec<String> = match find::moved(folder, whole) {
            Some(_) => vec![whole.to_owned()],
            None => names
                .replace("\\ ", "\0")
                .split_whitespace()
                .take(limits::FILES + 1)
                .map(|name| name.replace('\0', " "))
                .collect(),
        };
        for name in names {
            let Some(path) = find::moved(folder, &name) else {
                scene.warnings.push(format!("missing material file {name}"));
                self.missing += 1;
                limits::check(self.missing, limits::MISSING_FILES, "missing files")?;
                continue;
            };
            if self.loaded.insert(path.clone()) {
                self.parse(&files::text(&path)?, files::folder(&path)).map_err(|error| error.in_file(&path))?;
                scene.files.push(path);
            }
        }
        Ok(())
    }

    fn parse(&mut self, text: &str, folder: &Path) -> Result<()> {
        let (mut current, is_linear) = (&mut Definition::default(), text.starts_with("# Blender"));
        for (number, line) in statements(text) {
            match text::first_word(&line) {
                (keyword, name) if keyword.eq_ignore_ascii_case("newmtl") => {
                    limits::check(self.definitions.len() + 1, limits::MATERIALS, "materials")
                        .map_err(|error| error.at_line(number))?;
                    current = self
                        .definitions
                        .entry(name.to_owned())
                        .insert_entry(Definition { is_linear, ..Definition::default() })
                        .into_mut();
                }
                (keyword, rest) => {
                    current.set(&keyword.to_lowercase(), rest, folder).map_err(|error| error.at_line(number))?
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, scene: &mut Scene) -> Result<()> {
        let any_case: HashMap<String, &Definition> =
            self.definitions.iter().map(|(name, found)| (name.to_lowercase(), found)).collect();
        let (mut images, mut undefined, mut defined) = (Images::default(), Skipped::default(), Vec::new());
        for index in 0..scene.materials.len() {
            let name = &scene.materials[index].name;
            match self.definitions.get(name).or_else(|| any_case.get(&name.to_lowercase()).copied()) {
                Some(definition) => {
                    let maps = [&definition.colour_map, &definition.alpha_map];
                    defined.push((
                        index,
                        definition,
                        maps.map(|map| map.as_ref().map(|map| images.file(scene, &map.folder, &map.name))),
                    ));
                }
                None if name.is_empty() || self.missing > 0 => {}
                None => undefined.add(name),
            }
        }
        scene.warnings.extend(undefined.warning("materials that are not defined"));
        images.finish(scene)?;

        let (mut placements, mut masked) = (vec![None; scene.materials.len()], HashMap::new());
        let mut texels: usize = scene.textures.iter().map(|texture| texture.texels.len()).sum();
        for (index, definition, [colour, alpha]) in defined {
            let alpha = alpha.filter(|&alpha| Some(alpha) != colour && !scene.textures[alpha].is_stand_in());
            let texture = match alpha.map(|alpha| (alpha, masked.entry((colour, alpha)))) {
                None => colour,
                Some((_, Entry::Occupied(made))) => Some(*made.get()),
                Some((alpha, Entry::Vacant(new))) => {
                    texels += scene.textures[colour.unwrap_or(alpha)].texels.len();
                    limits::check(texels, limits::TEXELS, "texels")?;
                    let texture = with_alpha(colour.map(|colour| &scene.textures[colour]), &scene.textures[alpha]);
                    Some(*new.insert(scene.add_texture(texture)))
                }
            };
            let alpha = texture.map_or(Alpha::Opaque, |texture| scene.textures[texture].likely_alpha());
            definition.apply(&mut scene.materials[index], texture, alpha);
            placements[index] =
                definition.colour_map.as_ref().filter(|map| (map.scale, map.offset) != (Vec2::ONE, Vec2::ZERO));
        }
        for mesh in scene.meshes.iter_mut().chain(scene.sectors.iter_mut().map(|sector| &mut sector.mesh)) {
            for (corners, material) in mesh.iter_mut() {
                // The options count v upwards, as the file does.
                let place =
                    |uv: Vec2, map: &Map| (uv - Vec2::Y) * map.scale + map.offset * Vec2::new(1.0, -1.0) + Vec2::Y;
                placements[material]
                    .inspect(|map| corners.iter_mut().for_each(|corner| corner.uv = place(corner.uv, map)));
            }
        }
        Ok(())
    }
}

impl Definition {
    fn set(&mut self, keyword: &str, rest: &str, folder: &Path) -> Result<()> {
        let colour = || numbers(rest, 1).map(|n| n.get(..3).map_or(DVec3::splat(n[0]), DVec3::from_slice).as_vec3());
        let share = || numbers(rest.trim_start_matches("-halo"), 1).map(|n| n[0] as f32);
        match keyword {
            "kd" | "ke" if matches!(text::first_word(rest).0, "spectral" | "xyz") => {}
            "kd" => self.diffuse = Some(colour()?),
            "ke" => self.emission = colour()?,
            "d" => self.dissolve = Some(share()?),
            "tr" => self.transparency = Some(share()?),
            "illum" => self.is_unlit = rest == "0",
            "map_kd" => self.colour_map = Map::parse(rest, folder)?,
            "map_d" => self.alpha_map = Map::parse(rest, folder)?,
            _ => {}
        }
        Ok(())
    }

    fn apply(&self, material: &mut Material, texture: Option<usize>, texture_alpha: Alpha) {
        // Maya writes a black Kd where a texture takes its place, and MeshLab writes "Tr 1" for opaque.
        let diffuse = self.diffuse.filter(|&diffuse| texture.is_none() || diffuse != Vec3::ZERO).unwrap_or(Vec3::ONE);
        let from_transparency = self.transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share);
        let glows = self.emission.max_element() >= 1.0;
        material.colour =
            if glows && diffuse == Vec3::ZERO { self.emission } else { diffuse }.clamp(Vec3::ZERO, Vec3::ONE);
        material.opacity = self.dissolve.or(from_transparency).unwrap_or(1.0).clamp(0.0, 1.0);
        material.alpha = if material.opacity < 1.0 { Alpha::Blend } else { texture_alpha };
        (material.texture, material.is_linear) = (texture, self.is_linear);
        material.shading = if glows || self.is_unlit && texture.is_some() { Shading::Unlit } else { Shading::Lit };
        if self.colour_map.as_ref().is_some_and(|map| map.clamp) {
            material.wrap = [Wrap::Clamp; 2];
        }
    }
}

impl Map {
    /// Reads options, then a file name that may hold spaces.
    fn parse(mut rest: &str, folder: &Path) -> Result<Option<Self>> {
        let mut map =
            Self { folder: folder.to_owned(), name: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamp: false };
        loop {
            let (option, after) = text::first_word(rest);
            let most = match option {
                "-s" | "-o" | "-t" => 3,
                "-mm" => 2,
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-boost" | "-bm" | "-texres" | "-imfchan" | "-type"
                | "-colorspace" => 1,
                _ => break,
            };
            let mut values = Vec::new();
            rest = after;
            while let (value, after) = text::first_word(rest)
                && values.len() < most
                && !after.is_empty()
                && (values.is_empty() || value.parse::<f64>().is_ok())
            {
                values.push(value);
                rest = after;
            }
            let pair = |default: f32| -> Result<Vec2> {
                let n = numbers(&values.join(" "), 1)?;
                Ok(Vec2::new(n[0] as f32, n.get(1).map_or(default, |&v| v as f32)))
            };
            match option {
                _ if values.is_empty() => bail!("the option {option} needs a value and a file name"),
                "-s" => map.scale = pair(1.0)?,
                "-o" => map.offset = pair(0.0)?,
                "-clamp" => map.clamp = values[0] == "on",
                _ => {}
            }
        }
        map.name = rest.trim_matches('"').to_owned();
        Ok((!map.name.is_empty()).then_some(map))
    }
}

/// A texture whose alpha comes from another image: from its alpha if it has any, and otherwise from its brightness.
fn with_alpha(colour: Option<&Texture>, mask: &Texture) -> Texture {
    let shift = if mask.likely_alpha() == Alpha::Opaque { 16 } else { 0 };
    let like = colour.unwrap_or(mask);
    Texture::from_fn(&like.name, like.width, like.height, |x, y| {
        let alpha = mask.texels[y * mask.height / like.height * mask.width + x * mask.width / like.width] << shift;
        alpha & 0xff00_0000 | colour.map_or(u32::MAX, |colour| colour.texels[y * colour.width + x]) & 0x00ff_ffff
    })
}
