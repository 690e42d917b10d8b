//! Decides which fixed meshes become part of the level, and which stay instances.
//!
//! Either way the order is exact; only the cost differs. A BSP tree orders walls at almost no cost to a frame, but it
//! cuts curved surfaces and foliage to pieces, and needs a copy of each instance.

use crate::geometry::{Ring, polygon};
use crate::scene::{Material, Scene};
use crate::world::assets::Assets;
use crate::world::shape::Shape;

/// A mesh whose copies have no more faces than this is cheap to take in, whatever it is.
const FEW_FACES: usize = 256;
/// The most faces that objects add to the level, which keeps loading short.
const MOST_FACES: usize = 150_000;
/// The same where light is baked, since only the level has light maps.
const MOST_LIT_FACES: usize = 600_000;
/// How many of a mesh's faces are looked at, and the share of them that must suit a tree.
const SAMPLE: usize = 509;
const SUITED: f64 = 0.25;
/// A face is a sliver if its area is under this share of its diagonal squared.
const SLIVER: f64 = 0.005;

/// For each mesh, whether its fixed objects go into the level.
pub fn choose(scene: &Scene, assets: &Assets, fixed: &[bool]) -> Vec<bool> {
    let mut faces = vec![0; assets.shapes.len()];
    for mesh in scene.objects.iter().zip(fixed).filter_map(|(object, &is_fixed)| object.mesh().filter(|_| is_fixed)) {
        faces[mesh.index()] += assets.shape(mesh).len();
    }
    let is_baked = scene.lighting.baked;
    let mut room = if is_baked { MOST_LIT_FACES } else { MOST_FACES };
    let mut smallest_first: Vec<usize> = (0..faces.len()).collect();
    smallest_first.sort_by_key(|&mesh| faces[mesh]);

    let mut is_member = vec![false; faces.len()];
    for mesh in smallest_first {
        let is_wanted =
            || is_baked || faces[mesh] <= FEW_FACES || suits_a_tree(&assets.shapes[mesh], &assets.materials);
        if faces[mesh] <= room && is_wanted() {
            is_member[mesh] = true;
            room -= faces[mesh];
        }
    }
    is_member
}

/// Walls and floors run along an axis. Long slivers suit a tree too, because no box fits them.
fn suits_a_tree(shape: &Shape, materials: &[Material]) -> bool {
    let is_suited = |&face: &usize| {
        let ring: Ring = shape.corners(face).iter().map(|&vertex| shape.vertices.positions[vertex as usize]).collect();
        let area = polygon::area_vector(&ring);
        let runs_along_an_axis = area.abs().min_element() < 1e-4 * area.length();
        let is_sliver = area.length() < SLIVER * polygon::bounds(&ring).size().length_squared();
        materials[shape.material(face).index()].is_opaque() && !shape.is_wire(face) && (runs_along_an_axis || is_sliver)
    };
    let sample = (0..SAMPLE).map(|step| step * shape.len() / SAMPLE);
    sample.filter(is_suited).count() as f64 >= SUITED * SAMPLE as f64
}
