//! The viewer in a terminal: the picture above, and its words below.

mod blocks;
mod graphics;
mod keys;
mod modes;
mod probe;
mod words;

use std::io::Write;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event as Heard};
use farside::glam::dvec2;
use farside::viewer::{Hud, Words};
use farside::{Result, limits};

use self::blocks::Blocks;
use self::modes::Modes;
use self::probe::Abilities;
use crate::app::{App, Turn};
use crate::cli::Graphics;
use crate::picture::Picture;
use crate::size::Size;

/// A terminal is given no more frames a second than this.
const MOST_FPS: u32 = 30;
/// Kitty stretches a picture to its cells, so a larger one than this is not worth sending.
const KITTY_WIDTH: usize = 1280;
/// Pixels in a cell, where the terminal does not say.
const USUAL_CELL: [usize; 2] = [8, 16];

/// What is on the terminal.
struct Terminal {
    graphics: Graphics,
    blocks: Blocks,
    /// Each row of text that was last written.
    text: Vec<String>,
    layout: Layout,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Layout {
    columns: usize,
    rows: usize,
    /// The rest are text.
    picture_rows: usize,
    picture: [usize; 2],
}

pub fn run(app: &mut App, graphics: Option<Graphics>, fps: u32) -> Result<()> {
    let mut modes = Modes::enter()?;
    let abilities = Abilities::probe();
    modes.ask_for_releases(abilities.has_releases)?;
    let graphics = graphics.unwrap_or(abilities.graphics);
    let mut terminal = Terminal { graphics, blocks: Blocks::new(), text: Vec::new(), layout: Layout::default() };
    app.viewer.words = Words::Separate;

    let period = Duration::from_secs(1) / if fps == 0 { MOST_FPS } else { fps.min(MOST_FPS) };
    let (mut picture, mut presenting, mut due) = (Picture::new(Size([1, 1])), Duration::ZERO, Instant::now());
    while !modes.is_told_to_stop() {
        let mut events = Vec::new();
        while event::poll(due.saturating_duration_since(Instant::now()))? {
            let Layout { columns, picture_rows, picture: [width, height], .. } = terminal.layout;
            let cell = dvec2(width as f64 / columns.max(1) as f64, height as f64 / picture_rows.max(1) as f64);
            match event::read()? {
                Heard::Key(key) if keys::is_interrupt(&key) => return Ok(()),
                // It may have lost or rewrapped what it showed, even at the same size.
                Heard::Resize(..) => terminal.layout.rows = 0,
                heard => events.extend(keys::translate(&heard, abilities.has_releases, cell)),
            }
        }
        due = Instant::now() + period;

        let layout = Layout::new(graphics, &abilities, &app.viewer.hud())?;
        picture.resize(Size(layout.picture));
        let turn = app.turn(events, &mut picture, presenting)?;
        if turn == Turn::Quit {
            break;
        } else if turn == Turn::Drawn || layout != terminal.layout {
            let start = Instant::now();
            terminal.show(layout, &picture, &app.viewer.hud())?;
            // Its answer comes once it has taken in the frame. So frames never queue on a slow link: they are dropped.
            if abilities.answers {
                _ = crossterm::cursor::position();
            }
            presenting = start.elapsed();
        }
    }
    Ok(())
}

impl Layout {
    fn new(graphics: Graphics, abilities: &Abilities, hud: &Hud) -> Result<Self> {
        let (columns, rows) = crossterm::terminal::size()?;
        let [columns, rows] = [columns, rows].map(|count| usize::from(count).max(2));
        let reported = crossterm::terminal::window_size()
            .ok()
            .map(|size| [usize::from(size.width) / columns, usize::from(size.height) / rows]);
        let [across, down] = reported.filter(|cell| !cell.contains(&0)).or(abilities.cell).unwrap_or(USUAL_CELL);
        let picture_rows = rows - words::rows(hud).min(rows / 2);
        let [width, height] = [columns * across, picture_rows * down];
        let picture = match graphics {
            Graphics::Blocks => [columns, 2 * picture_rows],
            Graphics::Kitty => [width.min(KITTY_WIDTH), height * width.min(KITTY_WIDTH) / width],
            // A band of six rows that reached into the text would be left behind there.
            Graphics::Sixel => [width, height / 6 * 6],
        };
        Ok(Self { columns, rows, picture_rows, picture: picture.map(|side| side.clamp(1, limits::FRAME_SIDE)) })
    }
}

impl Terminal {
    fn show(&mut self, layout: Layout, picture: &Picture, hud: &Hud) -> Result<()> {
        let sheet = words::sheet(hud, [layout.columns, layout.rows]);
        let first_row = if sheet.is_some() { 0 } else { layout.picture_rows };
        let mut text = sheet.unwrap_or_else(|| words::below(hud, [layout.columns, layout.rows - first_row]));
        text.resize(layout.rows - first_row, String::new());

        // Terminals that know these two modes show the frame all at once.
        let mut bytes = b"\x1b[?2026h".to_vec();
        if layout != self.layout || text.len() != self.text.len() {
            bytes.extend(b"\x1b[0m\x1b[2J");
            if self.graphics == Graphics::Kitty {
                bytes.extend(graphics::KITTY_DELETE.as_bytes());
            }
            (self.layout, self.blocks, self.text) = (layout, Blocks::new(), Vec::new());
        }
        match self.graphics {
            _ if first_row == 0 => {}
            Graphics::Blocks => self.blocks.write(&mut bytes, picture)?,
            Graphics::Kitty => graphics::kitty(&mut bytes, picture, [layout.columns, layout.picture_rows])?,
            Graphics::Sixel => graphics::sixel(&mut bytes, picture)?,
        }
        for (row, line) in text.iter().enumerate().filter(|&(row, line)| self.text.get(row) != Some(line)) {
            write!(bytes, "\x1b[{};1H\x1b[0m\x1b[2K{line}", first_row + row + 1)?;
        }
        self.text = text;
        bytes.extend(b"\x1b[?2026l");
        let mut out = std::io::stdout().lock();
        Ok(out.write_all(&bytes).and_then(|()| out.flush())?)
    }
}
