//! A face as the shaders see it: its material, and what it has at three corners.

use glam::{DMat3, DVec3, Vec2, Vec3, Vec4};
use prefetch_index::prefetch_index;

use super::fading::Fading;
use crate::geometry::polygon;
use crate::render::barycentric::{Barycentric, at_corners};
use crate::render::frame::Frame;
use crate::render::probe::Probe;
use crate::render::view::Projector;
use crate::render::visibility::Draw;
use crate::scene::{Mapping, Material, MaterialId, Shading, srgb};
use crate::world::bodies::{Body, BodyId, Surface};
use crate::world::level::Lightmap;
use crate::world::shape::Basis;

/// What all of a body's faces share.
pub struct BodyView<'a> {
    pub id: BodyId,
    pub body: Body<'a>,
    pub projector: Projector<'a>,
    pub probe: Probe,
    /// Takes its normals to the world's frame, but for their length.
    for_normals: DMat3,
    has_lamps: bool,
    time: f64,
}

impl<'a> BodyView<'a> {
    pub fn of_level(frame: &'a Frame) -> Self {
        let (id, world) = (BodyId::LEVEL, frame.world);
        let body = frame.bodies.get(id);
        Self {
            id,
            body,
            projector: frame.pixel_view.projector(body.transform),
            probe: Probe::in_the_open(world),
            time: frame.settings.time,
            for_normals: DMat3::IDENTITY,
            has_lamps: frame.settings.light && world.lamps().next().is_some(),
        }
    }

    /// Starts to fetch the vertices of a later draw, if it is of this body too.
    #[inline(always)]
    pub fn prefetch(&self, draw: &Draw) {
        if draw.surface.is_some_and(|surface| surface.body == self.id) {
            for vertex in draw.basis.vertices {
                prefetch_index(self.body.positions, vertex as usize);
                self.body.shape.vertices.prefetch(vertex);
            }
        }
    }

    #[inline]
    pub fn turn_to(&mut self, frame: &'a Frame, id: BodyId) {
        (self.id, self.body) = (id, frame.bodies.get(id));
        self.projector = frame.pixel_view.projector(self.body.transform);
        // These cofactors are the inverse transposed, times the determinant.
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.body.transform.matrix3;
        self.for_normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * x.dot(y.cross(z)).signum();
        // Where nothing is baked, the probe has only suns, which are the same everywhere.
        if let Some(probe) = frame.probes.get(id.0 as usize).filter(|_| frame.settings.light && id != BodyId::LEVEL) {
            self.probe = *probe.get_or_init(|| Probe::within_level(frame.world, &self.body.bounds()));
        }
    }
}

pub struct Face<'a, 'b> {
    pub view: &'b BodyView<'a>,
    pub surface: Surface,
    pub material_id: MaterialId,
    pub material: &'a Material,
    /// The vertices at its three corners.
    pub basis: [u32; 3],
    pub is_wire: bool,
    /// `None` with the light off.
    pub lightmap: Option<&'a Lightmap>,
}

impl<'a, 'b> Face<'a, 'b> {
    #[inline(always)]
    pub fn new(frame: &Frame<'a>, view: &'b BodyView<'a>, surface: Surface, basis: Basis) -> Self {
        let (material_id, material) = frame.material(basis.material);
        let can_be_baked = frame.settings.light && surface.body == BodyId::LEVEL;
        let lightmap = if can_be_baked { frame.world.level.lightmaps.of(surface.face as usize) } else { None };
        Self { view, surface, material_id, material, basis: basis.vertices, is_wire: basis.is_wire(), lightmap }
    }

    /// In the body's own space.
    #[inline(always)]
    pub fn positions(&self) -> [DVec3; 3] {
        at_corners(self.basis, |vertex| self.view.body.positions[vertex as usize])
    }

    /// In pixels.
    #[inline(always)]
    pub fn barycentric(&self) -> Barycentric {
        let corners = at_corners(
            self.positions(),
            #[inline(always)]
            |corner| self.view.projector.eye_space(corner),
        );
        if self.is_wire { Barycentric::FLAT } else { Barycentric::new(corners) }
    }

    /// The coordinates in its base colour's texture.
    #[inline(always)]
    pub fn uvs(&self) -> [Vec2; 3] {
        let vertices = &self.view.body.shape.vertices;
        let flowed = self.material.uv_transform_at(self.view.time);
        at_corners(self.basis, |vertex| flowed.transform_point2(vertices.uv(vertex)))
    }

    /// Vertex colour times material colour, with alpha, in the material's own colour space.
    #[inline(always)]
    pub fn tints(&self) -> [Vec4; 3] {
        let (vertices, own) =
            (&self.view.body.shape.vertices, self.material.colour_at(self.view.time).extend(self.material.opacity));
        at_corners(self.basis, |vertex| (own * vertices.colour(vertex)).max(Vec4::ZERO))
    }

    /// The unit normal of the side that is seen, in the world's frame.
    #[inline(always)]
    pub fn flat_normal(&self) -> Vec3 {
        let [a, b, c] = self.positions();
        self.in_world((b - a).cross(c - a))
    }

