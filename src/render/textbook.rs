//! A whole renderer as a lecture would give it: plain, scalar, and in this order.
//!
//! 1. **Portals.** From the eye's sector, look through each portal into the next, in an ever narrower frustum.
//! 2. **The BSP walk.** At each plane take the far side, then what lies in the plane, then the eye's side.
//! 3. **Clipping.** Cut each polygon down to the frustum, and project it.
//! 4. **Scanline fill.** Paint it over whatever is there. That is in [`textbook_fill`](super::textbook_fill).
//!
//! There is no z-buffer, and no test of any kind at a pixel: the order alone makes the picture right. This is the
//! definition that the fast renderer is tested against.

use glam::{DAffine3, DVec3};

use super::frame::Frame;
use super::list::List;
use super::steps::{Observer, Sight, Step};
use super::view::Outline;
use crate::error::Result;
use crate::geometry::{Bounds, Location, Partition, Piece, Plane, Side, partition, polygon, tolerance};
use crate::limits;
use crate::world::bodies::{BodyId, Surface};
use crate::world::level::sectors::Sectors;

/// Steps 1 to 3: lists the polygons that may show, far to near. A view in a mirror starts within a box, and not at its
/// eye.
pub fn list_polygons(frame: &Frame, start: Option<Bounds>, list: &mut List, tell: Observer) -> Result<()> {
    let level = &frame.world.level;
    let is_seen = groups_seen_through_portals(frame, start, tell);
    list_far_to_near(frame, &|face| is_seen[level.faces[face as usize].group as usize], list, tell)
}

// ---------------------------------------------------------------------------------------------------------------------
// 1. Portals

/// A hall of many doorways has more chains of portals than are worth following. Everything is then drawn.
const MOST_PORTALS: usize = 20_000;
const LONGEST_CHAIN: usize = 200;

/// For each of the level's groups of faces, whether it is in a sector that can be seen.
///
/// Only the sectors that a level names are followed here. Without any, everything is drawn.
fn groups_seen_through_portals(frame: &Frame, start: Option<Bounds>, tell: Observer) -> Vec<bool> {
    let level = &frame.world.level;
    let mut is_seen = vec![false; level.groups.len()];
    let mut is_culled = false;
    if let Some(sectors) = level.named_sectors.as_ref().filter(|_| frame.settings.portals) {
        let first_sectors = first_sectors(frame, sectors, start);
        let mut recursion =
            Recursion { frame, sectors, is_seen: &mut is_seen, chain: Vec::new(), portals: 0, gave_up: false, tell };
        for &sector in &first_sectors {
            (recursion.tell)(Step::Start { sector });
            recursion.look_into(sector, &frame.view.frustum(frame.view.frame));
        }
        is_culled = !first_sectors.is_empty() && !recursion.gave_up;
    }
    if !is_culled {
        tell(Step::NoPortals);
        is_seen.fill(true);
    }
    is_seen
}

/// The eye's sectors, or those that a box touches.
fn first_sectors(frame: &Frame, sectors: &Sectors, start: Option<Bounds>) -> Vec<u32> {
    let mut holding = Vec::new();
    sectors.locate(&frame.world.level.faces, start.map_or(frame.view.eye, |start| start.centre()), &mut holding);
    let Some(start) = start.filter(|_| !holding.is_empty()) else { return holding };
    (0..).zip(&sectors.rooms).filter(|(_, room)| room.bounds.touches(&start)).map(|(sector, _)| sector).collect()
}

struct Recursion<'a> {
    frame: &'a Frame<'a>,
    sectors: &'a Sectors,
    is_seen: &'a mut [bool],
    /// The portals that are being looked through, each as a sector and its number there.
    chain: Vec<(u32, usize)>,
    portals: usize,
    gave_up: bool,
    tell: Observer<'a>,
}

impl Recursion<'_> {
    /// The portal recursion.
    fn look_into(&mut self, sector: u32, frustum: &[Plane]) {
        let (room, eye) = (&self.sectors.rooms[sector as usize], self.frame.view.eye);
        room.units.iter().for_each(|&group| self.is_seen[group as usize] = true);
        // Through a gap in a sector's walls, anything might be seen.
        self.gave_up |= room.leaks || self.portals > MOST_PORTALS || self.chain.len() > LONGEST_CHAIN;

        for (number, portal) in room.openings.iter().enumerate() {
            if self.gave_up || self.chain.contains(&(sector, number)) {
                continue;
            }
            let height = portal.plane.distance(eye);
            let is_in_doorway = height.abs() <= self.sectors.reach;
            // The part of the portal within the frustum is all that shows of the next sector.
            let opening = polygon::within(&portal.ring, frustum.iter().copied(), 0.0);
            let sight = match opening {
                _ if height < 0.0 && !portal.two_way && !is_in_doorway => Sight::FacesAway,
                None if !is_in_doorway => Sight::OutOfView,
                _ if self.frame.bodies.snapshot.places.are_shut(&portal.doors) => Sight::Shut,
                _ => Sight::Through,
            };
            let ring = opening.unwrap_or_else(|| portal.ring.clone());
            (self.tell)(Step::Portal { from: sector, to: portal.to, ring: ring.clone(), sight });
            if sight == Sight::Through {
                let narrower = if is_in_doorway { frustum.to_vec() } else { frustum_through(eye, &ring) };
                self.portals += 1;
                self.chain.push((sector, number));
                self.look_into(portal.to, &narrower);
                self.chain.pop();
            }
        }
    }
}

