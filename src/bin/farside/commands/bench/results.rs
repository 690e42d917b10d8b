//! A benchmark's figures, as `--json` prints them and `--baseline` reads them back.

use farside::scene::SortKey;
use farside::{Engine, Splits, Stats};
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::commands::{mean, milliseconds};

/// The version of this JSON. Every later farside must still read it.
pub const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct Results {
    pub format: u32,
    pub level: String,
    /// Frames in one pass.
    pub poses: usize,
    pub passes: u32,
    pub load_ms: f64,
    #[serde(flatten)]
    pub machine: Machine,
    /// The first run's keys stand at the top level too, for scripts that sweep nothing.
    #[serde(flatten)]
    pub first: Run,
    pub runs: Vec<Run>,
}

#[derive(Serialize)]
pub struct Machine {
    pub processor: String,
    pub version: &'static str,
}

impl Machine {
    pub fn this() -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let processor = system.cpus().first().map_or(std::env::consts::ARCH, |cpu| cpu.brand().trim()).to_owned();
        Self { processor, version: env!("CARGO_PKG_VERSION") }
    }
}

/// What tells one run from another.
#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub struct Setup {
    #[serde(default)]
    pub engine: Engine,
    pub splits: Splits,
    #[serde(default)]
    pub sort: SortKey,
    pub portals: bool,
    pub trim: bool,
    pub light: bool,
    pub filter: String,
    /// A result that does not say had one.
    #[serde(default = "one")]
    pub samples: usize,
    pub size: String,
    pub threads: usize,
    pub simd: String,
    #[serde(default = "usual_mirrors")]
    pub mirrors: usize,
    #[serde(default)]
    pub screen: Screen,
}

/// What a frame's time takes in.
#[derive(Serialize, Deserialize, Clone, Copy, Default, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Screen {
    /// The call to the renderer.
    #[default]
    None,
    /// From one frame in the window to the next.
    Window,
    /// The same if rendering and presenting did not overlap.
    WindowInTurn,
}

fn usual_mirrors() -> usize {
    farside::Settings::default().mirrors
}

fn one() -> usize {
    1
}

impl Setup {
    pub fn words(&self) -> [String; 13] {
        let switch = |name: &str, on: bool| format!("{name} {}", if on { "on" } else { "off" });
        let counted = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        [
            self.size.clone(),
            counted(self.threads, "thread"),
            self.simd.clone(),
            self.engine.name().to_owned(),
            counted(self.samples, "sample"),
            self.filter.clone(),
            self.splits.name().to_owned(),
            switch("trim", self.trim),
            switch("portals", self.portals),
            switch("light", self.light),
            format!("sort {}", self.sort.name()),
            counted(self.mirrors, "mirror") + " deep",
            ["no window", "window", "window, in turn"][self.screen as usize].to_owned(),
        ]
    }
}

#[derive(Serialize, Clone)]
pub struct Run {
    #[serde(flatten)]
    pub setup: Setup,
    /// All that were timed: poses times passes.
    pub frames: usize,
    pub mean_ms: f64,
    pub median_ms: f64,
    pub p99_ms: f64,
    pub worst_ms: f64,
    pub fps: f64,
    /// The first two stages are on one thread; the other two are summed over all threads.
    pub portals_ms: f64,
    pub sort_ms: f64,
    pub trim_ms: f64,
    pub paint_ms: f64,
    /// The share of a frame's time outside the tiles.
    pub serial_share: f64,
    /// Over the frames in which portals culled.
    pub mean_sectors: Option<f64>,
    pub mean_polygons: f64,
    pub mean_overdraw: f64,
    /// Percent by which the mean is slower than the baseline's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowdown: Option<f64>,
}

/// The frames' milliseconds, least first.
pub fn sorted_times<'a>(frames: impl IntoIterator<Item = &'a Stats>) -> Vec<f64> {
    let mut times: Vec<f64> = frames.into_iter().map(|frame| milliseconds(frame.total)).collect();
    times.sort_by(f64::total_cmp);
    times
}

/// The nearest rank: the least time that `percent` frames in 100 do not exceed.
pub fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[(percent * sorted.len()).div_ceil(100).max(1) - 1]
}

impl Run {
    pub fn new(setup: Setup, frames: &[Stats]) -> Self {
        let times = sorted_times(frames);
        let of = |figure: fn(&Stats) -> f64| mean(frames.iter().map(figure));
        let (count, mean_ms) = (times.len(), mean(times.iter().copied()));
        let sectors: Vec<f64> = frames.iter().filter_map(|frame| Some(frame.sectors? as f64)).collect();
        Self {
            setup,
            frames: count,
            mean_ms,
            median_ms: (times[(count - 1) / 2] + times[count / 2]) / 2.0,
            p99_ms: percentile(&times, 99),
            worst_ms: times[count - 1],
            fps: 1e3 / mean_ms,
            portals_ms: of(|frame| milliseconds(frame.stages.portals)),
            sort_ms: of(|frame| milliseconds(frame.stages.sort)),
            trim_ms: of(|frame| milliseconds(frame.stages.trim)),
            paint_ms: of(|frame| milliseconds(frame.stages.paint)),
            serial_share: 1.0 - of(|frame| milliseconds(frame.stages.parallel)) / mean_ms,
            mean_sectors: (!sectors.is_empty()).then(|| mean(sectors.into_iter())),
            mean_polygons: of(|frame| frame.polygons as f64),
            mean_overdraw: of(|frame| frame.overdraw),
            slowdown: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn figures(times: impl IntoIterator<Item = u64>) -> [f64; 4] {
        let frames: Vec<Stats> =
            times.into_iter().map(|ms| Stats { total: Duration::from_millis(ms), ..Stats::default() }).collect();
        let (filter, size, simd) = Default::default();
        let run = Run::new(
            Setup {
                engine: Engine::Fast,
                samples: 1,
                splits: Splits::Exact,
                sort: SortKey::Farthest,
                portals: true,
                trim: true,
                light: true,
                filter,
                size,
                threads: 1,
                simd,
                mirrors: 0,
                screen: Screen::None,
            },
            &frames,
        );
        [run.mean_ms, run.median_ms, run.p99_ms, run.worst_ms]
    }

    #[test]
    fn one_frame_is_every_figure() {
        assert_eq!(figures([4]), [4.0; 4]);
    }

    #[test]
    fn one_slow_frame_in_a_thousand_shows_in_the_worst_and_the_mean_only() {
        assert_eq!(figures((0..1000).map(|frame| if frame == 500 { 1002 } else { 2 })), [3.0, 2.0, 2.0, 1002.0]);
    }

    #[test]
    fn the_median_and_the_percentile_of_a_hundred() {
        assert_eq!(figures((1..=100).rev())[1..], [50.5, 99.0, 100.0]);
    }
}
