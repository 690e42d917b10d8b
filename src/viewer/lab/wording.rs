//! The stepper's words: what was decided, and why.

use super::trace::Trace;
use crate::error::printable;
use crate::geometry::Side;
use crate::render::steps::{Sight, Step};
use crate::world::World;
use crate::world::bodies::{Bodies, Surface};

/// A pixel's story names no more polygons than this: the last.
const MOST_NAMED: usize = 4;

pub fn explain(trace: &Trace, index: usize, world: &World) -> String {
    let moment = &trace.moments[index];
    let before = index.checked_sub(1).map(|index| &trace.moments[index]);
    let added = moment.painted - before.map_or(0, |before| before.painted);
    let sector = |sector: u32| format!("\"{}\"", printable(&world.level.sector_names[sector as usize]));
    let [eye_is, far_side] = [["in front of", "behind"], ["back", "front"]];
    match moment.step {
        Step::Start { sector: own } => format!(
            "The eye is in the sector named {}, which gets the whole view. Next, each of its portals is tried.",
            sector(own)
        ),
        Step::NoPortals => {
            "No portals rule anything out here, so every polygon goes on to the tree of planes.".to_owned()
        }
        Step::Portal { from, to, sight, .. } => {
            let outcome = match sight {
                Sight::Through => "is in view, so the view narrows to it and goes on into that sector",
                Sight::Shut => "has its door shut, so nothing is seen through it",
                Sight::FacesAway => "faces away from the eye, so it leads back and is passed over",
                Sight::OutOfView => "is outside what is left of the view, so nothing is seen through it",
            };
            format!("The portal from {} to {} {outcome}.", sector(from), sector(to))
        }
        Step::Plane { node, near } => format!(
            "The eye is {} plane {}, so its {} is painted first: nothing there can hide what is on the eye's side.",
            eye_is[near],
            node + 1,
            far_side[near]
        ),
        Step::InPlane { node, near, .. } => {
            let had_far_side = trace.moments[..index]
                .iter()
                .any(|earlier| matches!(earlier.step, Step::Plane { node: own, .. } if own == node));
            let far = match had_far_side {
                true => format!("The {} of plane {} is done.", far_side[near], node + 1),
                false => format!(
                    "The eye is {} plane {}, and nothing shows at its {}.",
                    eye_is[near],
                    node + 1,
                    far_side[near]
                ),
            };
            let own = match added {
                0 => "Nothing in the plane itself is to be painted".to_owned(),
                1 => "Now the polygon that lies in the plane is painted".to_owned(),
                _ => format!("Now the {added} polygons that lie in the plane are painted"),
            };
            let side = if near == Side::Front { "front" } else { "back" };
            format!("{far} {own}. Its {side}, where the eye is, comes last.")
        }
        Step::Objects { .. } | Step::Done => {
            format!(
                "Objects that are not in the tree reach into this leaf. {added} pieces of them are painted, in an order from their own planes."
            )
        }
    }
}

/// Which polygons were painted at a pixel, in order, and which plane decided between each two.
pub fn story(trace: &Trace, bodies: &Bodies, polygons: &[usize]) -> String {
    let shown = &polygons[polygons.len().saturating_sub(MOST_NAMED)..];
    let mut text = match polygons.len() {
        0 => return "Nothing has been painted at that pixel yet.".to_owned(),
        1 => "That pixel was painted once: ".to_owned(),
        times if times == shown.len() => format!("That pixel was painted {times} times: "),
        times => format!("That pixel was painted {times} times. The last were "),
    };
    text += &name(bodies, trace.list.entries[shown[0]].surface);
    for pair in shown.windows(2) {
        let why = trace
            .decider([pair[0], pair[1]])
            .map_or("in the same step".to_owned(), |node| format!("by plane {}", node + 1));
        text += &format!(", then {} ({why})", name(bodies, trace.list.entries[pair[1]].surface));
    }
    text + "."
}

fn name(bodies: &Bodies, Surface { body, face, .. }: Surface) -> String {
    let world = bodies.world;
    let object = bodies.object(body, face).and_then(|object| world.instances.as_read.get(object.index()));
    let material = &world.assets.materials[bodies.get(body).shape.material(face as usize)].name;
    let own = object.map(|(name, _)| name).into_iter().chain([material]).find(|name| !name.is_empty());
    own.map_or(format!("polygon {face}"), |own| printable(own))
}
