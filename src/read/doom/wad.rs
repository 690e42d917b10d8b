//! The WAD container: a directory of named lumps.

use std::collections::HashMap;
use std::path::Path;

use crate::error::{Error, Result, bail};
use crate::limits;
use crate::read::binary::Cursor;

/// A named part of a WAD file.
#[derive(Clone)]
pub struct Lump<'a> {
    /// In upper case.
    pub name: String,
    pub file: &'a Path,
    /// The file up to the lump's end, so that a cursor's offsets are the file's.
    until: &'a [u8],
    start: usize,
}

impl<'a> Lump<'a> {
    pub fn bytes(&self) -> &'a [u8] {
        &self.until[self.start..]
    }

    pub fn cursor(&self, offset: usize) -> Cursor<'a> {
        Cursor::new(self.until, self.start + offset)
    }

    /// Reads each whole record of a fixed size.
    pub fn records<T>(&self, size: usize, read: impl Fn(&mut Cursor<'a>) -> Result<T>) -> Result<Vec<T>> {
        let count = self.bytes().len() / size;
        limits::check(count, limits::LUMPS, "records in one lump").map_err(|error| error.at_offset(self.start))?;
        (0..count).map(|record| read(&mut self.cursor(record * size))).collect()
    }
}

/// Reads a name of eight bytes. Doom ignores letter case.
pub fn name(cursor: &mut Cursor) -> Result<String> {
    Ok(String::from_utf8_lossy(cursor.name(8)?).trim_end().to_ascii_uppercase())
}

/// One file, or a game and add-ons over it.
#[derive(Default)]
pub struct Wad<'a> {
    pub lumps: Vec<Lump<'a>>,
    /// The last lump of each name, in each space.
    by_name: HashMap<(String, Space), usize>,
}

/// Flats and whole textures lie between markers, and have names of their own, which may repeat those of others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Plain,
    Flats,
    Textures,
}

impl<'a> Wad<'a> {
    /// Adds a file, whose lumps replace earlier ones.
    pub fn add(&mut self, bytes: &'a [u8], file: &'a Path) -> Result<()> {
        self.add_lumps(bytes, file).map_err(|error| error.in_file(file))
    }

    fn add_lumps(&mut self, bytes: &'a [u8], file: &'a Path) -> Result<()> {
        let mut header = Cursor::new(bytes, 0);
        match header.take(4)? {
            b"IWAD" | b"PWAD" => {}
            b"WAD2" | b"WAD3" => bail!("this is a Quake or Half-Life texture WAD, which holds no maps"),
            _ => return Err(header.fault(4, "not a Doom WAD: it does not start with IWAD or PWAD")),
        }
        let (count, mut directory) = (header.size()?, Cursor::new(bytes, header.size()?));
        limits::check(count, limits::LUMPS, "lumps")?;
        let mut space = Space::Plain;
        for _ in 0..count {
            let (start, size, name) = (directory.i32()?, directory.size()?, name(&mut directory)?);
            // A marker has no size, and its offset may be anything.
            let start = if size == 0 { 0 } else { start as u32 as usize };
            let past_end =
                || Error::new(format!("lump {name} runs past the end of the file")).at_offset(directory.offset - 16);
            let until = bytes.get(..start.saturating_add(size)).ok_or_else(past_end)?;
            space = match name.as_str() {
                "F_START" | "FF_START" => Space::Flats,
                "TX_START" => Space::Textures,
                "F_END" | "FF_END" | "TX_END" => Space::Plain,
                _ => space,
            };
            self.by_name.insert((name.clone(), space), self.lumps.len());
            self.lumps.push(Lump { name, file, until, start });
        }
        Ok(())
    }

    pub fn lump(&self, name: &str) -> Option<&Lump<'a>> {
        self.in_space(Space::Plain, name)
    }

    pub fn in_space(&self, space: Space, name: &str) -> Option<&Lump<'a>> {
        self.by_name.get(&(name.to_owned(), space)).map(|&index| &self.lumps[index])
    }

    /// The index of each map's marker among the lumps from `first` on.
    pub fn maps(&self, first: usize) -> Vec<usize> {
        (first + 1..self.lumps.len())
            .filter(|&next| matches!(self.lumps[next].name.as_str(), "THINGS" | "TEXTMAP"))
            .map(|next| next - 1)
            .collect()
    }
}
