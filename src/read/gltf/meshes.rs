//! glTF meshes: triangles, strips, fans, lines and points, with their skins' weights and their morph targets.

use glam::{DAffine3, DVec2, DVec3, DVec4, Vec3};

use super::buffers::Buffers;
use super::document::{self, Primitive, get};
use super::draco::Unpacked;
use super::materials::Materials;
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{Influence, Mesh, MorphTarget, Polygon, Rig, Vertices};

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// How much a mesh will hold, by its accessors alone: vertices, polygons, and morphed vertices.
pub fn size(written: &document::Mesh, buffers: &Buffers) -> [usize; 3] {
    let count =
        |accessor: Option<&usize>| accessor.and_then(|&at| buffers.document.accessors.get(at)).map(|found| found.count);
    written.primitives.iter().fold([0; 3], |sums, primitive| {
        let vertices = count(primitive.attributes.get("POSITION")).unwrap_or(0);
        let corners = count(primitive.indices.as_ref()).unwrap_or(vertices);
        let polygons = if primitive.mode.unwrap_or(TRIANGLES) == TRIANGLES { corners / 3 } else { corners };
        let own = [vertices, polygons, vertices.saturating_mul(primitive.targets.len())];
        std::array::from_fn(|part| usize::saturating_add(sums[part], own[part]))
    })
}

pub fn read(written: &document::Mesh, buffers: &Buffers, materials: &Materials) -> Result<Mesh> {
    let mut mesh = Mesh::default();
    // One with no positions is to be skipped.
    for primitive in written.primitives.iter().filter(|primitive| primitive.attributes.contains_key("POSITION")) {
        let packed = primitive.extensions.draco.as_ref();
        let draco = packed.map(|about| Unpacked::new(about, buffers.view(about.buffer_view)?)).transpose()?;
        let positions = get(&buffers.document.accessors, primitive.attributes["POSITION"], "accessor")?;
        if positions.buffer_view.is_none() && draco.is_none() {
            limits::check(positions.count, limits::UNSTORED_VERTICES, "vertices that no buffer holds")?;
        }
        let part = Source { primitive, buffers, draco }.mesh(materials)?;
        limits::check(mesh.polygons.len() + part.polygons.len(), limits::TRIANGLES, "triangles")?;
        join(&mut mesh, part);
    }
    Ok(mesh)
}

/// Adds a part to a mesh, rig and all.
fn join(mesh: &mut Mesh, part: Mesh) {
    fn extend<T: Default + Clone>(list: &mut Vec<T>, first: usize, more: Vec<T>) {
        if !more.is_empty() {
            list.resize(first, T::default());
            list.extend(more);
        }
    }
    let first = mesh.vertices.len();
    if first == 0 {
        *mesh = part;
        return;
    }
    mesh.append(&part, &DAffine3::IDENTITY);
    let Rig { influences, more_influences, targets } = part.rig;
    extend(&mut mesh.rig.influences, first, influences);
    extend(&mut mesh.rig.more_influences, first, more_influences);
    mesh.rig.targets.resize(mesh.rig.targets.len().max(targets.len()), MorphTarget::default());
    for (own, target) in mesh.rig.targets.iter_mut().zip(targets) {
        extend(&mut own.positions, first, target.positions);
        extend(&mut own.normals, first, target.normals);
    }
}

/// Where one primitive's numbers come from.
struct Source<'a> {
    primitive: &'a Primitive,
    buffers: &'a Buffers<'a>,
    draco: Option<Unpacked<'a>>,
}

/// Anything that is not finite becomes zero. It may well belong to a vertex that nothing uses.
fn finite<const N: usize>(numbers: [f64; N]) -> [f64; N] {
    numbers.map(|number| if number.is_finite() { number } else { 0.0 })
}

