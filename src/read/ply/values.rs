//! The numbers of a PLY file, a row at a time.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use super::header::{Element, Format, Header, Kind};
use crate::error::{Error, Result};
use crate::limits;
use crate::read::binary::Cursor;
use crate::read::text::{self, Words};

pub enum Values<'a> {
    Text(Words<'a>),
    Binary(Cursor<'a>, Format),
}

/// One element's numbers.
#[derive(Default)]
pub struct Row {
    numbers: Vec<f64>,
    /// Where each property's end.
    ends: Vec<usize>,
}

impl Row {
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.numbers[property.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[property]]
    }

    /// Zero if there is no such property, or it is not finite.
    #[inline]
    pub fn get(&self, property: Option<usize>) -> f64 {
        property
            .and_then(|property| self.list(property).first().copied())
            .filter(|number| number.is_finite())
            .unwrap_or(0.0)
    }
}

impl<'a> Values<'a> {
    pub fn new(bytes: &'a [u8], header: &Header) -> Self {
        match header.format {
            Format::Text => Self::Text(Words::new(&bytes[header.length..], header.lines)),
            format => Self::Binary(Cursor::new(bytes, header.length), format),
        }
    }

    /// Gives an error the place that has been reached.
    pub fn here(&self, error: Error) -> Error {
        match self {
            Self::Text(words) => error.at_line(words.number),
            Self::Binary(cursor, _) => error.at_offset(cursor.offset),
        }
    }

    #[inline]
    pub fn read(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        row.numbers.clear();
        row.ends.clear();
        for property in &element.properties {
            let length = property.length.map_or(Ok(1.0), |kind| self.number(kind))? as usize;
            limits::check(length, 3 * limits::TRIANGLES, "numbers in one list")?;
            for _ in 0..length {
                row.numbers.push(self.number(property.kind)?);
            }
            row.ends.push(row.numbers.len());
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, kind: Kind) -> Result<f64> {
        match self {
            // Scanners write "nan" where they saw nothing.
            Self::Text(words) => {
                let word = words.next().ok_or_else(|| Error::new("the file ends too early"))?;
                fast_float2::parse(word).or_else(|_| text::number_in(word))
            }
            Self::Binary(cursor, Format::BigEndian) => Ok(decode::<BigEndian>(kind, cursor.take(kind.size())?)),
            Self::Binary(cursor, _) => Ok(decode::<LittleEndian>(kind, cursor.take(kind.size())?)),
        }
    }
}

#[inline]
fn decode<Order: ByteOrder>(kind: Kind, bytes: &[u8]) -> f64 {
    match kind {
        Kind::I8 => bytes[0].cast_signed().into(),
        Kind::U8 => bytes[0].into(),
        Kind::I16 => Order::read_i16(bytes).into(),
        Kind::U16 => Order::read_u16(bytes).into(),
        Kind::I32 => Order::read_i32(bytes).into(),
        Kind::U32 => Order::read_u32(bytes).into(),
        Kind::F32 => Order::read_f32(bytes).into(),
        Kind::F64 => Order::read_f64(bytes),
    }
}
