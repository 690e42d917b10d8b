//! Which frames `render` takes.

use farside::scene::CameraPath;
use farside::{Camera, Pose, Result, World};

use super::Kind;
use super::sink::hundredths;
use crate::cli::{RenderArgs, RouteArgs};
use crate::console;
use crate::route::Shot;
use crate::size::Size;

/// Frames in an animation that no path sets, and the seconds between a GIF's.
const FRAMES: usize = 100;
const GIF_FRAME_TIME: f64 = 0.06;

pub fn shots(args: &RenderArgs, world: &World, kind: Kind, size: Size) -> Result<Vec<Shot>> {
    let (route, asked) = (&args.route, args.route.frames.map(|frames| frames as usize));
    let frames = asked.unwrap_or(FRAMES);
    let first = || {
        if route.path.is_some() { route.shots(world, size, 1).map(|shots| shots[0]) } else { route.still(world, size) }
    };
    let times = |frames: usize| (0..frames).map(move |frame| frame as f64 * frame_time(kind));
    match (kind, &route.path, &route.camera, world.tour()) {
        _ if args.slowly => Ok(vec![first()?; frames]),
        _ if args.turntable => {
            let start = route.viewpoint(world, route.camera.as_deref().unwrap_or("fit"), size)?.camera.pose;
            let turns: Vec<Pose> = (0..frames)
                .map(|frame| Pose { yaw: start.yaw + 360.0 * frame as f64 / frames as f64, ..start })
                .collect();
            let shot = |(seconds, camera)| Shot { time: route.time + seconds, camera, on_tour: None };
            Ok(times(frames).zip(route.fitted(world, &turns, size)).map(shot).collect())
        }
        (Kind::Png, path, ..) => {
            let first = first()?;
            if path.is_some() {
                console::say("a PNG holds only the path's first frame; -o DIR/ writes them all");
            }
            Ok(vec![first])
        }
        (Kind::Folder, ..) | (Kind::Video, Some(_), ..) => route.shots(world, size, FRAMES),
        (_, Some(_), ..) => route.shots(world, size, FRAMES).map(watchable),
        (_, None, Some(_), _) => route.stills(world, size, times(frames)),
        // The tour at its own speed, from --time on: a stretch of it, or in video all the rest.
        (_, None, None, Some(tour)) => {
            let rest = ((tour.times().end - route.time) / frame_time(kind))
                .clamp(0.0, farside::limits::PATH_POSES as f64) as usize
                + 1;
            let frames = if kind == Kind::Video { asked.unwrap_or(rest) } else { frames };
            Ok(times(frames).map(|seconds| route.on_tour(world, tour, route.time + seconds, size)).collect())
        }
        (_, None, None, None) => Ok(own_path(route, world, size, frames, frame_time(kind))),
    }
}

pub fn frame_time(kind: Kind) -> f64 {
    if kind == Kind::Gif { GIF_FRAME_TIME } else { 1.0 / CameraPath::RATE }
}

/// The level's seeded path, made smooth: one turn round a model, or a slow pan at each of a few standpoints.
fn own_path(route: &RouteArgs, world: &World, size: Size, frames: usize, frame_time: f64) -> Vec<Shot> {
    const PAN_FRAMES: usize = 50;
    const DEGREES_A_FRAME: f64 = 2.0;
    let is_walkable = world.is_walkable();
    let (path, fov) =
        world.wander(frames.div_ceil(if is_walkable { PAN_FRAMES } else { 4 }), size.aspect(), World::SEED);
    let shot = |frame: usize| {
        let mut pose =
            path.frames[if is_walkable { frame / PAN_FRAMES * 4 } else { frame * path.frames.len() / frames }].1;
        if is_walkable {
            pose.yaw += (frame % PAN_FRAMES) as f64 * DEGREES_A_FRAME;
        }
        let camera = route.through_lens(world, Camera { fov, ..pose.into() }, size);
        Shot { time: route.time + frame as f64 * frame_time, camera, on_tour: None }
    };
    (0..frames).map(shot).collect()
}

/// Leaves out frames that come too soon. Browsers slow anything under two hundredths of a second to a tenth.
fn watchable(mut shots: Vec<Shot>) -> Vec<Shot> {
    if shots.is_sorted_by(|a, b| a.time < b.time) {
        shots.dedup_by(|next, kept| hundredths(next.time) - hundredths(kept.time) < 2.0);
    }
    shots
}
