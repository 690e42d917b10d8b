//! Paints the frames of one level, with their captions and labels.

use farside::teach::{Canvas, Lesson, Tutor, contrast_candidates, most_contrast};
use farside::viewer::{Hud, Overlay};
use farside::{Camera, InstructionSet, Result, Settings, World};

use super::Kind;
use super::shots::{frame_time, shots};
use crate::cli::{Background, RenderArgs};
use crate::picture::Picture;
use crate::route::Shot;
use crate::size::Size;

/// Seconds for which a slowly painted frame stays when it is done.
const ADMIRING: f64 = 2.0;

pub struct Studio<'a> {
    pub world: &'a World,
    pub shots: Vec<Shot>,
    pub settings: Settings,
    pub lesson: Lesson,
    pub instructions: InstructionSet,
    pub is_clear: bool,
    has_words: bool,
    /// If one frame is painted slowly, the seconds for each stroke.
    slowly: Option<f64>,
    tutor: Tutor,
    /// Reading the font takes as long as a small model does, so it waits until there are words.
    overlay: Option<Overlay>,
    on_white: Vec<u32>,
}

impl<'a> Studio<'a> {
    pub(super) fn new(args: &RenderArgs, world: &'a World, kind: Kind, size: Size) -> Result<Self> {
        let ((settings, _, instructions), route) = (args.frame.single(size), &args.route);
        let (mut shots, mut lesson) = (shots(args, world, kind, size)?, args.lesson.lesson(world, route, size)?);
        let has_words = args.lesson.captions.unwrap_or(true);
        // With a camera of their own, users get the halves that they asked for.
        if let (Some((other, _)), [shot], None, None) = (lesson.wipe, &mut shots[..], &route.camera, &route.path) {
            let others = contrast_candidates(world, size.aspect()).map(|own| route.through_lens(world, own, size));
            let cameras: Vec<Camera> = [shot.camera].into_iter().chain(others).collect();
            if let Some(found) =
                most_contrast(world, &cameras, &Settings { time: shot.time, ..settings }, other, size.aspect())?
            {
                (shot.camera, lesson.wipe) = (found.camera, Some((other, found.wipe)));
            }
        }
        Ok(Self {
            world,
            shots,
            settings,
            lesson,
            instructions,
            is_clear: args.frame.background == Some(Background::Clear),
            has_words,
            slowly: args.slowly.then(|| frame_time(kind)),
            tutor: Tutor::with_instructions(instructions),
            overlay: None,
            on_white: Vec::new(),
        })
    }

    /// When each frame starts, and when the last ends.
    pub fn times(&self) -> Vec<f64> {
        let count = self.shots.len();
        let mut times: Vec<f64> = match self.slowly {
            Some(stroke) => (0..count).map(|frame| frame as f64 * stroke).collect(),
            None => self.shots.iter().map(|shot| shot.time).collect(),
        };
        let last = if self.slowly.is_some() { ADMIRING } else { times[count - 1] - times[count.saturating_sub(2)] };
        times.push(times[count - 1] + last);
        times
    }

    pub fn paint(&mut self, frame: usize, picture: &mut Picture) -> Result<()> {
        let Shot { time, camera, on_tour } = self.shots[frame];
        let progress = self.slowly.map(|_| (frame + 1) as f64 / self.shots.len() as f64);
        let (mut settings, mut lesson) = (Settings { time, ..self.settings }, Lesson { progress, ..self.lesson });
        let caption = on_tour
            .filter(|_| self.has_words)
            .and_then(|seconds| lesson.follow_cue(&mut settings, self.world, seconds));
        lesson.counts = self.has_words && lesson.wipe.is_some();

        let mut paint = |settings: &Settings, mut canvas: Canvas| -> Result<()> {
            let outcome = self.tutor.render(self.world, &camera, settings, &lesson, &mut canvas)?;
            let mut hud = Hud::of_frame(settings, &lesson, &outcome, caption);
            // A view that was asked for by name is left clean, for a figure or a script.
            hud.legend.retain(|_| caption.is_some());
            if self.has_words && hud != Hud::default() {
                match &mut self.overlay {
                    Some(overlay) => overlay,
                    none => none.insert(Overlay::new()?),
                }
                .paint(&mut canvas, &hud);
            }
            Ok(())
        };
        paint(&settings, picture.canvas())?;
        if self.is_clear {
            self.on_white.resize(picture.pixels.len(), 0);
            let canvas = Canvas { pixels: &mut self.on_white, width: picture.size.0[0] };
            paint(&Settings { background: Some(0xff_ffff), ..settings }, canvas)?;
            picture.take_alpha_from(&self.on_white);
        }
        Ok(())
    }
}
