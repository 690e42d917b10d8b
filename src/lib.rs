//! A software rasterizer with portals, splitting planes and no z-buffer.

mod error;
mod geometry;
pub mod limits;
mod read;
mod reference;
mod render;
pub mod scene;
pub mod teach;
mod world;
mod write;

pub use glam;

pub use error::{Error, Result, printable};
pub use geometry::{Bounds, Plane};
pub use read::files::text as read_text;
pub use read::{BUILT_IN, BuiltIn, LoadOptions};
pub use reference::Reference;
pub use render::{Filter, InstructionSet, Renderer, Settings, Splits, Stages, Stats};
pub use scene::{Camera, Pose, Scene};
pub use world::{Summary, World};
pub use write::{refuse_own, write_file};
