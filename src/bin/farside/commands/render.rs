//! `farside render`: a PNG, a GIF, or a folder of frames.

use std::path::PathBuf;

use farside::files::extension;
use farside::teach::{Lesson, Tutor};
use farside::{Camera, Result, Settings, World};
use rayon::prelude::*;

use crate::cli::{self, RenderArgs, RouteArgs};
use crate::console;
use crate::picture::{self, Picture};
use crate::route::{SEED, Shot};
use crate::size::Size;

/// Frames in an animation that no path sets, and the seconds between them.
const FRAMES: usize = 100;
const FRAME_TIME: f64 = 0.06;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Png,
    Gif,
    Folder,
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let is_folder = args.output.is_dir() || args.output.to_string_lossy().ends_with(std::path::is_separator);
    let kind = match extension(&args.output).as_str() {
        _ if is_folder => Kind::Folder,
        "png" if !args.slowly => Kind::Png,
        "png" => cli::misused("--slowly makes many frames: write a .gif, or a folder ending in /"),
        "gif" => Kind::Gif,
        _ => cli::misused("the output must end in .png or .gif, or in / for a folder of frames"),
    };
    let (settings, size, instructions) = args.frame.single(if kind == Kind::Gif { Size::SMALL } else { Size::MEDIUM });
    let level = args.level.load()?;
    let (world, shots) = (&level.world, shots(args, &level.world, kind, size)?);
    let numbered = |frame: usize| args.output.join(format!("{frame:04}.png"));
    let outputs: Vec<PathBuf> =
        if is_folder { (0..shots.len()).map(numbered).collect() } else { vec![args.output.clone()] };
    args.route.protect(&level, None, outputs.iter().map(PathBuf::as_path))?;

    let lesson = args.lesson.lesson(world, &args.route)?;
    let (mut tutor, bar, mut gif_frames) =
        (Tutor::with_instructions(instructions), console::progress("rendering", shots.len()), Vec::new());
    // Encoding takes far longer than rendering, so a few frames are rendered and then encoded side by side.
    let mut pictures = vec![
        Picture::new(size);
        (2 * rayon::current_num_threads()).min(shots.len()).min((1 << 25) / size.pixels()).max(1)
    ];
    for first in (0..shots.len()).step_by(pictures.len()) {
        for (frame, picture) in (first..shots.len()).zip(&mut pictures) {
            let (Shot { time, camera }, progress) =
                (shots[frame], args.slowly.then_some((frame + 1) as f64 / shots.len() as f64));
            tutor.render(
                world,
                &camera,
                &Settings { time, ..settings },
                &Lesson { progress, ..lesson },
                &mut picture.canvas(),
            )?;
            bar.inc(1);
        }
        let batch = (first..shots.len()).into_par_iter().zip(&pictures);
        if kind == Kind::Gif {
            gif_frames.par_extend(batch.map(|(frame, picture)| picture.gif_frame(delay(&shots, frame, args.slowly))));
        } else {
            batch.try_for_each(|(frame, picture)| farside::files::write(&outputs[frame], &picture.png()?))?;
        }
    }
    if is_folder && numbered(shots.len()).exists() {
        console::warn(&[format!("{} and any after it are from an earlier run", numbered(shots.len()).display())]);
    }
    if kind == Kind::Gif {
        farside::files::write(&args.output, &picture::gif(size, &gif_frames)?)?;
    }
    Ok(())
}

fn shots(args: &RenderArgs, world: &World, kind: Kind, size: Size) -> Result<Vec<Shot>> {
    let (route, frames) = (&args.route, args.route.frames.map_or(FRAMES, |frames| frames as usize));
    let first = || {
        if route.path.is_some() {
            route.shots(world, size, 1).map(|shots| shots[0])
        } else {
            route.still(world, size, 0.0)
        }
    };
    let times = (0..frames).map(|frame| frame as f64 * FRAME_TIME);
    match (kind, &route.path, &route.camera, world.tour()) {
        _ if args.slowly => Ok(vec![first()?; frames]),
        (Kind::Png, path, ..) => {
            let first = first()?;
            if path.is_some() {
                console::say("a PNG holds only the path's first frame; -o DIR/ writes them all");
            }
            Ok(vec![first])
        }
        (Kind::Gif, None, Some(_), _) => times.map(|seconds| route.still(world, size, seconds)).collect(),
        // A stretch of the tour at its own speed, from --time on.
        (Kind::Gif, None, None, Some(tour)) => Ok(times
            .map(|seconds| route.time + seconds)
            .map(|time| route.shot(time, tour.pose_at(time).into()))
            .collect()),
        (Kind::Gif, None, None, None) => Ok(own_path(route, world, size, frames)),
        (Kind::Gif, ..) => route.shots(world, size, FRAMES).map(watchable),
        _ => route.shots(world, size, FRAMES),
    }
}

/// The level's seeded path, made smooth: one turn round a model, or a slow pan at each of a few standpoints.
fn own_path(route: &RouteArgs, world: &World, size: Size, frames: usize) -> Vec<Shot> {
    const PAN_FRAMES: usize = 50;
    const DEGREES_A_FRAME: f64 = 2.0;
    let is_walkable = world.is_walkable();
    let (path, fov) = world.wander(frames.div_ceil(if is_walkable { PAN_FRAMES } else { 4 }), size.aspect(), SEED);
    let shot = |frame: usize| {
        let mut pose =
            path.frames[if is_walkable { frame / PAN_FRAMES * 4 } else { frame * path.frames.len() / frames }].1;
        if is_walkable {
            pose.yaw += (frame % PAN_FRAMES) as f64 * DEGREES_A_FRAME;
        }
        route.shot(route.time + frame as f64 * FRAME_TIME, Camera { fov, ..pose.into() })
    };
    (0..frames).map(shot).collect()
}

/// Leaves out frames that come too soon. Browsers slow anything under two hundredths of a second to a tenth.
fn watchable(mut shots: Vec<Shot>) -> Vec<Shot> {
    if shots.is_sorted_by(|a, b| a.time < b.time) {
        shots.dedup_by(|next, kept| hundredths(next) - hundredths(kept) < 2.0);
    }
    shots
}

fn hundredths(shot: &Shot) -> f64 {
    (shot.time * 100.0).round()
}

/// Hundredths of a second for which a GIF shows a frame. Rounding the times and not the delays keeps the pace.
fn delay(shots: &[Shot], frame: usize, slowly: bool) -> u16 {
    if slowly {
        return if frame + 1 == shots.len() { 200 } else { (FRAME_TIME * 100.0) as u16 };
    }
    let next = (frame + 1).min(shots.len() - 1);
    (hundredths(&shots[next]) - hundredths(&shots[next.saturating_sub(1)])).max(2.0) as u16
}
