//! PLG: one or more meshes, each a header, its vertices and its polygons.

use glam::DVec3;

use super::surfaces::{self, Descriptor};
use crate::error::{Error, Result, bail, excerpt};
use crate::limits;
use crate::read::text;

/// One level of detail of one object.
#[derive(Clone, Default)]
pub struct Block {
    /// The radius on screen from which it is used, in pixels.
    pub threshold: f64,
    pub polygons: Vec<(Descriptor, Vec<DVec3>)>,
}

/// The objects up to the first damage, each with its finest detail first, and that damage.
pub fn parse(text: &str) -> (Vec<Vec<Block>>, Option<Error>) {
    let marker = text::lines(text).find(|(_, line)| line.contains("#MULTI")).map_or(usize::MAX, |(number, _)| number);
    let bare =
        text::lines(text).map(|(number, line)| (number, line.split(['#', '*']).next().unwrap_or_default().trim()));
    let mut lines = bare.filter(|(_, line)| !line.is_empty());
    let (mut objects, mut details, mut damage, mut size) = (Vec::new(), Vec::new(), None, 0);
    while let Some((number, header)) = lines.next() {
        let mut last = number;
        let mut next = || {
            lines
                .next()
                .inspect(|&(number, _)| last = number)
                .map(|(_, line)| line)
                .ok_or_else(|| Error::new("the file ends too early"))
        };
        match block(header, &mut size, &mut next) {
            Ok(block) if number >= marker => details.push(block),
            Ok(block) => objects.push(vec![Block { threshold: 0.0, ..block }]),
            Err(error) => {
                damage = Some(error.at_line(last));
                break;
            }
        }
    }
    if !details.is_empty() {
        sort_details(&mut details);
        objects.push(details);
    }
    (objects, damage)
}

/// By falling threshold. Of two equals, the later goes first.
fn sort_details(details: &mut [Block]) {
    details.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
    details.reverse();
}

/// `size` counts the file's objects, polygons and corners so far.
fn block<'a>(header: &str, size: &mut usize, next: &mut impl FnMut() -> Result<&'a str>) -> Result<Block> {
    let words: Vec<&str> = header.split_whitespace().take(3).collect();
    let [name, vertices, polygons] = words[..] else {
        bail!("a header is a name, a count of vertices and a count of polygons")
    };
    let (vertices, polygons) = (count(Some(vertices))?, count(Some(polygons))?);
    let mut grow = |by: usize| {
        *size += by;
        limits::check(*size, limits::MODEL_CORNERS, "corners in one file")
    };
    grow(1)?;
    let mut vertex = || {
        let numbers: Vec<f64> = next()?.split_whitespace().take(3).map(text::number).collect::<Result<_>>()?;
        numbers.try_into().map(DVec3::from_array).map_err(|_| Error::new("a vertex needs three numbers"))
    };
    let vertices: Vec<DVec3> = (0..vertices).map(|_| vertex()).collect::<Result<_>>()?;
    let mut polygon = || {
        let mut words = next()?.split_whitespace();
        let word = words.next().unwrap_or_default();
        let Some(surface) = surfaces::descriptor(word) else { bail!("{:?} is not a surface", excerpt(word)) };
        let corners = count(words.next())?;
        limits::check(corners, limits::POLYGON_CORNERS, "corners of one polygon")?;
        grow(corners + 1)?;
        let mut corner = || {
            let index = count(words.next())?;
            vertices
                .get(index)
                .copied()
                .ok_or_else(|| Error::new(format!("there is no vertex {index} among {}", vertices.len())))
        };
        Ok((surface, (0..corners).map(|_| corner()).collect::<Result<_>>()?))
    };
    let threshold = name.split('_').nth(1).and_then(|digits| digits.parse::<u32>().ok()).unwrap_or(0).into();
    Ok(Block { threshold, polygons: (0..polygons).map(|_| polygon()).collect::<Result<_>>()? })
}

fn count(word: Option<&str>) -> Result<usize> {
    let word = word.ok_or_else(|| Error::new("the line ends too early"))?;
    word.parse().map_err(|_| Error::new(format!("{:?} is not a count or an index", excerpt(word))))
}

/// A copy with its vertices moved and its surfaces mapped. The bit that asks for a map is then spent.
pub fn placed(details: &[Block], place: impl Fn(DVec3) -> DVec3, map: impl Fn(Descriptor) -> Descriptor) -> Vec<Block> {
    let polygon = |(surface, corners): &(Descriptor, Vec<DVec3>)| {
        (map(*surface) & !surfaces::MAPPED, corners.iter().map(|&corner| place(corner)).collect())
    };
    details
        .iter()
        .map(|block| Block { threshold: block.threshold, polygons: block.polygons.iter().map(polygon).collect() })
        .collect()
}
