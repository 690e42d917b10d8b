//! `farside bench`: times frames along a fixed path, on a fixed clock, with no frame limiter.

mod baseline;
mod output;
mod results;
mod saved;
mod sweep;
mod window;

use farside::{Error, InstructionSet, Renderer, Result, Settings, Stats, World};

use self::baseline::Baseline;
use self::results::{Machine, Results, Run, Screen, Setup};
use self::sweep::Point;
use super::milliseconds;
use crate::cli::{self, BenchArgs};
use crate::console;
use crate::picture::Picture;
use crate::route::Shot;
use crate::size::Size;

/// Frames of a level's own path.
const FRAMES: usize = 200;
/// The most frames that are timed in all, since each one's figures are kept.
const TIMED: usize = 5_000_000;

/// One combination of the swept options, and its frames so far.
struct Trial {
    settings: Settings,
    size: Size,
    threads: usize,
    instructions: InstructionSet,
    screen: Screen,
    renderer: Renderer,
    frames: Vec<Stats>,
}

pub fn run(args: &BenchArgs) -> Result<()> {
    if !args.saved.is_empty() {
        return saved::run(args);
    }
    args.frame.refuse_posters();
    let baseline = args.baseline.as_deref().map(baseline::load).transpose()?;
    let (mut trials, level) = (trials(args, baseline.as_ref())?, args.level.load()?);
    let outputs = [&args.csv, &args.report].into_iter().flatten().map(|path| path.as_path());
    args.route.protect(&level, args.baseline.as_deref(), outputs)?;
    let shots = args.route.shots(&level.world, trials[0].size, FRAMES)?;
    if shots.len() * trials.len() * args.passes as usize > TIMED {
        cli::misused(&format!("this would time more than the limit of {TIMED} frames"));
    }

    // The trials take turns pass by pass, so that a busy moment on the machine falls on all alike.
    let bar = console::progress("timing", trials.len() * (1 + args.passes as usize));
    let mut picture =
        Picture::new(trials.iter().map(|trial| trial.size).max_by_key(|size| size.pixels()).unwrap_or(Size::LARGE));
    for pass in 0..=args.passes {
        for trial in &mut trials {
            if args.window {
                window::pass(trial, &level, &shots)?;
            } else if trial.threads == rayon::current_num_threads() {
                trial.pass(&level.world, &shots, &mut picture.pixels)?;
            } else {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(trial.threads).build().map_err(Error::new)?;
                pool.install(|| trial.pass(&level.world, &shots, &mut picture.pixels))?;
            }
            trial.frames.truncate(if pass == 0 { 0 } else { usize::MAX });
            bar.inc(1);
        }
    }
    drop(bar);

    let runs: Vec<Run> = trials.iter().map(|trial| Run::new(trial.setup(), &trial.frames)).collect();
    let (load_ms, machine) = (milliseconds(level.load_time), Machine::this());
    let mut results = Results {
        format: results::FORMAT,
        level: level.name.clone(),
        poses: shots.len(),
        passes: args.passes,
        load_ms,
        machine,
        first: runs[0].clone(),
        runs,
    };
    let verdict = baseline.map(|baseline| baseline::compare(&mut results, &baseline, args.max_slowdown));
    let frames: Vec<&[Stats]> = trials.iter().map(|trial| &trial.frames[..]).collect();
    args.csv.iter().try_for_each(|path| farside::files::write(path, &output::csv(&results, &frames)?))?;
    args.report.iter().try_for_each(|path| farside::files::write(path, output::page(&results, &frames)?.as_bytes()))?;
    if args.json { console::print_json(&results) } else { console::print(output::text(&results)) }?;
    verdict.unwrap_or(Ok(()))
}

fn trials(args: &BenchArgs, baseline: Option<&Baseline>) -> Result<Vec<Trial>> {
    let trial = |&Point { settings, size, threads, instructions }, screen| Trial {
        screen,
        settings,
        size,
        threads,
        instructions,
        renderer: Renderer::with_instructions(instructions),
        frames: Vec::new(),
    };
    let screens = if args.window { &[Screen::Window, Screen::WindowInTurn][..] } else { &[Screen::None] };
    Ok(itertools::iproduct!(&sweep::points(args, baseline)?, screens)
        .map(|(point, &screen)| trial(point, screen))
        .collect())
}

impl Trial {
    fn pass(&mut self, world: &World, shots: &[Shot], pixels: &mut [u32]) -> Result<()> {
        for &Shot { time, camera, .. } in shots {
            let pixels = &mut pixels[..self.size.pixels()];
            self.frames.push(self.renderer.render(
                world,
                &camera,
                &Settings { time, ..self.settings },
                pixels,
                self.size.0[0],
            )?);
        }
        Ok(())
    }

    fn setup(&self) -> Setup {
        let Settings { engine, splits, sort, portals, trim, light, filter, samples, mirrors, .. } = self.settings;
        let (filter, size, simd) =
            (filter.name().to_owned(), self.size.to_string(), self.instructions.name().to_owned());
        Setup {
            engine,
            splits,
            sort,
            portals,
            trim,
            light,
            filter,
            samples,
            size,
            threads: self.threads,
            simd,
            mirrors,
            screen: self.screen,
        }
    }
}
