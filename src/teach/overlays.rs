//! Views that draw polygons' outlines, portals or splitting planes over the picture.

use std::collections::VecDeque;

use glam::{DAffine3, DVec2, DVec3};

use super::canvas::{Canvas, distinct, mix};
use crate::geometry::{Bounds, Plane, polygon};
use crate::render::Splits;
use crate::render::frame::Frame;
use crate::render::list::List;
use crate::render::view::{Outline, View};
use crate::world::level::bsp::EMPTY;

/// More planes than this only hide each other.
const PLANES: usize = 8;
/// Planes are drawn within this many metres of the eye, in a level that is larger.
const NEARBY: f64 = 12.0;

/// The first outline, and the last.
pub const WIRES: [u32; 2] = [0x18_5878, 0xd8_ffe0];

pub fn wireframe(canvas: &mut Canvas, frame: &Frame, list: &List) {
    canvas.shade([0, 0], [usize::MAX; 2], 0, 176);
    for (from_nearest, entry) in list.entries.iter().rev().enumerate().rev() {
        let colour = mix(WIRES[1], WIRES[0], (256 * from_nearest / list.entries.len()) as u32);
        outline(canvas, frame, list.outline(entry), colour);
    }
}

/// Draws an outline that is in rows of samples.
pub fn outline(canvas: &mut Canvas, frame: &Frame, points: &[DVec2], colour: u32) {
    let pixel = frame.view.lens.pixel();
    polygon::edges(points).for_each(|(from, to)| canvas.line(from / pixel, to / pixel, colour));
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
            if let Some(seen) = polygon::within(&opening.ring, culled.view.frustum(window), 0.0) {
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
        Splits::Classic => world.level.classic().split(index).map(|(plane, front)| (plane, [front, front + 1])),
        Splits::Exact => {
            world.level.bsp.nodes.get(index).map(|node| (node.plane, node.children.map(|child| child as usize)))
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
    found
        .iter()
        .enumerate()
        .rev()
        .for_each(|(number, ring)| pane(canvas, &frame.pixel_view, ring, distinct(number), 30));
}

/// A tinted polygon with a solid rim. Nothing hides it.
pub(crate) fn pane(canvas: &mut Canvas, view: &View, ring: &[DVec3], colour: u32, share: u32) {
    let mut outline = Outline::default();
    if !view.projector(&DAffine3::IDENTITY).project(ring, &mut outline).is_empty() {
        canvas.fill(&outline.points, colour, share);
        canvas.outline(&outline.points, colour);
    }
}
