//! The command line.

mod values;

use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand};
use farside::scene::SortKey;
use farside::teach::{Stereo, View};
use farside::{Camera, Engine, Filter, InstructionSet, Settings, Splits, Up, limits};

use self::values::{background, named, on_off, one_of, pose_or_name, steps, within};
use crate::size::Size;

/// The most threads that can be asked for.
pub const THREADS: u64 = 1024;

/// A software rasterizer with portals, splitting planes and no z-buffer. With no command, it opens a viewer.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: WindowArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a PNG, a GIF, frames, video, or a picture of each of many models
    Render(RenderArgs),
    /// Time frames along a path; lists such as `--splits off,exact` are swept
    Bench(BenchArgs),
    /// Count each order's wrong pixels against a ray caster
    Compare(CompareArgs),
    /// Count what a level holds, and check it
    Info(InfoArgs),
    /// Write a level as .lvl or .obj
    Convert(ConvertArgs),
    /// List the built-in levels
    Levels,
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct WindowArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    #[command(flatten)]
    pub route: RouteArgs,
    #[command(flatten)]
    pub frame: FrameArgs,
    #[command(flatten)]
    pub lesson: LessonArgs,
    /// The most frames a second; 0 for no cap, and no lowering of quality to keep up
    #[arg(long, default_value_t = 60)]
    pub fps: u32,
    /// Render at this share of the window's size [default: 1, or less if that is too slow]
    #[arg(long, value_parser = within(0.1..=1.0))]
    pub scale: Option<f64>,
    /// Show it in the terminal, with the best that it has or else in this way
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true)]
    pub terminal: Option<Option<Graphics>>,
}

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    /// More files, or folders of them, for a picture of each
    pub more: Vec<PathBuf>,
    /// NAME.png, NAME.gif, DIR/ for 0000.png and so on or for many models, or - for Y4M video on standard output
    #[arg(short, long)]
    pub output: PathBuf,
    /// Paint one frame polygon by polygon
    #[arg(long)]
    pub slowly: bool,
    /// Go once round the model
    #[arg(long, conflicts_with_all = ["slowly", "path"])]
    pub turntable: bool,
    /// The stepper's panes at one step, from 1; or at the `last`; or at `all`
    #[arg(long, value_name = "N", value_parser = steps, conflicts_with_all = ["slowly", "turntable"])]
    pub step: Option<Steps>,
    #[command(flatten)]
    pub route: RouteArgs,
    #[command(flatten)]
    pub frame: FrameArgs,
    #[command(flatten)]
    pub lesson: LessonArgs,
}

#[derive(Args)]
pub struct BenchArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    /// Timed passes along the path, after one to warm up
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub passes: u32,
    /// Print one JSON object, which --baseline reads back
    #[arg(long)]
    pub json: bool,
    /// Write every frame's times
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a page with plots
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    /// Time the real window, from one frame that it shows to the next
    #[arg(long)]
    pub window: bool,
    /// Run nothing, and set results that were saved from --json side by side
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["baseline", "csv", "json", "window", "level"])]
    pub saved: Vec<PathBuf>,
    /// Compare with a run saved from --json
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Fail if a mean is this many percent slower than the baseline's
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = within(0.0..=1e6))]
    pub max_slowdown: Option<f64>,
    #[command(flatten)]
    pub route: RouteArgs,
    #[command(flatten)]
    pub frame: FrameArgs,
}

#[derive(Args)]
pub struct CompareArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    /// Write the worst frame in the three orders, with the errors marked
    #[arg(short, long, value_name = "PNG")]
    pub output: Option<PathBuf>,
    /// Write a page with plots and the worst frames
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub route: RouteArgs,
    #[command(flatten)]
    pub frame: FrameArgs,
}

#[derive(Args)]
pub struct InfoArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(mut_arg("level", |level| level.index(1).required(true).default_value(None)))]
pub struct ConvertArgs {
    #[command(flatten)]
    pub level: LevelArgs,
    /// NAME.lvl or NAME.obj; textures go in a folder beside it
    #[arg(index = 2)]
    pub output: PathBuf,
}

