//! A software rasterizer with portals, splitting planes and no z-buffer.

mod error;
mod geometry;
pub mod limits;
mod read;
mod render;
pub mod scene;
mod world;

pub use glam;

pub use error::{Error, Result, printable};
pub use geometry::{Bounds, Plane};
pub use render::{Filter, InstructionSet, Renderer, Settings, Splits, Stages, Stats};
pub use scene::{Camera, Pose, Scene};
pub use world::{Summary, World};
