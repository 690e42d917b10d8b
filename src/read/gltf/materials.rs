//! glTF materials and their textures.

use std::borrow::Cow;
use std::path::Path;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::buffers::{Buffers, Resource};
use super::document::{self, SpecularGlossiness, TextureInfo, get};
use crate::error::{Error, Result};
use crate::limits;
use crate::read::images::Images;
use crate::read::store::Store;
use crate::scene::{Alpha, Map, Material, MaterialId, Physical, Scene, Shading, Texture, TextureId, Wrap, srgb};
use crate::skipped::Skipped;

const NEAREST: u32 = 9728;
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;

/// The one or two of a primitive's sets of texture coordinates that its material reads.
pub type UvSets = [Option<usize>; 2];

/// For each of the scene's materials. The file's own come first, and then the default.
pub struct Materials(Vec<UvSets>);

impl Materials {
    pub fn read<'a>(buffers: &'a Buffers, store: &'a Store<'a>, folder: &Path, scene: &mut Scene) -> Result<Self> {
        let document = buffers.document;
        let (images, textures) = (Images::new(store), vec![None; document.images.len()]);
        let mut reader =
            Reader { buffers, folder, scene, images, textures, sets: [None; 2], crowded: Skipped::default() };
        let (mut sets, mut older) = (Vec::new(), Vec::new());
        for (index, written) in document.materials.iter().enumerate() {
            reader.sets = [None; 2];
            let material = reader.material(written).map_err(|error| error.about(format!("material {index}")))?;
            let id = reader.scene.add_material(material);
            if let Some(model) = &written.extensions.specular_glossiness
                && let Some(map) = reader.map(&model.specular_glossiness_texture)?
            {
                older.push((id, model, map));
            }
            sets.push(reader.sets);
        }
        let Reader { images, crowded, .. } = reader;
        images.finish(scene)?;
        scene.warnings.extend(crowded.warning("maps that read a third set of coordinates, and get the second"));
        older.into_iter().try_for_each(|(id, model, map)| convert_specular_map(scene, id, model, map))?;
        scene.materials.iter_mut().for_each(|material| drop_missing_maps(material, &scene.textures));

        // The specification's default is rough metal, which looks much like matt paint but costs more to shade.
        scene.add_material(Material { is_linear: true, ..Material::default() });
        sets.push([None; 2]);
        Ok(Self(sets))
    }

    pub fn of(&self, index: Option<usize>) -> Result<(MaterialId, UvSets)> {
        let (own, default) = (&self.0[..self.0.len() - 1], MaterialId::new(self.0.len() - 1));
        index.map_or(Ok((default, [None; 2])), |index| Ok((MaterialId::new(index), *get(own, index, "material")?)))
    }
}

struct Reader<'a, 'b> {
    buffers: &'a Buffers<'a>,
    folder: &'b Path,
    scene: &'b mut Scene,
    images: Images<'a>,
    /// For each image that has been asked for.
    textures: Vec<Option<TextureId>>,
    /// Of the material that is being read.
    sets: UvSets,
    crowded: Skipped,
}

