//! `farside info`: what a level holds, and what would spoil its picture.

use farside::{Result, Summary, printable};
use serde::Serialize;

use super::milliseconds;
use crate::cli::InfoArgs;
use crate::console;

#[derive(Serialize)]
struct Info<'a> {
    level: &'a str,
    #[serde(flatten)]
    summary: Summary,
    min: [f64; 3],
    max: [f64; 3],
    load_ms: f64,
    cameras: Vec<&'a str>,
    maps: &'a [String],
    animations: &'a [String],
    warnings: &'a [String],
}

pub fn run(args: &InfoArgs) -> Result<()> {
    let level = args.level.compile()?;
    let (world, bounds) = (&level.world, level.world.bounds());
    let info = Info {
        level: &level.name,
        summary: world.summary(),
        min: bounds.min.to_array(),
        max: bounds.max.to_array(),
        load_ms: milliseconds(level.load_time),
        cameras: world.cameras().iter().map(|named| named.name.as_str()).collect(),
        maps: &level.maps,
        animations: &level.animations,
        warnings: world.warnings(),
    };
    if args.json {
        return console::print_json(&info);
    }
    let Summary {
        triangles,
        polygons,
        faces,
        fragments,
        cuts,
        tree_nodes,
        tree_depth,
        classic_planes,
        sectors,
        portals,
        ..
    } = info.summary;
    let found = if info.summary.sectors_found { ", found from the geometry" } else { "" };
    let lines = [
        ("level", level.name.clone()),
        ("maps", info.maps.join(" ")),
        ("size", format!("{:.3} x {:.3} x {:.3} m", bounds.size().x, bounds.size().y, bounds.size().z)),
        ("triangles", triangles.to_string()),
        ("polygons", format!("{polygons} as read, {faces} flat and convex")),
        ("sectors", format!("{sectors}{found}")),
        ("portals", format!("{portals} one-way")),
        ("BSP tree", format!("{tree_nodes} planes, {tree_depth} deep; {cuts} cuts make {fragments} fragments")),
        ("instances", format!("{} outside that tree", info.summary.standing_objects)),
        ("classic tree", format!("{classic_planes} planes")),
        ("moving", format!("{} objects", info.summary.moving_objects)),
        ("animations", info.animations.join(", ")),
        ("materials", info.summary.materials.to_string()),
        ("cameras", info.cameras.join(", ")),
        ("loaded in", format!("{:.0} ms", info.load_ms)),
    ];
    let warnings = info.warnings.iter().map(|warning| ("warning", warning.clone()));
    let lines = lines.into_iter().chain(warnings).filter(|(_, value)| !value.is_empty());
    console::print(lines.map(|(name, value)| format!("{name:14}{}", printable(&value))).collect::<Vec<_>>().join("\n"))
}
