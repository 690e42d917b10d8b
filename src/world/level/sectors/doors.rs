//! Finds the doors that cover each portal while they are shut.
//!
//! ```text
//!      wall |#| wall        A door covers a portal if its opaque fronts lie in the portal's plane,
//!           |#|             or if the portal is between its fronts and its backs.
//!    eye    |:|  portal     Several leaves may share the work.
//!           |#|
//! ```

use glam::DVec3;
use itertools::Itertools;

use super::room::Opening;
use super::rooms::Sectors;
use crate::geometry::{BoxIndex, Plane, Ring, polygon, tolerance};
use crate::scene::{Motion, ObjectId, Scene};
use crate::world::assets::Assets;

/// Metres from a portal within which a door's faces are looked for.
const THICKEST: f64 = 0.5;
/// Past this many uncovered pieces, a portal counts as open. That is always safe.
const MOST_PIECES: usize = 256;

/// An opaque face of a shut door.
struct Panel {
    door: ObjectId,
    ring: Ring,
    plane: Plane,
}

pub fn hang_doors(sectors: &mut Sectors, scene: &Scene, assets: &Assets) {
    let panels = panels(scene, assets);
    if panels.is_empty() {
        return;
    }
    let index = BoxIndex::new(&panels.iter().map(|panel| polygon::bounds(&panel.ring)).collect_vec());
    for opening in sectors.rooms.iter_mut().flat_map(|room| &mut room.openings).filter(|opening| !opening.two_way) {
        let mut near = Vec::new();
        index.near(&polygon::bounds(&opening.ring).padded(THICKEST), |panel| near.push(&panels[panel]));
        let covering = |side: Plane, farthest: f64| cover(opening, &near, side, farthest);
        let around =
            || Some([covering(opening.plane, THICKEST)?, covering(opening.plane.flipped(), THICKEST)?].concat());
        let doors = covering(opening.plane, tolerance::MAX_COPLANAR).or_else(around);
        opening.doors = doors.into_iter().flatten().unique().collect();
    }
}

fn panels(scene: &Scene, assets: &Assets) -> Vec<Panel> {
    let mut panels = Vec::new();
    for (index, (object, rest)) in scene.objects.iter().zip(scene.rest_transforms()).enumerate() {
        let is_plain = object.deformation.is_none() && object.details.iter().all(|detail| detail.min_radius <= 0.0);
        let Some(mesh) = object.mesh().filter(|_| is_plain && matches!(object.motion, Motion::Door(_))) else {
            continue;
        };
        let shape = assets.shape(mesh);
        for face in (0..shape.len()).filter(|&face| assets.materials[shape.material(face)].is_opaque()) {
            let own: Ring =
                shape.corners(face).iter().map(|&vertex| shape.vertices.positions[vertex as usize]).collect();
            let Some(plane) = polygon::plane(&own).map(|plane| plane.transformed(&rest)) else { continue };
            let ring = own.iter().map(|&corner| rest.transform_point3(corner)).collect();
            panels.push(Panel { door: ObjectId::new(index), ring, plane });
        }
    }
    panels
}

/// The doors whose panels face as `side` does, no farther in front of it than this, if they hide all of the opening.
fn cover(opening: &Opening, panels: &[&Panel], side: Plane, farthest: f64) -> Option<Vec<ObjectId>> {
    let (mut uncovered, mut doors) = (vec![opening.ring.clone()], Vec::new());
    let thickness = tolerance::cut(&polygon::bounds(&opening.ring));
    for panel in panels.iter().filter(|panel| panel.plane.normal.dot(side.normal) > 1.0 - 1e-9) {
        let is_near = (-thickness..=farthest).contains(&side.distance(panel.ring[0]));
        if is_near && polygon::within(&opening.ring, edges(panel), thickness).is_some() {
            uncovered = uncovered.iter().flat_map(|piece| outside(piece, panel, thickness)).collect();
            doors.push(panel.door);
        }
        if uncovered.is_empty() || uncovered.len() > MOST_PIECES {
            break;
        }
    }
    uncovered.is_empty().then_some(doors)
}

/// The planes through a panel's edges, facing in.
fn edges(panel: &Panel) -> impl Iterator<Item = Plane> {
    polygon::edge_planes(&panel.ring, polygon::area_vector(&panel.ring).normalize_or(DVec3::Y))
}

/// The pieces of a polygon that are not straight behind a panel.
fn outside(piece: &Ring, panel: &Panel, thickness: f64) -> Vec<Ring> {
    let (mut inside, mut pieces) = (Some(piece.clone()), Vec::new());
    for edge in edges(panel) {
        let Some(ring) = inside else { break };
        pieces.extend(polygon::front_part(&ring, &edge.flipped(), thickness));
        inside = polygon::front_part(&ring, &edge, thickness);
    }
    pieces
}
