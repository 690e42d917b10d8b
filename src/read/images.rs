//! Texture files. They are asked for while a level is read, and decoded together at the end.

use std::borrow::Cow;
use std::collections::{BinaryHeap, HashMap};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use rayon::prelude::*;

use super::store::Store;
use super::text;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{Scene, Texture, TextureId};
use crate::skipped::Skipped;

/// An image with more texels than this is decoded by itself, so that no two of them fill the memory together.
const HUGE: usize = 32 << 20;

pub struct Images<'a> {
    store: &'a Store<'a>,
    known: HashMap<PathBuf, TextureId>,
    waiting: Vec<(TextureId, Source<'a>)>,
}

enum Source<'a> {
    File(PathBuf),
    Bytes(Cow<'a, [u8]>),
}

/// An image that is about to be decoded.
struct Job<'a> {
    id: TextureId,
    source: &'a Source<'a>,
    size: [usize; 2],
    /// How many of its finest levels are dropped.
    halvings: u32,
}

impl Job<'_> {
    fn texels(&self) -> usize {
        self.size.iter().map(|side| (side >> self.halvings).max(1)).product()
    }
}

impl<'a> Images<'a> {
    pub fn new(store: &'a Store<'a>) -> Self {
        Self { store, known: HashMap::new(), waiting: Vec::new() }
    }

    /// The id that the texture will have. A missing one gets a warning and a stand-in.
    pub fn file(&mut self, scene: &mut Scene, folder: &Path, name: &str) -> TextureId {
        let found = self.store.moved(folder, name);
        *self.known.entry(found.clone().unwrap_or_else(|| folder.join(name))).or_insert_with(|| {
            let name = text::legible(name);
            let stem =
                Path::new(&name.replace('\\', "/")).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let id = scene.add_texture(Texture::stand_in(&stem));
            match found {
                Some(path) => {
                    scene.files.push(path.clone());
                    self.waiting.push((id, Source::File(path)));
                }
                None => scene.warnings.push(format!("missing texture {name}")),
            }
            id
        })
    }

    pub fn embedded(&mut self, scene: &mut Scene, name: &str, bytes: Cow<'a, [u8]>) -> TextureId {
        let id = scene.add_texture(Texture::stand_in(name));
        self.waiting.push((id, Source::Bytes(bytes)));
        id
    }

    /// Decodes everything. A damaged image keeps its stand-in, but one past a limit is an error.
    pub fn finish(self, scene: &mut Scene) -> Result<()> {
        let plan = |&(id, ref source): &(TextureId, _)| {
            let size = self.open(source, |decoder| Ok(size_of(&*decoder)))?.unwrap_or([1; 2]);
            let checked = limits::check(size[0] * size[1], limits::TEXELS, "texels in one image");
            checked.map_err(|error| error.about(format!("texture {}", scene.textures[id].name)))?;
            Ok((id, size))
        };
        let sizes: Vec<_> = self.waiting.par_iter().map(plan).collect::<Result<_>>()?;
        let job = |((id, size), (_, source))| Job { id, source, size, halvings: 0 };
        let mut jobs: Vec<Job> =
            sizes.into_iter().zip(self.waiting.iter().map(|(id, source)| (id, source))).map(job).collect();
        limits::check(jobs.iter().map(Job::texels).sum(), limits::TEXELS_READ, "texels")?;
        let held: usize = scene.textures.iter().map(|texture| texture.texels.len()).sum();
        fit(&mut jobs, limits::TEXELS.saturating_sub(held));

        let load = |job: &Job| {
            let texture = self.open(job.source, decode)?;
            Ok((job.id, texture.map(|texture| (0..job.halvings).fold(texture, |texture, _| texture.halved()))))
        };
        let is_huge = |job: &&Job| job.size[0] * job.size[1] > HUGE;
        let mut decoded: Vec<_> = jobs.iter().filter(is_huge).map(load).collect::<Result<_>>()?;
        decoded.extend(jobs.par_iter().filter(|job| !is_huge(job)).map(load).collect::<Result<Vec<_>>>()?);
        for (id, decoded) in decoded {
            let texture = &mut scene.textures[id];
            match decoded {
                Ok(decoded) => *texture = Texture { name: std::mem::take(&mut texture.name), ..decoded },
                Err(why) => scene.warnings.push(format!("unreadable texture {}: {}", texture.name, Error::new(why))),
            }
        }
        let mut halved = Skipped::default();
        jobs.iter().filter(|job| job.halvings > 0).for_each(|job| halved.add(&scene.textures[job.id].name));
        scene.warnings.extend(halved.warning("textures whose finest levels were dropped to fit in memory"));
        Ok(())
    }

