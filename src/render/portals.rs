//! Follows portals outwards from the eye's sector, and gives each sector the part of the screen where it can show.
//!
//! Each portal narrows the window. A sector that is reached again through another portal has its window grown, and is
//! visited again, so that what shows only through the second is not lost. Windows only grow, so loops end.
//!
//! This is the recursion of [`textbook`](super::textbook), with a rectangle for a frustum and a queue for the stack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use glam::DAffine3;

use super::rect::Rect;
use super::scan::Scanner;
use super::view::{Outline, Projector, View};
use crate::geometry::{Bounds, polygon};
use crate::world::bodies::Bodies;
use crate::world::level::sectors::{Opening, Sectors};

/// In open country, portals are many and hide little. Once a frame has tried this many, and one for every two faces,
/// drawing everything is quicker.
const PATIENCE: usize = 50_000;
/// Scanning this many rows of a sliver takes as long as trying a portal.
const ROWS_A_TRY: usize = 32;

/// A window for each numbered thing, and a list of those that have one.
#[derive(Default)]
struct Reached {
    windows: Vec<Rect>,
    list: Vec<u32>,
}

impl Reached {
    /// Costs what the last frame saw, not what the level holds.
    fn reset(&mut self, count: usize) {
        self.list.drain(..).for_each(|index| self.windows[index as usize] = Rect::EMPTY);
        self.windows.resize(count, Rect::EMPTY);
    }

    /// Returns whether the window grew.
    #[inline(always)]
    fn grow(&mut self, index: u32, by: Rect) -> bool {
        let window = &mut self.windows[index as usize];
        let before = std::mem::replace(window, window.union(by));
        if before == Rect::EMPTY {
            self.list.push(index);
        }
        before != *window
    }
}

/// What the portals leave to be drawn.
#[derive(Default)]
pub struct Windows {
    rooms: Reached,
    units: Reached,
    /// Where anything at all may show: through a leak, or everywhere if nothing is culled.
    pub anything: Rect,
    /// A box around all that can be seen, unless `anything` says otherwise.
    pub region: Bounds,
    /// Nearest first, so that most sectors have their whole window by the time they are visited.
    waiting: BinaryHeap<Reverse<(u32, u32)>>,
    is_waiting: Vec<bool>,
    tried: usize,
    start: Vec<u32>,
    outline: Outline,
    scanner: Scanner,
}

impl Windows {
    /// Without sectors, with the eye in none of them, or past [`PATIENCE`], everything is drawn.
    #[simd]
    pub fn find<S: Simd>(&mut self, simd: S, bodies: &Bodies, sectors: Option<&Sectors>, view: &View) {
        let (level, faces) = (&bodies.world.level, &bodies.world.level.faces);
        self.rooms.reset(sectors.map_or(0, |sectors| sectors.rooms.len()));
        self.units.reset(sectors.map_or(0, |sectors| sectors.unit_count(faces, &level.groups)));
        (self.anything, self.region) = (view.frame, Bounds::EMPTY);
        let Some(sectors) = sectors else { return };
        sectors.locate(faces, view.eye, &mut self.start);
        if self.start.is_empty() {
            return;
        }

        self.is_waiting.resize(sectors.rooms.len(), false);
        while let Some(room) = self.start.pop() {
            self.reach(sectors, view, room, view.frame);
        }
        let projector = view.projector(&DAffine3::IDENTITY);
        self.tried = 0;
        while let Some(Reverse((_, room))) = self.waiting.pop() {
            self.is_waiting[room as usize] = false;
            let window = self.rooms.windows[room as usize];
            let openings = &sectors.rooms[room as usize].openings;
            self.tried += openings.len();
            if self.tried > PATIENCE + faces.len() / 2 {
                self.waiting.drain().for_each(|Reverse((_, room))| self.is_waiting[room as usize] = false);
                return self.rooms.reset(sectors.rooms.len());
            }
            for opening in openings.iter().filter(|opening| !bodies.snapshot.places.are_shut(&opening.doors)) {
                let narrowed = self.through(simd, opening, window, view, &projector, sectors.reach);
                if !narrowed.is_empty() {
                    self.reach(sectors, view, opening.to, narrowed);
                }
            }
        }

        self.anything = Rect::EMPTY;
        for &index in &self.rooms.list {
            let (room, window) = (&sectors.rooms[index as usize], self.rooms.windows[index as usize]);
            self.region = self.region.union(room.bounds.padded(sectors.reach));
            room.units.iter().for_each(|&unit| _ = self.units.grow(unit, window));
            if room.leaks {
                self.anything = self.anything.union(window);
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, sectors: &Sectors, view: &View, room: u32, window: Rect) {
        if self.rooms.grow(room, window) && !std::mem::replace(&mut self.is_waiting[room as usize], true) {
            let bounds = &sectors.rooms[room as usize].bounds;
            let distance = view.eye.max(bounds.min).min(bounds.max).distance_squared(view.eye);
            // The bits of a float that is not negative sort as it does.
            self.waiting.push(Reverse(((distance as f32).to_bits(), room)));
        }
    }

    /// What is left of a window behind an opening.
    #[inline(always)]
    fn through<S: Simd>(
        &mut self,
        simd: S,
        opening: &Opening,
        window: Rect,
        view: &View,
        projector: &Projector,
        reach: f64,
    ) -> Rect {
        let distance = opening.plane.distance(view.eye);
        // So near that the near plane would clip it away, or edge on: all the view passes.
        if distance.abs() <= reach && polygon::bounds(&opening.ring).padded(reach).contains(view.eye) {
            return window;
        }
        let grown = self.rooms.windows[opening.to as usize];
        if (distance < 0.0 && !opening.two_way) || grown.union(window) == grown {
            return Rect::EMPTY;
        }
        let narrowed = projector.project_quickly(simd, &opening.ring, &mut self.outline).intersection(window);
        if !opening.sliver || narrowed.is_empty() {
            return narrowed;
        }
        self.tried += narrowed.height() / ROWS_A_TRY;
        self.scanner.set(simd, &self.outline.points, narrowed);
        self.scanner.covered(simd, view.lens.grid)
    }

    pub fn is_culling(&self) -> bool {
        !self.rooms.list.is_empty()
    }

    /// Where one of the level's faces can show.
    #[inline(always)]
    pub fn of_face(&self, sectors: &Sectors, face: u32, group: u32) -> Rect {
        self.units.windows[sectors.unit(face, group)].union(self.anything)
    }

    /// Where an instance can show: in the window of any sector that its box touches.
    pub fn of_box(&self, sectors: Option<&Sectors>, bounds: &Bounds, frame: Rect) -> Rect {
        match sectors {
            None => frame,
            Some(sectors) if sectors.is_beyond(bounds) => frame,
            Some(sectors) if self.region.touches(bounds) => {
                let touched =
                    self.rooms().filter(|&(room, _)| sectors.rooms[room].bounds.padded(sectors.reach).touches(bounds));
                touched.fold(self.anything, |all, (_, window)| all.union(window))
            }
            Some(_) => self.anything,
        }
    }

    /// Each sector that is seen, with its window.
    pub fn rooms(&self) -> impl ExactSizeIterator<Item = (usize, Rect)> {
        self.rooms.list.iter().map(|&room| (room as usize, self.rooms.windows[room as usize]))
    }

    pub fn units(&self) -> &[u32] {
        &self.units.list
    }
}
