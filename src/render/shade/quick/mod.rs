//! The quick shader: texture times light, in 16-bit integers.
//!
//! A draw gets its [`Gradients`], its masks are broken into a [`batch`] of strips, and [`shader`] takes the batch
//! through its stages.

mod batch;
mod curves;
mod gradients;
mod light;
mod lookup;
mod masks;
mod output;
mod perspective;
mod shader;
mod taps;

pub use gradients::{Gradients, Lamplight};
pub use masks::{PixelMasks, Regrouping};
pub use shader::QuickShader;
