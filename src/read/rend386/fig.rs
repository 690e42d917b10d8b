//! FIG: a tree of segments in braces, each with attributes that end in semicolons.

use glam::DVec3;

use super::arguments::Arguments;
use super::model::Node;
use super::plg;
use super::surfaces::{self, Descriptor, MAPPED};
use super::wld::Reader;
use crate::error::{Error, Result};
use crate::read::text;

/// The file as a whole is the segment `root`. The others are named `figure.segment`.
pub fn read(reader: &mut Reader, text: &str, figure: &str, root: Node, scale: DVec3) -> Result<()> {
    let mut open = vec![reader.add(root)?];
    let (mut attribute, mut last) = (String::new(), 1);
    for (number, line) in text::lines(text) {
        last = number;
        for symbol in line.split('#').next().unwrap_or_default().chars().chain([' ']) {
            let Some(&segment) = open.last() else { return Err(Error::new("a } closes no segment").at_line(number)) };
            let is_comment = || attribute.trim_start().get(..7).is_some_and(|key| key.eq_ignore_ascii_case("comment"));
            match symbol {
                '{' if !is_comment() => open.push(reader.add(Node { parent: Some(segment), ..Node::default() })?),
                '}' if !is_comment() => _ = open.pop(),
                ';' => {
                    let done = set(reader, segment, figure, &std::mem::take(&mut attribute), scale);
                    done.or_else(|error| reader.warn(Error::new(format!("line {number} of the figure: {error}"))))?;
                }
                _ => attribute.push(symbol),
            }
        }
    }
    if open.len() == 1 { Ok(()) } else { Err(Error::new("the file ends inside a segment").at_line(last)) }
}

fn set(reader: &mut Reader, segment: usize, figure: &str, attribute: &str, scale: DVec3) -> Result<()> {
    let (key, value) = attribute.split_once('=').unwrap_or((attribute, ""));
    let (arguments, node) = (&mut Arguments::new(value), &mut reader.model.nodes[segment]);
    match key.trim().to_lowercase().as_str() {
        "name" => {
            node.name = format!("{figure}.{}", value.trim());
            reader.names.insert(node.name.to_lowercase(), segment);
        }
        "pos" => node.placing.position = (arguments.point() * scale).trunc(),
        "rot" => node.placing.angles = arguments.triple(DVec3::ZERO),
        "plgfile" => add_mesh(reader, segment, arguments, scale)?,
        _ => {}
    }
    Ok(())
}

/// `file scale x,y,z shift x,y,z sort n map file`.
fn add_mesh(reader: &mut Reader, segment: usize, arguments: &mut Arguments, figure_scale: DVec3) -> Result<()> {
    let objects = reader.meshes(arguments.word(), "")?;
    let (mut scale, mut shift, mut map) = (DVec3::ONE, DVec3::ZERO, Vec::new());
    loop {
        match arguments.word().to_lowercase().as_str() {
            "scale" => scale = arguments.triple(scale),
            "shift" => shift = arguments.triple(shift),
            "sort" => reader.model.nodes[segment].depth_type = arguments.number().unwrap_or(0.0) as u32,
            "map" => {
                let path = reader.find(arguments.word(), "")?;
                map = text::lines(&reader.text(&path)?)
                    .filter_map(|(_, line)| surfaces::descriptor(text::first_word(line).0))
                    .collect();
            }
            _ => break,
        }
    }
    let mapped = |surface: Descriptor| {
        map.get(usize::from(surface ^ MAPPED)).copied().filter(|_| surface & MAPPED != 0).unwrap_or(surface)
    };
    let details = plg::placed(
        objects.first().map_or(&[], Vec::as_slice),
        |point| ((point * scale + shift) * figure_scale).trunc(),
        mapped,
    );
    reader.count(&details)?;
    reader.model.nodes[segment].details = details;
    Ok(())
}
