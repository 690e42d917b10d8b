//! glTF animations, as keys. Each loops.

use std::collections::{HashMap, HashSet};

use glam::{DQuat, DVec4};

use super::buffers::Buffers;
use super::document::{Animation, Channel, Curve, Document, get};
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{Keys, Track};

/// A curve between two keys becomes this many straight pieces.
const CURVE_STEPS: u32 = 8;

/// One with no name goes by its number.
pub fn names(document: &Document) -> Vec<String> {
    let name = |(index, animation): (usize, &Animation)| {
        animation.name.clone().filter(|name| !name.is_empty()).unwrap_or(index.to_string())
    };
    document.animations.iter().enumerate().map(name).collect()
}

/// The keys of each animated node.
pub fn read(buffers: &Buffers, wanted: Option<&str>) -> Result<HashMap<usize, Keys>> {
    let (mut nodes, mut total): (HashMap<usize, Keys>, usize) = Default::default();
    for animation in choose(buffers.document, wanted)? {
        let mut period: f64 = 0.0;
        for (node, channel) in channels(animation) {
            get(&buffers.document.nodes, node, "node to animate")?;
            let tracks = tracks(buffers, get(&animation.samplers, channel.sampler, "sampler")?, channel, &mut total)?;
            let (keys, first) = (nodes.entry(node).or_default(), tracks.first().map_or(&[][..], Vec::as_slice));
            period = first.last().map_or(period, |&(end, _)| end.max(period));
            let rotation = |value: DVec4| value.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
            match channel.target.path.as_str() {
                "translation" => keys.position = mapped(first, DVec4::truncate),
                "scale" => keys.scale = mapped(first, DVec4::truncate),
                "rotation" => keys.rotation = mapped(first, rotation),
                _ => keys.weights = tracks.iter().map(|track| mapped(track, |value| value.x)).collect(),
            }
        }
        channels(animation).for_each(|(node, _)| nodes.entry(node).or_default().period = period);
    }
    Ok(nodes)
}

fn mapped<T>(track: &[(f64, DVec4)], map: impl Fn(DVec4) -> T) -> Track<T> {
    track.iter().map(|&(time, value)| (time, map(value))).collect()
}

/// Those that drive a node, each with that node. The rest are to be ignored.
fn channels(animation: &Animation) -> impl Iterator<Item = (usize, &Channel)> {
    let is_known =
        |channel: &&Channel| matches!(channel.target.path.as_str(), "translation" | "rotation" | "scale" | "weights");
    animation.channels.iter().filter(is_known).filter_map(|channel| Some((channel.target.node?, channel)))
}

/// The one that is wanted, or else each that drives no node that an earlier one does.
fn choose<'a>(document: &'a Document, wanted: Option<&str>) -> Result<Vec<&'a Animation>> {
    let Some(wanted) = wanted.filter(|_| !document.animations.is_empty()) else {
        let (mut driven, mut chosen) = (HashSet::new(), Vec::new());
        for animation in &document.animations {
            if channels(animation).all(|(node, _)| !driven.contains(&node)) {
                driven.extend(channels(animation).map(|(node, _)| node));
                chosen.push(animation);
            }
        }
        return Ok(chosen);
    };
    let names = names(document);
    let named = names
        .iter()
        .position(|name| name == wanted)
        .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
    match named.or(wanted.parse().ok()).and_then(|index| document.animations.get(index)) {
        Some(animation) => Ok(vec![animation]),
        None => bail!(NotFound: "it has no animation {wanted:?}, only {}", names.join(", ")),
    }
}

/// One track, or one for each morph target. `total` counts the keys so far.
fn tracks(buffers: &Buffers, curve: &Curve, channel: &Channel, total: &mut usize) -> Result<Vec<Track<DVec4>>> {
    let (per_key, pieces) = match curve.interpolation.as_str() {
        "CUBICSPLINE" => (3, CURVE_STEPS as usize),
        "STEP" => (1, 2),
        _ => (1, 1),
    };
    let count = |accessor| get(&buffers.document.accessors, accessor, "accessor").map(|found| found.count);
    *total = total.saturating_add((count(curve.output)? / per_key).max(count(curve.input)?).saturating_mul(pieces));
    limits::check(*total, limits::KEYS, "animation keys")?;

    let (times, values) = (buffers.read(curve.input, |[time]| time)?, buffers.read(curve.output, DVec4::from)?);
    let tracks = if channel.target.path == "weights" { values.len() / (per_key * times.len()).max(1) } else { 1 };
    if values.len() != per_key * times.len() * tracks {
        bail!("an animation has {} times and {} values", times.len(), values.len());
    }
    Ok((0..tracks)
        .map(|track| straightened(&curve.interpolation, &times, |index| values[index * tracks + track]))
        .collect())
}

/// Keys that are joined by straight lines.
fn straightened(interpolation: &str, times: &[f64], stored: impl Fn(usize) -> DVec4) -> Track<DVec4> {
    // A cubic key is its arriving slope, its value and its leaving slope.
    let value = |key: usize| stored(if interpolation == "CUBICSPLINE" { 3 * key + 1 } else { key });
    let mut track = Track::new();
    for (key, &time) in times.iter().enumerate() {
        match (interpolation, key.checked_sub(1)) {
            ("STEP", Some(before)) => track.push((time, value(before))),
            ("CUBICSPLINE", Some(before)) => {
                let span = time - times[before];
                let (leaving, arriving) = (stored(3 * before + 2) * span, stored(3 * key) * span);
                for share in (1..CURVE_STEPS).map(|step| f64::from(step) / f64::from(CURVE_STEPS)) {
                    let eased = value(before).lerp(value(key), share * share * (3.0 - 2.0 * share));
                    let bulge = (leaving * (1.0 - share) - arriving * share) * share * (1.0 - share);
                    track.push((times[before] + share * span, eased + bulge));
                }
            }
            _ => {}
        }
        track.push((time, value(key)));
    }
    track
}
