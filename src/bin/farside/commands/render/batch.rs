//! A picture of each of many models. The cores take a model each, and a bad one does not stop the rest.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use farside::files::{self, extension};
use farside::{Error, Result, Scene};
use indicatif::ProgressBar;
use itertools::Itertools;

use super::studio::Studio;
use super::{Kind, poster};
use crate::cli::{self, LevelArgs, RenderArgs};
use crate::console;
use crate::picture::{Picture, SIGNATURE};
use crate::size::Size;

/// What the workers have done so far.
#[derive(Default)]
struct Done {
    failures: usize,
    /// Every file that a model was read from.
    read: Vec<PathBuf>,
    /// Pictures that would replace a file which is not one of ours. It may be a later model's texture, so they wait.
    waiting: Vec<(PathBuf, Vec<u8>)>,
}

pub(super) fn run(args: &RenderArgs, kind: Kind) -> Result<()> {
    if kind != Kind::Folder || args.slowly || args.turntable || args.step.is_some() {
        cli::misused("several models give one PNG each: write them to a folder, ending in /");
    }
    let inputs: Vec<PathBuf> =
        [&args.level.level].into_iter().chain(&args.more).map(|input| models_in(input)).flatten_ok().try_collect()?;
    let outputs = names(&inputs).into_iter().map(|name| args.output.join(name));
    let (queue, done) = (Mutex::new(inputs.iter().zip(outputs)), Mutex::new(Done::default()));
    let bar = console::progress("rendering", inputs.len());
    let fail = |done: &mut Done, error: Error| {
        bar.suspend(|| console::say(format_args!("error: {error}")));
        done.failures += 1;
    };

    // A loop for each thread, and not a job for each model: a thread that waits takes up other jobs, and their memory.
    rayon::broadcast(|_| {
        let mut picture = Picture::new(Size([1, 1]));
        while let Some((input, output)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let mut read = Vec::new();
            let rendered = png(args, input, &mut picture, &mut read, &bar).map_err(|error| error.in_file(input));
            let unwritten = rendered.and_then(|bytes| {
                files::refuse_own(&read, [output.as_path()])?;
                if is_foreign(&output) { Ok(Some(bytes)) } else { files::write(&output, &bytes).map(|()| None) }
            });
            let Ok(mut done) = done.lock() else { return };
            done.read.append(&mut read);
            match unwritten {
                Ok(bytes) => done.waiting.extend(bytes.map(|bytes| (output, bytes))),
                Err(error) => fail(&mut done, error),
            }
            bar.inc(1);
        }
    });

    let mut done = done.into_inner().map_err(Error::new)?;
    for (output, bytes) in std::mem::take(&mut done.waiting) {
        if let Err(error) =
            files::refuse_own(&done.read, [output.as_path()]).and_then(|()| files::write(&output, &bytes))
        {
            fail(&mut done, error);
        }
    }
    match done.failures {
        0 => Ok(()),
        failures => Err(Error::new(format!("{failures} of {} pictures were not written", inputs.len()))),
    }
}

fn png(
    args: &RenderArgs,
    input: &Path,
    picture: &mut Picture,
    read: &mut Vec<PathBuf>,
    bar: &ProgressBar,
) -> Result<Vec<u8>> {
    let level = LevelArgs { level: input.to_owned(), ..args.level.clone() }.compile_with(&ProgressBar::hidden())?;
    read.clone_from(&level.files);
    for warning in level.world.warnings() {
        bar.suspend(|| console::say(format_args!("warning: {}: {warning}", input.display())));
    }
    let (_, size, _) = args.frame.single(Size::MEDIUM);
    let mut studio = Studio::new(args, &level.world, Kind::Png, size)?;
    if size.is_poster() {
        return poster::png(&studio, size);
    }
    picture.resize(size);
    studio.paint(0, picture).and_then(|()| picture.png())
}

/// A file itself, or the models that are in a folder.
fn models_in(input: &Path) -> Result<Vec<PathBuf>> {
    if !input.is_dir() {
        return Ok(vec![input.to_owned()]);
    }
    let entries =
        input.read_dir().map_err(|error| Error::from(error).in_file(input))?.flatten().map(|entry| entry.path());
    let models = entries
        .filter(|path| Scene::EXTENSIONS.contains(&extension(path).as_str()) && !path.is_dir())
        .sorted()
        .collect_vec();
    if models.is_empty() { Err(Error::new("this folder holds no model or level").in_file(input)) } else { Ok(models) }
}

/// `NAME.png` for each. Those that share a name keep their extensions, and any that still clash are numbered. Letter
/// case does not count, since on some disks it does not.
fn names(inputs: &[PathBuf]) -> Vec<String> {
    // A colon, as in `maze:9`, cannot be in a name on every system.
    let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().replace(':', "-");
    let stems = inputs.iter().map(|input| text(input.file_stem()).to_lowercase()).counts();
    let is_shared = |input: &Path| stems[&text(input.file_stem()).to_lowercase()] > 1;
    let wanted = inputs
        .iter()
        .map(|input| text(if is_shared(input) { input.file_name() } else { input.file_stem() }))
        .collect_vec();

    let (mut taken, mut given): (HashSet<String>, HashSet<String>) =
        (wanted.iter().map(|name| name.to_lowercase()).collect(), HashSet::new());
    let mut unique = |name: &String| match given.insert(name.to_lowercase()) {
        true => name.clone(),
        false => (2_usize..)
            .map(|number| format!("{name}-{number}"))
            .find(|name| taken.insert(name.to_lowercase()))
            .unwrap_or_default(),
    };
    wanted.iter().map(|name| unique(name) + ".png").collect()
}

/// Whether there is a file here that farside did not write.
fn is_foreign(path: &Path) -> bool {
    let (mut start, signature) = (Vec::new(), format!("{}\0{}", SIGNATURE.0, SIGNATURE.1));
    let is_read =
        path.is_file() && std::fs::File::open(path).and_then(|file| file.take(128).read_to_end(&mut start)).is_ok();
    is_read && !start.windows(signature.len()).any(|part| part == signature.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_inputs_get_one_name() {
        let inputs = ["cup.stl", "a/Bolt.obj", "b/bolt.obj", "bolt.stl", "bolt.obj-2.ply", "bolt.stl.ply", "maze:9"]
            .map(PathBuf::from);
        let expected = ["cup", "Bolt.obj", "bolt.obj-3", "bolt.stl", "bolt.obj-2", "bolt.stl-2", "maze-9"];
        assert_eq!(names(&inputs), expected.map(|name| format!("{name}.png")));
    }
}
