//! Takes over the terminal, and gives it back however the program ends.

use std::io::{IsTerminal, stderr, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossterm::event::{
    DisableFocusChange, DisableMouseCapture, EnableFocusChange, EnableMouseCapture, KeyboardEnhancementFlags,
    PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::style::ResetColor;
use crossterm::terminal::{self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use farside::Result;

use crate::console;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static HAS_RELEASES: AtomicBool = AtomicBool::new(false);

pub struct Modes {
    is_told_to_stop: Arc<AtomicBool>,
}

impl Modes {
    pub fn enter() -> Result<Self> {
        // A panic's message would go with the alternate screen, so the terminal comes back first.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let modes = Self { is_told_to_stop: Arc::default() };
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM, signal_hook::consts::SIGHUP] {
            signal_hook::flag::register(signal, modes.is_told_to_stop.clone())?;
        }
        IS_TAKEN.store(true, Relaxed);
        console::hush(stderr().is_terminal());
        terminal::enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen, cursor::Hide, DisableLineWrap, EnableMouseCapture, EnableFocusChange)?;
        Ok(modes)
    }

    pub fn ask_for_releases(&mut self, has_them: bool) -> Result<()> {
        HAS_RELEASES.store(has_them, Relaxed);
        if has_them {
            let all_keys = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
                | KeyboardEnhancementFlags::REPORT_ALL_KEYS_AS_ESCAPE_CODES;
            execute!(stdout(), PushKeyboardEnhancementFlags(all_keys | KeyboardEnhancementFlags::REPORT_EVENT_TYPES))?;
        }
        Ok(())
    }

    pub fn is_told_to_stop(&self) -> bool {
        self.is_told_to_stop.load(Relaxed)
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        restore();
    }
}

/// If any of it fails, the terminal is gone, and there is nowhere to say so.
fn restore() {
    if !IS_TAKEN.swap(false, Relaxed) {
        return;
    }
    if HAS_RELEASES.load(Relaxed) {
        _ = execute!(stdout(), PopKeyboardEnhancementFlags);
    }
    _ = execute!(
        stdout(),
        DisableFocusChange,
        DisableMouseCapture,
        ResetColor,
        EnableLineWrap,
        cursor::Show,
        LeaveAlternateScreen
    );
    _ = terminal::disable_raw_mode();
    console::hush(false);
}
