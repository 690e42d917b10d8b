//! One map, put together from its lumps. Nodes are never read: floors are built from the lines.

use super::actions;
use super::lumps::{Line, Sector, Side, Thing, UNIT, point};
use super::wad::Lump;
use crate::error::{Error, Result, bail};
use crate::read::plan::Storey;

const MAP_LUMPS: [&str; 12] = [
    "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT", "BLOCKMAP",
    "BEHAVIOR", "SCRIPTS",
];
const UPPER_UNPEGGED: u16 = 8;
const LOWER_UNPEGGED: u16 = 16;

#[derive(Clone)]
pub struct Map {
    pub sectors: Vec<Sector>,
    pub sides: Vec<Side>,
    pub things: Vec<Thing>,
    /// Lines that name a vertex, a side or a sector that does not exist.
    pub broken: usize,
}

impl Map {
    /// `lumps` starts at the map's marker.
    pub fn read(lumps: &[Lump]) -> Result<Self> {
        let (marker, rest) = (&lumps[0].name, &lumps[1..]);
        let has = |wanted: &str| rest.iter().take(14).any(|lump| lump.name == wanted);
        if rest[0].name == "TEXTMAP" {
            bail!(Unsupported: "{marker} is in the text format UDMF; only Doom-format and Hexen-format maps can be read");
        } else if has("LEAFS") {
            bail!(Unsupported: "{marker} is a Doom 64 or PlayStation map; only Doom-format and Hexen-format maps can be read");
        }
        let own = &rest[..rest.iter().take_while(|lump| MAP_LUMPS.contains(&lump.name.as_str())).count()];
        let lump = |wanted: &str| {
            own.iter().find(|lump| lump.name == wanted).ok_or_else(|| Error::new(format!("{marker} has no {wanted}")))
        };
        let is_hexen = lump("BEHAVIOR").is_ok();

        let mut sectors = lump("SECTORS")?.records(Sector::SIZE, Sector::read)?;
        let vertices = lump("VERTEXES")?.records(4, point)?;
        let faces = lump("SIDEDEFS")?.records(Side::SIZE, Side::read)?;
        let lines = lump("LINEDEFS")?.records(if is_hexen { 16 } else { 14 }, |cursor| Line::read(cursor, is_hexen))?;
        let things = lump("THINGS")?.records(if is_hexen { 20 } else { 10 }, |cursor| Thing::read(cursor, is_hexen))?;
        actions::transfer(&lines, &faces, &mut sectors);

        let (mut sides, mut broken) = (Vec::new(), 0);
        for (line, is_translucent) in lines.iter().zip(actions::translucent_lines(&lines)) {
            let [front, back] = line.sides.map(|number| {
                faces.get(usize::from(number)).filter(|face| number != u16::MAX && face.sector < sectors.len())
            });
            let [Some(&from), Some(&to)] = line.ends.map(|end| vertices.get(usize::from(end))) else {
                broken += 1;
                continue;
            };
            broken += usize::from(front.is_none());
            if let Some(back) = back {
                sectors[back.sector].moves |= actions::may_move(line.action);
            }
            for (face, other, ends) in [(front, back, [from, to]), (back, front, [to, from])] {
                sides.extend(face.filter(|_| from != to).map(|face| Side {
                    ends,
                    behind: other.map(|other| other.sector),
                    upper_unpegged: line.flags & UPPER_UNPEGGED != 0,
                    lower_unpegged: line.flags & LOWER_UNPEGGED != 0,
                    is_translucent,
                    ..face.clone()
                }));
            }
        }
        let lifts = actions::lift_tags(&lines);
        sectors.iter_mut().for_each(|sector| sector.is_lift = lifts.contains(&sector.tag));
        Ok(Self { sectors, sides, things, broken })
    }

    /// The same map with every door open and every lift down.
    pub fn opened(&self) -> Self {
        let mut around = vec![Vec::new(); self.sectors.len()];
        self.sides.iter().for_each(|side| around[side.sector].extend(side.behind));
        let mut opened = self.clone();
        opened.open_doors(&around);
        for (index, lift) in self.sectors.iter().enumerate().filter(|(_, own)| own.is_lift && own.floor < own.ceiling) {
            let floors = around[index].iter().map(|&other| self.sectors[other].floor);
            opened.sectors[index].floor = floors.fold(lift.floor, f64::min);
        }
        opened
    }

    /// Opens each shut sector that the game can move: by its ceiling as a door does, or else by its floor.
    fn open_doors(&mut self, around: &[Vec<usize>]) {
        const LINTEL: f64 = 4.0 * UNIT;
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
                    (None, sill) => {
                        (self.sectors[index].floor, self.sectors[index].ground) =
                            (sill.unwrap_or(floor), sill.unwrap_or(floor))
                    }
                }
            }
        }
    }

    pub fn storeys(&self) -> Vec<Storey> {
        self.sectors.iter().zip(self.tops()).map(|(sector, ceiling)| Storey { floor: sector.floor, ceiling }).collect()
    }

    /// For each sector, the height to build up to. Doom draws no wall between two skies, so sectors that share one
    /// all reach to the highest of them.
    fn tops(&self) -> Vec<f64> {
        let has_sky = |sector: usize| self.sectors[sector].has_sky();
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
