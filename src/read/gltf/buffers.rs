//! A glTF file's bytes: its buffers, and the views into them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::document::{Document, get};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::limits;
use crate::read::store::Store;
use crate::scene::Scene;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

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
            return BASE64.decode(encoded).map(Self::Bytes).map_err(Error::caused_by);
        }
        if uri.contains("://") {
            bail!("{uri} is a URL, and only ordinary files are read");
        }
        Ok(Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()))
    }
}

pub struct Buffers<'a> {
    pub document: &'a Document,
    /// One that is missing is an error only if it is needed: it may be the spare of a compressed one.
    buffers: Vec<Result<Cow<'a, [u8]>>>,
    /// By view.
    unpacked: HashMap<usize, Vec<u8>>,
}

impl<'a> Buffers<'a> {
    pub fn load(
        document: &'a Document,
        mut blob: Option<&'a [u8]>,
        store: &Store<'a>,
        folder: &Path,
        scene: &mut Scene,
    ) -> Result<Self> {
        let mut load = |uri: Option<&str>| match uri.map(Resource::of).transpose()? {
            None => blob.take().map(Cow::Borrowed).ok_or_else(|| Error::new("a buffer has no data")),
            Some(Resource::Bytes(bytes)) => Ok(Cow::Owned(bytes)),
            Some(Resource::File(name)) => {
                let missing = || Error::new(format!("there is no file {name}")).of_kind(ErrorKind::NotFound);
                let path = store.moved(folder, &name).ok_or_else(missing)?;
                scene.files.push(path.clone());
                store.bytes(&path)
            }
        };
        let (mut all, mut total) = (Self { document, buffers: Vec::new(), unpacked: HashMap::new() }, 0);
        for buffer in &document.buffers {
            let bytes = load(buffer.uri.as_deref());
            total += bytes.as_ref().map_or(0, |bytes| bytes.len());
            limits::check(total, limits::FILE_BYTES, "bytes of buffers")?;
            all.buffers.push(bytes);
        }
        #[cfg(feature = "meshopt")]
        all.unpack_views()?;
        Ok(all)
    }

    #[cfg(feature = "meshopt")]
    fn unpack_views(&mut self) -> Result<()> {
        let views = self.document.buffer_views.iter().enumerate();
        for (index, packed) in views.filter_map(|(index, view)| Some((index, view.extensions.meshopt.as_deref()?))) {
            let bytes = self.part(packed.buffer, packed.byte_offset, packed.byte_length);
            let unpacked = bytes.and_then(|bytes| super::meshopt::unpack(packed, bytes));
            self.unpacked.insert(index, unpacked.map_err(|error| error.about(format!("buffer view {index}")))?);
        }
        limits::check(self.unpacked.values().map(Vec::len).sum(), limits::FILE_BYTES, "bytes of buffers")
    }

    fn part(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let whole = get(&self.buffers, buffer, "buffer")?.as_ref().map_err(Error::clone)?;
        whole
            .get(offset..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(|| Error::new("it runs past the end of its buffer"))
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = get(&self.document.buffer_views, index, "buffer view")?;
        let own = || {
            self.part(view.buffer, view.byte_offset, view.byte_length)
                .map_err(|error| error.about(format!("buffer view {index}")))
        };
        self.unpacked.get(&index).map_or_else(own, |bytes| Ok(bytes))
    }
}
