//! Holds the frame rate on a slow machine, by giving up quality one step at a time.

use std::time::Duration;

use crate::render::{Filter, Settings};

/// Samples, filter and scale, from the best down.
const STEPS: [(usize, Filter, f64); 6] = [
    (8, Filter::Anisotropic, 1.0),
    (2, Filter::Anisotropic, 1.0),
    (1, Filter::Bilinear, 1.0),
    (1, Filter::Bilinear, 0.7),
    (1, Filter::Bilinear, 0.5),
    (1, Filter::Nearest, 0.35),
];
/// A step down comes after so many slow frames in a row, and a step up after so many with this share of their time.
const SLOW_FRAMES: i32 = 3;
const QUICK_FRAMES: i32 = 40;
const QUICK: f64 = 0.45;

#[derive(Default)]
pub struct Pace {
    /// Frames a second to hold, if any.
    pub rate: Option<f64>,
    step: usize,
    /// Slow frames in a row, or less than zero for quick ones.
    run: i32,
}

impl Pace {
    pub fn note(&mut self, frame: Duration) {
        let Some(share) = self.rate.map(|rate| frame.as_secs_f64() * rate) else { return };
        self.run = match share {
            // A very slow frame has said enough.
            3.0.. => self.run.max(0) + SLOW_FRAMES - 1,
            1.0.. => self.run.max(0) + 1,
            ..QUICK => self.run.min(0) - 1,
            _ => 0,
        };
        if self.run >= SLOW_FRAMES {
            (self.step, self.run) = ((self.step + 1).min(STEPS.len() - 1), 0);
        } else if self.run <= -QUICK_FRAMES {
            (self.step, self.run) = (self.step.saturating_sub(1), 0);
        }
    }

    pub fn is_lowering(&self) -> bool {
        self.rate.is_some() && self.step > 0
    }

    /// Lowers the settings as far as need be, and returns the scale.
    pub fn lower(&self, settings: &mut Settings) -> f64 {
        let (samples, filter, scale) = STEPS[if self.rate.is_some() { self.step } else { 0 }];
        settings.samples = settings.samples.min(samples);
        settings.filter = Filter::ALL[(settings.filter as usize).min(filter as usize)];
        scale
    }

    pub fn notice(&self) -> Option<String> {
        let (samples, _, scale) = STEPS[self.step];
        let what = match samples {
            _ if scale < 1.0 => format!("at {:.0}% size", 100.0 * scale),
            1 => "without antialiasing".to_owned(),
            _ => "with less antialiasing".to_owned(),
        };
        self.rate.filter(|_| self.is_lowering()).map(|rate| format!("drawn {what}, to hold {rate:.0} frames a second"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quality_falls_while_frames_are_slow_and_comes_back_when_they_are_quick() {
        let mut pace = Pace { rate: Some(30.0), ..Pace::default() };
        let mut scale_after = |frames: usize, milliseconds| {
            (0..frames).for_each(|_| pace.note(Duration::from_millis(milliseconds)));
            (pace.lower(&mut Settings::default()), pace.notice().is_some())
        };
        assert_eq!(scale_after(100, 30), (1.0, false));
        assert_eq!(scale_after(9, 40), (0.7, true));
        assert_eq!(scale_after(100, 30), (0.7, true));
        assert_eq!(scale_after(120, 5), (1.0, false));
    }
}
