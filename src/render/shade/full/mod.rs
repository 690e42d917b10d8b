//! The full shader: any material, in floats.
//!
//! A small triangle has too few pixels to fill a vector. So [`pixels`] collects those of many faces that share a
//! material, and [`shader`] then works on them a vector at a time.
//!
//! To add a feature: give it a field in [`Physical`](crate::scene::Physical), and use that in [`physical`].

mod physical;
mod pixels;
mod recipe;
mod sampler;
mod shader;
mod studio;

pub use shader::FullShader;
