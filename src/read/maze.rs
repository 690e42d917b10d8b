//! A generated level of any size: square rooms on a grid, with short passages between some of them.
//!
//! It grows outwards from one corner, and each room depends on its place alone. So a larger maze holds every smaller
//! one, and the tour, which stays near that corner, sees the same in all that are large enough.

use glam::{DVec2, DVec3, IVec2, Vec3, dvec2, dvec3};

use super::patterns::Pattern;
use super::plan::{Finish, Plan, Rooms, Step, Storey, Wall};
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{CameraPath, Material, MaterialId, Mesh, NamedCamera, Pose, Scene, Sector, Shading, shapes};

const DEFAULT_SECTORS: usize = 1000;
/// Metres from one room to the next, across a room, and across a passage.
const PITCH: f64 = 7.0;
const ROOM: f64 = 6.0;
const PASSAGE: f64 = 1.5;
/// The tour visits this many rooms.
const VISITED: usize = 49;

/// A room, or the passage to the one before it along an axis.
#[derive(Clone, Copy)]
struct Space {
    cell: IVec2,
    passage: Option<usize>,
}

impl Space {
    fn dice(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(
            (self.cell.x as u64) << 32 | (self.cell.y as u64) << 2 | self.passage.map_or(0, |axis| axis as u64 + 1),
        )
    }

    fn corners(&self) -> [DVec2; 2] {
        let mut min = self.cell.as_dvec2() * PITCH;
        let mut max = min + ROOM;
        if let Some(axis) = self.passage {
            // Passages of neighbouring rows never line up, so no view runs far.
            let across = min[1 - axis] + [0.5, 4.0][self.cell[axis] as usize % 2];
            (min[axis], max[axis]) = (min[axis] - (PITCH - ROOM), min[axis]);
            (min[1 - axis], max[1 - axis]) = (across, across + PASSAGE);
        }
        [min, max]
    }
}

/// Every space, ring after ring. Each room has a passage towards the corner, so all can be reached.
fn spaces() -> impl Iterator<Item = Space> {
    let cells = (0..).flat_map(|ring| {
        (0..ring).map(move |at| IVec2::new(ring, at)).chain((0..=ring).map(move |at| IVec2::new(at, ring)))
    });
    cells.flat_map(|cell| {
        let room = Space { cell, passage: None };
        let closed = room.dice().usize(0..4);
        let is_open = move |&axis: &usize| cell[axis] > 0 && (axis != closed || cell[1 - axis] == 0);
        [room].into_iter().chain((0..2).filter(is_open).map(move |axis| Space { cell, passage: Some(axis) }))
    })
}

pub fn generate(sectors: Option<&str>) -> Result<Scene> {
    let count = sectors.map_or(Some(DEFAULT_SECTORS), |count| count.parse().ok().filter(|&count| count > 0));
    let count = count.ok_or_else(|| Error::new("a maze is named maze:N, where N is its number of sectors"))?;
    limits::check(count, limits::SECTORS, "sectors")?;
    let spaces: Vec<Space> = spaces().take(count).collect();
    let mut scene = Scene { sealed: true, ..Scene::default() };
    for pattern in [Pattern::Tiles, Pattern::Plaster, Pattern::Bricks, Pattern::Blocks, Pattern::Panels] {
        let texture = pattern.draw(&[]).pop().map(|texture| scene.add_texture(texture));
        scene.add_material(Material { texture, shading: Shading::Unlit, ..Material::default() });
    }
    scene.sectors = (0..count).map(|index| Sector { name: format!("s{index}"), mesh: Mesh::default() }).collect();

    let sides = spaces.iter().flat_map(|space| {
        let [a, c] = space.corners();
        let (b, d) = (dvec2(c.x, a.y), dvec2(a.x, c.y));
        [[a, b], [b, c], [c, d], [d, a]]
    });
    let plan = Plan::new(&sides.collect::<Vec<_>>())?;
    let numbers: std::collections::HashMap<_, _> =
        spaces.iter().enumerate().map(|(index, space)| ((space.cell, space.passage), index)).collect();
    let rooms_on = |triangle: usize| -> Rooms {
        let centre = plan.corners(triangle).iter().sum::<DVec2>() / 3.0;
        let cell = ((centre + PITCH - ROOM) / PITCH).floor().as_ivec2();
        let near = [None, Some(0), Some(1)].into_iter().filter_map(|passage| numbers.get(&(cell, passage)).copied());
        near.filter(|&index| {
            spaces[index].corners()[0].cmplt(centre).all() && centre.cmplt(spaces[index].corners()[1]).all()
        })
        .collect()
    };
    let storey = |space: &Space| match space.passage {
        Some(_) => Storey { floor: 0.0, ceiling: 2.4 },
        None => Storey {
            floor: -0.2 * f64::from(space.dice().u8(0..2)),
            ceiling: 3.0 + 0.5 * f64::from(space.dice().u8(0..5)),
        },
    };
    let rooms: Vec<Rooms> = (0..plan.triangles.len()).map(rooms_on).collect();
    plan.raise(&mut scene, &spaces.iter().map(storey).collect::<Vec<_>>(), &rooms, &mut Painter(&spaces));

    let stands =
        spaces.iter().filter(|space| space.passage.is_none()).take(VISITED).map(|room| room.corners()[0] + 0.45 * ROOM);
    let poses = stands
        .flat_map(|at| [20.0, 110.0, 200.0, 290.0].map(|yaw| Pose::new(dvec3(at.x, 1.5, at.y), yaw + 180.0, 3.0)));
    let frames: Vec<(f64, Pose)> = (0..).map(|frame| f64::from(frame) * 2.0).zip(poses).collect();
    scene.cameras.push(NamedCamera::new("start", frames[0].1));
    scene.tour = Some(CameraPath { frames });
    Ok(scene)
}

struct Painter<'a>(&'a [Space]);

impl Painter<'_> {
    fn add(&self, mesh: &mut Mesh, room: usize, ring: &[DVec3], material: usize) {
        let mut dice = self.0[room].dice();
        let tint = Vec3::new(dice.f32(), dice.f32(), dice.f32()) * 0.25 + 0.75;
        let facing = 0.85 + 0.15 * (ring[1] - ring[0]).normalize().x.abs() as f32;
        let shade = |corner: crate::scene::Vertex| crate::scene::Vertex {
            colour: tint * facing * (0.98 - 0.09 * corner.position.y as f32),
            uv: corner.uv * 0.5,
            ..corner
        };
        mesh.push(shapes::mapped(ring).map(shade), MaterialId::new(material));
    }
}

impl Finish for Painter<'_> {
    fn flat(&mut self, mesh: &mut Mesh, room: usize, is_ceiling: bool, ring: &[DVec3]) {
        self.add(mesh, room, ring, usize::from(is_ceiling));
    }

    fn wall(&mut self, mesh: &mut Mesh, wall: &Wall) {
        if let Some(corners) = wall.between(wall.bottom, wall.top).filter(|_| !matches!(wall.step, Step::Open(_))) {
            self.add(mesh, wall.room, &corners, self.0[wall.room].dice().usize(2..5));
        }
    }
}
