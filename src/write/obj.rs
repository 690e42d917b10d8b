//! Writes OBJ and MTL, with sectors and portals as named objects.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;

use super::names::{distinct_names, plain_name};
use super::{Output, flat, textures};
use crate::error::Result;
use crate::scene::{Material, Mesh, Portal, Scene, Shading, Vertex, Wrap};

/// Longer names are cut.
const NAME_LENGTH: usize = 60;

pub fn write(scene: &Scene, path: &Path) -> Result<Vec<Output>> {
    let (images, mut outputs) = textures::write(scene, path, false)?;
    let materials = distinct_names(scene.materials.iter().map(|material| material.name.as_str()), NAME_LENGTH);
    let sectors = distinct_names(scene.sectors.iter().map(|sector| sector.name.as_str()), NAME_LENGTH);
    // After a blank, a # would start a comment.
    let library = path.with_extension("mtl");
    let library = library.with_file_name(library.file_name().unwrap_or_default().to_string_lossy().replace('#', "_"));

    let mut writer = Writer { names: &materials, materials: &scene.materials, ..Writer::default() };
    writeln!(writer.text, "mtllib {}", library.file_name().unwrap_or_default().to_string_lossy())?;
    for (sector, name) in scene.sectors.iter().zip(&sectors) {
        writer.object(&format!("sector:{name}"), &sector.mesh)?;
    }
    for (object, mesh, transform) in scene.placed() {
        writer.object(&format!("object_{}", plain_name(&object.name)), &mesh.transformed(&transform))?;
    }
    for portal in doorways(&scene.portals) {
        writeln!(writer.text, "o portal:{}:{}", sectors[portal.from], sectors[portal.to])?;
        writer.polygon(&portal.corners.iter().copied().map(Vertex::at).collect::<Vec<_>>())?;
    }

    let mut text = Vec::new();
    for ((material, name), image) in scene.materials.iter().zip(&materials).zip(images) {
        let Vec3 { x: red, y: green, z: blue } = flat::stored(material.colour, material);
        writeln!(
            text,
            "newmtl {name}\nKd {red} {green} {blue}\nillum {}",
            match material.shading {
                Shading::Unlit | Shading::Fading => 0,
                Shading::Lit | Shading::Ramp { .. } => 1,
                Shading::Physical(_) => 2,
            }
        )?;
        writeln!(text, "d {}", if material.is_faded_by_alpha() { material.opacity } else { 1.0 })?;
        if material.shading == Shading::Unlit && image.is_none() && material.colour.max_element() > 0.0 {
            let Vec3 { x: red, y: green, z: blue } = material.colour / material.colour.max_element();
            writeln!(text, "Ke {red} {green} {blue}")?;
        }
        if let Some(physical) = material.physical() {
            let Vec3 { x: red, y: green, z: blue } = physical.reflectance / 0.08;
            writeln!(text, "Ks {red} {green} {blue}")?;
            // Where a map says it, a plain factor would say too much.
            if physical.metal_rough_map.is_none() {
                writeln!(text, "Pr {}\nPm {}", physical.roughness, physical.metallic)?;
            }
            if physical.emission_map.is_none() && physical.emission != Vec3::ZERO {
                let Vec3 { x: red, y: green, z: blue } = crate::scene::srgb::encode(physical.emission);
                writeln!(text, "Ke {red} {green} {blue}")?;
            }
        }
        let clamp = if material.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
        image.map_or(Ok(()), |image| writeln!(text, "map_Kd {clamp}{image}"))?;
    }
    outputs.extend([(library, text), (path.to_owned(), writer.text)]);
    Ok(outputs)
}

/// A portal face leads both ways, so of a pair only the first is written.
fn doorways(portals: &[Portal]) -> impl Iterator<Item = &Portal> {
    let mut unpaired: HashMap<_, usize> = HashMap::new();
    portals.iter().filter(move |portal| {
        let mut corners: Vec<[u64; 3]> =
            portal.corners.iter().map(|corner| (corner + 0.0).to_array().map(f64::to_bits)).collect();
        corners.sort_unstable();
        if let Some(waiting @ 1..) = unpaired.get_mut(&(portal.to, portal.from, corners.clone())) {
            *waiting -= 1;
            return false;
        }
        *unpaired.entry((portal.from, portal.to, corners)).or_default() += 1;
        portal.corners.len() >= 3
    })
}

#[derive(Default)]
struct Writer<'a> {
    text: Vec<u8>,
    materials: &'a [Material],
    names: &'a [String],
    /// The number of each `v`, `vt` and `vn` that has been written, by its bits.
    known: [HashMap<[u64; 6], usize>; 3],
}

impl Writer<'_> {
    fn object(&mut self, name: &str, mesh: &Mesh) -> io::Result<()> {
        writeln!(self.text, "o {name}")?;
        let mut current = None;
        for (corners, material) in mesh.iter() {
            if current.replace(material) != Some(material) {
                writeln!(self.text, "usemtl {}", self.names[material.index()])?;
            }
            let material = &self.materials[material.index()];
            self.polygon(&corners.into_iter().map(|corner| flat::corner(corner, material)).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn polygon(&mut self, corners: &[Vertex]) -> io::Result<()> {
        let mut line = Vec::from(["p", "l", "f"][corners.len().min(3) - 1]);
        for corner in corners {
            let (position, colour) = (corner.position.to_array(), corner.colour.as_dvec3().to_array());
            let place = [position, colour].concat();
            write!(line, " {}", self.number(0, &place[..if corner.colour == Vec3::ONE { 3 } else { 6 }])?)?;
            if corners.len() >= 3 {
                write!(line, "/{}", self.number(1, &[corner.uv.x.into(), 1.0 - f64::from(corner.uv.y)])?)?;
            }
            if corners.len() >= 3 && corner.normal != Vec3::ZERO {
                write!(line, "/{}", self.number(2, &corner.normal.as_dvec3().to_array())?)?;
            }
        }
        self.text.extend(line);
        writeln!(self.text)
    }

    /// Writes a `v`, `vt` or `vn` line unless it has been written already, and returns its number.
    fn number(&mut self, list: usize, values: &[f64]) -> io::Result<usize> {
        let next = self.known[list].len() + 1;
        let number = *self.known[list]
            .entry(std::array::from_fn(|at| values.get(at).map_or(u64::MAX, |value| value.to_bits())))
            .or_insert(next);
        if number == next {
            write!(self.text, "{}", ["v", "vt", "vn"][list])?;
            for (at, &value) in values.iter().enumerate() {
                // Only positions have more digits than an f32.
                if list == 0 && at < 3 {
                    write!(self.text, " {value}")
                } else {
                    write!(self.text, " {}", value as f32)
                }?;
            }
            writeln!(self.text)?;
        }
        Ok(number)
    }
}
