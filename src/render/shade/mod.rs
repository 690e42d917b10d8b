//! Paints a tile's draws, far to near, with one of two shaders.
//!
//! | Shader | Works in | Takes |
//! |---|---|---|
//! | [`quick`] | 16-bit integers, one face at a time | Texture times light, on faces of many pixels |
//! | [`full`] | Floats, across many faces at a time | Small faces, and every material that is more than that |
//!
//! A new shading feature goes into [`full`], and [`shaders`] sends the faces that need it there.
//!
//! A face is shaded once for each pixel, at its centre, and [`target`] gives that colour to the samples that the face
//! won. The colour depends only on the face and the pixel, never on how the face was cut or trimmed.

mod colours;
pub mod face;
mod fading;
mod footprint;
mod full;
#[allow(unsafe_code)]
mod gather;
mod lamps;
mod nested;
mod quick;
mod shaders;
mod strip;
mod target;
mod vectors;

pub use shaders::Shaders;
