//! Makes a mesh of a PLY file's vertices, faces, strips and edges.

use std::borrow::Cow;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::header::{Element, Format, Header, Kind};
use super::values::{Row, Values};
use crate::error::{Result, bail};
use crate::limits;
use crate::read::images::Images;
use crate::read::store::Store;
use crate::read::text;
use crate::scene::{Alpha, Filing, Material, MaterialId, Mesh, Object, Scene, Vertex};
use crate::skipped::Skipped;

/// The first of a Gaussian splat's spherical harmonics, times this, is its colour less a half.
const FIRST_HARMONIC: f32 = 0.282_094_8;

struct Reader<'a> {
    values: Values<'a>,
    row: Row,
    mesh: Mesh,
    /// How many vertices the file has. Any after those are copies, with a face's own colour or coordinates.
    listed: usize,
    /// Those whose position is not a number.
    holes: Vec<u32>,
    materials: usize,
    has_colours: bool,
    triangles: usize,
}

pub fn read(bytes: &[u8], store: &Store, folder: &Path) -> Result<Scene> {
    let is_binary = Header::read(bytes).is_ok_and(|header| header.format != Format::Text);
    let bytes = if is_binary { Cow::Borrowed(bytes) } else { text::plain_bytes(bytes) };
    let header = Header::read(&bytes)?;
    let (values, materials) = (Values::new(&bytes, &header), header.textures.len().max(1));
    let (row, mesh, listed, holes, has_colours, triangles) = Default::default();
    let mut reader = Reader { values, row, mesh, listed, holes, materials, has_colours, triangles };
    let mut unknown = Skipped::default();
    for element in header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
        let read = match element.name.as_str() {
            "vertex" if reader.listed == 0 => reader.vertices(element),
            "face" | "tristrips" | "edge" => reader.polygons(element),
            name => {
                unknown.add(name);
                (0..element.count).try_for_each(|_| reader.values.read(element, &mut reader.row))
            }
        };
        read.map_err(|error| reader.values.here(error))?;
    }
    if reader.mesh.polygons.is_empty() {
        limits::check(reader.listed, limits::TRIANGLES, "points")?;
        (0..reader.listed as u32).try_for_each(|vertex| reader.add(&[vertex], MaterialId::new(0)))?;
    }
    if reader.mesh.polygons.is_empty() {
        bail!("it holds no faces and no points");
    }

    let mut scene = Scene::default();
    scene.warnings.extend(unknown.warning("elements that were not understood"));
    if !reader.holes.is_empty() {
        scene.warnings.push(format!("vertices that are not finite were left out ({})", reader.holes.len()));
    }
    add_materials(&mut scene, &header, &mut reader, store, folder)?;
    scene.add_object(reader.mesh, Object { filing: Filing::Polygons, ..Object::default() });
    Ok(scene)
}

/// One for each texture, or else a plain one.
fn add_materials(scene: &mut Scene, header: &Header, reader: &mut Reader, store: &Store, folder: &Path) -> Result<()> {
    let mut images = Images::new(store);
    let textures: Vec<_> = header.textures.iter().map(|name| images.file(scene, folder, name)).collect();
    images.finish(scene)?;
    // Some tools leave every alpha at zero.
    let alphas = || reader.mesh.vertices.colours.iter().map(|colour| colour.w);
    let is_glass = alphas().any(|alpha| alpha < 0.99) && alphas().any(|alpha| alpha > 0.0);
    let plain =
        Material { two_sided: true, alpha: if is_glass { Alpha::Blend } else { Alpha::Opaque }, ..Material::default() };
    for &texture in &textures {
        let alpha = if is_glass { Alpha::Blend } else { scene.textures[texture].likely_alpha() };
        scene.add_material(Material { texture: Some(texture), alpha, ..plain.clone() });
    }
    if textures.is_empty() {
        scene.add_material(Material { colour: Vec3::splat(if reader.has_colours { 1.0 } else { 0.8 }), ..plain });
    } else if !is_glass {
        reader.mesh.vertices.colours.iter_mut().for_each(|colour| colour.w = 1.0);
    }
    Ok(())
}

/// Where an element keeps its colour.
struct Channels {
    places: [Option<usize>; 4],
    /// What each is multiplied by, and what is then added.
    scale: Vec4,
    offset: Vec4,
}

impl Channels {
    fn of(element: &Element) -> Option<Self> {
        let names = [
            ["red", "diffuse_red", "r"],
            ["green", "diffuse_green", "g"],
            ["blue", "diffuse_blue", "b"],
            ["alpha", "diffuse_alpha", "a"],
        ];
        let places = names.map(|names| element.find(&names));
        if places[0].is_none() {
            let [red, green, blue] = ["f_dc_0", "f_dc_1", "f_dc_2"].map(|name| element.find(&[name]));
            let (scale, offset) = (Vec4::splat(FIRST_HARMONIC), Vec3::splat(0.5).extend(1.0));
            return red.map(|_| Self { places: [red, green, blue, None], scale, offset });
        }
        let full = |place: Option<usize>| match place.map(|place| element.properties[place].kind) {
            Some(Kind::F32 | Kind::F64) => 1.0,
            Some(Kind::U16) => 65535.0,
            _ => 255.0,
        };
        let offset = if places[3].is_none() { Vec4::W } else { Vec4::ZERO };
        Some(Self { places, scale: Vec4::from(places.map(full)).recip(), offset })
    }

    fn get(&self, row: &Row) -> Vec4 {
        (Vec4::from(self.places.map(|place| row.get(place) as f32)) * self.scale + self.offset)
            .clamp(Vec4::ZERO, Vec4::splat(255.0))
    }
}

