//! The binary level of Lutz Hören's portal engine. It is left-handed with clockwise fronts, so Z and windings flip.

use std::collections::HashMap;
use std::path::Path;

use glam::{DQuat, DVec3, dvec2, dvec3};

use super::binary::Cursor;
use super::images::Images;
use super::store::Store;
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{Material, MaterialId, Mesh, Object, Portal, Scene, Sector, Transform, Vertex};
use crate::skipped::Skipped;

/// Bytes in a texture's name.
pub const NAME_BYTES: usize = 80;

struct Reader<'a> {
    cursor: Cursor<'a>,
    folder: &'a Path,
    scene: Scene,
    images: Images<'a>,
    materials: HashMap<&'a [u8], MaterialId>,
    triangles: usize,
}

pub fn read(bytes: &[u8], store: &Store, folder: &Path) -> Result<Scene> {
    let mut reader = Reader {
        cursor: Cursor::new(bytes, 0),
        folder,
        scene: Scene::default(),
        images: Images::new(store),
        materials: HashMap::new(),
        triangles: 0,
    };
    let (sectors, objects) = (reader.cursor.size()?, reader.cursor.size()?);
    limits::check(sectors, limits::SECTORS, "sectors").map_err(|error| error.at_offset(0))?;
    limits::check(objects, limits::OBJECTS, "objects").map_err(|error| error.at_offset(4))?;
    let mut stray = Skipped::default();
    (0..sectors).try_for_each(|index| reader.sector(index, sectors, &mut stray))?;
    (0..objects).try_for_each(|index| reader.object(index))?;

    let Reader { cursor, mut scene, images, .. } = reader;
    if scene.triangles() == 0 {
        bail!("it holds no triangles");
    }
    if cursor.left() > 0 {
        scene.warnings.push(format!(
            "{} bytes after the last record, from byte {}, were ignored",
            cursor.left(),
            cursor.offset
        ));
    }
    scene.warnings.extend(stray.warning("portals that lead to no sector"));
    images.finish(&mut scene)?;
    for material in &mut scene.materials {
        material.alpha = material.texture.map(|texture| scene.textures[texture].likely_alpha()).unwrap_or_default();
    }
    Ok(scene)
}

impl Reader<'_> {
    fn sector(&mut self, from: usize, sectors: usize, stray: &mut Skipped) -> Result<()> {
        let (counts, portals) = (self.counts()?, self.cursor.u16()?);
        let mesh = self.mesh(counts)?;
        self.scene.sectors.push(Sector { name: format!("s{from}"), mesh });
        self.add_triangles(portals.into())?;
        for _ in 0..portals {
            let (count, to) = (self.cursor.u16()?, self.cursor.i32()?);
            let corners = (0..count).map(|_| self.point()).collect::<Result<_>>()?;
            match usize::try_from(to) {
                Ok(to) if to < sectors => self.scene.portals.push(Portal { from, to, corners }),
                _ => stray.add(&format!("s{from} to {to}")),
            }
        }
        Ok(())
    }

    fn object(&mut self, index: usize) -> Result<()> {
        let (counts, position, [x, y, z, w]) = (self.counts()?, self.point()?, self.cursor.floats()?);
        // The sector that the file names is not needed: an object shows from every sector that it touches.
        self.cursor.i32()?;
        let rotation = glam::dvec4(-x, -y, z, w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        let mesh = self.mesh(counts)?;
        let transform = Transform { rotation, ..Transform::at(position) };
        self.scene.add_object(mesh, Object { name: format!("object{index}"), transform, ..Object::default() });
        Ok(())
    }

    /// A portal counts as one.
    fn add_triangles(&mut self, count: usize) -> Result<()> {
        self.triangles += count;
        limits::check(self.triangles, limits::TRIANGLES, "triangles and portals")
            .map_err(|error| error.at_offset(self.cursor.offset))
    }

    fn counts(&mut self) -> Result<[usize; 3]> {
        Ok([self.cursor.u16()?, self.cursor.u16()?, self.cursor.u16()?].map(usize::from))
    }

    fn point(&mut self) -> Result<DVec3> {
        self.cursor.floats().map(|[x, y, z]| dvec3(x, y, -z))
    }

    fn mesh(&mut self, [vertices, triangles, batches]: [usize; 3]) -> Result<Mesh> {
        self.add_triangles(triangles)?;
        let mut mesh = Mesh::default();
        for _ in 0..vertices {
            let (position, [u, v]) = (self.point()?, self.cursor.floats()?);
            mesh.add_vertex(Vertex::at(position).with_uv(dvec2(u, v).as_vec2()));
        }
        for _ in 0..triangles {
            let mut corner = || match self.cursor.u16()? {
                index if usize::from(index) < vertices => Ok(u32::from(index)),
                index => Err(self.cursor.fault(2, format!("there is no vertex {index} among {vertices}"))),
            };
            let [a, b, c] = [corner()?, corner()?, corner()?];
            mesh.add_polygon(&[a, c, b], self.material()?);
        }
        // Batches only repeat what the triangles say.
        self.cursor.take(batches * (2 + NAME_BYTES))?;
        Ok(mesh)
    }

    fn material(&mut self) -> Result<MaterialId> {
        let stored = self.cursor.name(NAME_BYTES)?;
        limits::check(self.materials.len(), limits::FILES, "textures")?;
        Ok(*self.materials.entry(stored).or_insert_with(|| {
            let name = String::from_utf8_lossy(stored).into_owned();
            let texture = (!name.is_empty()).then(|| self.images.file(&mut self.scene, self.folder, &name));
            self.scene.add_material(Material { name, texture, ..Material::default() })
        }))
    }
}
