//! A scene compiled for rendering, in three parts.
//!
//! | Part | Holds | Changes |
//! |---|---|---|
//! | [`assets`] | Materials, mip maps and meshes, each stored once | Meshes can be added |
//! | [`level`] | The architecture, in world space, with its BSP tree, portals and baked light | Never |
//! | [`instances`] | Every other object: a mesh in a place | Added, hidden, moved and removed |
//!
//! The other modules here only use a [`World`].

pub(crate) mod assets;
pub(crate) mod bodies;
pub(crate) mod clusters;
mod compiled;
mod edit;
mod fitting;
pub(crate) mod instances;
pub(crate) mod layer;
pub(crate) mod level;
pub(crate) mod mipmap;
mod places;
pub(crate) mod rays;
pub(crate) mod shape;
pub(crate) mod snapshot;
mod summary;
mod viewpoints;
mod walker;
pub(crate) mod warps;

pub use compiled::World;
pub use rays::Hit;
pub use summary::Summary;
pub use walker::{Gait, Steering, Walker};
