//! Wavefront OBJ, as tools really write it.

mod mtl;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3};
use smallvec::SmallVec;

use self::mtl::Library;
use super::named::{Named, Role};
use super::text;
use crate::error::{Error, Result, bail, excerpt};
use crate::geometry::polygon;
use crate::limits;
use crate::scene::{Filing, Mesh, Object, Scene, Shading, Vertex};
use crate::skipped::Skipped;

/// Statements that change nothing in the picture.
const HARMLESS: [&str; 9] = ["vp", "mg", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "usemap"];

/// Stands for a colour that was left out, until the range of the others is known.
const NO_COLOUR: Vec3 = Vec3::NEG_INFINITY;

/// The faces under one `o` or `g`.
#[derive(Default)]
struct Part {
    name: String,
    role: Option<Role>,
    /// Whether a `g` began it. A `g` does not end a sector that an `o` began.
    is_group: bool,
    mesh: Mesh,
    /// The vertices that want a computed normal: which, at what position, in what smoothing group, and their share.
    smooth: Vec<(usize, (usize, u32), Vec3)>,
}

#[derive(Default)]
struct Reader {
    scene: Scene,
    library: Library,
    named: Named,
    positions: Vec<(DVec3, Vec3)>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    part: Part,
    parts: Vec<Part>,
    material: Option<usize>,
    smoothing: u32,
    triangles: usize,
    unknown: Skipped,
}

pub fn read(text: &str, folder: &Path) -> Result<Scene> {
    let mut reader = Reader::default();
    for (number, line) in statements(text) {
        reader.statement(&line, folder).map_err(|error| error.at_line(number))?;
    }
    reader.finish()
}

/// Lines without their comments, and joined where one ends in a backslash.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    // A # inside a word is part of a name.
    fn bare(line: &str) -> &str {
        let comment =
            line.match_indices('#').find(|&(at, _)| line[..at].chars().next_back().is_none_or(char::is_whitespace));
        line[..comment.map_or(line.len(), |(at, _)| at)].trim_end()
    }
    let mut lines = text::lines(text);
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut line = Cow::Borrowed(bare(first));
        while line.ends_with('\\') {
            line.to_mut().pop();
            line.to_mut().extend([" ", lines.next().map_or("", |(_, next)| bare(next))]);
        }
        Some((number, line))
    })
}

fn numbers(words: &str, least: usize) -> Result<SmallVec<[f64; 8]>> {
    let words = words.split('#').next().unwrap_or_default();
    let numbers: SmallVec<[f64; 8]> = words.split_whitespace().take(8).map(text::number).collect::<Result<_>>()?;
    if numbers.len() < least {
        bail!("expected {least} numbers, found {}", numbers.len());
    }
    Ok(numbers)
}

