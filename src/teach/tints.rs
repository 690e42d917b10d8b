//! Views that give each pixel a number, and tint the picture by it.

use rayon::prelude::*;

use super::canvas::{Canvas, distinct, hue, mix};
use crate::render::frame::Frame;
use crate::render::list::List;
use crate::render::visibility::{Draw, DrawList};
use crate::world::bodies::Surface;

/// What has no colour of its own.
pub const GREY: u32 = 0xb0_b0b0;
/// Overdraw beyond this is white.
const DEEPEST: usize = 10;

/// From 0 to 255.
#[inline]
pub fn brightness(pixel: u32) -> u32 {
    ((pixel >> 16 & 255) * 77 + (pixel >> 8 & 255) * 150 + (pixel & 255) * 29) >> 8
}

/// Numbers each pixel by its nearest opaque face.
pub fn number_by_face(frame: &Frame, draws: &DrawList, rows: &mut [&mut [u32]]) {
    number(
        frame,
        draws,
        rows,
        u32::MAX,
        |before, draw, surface| {
            if draw.hides { frame.bodies.number(surface) as u32 } else { before }
        },
    );
}

/// Numbers each pixel by how often it is painted.
pub fn number_by_count(frame: &Frame, draws: &DrawList, rows: &mut [&mut [u32]]) {
    number(frame, draws, rows, 0, |before, _, _| (before + 1).min(DEEPEST as u32));
}

/// Each pixel starts as `blank`, and gets the `next` number each time that its first sample is painted.
fn number(
    frame: &Frame,
    draws: &DrawList,
    rows: &mut [&mut [u32]],
    blank: u32,
    next: impl Fn(u32, &Draw, Surface) -> u32,
) {
    let grid = frame.view.lens.grid;
    rows.iter_mut().for_each(|row| row.fill(blank));
    draws.for_each_face_stamp(frame.instructions, |draw, surface, stamp| {
        for (x, row) in stamp.samples().filter(|(_, row)| row & (grid.samples - 1) == 0) {
            let number = &mut rows[grid.pixel_row(row)][x];
            *number = next(*number, draw, surface);
        }
    });
}

/// Keeps a little of the picture's shading under each number's colour.
pub fn apply(canvas: &mut Canvas, numbers: &[u32], colours: &[u32]) {
    canvas.pixels.par_chunks_mut(1 << 14).zip(numbers.par_chunks(1 << 14)).for_each(|(pixels, numbers)| {
        for (pixel, &number) in pixels.iter_mut().zip(numbers) {
            *pixel = mix(0, colours.get(number as usize).copied().unwrap_or(GREY), (104 + brightness(*pixel)).min(256));
        }
    });
}

/// Black for none, then from blue for once to red, and white.
pub fn by_count() -> Vec<u32> {
    let heat = (0..DEEPEST - 1).map(|step| hue(0.64 * (1.0 - step as f64 / (DEEPEST - 2) as f64)));
    [0].into_iter().chain(heat).chain([0xff_ffff]).collect()
}

/// From red for the last polygon painted, at 0, to blue for the first, at 1.
pub fn of_order(share: f64) -> u32 {
    hue(0.68 * share)
}

/// Spreads the colours over the faces that show, so that hidden ones use up none.
pub fn by_order(frame: &Frame, list: &List, ids: &[u32]) -> Vec<u32> {
    let ordered = || list.entries.iter().rev().map(|entry| frame.bodies.number(entry.surface));
    let mut shows = vec![false; ordered().max().map_or(0, |last| last + 1)];
    ids.chunk_by(|a, b| a == b).for_each(|run| _ = shows.get_mut(run[0] as usize).map(|shows| *shows = true));
    let near_to_far: Vec<usize> = ordered().filter(|&id| std::mem::take(&mut shows[id])).collect();
    let mut colours = vec![GREY; shows.len()];
    for (place, &id) in near_to_far.iter().enumerate() {
        colours[id] = of_order(place as f64 / near_to_far.len() as f64);
    }
    colours
}

/// A face that several sectors show takes after its own, or else after the one nearest the eye.
pub fn by_sector(frame: &Frame) -> Vec<u32> {
    let level = &frame.world.level;
    let mut colours = vec![GREY; level.faces.len()];
    if let Some(sectors) = frame.sectors {
        for (room, _) in frame.windows.rooms().collect::<Vec<_>>().into_iter().rev() {
            sectors.rooms[room]
                .units
                .iter()
                .for_each(|&unit| colours[sectors.faces_of(unit as usize, &level.groups)].fill(distinct(room)));
        }
    }
    for (room, group) in
        level.groups.iter().enumerate().take(level.named_sectors.as_ref().map_or(0, |named| named.rooms.len()))
    {
        colours[group.faces.clone()].fill(distinct(room));
    }
    colours
}
