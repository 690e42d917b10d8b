//! glTF meshes: triangles, strips, fans, lines and points.

use ::gltf::mesh::{Mode, Semantic};
use glam::{DVec2, DVec3, Vec3};

use super::data::Buffers;
use super::materials::Materials;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{Mesh, Vertex};

pub fn read(written: &::gltf::Mesh, buffers: &Buffers, materials: &Materials) -> Result<Mesh> {
    let mut mesh = Mesh::default();
    for primitive in written.primitives() {
        let (material, uv_set, uv_transform) = materials.of(primitive.material().index());
        let attribute =
            |semantic| primitive.get(&semantic).map_or(Ok(Vec::new()), |accessor| buffers.read::<3>(&accessor, 0.0));
        let [positions, uvs, colours, normals] =
            [Semantic::Positions, Semantic::TexCoords(uv_set), Semantic::Colors(0), Semantic::Normals].map(attribute);
        let (positions, uvs, colours, normals) = (positions?, uvs?, colours?, normals?);
        let vertex = |index: usize| Vertex {
            position: positions[index].into(),
            uv: uv_transform.transform_point2(uvs.get(index).map_or(DVec2::ZERO, |uv| DVec2::from_slice(uv)).as_vec2()),
            colour: colours.get(index).map_or(Vec3::ONE, |&colour| DVec3::from(colour).as_vec3()),
            normal: normals.get(index).map_or(Vec3::ZERO, |&normal| DVec3::from(normal).normalize_or_zero().as_vec3()),
        };
        let indices: Vec<usize> = match primitive.indices() {
            Some(accessor) => buffers.read(&accessor, 0.0)?.into_iter().map(|[index]| index as usize).collect(),
            None => (0..positions.len()).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index >= positions.len()) {
            return Err(Error::new(format!("there is no vertex {index} among {}", positions.len())));
        }

        let count = indices.len();
        let polygons = match primitive.mode() {
            Mode::Points | Mode::LineLoop => count,
            Mode::Lines => count / 2,
            Mode::LineStrip => count.saturating_sub(1),
            Mode::Triangles => count / 3,
            Mode::TriangleStrip | Mode::TriangleFan => count.saturating_sub(2),
        };
        limits::check(mesh.polygons.len() + polygons, limits::TRIANGLES, "triangles")?;
        for i in 0..polygons {
            let corners: &[usize] = match primitive.mode() {
                Mode::Points => &[i],
                Mode::Lines => &[2 * i, 2 * i + 1],
                Mode::LineStrip | Mode::LineLoop => &[i, (i + 1) % count],
                Mode::Triangles => &[3 * i, 3 * i + 1, 3 * i + 2],
                // Every other triangle of a strip runs the other way.
                Mode::TriangleStrip => &[i, i + 1 + i % 2, i + 2 - i % 2],
                Mode::TriangleFan => &[i + 1, i + 2, 0],
            };
            mesh.push(corners.iter().map(|&corner| vertex(indices[corner])), material);
        }
    }
    Ok(mesh)
}
