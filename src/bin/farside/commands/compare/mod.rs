//! `farside compare`: sets the three orders beside the reference.

mod output;

use farside::files::extension;
use farside::{Reference, Renderer, Result, Settings, Splits, World};
use serde::Serialize;

use super::{mean, milliseconds};
use crate::cli::{self, CompareArgs};
use crate::console;
use crate::level::Level;
use crate::picture::Picture;
use crate::route::Shot;
use crate::size::Size;

/// Frames of a level's own path.
const FRAMES: usize = 40;

#[derive(Serialize)]
struct Comparison {
    level: String,
    size: String,
    frames: usize,
    modes: Vec<Mode>,
    /// What would be painted untrimmed, with portals and without.
    portals_on: Painted,
    portals_off: Painted,
}

#[derive(Serialize)]
struct Mode {
    splits: Splits,
    wrong_pixels: usize,
    pixels: usize,
    frames_with_errors: usize,
    mean_ms: f64,
    #[serde(flatten)]
    painted: Painted,
    #[serde(skip)]
    wrong_by_frame: Vec<usize>,
    #[serde(skip)]
    ms_by_frame: Vec<f64>,
}

#[derive(Serialize)]
struct Painted {
    mean_polygons: f64,
    mean_overdraw: f64,
}

/// A world and the frames to take of it.
struct Study<'a> {
    world: &'a World,
    shots: Vec<Shot>,
    settings: Settings,
    size: Size,
    renderer: Renderer,
    reference: Reference,
}

pub fn run(args: &CompareArgs) -> Result<()> {
    if args.output.as_ref().is_some_and(|output| extension(output) != "png") {
        cli::misused("the picture must end in .png");
    }
    args.frame.refuse_posters();
    if args.frame.splits.iter().any(|&splits| splits != Splits::default()) {
        console::warn(&["--splits changes nothing here: all three orders are compared".to_owned()]);
    }
    of(&args.level.load()?, args)
}

pub fn of(level: &Level, args: &CompareArgs) -> Result<()> {
    let (settings, size, instructions) = args.frame.single(Size::SMALL);
    args.route.protect(level, None, [&args.output, &args.report].into_iter().flatten().map(|path| path.as_path()))?;
    let (world, shots) = (&level.world, args.route.shots(&level.world, size, FRAMES)?);
    let mut study = Study {
        world,
        shots,
        settings,
        size,
        renderer: Renderer::with_instructions(instructions),
        reference: Reference::with_instructions(instructions),
    };
    let comparison = study.compare(level.name.clone())?;
    args.output
        .iter()
        .try_for_each(|path| farside::files::write(path, &output::side_by_side(&mut study, &comparison)?.png()?))?;
    args.report
        .iter()
        .try_for_each(|path| farside::files::write(path, output::page(&mut study, &comparison)?.as_bytes()))?;
    if args.json { console::print_json(&comparison) } else { console::print(output::text(&comparison)) }
}

impl Study<'_> {
    fn compare(&mut self, level: String) -> Result<Comparison> {
        let (frames, mut picture) = (self.shots.len(), Picture::new(self.size));
        let (bar, mut wrong) = (console::progress("casting rays", frames), [const { Vec::new() }; 3]);
        for frame in 0..frames {
            for (counts, marks) in wrong.iter_mut().zip(self.marks(frame, &Splits::ALL)?) {
                counts.push(marks.into_iter().filter(|&wrong| wrong).count());
            }
            bar.inc(1);
        }
        let mut modes = Vec::new();
        for (splits, wrong_by_frame) in Splits::ALL.into_iter().zip(wrong) {
            // The first frame is rendered twice, so that nothing is timed cold.
            self.render(0, splits, &mut picture)?;
            let stats: Vec<_> =
                (0..frames).map(|frame| self.render(frame, splits, &mut picture)).collect::<Result<_>>()?;
            let ms_by_frame: Vec<f64> = stats.iter().map(|stats| milliseconds(stats.total)).collect();
            modes.push(Mode {
                splits,
                wrong_pixels: wrong_by_frame.iter().sum(),
                pixels: frames * self.size.pixels(),
                frames_with_errors: wrong_by_frame.iter().filter(|&&wrong| wrong > 0).count(),
                mean_ms: mean(ms_by_frame.iter().copied()),
                painted: Painted::of(&stats),
                wrong_by_frame,
                ms_by_frame,
            });
        }
        Ok(Comparison {
            level,
            size: self.size.to_string(),
            frames,
            modes,
            portals_on: self.untrimmed(true)?,
            portals_off: self.untrimmed(false)?,
        })
    }

    fn settings(&self, frame: usize, splits: Splits) -> Settings {
        Settings { splits, time: self.shots[frame].time, ..self.settings }
    }

    fn render(&mut self, frame: usize, splits: Splits, picture: &mut Picture) -> Result<farside::Stats> {
        let settings = self.settings(frame, splits);
        self.renderer.render(self.world, &self.shots[frame].camera, &settings, &mut picture.pixels, self.size.0[0])
    }

    /// Each order's wrong pixels.
    fn marks(&mut self, frame: usize, orders: &[Splits]) -> Result<Vec<Vec<bool>>> {
        let settings: Vec<_> = orders.iter().map(|&splits| self.settings(frame, splits)).collect();
        self.reference.wrong_pixels(self.world, &self.shots[frame].camera, &settings, self.size.0)
    }

    fn untrimmed(&mut self, portals: bool) -> Result<Painted> {
        let frames = 0..self.shots.len();
        let count = |frame: usize| {
            // Untrimmed, every order paints the same polygons, and this one need not settle their crossings.
            let settings = Settings { portals, trim: false, samples: 1, ..self.settings(frame, Splits::Off) };
            self.renderer.count(self.world, &self.shots[frame].camera, &settings, self.size.0)
        };
        Ok(Painted::of(&frames.map(count).collect::<Result<Vec<_>>>()?))
    }
}

impl Painted {
    fn of(frames: &[farside::Stats]) -> Self {
        Self {
            mean_polygons: mean(frames.iter().map(|frame| frame.polygons as f64)),
            mean_overdraw: mean(frames.iter().map(|frame| frame.overdraw)),
        }
    }
}
