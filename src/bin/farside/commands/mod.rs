//! The commands that need no window.

pub mod bench;
pub mod compare;
pub mod info;
pub mod render;

use std::time::Duration;

use farside::Result;
use farside::files::extension;

use crate::cli::{self, ConvertArgs};
use crate::console;

pub fn convert(args: &ConvertArgs) -> Result<()> {
    if !matches!(extension(&args.output).as_str(), "lvl" | "obj") {
        cli::misused("the output must end in .lvl or .obj");
    }
    let scene = args.level.read()?;
    console::warn(&scene.warnings);
    console::warn(&scene.save(&args.output)?);
    Ok(())
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
