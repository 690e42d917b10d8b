//! A shape's triangles in clusters of a few dozen neighbours, under a BVH.
//!
//! This is all that is built for an instance. Nothing is cut, so it takes the same time and memory however the
//! triangles cross. Their exact order is left to each frame, which settles it only where two of them overlap.

use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::shape::{Basis, Shape, starts_wide};
use crate::geometry::bvh::{Bvh, LeafSize};
use crate::geometry::{Bounds, polygon, tolerance};
use crate::scene::{Material, MaterialId};

/// The most triangles in a cluster.
pub const TRIANGLES: usize = 64;
/// Leaves and hairs that pass through each other are kept in small clusters, so that the hidden ones are skipped.
const LEAF: LeafSize = LeafSize { usual: 8, tiled: TRIANGLES };

#[derive(Default)]
pub struct Clusters {
    /// Each leaf is a cluster.
    pub bvh: Bvh,
    pub has_wires: bool,
    triangles: Vec<Triangle>,
    /// Cluster by cluster, the indices of the shape's vertices that it uses.
    vertices: Vec<u32>,
    /// Where each cluster's start, and where the last one's end.
    vertex_starts: Vec<u32>,
}

/// A face, or one triangle of a fan over it. A line or a dot repeats its last corner.
///
/// A *quad* has a fourth corner in its plane, which is the cluster's next vertex after its third.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub face: u32,
    pub material: MaterialId,
    /// See [`tolerance::coplanar`].
    pub slack: f32,
    /// Indices into the cluster's own vertices.
    corners: [u8; 3],
    flags: u8,
}

impl Triangle {
    const BLANK: Self = Self { face: 0, material: MaterialId::new(0), slack: 0.0, corners: [0; 3], flags: 0 };
    const TWO_SIDED: u8 = 1;
    const OPAQUE: u8 = 2;
    const WIRE: u8 = 4;
    const QUAD: u8 = 8;

    /// One of four indices into the cluster's own vertices. Unless it is a quad, the last two are the same.
    #[inline(always)]
    pub fn corner(&self, corner: usize) -> usize {
        usize::from(self.corners[corner.min(2)] + u8::from(corner == 3 && self.is_quad()))
    }

    #[inline(always)]
    pub fn is_quad(&self) -> bool {
        self.flags & Self::QUAD != 0
    }

    /// `vertices` are its cluster's.
    #[inline(always)]
    pub fn basis(&self, vertices: &[u32]) -> Basis {
        let [a, b, c] = self.corners.map(usize::from);
        Basis { vertices: [vertices[a], vertices[b], vertices[c]], material: self.material }
    }

    #[inline(always)]
    pub fn is_two_sided(&self) -> bool {
        self.flags & Self::TWO_SIDED != 0
    }

    /// See [`Material::is_opaque`].
    #[inline(always)]
    pub fn is_opaque(&self) -> bool {
        self.flags & Self::OPAQUE != 0
    }

    #[inline(always)]
    pub fn is_wire(&self) -> bool {
        self.flags & Self::WIRE != 0
    }
}

impl Clusters {
    pub fn new(shape: &Shape, materials: &[Material]) -> Self {
        let (fans, positions) = (Fans::of(shape), &shape.vertices.positions);
        let bounds_of = |corners: [u32; 4]| polygon::bounds(&corners.map(|corner| positions[corner as usize]));
        let (bvh, order) = Bvh::group(fans.len(), shape.bounds.centre(), LEAF, |index| bounds_of(fans.get(index).1));

        let mut triangles = vec![Triangle::BLANK; order.len()];
        let mut rest = &mut triangles[..];
        let runs: Vec<_> = (0..bvh.leaves()).filter_map(|leaf| rest.split_off_mut(..bvh.items(leaf).len())).collect();
        let fill = |(leaf, run): (usize, &mut [Triangle])| {
            // In the mesh's own order, their vertices and attributes are read from memory in a row.
            let mut members: SmallVec<[u32; TRIANGLES]> = order[bvh.items(leaf)].into();
            members.sort_unstable();
            let mut used = UsedVertices::default();
            for (triangle, member) in run.iter_mut().zip(members) {
                let (face, corners @ [a, b, c, d]) = fans.get(member as usize);
                let material = &materials[shape.material(face).index()];
                let flags = u8::from(material.two_sided) * Triangle::TWO_SIDED
                    + u8::from(material.is_opaque()) * Triangle::OPAQUE
                    + u8::from(shape.is_wire(face)) * Triangle::WIRE
                    + u8::from(c != d) * Triangle::QUAD;
                let slack = tolerance::coplanar(&bounds_of(corners)) as f32;
                *triangle = Triangle {
                    face: face as u32,
                    material: shape.material(face),
                    slack,
                    corners: [used.number(a), used.number(b), if c == d { used.number(c) } else { used.pair(c, d) }],
                    flags,
                };
            }
            used.list
        };
        let lists: Vec<Vec<u32>> = runs.into_par_iter().enumerate().with_min_len(64).map(fill).collect();

        let mut vertex_starts = vec![0];
        for list in &lists {
            vertex_starts.push(vertex_starts[vertex_starts.len() - 1] + list.len() as u32);
        }
        let has_wires = triangles.iter().any(Triangle::is_wire);
        let clusters = Self { bvh, has_wires, triangles, vertices: lists.concat(), vertex_starts };
        let mut fitted = Bvh::default();
        clusters.fit(positions, shape.bounds.centre(), &mut fitted);
        Self { bvh: fitted, ..clusters }
    }

