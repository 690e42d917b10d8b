//! The two orders that sort by depth and cut nothing.
//!
//! `off` has one list. `classic` has one for each leaf and each plane of its tree, and takes them in the tree's order.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::frame::Frame;
use super::list::{Entry, List};
use super::rect::Rect;
use super::settings::Splits;
use super::view::{Outline, Projector};
use crate::error::Result;
use crate::geometry::{Side, polygon};
use crate::limits;
use crate::scene::{DepthType, SortKey};
use crate::world::bodies::{Body, BodyId, Surface};
use crate::world::layer::Layer;
use crate::world::level::classic::ClassicTree;

/// Fewer polygons than this are sorted on one thread.
const PARALLEL_POLYGONS: usize = 50_000;

/// Earlier is painted first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    list: u32,
    /// Of the polygon, or of its object if that is sorted as a whole.
    outer: FarFirst,
    /// Keeps such an object's polygons together.
    object: u32,
    inner: FarFirst,
    tie: Layer,
}

/// A depth that sorts the far before the near.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FarFirst(u32);

impl FarFirst {
    fn new(depth: f64, is_behind_all: bool) -> Self {
        // The bits of a float that is not negative sort as it does, and leave the top one free.
        Self(!((depth.max(0.0) as f32).to_bits() | u32::from(is_behind_all) << 31))
    }
}

/// The object that a polygon belongs to, and the classic list where it lives.
#[derive(Clone, Copy)]
struct Home {
    list: Option<usize>,
    object: usize,
    centre: DVec3,
    depth_type: DepthType,
    window: Rect,
}

/// A body as the eye sees it.
struct Sighted<'a> {
    id: BodyId,
    body: Body<'a>,
    projector: Projector<'a>,
    /// In the body's own space.
    eye: DVec3,
}

impl<'a> Sighted<'a> {
    fn new(frame: &'a Frame, id: BodyId) -> Self {
        let body = frame.bodies.get(id);
        let eye = body.transform.inverse().transform_point3(frame.view.eye);
        Self { id, body, projector: frame.view.projector(body.transform), eye }
    }
}

#[derive(Default)]
pub struct DepthSort {
    /// A tree for the classic order, in place of the level's own.
    pub planes: Option<Arc<ClassicTree>>,
    keyed: Vec<(Key, Entry)>,
    /// Each classic list's place in the painting order.
    ranks: Vec<u32>,
    outline: Outline,
}

impl DepthSort {
    pub fn sort(&mut self, frame: &Frame, list: &mut List) -> Result<()> {
        let level = &frame.world.level;
        let planes = self.planes.clone();
        let classic =
            (frame.settings.splits == Splits::Classic).then(|| planes.as_deref().unwrap_or_else(|| level.classic()));
        if let Some(tree) = classic {
            tree.rank(frame.view.eye, &mut self.ranks);
        }
        list.clear();
        self.keyed.clear();

        let seen = Sighted::new(frame, BodyId::LEVEL);
        let add_from_level = |face: usize| {
            let group = &level.groups[level.faces[face].group as usize];
            let home = Home {
                list: classic.map(|tree| tree.of_face[face] as usize),
                object: level.faces[face].group as usize,
                centre: group.bounds.centre(),
                depth_type: group.depth_type,
                window: frame.window_of_face(face as u32, level.faces[face].group),
            };
            self.add(frame, list, &seen, face, home);
        };
        match frame.sectors.filter(|_| frame.windows.anything == Rect::EMPTY) {
            Some(sectors) => {
                let faces_of = |&unit: &u32| sectors.faces_of(unit as usize, &level.groups);
                frame.windows.units().iter().flat_map(faces_of).for_each(add_from_level);
            }
            None => (0..level.faces.len()).for_each(add_from_level),
        }

        let frustum = frame.view.frustum(frame.view.frame);
        for id in frame.bodies.instances() {
            let body = frame.bodies.get(id);
            let bounds = body.bounds();
            let Some(instance) = body.instance.filter(|_| bounds.is_within(&frustum)) else { continue };
            // Filing it afresh each frame is what re-files an object that has moved.
            let home = Home {
                list: classic.map(|tree| tree.file(instance.filing, bounds.centre())),
                object: level.groups.len() + id.0 as usize,
                centre: bounds.centre(),
                depth_type: instance.depth_type,
                window: frame.window_of_box(&bounds),
            };
            let seen = Sighted::new(frame, id);
            (0..body.shape.len()).for_each(|face| self.add(frame, list, &seen, face, home));
            limits::check(self.keyed.len(), limits::LISTED, "polygons in one depth-sorted frame")?;
        }

        if self.keyed.len() < PARALLEL_POLYGONS {
            self.keyed.sort_unstable_by_key(|&(key, _)| key);
        } else {
            self.keyed.par_sort_unstable_by_key(|&(key, _)| key);
        }
        list.entries.extend(self.keyed.drain(..).map(|(_, entry)| entry));
        Ok(())
    }

    #[inline]
    fn add(&mut self, frame: &Frame, list: &mut List, seen: &Sighted, face: usize, home: Home) {
        if home.window.is_empty() {
            return;
        }
        let ring = seen.body.ring(face);
        let side = Side::front_if(ring.len() < 3 || polygon::area_vector(&ring).dot(seen.eye - ring[0]) > 0.0);
        if side == Side::Back && !frame.world.assets.materials[seen.body.shape.material(face)].two_sided {
            return;
        }
        let rect = seen.projector.project(&ring, &mut self.outline).intersection(home.window);
        if rect.is_empty() {
            return;
        }
        let DepthType { key, whole, behind } = home.depth_type;
        let depths = self.outline.ahead.iter().map(|corner| corner.z);
        let depth = match key.unwrap_or(frame.settings.sort) {
            SortKey::Farthest => depths.fold(0.0, f64::max),
            SortKey::Nearest => depths.fold(f64::INFINITY, f64::min),
            SortKey::Mean => depths.sum::<f64>() / self.outline.ahead.len() as f64,
        };
        let centre_depth = || (frame.view.to_eye * (home.centre - frame.view.eye)).z;
        let surface = Surface { body: seen.id, face: face as u32, side };
        let key = Key {
            list: home.list.map_or(0, |list| self.ranks[list]),
            outer: FarFirst::new(if whole { centre_depth() } else { depth }, behind),
            object: if whole { home.object as u32 + 1 } else { 0 },
            inner: FarFirst::new(depth, behind),
            tie: frame.bodies.layer(surface),
        };
        self.keyed.push((key, list.entry(surface, &self.outline.points, rect)));
    }
}
