//! The records of one map, in Doom's format or Hexen's. Nodes are never read: floors are built from the lines.

use glam::{DVec2, dvec2};

use super::wad::{Lump, name};
use crate::error::{Error, Result, bail};
use crate::read::binary::Cursor;

/// Metres in a map unit. The player is then 1.75 m tall.
pub const UNIT: f64 = 1.0 / 32.0;
pub const SKY: &str = "F_SKY1";

const MAP_LUMPS: [&str; 12] = [
    "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT", "BLOCKMAP",
    "BEHAVIOR", "SCRIPTS",
];
const UPPER_UNPEGGED: u16 = 8;
const LOWER_UNPEGGED: u16 = 16;

/// Heights are in metres.
#[derive(Clone)]
pub struct Sector {
    pub floor: f64,
    pub ceiling: f64,
    /// The floor's and the ceiling's.
    pub flats: [String; 2],
    pub light: i16,
    /// Whether something in the game can move it.
    pub moves: bool,
}

/// One side of a line, in the plan's metres.
#[derive(Clone)]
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
}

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

pub struct Map {
    pub sectors: Vec<Sector>,
    pub sides: Vec<Side>,
    pub things: Vec<Thing>,
    /// Lines that name a vertex, a side or a sector that does not exist.
    pub broken: usize,
}

fn point(cursor: &mut Cursor) -> Result<DVec2> {
    Ok(dvec2(cursor.i16()?.into(), -f64::from(cursor.i16()?)) * UNIT)
}

fn height(cursor: &mut Cursor) -> Result<f64> {
    Ok(f64::from(cursor.i16()?) * UNIT)
}

impl Map {
    /// `lumps` starts at the map's marker.
    pub fn read(lumps: &[Lump]) -> Result<Self> {
        let (marker, rest) = (&lumps[0].name, &lumps[1..]);
        let has = |wanted: &str| rest.iter().take(14).any(|lump| lump.name == wanted);
        if rest[0].name == "TEXTMAP" {
            bail!("{marker} is in the text format UDMF; only Doom-format and Hexen-format maps can be read");
        } else if has("LEAFS") {
            bail!("{marker} is a Doom 64 or PlayStation map; only Doom-format and Hexen-format maps can be read");
        }
        let own = &rest[..rest.iter().take_while(|lump| MAP_LUMPS.contains(&lump.name.as_str())).count()];
        let lump = |wanted: &str| {
            own.iter().find(|lump| lump.name == wanted).ok_or_else(|| Error::new(format!("{marker} has no {wanted}")))
        };
        let is_hexen = lump("BEHAVIOR").is_ok();

        let mut sectors = lump("SECTORS")?.records(26, |cursor| {
            let (floor, ceiling, flats, light) =
                (height(cursor)?, height(cursor)?, [name(cursor)?, name(cursor)?], cursor.i16()?);
            let (_special, tag) = (cursor.u16()?, cursor.u16()?);
            Ok(Sector { floor, ceiling: ceiling.max(floor), flats, light, moves: tag != 0 })
        })?;
        let vertices = lump("VERTEXES")?.records(4, point)?;
        let faces = lump("SIDEDEFS")?.records(30, |cursor| {
            let offset = dvec2(cursor.i16()?.into(), cursor.i16()?.into());
            let (upper, lower, middle, sector) = (name(cursor)?, name(cursor)?, name(cursor)?, cursor.u16()?.into());
            Ok(Side {
                ends: [DVec2::ZERO; 2],
                sector,
                behind: None,
                offset,
                upper,
                lower,
                middle,
                upper_unpegged: false,
                lower_unpegged: false,
            })
        })?;
        let lines = lump("LINEDEFS")?.records(if is_hexen { 16 } else { 14 }, |cursor| {
            let (ends, flags) = ([cursor.u16()?, cursor.u16()?], cursor.u16()?);
            let action = cursor.take(if is_hexen { 6 } else { 4 })?;
            Ok((ends, flags, action[0] != 0, [cursor.u16()?, cursor.u16()?]))
        })?;

        let (mut sides, mut broken) = (Vec::new(), 0);
        for (ends, flags, acts, numbers) in lines {
            let [front, back] = numbers.map(|number| {
                faces.get(usize::from(number)).filter(|face| number != u16::MAX && face.sector < sectors.len())
            });
            let [Some(&from), Some(&to)] = ends.map(|end| vertices.get(usize::from(end))) else {
                broken += 1;
                continue;
            };
            broken += usize::from(front.is_none());
            back.filter(|_| acts).inspect(|back| sectors[back.sector].moves = true);
            for (face, other, ends) in [(front, back, [from, to]), (back, front, [to, from])] {
                let (upper_unpegged, lower_unpegged) = (flags & UPPER_UNPEGGED != 0, flags & LOWER_UNPEGGED != 0);
                let behind = other.map(|other| other.sector);
                sides.extend(face.filter(|_| from != to).map(|face| Side {
                    ends,
                    behind,
                    upper_unpegged,
                    lower_unpegged,
                    ..face.clone()
                }));
            }
        }
        let things = lump("THINGS")?.records(if is_hexen { 20 } else { 10 }, |cursor| {
            cursor.take(if is_hexen { 2 } else { 0 })?;
            let (at, height) = (point(cursor)?, if is_hexen { height(cursor)? } else { 0.0 });
            let (angle, kind, flags) = (cursor.i16()?.into(), cursor.u16()?, cursor.u16()?);
            Ok(Thing {
                at,
                height,
                angle,
                kind,
                is_present: flags & 2 != 0 && if is_hexen { flags & 0x100 != 0 } else { flags & 16 == 0 },
            })
        })?;
        Ok(Self { sectors, sides, things, broken })
    }

