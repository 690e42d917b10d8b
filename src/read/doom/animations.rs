//! Flats and wall textures that take turns: water, slime, fire and the like.

use super::art::{Art, Kind};
use super::wad::{Wad, name};
use crate::error::Result;
use crate::read::binary::Cursor;
use crate::scene::Cycle;

/// The first and the last frame of each of Doom's own. All between them in the WAD's lists are frames too.
const FLATS: &str = "NUKAGE1 NUKAGE3 FWATER1 FWATER4 SWATER1 SWATER4 LAVA1 LAVA4 BLOOD1 BLOOD3 RROCK05 RROCK08 \
    SLIME01 SLIME04 SLIME05 SLIME08 SLIME09 SLIME12";
const WALLS: &str = "BLODGR1 BLODGR4 SLADRIP1 SLADRIP3 BLODRIP1 BLODRIP4 FIREWALA FIREWALL GSTFONT1 GSTFONT3 \
    FIRELAV3 FIRELAVA FIREMAG1 FIREMAG3 FIREBLU1 FIREBLU2 ROCKRED1 ROCKRED3 BFALL1 BFALL4 SFALL1 SFALL4 \
    WFALL1 WFALL4 DBRAIN1 DBRAIN4";
/// The game's clock ticks 35 times a second, and a frame usually lasts eight ticks.
const TICKS_A_SECOND: f64 = 35.0;
const USUAL_TICKS: i32 = 8;
/// More frames than this mean that the two ends do not belong together. It also bounds the animations that are read.
const MOST: usize = 256;

struct Animation {
    is_flat: bool,
    first: String,
    last: String,
    ticks: i32,
}

/// Gives each picture in use its cycle. One that is a later frame starts from there.
pub fn add(wad: &Wad, art: &mut Art) {
    for Animation { is_flat, first, last, ticks } in listed(wad) {
        let frames = art.between(is_flat, &first, &last);
        let kinds = if is_flat { &[Kind::Flat][..] } else { &[Kind::Wall, Kind::Masked, Kind::Translucent] };
        for &kind in kinds.iter().filter(|_| (2..=MOST).contains(&frames.len())) {
            let used: Vec<_> =
                (0..).zip(&frames).filter_map(|(start, frame)| Some((start, art.used(kind, frame)?))).collect();
            for (start, material) in used {
                let mut materials: Vec<_> = frames.iter().map(|frame| art.get(kind, frame).material).collect();
                materials.rotate_left(start);
                art.materials[material].cycle =
                    Some(Cycle { materials, step: f64::from(ticks.max(1)) / TICKS_A_SECOND });
            }
        }
    }
}

/// Boom's lump `ANIMATED` replaces the game's own list.
fn listed(wad: &Wad) -> Vec<Animation> {
    const RECORD: usize = 23;
    if let Some(lump) = wad.lump("ANIMATED") {
        let records = (0..MOST.min(lump.bytes().len() / RECORD)).map(|record| read(&mut lump.cursor(record * RECORD)));
        return records.map_while(|record| record.ok().flatten()).collect();
    }
    let pairs = |names: &str, is_flat| {
        let names: Vec<&str> = names.split_whitespace().collect();
        let pair = |pair: &[&str]| Animation {
            is_flat,
            first: pair[0].to_owned(),
            last: pair[1].to_owned(),
            ticks: USUAL_TICKS,
        };
        names.chunks(2).map(pair).collect::<Vec<_>>()
    };
    pairs(FLATS, true).into_iter().chain(pairs(WALLS, false)).collect()
}

/// `None` at the end of the list.
fn read(cursor: &mut Cursor) -> Result<Option<Animation>> {
    let kind = cursor.take(1)?[0];
    // Each name has a ninth byte, to end it.
    let (last, _, first, _) = (name(cursor)?, cursor.take(1)?, name(cursor)?, cursor.take(1)?);
    Ok((kind != u8::MAX).then_some(Animation { is_flat: kind & 1 == 0, first, last, ticks: cursor.i32()? }))
}
