//! Sectors as the portal traversal needs them, whether the level named them or they were found.

mod doors;
mod find;
mod link;
mod room;
mod rooms;
mod shell;

pub use doors::hang_doors;
pub use find::find;
pub use link::link;
pub use room::Opening;
pub use rooms::Sectors;
