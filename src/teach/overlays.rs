//! Views that draw polygons' outlines, portals or splitting planes over the picture.

use std::collections::VecDeque;

use glam::DVec3;

use super::canvas::{Canvas, distinct, mix};
use crate::geometry::{Bounds, Plane, polygon};
use crate::render::Splits;
use crate::render::frame::Frame;
use crate::render::order::List;
use crate::render::view::{Outline, View};
use crate::world::tree::EMPTY;

/// More planes than this only hide each other.
const PLANES: usize = 8;
/// Planes are drawn within this many metres of the eye, in a level that is larger.
const NEARBY: f64 = 12.0;

pub fn wireframe(canvas: &mut Canvas, list: &List) {
    canvas.shade([0, 0], [usize::MAX; 2], 0, 176);
    for (place, entry) in list.entries.iter().enumerate().rev() {
        canvas.outline(list.outline(entry), mix(0xd8_ffe0, 0x18_5878, (256 * place / list.entries.len()) as u32));
    }
}

/// The part of each portal that `culled` looked through, as `view` sees it, in the colour of the sector behind it.
pub fn portals(canvas: &mut Canvas, view: &View, culled: &Frame) {
    let Some(sectors) = culled.sectors else { return };

    for (room, window) in culled.windows.rooms().collect::<Vec<_>>().into_iter().rev() {
        for opening in sectors.rooms[room]
            .openings
            .iter()
            .filter(|opening| opening.two_way || opening.plane.distance(culled.view.eye) > 0.0)
        {
            if let Some(seen) = polygon::within(&opening.ring, culled.view.sides(window), 0.0) {
                pane(canvas, view, &seen, distinct(opening.to as usize), 20);
            }
        }
    }
}

/// The planes nearest the root that pass near the eye, each within the cell that it divides.
pub fn planes(canvas: &mut Canvas, frame: &Frame) {
    let (world, eye) = (frame.world, frame.view.eye);
    // Each node is a plane and its two children.
    let node = |index: usize| match frame.settings.splits {
        Splits::Off => None,
        Splits::Classic => world.classic().split(index).map(|(plane, front)| (plane, [front, front + 1])),
        Splits::Exact => {
            world.level().tree.nodes.get(index).map(|node| (node.plane, node.children.map(|child| child as usize)))
        }
    };
    let whole = world.bounds().padded(0.02 * world.bounds().diagonal());
    let region = if whole.contains(eye) { whole.intersection(Bounds::around([eye]).padded(NEARBY)) } else { whole };
    let (mut waiting, mut found): (VecDeque<(usize, Vec<Plane>)>, Vec<_>) = ([(0, Vec::new())].into(), Vec::new());
    while let Some((index, cell)) = waiting.pop_front().filter(|_| found.len() < PLANES) {
        let Some((plane, children)) = node(index) else { continue };
        found.extend(
            polygon::section(&plane, &region, 0.0).and_then(|ring| polygon::within(&ring, cell.iter().copied(), 0.0)),
        );
        for (child, side) in children.into_iter().zip([plane, plane.flipped()]) {
            if child != EMPTY as usize && region.distances(&side).1 > 0.0 {
                waiting.push_back((child, [&cell[..], &[side]].concat()));
            }
        }
    }
    found.iter().enumerate().rev().for_each(|(number, ring)| pane(canvas, &frame.view, ring, distinct(number), 30));
}

/// A tinted polygon with a solid rim. Nothing hides it.
fn pane(canvas: &mut Canvas, view: &View, ring: &[DVec3], colour: u32, share: u32) {
    let mut outline = Outline::default();
    if !view.projector().project(ring, &mut outline).is_empty() {
        canvas.fill(&outline.points, colour, share);
        canvas.outline(&outline.points, colour);
    }
}
