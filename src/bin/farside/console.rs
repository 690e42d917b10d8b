//! The terminal: results on standard output, and messages and progress on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use comfy_table::{CellAlignment, presets};
use farside::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

static IS_HUSHED: AtomicBool = AtomicBool::new(false);

/// Stops or starts messages and progress bars. They would spoil a picture in the same terminal.
pub fn hush(is_hushed: bool) {
    IS_HUSHED.store(is_hushed, Relaxed);
}

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub fn print(result: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{result}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result).map_err(Error::new)?)
}

/// Prints a message of one line. There is nowhere to report that this failed.
pub fn say(message: impl Display) {
    if !IS_HUSHED.load(Relaxed) {
        _ = writeln!(io::stderr(), "{}", farside::printable(&message.to_string()));
    }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
}

/// A bar that shows only on a terminal, and goes when it is dropped.
pub fn progress(what: &'static str, length: usize) -> ProgressBar {
    if IS_HUSHED.load(Relaxed) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {percent:>3}% {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar =
        ProgressBar::new(length as u64).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// A column's name, and how to fill it for an item.
pub type Column<'a, T> = (&'a str, &'a dyn Fn(&T) -> String);

/// Rows of text under a header, for the terminal or a page.
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// One row for each item.
    pub fn of<T>(items: &[T], columns: &[Column<T>]) -> Self {
        let rows = items.iter().map(|item| columns.iter().map(|(_, cell)| cell(item)).collect()).collect();
        Self { header: columns.iter().map(|&(name, _)| name.to_owned()).collect(), rows }
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_header(&self.header).add_rows(&self.rows);
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        f.write_str(&table.trim_fmt())
    }
}
