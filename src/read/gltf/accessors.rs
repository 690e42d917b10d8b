//! The numbers that an accessor picks out of a buffer view.

use byteorder::{ByteOrder, LittleEndian};

use super::buffers::Buffers;
use super::document::{Accessor, get};
use crate::error::{Error, Result, bail};
use crate::limits;

#[derive(Clone, Copy)]
struct Layout {
    kind: u32,
    components: usize,
    is_normalized: bool,
}

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

impl Accessor {
    pub fn components(&self) -> Result<usize> {
        Ok(match self.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" | "MAT2" => 4,
            "MAT3" => 9,
            "MAT4" => 16,
            other => bail!("{other:?} is not a type of accessor"),
        })
    }

    /// What a stored number is divided by.
    pub fn divisor(&self) -> f64 {
        Layout { kind: self.component_type, components: 1, is_normalized: self.normalized }.divisor()
    }
}

impl Layout {
    fn divisor(self) -> f64 {
        match self.kind {
            I8 if self.is_normalized => i8::MAX.into(),
            U8 if self.is_normalized => u8::MAX.into(),
            I16 if self.is_normalized => i16::MAX.into(),
            U16 if self.is_normalized => u16::MAX.into(),
            _ => 1.0,
        }
    }
}

impl Buffers<'_> {
    /// An accessor's elements, each made into a `T`. Components that they lack are 1.
    pub fn read<const N: usize, T>(&self, index: usize, make: impl Fn([f64; N]) -> T) -> Result<Vec<T>> {
        let accessor = get(&self.document.accessors, index, "accessor")?;
        limits::check(accessor.count, limits::VERTICES * 3 / N.max(3), "elements in one accessor")?;
        let layout = Layout {
            kind: accessor.component_type,
            components: accessor.components()?,
            is_normalized: accessor.normalized,
        };
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset, accessor.count, layout, &make)?,
            None => (0..accessor.count).map(|_| make([0.0; N])).collect(),
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = (&sparse.indices, &sparse.values);
            let of_indices = Layout { kind: indices.component_type, components: 1, is_normalized: false };
            let places =
                self.elements(indices.buffer_view, indices.byte_offset, sparse.count, of_indices, |[at]| at as usize)?;
            for (place, value) in places.into_iter().zip(self.elements(
                values.buffer_view,
                values.byte_offset,
                sparse.count,
                layout,
                &make,
            )?) {
                *elements
                    .get_mut(place)
                    .ok_or_else(|| Error::new("a sparse index is past the end of its accessor"))? = value;
            }
        }
        Ok(elements)
    }

    fn elements<const N: usize, T>(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        layout: Layout,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        let size = match layout.kind {
            I8 | U8 => 1,
            I16 | U16 => 2,
            U32 | F32 => 4,
            other => bail!("{other} is not a type of component"),
        };
        let (bytes, length) = (self.view(view)?, size * layout.components);
        let stride = self.document.buffer_views[view].byte_stride.filter(|&stride| stride > 0).unwrap_or(length);
        let end = count.saturating_sub(1).saturating_mul(stride).saturating_add(offset).saturating_add(length);
        if count > 0 && end > bytes.len() {
            bail!("an accessor runs past the end of buffer view {view}");
        }
        let (divisor, least) = (layout.divisor(), if layout.is_normalized { -1.0 } else { f64::MIN });
        let number = |bytes: &[u8]| -> f64 {
            let whole: f64 = match layout.kind {
                F32 => return LittleEndian::read_f32(bytes).into(),
                U32 => return LittleEndian::read_u32(bytes).into(),
                I8 => bytes[0].cast_signed().into(),
                U8 => bytes[0].into(),
                I16 => LittleEndian::read_i16(bytes).into(),
                _ => LittleEndian::read_u16(bytes).into(),
            };
            (whole / divisor).max(least)
        };
        let element = |element: usize| {
            let bytes = &bytes[offset + element * stride..];
            make(std::array::from_fn(|at| if at < layout.components { number(&bytes[at * size..]) } else { 1.0 }))
        };
        Ok((0..count).map(element).collect())
    }
}