impl Reader<'_, '_> {
    fn material(&mut self, written: &document::Material) -> Result<Material> {
        let (core, older) = (&written.pbr_metallic_roughness, written.extensions.specular_glossiness.as_deref());
        let factor = Vec4::from(older.map_or(core.base_color_factor, |older| older.diffuse_factor).unwrap_or([1.0; 4]));
        // The base colour is asked for first, so that it gets the first set of coordinates.
        let base = self.map(older.map_or(&core.base_color_texture, |older| &older.diffuse_texture))?;
        let mut material = Material {
            name: written.name.clone(),
            opacity: factor.w,
            alpha: match written.alpha_mode.as_str() {
                "MASK" => Alpha::Cutout(written.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            shading: match written.extensions.unlit {
                Some(_) => Shading::Unlit,
                None => Shading::Physical(Box::new(self.physical(written)?)),
            },
            two_sided: written.double_sided,
            is_linear: true,
            ..Material::plain(factor.truncate())
        };
        if let Some(Map { texture, wrap, uv_transform, is_crisp, .. }) = base {
            material = Material { texture: Some(texture), wrap, uv_transform, is_crisp, ..material };
        }
        Ok(material)
    }

    fn physical(&mut self, written: &document::Material) -> Result<Physical> {
        let (core, extensions) = (&written.pbr_metallic_roughness, &written.extensions);
        let index_of_refraction = extensions.refraction.ior.unwrap_or(1.5).max(0.0);
        let head_on = ((index_of_refraction - 1.0) / (index_of_refraction + 1.0)).powi(2);
        let specular = Vec3::from(extensions.specular.specular_color_factor.unwrap_or([1.0; 3]));
        let mut physical = Physical {
            metallic: core.metallic_factor.unwrap_or(1.0),
            roughness: core.roughness_factor.unwrap_or(1.0),
            metal_rough_map: None,
            reflectance: (specular * head_on).min(Vec3::ONE) * extensions.specular.specular_factor.unwrap_or(1.0),
            // A map of it is not read, and the factor alone would be too much.
            sheen: if extensions.sheen.sheen_color_texture.is_none() {
                extensions.sheen.sheen_color_factor.into()
            } else {
                Vec3::ZERO
            },
            bumpiness: written.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0),
            normal_map: self.map(&written.normal_texture)?,
            occlusion: written.occlusion_texture.as_ref().and_then(|info| info.strength).unwrap_or(1.0),
            occlusion_map: self.map(&written.occlusion_texture)?,
            emission: Vec3::from(written.emissive_factor) * extensions.emission.emissive_strength.unwrap_or(1.0),
            emission_map: self.map(&written.emissive_texture)?,
            transmission: extensions.transmission.transmission_factor,
            transmission_map: self.map(&extensions.transmission.transmission_texture)?,
        };
        match &extensions.specular_glossiness {
            None => physical.metal_rough_map = self.map(&core.metallic_roughness_texture)?,
            Some(older) => {
                physical.metallic = 0.0;
                physical.roughness = 1.0 - older.glossiness_factor.unwrap_or(1.0);
                physical.reflectance = Vec3::from(older.specular_factor.unwrap_or([1.0; 3]));
            }
        }
        Ok(physical)
    }

    fn map(&mut self, info: &Option<TextureInfo>) -> Result<Option<Map>> {
        let (Some(info), document) = (info, self.buffers.document) else { return Ok(None) };
        let texture = get(&document.textures, info.index, "texture")?;
        let Some(image) = texture.extensions.webp.source.or(texture.source) else {
            self.scene.warnings.push(format!("texture {} has no image that farside can read", info.index));
            return Ok(None);
        };
        let sampler = texture.sampler.map(|sampler| get(&document.samplers, sampler, "sampler")).transpose()?;
        let wrap = |mode| match mode {
            CLAMP => Wrap::Clamp,
            MIRROR => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let moved = &info.extensions.transform;
        let set = moved.tex_coord.unwrap_or(info.tex_coord);
        let uses_second_uv = *self.sets[0].get_or_insert(set) != set;
        if uses_second_uv && *self.sets[1].get_or_insert(set) != set {
            self.crowded.add(&format!("texture {}", info.index));
        }
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        Ok(Some(Map {
            texture: self.texture(image)?,
            wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [wrap(sampler.wrap_s), wrap(sampler.wrap_t)]),
            uses_second_uv,
            uv_transform: Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into()),
            is_crisp: sampler.is_some_and(|sampler| sampler.mag_filter == Some(NEAREST)),
        }))
    }

