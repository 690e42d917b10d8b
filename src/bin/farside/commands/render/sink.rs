//! Where frames go. Encoding takes far longer than rendering, so a few are rendered and then encoded side by side.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use farside::scene::CameraPath;
use farside::{Error, Result};
use rayon::prelude::*;

use super::Kind;
use crate::console;
use crate::picture::{self, Picture};
use crate::size::Size;

/// The most pixels in the frames that are held at once.
const HELD: usize = 1 << 25;

pub struct Sink<'a> {
    kind: Kind,
    output: &'a Path,
    size: Size,
    /// When each frame starts, and when the last ends.
    times: Vec<f64>,
}

pub fn hundredths(seconds: f64) -> f64 {
    (seconds * 100.0).round()
}

impl<'a> Sink<'a> {
    pub(super) fn new(kind: Kind, output: &'a Path, size: Size, times: Vec<f64>) -> Self {
        Self { kind, output, size, times }
    }

    fn frames(&self) -> usize {
        self.times.len() - 1
    }

    fn file(&self, frame: usize) -> PathBuf {
        if self.kind == Kind::Folder { self.output.join(format!("{frame:04}.png")) } else { self.output.to_owned() }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let count = match self.kind {
            Kind::Video => 0,
            Kind::Png | Kind::Gif => 1,
            Kind::Folder => self.frames(),
        };
        (0..count).map(|frame| self.file(frame)).collect()
    }

    pub fn fill(&self, mut paint: impl FnMut(usize, &mut Picture) -> Result<()>) -> Result<()> {
        let (frames, bar, mut gif_frames) = (self.frames(), console::progress("rendering", self.frames()), Vec::new());
        let held = (2 * rayon::current_num_threads()).min(frames).min(HELD / self.size.pixels()).max(1);
        let mut pictures = vec![Picture::new(self.size); held];
        for first in (0..frames).step_by(held) {
            for (frame, picture) in (first..frames).zip(&mut pictures) {
                paint(frame, picture)?;
                bar.inc(1);
            }
            let batch = (first..frames).into_par_iter().zip(&pictures);
            match self.kind {
                Kind::Png | Kind::Folder => {
                    batch.try_for_each(|(frame, picture)| farside::files::write(&self.file(frame), &picture.png()?))?
                }
                Kind::Gif => gif_frames.par_extend(batch.map(|(frame, picture)| picture.gif_frame(self.delay(frame)))),
                Kind::Video => {
                    let encoded: Vec<Vec<u8>> = batch.map(|(_, picture)| picture.video_frame()).collect();
                    let header = (first == 0).then(|| self.video_header().into_bytes());
                    match header.iter().chain(&encoded).try_for_each(|bytes| std::io::stdout().write_all(bytes)) {
                        // An encoder that has all it wants is no error.
                        Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
                        written => {
                            written.map_err(|error| Error::new(format!("cannot write to standard output: {error}")))?
                        }
                    }
                }
            }
        }
        match self.kind {
            Kind::Gif => farside::files::write(self.output, &picture::gif(self.size, &gif_frames)?)?,
            Kind::Video => std::io::stdout().flush()?,
            Kind::Folder if self.file(frames).exists() => {
                console::warn(&[format!("{} and any after it are from an earlier run", self.file(frames).display())]);
            }
            Kind::Png | Kind::Folder => {}
        }
        Ok(())
    }

    /// Hundredths of a second for which a GIF shows a frame. Rounding the times and not the delays keeps the pace.
    fn delay(&self, frame: usize) -> u16 {
        (hundredths(self.times[frame + 1]) - hundredths(self.times[frame])).max(2.0) as u16
    }

    /// Y4M has one rate for all frames, so it gets their mean.
    fn video_header(&self) -> String {
        let rate = (self.frames() - 1) as f64 / (self.times[self.frames() - 1] - self.times[0]);
        let rate = if (0.01..=1000.0).contains(&rate) { rate } else { CameraPath::RATE };
        let thousandths = (1000.0 * rate).round();
        let rate = if thousandths % 1000.0 == 0.0 {
            format!("{}:1", thousandths / 1000.0)
        } else {
            format!("{thousandths}:1000")
        };
        format!("YUV4MPEG2 W{} H{} F{rate} Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", self.size.0[0], self.size.0[1])
    }
}
