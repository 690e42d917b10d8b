//! Doom's pictures as materials: wall textures composed of patches, flats, and sprites.

use std::collections::HashMap;

use byteorder::{BigEndian, ByteOrder};
use glam::{DVec2, IVec2};

use super::game::Game;
use super::wad::{Lump, Space, Wad, name};
use crate::error::{Error, Result};
use crate::limits;
use crate::read::binary::Cursor;
use crate::read::images;
use crate::scene::{Alpha, Material, MaterialId, Shading, Texture, TextureId, Wrap};
use crate::skipped::Skipped;

const FLAT_SIDE: usize = 64;
/// Texels that composing may write for one level, which bounds its time.
const WORK: usize = 2 * limits::TEXELS;
/// How much of a translucent line is its own.
const TRANSLUCENCY: f32 = 0.66;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Wall,
    /// A wall texture whose gaps stay clear.
    Masked,
    /// The same, seen through.
    Translucent,
    Flat,
    Sprite,
}

#[derive(Clone, Copy)]
pub struct Picture {
    pub material: MaterialId,
    /// In texels.
    pub size: DVec2,
    /// A sprite's foot, in texels from its top left.
    pub foot: DVec2,
}

struct Composite {
    size: IVec2,
    /// Where each goes, and its index among the patch names.
    patches: Vec<(IVec2, usize)>,
}

pub struct Art<'a> {
    wad: &'a Wad<'a>,
    palette: Vec<u32>,
    /// Lists of patch names.
    patches: Vec<Vec<String>>,
    /// Where each is described, and which of those lists it uses.
    composites: HashMap<String, (&'a Lump<'a>, usize, usize)>,
    /// Their names, in the order of their lists.
    listed: Vec<String>,
    known: HashMap<(Kind, String), Picture>,
    work: usize,
    is_strife: bool,
    pub textures: Vec<Texture>,
    pub materials: Vec<Material>,
    pub missing: Skipped,
}

impl<'a> Art<'a> {
    pub fn new(wad: &'a Wad<'a>) -> Result<Self> {
        let colours = wad.lump("PLAYPAL").map_or(&[][..], |lump| lump.bytes().as_chunks::<3>().0);
        let palette = colours
            .get(..256)
            .unwrap_or_default()
            .iter()
            .map(|&[r, g, b]| u32::from_be_bytes([255, r, g, b]))
            .collect();
        let table = |lump: &Lump, entry: &mut dyn FnMut(&mut Cursor) -> Result<()>| {
            let mut cursor = lump.cursor(0);
            cursor
                .size()
                .and_then(|count| (0..count.min(limits::LUMPS)).try_for_each(|_| entry(&mut cursor)))
                .map_err(|error| error.in_file(lump.file))
        };
        // Each list of textures goes with the last list of patch names in its own file, or in one before.
        let (mut patches, mut composites): (Vec<Vec<String>>, HashMap<_, _>) = Default::default();
        let mut listed = Vec::new();
        for file in wad.lumps.chunk_by(|a, b| a.file == b.file) {
            let last = |wanted: &str| file.iter().rfind(|lump| lump.name == wanted);
            if let Some(lump) = last("PNAMES") {
                let mut names = Vec::new();
                table(lump, &mut |cursor| name(cursor).map(|name| names.push(name)))?;
                patches.push(names);
            }
            let mut own = HashMap::new();
            for lump in ["TEXTURE1", "TEXTURE2"].into_iter().filter_map(last) {
                table(lump, &mut |cursor| {
                    let offset = cursor.size()?;
                    let name = name(&mut lump.cursor(offset))?;
                    listed.push(name.clone());
                    own.entry(name).or_insert((lump, offset, patches.len().saturating_sub(1)));
                    Ok(())
                })?;
            }
            composites.extend(own);
        }
        let (known, textures, materials, missing) = Default::default();
        Ok(Self {
            wad,
            palette,
            patches,
            composites,
            listed,
            known,
            work: 0,
            is_strife: Game::of(wad) == Game::Strife,
            textures,
            materials,
            missing,
        })
    }

    pub fn has_palette(&self) -> bool {
        !self.palette.is_empty()
    }

    /// Past the limit, every picture has counted as missing.
    pub fn check_work(&self) -> Result<()> {
        limits::check(self.work, WORK, "texels drawn")
    }

    pub fn has_texture(&self, name: &str) -> bool {
        self.composites.contains_key(name) || self.wad.in_space(Space::Textures, name).is_some()
    }

