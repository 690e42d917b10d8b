//! The exact order of everything outside the BSP tree: instances, moving and bent meshes, foliage and scans.
//!
//! Nothing is cut. Two facts make that possible:
//!
//! - Order matters only where two masks overlap. On a smooth surface they hardly ever do.
//! - Two planes meet in a line on screen, and one is in front on each side of it. So an overlap is settled by dividing
//!   the *masks* along that line.
//!
//! [`sweep`] takes the triangles roughly near to far, and [`small`] scan converts most of them. In each cell,
//! [`claims`] lists which [`facet`] holds which samples, and [`glass`] orders those that show through each other.

mod chain;
mod claims;
mod facet;
mod glass;
mod level;
mod packs;
mod small;
mod sweep;
mod triangles;

pub use sweep::Sweep;
