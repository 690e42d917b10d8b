//! The actions that Boom and its heirs put on a line to change how a map looks. Each takes something from the line's
//! front sector, its *model*, to the sectors that have the line's tag.

use std::collections::HashMap;

use super::lumps::{Line, Sector, Side};

const FLOOR_LIGHT: u16 = 213;
const DEEP_WATER: u16 = 242;
const TRANSLUCENT: u16 = 260;
const CEILING_LIGHT: u16 = 261;
const SKY: u16 = 271;
const FLIPPED_SKY: u16 = 272;

/// Whether an action may move the sector behind its line.
pub fn may_move(action: u16) -> bool {
    !matches!(action, 0 | FLOOR_LIGHT | DEEP_WATER | TRANSLUCENT | CEILING_LIGHT | SKY | FLIPPED_SKY)
}

/// The tags of the sectors that some line makes a lift of.
pub fn lift_tags(lines: &[Line]) -> std::collections::HashSet<u16> {
    const LIFTS: [u16; 10] = [10, 21, 53, 62, 87, 88, 120, 121, 122, 123];
    lines.iter().filter(|line| line.tag != 0 && LIFTS.contains(&line.action)).map(|line| line.tag).collect()
}

/// With no tag, the action is for its own line. With one, it is for all the lines that have that tag.
pub fn translucent_lines(lines: &[Line]) -> Vec<bool> {
    let tags: std::collections::HashSet<u16> =
        lines.iter().filter(|line| line.action == TRANSLUCENT).map(|line| line.tag).collect();
    lines.iter().map(|line| line.action == TRANSLUCENT || line.tag != 0 && tags.contains(&line.tag)).collect()
}

pub fn transfer(lines: &[Line], sides: &[Side], sectors: &mut [Sector]) {
    // Of several lines with one tag and one action, the last counts.
    let front = |line: &Line| sides.get(usize::from(line.sides[0])).filter(|side| side.sector < sectors.len());
    let fronts: HashMap<(u16, u16), &Side> = lines
        .iter()
        .filter(|line| line.tag != 0)
        .filter_map(|line| Some(((line.tag, line.action), front(line)?)))
        .collect();
    let models = sectors.to_vec();
    for sector in sectors {
        let front = |action| fronts.get(&(sector.tag, action)).copied();
        let model = |action| front(action).map(|side| &models[side.sector]);
        let lights = [FLOOR_LIGHT, CEILING_LIGHT].map(|action| model(action).map_or(sector.light, |model| model.light));
        let sky = front(SKY).or(front(FLIPPED_SKY)).map(|side| side.upper.clone());
        // From between the model's heights, which is where a player's eyes are, the sector seems to have those.
        let heights =
            model(DEEP_WATER).filter(|model| model.floor < model.ceiling).map(|model| (model.floor, model.ceiling));
        (sector.flat_lights, sector.sky) = (lights, sky);
        (sector.floor, sector.ceiling) = heights.unwrap_or((sector.floor, sector.ceiling));
    }
}
