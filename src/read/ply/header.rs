//! The header of a PLY file, which lists its elements and their properties.

use crate::error::{Error, Result, bail, excerpt};
use crate::limits;
use crate::read::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

pub struct Property {
    /// In lower case.
    pub name: String,
    pub kind: Kind,
    /// For a list, the kind of its length.
    pub length: Option<Kind>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// The images that its comments name.
    pub textures: Vec<String>,
    /// Its length, in lines and in bytes.
    pub lines: usize,
    pub length: usize,
}

impl Kind {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => bail!("{:?} is not a type of number", excerpt(name)),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut header = Self { format: Format::Text, elements: Vec::new(), textures: Vec::new(), lines: 0, length: 0 };
        let (mut rest, mut has_begun) = (bytes, false);
        while !rest.is_empty() {
            let (before, line) = (rest, text::take_line(&mut rest));
            header.lines += 1;
            let is_end =
                header.add(&text::from_bytes(line), &mut has_begun).map_err(|error| error.at_line(header.lines))?;
            if is_end {
                // Binary data may itself start with a line feed, which must not be taken for part of a line's end.
                let has_bare_returns = before.get(line.len()) == Some(&b'\r') && !bytes.starts_with(b"ply\r\n");
                header.length = bytes.len() - if has_bare_returns { before.len() - line.len() - 1 } else { rest.len() };
                return Ok(header);
            }
        }
        bail!("its header has no end_header")
    }

    /// Returns whether the line is the last.
    fn add(&mut self, line: &str, has_begun: &mut bool) -> Result<bool> {
        limits::check(self.lines, limits::PLY_HEADER, "lines of header")?;
        let lower = line.to_lowercase();
        match lower.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            ["ply"] => *has_begun = true,
            _ if !*has_begun => bail!("not a PLY file: it does not start with \"ply\""),
            ["end_header"] => return Ok(true),
            ["format", "ascii", ..] => self.format = Format::Text,
            ["format", "binary_little_endian", ..] => self.format = Format::LittleEndian,
            ["format", "binary_big_endian", ..] => self.format = Format::BigEndian,
            ["comment", "texturefile", _, ..] => {
                self.textures.push(text::first_word(text::first_word(line).1).1.to_owned())
            }
            ["element", name, count] => {
                let count = count.parse().map_err(|_| Error::new(format!("{:?} is not a count", excerpt(count))))?;
                limits::check(count, limits::VERTICES, "elements of one kind")?;
                self.elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
            }
            ["property", "list", length, kind, name] => self.add_property(name, kind, Some(Kind::named(length)?))?,
            ["property", kind, name] => self.add_property(name, kind, None)?,
            ["format" | "element" | "property", ..] => bail!("{:?} is not a line of a PLY header", excerpt(line)),
            // Comments, and the remarks that some tools leave without saying so.
            _ => {}
        }
        Ok(false)
    }

    fn add_property(&mut self, name: &str, kind: &str, length: Option<Kind>) -> Result<()> {
        let Some(element) = self.elements.last_mut() else { bail!("a property comes before any element") };
        element.properties.push(Property { name: name.to_owned(), kind: Kind::named(kind)?, length });
        Ok(())
    }
}

impl Element {
    /// The index of the first of these properties that it has.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|&name| self.properties.iter().position(|property| property.name == name))
    }
}
