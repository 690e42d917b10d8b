//! The level's faces, each with its plane and what else the tree, the portals and the baking keep asking for.

use std::ops::{Index, Range};
use std::sync::OnceLock;

use glam::{DAffine3, DVec3};

use crate::geometry::{Bounds, BoxIndex, Location, Plane, Ring, polygon, tolerance};
use crate::scene::{DepthType, Filing, Material, MaterialId, ObjectId};
use crate::world::shape::Shape;

#[repr(align(64))]
pub struct Face {
    /// For a line or a dot, any plane that holds it.
    pub plane: Plane,
    pub area: f32,
    /// See [`tolerance::coplanar`].
    pub slack: f32,
    pub material: MaterialId,
    pub group: u32,
    /// See [`Shape::polygon`].
    pub polygon: u32,
    pub two_sided: bool,
    /// Whether it hides what is behind it, at all times.
    pub opaque: bool,
    /// Whether it is a line or a dot.
    pub is_wire: bool,
}

impl Face {
    /// Whether a part of this face, at these distances from a plane, lies in that plane to within `slack`.
    #[inline]
    pub fn lies_in(&self, normal: DVec3, distances: (f64, f64), slack: f32) -> bool {
        Location::of(distances, f64::from(slack.min(self.slack))) == Location::On
            && (self.is_wire || tolerance::parallel(normal, self.plane.normal))
    }
}

/// The faces that came from one sector or one object. The sectors come first, in their own order.
pub struct Group {
    pub faces: Range<usize>,
    pub bounds: Bounds,
    pub object: Option<ObjectId>,
    pub depth_type: DepthType,
    pub filing: Filing,
}

#[derive(Default)]
pub struct Faces {
    pub shape: Shape,
    list: Vec<Face>,
    index: OnceLock<BoxIndex>,
}

impl Index<usize> for Faces {
    type Output = Face;

    #[inline(always)]
    fn index(&self, face: usize) -> &Face {
        &self.list[face]
    }
}

impl Faces {
    /// Adds a shape's faces, but for those with no area.
    pub fn append(&mut self, shape: &Shape, transform: &DAffine3, materials: &[Material], group: usize) {
        self.shape.append(shape, transform, |face, ring| {
            let Some(plane) = polygon::plane_of_any(ring) else { return false };
            let (bounds, area) = (polygon::bounds(ring), polygon::area_vector(ring).length());
            let (material, is_wire) = (&materials[shape.material(face).index()], ring.len() < 3);
            self.list.push(Face {
                plane,
                area: area as f32,
                slack: tolerance::coplanar(&bounds) as f32,
                material: shape.material(face),
                group: group as u32,
                polygon: shape.polygon(face) as u32,
                two_sided: material.two_sided,
                opaque: material.is_opaque() && !is_wire,
                is_wire,
            });
            true
        });
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// A box around all faces.
    pub fn whole(&self) -> Bounds {
        self.shape.bounds
    }

    #[inline(always)]
    pub fn positions(&self, face: usize) -> impl DoubleEndedIterator<Item = DVec3> + Clone {
        self.shape.corners(face).iter().map(
            #[inline(always)]
            |&vertex| self.shape.vertices.positions[vertex as usize],
        )
    }

    pub fn ring(&self, face: usize) -> Ring {
        self.positions(face).collect()
    }

    pub fn bounds(&self, face: usize) -> Bounds {
        Bounds::around(self.positions(face))
    }

    /// The distance along a ray at which it meets the face, from either side.
    #[inline(always)]
    pub fn hit(&self, face: usize, origin: DVec3, direction: DVec3) -> Option<f64> {
        polygon::hit(self.positions(face), &self[face].plane, origin, direction).filter(|_| !self[face].is_wire)
    }

    /// The faces by place, for rays and collisions. Rendering does not need it, so it is built on first use.
    pub fn index(&self) -> &BoxIndex {
        // Building runs on the pool, so it must not happen inside the cell: see `Level::sectors`.
        self.index.get().unwrap_or_else(|| {
            let built = BoxIndex::new(&(0..self.len()).map(|face| self.bounds(face)).collect::<Vec<_>>());
            self.index.get_or_init(|| built)
        })
    }

    /// Offers each face that a ray meets within `reach`, with its distance. `meet` returns a new reach, if it has one.
    #[inline]
    pub fn cast(
        &self,
        origin: DVec3,
        direction: DVec3,
        mut reach: f64,
        mut meet: impl FnMut(usize, f64) -> Option<f64>,
    ) {
        self.index().along(origin, direction, reach, |face| {
            let distance = self.hit(face, origin, direction).filter(|&distance| distance < reach);
            reach = distance.and_then(|distance| meet(face, distance)).unwrap_or(reach);
            reach
        });
    }
}
