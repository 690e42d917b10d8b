//! Writes the binary portal level. Its counts have 16 bits, so a sector or an object with more is divided.

mod divide;

use std::collections::HashMap;
use std::io;
use std::path::Path;

use byteorder::{LittleEndian, WriteBytesExt};
use glam::DVec3;

use super::{Output, flat, textures};
use crate::error::{Result, bail};
use crate::geometry::{Bounds, BoxIndex};
use crate::read::lvl::NAME_BYTES;
use crate::scene::{MaterialId, Mesh, Portal, Scene, Vertex};

const MOST: usize = u16::MAX as usize;

/// A corner as it is stored: the bits of x, y, z, u and v.
type Stored = [u32; 5];

#[derive(Clone, Copy)]
struct Triangle {
    corners: [Vertex; 3],
    material: usize,
}

impl Triangle {
    fn positions(&self) -> [DVec3; 3] {
        self.corners.map(|corner| corner.position)
    }
}

#[derive(Default)]
struct Level {
    sectors: Vec<Vec<Triangle>>,
    portals: Vec<Portal>,
    objects: Vec<Vec<Triangle>>,
}

pub fn write(scene: &Scene, path: &Path) -> Result<Vec<Output>> {
    let (names, mut outputs) = textures::write(scene, path, true)?;
    let sectors = scene.sectors.iter().map(|sector| triangles(scene, &sector.mesh)).collect();
    let objects = scene.placed().map(|(_, mesh, transform)| triangles(scene, &mesh.transformed(&transform))).collect();
    let mut level = Level { sectors, portals: scene.portals.clone(), objects };
    // The format has nowhere to put an object but in a sector.
    if level.sectors.is_empty() {
        level.sectors.push(std::mem::take(&mut level.objects).concat());
    }
    let mut sector = 0;
    while sector < level.sectors.len() {
        if fits(&level.sectors[sector]) {
            sector += 1;
        } else {
            level.divide(sector);
        }
    }
    outputs.push((path.to_owned(), level.encode(&names)?));
    Ok(outputs)
}

fn triangles(scene: &Scene, mesh: &Mesh) -> Vec<Triangle> {
    let triangle = |(corners, material): ([Vertex; 3], MaterialId)| Triangle {
        corners: corners.map(|corner| flat::corner(corner, &scene.materials[material])),
        material: material.index(),
    };
    mesh.triangulated().map(triangle).collect()
}

fn mirrored(point: DVec3) -> [f32; 3] {
    [point.x as f32, point.y as f32, -point.z as f32]
}

/// The distinct vertices, and each triangle's indices, clockwise.
fn index(triangles: &[Triangle]) -> (Vec<Stored>, Vec<[usize; 3]>) {
    let (mut known, mut vertices) = (HashMap::new(), Vec::new());
    let mut number = |corner: Vertex| {
        let [x, y, z] = mirrored(corner.position);
        *known.entry([x, y, z, corner.uv.x, corner.uv.y].map(f32::to_bits)).or_insert_with_key(|&stored| {
            vertices.push(stored);
            vertices.len() - 1
        })
    };
    let indices = triangles.iter().map(|&Triangle { corners: [a, b, c], .. }| [a, c, b].map(&mut number)).collect();
    (vertices, indices)
}

fn fits(triangles: &[Triangle]) -> bool {
    3 * triangles.len() <= MOST || triangles.len() <= MOST && index(triangles).0.len() <= MOST
}

impl Level {
    fn encode(&self, names: &[Option<String>]) -> Result<Vec<u8>> {
        let objects: Vec<&[Triangle]> =
            self.objects.iter().flat_map(|object| object.chunks(if fits(object) { MOST } else { MOST / 3 })).collect();
        let mut portals = vec![Vec::new(); self.sectors.len()];
        self.portals.iter().for_each(|portal| portals[portal.from].push(portal));
        let bounds = |triangles: &[Triangle]| Bounds::around(triangles.iter().flat_map(Triangle::positions));
        let boxes: Vec<Bounds> = self.sectors.iter().map(|sector| bounds(sector)).collect();
        let index = BoxIndex::new(&boxes);

        let mut out = Vec::new();
        out.write_i32::<LittleEndian>(self.sectors.len() as i32)?;
        out.write_i32::<LittleEndian>(objects.len() as i32)?;
        for (sector, portals) in self.sectors.iter().zip(portals) {
            if portals.len() > MOST || portals.iter().any(|portal| portal.corners.len() > MOST) {
                bail!("a sector has more portals, or a portal more corners, than the format's limit of {MOST}");
            }
            write_mesh(&mut out, sector, names, |out| out.write_u16::<LittleEndian>(portals.len() as u16))?;
            for portal in portals {
                out.write_u16::<LittleEndian>(portal.corners.len() as u16)?;
                out.write_i32::<LittleEndian>(portal.to as i32)?;
                portal
                    .corners
                    .iter()
                    .flat_map(|&corner| mirrored(corner))
                    .try_for_each(|float| out.write_f32::<LittleEndian>(float))?;
            }
        }
        for object in objects {
            let (centre, mut home) = (bounds(object).centre(), 0);
            index.near(&Bounds::around([centre]), |sector| {
                home = if boxes[sector].contains(centre) { sector } else { home }
            });
            // Its vertices are already in place, so it has no translation and no rotation.
            write_mesh(&mut out, object, names, |out| {
                [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
                    .into_iter()
                    .try_for_each(|float| out.write_f32::<LittleEndian>(float))?;
                out.write_i32::<LittleEndian>(home as i32)
            })?;
        }
        Ok(out)
    }
}

/// `rest_of_header` writes what sectors and objects have after their three counts.
fn write_mesh(
    out: &mut Vec<u8>,
    triangles: &[Triangle],
    names: &[Option<String>],
    rest_of_header: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    let (vertices, indices) = index(triangles);
    let runs = triangles.chunk_by(|a, b| names[a.material] == names[b.material]);
    let batches: Vec<&[Triangle]> = runs.flat_map(|run| run.chunks(MOST / 3)).collect();
    let write_name = |out: &mut Vec<u8>, triangle: &Triangle| {
        out.extend(
            names[triangle.material].iter().flat_map(|name| name.bytes()).chain(std::iter::repeat(0)).take(NAME_BYTES),
        );
    };
    [vertices.len(), triangles.len(), batches.len()]
        .into_iter()
        .try_for_each(|count| out.write_u16::<LittleEndian>(count as u16))?;
    rest_of_header(out)?;
    vertices.into_iter().flatten().try_for_each(|bits| out.write_u32::<LittleEndian>(bits))?;
    for (triangle, indices) in triangles.iter().zip(indices) {
        indices.into_iter().try_for_each(|index| out.write_u16::<LittleEndian>(index as u16))?;
        write_name(out, triangle);
    }
    for batch in batches {
        out.write_u16::<LittleEndian>(3 * batch.len() as u16)?;
        write_name(out, &batch[0]);
    }
    Ok(())
}
