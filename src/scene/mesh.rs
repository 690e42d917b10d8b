//! Polygons over shared vertices.

use std::ops::Range;

use glam::DAffine3;
use smallvec::SmallVec;

use super::ids::MaterialId;
use super::rig::Rig;
use super::vertex::{Vertex, Vertices};
use crate::geometry::{Bounds, Ring, polygon};

/// A run of a mesh's corners. It may be concave or bent. Two corners make a line and one makes a dot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Polygon {
    pub(crate) first: u32,
    pub(crate) count: u32,
    pub(crate) material: MaterialId,
}

impl Polygon {
    /// What it is made of.
    pub fn material(&self) -> MaterialId {
        self.material
    }

    #[inline(always)]
    pub(crate) fn corners(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

/// Polygons in the order written. Where two lie in one plane, the later is on top.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mesh {
    pub(crate) vertices: Vertices,
    /// The index of each corner's vertex.
    pub(crate) corners: Vec<u32>,
    pub(crate) polygons: Vec<Polygon>,
    /// How joints and morph targets move the vertices.
    pub rig: Rig,
}

impl Mesh {
    /// Adds a vertex for polygons to share, and returns its index.
    pub fn add_vertex(&mut self, vertex: Vertex) -> u32 {
        self.vertices.push(vertex)
    }

    /// Adds a polygon over vertices that were added before.
    #[inline]
    pub fn add_polygon(&mut self, corners: &[u32], material: MaterialId) {
        if !corners.is_empty() {
            self.polygons.push(Polygon { first: self.corners.len() as u32, count: corners.len() as u32, material });
            self.corners.extend_from_slice(corners);
        }
    }

    /// Adds a polygon with vertices of its own.
    pub fn push(&mut self, corners: impl IntoIterator<Item = Vertex>, material: MaterialId) {
        let corners: SmallVec<[u32; 8]> = corners.into_iter().map(|corner| self.add_vertex(corner)).collect();
        self.add_polygon(&corners, material);
    }

    /// Each polygon's corners and material.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Vec<Vertex>, MaterialId)> {
        self.polygons.iter().map(|polygon| {
            (self.corners[polygon.corners()].iter().map(|&index| self.vertices.get(index)).collect(), polygon.material)
        })
    }

    /// Calls `change` once for each vertex.
    pub fn change_vertices(&mut self, mut change: impl FnMut(&mut Vertex)) {
        let before = std::mem::take(&mut self.vertices);
        for index in 0..before.len() as u32 {
            let mut vertex = before.get(index);
            change(&mut vertex);
            self.vertices.push(vertex);
        }
    }

    /// Adds another mesh's polygons, moved by `transform`. Fronts stay fronts under a mirror. Its rig is left behind.
    pub fn append(&mut self, other: &Mesh, transform: &DAffine3) {
        let (first_vertex, first_corner) = (self.vertices.len() as u32, self.corners.len() as u32);
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        self.vertices.append(&other.vertices, transform);
        self.corners.extend(other.corners.iter().map(|index| first_vertex + index));
        for polygon in &other.polygons {
            let moved = Polygon { first: first_corner + polygon.first, ..*polygon };
            if is_mirrored {
                self.corners[moved.corners()][1..].reverse();
            }
            self.polygons.push(moved);
        }
    }

    /// Its polygons as triangles, each with its material. Lines and dots are left out.
    pub fn triangulated(&self) -> impl Iterator<Item = ([Vertex; 3], MaterialId)> {
        self.iter().flat_map(|(corners, material)| {
            polygon::triangulate(&Self::ring(&corners))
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

    /// A box around all vertices.
    pub fn bounds(&self) -> Bounds {
        polygon::bounds(&self.vertices.positions)
    }

    /// Gives each polygon the material that `choose` returns for its present one.
    pub(crate) fn repaint(&mut self, choose: impl Fn(MaterialId) -> MaterialId) {
        self.polygons.iter_mut().for_each(|polygon| polygon.material = choose(polygon.material));
    }

    pub(crate) fn ring(corners: &[Vertex]) -> Ring {
        corners.iter().map(|corner| corner.position).collect()
    }
}
