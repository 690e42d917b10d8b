//! Sets saved results side by side, from any machines or builds, without running anything.

use std::path::PathBuf;

use farside::{Result, files, printable};
use itertools::Itertools;
use maud::html;

use super::baseline::{self, Baseline, Saved};
use crate::cli::BenchArgs;
use crate::console::{self, Column, Table};
use crate::report;

/// One run of one file.
struct Row<'a> {
    file: String,
    result: &'a Baseline,
    run: &'a Saved,
}

impl Row<'_> {
    /// The work, whatever machine did it.
    fn work(&self) -> Vec<String> {
        let [size, _threads, _simd, rest @ ..] = self.run.setup.words();
        [self.result.level.clone(), format!("{} poses", self.result.poses), size]
            .into_iter()
            .chain(rest)
            .map(|word| printable(&word))
            .collect()
    }

    fn machine(&self) -> String {
        let [_, threads, simd, ..] = self.run.setup.words();
        printable(&format!("{}, {threads}, {simd}, farside {}", self.result.processor, self.result.version))
    }
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let results: Vec<Baseline> = args.saved.iter().map(|path| baseline::load(path)).try_collect()?;
    let rows = rows(&args.saved, &results);
    let Some(first) = rows.first().map(Row::work) else {
        return Err(farside::Error::new("these results hold no runs"));
    };
    let is_shared = |at: usize| rows.iter().all(|row| row.work()[at] == first[at]);
    let words = |row: &Row, shared: bool| {
        row.work().into_iter().enumerate().filter(|&(at, _)| is_shared(at) == shared).map(|(_, word)| word).join(", ")
    };
    let heading = format!("All: {}", words(&rows[0], true));

    // Only the same work can be compared, so each run is set against the first that did that.
    let speed = |row: &Row| {
        rows.iter().find(|other| other.work() == row.work()).map_or(1.0, |other| other.run.mean_ms / row.run.mean_ms)
    };
    let is_alone = |row: &Row| rows.iter().filter(|other| other.work() == row.work()).count() == 1;
    let ms = |time: Option<f64>| time.map_or("-".to_owned(), |time| format!("{time:.3}"));
    let columns: [Column<Row>; 8] = [
        ("result", &|row| row.file.clone()),
        ("machine", &|row| row.machine()),
        ("work", &|row| words(row, false)),
        ("mean, ms", &|row| ms(Some(row.run.mean_ms))),
        ("median", &|row| ms(row.run.median_ms)),
        ("99%", &|row| ms(row.run.p99_ms)),
        ("worst", &|row| ms(row.run.worst_ms)),
        ("speed", &|row| if is_alone(row) { "-".to_owned() } else { format!("{:.2}x", speed(row)) }),
    ];
    let has_several_works = rows.iter().any(|row| row.work() != first);
    let table =
        Table::of(&rows, &columns.into_iter().filter(|(name, _)| *name != "work" || has_several_works).collect_vec());
    let note = "Speed is against the first result that did the same work. Unlike work has none.";

    if let Some(path) = &args.report {
        files::refuse_own(&args.saved, [path.as_path()])?;
        let bars =
            rows.iter().map(|row| (format!("{} {}", row.file, words(row, false)), row.run.mean_ms)).collect_vec();
        let body = html! { p { (heading) } (report::table(&table)) p { (note) } (report::bars("Mean frame time, in ms", &bars)) };
        files::write(path, report::page("Frame times side by side", &body).as_bytes())?;
    }
    console::print(format_args!("{heading}\n\n{table}\n\n{note}"))
}

/// Runs of the same work stand together, in the order of their files.
fn rows<'a>(paths: &[PathBuf], results: &'a [Baseline]) -> Vec<Row<'a>> {
    let of_file = |(path, result): (&PathBuf, &'a Baseline)| {
        let file = printable(&path.display().to_string());
        result.runs.iter().map(move |run| Row { file: file.clone(), result, run })
    };
    let rows = paths.iter().zip(results).flat_map(of_file).collect_vec();
    let works = rows.iter().map(Row::work).unique().collect_vec();
    rows.into_iter().sorted_by_cached_key(|row| works.iter().position(|work| *work == row.work())).collect()
}
