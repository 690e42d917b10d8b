//! The level: the sectors and the fixed objects that are architecture, merged in world space.
//!
//! It is what gets the work that pays off over many frames: a BSP tree, portals and baked light.

mod bake;
pub mod bsp;
pub mod classic;
pub mod faces;
mod members;
mod merged;
pub mod sectors;
pub mod survey;

pub use bake::{Lightmap, transmitted};
pub use merged::Level;
