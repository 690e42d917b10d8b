//! glTF materials: base colour, its texture and transform, alpha mode and sidedness.

use std::path::Path;

use ::gltf::Document;
use ::gltf::material::AlphaMode;
use ::gltf::texture::WrappingMode;
use glam::{Affine2, Vec3, Vec4};

use super::data::{Buffers, Resource};
use crate::error::{Error, Result, bail};
use crate::read::images::Images;
use crate::scene::{Alpha, Material, Scene, Shading, Wrap};

/// For each of the scene's materials, which texture coordinates it reads and how it moves them. The file's own come
/// first, and then the default.
pub struct Materials(Vec<(u32, Affine2)>);

impl Materials {
    pub fn read(document: &Document, buffers: &Buffers, folder: &Path, scene: &mut Scene) -> Result<Self> {
        let (mut images, mut textures, mut mappings) =
            (Images::default(), vec![None; document.images().len()], Vec::new());
        for written in document.materials() {
            let (surface, emission) = (written.pbr_metallic_roughness(), Vec3::from(written.emissive_factor()));
            let factor = Vec4::from(surface.base_color_factor());
            let glows = emission.max_element() >= 1.0 && written.emissive_texture().is_none();
            let mut material = Material {
                name: written.name().unwrap_or_default().to_owned(),
                opacity: factor.w,
                alpha: match written.alpha_mode() {
                    AlphaMode::Opaque => Alpha::Opaque,
                    AlphaMode::Mask => Alpha::Cutout(written.alpha_cutoff().unwrap_or(0.5)),
                    AlphaMode::Blend => Alpha::Blend,
                },
                shading: if written.unlit() || glows { Shading::Unlit } else { Shading::Lit },
                two_sided: written.double_sided(),
                is_linear: true,
                ..Material::plain(if glows { factor.truncate().max(emission) } else { factor.truncate() })
            };
            let mut mapping = (0, Affine2::IDENTITY);
            if let Some(info) = surface.base_color_texture() {
                let (image, sampler) = (info.texture().source().index(), info.texture().sampler());
                if textures[image].is_none() {
                    textures[image] = Some(request(document, image, buffers, folder, &mut images, scene)?);
                }
                material.texture = textures[image];
                material.wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
                    WrappingMode::Repeat => Wrap::Repeat,
                    WrappingMode::MirroredRepeat => Wrap::Mirror,
                    WrappingMode::ClampToEdge => Wrap::Clamp,
                });
                mapping = info.texture_transform().map_or((info.tex_coord(), Affine2::IDENTITY), |moved| {
                    let transform = Affine2::from_scale_angle_translation(
                        moved.scale().into(),
                        -moved.rotation(),
                        moved.offset().into(),
                    );
                    (moved.tex_coord().unwrap_or(info.tex_coord()), transform)
                });
            }
            scene.add_material(material);
            mappings.push(mapping);
        }
        scene.add_material(Material { is_linear: true, ..Material::default() });
        mappings.push((0, Affine2::IDENTITY));
        images.finish(scene)?;
        Ok(Self(mappings))
    }

    /// A primitive's material in the scene, its set of texture coordinates, and their transform.
    pub fn of(&self, index: Option<usize>) -> (usize, u32, Affine2) {
        let index = index.unwrap_or(self.0.len() - 1);
        (index, self.0[index].0, self.0[index].1)
    }
}

/// Reads the image's entry itself, since the crate unwraps fields that a damaged file lacks.
fn request(
    document: &Document,
    index: usize,
    buffers: &Buffers,
    folder: &Path,
    images: &mut Images,
    scene: &mut Scene,
) -> Result<usize> {
    let image = &document.as_json().images[index];
    let name = image.name.clone().unwrap_or_else(|| format!("image{index}"));
    let resource = match (&image.uri, image.buffer_view.and_then(|view| document.views().nth(view.value()))) {
        (_, Some(view)) => Ok(Resource::Bytes(buffers.view(&view)?.to_vec())),
        (Some(uri), None) => Resource::of(uri),
        (None, None) => bail!("image {index} has no data"),
    };
    Ok(match resource {
        Ok(Resource::Bytes(bytes)) => images.embedded(scene, &name, bytes),
        Ok(Resource::File(file)) => images.file(scene, folder, &file),
        Err(error) => {
            scene.warnings.push(Error::new(format!("missing texture {name}: {error}")).to_string());
            scene.add_texture(crate::scene::Texture::stand_in(&name))
        }
    })
}
