//! STL, as text or binary: bare triangles, with Z up.

use glam::{DVec3, Vec3};

use super::binary::Cursor;
use super::text::{self, Words};
use crate::error::{Error, Result, bail, excerpt};
use crate::limits;
use crate::scene::{Filing, Material, MaterialId, Mesh, Object, Scene, Vertex};

/// Bytes before the count of triangles, and in each triangle.
const HEADER: usize = 80;
const TRIANGLE: usize = 50;
const GREY: Vec3 = Vec3::splat(0.8);

pub fn read(bytes: &[u8]) -> Result<Scene> {
    let mut scene = Scene::default();
    let mut builder = Builder { mesh: Mesh::default(), recent: vec![0; 1 << 16] };
    let has_colours = if is_text(bytes) {
        let bytes = text::plain_bytes(bytes);
        read_text(without_padding(&bytes), &mut builder).map(|()| false)?
    } else {
        read_binary(bytes, &mut builder, &mut scene.warnings)?
    };
    if builder.mesh.polygons.is_empty() {
        bail!("it holds no triangles");
    }
    // Many tools do not keep to a winding.
    scene.add_material(Material { two_sided: true, ..Material::plain(if has_colours { Vec3::ONE } else { GREY }) });
    scene.add_object(builder.mesh, Object { filing: Filing::Polygons, ..Object::default() });
    Ok(scene)
}

/// A binary file's header may start with "solid" too, but its count of triangles has a zero byte, as no text has.
fn is_text(bytes: &[u8]) -> bool {
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    let count = Cursor::new(bytes, HEADER).size();
    let has_its_length = count.is_ok_and(|count| bytes.len() == HEADER + 4 + TRIANGLE * count);
    !has_its_length && (is_utf16 || !without_padding(bytes).iter().take(4 * HEADER).any(|&byte| byte == 0))
}

/// Some tools end their text with zero bytes.
fn without_padding(bytes: &[u8]) -> &[u8] {
    let end = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    if end > HEADER + 4 { &bytes[..end] } else { bytes }
}

/// The format repeats each vertex for each of its triangles. This finds most of the repeats.
struct Builder {
    mesh: Mesh,
    /// By a hash of its position, a vertex that was added lately.
    recent: Vec<u32>,
}

impl Builder {
    fn add(&mut self, corners: &[DVec3], colour: Vec3) {
        let mut number = |&position: &DVec3| {
            let mix =
                |hash: u64, axis: f64| (hash.rotate_left(23) ^ axis.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let slot = &mut self.recent[(position.to_array().into_iter().fold(0, mix) >> 48) as usize];
            let vertices = &self.mesh.vertices;
            if vertices.positions.get(*slot as usize) != Some(&position) || vertices.colour(*slot).truncate() != colour
            {
                *slot = self.mesh.add_vertex(Vertex { colour, ..Vertex::at(position) });
            }
            *slot
        };
        let corners: smallvec::SmallVec<[u32; 4]> = corners.iter().map(&mut number).collect();
        self.mesh.add_polygon(&corners, MaterialId::new(0));
    }
}

fn read_text(bytes: &[u8], builder: &mut Builder) -> Result<()> {
    let (mut words, mut corners) = (Words::new(bytes, 0), Vec::new());
    while let Some(word) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            corners.push(DVec3::new(words.number()?, words.number()?, words.number()?));
        } else if is("normal") {
            // The corners say it better, and it may be "nan".
            words.nth(2);
        } else if is("endloop") || is("endfacet") {
            if let count @ 1..3 = corners.len() {
                return Err(
                    Error::new(format!("a facet needs three corners, and this has {count}")).at_line(words.number)
                );
            }
            builder.add(&corners, Vec3::ONE);
            corners.clear();
        } else if is("solid") || is("endsolid") || is("end") || is("color") || word.starts_with(b"#") {
            words.skip_line();
        } else if !(is("facet") || is("outer") || is("loop")) {
            let word = text::legible(&text::from_bytes(word));
            return Err(Error::new(format!("{:?} is not a word of an STL file", excerpt(&word))).at_line(words.number));
        }
        limits::check(corners.len(), limits::POLYGON_CORNERS, "corners of one polygon")
            .map_err(|error| error.at_line(words.number))?;
        limits::check(builder.mesh.polygons.len(), limits::TRIANGLES, "triangles")?;
    }
    if !corners.is_empty() {
        return Err(Error::new("the file ends within a facet").at_line(words.number));
    }
    Ok(())
}

/// Returns whether the triangles have colours.
fn read_binary(bytes: &[u8], builder: &mut Builder, warnings: &mut Vec<String>) -> Result<bool> {
    let mut cursor = Cursor::new(bytes, 0);
    let (header, stated) = (cursor.take(HEADER)?, cursor.i32()?.cast_unsigned() as usize);
    // A tool that writes as it goes may leave the count at 0.
    let count = if stated == 0 { cursor.left() / TRIANGLE } else { stated };
    limits::check(count, limits::TRIANGLES, "triangles").map_err(|error| error.at_offset(HEADER))?;
    let triangles = Cursor::new(bytes, cursor.offset).take(count * TRIANGLE).map_err(|_| {
        cursor.fault(4, format!("it should hold {count} triangles, but ends after {}", cursor.left() / TRIANGLE))
    })?;
    if let spare @ TRIANGLE.. = cursor.left() - triangles.len() {
        warnings.push(format!("{spare} bytes after the last triangle were ignored"));
    }

    let colours = Colours::of(header);
    let has_colours = triangles
        .chunks(TRIANGLE)
        .any(|triangle| colours.get(u16::from_le_bytes([triangle[48], triangle[49]])).is_some());
    for _ in 0..count {
        let _normal = cursor.take(12)?;
        let corners = [cursor.floats()?, cursor.floats()?, cursor.floats()?].map(DVec3::from);
        builder.add(&corners, colours.get(cursor.u16()?).unwrap_or(if has_colours { GREY } else { Vec3::ONE }));
    }
    Ok(has_colours)
}

/// The two ways of putting a colour into a triangle's spare 16 bits.
enum Colours {
    /// Blue is lowest, and the top bit says that there is a colour.
    VisCam,
    /// Red is lowest, and the top bit asks for this one, from the header.
    Materialise(Vec3),
}

impl Colours {
    fn of(header: &[u8]) -> Self {
        let after = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk());
        after.map_or(Self::VisCam, |rgb: &[u8; 3]| Self::Materialise(Vec3::from(rgb.map(f32::from)) / 255.0))
    }

    fn get(&self, bits: u16) -> Option<Vec3> {
        let channels = |shifts: [u16; 3]| Vec3::from(shifts.map(|shift| f32::from(bits >> shift & 31))) / 31.0;
        match (self, bits >> 15 == 1) {
            (Self::VisCam, has_colour) => has_colour.then(|| channels([10, 5, 0])),
            (Self::Materialise(whole), true) => Some(*whole),
            // A tool that names a colour in the header, and knows nothing of the bits, leaves them all clear.
            (Self::Materialise(whole), false) => Some(if bits == 0 { *whole } else { channels([0, 5, 10]) }),
        }
    }
}
