//! glTF 2.0, as text or GLB.

mod accessors;
mod animation;
mod buffers;
mod document;
mod draco;
mod extensions;
mod lights;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod reader;

pub use reader::read;
