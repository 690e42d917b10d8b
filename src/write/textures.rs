//! A written level's textures, as PNG files in a folder of their own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;
use image::{ImageFormat, RgbaImage};
use rayon::prelude::*;

use super::names::{distinct_names, plain_name};
use super::{Output, flat};
use crate::error::{Error, Result};
use crate::files;
use crate::scene::{Alpha, Material, Scene, Texture};

/// Keeps a folder and a file name together within the 80 bytes that `.lvl` has for them.
const NAME_LENGTH: usize = 24;

/// `NAME-lvl-textures`. A name that had to be changed gets a checksum, so that no two levels share a folder.
fn folder_name(level: &Path) -> String {
    let stem = level.file_stem().unwrap_or_default().to_string_lossy();
    let start = |length: usize| plain_name(&stem[..stem.floor_char_boundary(length)]);
    let sum = crc32fast::hash(stem.as_bytes());
    let name =
        if start(NAME_LENGTH) == stem { stem.to_string() } else { format!("{}-{sum:08x}", start(NAME_LENGTH - 4)) };
    format!("{name}-{}-textures", files::extension(level))
}

/// For each material, the path of its image from the level's folder; and the images.
///
/// Neither format has alpha modes, so each image's alpha is made to say what its material's did. With `tinted`, the
/// material's colour and opacity go into the image too.
pub fn write(scene: &Scene, level: &Path, tinted: bool) -> Result<(Vec<Option<String>>, Vec<Output>)> {
    let tint = |material: &Material| {
        if tinted { (flat::stored(material.colour, material), material.opacity) } else { (Vec3::ONE, 1.0) }
    };
    let (mut known, mut images): (HashMap<String, usize>, Vec<&Material>) = Default::default();
    let mut numbers = Vec::new();
    for material in &scene.materials {
        let opacity = if material.alpha == Alpha::Opaque { 1.0 } else { material.opacity };
        let key = format!("{:?}", (material.texture, material.alpha, opacity, tint(material)));
        let has_image = material.texture.is_some() || tint(material) != (Vec3::ONE, 1.0);
        numbers.push(has_image.then(|| {
            *known.entry(key).or_insert_with(|| {
                images.push(material);
                images.len() - 1
            })
        }));
    }

    let white = Texture::from_fn("", 1, 1, |_, _| u32::MAX);
    let source = |material: &Material| material.texture.map_or(&white, |texture| &scene.textures[texture]);
    let names = distinct_names(
        images.iter().map(|material| material.texture.map_or(&material.name, |_| &source(material).name).as_str()),
        NAME_LENGTH,
    );
    let folder = folder_name(level);
    let paths: Vec<String> = names.iter().map(|name| format!("{folder}/{name}.png")).collect();
    let encode = |(material, path): (&&Material, &String)| -> Result<(PathBuf, Vec<u8>)> {
        let (texture, (colour, opacity)) = (source(material), tint(material));
        let rgba = texture.texels.iter().flat_map(|&texel| {
            let (alpha, [_, r, g, b]) =
                ((texel >> 24) as f32, Texture::texel(Texture::colour(texel) * colour).to_be_bytes());
            let alpha = match material.alpha {
                Alpha::Opaque => 255,
                Alpha::Cutout(cutoff) => 255 * u8::from(alpha * material.opacity >= cutoff * 255.0),
                Alpha::Blend | Alpha::Add => (alpha * opacity + 0.5) as u8,
            };
            [r, g, b, alpha]
        });
        let image = RgbaImage::from_vec(texture.width as u32, texture.height as u32, rgba.collect())
            .ok_or_else(|| Error::new("a texture is incomplete"))?;
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(Error::new)?;
        Ok((files::folder(level).join(path), png.into_inner()))
    };
    let outputs = images.par_iter().zip(&paths).map(encode).collect::<Result<_>>()?;
    Ok((numbers.into_iter().map(|number| Some(paths[number?].clone())).collect(), outputs))
}
