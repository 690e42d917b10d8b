//! Texture files. They are asked for while a level is read, and decoded together at the end.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use image::{ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::find;
use crate::error::{Error, Result};
use crate::scene::{Scene, Texture};
use crate::{files, limits};

enum Source {
    File(PathBuf),
    Bytes(Vec<u8>),
}

#[derive(Default)]
pub struct Images {
    known: HashMap<PathBuf, usize>,
    waiting: Vec<(usize, Source)>,
}

impl Images {
    /// The index that the texture will have. A missing one gets a warning and a stand-in.
    pub fn file(&mut self, scene: &mut Scene, folder: &Path, name: &str) -> usize {
        let found = find::moved(folder, name);
        *self.known.entry(found.clone().unwrap_or_else(|| folder.join(name))).or_insert_with(|| {
            let stem =
                Path::new(&name.replace('\\', "/")).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let index = scene.add_texture(Texture::stand_in(&stem));
            match found {
                Some(path) => {
                    scene.files.push(path.clone());
                    self.waiting.push((index, Source::File(path)));
                }
                None => scene.warnings.push(format!("missing texture {name}")),
            }
            index
        })
    }

    pub fn embedded(&mut self, scene: &mut Scene, name: &str, bytes: Vec<u8>) -> usize {
        let index = scene.add_texture(Texture::stand_in(name));
        self.waiting.push((index, Source::Bytes(bytes)));
        index
    }

    /// Decodes everything. A damaged image keeps its stand-in, but one past a limit is an error.
    pub fn finish(self, scene: &mut Scene) -> Result<()> {
        let texels = AtomicUsize::new(0);
        let load = |(index, source): (usize, Source)| match source {
            Source::Bytes(bytes) => Ok((index, decode(&bytes, None, &texels)?)),
            Source::File(path) => {
                let decoded = decode(&files::bytes(&path)?, ImageFormat::from_path(&path).ok(), &texels);
                Ok((index, decoded.map_err(|error| error.in_file(&path))?))
            }
        };
        for (index, decoded) in self.waiting.into_par_iter().map(load).collect::<Result<Vec<_>>>()? {
            let texture = &mut scene.textures[index];
            match decoded {
                Ok(decoded) => *texture = Texture { name: std::mem::take(&mut texture.name), ..decoded },
                Err(why) => scene.warnings.push(format!("unreadable texture {}: {why}", texture.name)),
            }
        }
        Ok(())
    }
}

/// The outer error is a limit, and the inner is damage.
fn decode(bytes: &[u8], by_name: Option<ImageFormat>, texels: &AtomicUsize) -> Result<Result<Texture>> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // A TGA file has no signature.
    image::guess_format(bytes).ok().or(by_name).inspect(|&format| reader.set_format(format));
    let decoder = match reader.into_decoder() {
        Ok(decoder) => decoder,
        Err(error) => return Ok(Err(Error::new(error))),
    };
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    limits::check(width.max(height), limits::TEXTURE_SIDE, "texels a side")?;
    limits::check(texels.fetch_add(width * height, Ordering::Relaxed) + width * height, limits::TEXELS, "texels")?;
    Ok(image::DynamicImage::from_decoder(decoder).map_err(Error::new).and_then(|image| {
        let texels: Vec<u32> =
            image.into_rgba8().as_chunks().0.iter().map(|&rgba| u32::from_be_bytes(rgba).rotate_right(8)).collect();
        if texels.is_empty() {
            Err(Error::new("it is empty"))
        } else {
            Ok(Texture { name: String::new(), width, height, texels })
        }
    }))
}
