//! Paints a [`Hud`] over a picture. Its size follows the picture's, and whatever would not fit is set smaller.

use std::collections::VecDeque;
use std::time::Duration;

use glam::DVec2;

use super::action::{Action, HELP};
use super::hud::{Button, Hud, LabPanel};
use super::text::{Typewriter, WHITE};
use crate::error::Result;
use crate::teach::{Canvas, Swatches};

/// Frames in the graph, and how many of the last are averaged for its figures.
const HISTORY: usize = 150;
const AVERAGED: usize = 20;
/// A lab's panel has room for this many lines, its buttons included.
const LAB_LINES: usize = 9;
const SMALLEST: usize = 5;

const PANEL: u32 = 0x08_0a0e;
const DIM: u32 = 0x9a_a3b2;
const ACCENT: u32 = 0xff_c860;
const GOOD: u32 = 0x6f_d08c;
const PRESENTING: u32 = 0x6a_a8f0;
const TROUBLE: u32 = 0xff_8a80;

/// Paints words over pictures.
pub struct Overlay {
    pub(super) typewriter: Typewriter,
    /// Milliseconds spent rendering and presenting, the latest first.
    history: VecDeque<[f64; 2]>,
    /// The top left corner and the size of each control that was painted.
    controls: Vec<([usize; 2], [usize; 2], Action)>,
}

impl Overlay {
    /// An overlay with no frame times yet.
    ///
    /// # Errors
    /// If the font that is built in cannot be read.
    pub fn new() -> Result<Self> {
        Ok(Self { typewriter: Typewriter::new(14)?, history: VecDeque::new(), controls: Vec::new() })
    }

    /// Adds a frame to the graph of times.
    pub fn record(&mut self, rendering: Duration, presenting: Duration) {
        self.history.truncate(HISTORY - 1);
        self.history.push_front([rendering, presenting].map(|time| time.as_secs_f64() * 1e3));
    }

    /// What the control at a pixel does.
    pub(super) fn control_at(&self, at: DVec2) -> Option<Action> {
        let holds = |corner: [usize; 2], size: [usize; 2]| {
            (0..2).all(|axis| (0.0..size[axis] as f64).contains(&(at[axis] - corner[axis] as f64)))
        };
        self.controls.iter().rev().find(|&&(corner, size, _)| holds(corner, size)).map(|&(.., action)| action)
    }

    pub(super) fn letters([width, height]: [usize; 2]) -> usize {
        (height / 48).min(width / 44).clamp(9, 32)
    }

    /// The rows at the bottom of a picture that a lab's panel takes.
    pub(super) fn lab_height(size: [usize; 2], has_buttons: bool) -> usize {
        (if has_buttons { LAB_LINES } else { LAB_LINES / 2 } * Self::letters(size) * 4 / 3).min(size[1] / 2)
    }

    /// Paints it.
    pub fn paint(&mut self, canvas: &mut Canvas, hud: &Hud) {
        let (width, height) = (canvas.width, canvas.height());
        let letters = Self::letters([width, height]);
        let margin = letters / 2;
        self.controls.clear();

        let mut bottom = height;
        if let Some(lab) = &hud.lab {
            bottom -= Self::lab_height([width, height], !lab.buttons.is_empty());
            self.lab(canvas, lab, bottom, letters);
        }
        if let Some(message) = &hud.message {
            let lines = self.fitted(message, letters, [width.saturating_sub(2 * margin), height / 3]);
            bottom = bottom.saturating_sub(self.typewriter.measure(&lines)[1] + margin);
            self.typewriter.panel(canvas, [margin, bottom], &lines, if hud.is_fault { TROUBLE } else { DIM });
        }
        if let Some(caption) = &hud.caption {
            let lines = self.fitted(caption, letters * 3 / 2, [width * 9 / 10, height / 3]);
            let [across, down] = self.typewriter.measure(&lines);
            bottom = bottom.saturating_sub(down + margin);
            self.typewriter.panel(canvas, [width.saturating_sub(across) / 2, bottom], &lines, WHITE);
        }
        for line in hud.legend.iter().rev() {
            bottom = self.legend(canvas, line, bottom.saturating_sub(margin / 2), letters);
        }
        if !hud.status.is_empty() {
            let lines = self.fitted(&hud.status.join("\n"), letters, [width.saturating_sub(2 * margin), height / 2]);
            let [_, below] = self.typewriter.panel(canvas, [margin, margin], &lines, WHITE);
            self.graph(canvas, [margin, margin + below], height / 2);
        }
        if let Some((share, [left, right])) = &hud.wipe {
            let (at, top) = ((share * width as f64) as usize, if hud.status.is_empty() { margin } else { height / 2 });
            let left = self.fitted(left, letters, [at.saturating_sub(margin), height / 3]);
            self.typewriter.panel(
                canvas,
                [at.saturating_sub(self.typewriter.measure(&left)[0] + margin), top],
                &left,
                WHITE,
            );
            let right = self.fitted(right, letters, [width.saturating_sub(at + margin), height / 3]);
            self.typewriter.panel(canvas, [at + margin, top], &right, WHITE);
        }
        if hud.shows_help {
            self.help(canvas, letters);
        }
        if !hud.levels.is_empty() {
            self.levels(canvas, &hud.levels, letters);
        }
    }

