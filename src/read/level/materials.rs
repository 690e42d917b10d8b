//! A level's materials and its sky.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::Level;
use super::format::{Colour, Name};
use crate::error::Result;
use crate::limits;
use crate::read::images::Images;
use crate::read::patterns;
use crate::scene::{Alpha, Mapping, Material, MaterialId, Mesh, Shading, Sky, Texture, TextureId, shapes};

/// What a surface has when the file names nothing.
pub const PLAIN: MaterialId = MaterialId::new(0);

#[derive(Default)]
pub struct Palette<'a> {
    names: HashMap<&'a str, MaterialId>,
    /// Repeats of each material's texture in a metre, across and down.
    density: Vec<Vec2>,
}

impl Palette<'_> {
    /// Adds a flat polygon with its texture upright and at its material's size.
    pub fn add_flat(&self, mesh: &mut Mesh, ring: &[DVec3], material: MaterialId) {
        mesh.push(
            shapes::mapped(ring).map(|corner| corner.with_uv(corner.uv * self.density[material.index()])),
            material,
        );
    }

    /// Turns texture coordinates in metres into repeats.
    pub fn fit(&self, mesh: &mut Mesh, material: MaterialId) {
        mesh.change_vertices(|vertex| vertex.uv *= self.density[material.index()]);
    }
}

fn plain(colours: &[Colour]) -> Vec<Vec3> {
    colours.iter().map(|colour| colour.0).collect()
}

impl Level<'_> {
    pub(super) fn material(&self, name: Option<&Name>) -> Result<MaterialId> {
        name.map_or(Ok(PLAIN), |name| self.find(&self.palette.names, "material", name))
    }

    pub(super) fn add_materials(&mut self) -> Result<()> {
        let (file, mut images) = (self.file, Images::new(self.store));
        limits::check(file.materials.len() * patterns::SIDE * patterns::SIDE, limits::TEXELS, "texels")?;
        self.scene.add_material(Material { name: "plain".to_owned(), ..Material::plain(Vec3::splat(0.8)) });
        let sky = self.scene.add_material(Material {
            name: "sky".to_owned(),
            mapping: Mapping::Sky,
            ..Material::plain(Vec3::new(0.5, 0.7, 0.9))
        });
        self.palette.names.insert("sky", sky);
        let mut sizes = vec![1.0; self.scene.materials.len()];

        let draw = |(_, entry): (_, &toml::Spanned<super::format::Material>)| {
            entry.get_ref().pattern.map(|pattern| pattern.draw(&plain(&entry.get_ref().colours)))
        };
        let mut films = Vec::new();
        let drawn: Vec<_> = file.materials.par_iter().map(draw).collect();
        for ((name, entry), drawn) in file.materials.iter().zip(drawn) {
            let written = entry.get_ref();
            let (size, opacity) = (
                written.size.map_or(2.0, |size| size.0 as f32),
                written.opacity.map_or(1.0, |opacity| opacity.0 as f32),
            );
            if !size.is_normal() || size < 0.0 || !(0.0..=1.0).contains(&opacity) {
                return self.fault(entry, "a material's `size` is positive, and its `opacity` is from 0 to 1");
            }
            let [mirror, flicker] =
                [written.mirror, written.flicker].map(|share| share.map_or(0.0, |share| share.0 as f32));
            if !(0.0..=1.0).contains(&mirror) || !(0.0..=1.0).contains(&flicker) {
                return self.fault(entry, "a material's `mirror` and `flicker` are from 0 to 1");
            } else if flicker > 0.0 && !written.glow && !written.additive {
                return self.fault(entry, "only a material that has `glow` or is `additive` can `flicker`");
            }
            let texture = match (drawn, &written.image) {
                (Some(_), Some(_)) => return self.fault(entry, "a material has a `pattern` or an `image`, not both"),
                (Some(frames), None) => {
                    let add = |frame| self.scene.add_texture(Texture { name: name.clone(), ..frame });
                    let frames: Vec<TextureId> = frames.into_iter().map(add).collect();
                    let first = frames.first().copied();
                    films.extend((frames.len() > 1).then(|| (MaterialId::new(self.scene.materials.len()), frames)));
                    first
                }
                (None, _) if !written.colours.is_empty() => {
                    return self.fault(entry, "`colours` are for a `pattern`: did you mean `colour`?");
                }
                (None, image) => image.as_ref().map(|image| images.file(&mut self.scene, self.folder, image)),
            };
            let shading = if written.glow || written.additive { Shading::Unlit } else { Shading::Lit };
            let colour = written.colour.map_or(Vec3::ONE, |colour| colour.0);
            let material = Material {
                name: name.clone(),
                opacity,
                texture,
                shading,
                two_sided: written.two_sided || written.additive,
                alpha: if written.additive { Alpha::Add } else { Alpha::Opaque },
                // In metres, until the texture's size is known.
                flow: written.flow.map_or(Vec2::ZERO, |flow| flow.get().as_vec2()),
                mirror,
                flicker,
                ..Material::plain(colour)
            };
            self.palette.names.insert(name, self.scene.add_material(material));
            sizes.push(size);
        }
        if let Some(sky) = &file.sky {
            self.scene.wind = sky.wind.map_or(0.0, |wind| wind.0);
            self.scene.sky = Some(match &sky.image {
                Some(image) => {
                    Sky { texture: images.file(&mut self.scene, self.folder, image), repeats: 1.0, span: [1.0, -1.0] }
                }
                None => Sky {
                    texture: self.scene.add_texture(patterns::clouds(&plain(&sky.colours))),
                    repeats: 1.0,
                    span: [1.0, 0.0],
                },
            });
        }
        images.finish(&mut self.scene)?;
        for (material, size) in self.scene.materials.iter_mut().zip(sizes) {
            let texture = material.texture.map(|texture| &self.scene.textures[texture]);
            material.alpha = match material.alpha {
                Alpha::Add => Alpha::Add,
                _ if material.opacity < 1.0 => Alpha::Blend,
                _ => texture.map(Texture::likely_alpha).unwrap_or_default(),
            };
            let density =
                Vec2::new(1.0, texture.map_or(1.0, |texture| texture.width as f32 / texture.height as f32)) / size;
            material.flow *= density;
            self.palette.density.push(density);
        }
        films.into_iter().for_each(|(material, frames)| self.scene.animate(material, frames, patterns::FRAME_TIME));
        Ok(())
    }
}
