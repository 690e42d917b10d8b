//! Faces: the flat, convex pieces of a mesh's polygons.
//!
//! Texture, colour and normal vary linearly over a face, so three of its corners fix them everywhere. Cutting a face
//! into fragments then needs positions only, and cannot shift its texture.

use std::ops::Index;

use glam::{DVec3, Vec3};

use crate::geometry::{Bounds, Plane, Ring, Side, polygon, tolerance};
use crate::scene::{Alpha, Material, Mesh, Vertex};

#[repr(align(64))]
pub struct Face {
    /// For a line or a dot, any plane that holds it.
    pub plane: Plane,
    pub area: f32,
    /// See [`tolerance::coplanar`].
    pub slack: f32,
    pub material: u32,
    pub group: u32,
    pub two_sided: bool,
    /// Whether it hides what is behind it, at all times.
    pub opaque: bool,
    /// Whether its corners are all white and have no normals of their own.
    pub is_bare: bool,
    first: u32,
    count: u16,
    /// The two corners that make the widest triangle with the first.
    basis: [u16; 2],
}

impl Face {
    /// Whether it is a line or a dot.
    #[inline]
    pub fn is_wire(&self) -> bool {
        self.count < 3
    }

    /// Whether a part of this face, at these distances from a plane, lies in that plane to within `slack`.
    #[inline]
    pub fn lies_in(&self, normal: DVec3, distances: (f64, f64), slack: f32) -> bool {
        Side::of(distances, f64::from(slack.min(self.slack))) == Side::On
            && (self.is_wire() || tolerance::parallel(normal, self.plane.normal))
    }
}

/// Faces in the order of their polygons, so that of two in one plane the higher index is on top.
#[derive(Default)]
pub struct Faces {
    list: Vec<Face>,
    vertices: Vec<Vertex>,
    whole: Bounds,
}

impl Index<usize> for Faces {
    type Output = Face;

    #[inline]
    fn index(&self, face: usize) -> &Face {
        &self.list[face]
    }
}

impl Faces {
    pub fn of(mesh: &Mesh, materials: &[Material], group: usize) -> Self {
        let mut faces = Self::default();
        faces.extend(mesh, materials, group);
        faces
    }

    /// Adds a mesh. A polygon stays whole if it can be a face; one with no area is dropped.
    pub fn extend(&mut self, mesh: &Mesh, materials: &[Material], group: usize) {
        self.whole = self.whole.union(mesh.bounds());
        self.vertices.reserve(mesh.vertices.len());
        for (corners, material) in mesh.iter() {
            let mut add = |corners: &[Vertex]| self.push(corners, material, &materials[material], group);
            if !add(corners) && corners.len() > 3 {
                for triangle in polygon::triangulate(&Mesh::ring(corners)) {
                    add(&triangle.map(|corner| corners[corner]));
                }
            }
        }
    }

    fn push(&mut self, corners: &[Vertex], index: usize, material: &Material, group: usize) -> bool {
        let ring = Mesh::ring(corners);
        let bounds = polygon::bounds(&ring);
        let area = polygon::area_vector(&ring).length();
        let (plane, basis) = if let [last] | [_, last] = ring[..] {
            let along = (last - ring[0]).normalize_or(DVec3::X);
            (Plane::through(last, along.any_orthonormal_vector()), [0; 2])
        } else {
            let thickness = tolerance::cut(&bounds);
            let Some(plane) = polygon::plane(&ring).filter(|_| area > thickness * bounds.diagonal()) else {
                return false;
            };
            let basis = widest_triangle(&ring);
            let whole = ring.len() == 3
                || Side::of(plane.distances(&ring), thickness) == Side::On
                    && polygon::is_convex(&ring, plane.normal)
                    && varies_linearly(corners, basis);
            if !whole {
                return false;
            }
            (plane, basis)
        };
        self.list.push(Face {
            plane,
            area: area as f32,
            slack: tolerance::coplanar(&bounds) as f32,
            material: index as u32,
            group: group as u32,
            two_sided: material.two_sided,
            opaque: material.alpha == Alpha::Opaque && material.cycle.is_none() && ring.len() >= 3,
            is_bare: corners.iter().all(|corner| corner.colour == Vec3::ONE && corner.normal == Vec3::ZERO),
            first: self.vertices.len() as u32,
            count: ring.len() as u16,
            basis: basis.map(|corner| corner as u16),
        });
        self.vertices.extend_from_slice(corners);
        true
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// A box around all faces.
    pub fn whole(&self) -> Bounds {
        self.whole
    }

    #[inline]
    pub fn corners(&self, face: usize) -> &[Vertex] {
        let face = &self.list[face];
        &self.vertices[face.first as usize..][..face.count as usize]
    }

    /// The three corners that fix the face's texture and colour.
    #[inline]
    pub fn basis(&self, face: usize) -> [&Vertex; 3] {
        let (corners, [b, c]) = (self.corners(face), self.list[face].basis);
        [&corners[0], &corners[b as usize], &corners[c as usize]]
    }

    #[inline]
    pub fn positions(&self, face: usize) -> impl DoubleEndedIterator<Item = DVec3> + Clone {
        self.corners(face).iter().map(|corner| corner.position)
    }

    pub fn ring(&self, face: usize) -> Ring {
        self.positions(face).collect()
    }

    pub fn bounds(&self, face: usize) -> Bounds {
        Bounds::around(self.positions(face))
    }

    /// The distance along a ray at which it meets the face, from either side.
    #[inline]
    pub fn hit(&self, face: usize, origin: DVec3, direction: DVec3) -> Option<f64> {
        polygon::hit(self.positions(face), &self.list[face].plane, origin, direction)
            .filter(|_| !self.list[face].is_wire())
    }
}

fn widest_triangle(ring: &[DVec3]) -> [usize; 2] {
    let best = |size: &dyn Fn(DVec3) -> f64| {
        (1..ring.len()).max_by(|&a, &b| size(ring[a] - ring[0]).total_cmp(&size(ring[b] - ring[0]))).unwrap_or(0)
    };
    let far = best(&|side| side.length_squared());
    [far, best(&|side| side.cross(ring[far] - ring[0]).length_squared())]
}

fn varies_linearly(corners: &[Vertex], [b, c]: [usize; 2]) -> bool {
    let [a, b, c] = [corners[0], corners[b], corners[c]];
    corners.iter().all(|corner| {
        let w = polygon::weights([a.position, b.position, c.position], corner.position);
        let fits = |of: fn(&Vertex) -> Vec3, within| {
            (of(&a) + (of(&b) - of(&a)) * w.y + (of(&c) - of(&a)) * w.z).abs_diff_eq(of(corner), within)
        };
        fits(|v| v.uv.extend(0.0), tolerance::TEXTURE_FIT)
            && fits(|v| v.colour, tolerance::SHADE_FIT)
            && fits(|v| v.normal, tolerance::SHADE_FIT)
    })
}
