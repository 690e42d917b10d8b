//! Makes the mesh of one object, in which corners that are alike share a vertex.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::records::{Corner, Lists, NO_COLOUR, NONE, Run};
use crate::geometry::{Ring, polygon};
use crate::read::named::Role;
use crate::scene::{MaterialId, Mesh, Vertex};

/// The faces under one `o` or `g`.
#[derive(Default)]
pub struct Part {
    pub name: String,
    pub role: Option<Role>,
    /// Whether a `g` began it. A `g` does not end a sector that an `o` began.
    pub is_group: bool,
    /// Each with its material and its smoothing group.
    pub runs: Vec<(Run, MaterialId, u32)>,
}

/// Gives numbers to keys, whose first part is the index of a position.
struct Numbering {
    keys: Vec<[u32; 3]>,
    /// By position: the last key with it, and for each key the one before that.
    last: Vec<u32>,
    earlier: Vec<u32>,
}

impl Numbering {
    /// Looking further back than this could take long. A key is then merely numbered twice.
    const PATIENCE: usize = 16;

    fn new(positions: usize) -> Self {
        Self { keys: Vec::new(), last: vec![NONE; positions.next_power_of_two()], earlier: Vec::new() }
    }

    #[inline]
    fn number(&mut self, key: [u32; 3]) -> u32 {
        let slot = key[0] as usize & (self.last.len() - 1);
        let mut known = self.last[slot];
        for _ in 0..Self::PATIENCE {
            match self.keys.get(known as usize) {
                Some(&found) if found == key => return known,
                Some(_) => known = self.earlier[known as usize],
                None => break,
            }
        }
        self.earlier.push(std::mem::replace(&mut self.last[slot], self.keys.len() as u32));
        self.keys.push(key);
        self.last[slot]
    }
}

/// `full` is the colour that stands for white.
fn vertex(lists: &Lists, full: f32, [position, uv, normal]: Corner) -> Vertex {
    let colour = lists.colours.get(position as usize).filter(|&&colour| colour != NO_COLOUR);
    Vertex {
        uv: lists.uvs.get(uv as usize).copied().unwrap_or(Vec2::ZERO),
        normal: lists.normals.get(normal as usize).copied().unwrap_or(Vec3::ZERO),
        colour: colour.map_or(Vec3::ONE, |&colour| colour / full),
        ..Vertex::at(lists.positions[position as usize])
    }
}

/// Polygons with a corner that could not be read are left out.
pub fn mesh(runs: Vec<(Run, MaterialId, u32)>, lists: &Lists, full: f32, has_strays: bool) -> Mesh {
    let corners: usize = runs.iter().map(|(run, ..)| run.corners.len()).sum();
    let is_smoothed = runs.iter().any(|&(_, _, smoothing)| smoothing != 0);
    let mut vertices = Numbering::new(corners.min(lists.positions.len()));
    // A computed normal belongs to a position and a smoothing group. Its index comes after those of the file's own.
    let mut computed = Numbering::new(if is_smoothed { corners.min(lists.positions.len()) } else { 0 });
    let mut sums: Vec<Vec3> = Vec::new();

    let mut mesh = Mesh::default();
    mesh.corners.reserve_exact(corners);
    mesh.polygons.reserve_exact(runs.iter().map(|(run, ..)| run.sizes.len()).sum());
    let mut numbers: SmallVec<[u32; 8]> = SmallVec::new();
    for (mut run, material, smoothing) in runs {
        let mut rest = &mut run.corners[..];
        for corners in run.sizes.iter().filter_map(|&size| rest.split_off_mut(..usize::from(size))) {
            let position = |corner: &Corner| lists.positions[corner[0] as usize];
            if has_strays && corners.iter().any(|corner| position(corner).is_nan()) {
                continue;
            }
            if smoothing != 0 && corners.len() >= 3 && corners[0][2] == NONE {
                let normal = polygon::area_vector(&corners.iter().map(position).collect::<Ring>()).normalize_or_zero();
                for corner in corners.iter_mut() {
                    let sum = computed.number([corner[0], smoothing, 0]) as usize;
                    sums.resize(computed.keys.len(), Vec3::ZERO);
                    sums[sum] += normal.as_vec3();
                    corner[2] = (lists.normals.len() + sum) as u32;
                }
            }
            numbers.clear();
            numbers.extend(corners.iter().map(|&corner| vertices.number(corner)));
            mesh.add_polygon(&numbers, material);
        }
    }
    mesh.vertices.positions.reserve_exact(vertices.keys.len());
    for corner in vertices.keys {
        let own = vertex(lists, full, corner);
        let sum = (corner[2] as usize).checked_sub(lists.normals.len()).and_then(|sum| sums.get(sum));
        mesh.add_vertex(Vertex { normal: sum.map_or(own.normal, |sum| sum.normalize_or_zero()), ..own });
    }
    mesh
}
