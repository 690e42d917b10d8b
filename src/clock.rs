//! The time of day. In a browser, the standard library has none, and the page supplies it.

#[cfg(not(all(target_arch = "wasm32", feature = "web")))]
pub use std::time::Instant;

#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub use crate::web::Instant;