#[derive(Args, Clone, Default)]
pub struct LevelArgs {
    /// A file, or the name of a built-in level
    #[arg(default_value = farside::BUILT_IN[0].name)]
    pub level: PathBuf,
    /// Which map of a WAD file [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Level")]
    pub map: Option<String>,
    /// The game that an add-on WAD takes its textures from
    #[arg(long, value_name = "FILE", help_heading = "Level")]
    pub iwad: Option<PathBuf>,
    /// Another WAD file to lay over it; give it again for more
    #[arg(long, value_name = "FILE", help_heading = "Level")]
    pub add_on: Vec<PathBuf>,
    /// The one clip of a glTF file that plays [default: all that can at once]
    #[arg(long, value_name = "NAME", help_heading = "Level")]
    pub animation: Option<String>,
    /// Which way is up in the file [default: z for STL, and otherwise y]
    #[arg(long, value_parser = named(Up::ALL, Up::name), ignore_case = true, help_heading = "Level")]
    pub up: Option<Up>,
    /// Whether backs of polygons are drawn [default: as the format says]
    #[arg(long, value_parser = one_of([("cull", false), ("draw", true)]), help_heading = "Level")]
    pub backfaces: Option<bool>,
    /// Threads [default: one for each core]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=THREADS), help_heading = "Level")]
    pub threads: Vec<u64>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Where to look")]
pub struct RouteArgs {
    /// x,y,z,yaw,pitch[,roll] in metres and degrees, one of the level's cameras, `tour`, or a view of the whole:
    /// fit, front, back, left, right, top, bottom, iso
    #[arg(long, value_name = "POSE", allow_hyphen_values = true, conflicts_with = "path", value_parser = pose_or_name)]
    pub camera: Option<String>,
    /// A camera path [default: the level's tour, or a seeded path of its own]
    #[arg(long, value_name = "CSV")]
    pub path: Option<PathBuf>,
    /// Take at most this many frames, spread evenly
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::PATH_POSES as i64))]
    pub frames: Option<u32>,
    /// Horizontal field of view in degrees [default: 90, or the named camera's]
    #[arg(long, value_name = "DEGREES", value_parser = within(Camera::FOV))]
    pub fov: Option<f64>,
    /// Parallel projection
    #[arg(long, conflicts_with = "fov")]
    pub ortho: bool,
    /// Seconds on the clock of moving things, at the start
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_hyphen_values = true)]
    #[arg(value_parser = within(-1e9..=1e9))]
    pub time: f64,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "How to render")]
pub struct FrameArgs {
    /// The tuned renderer, or the plain one that people read [default: fast]
    #[arg(long, value_delimiter = ',', value_parser = named(Engine::ALL, Engine::name))]
    pub engine: Vec<Engine>,
    /// The order of painting [default: exact]
    #[arg(long, value_delimiter = ',', value_parser = named(Splits::ALL, Splits::name))]
    pub splits: Vec<Splits>,
    /// The depth that `off` and `classic` sort by [default: farthest]
    #[arg(long, value_parser = named(SortKey::ALL, SortKey::name))]
    pub sort: Option<SortKey>,
    /// Cull sectors through portals [default: on]
    #[arg(long, value_delimiter = ',', value_parser = on_off())]
    pub portals: Vec<bool>,
    /// Skip pixels that would be painted over [default: on]
    #[arg(long, value_delimiter = ',', value_parser = on_off())]
    pub trim: Vec<bool>,
    /// Apply lights [default: on]
    #[arg(long, action = ArgAction::Set, value_parser = on_off())]
    pub light: Option<bool>,
    /// How textures are sampled [default: anisotropic]
    #[arg(long, value_delimiter = ',', value_parser = named(Filter::ALL, Filter::name))]
    pub filter: Vec<Filter>,
    /// Samples in each pixel; 1 is no antialiasing [default: 4]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = one_of([("1", 1), ("2", 2), ("4", 4), ("8", 8_usize)]))]
    pub samples: Vec<usize>,
    /// Mirrors and warps that are followed within each other [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(0..=limits::MIRRORS as u64))]
    pub mirrors: Option<u64>,
    /// The colour where nothing is drawn, or `none` for a clear PNG or GIF [default: the level's sky, or grey]
    #[arg(long, value_name = "RRGGBB", value_parser = background)]
    pub background: Option<Background>,
    /// Pixels [default: 1280x720; 1920x1080 for bench; 640x360 for compare and GIFs]
    #[arg(long, value_name = "WxH", value_delimiter = ',')]
    pub size: Vec<Size>,
    /// Vector instructions [default: the fastest]
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    #[arg(value_parser = named(InstructionSet::available(), |set| set.name()))]
    pub simd: Vec<InstructionSet>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "What to show")]
