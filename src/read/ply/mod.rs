//! PLY, as text or binary: meshes and point clouds, with colours, normals and textures.

mod header;
mod reader;
mod values;

pub use reader::read;