impl Source<'_> {
    /// No more than `most` of its values, and none if there is no such attribute.
    fn attribute<const N: usize, T>(&self, name: &str, most: usize, make: impl Fn([f64; N]) -> T) -> Result<Vec<T>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        let about = get(&self.buffers.document.accessors, accessor, "accessor")?;
        let mut values = match self.draco.as_ref().and_then(|draco| Some((draco, *draco.about.attributes.get(name)?))) {
            Some((draco, id)) => draco.read(id, about, make)?,
            None if about.count > most.saturating_mul(2) => bail!("it has far more of {name} than it has positions"),
            None => self.buffers.read(accessor, make)?,
        };
        values.truncate(most);
        Ok(values)
    }

    fn mesh(&self, materials: &Materials) -> Result<Mesh> {
        let (material, uv_sets) = materials.of(self.primitive.material)?;
        let positions = self.attribute("POSITION", usize::MAX, DVec3::from)?;
        let count = positions.len();
        let uvs = |set: Option<usize>| match set {
            Some(set) => self.attribute(&format!("TEXCOORD_{set}"), count, |uv| DVec2::from(finite(uv)).as_vec2()),
            None => Ok(Vec::new()),
        };
        let vertices = Vertices {
            positions,
            uvs: uvs(uv_sets[0])?,
            second_uvs: uvs(uv_sets[1])?,
            colours: self.attribute("COLOR_0", count, |colour| DVec4::from(finite(colour)).as_vec4())?,
            normals: self.attribute("NORMAL", count, |normal| DVec3::from(normal).as_vec3().normalize_or_zero())?,
        };
        let indices = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(accessor)) => self.buffers.read(accessor, |[index]| index as u32)?,
            (None, None) => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().max().filter(|&&index| index as usize >= count) {
            bail!("there is no vertex {index} among {count}");
        }

        let mode = self.primitive.mode.filter(|_| self.draco.is_none()).unwrap_or(TRIANGLES);
        let (corners, size) = corners(indices, mode)?;
        let polygons = (0..corners.len() as u32 / size)
            .map(|index| Polygon { first: index * size, count: size, material })
            .collect();
        Ok(Mesh { vertices, corners, polygons, rig: self.rig(count)? })
    }

    fn rig(&self, count: usize) -> Result<Rig> {
        let influences = |set: usize| -> Result<Vec<[Influence; 4]>> {
            let joints =
                self.attribute(&format!("JOINTS_{set}"), count, |joints: [f64; 4]| joints.map(|joint| joint as u16))?;
            let weights = self.attribute(&format!("WEIGHTS_{set}"), count, |weights: [f64; 4]| {
                finite(weights).map(|weight| weight as f32)
            })?;
            let pair = |(joints, weights): ([u16; 4], [f32; 4])| {
                std::array::from_fn(|at| Influence { joint: joints[at], weight: weights[at] })
            };
            Ok(joints.into_iter().zip(weights).map(pair).collect())
        };
        let steps = |accessor: Option<&usize>| -> Result<Vec<Vec3>> {
            let Some(&accessor) = accessor else { return Ok(Vec::new()) };
            if get(&self.buffers.document.accessors, accessor, "accessor")?.count > count {
                bail!("a morph target has more vertices than its mesh");
            }
            self.buffers.read(accessor, |step| DVec3::from(finite(step)).as_vec3())
        };
        let target = |target: &document::Attributes| {
            Ok(MorphTarget { positions: steps(target.get("POSITION"))?, normals: steps(target.get("NORMAL"))? })
        };
        let targets = self.primitive.targets.iter().map(target).collect::<Result<_>>()?;
        Ok(Rig { influences: influences(0)?, more_influences: influences(1)?, targets })
    }
}

/// The corners of separate polygons, and how many each has.
fn corners(mut indices: Vec<u32>, mode: u32) -> Result<(Vec<u32>, u32)> {
    if mode == LINE_LOOP {
        indices.extend(indices.first().copied());
    }
    Ok(match mode {
        POINTS => (indices, 1),
        LINES => (indices, 2),
        TRIANGLES => (indices, 3),
        LINE_STRIP | LINE_LOOP => (indices.windows(2).flatten().copied().collect(), 2),
        TRIANGLE_STRIP => {
            // Every other triangle runs the other way.
            let wound = |(index, &[a, b, c]): (usize, &[u32; 3])| if index % 2 == 0 { [a, b, c] } else { [a, c, b] };
            (indices.array_windows().enumerate().flat_map(wound).collect(), 3)
        }
        TRIANGLE_FAN => (indices.array_windows().skip(1).flat_map(|&[a, b]| [a, b, indices[0]]).collect(), 3),
        other => bail!("{other} is not a mode of primitive"),
    })
}