    /// Takes the largest letters, up to a size, at which what `measure` gives fits the room.
    fn shrink(&mut self, largest: usize, room: [usize; 2], measure: impl Fn(&Typewriter) -> [usize; 2]) {
        self.typewriter.size = largest;
        while self.typewriter.size > SMALLEST
            && measure(&self.typewriter).into_iter().zip(room).any(|(taken, room)| taken > room)
        {
            self.typewriter.size -= 1;
        }
    }

    fn fitted(&mut self, text: &str, largest: usize, room: [usize; 2]) -> Vec<String> {
        self.shrink(largest, room, |typewriter| typewriter.measure(&typewriter.wrap(text, room[0])));
        self.typewriter.wrap(text, room[0])
    }

    /// Returns its top.
    fn legend(&mut self, canvas: &mut Canvas, line: &Swatches, bottom: usize, letters: usize) -> usize {
        let text = [format!("{} {}", " ".repeat(2 * line.colours.len()), line.meaning)];
        self.shrink(letters, [canvas.width.saturating_sub(letters), canvas.height()], |typewriter| {
            typewriter.measure(&text)
        });
        let ([across, down], size) = (self.typewriter.cell(), self.typewriter.measure(&text));
        let [left, top] = [letters / 2, bottom.saturating_sub(size[1])];
        self.typewriter.panel(canvas, [left, top], &text, WHITE);
        for (index, &colour) in line.colours.iter().enumerate() {
            canvas.shade([left + across * (1 + 2 * index), top + across / 2], [2 * across, down], colour, 256);
        }
        top
    }

    /// A bar for each recent frame, with presenting stacked on rendering. It is left out where it would pass `floor`.
    fn graph(&mut self, canvas: &mut Canvas, [left, top]: [usize; 2], floor: usize) {
        let recent = self.history.len().min(AVERAGED);
        let mean = |part: usize| self.history.iter().take(recent).map(|times| times[part]).sum::<f64>() / recent as f64;
        let labels = [format!("render {:5.2} ms", mean(0)), format!("present {:5.2} ms", mean(1))];
        let [across, line] = self.typewriter.cell();
        let (width, height) = (34 * across, 2 * line);
        if recent == 0 || top + line + height + across > floor || left + width + 2 * across > canvas.width {
            return;
        }
        canvas.shade([left, top], [width + 2 * across, height + line + across], PANEL, 184);
        self.typewriter.write(canvas, [left + across, top], &labels[0], GOOD);
        self.typewriter.write(canvas, [left + across * (labels[0].len() + 3), top], &labels[1], PRESENTING);
        let (full, bar) = ((2.0 * (mean(0) + mean(1))).max(0.5).log2().ceil().exp2(), width.div_ceil(HISTORY));
        for (age, times) in self.history.iter().enumerate().take(width / bar) {
            let [low, high] =
                [times[0], times[0] + times[1]].map(|ms| ((ms / full).min(1.0) * height as f64).ceil() as usize);
            let (x, bottom) = (left + across + width - (age + 1) * bar, top + line + height);
            canvas.shade([x, bottom - high], [bar, high - low], PRESENTING, 256);
            canvas.shade([x, bottom - low], [bar, low], GOOD, 256);
        }
    }

    /// Darkens the middle of the picture for so many columns and lines of text, and returns where those start.
    fn sheet(&mut self, canvas: &mut Canvas, letters: usize, [columns, lines]: [usize; 2]) -> [usize; 2] {
        let room = [canvas.width, canvas.height()];
        let measure =
            |typewriter: &Typewriter| [(columns + 4) * typewriter.cell()[0], (lines + 2) * typewriter.cell()[1]];
        self.shrink(letters, room, measure);
        let (size, [across, down]) = (measure(&self.typewriter), self.typewriter.cell());
        let [left, top] = [0, 1].map(|axis| room[axis].saturating_sub(size[axis]) / 2);
        canvas.shade([left, top], size, PANEL, 236);
        [left + 2 * across, top + down]
    }

