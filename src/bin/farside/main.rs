//! The `farside` program: a viewer in a window or a terminal, and commands that render, time, compare, inspect and
//! convert levels.

mod app;
mod cli;
mod commands;
mod console;
mod level;
mod picture;
mod report;
mod route;
mod size;
mod terminal;
mod window;

use std::process::ExitCode;

use clap::CommandFactory;
use farside::{BUILT_IN, Error, Result};

use self::cli::{Cli, Command};

fn main() -> ExitCode {
    match run(cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    // The main thread joins the pool, so that a frame does not begin and end with a hand-over. A window needs it
    // instead.
    let start_threads = |threads: Option<u64>, has_window: bool| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0) as usize);
        if has_window { pool } else { pool.use_current_thread() }.build_global().map_err(Error::new)
    };
    let start = |level: &cli::LevelArgs| start_threads(cli::only("threads", &level.threads), false);
    match &cli.command {
        None => {
            window::prefer_x11();
            start_threads(cli::only("threads", &cli.window.level.threads), true).and_then(|()| app::run(&cli.window))
        }
        Some(Command::Render(args)) => start(&args.level).and_then(|()| commands::render::run(args)),
        Some(Command::Bench(args)) => start_threads(args.level.threads.iter().max().copied(), args.window)
            .and_then(|()| commands::bench::run(args)),
        Some(Command::Compare(args)) => start(&args.level).and_then(|()| commands::compare::run(args)),
        Some(Command::Info(args)) => start(&args.level).and_then(|()| commands::info::run(args)),
        Some(Command::Convert(args)) => start(&args.level).and_then(|()| commands::convert(args)),
        Some(Command::Levels) => {
            console::print(BUILT_IN.map(|level| format!("{:14}{}", level.name, level.about)).join("\n"))
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "farside", &mut script);
            console::print(String::from_utf8_lossy(&script))
        }
    }
}
