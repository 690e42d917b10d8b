//! Polygons and their corners.

use glam::{DAffine3, DVec3, Vec2, Vec3};

use crate::geometry::{Bounds, Ring, polygon};

/// A polygon's corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Vertex {
    /// Metres.
    pub position: DVec3,
    /// Texture coordinates in repeats, from the texture's top left.
    pub uv: Vec2,
    /// Multiplies the texture; 1 leaves it as it is.
    pub colour: Vec3,
    /// The normal for smooth shading, or zero for the polygon's own.
    pub normal: Vec3,
}

impl Vertex {
    /// A white, flat-shaded corner.
    pub const fn at(position: DVec3) -> Self {
        Self { position, uv: Vec2::ZERO, colour: Vec3::ONE, normal: Vec3::ZERO }
    }

    /// The same with texture coordinates.
    pub fn with_uv(self, uv: Vec2) -> Self {
        Self { uv, ..self }
    }
}

/// A run of a mesh's vertices. It may be concave or bent. Two corners make a line and one makes a dot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Polygon {
    first: u32,
    count: u32,
    material: u32,
}

impl Polygon {
    /// Its index in the scene's materials.
    pub fn material(&self) -> usize {
        self.material as usize
    }
}

/// Polygons in the order written. Where two lie in one plane, the later is on top.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) polygons: Vec<Polygon>,
}

impl Mesh {
    /// Adds a polygon.
    pub fn push(&mut self, corners: impl IntoIterator<Item = Vertex>, material: usize) {
        let first = self.vertices.len();
        self.vertices.extend(corners);
        let count = (self.vertices.len() - first) as u32;
        if count > 0 {
            self.polygons.push(Polygon { first: first as u32, count, material: material as u32 });
        }
    }

    /// Each polygon's corners and material.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Vertex], usize)> {
        self.polygons.iter().map(|polygon| (self.corners(polygon), polygon.material()))
    }

    /// The same, for changing the corners.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&mut [Vertex], usize)> {
        let mut rest = &mut self.vertices[..];
        self.polygons
            .iter()
            .filter_map(move |polygon| Some((rest.split_off_mut(..polygon.count as usize)?, polygon.material())))
    }

    /// Adds another mesh's polygons, moved by `transform`. Fronts stay fronts under a mirror.
    pub fn append(&mut self, other: &Mesh, transform: &DAffine3) {
        let for_normals = transform.matrix3.inverse().transpose().as_mat3();
        let mirrored = transform.matrix3.determinant() < 0.0;
        for (corners, material) in other.iter() {
            let first = self.vertices.len();
            let moved = corners.iter().map(|corner| Vertex {
                position: transform.transform_point3(corner.position),
                normal: (for_normals * corner.normal).normalize_or_zero(),
                ..*corner
            });
            self.push(moved, material);
            if mirrored {
                self.vertices[first + 1..].reverse();
            }
        }
    }

    /// Its polygons as triangles, each with its material. Lines and dots are left out.
    pub fn triangulated(&self) -> impl Iterator<Item = ([Vertex; 3], usize)> {
        self.iter().flat_map(|(corners, material)| {
            polygon::triangulate(&Self::ring(corners))
                .into_iter()
                .map(move |triangle| (triangle.map(|corner| corners[corner]), material))
        })
    }

    /// A copy moved by `transform`.
    pub fn transformed(&self, transform: &DAffine3) -> Mesh {
        let mut moved = Mesh::default();
        moved.append(self, transform);
        moved
    }

    /// Triangles as read: n - 2 for each polygon.
    pub fn triangles(&self) -> usize {
        self.polygons.iter().map(|polygon| polygon.count.saturating_sub(2) as usize).sum()
    }

    /// A box around all corners.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.vertices.iter().map(|vertex| vertex.position))
    }

    pub(crate) fn corners(&self, polygon: &Polygon) -> &[Vertex] {
        &self.vertices[polygon.first as usize..][..polygon.count as usize]
    }

    /// Gives each polygon the material that `choose` returns for its index and its present material.
    pub(crate) fn repaint(&mut self, mut choose: impl FnMut(usize, usize) -> usize) {
        for (index, polygon) in self.polygons.iter_mut().enumerate() {
            polygon.material = choose(index, polygon.material()) as u32;
        }
    }

    pub(crate) fn ring(corners: &[Vertex]) -> Ring {
        corners.iter().map(|corner| corner.position).collect()
    }
}
