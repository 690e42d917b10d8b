//! Makes a frame. [`renderer`] names the stages in order, and [`textbook`] is all of them again, as a lecture has them.
//!
//! ```text
//! once       place the objects, and follow the portals                    frame, portals
//!            in the two inexact orders, sort the polygons by depth        depth_sort
//! each tile  find which surfaces show at which samples                    visibility
//!            divide those between light and shadow                        visibility
//!            paint them, far to near                                      shade
//!            and at a mirror or a warp, do all three again within it      gates
//! ```
//!
//! No stage keeps a depth for a pixel, a sample or a span.

mod barycentric;
pub(crate) mod depth_sort;
pub(crate) mod frame;
pub(crate) mod gates;
pub(crate) mod grid;
mod instructions;
pub(crate) mod list;
pub(crate) mod masks;
pub(crate) mod portals;
mod probe;
pub(crate) mod rect;
pub(crate) mod renderer;
mod scan;
mod settings;
pub(crate) mod shade;
mod stats;
pub(crate) mod steps;
pub(crate) mod textbook;
mod textbook_fill;
pub(crate) mod tiles;
pub(crate) mod view;
pub(crate) mod visibility;

pub use frame::Part;
pub use instructions::InstructionSet;
pub use renderer::Renderer;
pub use settings::{Engine, Filter, Settings, Splits};
pub use stats::{Stages, Stats};
