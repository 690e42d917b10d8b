//! Textures and lights a map's floors, ceilings and walls as Doom does.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, dvec2};

use super::art::{Art, Kind};
use super::lumps::{Side, UNIT, is_sky};
use super::map::Map;
use crate::read::plan::{Finish, Step, Wall};
use crate::scene::{MaterialId, Mesh, Vertex};

/// Walls that run north to south are this much lighter, and those across this much darker, so that corners show.
const CONTRAST: f64 = 12.0;

/// The art's first material.
const SKY: MaterialId = MaterialId::new(0);

pub struct Painter<'a, 'b> {
    pub map: &'a Map,
    pub art: &'a mut Art<'b>,
}

/// A vertex in a sector's light. `contrast`, from -1 to 1, sets it off from the walls beside it.
pub fn lit(position: DVec3, level: i16, contrast: f64) -> Vertex {
    let level = f64::from(level).clamp(0.0, 255.0);
    // Doom has 32 steps of darkness, and starts four further down for each sixteen levels below 240.
    let from_afar = 1.0 - (15.0 - (level / 16.0).floor()) * 4.0 / 32.0 + contrast / 64.0;
    // With the light off, and in a written file, it is about what the fading gives a few metres away.
    let near = 0.16 + 0.84 * ((level + CONTRAST * contrast) / 224.0).clamp(0.0, 1.0).powf(1.15);
    Vertex { colour: Vec3::splat(near as f32), second_uv: Vec2::new(from_afar as f32, 0.0), ..Vertex::at(position) }
}

fn is_given(name: &str) -> bool {
    !name.is_empty() && name != "-"
}

impl Finish for Painter<'_, '_> {
    fn flat(&mut self, mesh: &mut Mesh, room: usize, is_ceiling: bool, ring: &[DVec3]) {
        let sector = &self.map.sectors[room];
        let name = &sector.flats[usize::from(is_ceiling)];
        if is_sky(name) {
            return mesh.push(ring.iter().copied().map(Vertex::at), SKY);
        }
        let (picture, level) = (self.art.get(Kind::Flat, name), sector.flat_lights[usize::from(is_ceiling)]);
        let corner = |&at: &DVec3| lit(at, level, 0.0).with_uv((at.xz() / UNIT / picture.size).as_vec2());
        mesh.push(ring.iter().map(corner), picture.material);
    }

    fn wall(&mut self, mesh: &mut Mesh, wall: &Wall) {
        let (map, own) = (self.map, &self.map.sectors[wall.room]);
        let side = wall.side.or(wall.opposite).map(|side| &map.sides[side]);
        let (upper_unpegged, lower_unpegged) =
            side.map_or((false, false), |side| (side.upper_unpegged, side.lower_unpegged));
        let mut ceiling = own.ceiling;
        // Each texture is pegged by its top (false) or its bottom (true) to some height.
        let (name, peg, by_bottom, flat) = match wall.step {
            Step::Open(other) => return self.middle(mesh, wall, other),
            Step::Whole => (
                side.map(|side| &side.middle),
                if lower_unpegged { own.floor } else { own.ceiling },
                lower_unpegged,
                &own.flats[0],
            ),
            Step::Below(other) => {
                let other = &map.sectors[other];
                if other.has_sky() || !own.has_sky() {
                    ceiling = wall.top;
                }
                (
                    side.map(|side| &side.lower),
                    if lower_unpegged { own.ceiling } else { other.floor },
                    false,
                    &other.flats[0],
                )
            }
            Step::Above(other) => {
                let other = &map.sectors[other];
                if other.has_sky() && own.has_sky() {
                    ceiling = wall.bottom;
                }
                (
                    side.map(|side| &side.upper),
                    if upper_unpegged { own.ceiling } else { other.ceiling },
                    !upper_unpegged,
                    &other.flats[1],
                )
            }
        };
        // Where the mapper left a texture out, Doom lets the flat beyond run over the gap.
        let (kind, name) = name.filter(|name| is_given(name)).map_or((Kind::Flat, flat), |name| (Kind::Wall, name));
        if is_sky(name) {
            ceiling = wall.bottom;
        }
        if let Some(corners) = wall.between(wall.bottom, ceiling) {
            let picture = self.art.get(kind, name);
            let top = if by_bottom { peg + picture.size.y * UNIT } else { peg };
            mesh.push(self.mapped(wall, side, corners, top, picture.size), picture.material);
        }
        if let Some(corners) = wall.between(ceiling, wall.top) {
            mesh.push(corners.map(Vertex::at), SKY);
        }
    }
}

impl Painter<'_, '_> {
    /// A texture hung in an opening. It shows once, and does not repeat downwards.
    fn middle(&mut self, mesh: &mut Mesh, wall: &Wall, other: usize) {
        let Some(side) = wall.side.map(|side| &self.map.sides[side]).filter(|side| is_given(&side.middle)) else {
            return;
        };
        let (own, other) = (&self.map.sectors[wall.room], &self.map.sectors[other]);
        let picture = self.art.get(if side.is_translucent { Kind::Translucent } else { Kind::Masked }, &side.middle);
        let tall = picture.size.y * UNIT;
        let peg = if side.lower_unpegged { own.floor.max(other.floor) + tall } else { own.ceiling.min(other.ceiling) };
        let top = peg + side.offset.y * UNIT;
        if let Some(corners) = wall.between(top - tall, top) {
            mesh.push(self.mapped(wall, Some(side), corners, peg, picture.size), picture.material);
        }
    }

    /// `top` is the height of the texture's top edge, before the side's offset.
    fn mapped(&self, wall: &Wall, side: Option<&Side>, corners: [DVec3; 4], top: f64, size: DVec2) -> [Vertex; 4] {
        let along = (wall.ends[1] - wall.ends[0]).normalize();
        let (start, offset) = side.map_or((DVec2::ZERO, DVec2::ZERO), |side| (side.ends[0], side.offset));
        let (level, contrast) = (self.map.sectors[wall.room].light, along.y * along.y - along.x * along.x);
        corners.map(|at| {
            let texel = dvec2((at.xz() - start).dot(along), top - at.y) / UNIT + offset;
            lit(at, level, contrast).with_uv((texel / size).as_vec2())
        })
    }
}
