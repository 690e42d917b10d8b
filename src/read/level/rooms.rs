//! A level's rooms and its portals.

use glam::{DVec2, DVec3, dvec2};
use toml::Spanned;

use super::Level;
use super::format::{self, Name, Numbers, Point2};
use super::materials::{PLAIN, Palette};
use crate::error::Result;
use crate::geometry::{Bounds, BoxIndex, polygon};
use crate::limits;
use crate::read::plan::{self, Finish, Plan, Rooms, Step, Storey, Wall};
use crate::scene::{MaterialId, Mesh, Sector};

/// A room with its names looked up. A material of `None` leaves that surface out.
#[derive(Clone)]
struct Room {
    outline: Vec<DVec2>,
    holes: Vec<Vec<DVec2>>,
    storey: Storey,
    wall: Option<MaterialId>,
    /// The floor's and the ceiling's.
    flats: [Option<MaterialId>; 2],
    /// Heights above the floor, and the material between them.
    bands: Vec<(f64, f64, MaterialId)>,
}

impl Level<'_> {
    pub(super) fn add_rooms(&mut self) -> Result<()> {
        let (file, mut rooms) = (self.file, Vec::new());
        for entry in &file.room {
            let (written, room) = (entry.get_ref(), self.room(entry, &rooms)?);
            if let Some(outer) = &written.inside {
                let around: &mut Room = &mut rooms[self.find(&self.rooms, "earlier room", outer)?];
                if !is_within(&room.outline, &around.outline) {
                    return self.fault(outer, format!("this room is not inside {outer}: `like` takes its looks alone"));
                }
                around.holes.push(room.outline.clone());
            }
            if self.rooms.insert(written.name.get_ref(), rooms.len()).is_some() {
                return self.fault(&written.name, format!("two rooms are named {:?}", written.name.get_ref()));
            }
            self.scene.sectors.push(Sector { name: written.name.get_ref().clone(), mesh: Mesh::default() });
            rooms.push(room);
        }
        self.scene.sealed =
            rooms.iter().all(|room| !room.outline.is_empty() && room.wall.is_some() && !room.flats.contains(&None));
        let is_solid = |material: MaterialId| self.scene.materials[material].alpha == crate::scene::Alpha::Opaque;
        self.scene.sealed &= rooms.iter().all(|room| {
            let bands = room.bands.iter().map(|&(.., material)| material);
            room.flats.into_iter().chain([room.wall]).flatten().chain(bands).all(is_solid)
        });

        let rings = rooms.iter().flat_map(|room| room.holes.iter().chain([&room.outline]));
        let plan = Plan::new(&rings.flat_map(|ring| polygon::edges(ring).map(<[DVec2; 2]>::from)).collect::<Vec<_>>())?;
        let standing = self.rooms_on_triangles(&plan, &rooms)?;
        let storeys: Vec<Storey> = rooms.iter().map(|room| room.storey).collect();
        plan.raise(&mut self.scene, &storeys, &standing, &mut Painter { rooms: &rooms, palette: &self.palette });

        for portal in &file.portal {
            let [a, b] = portal.rooms.each_ref().map(|name| self.find(&self.rooms, "room", name));
            if portal.corners.get_ref().len() < 3 {
                return self.fault(&portal.corners, "a portal needs three corners or more");
            }
            self.scene.add_doorway(a?, b?, portal.corners.get_ref().iter().map(|corner| corner.get()).collect());
        }
        Ok(())
    }

    fn room(&self, entry: &Spanned<format::Room>, earlier: &[Room]) -> Result<Room> {
        let written = entry.get_ref();
        let mut room = match written.like.as_ref().or(written.inside.as_ref()) {
            Some(name) => earlier[self.find(&self.rooms, "earlier room", name)?].clone(),
            None => {
                let storey = Storey { floor: 0.0, ceiling: 3.0 };
                Room {
                    outline: Vec::new(),
                    holes: Vec::new(),
                    storey,
                    wall: Some(PLAIN),
                    flats: [Some(PLAIN); 2],
                    bands: Vec::new(),
                }
            }
        };
        let ring = |points: &Vec<Point2>| points.iter().map(|point| point.get()).collect::<Vec<_>>();
        let corners = written.holes.iter().chain(&written.outline).map(Vec::len).sum();
        self.at(entry, limits::check(corners, limits::LINES_NEARBY, "corners in one room"))?;
        room.holes = written.holes.iter().map(ring).collect();
        room.outline = match (written.rect, &written.outline) {
            (Some(Numbers([x0, z0, x1, z1])), None) if x0 != x1 && z0 != z1 => {
                vec![dvec2(x0, z0), dvec2(x1, z0), dvec2(x1, z1), dvec2(x0, z1)]
            }
            (None, Some(outline)) if outline.len() >= 3 => ring(outline),
            (None, None) => Vec::new(),
            _ => {
                return self.fault(
                    entry,
                    "a room has either a `rect` with some area, or an `outline` of three corners or more",
                );
            }
        };
        if room.holes.iter().chain([&room.outline]).any(|ring| crosses_itself(ring)) {
            return self.fault(entry, "an outline crosses itself: are two of its corners swapped?");
        } else if !room.holes.iter().all(|hole| is_within(hole, &room.outline)) {
            return self.fault(entry, "a hole is not inside its room");
        }
        match written.heights {
            Some(Numbers([floor, ceiling])) if floor < ceiling => room.storey = Storey { floor, ceiling },
            Some(_) => {
                return self.fault(entry, "`heights` are the floor's and then the ceiling's, which must be the higher");
            }
            None => {}
        }
        let surface = |name: &Option<Name>, inherited: Option<MaterialId>| match name {
            None => Ok(inherited),
            Some(name) if name.get_ref() == "none" => Ok(None),
            Some(name) => self.material(Some(name)).map(Some),
        };
        room.wall = surface(&written.wall, room.wall)?;
        room.flats = [surface(&written.floor, room.flats[0])?, surface(&written.ceiling, room.flats[1])?];
        if let Some(bands) = &written.bands {
            room.bands = bands
                .iter()
                .map(|(from, to, name)| Ok((from.0, to.0, self.material(Some(name))?)))
                .collect::<Result<_>>()?;
            if room.bands.iter().any(|(from, to, _)| from >= to) {
                return self.fault(entry, "a band is [from, to, material], with the lower height first");
            }
            room.bands.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Ok(room)
    }

    fn rooms_on_triangles(&self, plan: &Plan, rooms: &[Room]) -> Result<Vec<Rooms>> {
        let index = BoxIndex::new(&rooms.iter().map(|room| flat_bounds(&room.outline)).collect::<Vec<_>>());
        let on = |triangle: usize| {
            let (centre, mut found) = (plan.corners(triangle).iter().sum::<DVec2>() / 3.0, Rooms::new());
            index.near(&Bounds::around([centre.extend(0.0)]), |room| {
                let Room { outline, holes, .. } = &rooms[room];
                found.extend(
                    (plan::encloses(outline, centre) && !holes.iter().any(|hole| plan::encloses(hole, centre)))
                        .then_some(room),
                );
            });
            found.sort_by(|&a, &b| rooms[a].storey.floor.total_cmp(&rooms[b].storey.floor));
            let Some(pair) = found.windows(2).find(|pair| rooms[pair[0]].storey.ceiling > rooms[pair[1]].storey.floor)
            else {
                return Ok(found);
            };
            let [earlier, later] =
                [pair[0].min(pair[1]), pair[0].max(pair[1])].map(|room| &self.file.room[room].get_ref().name);
            self.fault(
                later,
                format!("room {later} overlaps {earlier} at {:.2}, {:.2}: is it `inside` it?", centre.x, centre.y),
            )
        };
        (0..plan.triangles.len()).map(on).collect()
    }
}

