//! Readers. Each turns one format into a [`Scene`](crate::Scene), and knows nothing of how it will be drawn.

mod binary;
mod built_in;
mod camera_path;
mod doom;
mod formats;
mod gltf;
mod images;
mod level;
mod load;
pub(crate) mod lvl;
mod maze;
mod named;
mod obj;
mod options;
mod patterns;
mod plan;
mod ply;
mod rend386;
mod stl;
mod store;
mod text;
mod upright;

pub use built_in::{BUILT_IN, BuiltIn};
pub use options::{LoadOptions, Up};