    fn help(&mut self, canvas: &mut Canvas, letters: usize) {
        const KEYS: usize = 12;
        const COLUMN: usize = KEYS + 31;
        let columns: &[&[_]] = if canvas.width > canvas.height() { &[&HELP[..2], &HELP[2..]] } else { &[&HELP] };
        let lines = |groups: &&[(&str, &[_])]| groups.iter().map(|(_, keys)| keys.len() + 2).sum::<usize>() - 1;
        let [left, top] =
            self.sheet(canvas, letters, [COLUMN * columns.len(), columns.iter().map(lines).max().unwrap_or(0)]);
        let [across, down] = self.typewriter.cell();
        for (x, groups) in (left..).step_by(COLUMN * across).zip(columns) {
            let mut y = top;
            for (heading, keys) in *groups {
                self.typewriter.write(canvas, [x, y], heading, ACCENT);
                for (key, meaning) in *keys {
                    y += down;
                    self.typewriter.write(canvas, [x, y], key, WHITE);
                    self.typewriter.write(canvas, [x + KEYS * across, y], meaning, DIM);
                }
                y += 2 * down;
            }
        }
    }

    fn levels(&mut self, canvas: &mut Canvas, levels: &[Button], letters: usize) {
        const MOST_LINES: usize = 20;
        let chosen = levels.iter().position(|level| level.is_chosen).unwrap_or(0);
        let first = chosen.saturating_sub(MOST_LINES / 2).min(levels.len().saturating_sub(MOST_LINES));
        let shown = &levels[first..levels.len().min(first + MOST_LINES)];
        let columns = levels.iter().map(|level| level.label.chars().count()).max().unwrap_or(0);
        let [left, top] = self.sheet(canvas, letters, [columns, shown.len() + 2]);
        let [across, down] = self.typewriter.cell();
        self.typewriter.write(canvas, [left, top], "Levels: click one, or use the arrows and Enter", ACCENT);
        for (y, level) in (top + 2 * down..).step_by(down).zip(shown) {
            self.button(canvas, [left, y], [columns * across, down], level, 0);
            self.typewriter.write(canvas, [left, y], &level.label, if level.is_chosen { PANEL } else { WHITE });
        }
    }

    fn button(&mut self, canvas: &mut Canvas, corner: [usize; 2], size: [usize; 2], button: &Button, face: u32) {
        canvas.shade(
            corner,
            size,
            if button.is_chosen { ACCENT } else { WHITE },
            if button.is_chosen { 256 } else { face },
        );
        self.controls.extend(button.action.map(|action| (corner, size, action)));
    }

    fn lab(&mut self, canvas: &mut Canvas, lab: &LabPanel, top: usize, letters: usize) {
        let (width, room) = (canvas.width, canvas.height() - top);
        let label = |button: &Button| {
            if button.key.is_empty() { button.label.clone() } else { format!("{} [{}]", button.label, button.key) }
        };
        let labels: Vec<String> = lab.buttons.iter().map(label).collect();
        // Each button's column and row, in letters.
        let flow = |typewriter: &Typewriter| {
            let mut next = [1, 0];
            let place = |label: &String| {
                let length = label.chars().count() + 3;
                let place = if (next[0] + length) * typewriter.cell()[0] > width { [1, next[1] + 1] } else { next };
                next = [place[0] + length, place[1]];
                place
            };
            labels.iter().map(place).collect::<Vec<_>>()
        };
        let text = [&lab.heading].into_iter().chain(&lab.text).map(String::as_str).collect::<Vec<_>>().join("\n");
        let button_height = |typewriter: &Typewriter| typewriter.cell()[1] * 5 / 4;
        let of_buttons = |typewriter: &Typewriter| {
            flow(typewriter).last().map_or(0, |last| last[1] + 1) * (button_height(typewriter) + 4)
        };
        self.shrink(letters, [width, room], |typewriter| {
            [0, typewriter.measure(&typewriter.wrap(&text, width))[1] + of_buttons(typewriter)]
        });

        let ([across, down], tall) = (self.typewriter.cell(), button_height(&self.typewriter));
        canvas.shade([0, top], [width, room], PANEL, 256);
        let headings = self.typewriter.wrap(&lab.heading, width).len();
        for (row, line) in self.typewriter.wrap(&text, width).iter().enumerate() {
            let colour = if row >= headings {
                WHITE
            } else if lab.is_solved {
                GOOD
            } else {
                ACCENT
            };
            self.typewriter.write(canvas, [across, top + across / 2 + row * down], line, colour);
        }
        let first = canvas.height().saturating_sub(of_buttons(&self.typewriter));
        for ((button, label), [column, row]) in lab.buttons.iter().zip(&labels).zip(flow(&self.typewriter)) {
            let [x, y] = [column * across, first + row * (tall + 4)];
            self.button(canvas, [x, y], [(label.chars().count() + 2) * across, tall], button, 40);
            let colour = if button.is_chosen {
                PANEL
            } else if button.action.is_some() {
                WHITE
            } else {
                0x58_5e6a
            };
            self.typewriter.write(canvas, [x + across, y + (tall - down) / 2], label, colour);
        }
    }
}
