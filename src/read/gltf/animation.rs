//! glTF animations of nodes, as keys. All play at once and loop; where two move the same thing, the first wins.

use std::collections::HashMap;

use ::gltf::Document;
use ::gltf::animation::{Channel, Interpolation, Property};
use glam::{DQuat, DVec4};

use super::data::Buffers;
use crate::error::{Result, bail};
use crate::limits;
use crate::scene::{Keys, Track};

/// A curve between two keys becomes this many straight pieces.
const CURVE_STEPS: u32 = 6;

/// The keys of each animated node.
pub fn read(document: &Document, buffers: &Buffers, warnings: &mut Vec<String>) -> Result<HashMap<usize, Keys>> {
    let (mut nodes, mut total, mut morphs): (HashMap<usize, Keys>, _, _) = (HashMap::new(), 0, false);
    for animation in document.animations() {
        let (mut period, mut moved) = (0.0, Vec::new());
        for channel in animation.channels() {
            let (node, property) = (channel.target().node().index(), channel.target().property());
            if property == Property::MorphTargetWeights {
                morphs = true;
                continue;
            }
            let track = track(&channel, buffers)?;
            total += track.len();
            limits::check(total, 2 * limits::TRIANGLES, "animation keys")?;
            period = track.last().map_or(period, |&(end, _)| end.max(period));
            let keys = nodes.entry(node).or_default();
            let vectors = || track.iter().map(|&(time, value)| (time, value.truncate())).collect();
            match property {
                Property::Translation if keys.position.is_empty() => keys.position = vectors(),
                Property::Scale if keys.scale.is_empty() => keys.scale = vectors(),
                Property::Rotation if keys.rotation.is_empty() => {
                    keys.rotation = track
                        .iter()
                        .map(|&(time, value)| (time, value.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)))
                        .collect();
                }
                _ => continue,
            }
            moved.push(node);
        }
        for node in moved {
            nodes.entry(node).and_modify(|keys| keys.period = keys.period.max(period));
        }
    }
    warnings.extend(morphs.then(|| "morph targets are not animated".to_owned()));
    Ok(nodes)
}

fn track(channel: &Channel, buffers: &Buffers) -> Result<Track<DVec4>> {
    let sampler = channel.sampler();
    let times: Vec<f64> = buffers.read(&sampler.input(), 0.0)?.into_iter().map(|[time]| time).collect();
    let values: Vec<DVec4> = buffers.read(&sampler.output(), 0.0)?.into_iter().map(DVec4::from).collect();
    let per_key = if sampler.interpolation() == Interpolation::CubicSpline { 3 } else { 1 };
    if values.len() != per_key * times.len() {
        bail!("an animation has {} times and {} values", times.len(), values.len());
    }
    limits::check(times.len(), limits::PATH_POSES, "keys in one track")?;
    // A cubic key is its arriving slope, its value and its leaving slope.
    let value = |key: usize| values[per_key * key + per_key / 2];
    let mut track = Track::new();
    for (key, &time) in times.iter().enumerate() {
        match (sampler.interpolation(), key.checked_sub(1)) {
            (Interpolation::Step, Some(before)) => track.push((time, value(before))),
            (Interpolation::CubicSpline, Some(before)) => {
                let span = time - times[before];
                let (from, leave, arrive, to) =
                    (value(before), values[3 * before + 2] * span, values[3 * key] * span, value(key));
                track.extend((1..CURVE_STEPS).map(|step| f64::from(step) / f64::from(CURVE_STEPS)).map(|s| {
                    (
                        times[before] + s * span,
                        from.lerp(to, s * s * (3.0 - 2.0 * s)) + (leave * (1.0 - s) - arrive * s) * s * (1.0 - s),
                    )
                }));
            }
            _ => {}
        }
        track.push((time, value(key)));
    }
    Ok(track)
}