impl Reader {
    fn statement(&mut self, line: &str, folder: &Path) -> Result<()> {
        let (keyword, rest) = text::first_word(line);
        match keyword {
            "v" => {
                let n = numbers(rest, 3)?;
                self.positions.push((
                    DVec3::from_slice(&n),
                    n.get(3..6).map_or(NO_COLOUR, |rgb| DVec3::from_slice(rgb).as_vec3()),
                ));
            }
            "vt" => {
                let n = numbers(rest, 1)?;
                self.uvs.push(Vec2::new(n[0] as f32, (1.0 - n.get(1).unwrap_or(&0.0)) as f32));
            }
            // Exporters write "nan" for the normal of a face with no area.
            "vn" if rest.contains(['n', 'N']) => self.normals.push(Vec3::ZERO),
            "vn" => self.normals.push(DVec3::from_slice(&numbers(rest, 3)?).normalize_or_zero().as_vec3()),
            "f" | "fo" | "l" | "p" => self.element(keyword, rest)?,
            "o" | "g" => self.begin_part(rest, keyword == "g"),
            "s" => self.smoothing = rest.parse().unwrap_or(u32::from(rest.eq_ignore_ascii_case("on"))),
            "usemtl" => self.material = Some(self.library.index(&mut self.scene, rest)),
            "mtllib" => self.library.load(&mut self.scene, folder, rest)?,
            _ if keyword.is_empty() || HARMLESS.contains(&keyword) => {}
            _ if keyword.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                self.statement(&format!("{} {rest}", keyword.to_ascii_lowercase()), folder)?;
            }
            _ => self.unknown.add(keyword),
        }
        limits::check(self.positions.len().max(self.uvs.len()).max(self.normals.len()), limits::VERTICES, "vertices")?;
        limits::check(self.scene.materials.len(), limits::MATERIALS, "materials")?;
        limits::check(self.parts.len(), 4 * limits::SECTORS, "named sectors and portals")
    }

    fn begin_part(&mut self, name: &str, is_group: bool) {
        let role = Role::of(name);
        // Parts with no role only matter for culling, so past a generous number they may as well be one.
        let is_plain = role.is_none() && self.part.role.is_none();
        if is_group && role.is_none() && !self.part.is_group || is_plain && self.parts.len() > limits::OBJECTS / 10 {
            return;
        }
        let next = Part { name: name.to_owned(), role, is_group, ..Part::default() };
        self.parts.push(std::mem::replace(&mut self.part, next));
    }

    fn element(&mut self, keyword: &str, words: &str) -> Result<()> {
        let words = words.split('#').next().unwrap_or_default().split_whitespace();
        let corners: SmallVec<[(usize, Vertex); 4]> =
            words.take(limits::POLYGON_CORNERS + 1).map(|word| self.corner(word)).collect::<Result<_>>()?;
        limits::check(corners.len(), limits::POLYGON_CORNERS, "corners of one polygon")?;
        self.triangles += corners.len().saturating_sub(2).max(1);
        limits::check(self.triangles, limits::TRIANGLES, "triangles")?;
        let material = *self.material.get_or_insert_with(|| self.library.index(&mut self.scene, ""));
        let part = &mut self.part;
        let run = match keyword {
            "p" => 1,
            "l" => 2,
            _ if corners.len() < 3 => bail!("a face needs three corners, and this has {}", corners.len()),
            _ => corners.len(),
        };
        if self.smoothing != 0 && run >= 3 && corners[0].1.normal == Vec3::ZERO {
            let share =
                polygon::area_vector(&corners.iter().map(|corner| corner.1.position).collect::<SmallVec<[_; 4]>>());
            let (first, share) = (part.mesh.vertices.len(), share.normalize_or_zero().as_vec3());
            part.smooth
                .extend(corners.iter().enumerate().map(|(at, corner)| (first + at, (corner.0, self.smoothing), share)));
        }
        for corners in corners.windows(run) {
            part.mesh.push(corners.iter().map(|corner| corner.1), material);
        }
        Ok(())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn corner(&self, word: &str) -> Result<(usize, Vertex)> {
        let mut fields = word.split('/');
        let mut index = |count: usize, what: &str| -> Result<Option<usize>> {
            let Some(field) = fields.next().filter(|field| !field.is_empty()) else { return Ok(None) };
            let number: i64 = field.parse().map_err(|_| Error::new(format!("{:?} is not an index", excerpt(field))))?;
            match usize::try_from(if number < 0 { number + count as i64 } else { number - 1 }) {
                Ok(index) if index < count => Ok(Some(index)),
                // Some tools write indices for lists that they leave out.
                _ if what != "vertex" && (count == 0 || number == 0) => Ok(None),
                _ => bail!("there is no {what} {number}: {count} come before this line"),
            }
        };
        let at = index(self.positions.len(), "vertex")?.ok_or_else(|| Error::new("a corner names no vertex"))?;
        let uv = index(self.uvs.len(), "texture coordinate")?.map_or(Vec2::Y, |index| self.uvs[index]);
        let normal = index(self.normals.len(), "normal")?.map_or(Vec3::ZERO, |index| self.normals[index]);
        Ok((at, Vertex { position: self.positions[at].0, uv, colour: self.positions[at].1, normal }))
    }

    fn finish(mut self) -> Result<Scene> {
        if self.triangles == 0 {
            bail!("no faces, lines or points were found");
        }
        let brightest = self.positions.iter().map(|(_, colour)| colour.max_element()).fold(0.0, f32::max);
        for mut part in self.parts.into_iter().chain([self.part]) {
            let mut normals: HashMap<(usize, u32), Vec3> = HashMap::new();
            part.smooth.iter().for_each(|&(_, key, share)| *normals.entry(key).or_default() += share);
            part.smooth
                .iter()
                .for_each(|&(vertex, key, _)| part.mesh.vertices[vertex].normal = normals[&key].normalize_or_zero());
            // Scanners write colours as bytes.
            let full = if brightest > 2.0 { 255.0 } else { 1.0 };
            for vertex in &mut part.mesh.vertices {
                vertex.colour = if vertex.colour == NO_COLOUR { Vec3::ONE } else { vertex.colour / full };
            }
            match part.role {
                Some(role) => self.named.add(&mut self.scene, role, part.mesh),
                None if part.mesh.polygons.is_empty() => {}
                None => {
                    _ = self.scene.add_object(
                        part.mesh,
                        Object { name: part.name, filing: Filing::Polygons, ..Object::default() },
                    )
                }
            }
        }
        self.named.finish(&mut self.scene);
        self.library.finish(&mut self.scene)?;
        // Vertex colours over a texture are light that a game has worked out already.
        if self.positions.iter().any(|&(_, colour)| colour != Vec3::ONE && colour != NO_COLOUR) {
            let textured = self.scene.materials.iter_mut().filter(|material| material.texture.is_some());
            textured.for_each(|material| material.shading = Shading::Unlit);
        }
        self.scene.warnings.extend(self.unknown.warning("statements that were not understood"));
        Ok(self.scene)
    }
}