    /// Makes `bvh` this one, with its boxes around the vertices where they are now.
    pub fn fit(&self, positions: &[DVec3], origin: DVec3, bvh: &mut Bvh) {
        bvh.clone_from(&self.bvh);
        bvh.refit(origin, |cluster| Bounds::around(self.vertices(cluster).iter().map(|&at| positions[at as usize])));
    }

    #[inline(always)]
    pub fn triangles(&self, cluster: usize) -> &[Triangle] {
        &self.triangles[self.bvh.items(cluster)]
    }

    #[inline(always)]
    pub fn vertices(&self, cluster: usize) -> &[u32] {
        &self.vertices[self.vertex_starts[cluster] as usize..self.vertex_starts[cluster + 1] as usize]
    }
}

/// A shape's faces as numbered triangles.
struct Fans<'a> {
    shape: &'a Shape,
    /// Past the first of each face: the face, and the corner at which the triangle ends.
    further: Vec<[u32; 2]>,
}

impl<'a> Fans<'a> {
    fn of(shape: &'a Shape) -> Self {
        let count = |face: usize| if quad(shape, face).is_some() { 3 } else { shape.corners(face).len() };
        let fan = |face: usize| (3..count(face)).map(move |corner| [face as u32, corner as u32]);
        Self { shape, further: (0..shape.len()).flat_map(fan).collect() }
    }

    fn len(&self) -> usize {
        self.shape.len() + self.further.len()
    }

    /// A triangle's face and vertices. Unless it is a quad, the last two are the same.
    #[inline]
    fn get(&self, index: usize) -> (usize, [u32; 4]) {
        let [face, end] = index.checked_sub(self.shape.len()).map_or([index as u32, 2], |at| self.further[at]);
        let corners = self.shape.corners(face as usize);
        let of_fan = || [0, end - 1, end, end].map(|corner| corners[(corner as usize).min(corners.len() - 1)]);
        (face as usize, quad(self.shape, face as usize).unwrap_or_else(of_fan))
    }
}

/// The corners of a face that can stay whole, though it has four.
#[inline]
fn quad(shape: &Shape, face: usize) -> Option<[u32; 4]> {
    let corners: [u32; 4] = shape.corners(face).try_into().ok()?;
    starts_wide(&corners.map(|corner| shape.vertices.positions[corner as usize])).then_some(corners)
}

/// Numbers the vertices of one cluster as they are met.
struct UsedVertices {
    list: Vec<u32>,
    /// By a hash of the vertex: its number, unless another has taken the slot. It is then merely listed twice.
    recent: [u8; 1024],
}

impl Default for UsedVertices {
    fn default() -> Self {
        Self { list: Vec::with_capacity(TRIANGLES), recent: [0; _] }
    }
}

impl UsedVertices {
    #[inline]
    fn number(&mut self, vertex: u32) -> u8 {
        let slot = &mut self.recent[(vertex.wrapping_mul(0x9e37_79b1) >> 22) as usize];
        if self.list.get(usize::from(*slot)) != Some(&vertex) {
            *slot = self.list.len() as u8;
            self.list.push(vertex);
        }
        *slot
    }

    /// Lists two side by side, and returns the number of the first.
    fn pair(&mut self, first: u32, second: u32) -> u8 {
        self.list.extend([first, second]);
        (self.list.len() - 2) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::shapes;

    #[test]
    fn every_face_is_in_the_clusters_whole_and_within_its_boxes() {
        let shape = Shape::new(shapes::sphere(1.0, 60, MaterialId::new(0)));
        let clusters = Clusters::new(&shape, &[Material::default()]);
        let mut areas = vec![0.0; shape.len()];
        for cluster in 0..clusters.bvh.leaves() {
            for triangle in clusters.triangles(cluster) {
                let vertices = [0, 1, 2, 3].map(|corner| clusters.vertices(cluster)[triangle.corner(corner)]);
                let ring = vertices.map(|vertex| shape.vertices.positions[vertex as usize]);
                areas[triangle.face as usize] += polygon::area_vector(&ring).length();
                let mut is_found = false;
                clusters.bvh.near(&Bounds::around([ring[0]]), |near| is_found |= near == cluster);
                assert!(is_found);
            }
        }
        for (face, area) in areas.into_iter().enumerate() {
            let ring: Vec<_> = shape.corners(face).iter().map(|&at| shape.vertices.positions[at as usize]).collect();
            assert!((polygon::area_vector(&ring).length() - area).abs() < 1e-12);
        }
    }
}
