//! A polygon's corners as the written formats want them.

use crate::scene::{Material, Vertex, srgb};

/// With its material's texture transform applied, and its colour as the screen stores it.
pub fn corner(vertex: Vertex, material: &Material) -> Vertex {
    Vertex { uv: material.uv_transform.transform_point2(vertex.uv), colour: stored(vertex.colour, material), ..vertex }
}

/// One of a material's colours, as the screen stores it.
pub fn stored(colour: glam::Vec3, material: &Material) -> glam::Vec3 {
    if material.is_linear && colour != glam::Vec3::ONE { srgb::encode(colour) } else { colour }
}
