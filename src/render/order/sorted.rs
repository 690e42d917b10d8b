//! The two orders that sort by depth and cut nothing.
//!
//! `off` has one list. `classic` has one for each leaf and each plane of its tree, and takes them in the tree's order.

use glam::DVec3;

use super::list::{Entry, List};
use crate::render::frame::{Frame, Surface};
use crate::render::rect::Rect;
use crate::render::settings::Splits;
use crate::render::view::Outline;
use crate::scene::{DepthType, SortKey};
use crate::world::LEVEL;

/// Earlier is painted first. Depths are negated, so that the far comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    list: u32,
    /// The depth of the polygon, or of its object if that is sorted as a whole.
    outer: (bool, i32),
    /// Keeps such an object's polygons together.
    object: u32,
    inner: (bool, i32),
    /// See [`Frame::layer`].
    tie: (bool, u32),
}

#[derive(Default)]
pub struct Sorter {
    keyed: Vec<(Key, Entry)>,
    ranks: Vec<u32>,
    outline: Outline,
    ring: Vec<DVec3>,
}

impl Sorter {
    pub fn sort(&mut self, frame: &Frame, list: &mut List) {
        let world = frame.world;
        let classic = (frame.settings.splits == Splits::Classic).then(|| world.classic());
        if let Some(tree) = classic {
            tree.rank(frame.view.eye, &mut self.ranks);
        }
        list.start(frame.view.frame);

        let level = &world.level().faces;
        let mut add_level = |face: usize| {
            let (index, group) = (level[face].group, &world.groups[level[face].group as usize]);
            let home = Home {
                list: classic.map(|tree| tree.of_face[face] as usize),
                object: index,
                centre: group.bounds.centre(),
            };
            self.add(frame, list, LEVEL as u32, face, group.depth_type, home);
        };
        match frame.sectors.filter(|_| frame.windows.anything == Rect::EMPTY) {
            Some(sectors) => frame
                .windows
                .units()
                .iter()
                .flat_map(|&unit| sectors.faces_of(unit as usize, &world.groups))
                .for_each(add_level),
            None => (0..level.len()).for_each(&mut add_level),
        }
        for (index, body) in frame.bodies.iter().enumerate().skip(LEVEL + 1) {
            // Filing it afresh each frame is what re-files an object that has moved.
            let (placement, centre) = (&body.placement, body.bounds.centre());
            let home = Home {
                list: classic.map(|tree| tree.file(placement.filing, centre)),
                object: (world.groups.len() + index) as u32,
                centre,
            };
            for face in 0..frame.shape(index as u32).faces.len() {
                self.add(frame, list, index as u32, face, placement.depth_type, home);
            }
        }
        self.keyed.sort_unstable_by_key(|&(key, _)| key);
        list.entries.extend(self.keyed.drain(..).rev().map(|(_, entry)| entry));
    }

    #[inline]
    fn add(&mut self, frame: &Frame, list: &mut List, body: u32, index: usize, depth_type: DepthType, home: Home) {
        let (faces, placed) = (&frame.shape(body).faces, &frame.bodies[body as usize]);
        let face = &faces[index];
        let front = face.is_wire() || face.plane.distance(placed.projector.eye) > 0.0;
        let window = frame.window(body, index as u32, face.group);
        if !(front || face.two_sided) || window.is_empty() {
            return;
        }
        self.ring.clear();
        self.ring.extend(faces.positions(index));
        let rect = placed.projector.project(&self.ring, &mut self.outline).intersection(window);
        if rect.is_empty() {
            return;
        }
        let depths = self.outline.ahead.iter().map(|corner| corner.z);
        let depth = match depth_type.key.unwrap_or(frame.settings.sort) {
            SortKey::Farthest => depths.fold(0.0, f64::max),
            SortKey::Nearest => depths.fold(f64::INFINITY, f64::min),
            SortKey::Mean => depths.sum::<f64>() / self.outline.ahead.len() as f64,
        };
        // The bits of a float that is not negative sort as it does.
        let far_first = |depth: f64| (!depth_type.behind, -((depth.max(0.0) as f32).to_bits() as i32));
        let centre_depth = || (frame.view.to_eye * (home.centre - frame.view.eye)).z;
        let surface = Surface { body, face: index as u32, front, opaque: face.opaque };
        let key = Key {
            list: home.list.map_or(0, |list| self.ranks[list]),
            outer: far_first(if depth_type.whole { centre_depth() } else { depth }),
            object: if depth_type.whole { home.object + 1 } else { 0 },
            inner: far_first(depth),
            tie: frame.layer(surface),
        };

        self.keyed.push((key, list.entry(surface, &self.outline.points, rect)));
    }
}

/// The object that a polygon belongs to, and the classic list where it lives.
#[derive(Clone, Copy)]
struct Home {
    list: Option<usize>,
    object: u32,
    centre: DVec3,
}
