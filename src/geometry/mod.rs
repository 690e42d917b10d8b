//! Planes, boxes and convex polygons in f64. Nothing here knows of scenes or frames.
//!
//! Space is right-handed with Y up, in metres. A polygon's front is the side from which it runs counter-clockwise.

mod bounds;
mod box_index;
pub(crate) mod bvh;
mod partition;
mod plane;
pub(crate) mod polygon;
pub(crate) mod tolerance;

pub use bounds::Bounds;
pub(crate) use bounds::CompactBox;
pub(crate) use box_index::BoxIndex;
pub(crate) use partition::{Partition, Piece, partition};
pub(crate) use plane::{Location, Plane, Side};
pub(crate) use polygon::Ring;