/// Judged by their boxes, since an inner outline may run along the outer.
fn is_within(inner: &[DVec2], outer: &[DVec2]) -> bool {
    inner.iter().all(|point| flat_bounds(outer).contains(point.extend(0.0)))
}

fn flat_bounds(ring: &[DVec2]) -> Bounds {
    Bounds::around(ring.iter().map(|point| point.extend(0.0)))
}

fn crosses_itself(ring: &[DVec2]) -> bool {
    // Square metres. It keeps rounding from making three corners in a line cross.
    const STRAIGHT: f64 = 1e-9;
    let parts = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < -STRAIGHT * STRAIGHT
    };
    polygon::edges(ring).any(|one| polygon::edges(ring).any(|other| parts(one, other) && parts(other, one)))
}

struct Painter<'a> {
    rooms: &'a [Room],
    palette: &'a Palette<'a>,
}

impl Finish for Painter<'_> {
    fn flat(&mut self, mesh: &mut Mesh, room: usize, is_ceiling: bool, ring: &[DVec3]) {
        if let Some(material) = self.rooms[room].flats[usize::from(is_ceiling)] {
            self.palette.add_flat(mesh, ring, material);
        }
    }

    fn wall(&mut self, mesh: &mut Mesh, wall: &Wall) {
        let room = &self.rooms[wall.room];
        let Some(material) = room.wall.filter(|_| !matches!(wall.step, Step::Open(_))) else { return };
        let mut climbed = wall.bottom;
        let mut up_to = |height: f64, material| {
            if let Some(corners) = &wall.between(climbed, height) {
                self.palette.add_flat(mesh, corners, material);
            }
            climbed = climbed.max(height);
        };
        for &(from, to, band) in &room.bands {
            up_to(room.storey.floor + from, material);
            up_to(room.storey.floor + to, band);
        }
        up_to(wall.top, material);
    }
}