    /// The wall textures, or else the flats, from one to another in the order that they are listed.
    pub fn between(&self, is_flat: bool, first: &str, last: &str) -> Vec<String> {
        let listed: Vec<&String> =
            if is_flat { self.wad.lumps.iter().map(|lump| &lump.name).collect() } else { self.listed.iter().collect() };
        let Some(end) = listed.iter().rposition(|name| *name == last) else { return Vec::new() };
        let start = listed[..end].iter().rposition(|name| *name == first).unwrap_or(end);
        listed[start..=end].iter().map(|&name| name.clone()).collect()
    }

    /// The material of a picture that is in use.
    pub fn used(&self, kind: Kind, name: &str) -> Option<MaterialId> {
        Some(self.known.get(&(kind, name.to_owned()))?.material)
    }

    /// A picture that is missing or damaged is counted, and gets a stand-in.
    pub fn get(&mut self, kind: Kind, name: &str) -> Picture {
        if let Some(&picture) = self.known.get(&(kind, name.to_owned())) {
            return picture;
        }
        let drawn = match kind {
            _ if self.work > WORK => Err(Error::new("too much work")),
            Kind::Sprite => self.whole(self.wad.lump(name)),
            Kind::Flat => self.flat(name).or_else(|_| self.wall(name)),
            Kind::Wall | Kind::Masked | Kind::Translucent => self.wall(name).or_else(|_| self.flat(name)),
        };
        let (texture, foot) = drawn.unwrap_or_else(|_| {
            self.missing.add(name);
            (Texture::stand_in(name), IVec2::ZERO)
        });
        let alpha = match kind {
            Kind::Wall | Kind::Flat => Alpha::Opaque,
            Kind::Translucent => Alpha::Blend,
            Kind::Masked | Kind::Sprite => texture.likely_alpha(),
        };
        let picture = Picture {
            material: MaterialId::new(self.materials.len()),
            size: DVec2::new(texture.width as f64, texture.height as f64),
            foot: foot.as_dvec2(),
        };
        self.materials.push(Material {
            name: name.to_lowercase(),
            texture: Some(TextureId::new(self.textures.len())),
            alpha,
            opacity: if kind == Kind::Translucent { TRANSLUCENCY } else { 1.0 },
            is_crisp: true,
            wrap: match kind {
                Kind::Sprite => [Wrap::Clamp; 2],
                Kind::Masked | Kind::Translucent => [Wrap::Repeat, Wrap::Clamp],
                Kind::Wall | Kind::Flat => [Wrap::Repeat; 2],
            },
            shading: Shading::Fading,
            ..Material::default()
        });
        self.textures.push(texture);
        self.known.insert((kind, name.to_owned()), picture);
        picture
    }

    /// Bare rows of the palette's indices. They are 64 wide, unless there are enough for a larger square.
    fn flat(&mut self, name: &str) -> Result<(Texture, IVec2)> {
        let lump = self.wad.in_space(Space::Flats, name).ok_or_else(|| Error::new("missing"))?;
        if is_image(lump) {
            return self.whole(Some(lump));
        }
        let root = lump.bytes().len().isqrt();
        let side = if root.is_power_of_two() && root * root == lump.bytes().len() { root } else { FLAT_SIDE };
        let (bytes, mut texture) = (lump.cursor(0).take(side * side)?, self.blank(name, IVec2::splat(side as i32))?);
        let palette = self.palette()?;
        texture.texels.iter_mut().zip(bytes).for_each(|(texel, &index)| *texel = palette[usize::from(index)]);
        Ok((texture, IVec2::ZERO))
    }

    fn wall(&mut self, name: &str) -> Result<(Texture, IVec2)> {
        self.whole(self.wad.in_space(Space::Textures, name)).or_else(|_| self.composite(name))
    }

    /// A picture in a lump of its own, and its foot.
    fn whole(&mut self, lump: Option<&Lump>) -> Result<(Texture, IVec2)> {
        let lump = lump.ok_or_else(|| Error::new("missing"))?;
        if is_image(lump) {
            let image = self.image(lump)?;
            // A PNG file may carry its foot in a chunk of its own.
            let chunk = memchr::memmem::find(lump.bytes(), b"grAb").and_then(|at| lump.bytes().get(at + 4..at + 12));
            let foot = chunk.map_or(IVec2::new(image.width as i32 / 2, image.height as i32), |bytes| {
                IVec2::new(BigEndian::read_i32(bytes), BigEndian::read_i32(&bytes[4..]))
            });
            return Ok((Texture { name: lump.name.to_lowercase(), ..image }, foot));
        }
        let mut header = lump.cursor(0);
        let (size, foot) = (pair(&mut header)?, pair(&mut header)?);
        let mut texture = self.blank(&lump.name, size)?;
        self.draw_patch(&mut texture, lump, IVec2::ZERO)?;
        Ok((texture, foot))
    }

