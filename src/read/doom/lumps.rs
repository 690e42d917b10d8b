//! The records in a map's lumps, in Doom's format or Hexen's.

use glam::{DVec2, dvec2};

use super::wad::name;
use crate::error::Result;
use crate::read::binary::Cursor;

/// Metres in a map unit. The player is then 1.75 m tall.
pub const UNIT: f64 = 1.0 / 32.0;

/// Whether a flat stands for the sky. Doom, Hexen and Strife each have their own name.
pub fn is_sky(flat: &str) -> bool {
    matches!(flat, "F_SKY1" | "F_SKY" | "F_SKY001")
}

/// Heights are in metres.
#[derive(Clone)]
pub struct Sector {
    pub floor: f64,
    pub ceiling: f64,
    /// The floor's and the ceiling's.
    pub flats: [String; 2],
    pub light: i16,
    /// The floor's and the ceiling's, which may have been lent by another sector.
    pub flat_lights: [i16; 2],
    /// The texture of its sky, if that is not the map's.
    pub sky: Option<String>,
    /// Where things stand, which may be under water.
    pub ground: f64,
    pub tag: u16,
    /// Whether something in the game can move it.
    pub moves: bool,
    pub is_lift: bool,
}

/// One side of a line, in the plan's metres.
#[derive(Clone, Default)]
pub struct Side {
    pub ends: [DVec2; 2],
    pub sector: usize,
    /// The sector on the line's other side.
    pub behind: Option<usize>,
    /// Texels across and down.
    pub offset: DVec2,
    pub upper: String,
    pub lower: String,
    pub middle: String,
    pub upper_unpegged: bool,
    pub lower_unpegged: bool,
    /// Whether its middle texture is seen through.
    pub is_translucent: bool,
}

#[derive(Clone)]
pub struct Thing {
    pub at: DVec2,
    /// Above the floor.
    pub height: f64,
    /// Degrees, anticlockwise from east.
    pub angle: f64,
    pub kind: u16,
    /// Whether it is there for one player at middle skill.
    pub is_present: bool,
}

pub struct Line {
    pub ends: [u16; 2],
    pub flags: u16,
    /// Of Hexen's, it is only known whether there is one.
    pub action: u16,
    pub tag: u16,
    /// Its front and its back.
    pub sides: [u16; 2],
}

pub fn point(cursor: &mut Cursor) -> Result<DVec2> {
    Ok(dvec2(cursor.i16()?.into(), -f64::from(cursor.i16()?)) * UNIT)
}

fn height(cursor: &mut Cursor) -> Result<f64> {
    Ok(f64::from(cursor.i16()?) * UNIT)
}

impl Sector {
    pub const SIZE: usize = 26;

    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let (floor, ceiling) = (height(cursor)?, height(cursor)?);
        let (flats, light) = ([name(cursor)?, name(cursor)?], cursor.i16()?);
        let (_special, tag) = (cursor.u16()?, cursor.u16()?);
        let (ceiling, flat_lights) = (ceiling.max(floor), [light; 2]);
        Ok(Self {
            floor,
            ceiling,
            flats,
            light,
            flat_lights,
            sky: None,
            ground: floor,
            tag,
            moves: tag != 0,
            is_lift: false,
        })
    }

    pub fn has_sky(&self) -> bool {
        is_sky(&self.flats[1])
    }
}

impl Side {
    pub const SIZE: usize = 30;

    /// The rest comes from its line.
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let offset = dvec2(cursor.i16()?.into(), cursor.i16()?.into());
        let (upper, lower, middle) = (name(cursor)?, name(cursor)?, name(cursor)?);
        Ok(Self { offset, upper, lower, middle, sector: cursor.u16()?.into(), ..Self::default() })
    }
}

impl Line {
    pub fn read(cursor: &mut Cursor, is_hexen: bool) -> Result<Self> {
        let (ends, flags) = ([cursor.u16()?, cursor.u16()?], cursor.u16()?);
        let (action, tag) =
            if is_hexen { (u16::from(cursor.take(6)?[0] != 0), 0) } else { (cursor.u16()?, cursor.u16()?) };
        Ok(Self { ends, flags, action, tag, sides: [cursor.u16()?, cursor.u16()?] })
    }
}

impl Thing {
    pub fn read(cursor: &mut Cursor, is_hexen: bool) -> Result<Self> {
        const MIDDLE_SKILL: u16 = 2;
        const ONLY_IN_COMPANY: u16 = 16;
        const HEXEN_ALONE: u16 = 0x100;
        cursor.take(if is_hexen { 2 } else { 0 })?;
        let (at, height) = (point(cursor)?, if is_hexen { height(cursor)? } else { 0.0 });
        let (angle, kind, flags) = (cursor.i16()?.into(), cursor.u16()?, cursor.u16()?);
        let is_for_one = if is_hexen { flags & HEXEN_ALONE != 0 } else { flags & ONLY_IN_COMPANY == 0 };
        Ok(Self { at, height, angle, kind, is_present: flags & MIDDLE_SKILL != 0 && is_for_one })
    }
}