/// A plane through the eye and each edge of an opening, facing in.
fn frustum_through(eye: DVec3, opening: &[DVec3]) -> Vec<Plane> {
    let inside = polygon::centre(opening);
    let side = |(from, to): (DVec3, DVec3)| {
        // Clipping can leave an edge so short that its direction is only rounding.
        let normal = (from - eye).normalize().cross((to - eye).normalize());
        let plane = Plane::through(eye, normal.normalize());
        (normal.length() > 1e-9).then(|| plane.towards(plane.side(inside)))
    };
    polygon::edges(opening).filter_map(side).collect()
}

// ---------------------------------------------------------------------------------------------------------------------
// 2. The BSP walk

/// With more loose polygons than this in one part of space, it is first halved.
const CROWD: usize = 24;

/// A polygon that is not in the level's BSP tree, such as a moving object's. It is sent down the tree each frame.
type Loose = Piece<LooseFace>;

#[derive(Clone, Copy)]
struct LooseFace {
    surface: Surface,
    plane: Plane,
    /// How far it may be from a plane and still lie in it.
    slack: f64,
}

/// Lists, far to near, the instances and those of the level's faces that `is_wanted` names.
pub fn list_far_to_near(frame: &Frame, is_wanted: &dyn Fn(u32) -> bool, list: &mut List, tell: Observer) -> Result<()> {
    list.clear();
    let frustum = frame.view.frustum(frame.view.frame);
    let loose = loose_polygons(frame, &frustum, is_wanted)?;
    let thickness = tolerance::cut(&frame.world.bounds().union(Bounds::around([frame.view.eye])));
    Walk { frame, frustum, is_wanted, thickness, steps: 0, outline: Outline::default(), list, tell }.walk(0, loose)
}

struct Walk<'a> {
    frame: &'a Frame<'a>,
    frustum: [Plane; 4],
    is_wanted: &'a dyn Fn(u32) -> bool,
    thickness: f64,
    steps: usize,
    outline: Outline,
    list: &'a mut List,
    tell: Observer<'a>,
}

