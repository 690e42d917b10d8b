//! One way to reach any face at one time, be it the level's, a standing instance's or a moving one's.

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::clusters::Clusters;
use super::compiled::World;
use super::instances::Instance;
use super::layer::Layer;
use super::shape::Shape;
use super::snapshot::Snapshot;
use crate::geometry::bvh::Bvh;
use crate::geometry::{Bounds, Ring, Side, polygon};
use crate::scene::ObjectId;

/// The level is body 0. Then come the standing instances, and then the moving ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u32);

impl BodyId {
    pub const LEVEL: Self = Self(0);

    #[inline(always)]
    pub fn standing(index: usize) -> Self {
        Self(1 + index as u32)
    }
}

/// One side of one face.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Surface {
    pub body: BodyId,
    pub face: u32,
    pub side: Side,
}

/// The level or an instance, as it is at one time.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub shape: &'a Shape,
    /// The shape's own, unless it is bent.
    pub positions: &'a [DVec3],
    pub normals: &'a [Vec3],
    pub transform: &'a DAffine3,
    /// With the boxes around them. The level has none if it has a BSP tree.
    pub clusters: Option<(&'a Clusters, &'a Bvh)>,
    /// `None` for the level.
    pub instance: Option<&'a Instance>,
}

impl<'a> Body<'a> {
    #[inline(always)]
    fn rigid(shape: &'a Shape, clusters: Option<&'a Clusters>, instance: Option<&'a Instance>) -> Self {
        Self {
            shape,
            positions: &shape.vertices.positions,
            normals: &shape.vertices.normals,
            transform: instance.map_or(&DAffine3::IDENTITY, |instance| &instance.transform),
            clusters: clusters.map(|clusters| (clusters, &clusters.bvh)),
            instance,
        }
    }

    /// A face's corners, in the body's own space.
    #[inline]
    pub fn ring(&self, face: usize) -> Ring {
        self.shape.corners(face).iter().map(|&vertex| self.positions[vertex as usize]).collect()
    }

    /// The same in world space, still counter-clockwise from the front.
    pub fn ring_in_world(&self, face: usize) -> Ring {
        let mut ring: Ring = self.ring(face).iter().map(|&corner| self.transform.transform_point3(corner)).collect();
        if self.transform.matrix3.determinant() < 0.0 {
            ring.reverse();
        }
        ring
    }

    /// The texture coordinates and the vertex alpha at a point of a face, in the body's own space.
    pub fn texture_at(&self, face: usize, point: DVec3) -> (Vec2, f32) {
        let (basis, vertices) = (self.shape.basis(face).vertices, &self.shape.vertices);
        let shares = polygon::weights(basis.map(|vertex| self.positions[vertex as usize]), point);
        let [a, b, c] = basis.map(|vertex| vertices.uv(vertex).extend(vertices.colour(vertex).w));
        let mixed = a + (b - a) * shares.y + (c - a) * shares.z;
        (mixed.truncate(), mixed.z)
    }

    /// The most that its transform lengthens anything by.
    #[inline]
    pub fn stretch(&self) -> f64 {
        // It is no more than the root of the largest row sum of this product.
        let matrix = self.transform.matrix3;
        ((matrix.transpose() * matrix).abs() * DVec3::ONE).max_element().sqrt()
    }

    /// In its own space.
    pub fn own_bounds(&self) -> Bounds {
        self.clusters.map_or(self.shape.bounds, |(_, bvh)| bvh.bounds())
    }

    /// In world space.
    pub fn bounds(&self) -> Bounds {
        self.own_bounds().transformed(self.transform)
    }
}

/// A world at one time.
#[derive(Clone, Copy)]
pub struct Bodies<'a> {
    pub world: &'a World,
    pub snapshot: &'a Snapshot,
}

impl<'a> Bodies<'a> {
    #[inline(always)]
    pub fn get(&self, id: BodyId) -> Body<'a> {
        let World { level, assets, instances, .. } = self.world;
        let of = |instance: &'a Instance| {
            Body::rigid(assets.shape(instance.mesh), assets.clusters(instance.mesh), Some(instance))
        };
        let Some(index) = (id.0 as usize).checked_sub(1) else {
            return Body::rigid(&level.faces.shape, level.clusters.as_ref(), None);
        };
        let Some(index) = index.checked_sub(instances.standing.len()) else { return of(&instances.standing[index]) };
        let placed = &self.snapshot.placed[index];
        if let Some((shape, clusters)) = placed.part.as_deref() {
            return Body::rigid(shape, Some(clusters), Some(&placed.instance));
        }
        let body = of(&placed.instance);
        let Some(bent) = placed.bent.map(|bent| &self.snapshot.bent[bent]) else { return body };
        let clusters = body.clusters.map(|(clusters, _)| (clusters, &bent.bvh));
        Body { positions: &bent.vertices.positions, normals: &bent.vertices.normals, clusters, ..body }
    }

    #[inline(always)]
    fn first_moving(&self) -> u32 {
        1 + self.world.instances.standing.len() as u32
    }

    pub fn moving(&self) -> impl Iterator<Item = BodyId> + use<> {
        (self.first_moving()..self.first_moving() + self.snapshot.placed.len() as u32).map(BodyId)
    }

    /// All but the level.
    pub fn instances(&self) -> impl Iterator<Item = BodyId> + use<> {
        (1..self.first_moving()).map(BodyId).chain(self.moving())
    }

    /// The object that a face belongs to, unless it is a sector's.
    #[inline]
    pub fn object(&self, body: BodyId, face: u32) -> Option<ObjectId> {
        let level = &self.world.level;
        let in_level = || level.groups[level.faces[face as usize].group as usize].object;
        self.get(body).instance.map_or_else(in_level, |instance| Some(instance.object))
    }

    #[inline]
    pub fn layer(&self, Surface { body, face, side }: Surface) -> Layer {
        Layer::new(side, body.0 >= self.first_moving(), self.object(body, face), face)
    }

    /// A number that only this surface's face has.
    #[inline(always)]
    pub fn number(&self, Surface { body, face, .. }: Surface) -> usize {
        self.get(body).instance.map_or(0, |instance| instance.faces_before) + face as usize
    }
}