pub struct LessonArgs {
    /// A view of how the picture is made
    #[arg(long, default_value = "plain", value_parser = named(View::ALL, View::name))]
    pub view: View,
    /// Show another order in the right half
    #[arg(long, value_name = "SPLITS", value_parser = named(Splits::ALL, Splits::name))]
    pub wipe: Option<Splits>,
    /// Mark wrong pixels
    #[arg(long)]
    pub errors: bool,
    /// Keep the culling as it is from this pose or named camera
    #[arg(long, value_name = "POSE", allow_hyphen_values = true, value_parser = pose_or_name)]
    pub freeze: Option<String>,
    /// Follow the tour's captions and settings, and label a wipe [default: on]
    #[arg(long, action = ArgAction::Set, value_parser = on_off())]
    pub captions: Option<bool>,
    /// Render for two eyes
    #[arg(long, value_parser = one_of([("side-by-side", Stereo::SideBySide), ("red-cyan", Stereo::RedCyan)]))]
    pub stereo: Option<Stereo>,
}

/// How pictures get into a terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Graphics {
    Kitty,
    Sixel,
    Blocks,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Background {
    Colour(u32),
    Clear,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Steps {
    /// From 0. One past the end is an error.
    One(usize),
    Last,
    All,
}

impl FrameArgs {
    /// Where there is no alpha, a clear background is black.
    pub fn background_colour(&self) -> Option<u32> {
        self.background.map(|background| if let Background::Colour(colour) = background { colour } else { 0 })
    }

    /// The settings, size and instructions, for a command that cannot sweep lists.
    pub fn single(&self, size: Size) -> (Settings, Size, InstructionSet) {
        let usual = Settings::default();
        let settings = Settings {
            engine: only("engine", &self.engine).unwrap_or(usual.engine),
            splits: only("splits", &self.splits).unwrap_or(usual.splits),
            sort: self.sort.unwrap_or(usual.sort),
            portals: only("portals", &self.portals).unwrap_or(usual.portals),
            trim: only("trim", &self.trim).unwrap_or(usual.trim),
            light: self.light.unwrap_or(usual.light),
            filter: only("filter", &self.filter).unwrap_or(usual.filter),
            samples: only("samples", &self.samples).unwrap_or(usual.samples),
            background: self.background_colour(),
            mirrors: self.mirrors.map_or(usual.mirrors, |mirrors| mirrors as usize),
            ..usual
        };
        (settings, only("size", &self.size).unwrap_or(size), only("simd", &self.simd).unwrap_or_default())
    }

    /// Only `render` can make a poster.
    pub fn refuse_posters(&self) {
        if self.size.iter().any(|size| size.is_poster()) {
            misused(&format!(
                "a frame's sides have a limit of {}; only one PNG from `render` can be larger",
                limits::FRAME_SIDE
            ));
        }
    }
}

pub fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // To clap, the word after a misspelt or misplaced command looks like a command itself.
        if error.kind() == ErrorKind::ArgumentConflict && error.get(ContextKind::InvalidSubcommand).is_some() {
            let commands: Vec<String> = Cli::command().get_subcommands().map(ToString::to_string).collect();
            misused(&format!(
                "the first word must be a level by itself, or one of the commands: {}",
                commands.join(", ")
            ));
        }
        error.exit()
    })
}

pub fn only<T: Copy>(option: &str, values: &[T]) -> Option<T> {
    if values.len() > 1 {
        misused(&format!("--{option} takes one value here; only `bench` sweeps a list"));
    }
    values.first().copied()
}

/// Ends the program as for any other bad usage.
pub fn misused(message: &str) -> ! {
    Cli::command().error(ErrorKind::InvalidValue, message).exit()
}