impl Walk<'_> {
    /// The BSP walk. Nothing on the far side of a plane can hide anything on the eye's side, so the far side goes
    /// first.
    fn walk(&mut self, index: u32, loose: Vec<Loose>) -> Result<()> {
        let tree = &self.frame.world.level.bsp;
        let in_view = tree.nodes.get(index as usize).filter(|node| tree.bounds(node).is_within(&self.frustum));
        let Some(node) = in_view else {
            self.walk_loose(loose, 0)?;
            (self.tell)(Step::Objects { listed: self.list.entries.len() });
            return Ok(());
        };
        let near = node.plane.side(self.frame.view.eye);
        let far = near.opposite();
        let Partition { mut sides, on, .. } = self.divide(loose, &node.plane, node.has_fragments())?;

        (self.tell)(Step::Plane { node: index, near });
        self.walk(node.children[far], std::mem::take(&mut sides[far]))?;

        let fragments = tree.seen_from(node, near).iter().filter(|fragment| (self.is_wanted)(fragment.face));
        let own =
            fragments.map(|part| (Surface { body: BodyId::LEVEL, face: part.face, side: part.side }, tree.ring(part)));
        self.add_coplanar(own.chain(on.iter().map(|piece| (piece.of.surface, &piece.ring[..]))).collect());
        (self.tell)(Step::InPlane { node: index, near, listed: self.list.entries.len() });

        self.walk(node.children[near], std::mem::take(&mut sides[near]))?;
        (self.tell)(Step::Done);
        Ok(())
    }

    /// The same walk below the tree's leaves, where the planes are chosen on the way.
    fn walk_loose(&mut self, loose: Vec<Loose>, depth: usize) -> Result<()> {
        let Some(middle) = loose.get(loose.len() / 2) else { return Ok(()) };
        limits::check(depth, limits::TEXTBOOK_DEPTH, "planes within each other in the textbook renderer")?;
        let halving = halving_plane(&loose);
        let plane = halving.unwrap_or(middle.of.plane);
        let near = plane.side(self.frame.view.eye);
        let Partition { mut sides, on, .. } = self.divide(loose, &plane, halving.is_none())?;

        self.walk_loose(std::mem::take(&mut sides[near.opposite()]), depth + 1)?;
        self.add_coplanar(on.iter().map(|piece| (piece.of.surface, &piece.ring[..])).collect());
        self.walk_loose(std::mem::take(&mut sides[near]), depth + 1)
    }

    /// Sends each polygon to its side of a plane, and cuts those that reach across it.
    fn divide(&mut self, loose: Vec<Loose>, plane: &Plane, is_of_a_face: bool) -> Result<Partition<LooseFace>> {
        self.steps += loose.len();
        limits::check(
            self.steps,
            limits::TEXTBOOK_STEPS,
            "tests of a polygon against a plane in the textbook renderer",
        )?;
        Ok(partition(loose, plane, self.thickness, |piece| {
            let distances = plane.distances(&piece.ring);
            let is_parallel = piece.ring.len() < 3 || tolerance::parallel(plane.normal, piece.of.plane.normal);
            let is_coplanar = is_of_a_face && is_parallel && Location::of(distances, piece.of.slack) == Location::On;
            if is_coplanar || piece.of.plane == *plane { Location::On } else { Location::of(distances, self.thickness) }
        }))
    }

    /// No plane can order polygons that lie in one, so they go by their layers.
    fn add_coplanar(&mut self, mut polygons: Vec<(Surface, &[DVec3])>) {
        polygons.sort_by_key(|&(surface, _)| self.frame.bodies.layer(surface));
        polygons.into_iter().for_each(|(surface, ring)| self.add(surface, ring));
    }

    // -----------------------------------------------------------------------------------------------------------------
    // 3. Clipping

    fn add(&mut self, surface: Surface, ring: &[DVec3]) {
        let view = &self.frame.view;
        let Some(clipped) = polygon::within(ring, self.frustum, 0.0) else { return };
        let rect = view.projector(&DAffine3::IDENTITY).project(&clipped, &mut self.outline).intersection(view.frame);
        if !rect.is_empty() {
            let entry = self.list.entry(surface, &self.outline.points, rect);
            self.list.entries.push(entry);
        }
    }
}

/// The polygons outside the BSP tree that face the eye, in world space.
fn loose_polygons(frame: &Frame, frustum: &[Plane], is_wanted: &dyn Fn(u32) -> bool) -> Result<Vec<Loose>> {
    let level_without_a_tree = frame.world.level.clusters.as_ref().map(|_| BodyId::LEVEL);
    let mut loose = Vec::new();
    for id in level_without_a_tree.into_iter().chain(frame.bodies.instances()) {
        let body = frame.bodies.get(id);
        if !body.bounds().is_within(frustum) || frame.window_of_box(&body.bounds()).is_empty() {
            continue;
        }
        for face in (0..body.shape.len() as u32).filter(|&face| id != BodyId::LEVEL || is_wanted(face)) {
            let ring = body.ring_in_world(face as usize);
            let Some(plane) = polygon::plane_of_any(&ring) else { continue };
            let side = if ring.len() < 3 { Side::Front } else { plane.side(frame.view.eye) };
            if side == Side::Front || frame.world.assets.materials[body.shape.material(face as usize)].two_sided {
                let slack = tolerance::coplanar(&polygon::bounds(&ring));
                loose.push(Piece { ring, of: LooseFace { surface: Surface { body: id, face, side }, plane, slack } });
            }
        }
        limits::check(loose.len(), limits::TEXTBOOK_POLYGONS, "polygons of objects in the textbook renderer")?;
    }
    Ok(loose)
}

/// Any plane will do for a BSP tree. One through the middle of a crowd keeps it shallow, if it cuts only a few.
fn halving_plane(loose: &[Loose]) -> Option<Plane> {
    let centres = Bounds::around(loose.iter().map(|piece| polygon::centre(&piece.ring)));
    let plane = Plane::through(centres.centre(), DVec3::AXES[centres.size().max_position()]);
    let count = |wanted| loose.iter().filter(|piece| Location::of(plane.distances(&piece.ring), 0.0) == wanted).count();
    let is_useful =
        || count(Location::Front) > 0 && count(Location::Back) > 0 && 2 * count(Location::Across) < loose.len();
    (loose.len() > CROWD && is_useful()).then_some(plane)
}
