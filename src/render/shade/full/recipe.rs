//! Which kind of light a face gets from the full shader, and what that needs from its corners.

use glam::{Vec2, Vec3, Vec4};

use super::pixels::{Attribute, Corners};
use super::sampler::Sampler;
use crate::render::barycentric::at_corners;
use crate::render::frame::Frame;
use crate::render::shade::face::Face;
use crate::scene::{MaterialId, Shading};

/// What all the faces of a batch have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    pub material: MaterialId,
    pub light: Light,
    pub has_lightmap: bool,
    pub has_lamps: bool,
    /// See [`Draw::lit_by`](crate::render::visibility::Draw::lit_by).
    pub lit_by: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Light {
    /// There is none, or the tint has it already.
    InTint,
    /// It multiplies the stored colour.
    Plain,
    Physical,
}

impl Recipe {
    #[inline(always)]
    pub fn of(frame: &Frame, face: &Face, has_lamps: bool, lit_by: u32) -> Self {
        let has_lightmap = face.lightmap.is_some();
        let light = match face.material.shading {
            _ if !face.takes_light(frame) => Light::InTint,
            Shading::Physical(_) => Light::Physical,
            _ if has_lamps || has_lightmap || face.material.is_linear => Light::Plain,
            _ => Light::InTint,
        };
        Self { material: face.material_id, light, has_lightmap, has_lamps, lit_by }
    }

    #[inline(always)]
    pub fn needs_normals(self) -> bool {
        self.light == Light::Physical || self.has_lamps
    }

    #[inline(always)]
    pub fn fill_in(self, frame: &Frame, face: &Face, corners: &mut Corners) {
        let (material, body) = (face.material, &face.view.body);
        let mut tints = face.tints();
        if self.light == Light::InTint && frame.settings.light && !material.is_linear {
            let lit = face.lit_colours(frame);
            tints = at_corners([0, 1, 2], |corner| lit[corner].extend(tints[corner].w));
        }
        corners.tint = Attribute::new(tints);

        let vertices = &body.shape.vertices;
        if material.texture.is_some() || self.light == Light::Physical {
            let both = |vertex| Vec4::from((vertices.uv(vertex), vertices.second_uv(vertex)));
            corners.uv = Attribute::new(at_corners(face.basis, both));
        }
        if let Some(lightmap) = face.lightmap {
            corners.light = Attribute::of_three(at_corners(face.positions(), |corner| {
                lightmap.place(corner).as_vec2().extend(0.0)
            }));
            corners.lightmap = lightmap.image;
            let baked = if self.light == Light::Plain { face.stored_tints()[0] } else { Vec3::ONE };
            corners.unbake = baked.max(Vec3::splat(1e-3)).recip().extend(0.0);
        } else if self.light == Light::Plain {
            corners.light = Attribute::of_three(face.lights());
        }
        if self.needs_normals() {
            let from_eye = |corner| (body.transform.transform_point3(corner) - frame.view.eye).as_vec3();
            let positions = at_corners(face.positions(), from_eye);
            corners.position = Attribute::of_three(positions);
            corners.normal = Attribute::of_three(face.normals());
            if let Some(map) = material.physical().and_then(|physical| physical.normal_map.as_ref()) {
                let own_set =
                    |vertex| if map.uses_second_uv { vertices.second_uv(vertex) } else { vertices.uv(vertex) };
                let uvs = at_corners(face.basis, |vertex| map.uv_transform.transform_point2(own_set(vertex)));
                corners.tangents =
                    tangents(positions, uvs).map(|tangent| tangent.extend(0.0) * face.surface.side.sign());
            }
        }
    }
}

/// The directions on a face in which `u` rises and `v` falls.
#[inline(always)]
fn tangents([a, b, c]: [Vec3; 3], [at_a, at_b, at_c]: [Vec2; 3]) -> [Vec3; 2] {
    let (second, third) = (at_b - at_a, at_c - at_a);
    let sign = second.perp_dot(third).signum();
    let along_u = (b - a) * third.y - (c - a) * second.y;
    let along_v = (c - a) * second.x - (b - a) * third.x;
    [along_u.normalize_or_zero() * sign, along_v.normalize_or_zero() * -sign]
}

/// For each of a material's [`maps`](Material::maps) that is in use.
pub fn samplers<'a>(frame: &Frame<'a>, recipe: Recipe) -> [Option<Sampler<'a>>; 6] {
    let assets = &frame.world.assets;
    let (maps, mipmaps) = (assets.materials[recipe.material].maps(), assets.mipmaps(recipe.material));
    // Of the others, only the emission is a colour.
    let is_light = [assets.materials[recipe.material].is_linear, false, false, false, true, false];
    std::array::from_fn(|index| {
        let mut map = maps[index].filter(|_| index == 0 || recipe.light == Light::Physical)?;
        if index == 0 {
            map.uv_transform = assets.materials[recipe.material].uv_transform_at(frame.settings.time);
        }
        Some(Sampler { map, mipmap: mipmaps[index]?, filter: frame.settings.filter, is_light: is_light[index] })
    })
}
