//! The `farside` program: a window, and commands that render, time, compare, inspect and convert levels.

mod cli;
mod commands;
mod console;
mod level;
mod picture;
mod report;
mod route;
mod size;
mod text;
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
    // The main thread joins the pool, so that a frame does not begin and end with a hand-over.
    let start_threads = |threads: Option<u64>| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0) as usize);
        pool.use_current_thread().build_global().map_err(Error::new)
    };
    let start = |level: &cli::LevelArgs| start_threads(cli::only("threads", &level.threads));
    match &cli.command {
        None => start(&cli.window.level).and_then(|()| window::run(&cli.window)),
        Some(Command::Render(args)) => start(&args.level).and_then(|()| commands::render::run(args)),
        Some(Command::Bench(args)) => {
            start_threads(args.level.threads.iter().max().copied()).and_then(|()| commands::bench::run(args))
        }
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
