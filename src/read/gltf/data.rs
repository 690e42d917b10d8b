//! A glTF file's bytes: its chunks, its buffers, and the numbers that accessors pick out of them.
//!
//! The gltf crate's own readers trust the file, and panic on a wrong type or a short buffer.

use std::path::Path;

use ::gltf::accessor::{Accessor, DataType};
use ::gltf::{Document, buffer};
use base64::Engine;
use byteorder::{ByteOrder, LittleEndian};

use crate::error::{Error, Result, bail};
use crate::read::binary::Cursor;
use crate::read::find;
use crate::scene::Scene;
use crate::{files, limits};

/// The JSON and the binary chunk of a GLB file.
pub fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let mut cursor = Cursor::new(bytes, 4);
    let (version, _length) = (cursor.size()?, cursor.size()?);
    if version != 2 {
        return Err(cursor.fault(8, format!("this is glTF version {version}, and only version 2 can be read")));
    }
    let chunk = |cursor: &mut Cursor<'_>| {
        let (length, _kind) = (cursor.size()?, cursor.take(4)?);
        cursor.take(length).map(|_| &bytes[cursor.offset - length..cursor.offset])
    };
    let text = chunk(&mut cursor)?;
    Ok((text, (cursor.left() > 0).then(|| chunk(&mut cursor)).transpose()?))
}

/// What a URI names.
pub enum Resource {
    Bytes(Vec<u8>),
    File(String),
}

impl Resource {
    /// Only data in the URI itself and relative paths are followed.
    pub fn of(uri: &str) -> Result<Self> {
        if let Some(data) = uri.strip_prefix("data:") {
            let encoded = data.split_once(";base64,").ok_or_else(|| Error::new("a data URI is not in base64"))?.1;
            return base64::engine::general_purpose::STANDARD.decode(encoded).map(Self::Bytes).map_err(Error::new);
        }
        if uri.contains("://") {
            bail!("{uri} is a URL, and only ordinary files are read");
        }
        Ok(Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()))
    }
}

pub struct Buffers(Vec<Vec<u8>>);

impl Buffers {
    pub fn load(document: &Document, mut blob: Option<&[u8]>, folder: &Path, scene: &mut Scene) -> Result<Self> {
        let mut total = 0;
        let mut load = |buffer: buffer::Buffer| {
            let bytes = match buffer.source() {
                buffer::Source::Bin => blob.take().ok_or_else(|| Error::new("a buffer has no data"))?.to_vec(),
                buffer::Source::Uri(uri) => match Resource::of(uri)? {
                    Resource::Bytes(bytes) => bytes,
                    Resource::File(name) => {
                        let path =
                            find::moved(folder, &name).ok_or_else(|| Error::new(format!("there is no file {name}")))?;
                        files::bytes(&path).inspect(|_| scene.files.push(path))?
                    }
                },
            };
            total += bytes.len();
            limits::check(total, limits::FILE_BYTES, "bytes of buffers").map(|()| bytes)
        };
        document.buffers().map(&mut load).collect::<Result<_>>().map(Self)
    }

    pub fn view(&self, view: &buffer::View) -> Result<&[u8]> {
        let bytes = self.0[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| Error::new(format!("buffer view {} runs past the end of its buffer", view.index())))
    }

    /// An accessor's elements, with `fill` for any components that they lack.
    pub fn read<const N: usize>(&self, accessor: &Accessor, fill: f64) -> Result<Vec<[f64; N]>> {
        limits::check(accessor.count(), limits::VERTICES, "elements in one accessor")?;
        let layout = Layout {
            kind: accessor.data_type(),
            components: accessor.dimensions().multiplicity(),
            normalized: accessor.normalized(),
        };
        let mut elements = match accessor.view() {
            Some(view) => self.elements(&view, accessor.offset(), accessor.count(), layout, fill)?,
            None => vec![[0.0; N]; accessor.count()],
        };
        if let Some(sparse) = accessor.sparse() {
            let (indices, values) = (sparse.indices(), sparse.values());
            let kind = [DataType::U8, DataType::U16, DataType::U32][indices.index_type().size() / 2];
            let places = self.elements(
                &indices.view(),
                indices.offset(),
                sparse.count(),
                Layout { kind, components: 1, normalized: false },
                0.0,
            )?;
            for ([place], value) in
                places.into_iter().zip(self.elements(&values.view(), values.offset(), sparse.count(), layout, fill)?)
            {
                *elements
                    .get_mut(place as usize)
                    .ok_or_else(|| Error::new("a sparse index is past the end of its accessor"))? = value;
            }
        }
        Ok(elements)
    }

    fn elements<const N: usize>(
        &self,
        view: &buffer::View,
        offset: usize,
        count: usize,
        layout: Layout,
        fill: f64,
    ) -> Result<Vec<[f64; N]>> {
        let (bytes, size) = (self.view(view)?, layout.kind.size());
        let stride = view.stride().unwrap_or(size * layout.components).max(1);
        let end = count
            .saturating_sub(1)
            .saturating_mul(stride)
            .saturating_add(offset)
            .saturating_add(size * layout.components);
        if count > 0 && end > bytes.len() {
            bail!("an accessor runs past the end of buffer view {}", view.index());
        }
        let component =
            |element: usize, component: usize| layout.number(&bytes[offset + element * stride + component * size..]);
        Ok((0..count)
            .map(|element| std::array::from_fn(|at| if at < layout.components { component(element, at) } else { fill }))
            .collect())
    }
}

#[derive(Clone, Copy)]
struct Layout {
    kind: DataType,
    components: usize,
    normalized: bool,
}

impl Layout {
    fn number(&self, bytes: &[u8]) -> f64 {
        let (number, most): (f64, f64) = match self.kind {
            DataType::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            DataType::U8 => (bytes[0].into(), u8::MAX.into()),
            DataType::I16 => (LittleEndian::read_i16(bytes).into(), i16::MAX.into()),
            DataType::U16 => (LittleEndian::read_u16(bytes).into(), u16::MAX.into()),
            DataType::U32 => (LittleEndian::read_u32(bytes).into(), u32::MAX.into()),
            DataType::F32 => return LittleEndian::read_f32(bytes).into(),
        };
        if self.normalized { (number / most).max(-1.0) } else { number }
    }
}
