//! Doors and lifts. The level is built with all of them open, and each gets a block that fills the way again.
//!
//! A block's sides are the walls that the map has while it is shut, and its end is the floor or ceiling that moves.

use std::collections::BTreeMap;

use glam::DVec3;

use super::art::Art;
use super::map::Map;
use super::surfaces::Painter;
use crate::geometry::Bounds;
use crate::read::plan::{Finish, Plan, Rooms, Step, Wall};
use crate::scene::{Door, Filing, Mesh, Object, ObjectId, Scene};

/// Metres from which they start to move.
const REACH: f64 = 6.0;
/// Metres a second, and the seconds that a lift takes at least.
const LIFT_SPEED: f64 = 2.0;
const LIFT_TIME: f64 = 5.0;

struct Block {
    mesh: Mesh,
    /// How far it rises when it opens. A floor's falls.
    rise: f64,
}

/// Takes from a raising of the plan only what belongs to the blocks.
struct Cutter<'a, 'b, 'c> {
    painter: Painter<'a, 'b>,
    blocks: &'c mut BTreeMap<usize, Block>,
    is_shut: bool,
}

/// Adds the blocks, and returns the object of each lift's sector.
pub fn add(
    scene: &mut Scene,
    [shut, open]: [&Map; 2],
    plan: &Plan,
    rooms: &[Rooms],
    art: &mut Art,
) -> BTreeMap<usize, ObjectId> {
    let mut blocks = BTreeMap::new();
    for (index, (shut, open)) in shut.sectors.iter().zip(&open.sectors).enumerate() {
        let rise = open.ceiling - shut.ceiling + open.floor - shut.floor;
        // A door of sky would show nothing, so it stays open.
        if rise < 0.0 || rise > 0.0 && !shut.has_sky() {
            blocks.insert(index, Block { mesh: Mesh::default(), rise });
        }
    }
    for (map, is_shut) in [(shut, true), (open, false)].into_iter().filter(|_| !blocks.is_empty()).collect::<Vec<_>>() {
        let mut unwanted = Scene { sectors: vec![Default::default(); map.sectors.len()], ..Scene::default() };
        let mut cutter = Cutter { painter: Painter { map, art }, blocks: &mut blocks, is_shut };
        plan.raise(&mut unwanted, &map.storeys(), rooms, &mut cutter);
    }

    // Blocks that touch are one door, and must open together.
    let own: BTreeMap<usize, Bounds> = blocks.iter().map(|(&sector, block)| (sector, block.mesh.bounds())).collect();
    let mut doorways = own.clone();
    for side in &shut.sides {
        if let (Some(doorway), Some(&other)) =
            (doorways.get_mut(&side.sector), side.behind.and_then(|behind| own.get(&behind)))
        {
            *doorway = doorway.union(other);
        }
    }

    let mut lifts = BTreeMap::new();
    for (sector, Block { mesh, rise }) in blocks.into_iter().filter(|(_, block)| block.mesh.triangles() > 0) {
        let is_lift = shut.sectors[sector].floor < shut.sectors[sector].ceiling;
        let door = Door {
            slide: DVec3::Y * rise,
            swing: DVec3::ZERO,
            doorway: if is_lift { Door::over(doorways[&sector]) } else { doorways[&sector] },
            reach: REACH,
            period: if is_lift { LIFT_TIME.max(-4.0 * rise / LIFT_SPEED) } else { 0.0 },
        };
        let name = format!("{} s{sector}", if is_lift { "lift" } else { "door" });
        let object =
            scene.add_object(mesh, Object { name, motion: door.into(), filing: Filing::Polygons, ..Object::default() });
        lifts.extend(is_lift.then_some((sector, object)));
    }
    lifts
}

impl Finish for Cutter<'_, '_, '_> {
    fn flat(&mut self, _: &mut Mesh, room: usize, is_ceiling: bool, ring: &[DVec3]) {
        if let Some(block) =
            self.blocks.get_mut(&room).filter(|block| !self.is_shut && is_ceiling == (block.rise > 0.0))
        {
            let ring: Vec<DVec3> = ring.iter().map(|corner| corner - DVec3::Y * block.rise).collect();
            self.painter.flat(&mut block.mesh, room, is_ceiling, &ring);
        }
    }

    fn wall(&mut self, _: &mut Mesh, wall: &Wall) {
        let (Step::Above(sector) | Step::Below(sector)) = wall.step else { return };
        let is_above = wall.step == Step::Above(sector);
        if let Some(block) = self.blocks.get_mut(&sector).filter(|block| self.is_shut && is_above == (block.rise > 0.0))
        {
            // The part of its side that is now past the room's own floor or ceiling will come into view.
            let own = &self.painter.map.sectors[sector];
            let wall = if is_above { Wall { bottom: own.ceiling, ..*wall } } else { Wall { top: own.floor, ..*wall } };
            self.painter.wall(&mut block.mesh, &wall);
        }
    }
}
