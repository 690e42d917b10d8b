//! Doom's pictures as materials: wall textures composed of patches, flats, and sprites.

use std::collections::HashMap;

use glam::{DVec2, IVec2};

use super::wad::{Lump, Wad, name};
use crate::error::{Error, Result};
use crate::limits;
use crate::read::binary::Cursor;
use crate::scene::{Alpha, Material, Shading, Texture, Wrap};
use crate::skipped::Skipped;

const FLAT_SIDE: usize = 64;
/// Texels that composing may write for one level, which bounds its time.
const WORK: usize = 4 * limits::TEXELS;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Wall,
    /// A wall texture whose gaps stay clear.
    Masked,
    Flat,
    Sprite,
}

#[derive(Clone, Copy)]
pub struct Picture {
    pub material: usize,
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
    patches: Vec<String>,
    composites: HashMap<String, (&'a Lump<'a>, usize)>,
    known: HashMap<(Kind, String), Picture>,
    work: usize,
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
        let (mut patches, mut composites) = (Vec::new(), HashMap::new());
        if let Some(lump) = wad.lump("PNAMES") {
            table(lump, &mut |cursor| name(cursor).map(|name| patches.push(name)))?;
        }
        for lump in ["TEXTURE1", "TEXTURE2"].into_iter().filter_map(|name| wad.lump(name)) {
            table(lump, &mut |cursor| {
                let offset = cursor.size()?;
                composites.entry(name(&mut lump.cursor(offset))?).or_insert((lump, offset));
                Ok(())
            })?;
        }
        let (known, textures, materials, missing) = Default::default();
        Ok(Self { wad, palette, patches, composites, known, work: 0, textures, materials, missing })
    }

    pub fn has_palette(&self) -> bool {
        !self.palette.is_empty()
    }

    /// Past the limit, every picture has counted as missing.
    pub fn check_work(&self) -> Result<()> {
        limits::check(self.work, WORK, "texels drawn")
    }

    pub fn has_texture(&self, name: &str) -> bool {
        self.composites.contains_key(name)
    }

    /// A picture that is missing or damaged is counted, and gets a stand-in.
    pub fn get(&mut self, kind: Kind, name: &str) -> Picture {
        if let Some(&picture) = self.known.get(&(kind, name.to_owned())) {
            return picture;
        }
        let drawn = match kind {
            _ if !self.has_palette() || self.work > WORK => Err(Error::new("no palette")),
            Kind::Sprite => self.sprite(name),
            Kind::Flat => self.flat(name).or_else(|_| self.composite(name)),
            Kind::Wall | Kind::Masked => self.composite(name).or_else(|_| self.flat(name)),
        };
        let (texture, foot) = drawn.unwrap_or_else(|_| {
            self.missing.add(name);
            (Texture::stand_in(name), IVec2::ZERO)
        });
        let has_gaps = matches!(kind, Kind::Masked | Kind::Sprite) && texture.texels.contains(&0);
        let picture = Picture {
            material: self.materials.len(),
            size: DVec2::new(texture.width as f64, texture.height as f64),
            foot: foot.as_dvec2(),
        };
        self.materials.push(Material {
            name: name.to_lowercase(),
            texture: Some(self.textures.len()),
            alpha: if has_gaps { Alpha::Cutout(0.5) } else { Alpha::Opaque },
            wrap: match kind {
                Kind::Sprite => [Wrap::Clamp; 2],
                Kind::Masked => [Wrap::Repeat, Wrap::Clamp],
                Kind::Wall | Kind::Flat => [Wrap::Repeat; 2],
            },
            shading: Shading::Unlit,
            ..Material::default()
        });
        self.textures.push(texture);
        self.known.insert((kind, name.to_owned()), picture);
        picture
    }

    fn flat(&self, name: &str) -> Result<(Texture, IVec2)> {
        let bytes = self.wad.flat(name).ok_or_else(|| Error::new("missing"))?.cursor(0).take(FLAT_SIDE * FLAT_SIDE)?;
        Ok((
            Texture::from_fn(&name.to_lowercase(), FLAT_SIDE, FLAT_SIDE, |x, y| {
                self.palette[usize::from(bytes[y * FLAT_SIDE + x])]
            }),
            IVec2::ZERO,
        ))
    }

    fn sprite(&mut self, name: &str) -> Result<(Texture, IVec2)> {
        let lump = self.wad.lump(name).ok_or_else(|| Error::new("missing"))?;
        let mut header = lump.cursor(0);
        let (size, foot) = (pair(&mut header)?, pair(&mut header)?);
        let mut texture = self.blank(name, size)?;
        self.draw_patch(&mut texture, lump, IVec2::ZERO)?;
        Ok((texture, foot))
    }

    fn composite(&mut self, name: &str) -> Result<(Texture, IVec2)> {
        let &(lump, offset) = self.composites.get(name).ok_or_else(|| Error::new("missing"))?;
        let Composite { size, patches } = Composite::read(lump, offset)?;
        let mut texture = self.blank(name, size)?;
        for (place, patch) in patches {
            let lump = self
                .patches
                .get(patch)
                .and_then(|name| self.wad.lump(name))
                .ok_or_else(|| Error::new("missing patch"))?;
            self.draw_patch(&mut texture, lump, place)?;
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
                        texture.texels[y as usize * texture.width + x as usize] = self.palette[usize::from(colour)];
                    }
                }
            }
        }
        Ok(())
    }
}

fn pair(cursor: &mut Cursor) -> Result<IVec2> {
    Ok(IVec2::new(cursor.i16()?.into(), cursor.i16()?.into()))
}

impl Composite {
    fn read(lump: &Lump, offset: usize) -> Result<Self> {
        // Its name and four bytes of flags come first; four unused bytes follow its size, and each patch.
        let mut cursor = lump.cursor(offset + 12);
        let (size, _, count) = (pair(&mut cursor)?, cursor.take(4)?, cursor.u16()?);
        let mut patch = || {
            let (place, patch, _) = (pair(&mut cursor)?, cursor.u16()?, cursor.take(4)?);
            Ok((place, usize::from(patch)))
        };
        Ok(Self { size, patches: (0..count).map(|_| patch()).collect::<Result<_>>()? })
    }
}
