//! Sets a benchmark beside a saved one.

use std::path::Path;

use farside::{Error, Result};
use serde::Deserialize;

use super::results::{FORMAT, Results, Setup};
use crate::console;

/// The part of a saved run that a comparison needs.
#[derive(Deserialize)]
pub struct Baseline {
    format: u32,
    pub level: String,
    pub poses: usize,
    pub processor: String,
    #[serde(default)]
    pub version: String,
    pub runs: Vec<Saved>,
}

#[derive(Deserialize)]
pub struct Saved {
    #[serde(flatten)]
    pub setup: Setup,
    pub mean_ms: f64,
    pub median_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub worst_ms: Option<f64>,
}

impl Baseline {
    pub fn setups(&self) -> impl Iterator<Item = &Setup> {
        self.runs.iter().map(|saved| &saved.setup)
    }
}

pub fn load(path: &Path) -> Result<Baseline> {
    let not_ours = |error| Error::new(format!("not a result of `farside bench --json`: {error}"));
    match serde_json::from_str::<Baseline>(&farside::files::text(path)?).map_err(not_ours) {
        Ok(baseline) if baseline.format != FORMAT => {
            Err(Error::new(format!("this farside reads format {FORMAT}, not {}", baseline.format)))
        }
        result => result,
    }
    .map_err(|error| error.in_file(path))
}

/// Gives each run its slowdown. With a limit, a run that has nothing to be compared with fails too.
pub fn compare(results: &mut Results, baseline: &Baseline, limit: Option<f64>) -> Result<()> {
    if (&baseline.level, baseline.poses) != (&results.level, results.poses) {
        return Err(Error::new(format!(
            "the baseline is of {} poses in {}, so it cannot be compared",
            baseline.poses, baseline.level
        )));
    }
    if baseline.processor != results.machine.processor {
        console::warn(&[format!("the baseline was measured on another processor: {}", baseline.processor)]);
    }
    let mut faults = Vec::new();
    for run in &mut results.runs {
        let saved = baseline.runs.iter().find(|saved| saved.setup == run.setup && saved.mean_ms > 0.0);
        run.slowdown = saved.map(|saved| 100.0 * (run.mean_ms / saved.mean_ms - 1.0));
        let name = run.setup.words().join(", ");
        match (run.slowdown, limit) {
            (None, _) => faults.push(format!("the baseline has no run of {name}")),
            (Some(slowdown), Some(limit)) if slowdown > limit => {
                faults.push(format!("{name} is {slowdown:.1}% slower than the baseline"))
            }
            _ => {}
        }
    }
    results.first.slowdown = results.runs[0].slowdown;
    if limit.is_some() && !faults.is_empty() {
        return Err(Error::new(faults.join("; ")));
    }
    console::warn(&faults);
    Ok(())
}
