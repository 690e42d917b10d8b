//! Primitives that are compressed with Draco.

use draco_core::{DecoderBuffer, Mesh, MeshDecoder};

use super::document::{Accessor, Draco};
use crate::error::{Error, Result};
use crate::limits;

pub struct Unpacked<'a> {
    pub about: &'a Draco,
    mesh: Mesh,
}

impl<'a> Unpacked<'a> {
    pub fn new(about: &'a Draco, bytes: &[u8]) -> Result<Self> {
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes), &mut mesh);
        decoded.map_err(|error| Error::new(format!("its Draco data is damaged: {error}")))?;
        limits::check(mesh.num_faces(), limits::TRIANGLES, "triangles")?;
        limits::check(mesh.num_points(), limits::VERTICES, "vertices")?;
        Ok(Self { about, mesh })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// As [`Buffers::read`](super::buffers::Buffers::read) would. The accessor says only how the numbers are meant.
    pub fn read<const N: usize, T>(
        &self,
        id: usize,
        accessor: &Accessor,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let attribute = self.mesh.attribute_by_unique_id(id as u32);
        let attribute = attribute.ok_or_else(|| Error::new(format!("its Draco data has no attribute {id}")))?;
        let (components, divisor) = (usize::from(attribute.num_components()).clamp(1, N), accessor.divisor());
        let element = |numbers: &[f32]| {
            make(std::array::from_fn(|at| numbers.get(at).map_or(1.0, |&number| f64::from(number) / divisor)))
        };
        Ok(attribute.read_f32s(self.mesh.num_points(), components).chunks_exact(components).map(element).collect())
    }
}
