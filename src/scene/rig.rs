//! How a mesh can bend: morph targets add to its vertices, and then joints carry them.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::vertex::Vertices;

/// Fewer vertices than this are not worth another thread.
const PARALLEL_VERTICES: usize = 4096;

/// The part of a mesh that says how it bends. The default is rigid.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rig {
    /// For each vertex, the joints that carry it. One with no weight at all follows the first joint.
    pub influences: Vec<[Influence; 4]>,
    /// Four more for each vertex, where it needs them.
    pub more_influences: Vec<[Influence; 4]>,
    /// Other shapes that can be mixed in.
    pub targets: Vec<MorphTarget>,
}

/// One joint's share in a vertex.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Influence {
    /// An index into the object's joints.
    pub joint: u16,
    /// A vertex's weights are scaled to add up to 1.
    pub weight: f32,
}

/// What a morph target adds to each vertex, at a weight of 1. A list that stops short adds nothing to the rest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MorphTarget {
    /// Metres.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
}

impl Rig {
    /// Writes the bent positions and normals. `joints` take a vertex from the mesh's frame to the world's.
    pub(crate) fn bend(&self, rest: &Vertices, weights: &[f32], joints: &[DAffine3], bent: &mut Vertices) {
        let targets: Vec<(&MorphTarget, f32)> =
            self.targets.iter().zip(weights.iter().copied()).filter(|&(_, weight)| weight != 0.0).collect();
        let bend_vertex = |index: usize| {
            let mut position = rest.positions[index];
            let mut normal = rest.normals.get(index).copied().unwrap_or_default();
            for &(target, weight) in &targets {
                position += target.positions.get(index).map_or(DVec3::ZERO, |&step| (step * weight).as_dvec3());
                normal += target.normals.get(index).map_or(Vec3::ZERO, |&step| step * weight);
            }
            match self.carrier(index, joints) {
                None => (position, normal.normalize_or_zero()),
                Some(carrier) => (carrier.transform_point3(position), turn_normal(&carrier.matrix3, normal)),
            }
        };
        let all = (0..rest.len()).into_par_iter().with_min_len(PARALLEL_VERTICES);
        all.map(bend_vertex).unzip_into_vecs(&mut bent.positions, &mut bent.normals);
    }

    /// The weighted mean of a vertex's joints.
    #[inline]
    fn carrier(&self, vertex: usize, joints: &[DAffine3]) -> Option<DAffine3> {
        let first = *joints.first()?;
        let influences = self.influences.get(vertex).into_iter().chain(self.more_influences.get(vertex)).flatten();
        let (mut matrix, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for influence in influences.filter(|influence| influence.weight > 0.0) {
            let joint = joints.get(usize::from(influence.joint)).unwrap_or(&first);
            let weight = f64::from(influence.weight);
            matrix += joint.matrix3 * weight;
            translation += joint.translation * weight;
            total += weight;
        }
        let scale = total.recip();
        Some(if total > 0.0 { DAffine3::from_mat3_translation(matrix * scale, translation * scale) } else { first })
    }
}

/// Normals turn by the matrix of cofactors, which keeps them upright on a surface that is stretched.
#[inline]
fn turn_normal(matrix: &DMat3, normal: Vec3) -> Vec3 {
    if normal == Vec3::ZERO {
        return normal;
    }
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    (DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal.as_dvec3()).normalize_or_zero().as_vec3()
}
