//! Goes through the statements that set a state, and puts the scene together.

use std::borrow::Cow;
use std::path::Path;

use glam::Vec3;
use rayon::prelude::*;

use super::mtl::Library;
use super::parts::{self, Part};
use super::records::{Lists, NO_COLOUR, NONE, Records, Run, Strays};
use super::statements::without_comment;
use crate::error::{Error, Result};
use crate::limits;
use crate::read::named::{Named, Role};
use crate::read::store::Store;
use crate::read::text;
use crate::scene::{Filing, MaterialId, Mesh, Object, Scene, Shading};
use crate::skipped::Skipped;

/// Statements that change nothing in the picture.
const HARMLESS: [&str; 9] = ["vp", "mg", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "usemap"];
/// Parts with no role only matter for culling, so past this many they may as well be one.
const PLAIN_PARTS: usize = 20_000;

struct Reader<'a> {
    scene: Scene,
    library: Library<'a>,
    folder: &'a Path,
    part: Part,
    parts: Vec<Part>,
    material: Option<MaterialId>,
    smoothing: u32,
    unknown: Skipped,
}

pub fn read(bytes: Cow<[u8]>, store: &Store, folder: &Path) -> Result<Scene> {
    let Records { lists, runs, strays } = Records::parse(&text::plain_bytes(&bytes))?;
    drop(bytes);
    let triangles =
        runs.iter().flat_map(|run| &run.sizes).map(|&size| usize::from(size.saturating_sub(2).max(1))).sum();
    limits::check(triangles, limits::TRIANGLES, "triangles")?;

    let (scene, part, parts, material, smoothing, unknown) = Default::default();
    let mut reader = Reader { scene, library: Library::new(store), folder, part, parts, material, smoothing, unknown };
    for mut run in runs {
        if let Some((line, statement)) = run.after.take() {
            reader.statement(&statement).map_err(|error| error.at_line(line))?;
        }
        reader.add(run);
    }
    if triangles == 0 {
        // Vertices alone are a point cloud.
        limits::check(lists.positions.len(), limits::TRIANGLES, "points")?;
        let corners = (0..lists.positions.len() as u32).map(|position| [position, NONE, NONE]).collect();
        reader.add(Run { after: None, sizes: vec![1; lists.positions.len()], corners });
    }
    reader.finish(&lists, strays, triangles == 0)
}

impl Reader<'_> {
    fn statement(&mut self, statement: &str) -> Result<()> {
        let (keyword, rest) = text::first_word(statement);
        match keyword.to_ascii_lowercase().as_str() {
            "o" => self.begin_part(rest, false),
            "g" => self.begin_part(rest, true),
            "s" => self.smoothing = smoothing_group(without_comment(rest)),
            "usemtl" => self.material = Some(self.library.id(&mut self.scene, rest)),
            "mtllib" => self.library.load(&mut self.scene, self.folder, rest)?,
            known if HARMLESS.contains(&known) => {}
            _ => self.unknown.add(&text::legible(keyword)),
        }
        limits::check(self.scene.materials.len(), limits::MATERIALS, "materials")?;
        limits::check(self.parts.len(), 4 * limits::SECTORS, "named sectors and portals")
    }

    fn add(&mut self, run: Run) {
        if !run.sizes.is_empty() {
            let material = *self.material.get_or_insert_with(|| self.library.id(&mut self.scene, ""));
            self.part.runs.push((run, material, self.smoothing));
        }
    }

    fn begin_part(&mut self, name: &str, is_group: bool) {
        // With a blank on either side, a # is surely a comment.
        let name = name.split(" # ").next().unwrap_or_default().trim_end();
        let role = Role::of(name);
        let is_plain = role.is_none() && self.part.role.is_none();
        if is_group && role.is_none() && !self.part.is_group || is_plain && self.parts.len() > PLAIN_PARTS {
            return;
        }
        let next = Part { name: text::legible(name), role, is_group, runs: Vec::new() };
        self.parts.push(std::mem::replace(&mut self.part, next));
    }

    fn finish(self, lists: &Lists, strays: Strays, is_cloud: bool) -> Result<Scene> {
        let Self { mut scene, library, mut parts, part, unknown, .. } = self;
        parts.push(part);
        // Scanners write colours as bytes.
        let full = if lists.colours.iter().any(|colour| colour.max_element() > 2.0) { 255.0 } else { 1.0 };
        let mesh = |part: &mut Part| parts::mesh(std::mem::take(&mut part.runs), lists, full, strays.count > 0);
        let (meshes, materials): (Vec<Mesh>, _) =
            rayon::join(|| parts.par_iter_mut().map(mesh).collect(), || library.finish(&mut scene));
        materials?;

        // A few stray records are passed over, but a file that is mostly such has been misread.
        let polygons: usize = meshes.iter().map(|mesh| mesh.polygons.len()).sum();
        let is_misread = strays.count > if is_cloud { polygons / 100 } else { 2 * polygons };
        match strays.first {
            Some(first) if is_misread || polygons == 0 => return Err(first),
            None if polygons == 0 => return Err(Error::new("no faces, lines or points were found")),
            Some(first) => scene.warnings.push(format!("records that could not be read ({}): {first}", strays.count)),
            None => {}
        }

        let mut named = Named::default();
        for (Part { name, role, .. }, mesh) in parts.into_iter().zip(meshes) {
            match role {
                Some(role) => named.add(&mut scene, role, mesh),
                None if mesh.polygons.is_empty() => {}
                None => _ = scene.add_object(mesh, Object { name, filing: Filing::Polygons, ..Object::default() }),
            }
        }
        named.finish(&mut scene);
        // Vertex colours over a texture are light that a game has worked out already.
        if lists.colours.iter().any(|&colour| colour != Vec3::ONE && colour != NO_COLOUR) {
            let textured = scene.materials.iter_mut().filter(|material| material.texture.is_some());
            textured.for_each(|material| material.shading = Shading::Unlit);
        }
        scene.warnings.extend(unknown.warning("statements that were not understood"));
        Ok(scene)
    }
}

fn smoothing_group(word: &str) -> u32 {
    word.parse().unwrap_or(u32::from(word.eq_ignore_ascii_case("on")))
}