fn coloured(vertex: Vertex, colour: Vec4) -> Vertex {
    Vertex { colour: colour.truncate(), alpha: colour.w.min(1.0), ..vertex }
}

/// The file counts `v` upwards.
fn uv(u: f64, v: f64) -> Vec2 {
    Some(Vec2::new(u as f32, (1.0 - v) as f32)).filter(|uv| uv.is_finite()).unwrap_or_default()
}

impl Reader<'_> {
    fn vertices(&mut self, element: &Element) -> Result<()> {
        let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(|name| element.find(&[name])) else {
            bail!("its vertices have no x, y and z");
        };
        let normal = [["nx", "normal_x"], ["ny", "normal_y"], ["nz", "normal_z"]].map(|names| element.find(&names));
        let [u, v] = [["s", "u", "texture_u", "texture_s"], ["t", "v", "texture_v", "texture_t"]]
            .map(|names| element.find(&names));
        let channels = Channels::of(element);
        for index in 0..element.count as u32 {
            self.values.read(element, &mut self.row)?;
            let row = &self.row;
            let mut position = DVec3::from([x, y, z].map(|axis| row.list(axis).first().copied().unwrap_or(f64::NAN)));
            if !position.is_finite() {
                self.holes.push(index);
                position = DVec3::NAN;
            }
            let vertex = Vertex {
                uv: if u.is_some() { uv(row.get(u), row.get(v)) } else { Vec2::ZERO },
                normal: DVec3::from(normal.map(|axis| row.get(axis))).normalize_or_zero().as_vec3(),
                ..Vertex::at(position)
            };
            self.mesh.add_vertex(channels.as_ref().map_or(vertex, |channels| coloured(vertex, channels.get(row))));
        }
        (self.listed, self.has_colours) = (element.count, channels.is_some());

        let vertices = &mut self.mesh.vertices;
        let somewhere = vertices.positions.iter().copied().find(|position| position.is_finite()).unwrap_or_default();
        self.holes.iter().for_each(|&hole| vertices.positions[hole as usize] = somewhere);
        // Colours in floats may run to 255 all the same.
        if vertices.colours.iter().any(|colour| colour.truncate().max_element() > 2.0) {
            vertices.colours.resize(self.listed, Vec4::ONE);
            vertices.colours.iter_mut().for_each(|colour| *colour = (colour.truncate() / 255.0).extend(colour.w));
        }
        Ok(())
    }

    fn polygons(&mut self, element: &Element) -> Result<()> {
        let (list, ends) = (
            element.find(&["vertex_indices", "vertex_index"]),
            [element.find(&["vertex1"]), element.find(&["vertex2"])],
        );
        if list.is_none() && ends.contains(&None) {
            bail!("its {} elements name no vertices", element.name);
        }
        let (uvs, texture, channels) =
            (element.find(&["texcoord"]), element.find(&["texnumber"]), Channels::of(element));
        self.has_colours |= channels.is_some();
        let mut row = Row::default();
        for _ in 0..element.count {
            self.values.read(element, &mut row)?;
            let pair = ends.map(|end| row.get(end));
            let indices = list.map_or(&pair[..], |list| row.list(list));
            let material = MaterialId::new((row.get(texture) as usize).min(self.materials - 1));
            if element.name == "tristrips" {
                self.strips(indices, material)?;
                continue;
            }
            limits::check(indices.len(), limits::POLYGON_CORNERS, "corners of one polygon")?;
            let mut corners: SmallVec<[u32; 4]> =
                indices.iter().map(|&index| self.vertex(index)).collect::<Result<_>>()?;
            let uvs = uvs.map(|uvs| row.list(uvs)).filter(|uvs| uvs.len() == 2 * corners.len());
            if (uvs.is_some() || channels.is_some()) && !self.has_hole(&corners) {
                for (at, corner) in corners.iter_mut().enumerate() {
                    let own = self.mesh.vertices.get(*corner);
                    let mapped = uvs.map_or(own, |uvs| own.with_uv(uv(uvs[2 * at], uvs[2 * at + 1])));
                    *corner = self
                        .mesh
                        .add_vertex(channels.as_ref().map_or(mapped, |channels| coloured(mapped, channels.get(&row))));
                }
            }
            self.add(&corners, material)?;
        }
        Ok(())
    }

    /// A negative index ends a strip. Every other triangle of one runs the other way.
    fn strips(&mut self, indices: &[f64], material: MaterialId) -> Result<()> {
        for (number, &[a, b, c]) in
            indices.split(|&index| index < 0.0).flat_map(|strip| strip.array_windows().enumerate())
        {
            let [a, b, c] = [self.vertex(a)?, self.vertex(b)?, self.vertex(c)?];
            self.add(&if number % 2 == 0 { [a, b, c] } else { [b, a, c] }, material)?;
        }
        Ok(())
    }

    #[inline]
    fn vertex(&self, index: f64) -> Result<u32> {
        if !(0.0..self.listed as f64).contains(&index) || f64::from(index as u32) != index {
            bail!("there is no vertex {index} among {}", self.listed);
        }
        Ok(index as u32)
    }

    #[inline]
    fn has_hole(&self, corners: &[u32]) -> bool {
        corners.iter().any(|corner| self.holes.binary_search(corner).is_ok())
    }

    #[inline]
    fn add(&mut self, corners: &[u32], material: MaterialId) -> Result<()> {
        if !self.has_hole(corners) {
            self.mesh.add_polygon(corners, material);
            self.triangles += corners.len().saturating_sub(2).max(1);
        }
        limits::check(self.triangles, limits::TRIANGLES, "triangles")
    }
}