    /// The same at each corner, for smooth shading.
    #[inline(always)]
    pub fn normals(&self) -> [Vec3; 3] {
        let own =
            at_corners(self.basis, |vertex| self.view.body.normals.get(vertex as usize).copied().unwrap_or_default());
        if own.contains(&Vec3::ZERO) {
            [self.flat_normal(); 3]
        } else {
            at_corners(
                own,
                #[inline(always)]
                |normal| self.in_world(normal.as_dvec3()),
            )
        }
    }

    #[inline(always)]
    fn in_world(&self, normal: DVec3) -> Vec3 {
        (self.view.for_normals * normal).normalize_or_zero().as_vec3() * self.surface.side.sign()
    }

    /// Whether light changes it at all.
    #[inline(always)]
    pub fn takes_light(&self, frame: &Frame) -> bool {
        frame.settings.light && !self.is_wire && matches!(self.material.shading, Shading::Lit | Shading::Physical(_))
    }

    /// Whether it takes light, and a lamp that casts no shadow is near enough to give it some.
    #[inline(always)]
    pub fn has_lamps(&self, frame: &Frame) -> bool {
        if !(self.view.has_lamps && self.takes_light(frame) && self.material.mapping == Mapping::Surface) {
            return false;
        }
        let bounds = polygon::bounds(&self.view.body.ring_in_world(self.surface.face as usize));
        let is_near = |(position, range): (DVec3, f64)| bounds.distance(position) < range;
        frame.world.lamps().any(|lamp| lamp.reach().is_none_or(is_near))
    }

    #[inline(always)]
    pub fn fading(&self, frame: &Frame) -> Option<Fading> {
        let from_afar = || self.view.body.shape.vertices.second_uv(self.basis[0]).x;
        (frame.settings.light && matches!(self.material.shading, Shading::Fading))
            .then(|| Fading { from_afar: from_afar() })
    }

    /// The probe's light.
    #[inline(always)]
    pub fn lights(&self) -> [Vec3; 3] {
        if self.view.body.normals.is_empty() {
            return [self.view.probe.shade(self.flat_normal()); 3];
        }
        at_corners(
            self.normals(),
            #[inline(always)]
            |normal| self.view.probe.shade(normal),
        )
    }

    /// Whether its light, lamps aside, is one colour all over or comes from a light map.
    #[inline(always)]
    pub fn is_even_or_baked(&self) -> bool {
        let body = &self.view.body;
        self.lightmap.is_some() || body.normals.is_empty() && body.shape.vertices.colours.is_empty()
    }

    /// Whether all of it is sure to be one colour, as the faces of a bare scan or of a machine part are.
    #[inline(always)]
    pub fn is_flat(&self, frame: &Frame) -> bool {
        let (body, material) = (&self.view.body, self.material);
        let is_evenly_lit = match material.shading {
            _ if !frame.settings.light => true,
            Shading::Unlit | Shading::Ramp { .. } => true,
            Shading::Lit => body.normals.is_empty() && self.lightmap.is_none(),
            Shading::Fading | Shading::Physical(_) => false,
        };
        let is_bare = material.texture.is_none()
            && material.mapping == Mapping::Surface
            && body.shape.vertices.colours.is_empty();
        frame.fog.is_none() && (self.is_wire && material.texture.is_none() || is_bare && is_evenly_lit)
    }

    /// Gouraud shading: the tint times the probe's light, as the screen stores colours.
    #[inline(always)]
    pub fn lit_colours(&self, frame: &Frame) -> [Vec3; 3] {
        if let Shading::Ramp { colours, gain } = &self.material.shading
            && frame.settings.light
            && !self.is_wire
        {
            let usual = frame.world.lighting.ambient.max_element();
            let mut light = frame.ambient.unwrap_or(usual);
            let mut given_up = light - usual;
            for (facing, strength) in self.facing_lights(frame) {
                light += facing.max(0.0) * (strength - std::mem::take(&mut given_up)).max(0.0);
            }
            let step = (light * gain) as usize;
            return [colours.get(step).or(colours.last()).copied().unwrap_or(self.material.colour); 3];
        }
        if let Some(fading) = self.fading(frame) {
            let nearness = |corner| self.view.projector.eye_space(corner).z.max(frame.view.lens.near).recip();
            return at_corners(self.positions(), |corner| Vec3::splat(fading.at(nearness(corner))));
        }
        let lights = if self.takes_light(frame) { self.lights() } else { [Vec3::ONE; 3] };
        let tints = self.stored_tints();
        at_corners([0, 1, 2], |corner| (tints[corner] * lights[corner]).min(Vec3::ONE))
    }

    #[inline(always)]
    pub fn stored_tints(&self) -> [Vec3; 3] {
        let tints = at_corners(self.tints(), Vec4::truncate);
        match tints {
            _ if !self.material.is_linear || tints == [Vec3::ONE; 3] => tints,
            [a, b, c] if a == b && a == c => [srgb::encode(a); 3],
            _ => at_corners(tints, srgb::encode),
        }
    }

    /// For each light, the cosine of its angle to the face at the first corner, and its strength there.
    pub fn facing_lights(&self, frame: &Frame) -> impl Iterator<Item = (f32, f32)> {
        let (normal, point) = (self.flat_normal(), self.view.body.transform.transform_point3(self.positions()[0]));
        let arrivals = frame.world.lighting.lights.iter().map(move |light| light.arriving(point));
        arrivals.map(move |arrival| (arrival.direction.as_vec3().dot(normal), arrival.colour.max_element()))
    }
}