    fn texture(&mut self, index: usize) -> Result<TextureId> {
        let image = get(&self.buffers.document.images, index, "image")?;
        if let Some(known) = self.textures[index] {
            return Ok(known);
        }
        let name = image.name.clone().unwrap_or_else(|| format!("image{index}"));
        let resource = image.uri.as_deref().map_or_else(|| Err(Error::new("it has no data")), Resource::of);
        let id = match (image.buffer_view, resource) {
            (Some(view), _) => self.images.embedded(self.scene, &name, Cow::Borrowed(self.buffers.view(view)?)),
            (None, Ok(Resource::Bytes(bytes))) => self.images.embedded(self.scene, &name, Cow::Owned(bytes)),
            (None, Ok(Resource::File(file))) => self.images.file(self.scene, self.folder, &file),
            (None, Err(error)) => {
                self.scene.warnings.push(format!("missing texture {name}: {error}"));
                self.scene.add_texture(Texture::stand_in(&name))
            }
        };
        Ok(*self.textures[index].insert(id))
    }
}

/// A chequerboard says that a colour is missing. As a normal or an emission it would only spoil the picture.
fn drop_missing_maps(material: &mut Material, textures: &[Texture]) {
    let Shading::Physical(physical) = &mut material.shading else { return };
    let is_missing = |map: &mut Map| textures[map.texture.index()].is_stand_in();
    if physical.emission_map.take_if(is_missing).is_some() {
        physical.emission = Vec3::ZERO;
    }
    for map in [&mut physical.metal_rough_map, &mut physical.normal_map, &mut physical.occlusion_map] {
        map.take_if(is_missing);
    }
}

/// Turns the older model's map of specular colour and glossiness into one of metal and roughness. Where it is metal,
/// that colour goes into the base colour.
fn convert_specular_map(scene: &mut Scene, id: MaterialId, model: &SpecularGlossiness, map: Map) -> Result<()> {
    let (material, older) = (&scene.materials[id], &scene.textures[map.texture]);
    let diffuse = material.texture.map(|texture| &scene.textures[texture]);
    let like = diffuse.unwrap_or(older);
    let held: usize = scene.textures.iter().map(|texture| texture.texels.len()).sum();
    limits::check(held + older.texels.len() + like.texels.len(), limits::TEXELS, "texels")?;

    let (factor, glossiness) =
        (model.specular_factor.map_or(Vec3::ONE, Vec3::from), model.glossiness_factor.unwrap_or(1.0));
    let specular = |texel: u32| Texture::colour(texel) * srgb::encode(factor);
    // As they are stored, paint mirrors about a quarter, and metals more than a half.
    let metal = |texel: u32| ((specular(texel).max_element() - 0.3) / 0.3).clamp(0.0, 1.0);
    let metal_rough = Texture::from_fn(&older.name, older.width, older.height, |x, y| {
        let texel = older.texels[y * older.width + x];
        Texture::texel(Vec3::new(1.0, 1.0 - glossiness * (texel >> 24) as f32 / 255.0, metal(texel)))
    });
    let tint = srgb::encode(material.colour);
    let base = Texture::from_fn(&like.name, like.width, like.height, |x, y| {
        let (own, texel) =
            (diffuse.map_or(u32::MAX, |diffuse| diffuse.texels[y * like.width + x]), older.texel_like(like, x, y));
        let colour = Texture::colour(own) * tint;
        Texture::texel(colour.lerp(colour.max(specular(texel)), metal(texel))) & (own | 0xff_ffff)
    });

    let (base, metal_rough) = (scene.add_texture(base), scene.add_texture(metal_rough));
    let material = &mut scene.materials[id];
    if material.texture.replace(base).is_none() {
        (material.wrap, material.uv_transform) = (map.wrap, map.uv_transform);
    }
    material.colour = Vec3::ONE;
    if let Shading::Physical(physical) = &mut material.shading {
        physical.metal_rough_map = Some(Map { texture: metal_rough, ..map });
        (physical.metallic, physical.roughness, physical.reflectance) = (1.0, 1.0, Physical::default().reflectance);
    }
    Ok(())
}
