//! Little-endian records, with the offset in every error.

use byteorder::{ByteOrder, LittleEndian};

use crate::error::{Error, Result};
use crate::limits::check_number;

pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, offset }
    }

    pub fn left(&self) -> usize {
        self.bytes.len().saturating_sub(self.offset)
    }

    /// An error about the last `length` bytes that were read.
    pub fn fault(&self, length: usize, message: impl std::fmt::Display) -> Error {
        Error::new(message).at_offset(self.offset - length)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.offset..).and_then(|rest| rest.get(..length));
        let taken = taken.ok_or_else(|| self.fault(0, "the file ends too early"))?;
        self.offset += length;
        Ok(taken)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.take(2).map(LittleEndian::read_u16)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.take(2).map(LittleEndian::read_i16)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.take(4).map(LittleEndian::read_i32)
    }

    /// A count or an offset, stored as an `i32`.
    pub fn size(&mut self) -> Result<usize> {
        let size = self.i32()?;
        usize::try_from(size).map_err(|_| self.fault(4, format!("a count or offset of {size} is impossible")))
    }

    /// Finite `f32`s.
    pub fn floats<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut floats = [0.0; N];
        for float in &mut floats {
            let read = self.take(4).map(LittleEndian::read_f32)?;
            *float = check_number(read.into()).map_err(|error| error.at_offset(self.offset - 4))?;
        }
        Ok(floats)
    }

    /// A field of fixed length, up to its first zero.
    pub fn name(&mut self, length: usize) -> Result<&'a [u8]> {
        Ok(self.take(length)?.split(|&byte| byte == 0).next().unwrap_or_default())
    }
}