    /// The outer error is the system's, and the inner is damage.
    fn open<T>(
        &self,
        source: &Source,
        read: impl Fn(Box<dyn ImageDecoder + '_>) -> ImageResult<T>,
    ) -> Result<ImageResult<T>> {
        Ok(match source {
            Source::Bytes(bytes) => decoder(bytes, None).and_then(read),
            Source::File(path) => decoder(&self.store.bytes(path)?, ImageFormat::from_path(path).ok()).and_then(read),
        })
    }
}

/// Halves the largest image, again and again, until all of them fit.
fn fit(jobs: &mut [Job], room: usize) {
    for job in jobs.iter_mut() {
        job.halvings = job.size[0].max(job.size[1]).div_ceil(limits::TEXTURE_SIDE).next_power_of_two().ilog2();
    }
    let mut total: usize = jobs.iter().map(Job::texels).sum();
    let mut largest: BinaryHeap<(usize, usize)> = jobs.iter().map(Job::texels).zip(0..).collect();
    while total > room
        && let Some((texels @ 2.., index)) = largest.pop()
    {
        jobs[index].halvings += 1;
        total -= texels - jobs[index].texels();
        largest.push((jobs[index].texels(), index));
    }
}

/// An image that is already in memory, if it is whole and has no more than `most` texels.
pub fn decode_within(bytes: &[u8], most: usize) -> Option<Texture> {
    let decoder = decoder(bytes, None).ok()?;
    let [width, height] = size_of(&*decoder);
    (width * height <= most && width.max(height) <= limits::TEXTURE_SIDE).then(|| decode(decoder).ok())?
}

fn decoder(bytes: &[u8], by_name: Option<ImageFormat>) -> ImageResult<Box<dyn ImageDecoder + '_>> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // A TGA file has no signature.
    if let Some(format) = image::guess_format(bytes).ok().or(by_name) {
        reader.set_format(format);
    }
    Ok(Box::new(reader.into_decoder()?))
}

fn size_of(decoder: &dyn ImageDecoder) -> [usize; 2] {
    <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize)
}

/// The usual kinds are decoded straight into the texture's own memory, and widened there.
fn decode(decoder: Box<dyn ImageDecoder + '_>) -> ImageResult<Texture> {
    let [width, height] = size_of(&*decoder);
    if width * height == 0 {
        return Err(std::io::Error::other("it is empty").into());
    }
    let mut texels = vec![0_u32; width * height];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut texels);
    match decoder.color_type() {
        ColorType::L8 => widen(decoder, bytes, |[grey]| [255, grey, grey, grey])?,
        ColorType::La8 => widen(decoder, bytes, |[grey, alpha]| [alpha, grey, grey, grey])?,
        ColorType::Rgb8 => widen(decoder, bytes, |[red, green, blue]| [255, red, green, blue])?,
        ColorType::Rgba8 => widen(decoder, bytes, |[red, green, blue, alpha]| [alpha, red, green, blue])?,
        _ => {
            bytes.copy_from_slice(&DynamicImage::from_decoder(decoder)?.into_rgba8());
            texels.iter_mut().for_each(|texel| *texel = u32::from_be(*texel).rotate_right(8));
        }
    }
    Ok(Texture { name: String::new(), width, height, texels })
}

/// Decodes into the start of `bytes`, and spreads that over all of them, the last texel first.
fn widen<const N: usize>(
    decoder: impl ImageDecoder,
    bytes: &mut [u8],
    argb: impl Fn([u8; N]) -> [u8; 4],
) -> ImageResult<()> {
    let count = bytes.len() / 4;
    decoder.read_image(&mut bytes[..N * count])?;
    for index in (0..count).rev() {
        let texel = u32::from_be_bytes(argb(bytes.as_chunks().0[index]));
        bytes.as_chunks_mut().0[index] = texel.to_ne_bytes();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_images_are_halved_first_and_no_more_than_need_be() {
        let source = Source::Bytes(Cow::Borrowed(&[]));
        let job = |side| Job { id: TextureId::new(0), source: &source, size: [side; 2], halvings: 0 };
        let mut jobs = [job(64), job(1024), job(256)];
        fit(&mut jobs, 64 * 64 + 2 * 256 * 256);
        assert_eq!(jobs.map(|job| job.halvings), [0, 2, 0]);
    }
}