    fn image(&mut self, lump: &Lump) -> Result<Texture> {
        let image = images::decode_within(lump.bytes(), WORK.saturating_sub(self.work) / 8);
        let image = image.ok_or_else(|| Error::new("damaged"))?;
        self.spend(8 * image.texels.len()).map(|()| image)
    }

    fn palette(&self) -> Result<[u32; 256]> {
        self.palette.first_chunk().copied().ok_or_else(|| Error::new("no palette"))
    }

    fn composite(&mut self, name: &str) -> Result<(Texture, IVec2)> {
        let &(lump, offset, names) = self.composites.get(name).ok_or_else(|| Error::new("missing"))?;
        let Composite { size, patches } = Composite::read(lump, offset, self.is_strife)?;
        let mut texture = self.blank(name, size)?;
        for (place, patch) in patches {
            let lump = self
                .patches
                .get(names)
                .and_then(|names| names.get(patch))
                .and_then(|name| self.wad.lump(name).or(self.wad.in_space(Space::Textures, name)))
                .ok_or_else(|| Error::new("missing patch"))?;
            if is_image(lump) {
                draw_image(&mut texture, &self.image(lump)?, place);
            } else {
                self.draw_patch(&mut texture, lump, place)?;
            }
        }
        Ok((texture, IVec2::ZERO))
    }

    fn blank(&mut self, name: &str, size: IVec2) -> Result<Texture> {
        limits::check(
            if size.min_element() > 0 { size.max_element() as usize } else { usize::MAX },
            limits::TEXTURE_SIDE,
            "texels a side",
        )?;
        self.spend(8 * size.element_product() as usize)?;
        Ok(Texture::from_fn(&name.to_lowercase(), size.x as usize, size.y as usize, |_, _| 0))
    }

    fn spend(&mut self, texels: usize) -> Result<()> {
        self.work += texels;
        self.check_work()
    }

    /// A patch is stored as columns, each a list of runs.
    fn draw_patch(&mut self, texture: &mut Texture, patch: &Lump, place: IVec2) -> Result<()> {
        let palette = self.palette()?;
        let (width, mut columns) = (patch.cursor(0).i16()?, patch.cursor(8));
        for x in place.x..place.x + i32::from(width) {
            let (mut column, mut top) = (patch.cursor(columns.size()?), -1);
            self.spend(1)?;
            while (0..texture.width as i32).contains(&x)
                && let start @ ..255 = i32::from(column.take(1)?[0])
            {
                // In a patch taller than a byte can count, a start that goes backwards counts from the last one.
                top = if start <= top { (top + start).min(i16::MAX.into()) } else { start };
                let length = usize::from(column.take(2)?[0]);
                self.spend(length + 8)?;
                for (y, &colour) in (place.y + top..).zip(&column.take(length + 1)?[..length]) {
                    if (0..texture.height as i32).contains(&y) {
                        texture.texels[y as usize * texture.width + x as usize] = palette[usize::from(colour)];
                    }
                }
            }
        }
        Ok(())
    }
}

/// Whether it is a PNG or a JPEG file.
fn is_image(lump: &Lump) -> bool {
    lump.bytes().starts_with(b"\x89PNG\r\n") || lump.bytes().starts_with(b"\xff\xd8\xff\xe0")
}

fn draw_image(texture: &mut Texture, image: &Texture, place: IVec2) {
    for (index, &texel) in image.texels.iter().enumerate().filter(|&(_, texel)| texel >> 24 != 0) {
        let at = place + IVec2::new((index % image.width) as i32, (index / image.width) as i32);
        if (0..texture.width as i32).contains(&at.x) && (0..texture.height as i32).contains(&at.y) {
            texture.texels[at.y as usize * texture.width + at.x as usize] = texel;
        }
    }
}

fn pair(cursor: &mut Cursor) -> Result<IVec2> {
    Ok(IVec2::new(cursor.i16()?.into(), cursor.i16()?.into()))
}

impl Composite {
    fn read(lump: &Lump, offset: usize, is_strife: bool) -> Result<Self> {
        // Its name and four bytes of flags come first; four unused bytes follow its size, and each patch.
        // Strife left those out.
        let (mut cursor, unused) = (lump.cursor(offset + 12), if is_strife { 0 } else { 4 });
        let (size, _, count) = (pair(&mut cursor)?, cursor.take(unused)?, cursor.u16()?);
        let mut patch = || {
            let (place, patch, _) = (pair(&mut cursor)?, cursor.u16()?, cursor.take(unused)?);
            Ok((place, usize::from(patch)))
        };
        Ok(Self { size, patches: (0..count).map(|_| patch()).collect::<Result<_>>()? })
    }
}