    /// Opens each shut sector that the game can move: by its ceiling as a door does, or else by its floor.
    pub fn open_doors(&mut self) {
        const LINTEL: f64 = 4.0 * UNIT;
        let mut around = vec![Vec::new(); self.sectors.len()];
        self.sides.iter().for_each(|side| around[side.sector].extend(side.behind));
        // A door behind a door opens once the first has.
        for _ in 0..4 {
            for (index, around) in around.iter().enumerate() {
                let open =
                    || around.iter().map(|&other| &self.sectors[other]).filter(|other| other.floor < other.ceiling);
                let Sector { floor, ceiling, moves, .. } = self.sectors[index];
                let lintel =
                    open().map(|other| other.ceiling - LINTEL).filter(|&lintel| lintel > floor).min_by(f64::total_cmp);
                let sill = open().map(|other| other.floor).filter(|&sill| sill < floor).max_by(f64::total_cmp);
                match (lintel, sill) {
                    _ if !moves || floor < ceiling => {}
                    (Some(lintel), _) => self.sectors[index].ceiling = lintel,
                    (None, sill) => self.sectors[index].floor = sill.unwrap_or(floor),
                }
            }
        }
    }

    /// For each sector, the height to build up to. Doom draws no wall between two skies, so sectors that share one
    /// all reach to the highest of them.
    pub fn tops(&self) -> Vec<f64> {
        let has_sky = |sector: usize| self.sectors[sector].flats[1] == SKY;
        let mut around = vec![Vec::new(); self.sectors.len()];
        for side in self.sides.iter().filter(|side| has_sky(side.sector)) {
            around[side.sector].extend(side.behind.filter(|&behind| has_sky(behind)));
        }
        let mut tops: Vec<f64> = self.sectors.iter().map(|sector| sector.ceiling).collect();
        let mut waiting: Vec<usize> = (0..tops.len()).collect();
        waiting.sort_by(|&a, &b| tops[a].total_cmp(&tops[b]));
        while let Some(sector) = waiting.pop() {
            for &other in &around[sector] {
                if tops[other] < tops[sector] {
                    tops[other] = tops[sector];
                    waiting.push(other);
                }
            }
        }
        tops
    }
}
