//! A benchmark as text, as CSV and as a page.

use farside::{Error, Result, Stats};
use maud::html;

use super::results::{Results, Run, percentile, sorted_times};
use crate::console::{Column, Table};
use crate::report::{self, Series};

impl Results {
    /// The words of a run's setup that differ between runs, or else those that do not.
    fn words(&self, run: &Run, differing: bool) -> String {
        let differs = |at: usize| self.runs.iter().any(|other| other.setup.words()[at] != self.first.setup.words()[at]);
        run.setup
            .words()
            .into_iter()
            .enumerate()
            .filter(|&(at, _)| differs(at) == differing)
            .map(|(_, word)| word)
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn label(&self, run: &Run) -> String {
        Some(self.words(run, true))
            .filter(|words| !words.is_empty())
            .unwrap_or_else(|| run.setup.splits.name().to_owned())
    }

    fn heading(&self) -> [String; 2] {
        [
            format!(
                "{}: {} poses x {} passes after a warm-up, loaded in {:.0} ms",
                self.level, self.poses, self.passes, self.load_ms
            ),
            format!(
                "farside {} on {}: {}",
                self.machine.version,
                self.machine.processor,
                self.words(&self.first, false)
            ),
        ]
    }

    fn tables(&self) -> [Table; 2] {
        let ms = |time: f64| format!("{time:.3}");
        let columns: [Column<Run>; 7] = [
            ("frame, ms", &|run| self.label(run)),
            ("mean", &|run| ms(run.mean_ms)),
            ("median", &|run| ms(run.median_ms)),
            ("99%", &|run| ms(run.p99_ms)),
            ("worst", &|run| ms(run.worst_ms)),
            ("frames/s", &|run| format!("{:.0}", run.fps)),
            ("vs baseline", &|run| run.slowdown.map_or("-".to_owned(), |slowdown| format!("{slowdown:+.1}%"))),
        ];
        let has_baseline = self.runs.iter().any(|run| run.slowdown.is_some());
        let stages: [Column<Run>; 9] = [
            ("stage, thread-ms", &|run| self.label(run)),
            ("portals", &|run| ms(run.portals_ms)),
            ("sort", &|run| ms(run.sort_ms)),
            ("trim", &|run| ms(run.trim_ms)),
            ("paint", &|run| ms(run.paint_ms)),
            ("serial", &|run| format!("{:.1}%", 100.0 * run.serial_share)),
            ("sectors", &|run| run.mean_sectors.map_or("-".to_owned(), |sectors| format!("{sectors:.1}"))),
            ("polygons", &|run| format!("{:.0}", run.mean_polygons)),
            ("overdraw", &|run| format!("{:.2}", run.mean_overdraw)),
        ];
        [Table::of(&self.runs, &columns[..6 + usize::from(has_baseline)]), Table::of(&self.runs, &stages)]
    }
}

pub fn text(results: &Results) -> String {
    let [frames, stages] = results.tables();
    format!("{}\n\n{frames}\n\n{stages}", results.heading().join("\n"))
}

/// One row for each timed frame. No cell comes from the level, so none can be taken for a formula.
pub fn csv(results: &Results, frames: &[&[Stats]]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = "size,threads,simd,filter,splits,trim,portals,pass,frame,\
        ms,portals_ms,sort_ms,trim_ms,paint_ms,sectors,polygons,overdraw,engine,samples,screen";
    writer.write_record(header.split(',')).map_err(Error::new)?;
    for (Run { setup, .. }, frames) in results.runs.iter().zip(frames) {
        for (index, frame) in frames.iter().enumerate() {
            let times = [frame.total, frame.stages.portals, frame.stages.sort, frame.stages.trim, frame.stages.paint]
                .map(|time| time.as_nanos() as f64 / 1e6);
            let run = (&setup.size, setup.threads, &setup.simd, &setup.filter, setup.splits, setup.trim, setup.portals);
            let row = (
                run,
                index / results.poses,
                index % results.poses,
                times,
                frame.sectors,
                frame.polygons,
                frame.overdraw,
                (setup.engine, setup.samples, setup.screen),
            );
            writer.serialize(row).map_err(Error::new)?;
        }
    }
    writer.into_inner().map_err(Error::new)
}

pub fn page(results: &Results, frames: &[&[Stats]]) -> Result<String> {
    let series = |values: &dyn Fn(&[Stats]) -> Vec<f64>| -> Vec<Series> {
        results
            .runs
            .iter()
            .zip(frames)
            .map(|(run, frames)| Series { name: results.label(run), values: values(frames) })
            .collect()
    };
    let median_of_pose = |frames: &[Stats], pose: usize| {
        sorted_times(frames[pose..].iter().step_by(results.poses))[results.passes as usize / 2]
    };
    let along = series(&|frames| (0..results.poses).map(|pose| median_of_pose(frames, pose)).collect());
    let percentiles = series(&|frames| {
        let times = sorted_times(frames);
        (0..=100).map(|percent| percentile(&times, percent)).collect()
    });
    let polygons = series(&|frames| frames[..results.poses].iter().map(|frame| frame.polygons as f64).collect());
    let body = html! {
        @for line in results.heading() { p { (line) } }
        @for table in results.tables() { (report::table(&table)) }
        (report::plot("Frame time along the path (median of the passes)", ["pose", "ms"], &along)?)
        (report::plot("Frame time by percentile", ["percent of frames", "ms"], &percentiles)?)
        (report::plot("Polygons painted along the path", ["pose", "polygons"], &polygons)?)
    };
    Ok(report::page(&format!("Frame times in {}", results.level), &body))
}
