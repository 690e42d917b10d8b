//! `farside render`: a PNG, a poster, a GIF, a folder of frames, video, or a picture of each of many models.

mod batch;
mod poster;
mod shots;
mod sink;
mod steps;
mod studio;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use farside::Result;
use farside::files::extension;

use self::sink::Sink;
use self::studio::Studio;
use crate::cli::{self, Background, RenderArgs, Steps};
use crate::picture::Picture;
use crate::size::Size;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Png,
    Gif,
    Folder,
    Video,
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let kind = kind(args);
    if !args.more.is_empty()
        || args.level.level.is_dir() && farside::BuiltIn::named(&args.level.level.to_string_lossy()).is_none()
    {
        return batch::run(args, kind);
    }
    let (_, size, _) = args.frame.single(if kind == Kind::Gif { Size::SMALL } else { Size::MEDIUM });
    if kind != Kind::Png || args.step.is_some() {
        args.frame.refuse_posters();
    }
    let level = args.level.load()?;
    let protect = |outputs: &[PathBuf]| args.route.protect(&level, None, outputs.iter().map(PathBuf::as_path));

    if let Some(steps) = args.step {
        let mut slides = steps::Slides::new(args, &level, steps, size)?;
        let sink = Sink::new(kind, &args.output, size, slides.times());
        protect(&sink.files())?;
        return sink.fill(|frame, picture| slides.paint(frame, picture));
    }
    let mut studio = Studio::new(args, &level.world, kind, size)?;
    let sink = Sink::new(kind, &args.output, size, studio.times());
    protect(&sink.files())?;
    if size.is_poster() {
        return farside::files::write(&args.output, &poster::png(&studio, size)?);
    }
    sink.fill(|frame, picture: &mut Picture| studio.paint(frame, picture))
}

fn kind(args: &RenderArgs) -> Kind {
    let is_folder = args.output.is_dir() || args.output.to_string_lossy().ends_with(std::path::is_separator);
    let makes_many = args.slowly || args.turntable || args.step == Some(Steps::All);
    match extension(&args.output).as_str() {
        _ if args.output == Path::new("-") => {
            if std::io::stdout().is_terminal() {
                cli::misused("-o - writes video: pipe it to an encoder, such as `ffmpeg -i - out.mp4`");
            } else if args.frame.background == Some(Background::Clear) {
                cli::misused("video has no alpha: for --background none, write a folder of frames");
            }
            Kind::Video
        }
        _ if is_folder => Kind::Folder,
        "png" if makes_many => cli::misused(
            "--slowly, --turntable and --step all make many frames: write a .gif, a folder ending in /, or -",
        ),
        "png" => Kind::Png,
        "gif" => Kind::Gif,
        _ => cli::misused("the output must end in .png or .gif, or in / for a folder of frames, or be - for video"),
    }
}
