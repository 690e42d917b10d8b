//! Wavefront OBJ, as tools really write it.
//!
//! The text is cut into chunks at line ends, and [`records`] parses them side by side. Only the few statements that
//! set a state are then gone through in order, and [`parts`] makes each object's mesh.

mod definition;
mod mtl;
mod parts;
mod reader;
mod records;
mod statements;

pub use reader::read;
