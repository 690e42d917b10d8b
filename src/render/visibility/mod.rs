//! Finds which surfaces show at which samples of one tile. Shading, the teaching views and the reference all use the
//! [`DrawList`] that comes of it.
//!
//! ```text
//! the level    bsp_walk takes its faces near to far ----> coverage keeps what nothing nearer covers
//! instances    a sweep takes their triangles roughly ---> claims settles each overlap by the two planes
//!              near to far
//! ```
//!
//! Both only skip work. The picture is the one that painting every polygon, far to near, would give.
//!
//! [`shadows`] then runs the same two from each live light, to find which samples that reaches.

mod bsp_walk;
mod coverage;
mod cutout;
mod draws;
mod instances;
mod region;
mod shadows;
mod tile;

pub use coverage::MAX_TILE_WIDTH;
pub use draws::{Draw, DrawList, Masks, UNLIT};
pub use region::Region;
pub use tile::Visibility;
