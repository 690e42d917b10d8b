//! Listens to minifb's X11 window on a connection of our own, which hears each key's place and not just its letter.

use std::collections::HashSet;
use std::error::Error;
use std::os::unix::process::CommandExt;

use farside::viewer::{Event, Key};
use x11rb::connection::Connection;
use x11rb::protocol::Event as Heard;
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt, EventMask};
use x11rb::rust_connection::RustConnection;

pub struct Listener {
    connection: RustConnection,
    held: HashSet<u8>,
    /// The key and the time of the last release.
    released: (u8, u32),
    pub is_exposed: bool,
}

/// minifb takes Wayland whenever the environment names it.
pub fn restart_without_wayland() {
    if std::env::var_os("WAYLAND_DISPLAY").is_some()
        && x11rb::connect(None).is_ok()
        && let Ok(program) = std::env::current_exe()
    {
        // It returns only if it fails, and Wayland will do then.
        _ = std::process::Command::new(program).args(std::env::args_os().skip(1)).env_remove("WAYLAND_DISPLAY").exec();
    }
}

impl Listener {
    pub fn new(window: u32) -> Result<Self, Box<dyn Error>> {
        let (connection, _) = x11rb::connect(None)?;
        let wanted = EventMask::KEY_PRESS | EventMask::KEY_RELEASE | EventMask::FOCUS_CHANGE | EventMask::EXPOSURE;
        connection.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(wanted))?.check()?;
        Ok(Self { connection, held: HashSet::new(), released: (0, 0), is_exposed: true })
    }

    pub fn drain_into(&mut self, events: &mut Vec<Event>) {
        while let Ok(Some(heard)) = self.connection.poll_for_event() {
            match heard {
                Heard::KeyPress(press) => {
                    // A held key repeats as a release and a press at one time.
                    let event = if self.released == (press.detail, press.time) { Event::Repeat } else { Event::Down };
                    self.held.insert(press.detail);
                    events.extend(key(press.detail).map(event));
                }
                // Some servers send a release before the first press too.
                Heard::KeyRelease(release) if self.held.remove(&release.detail) => {
                    self.released = (release.detail, release.time);
                    events.extend(key(release.detail).map(Event::Up));
                }
                Heard::FocusOut(_) => events.push(Event::Blur),
                Heard::Expose(_) => self.is_exposed = true,
                _ => {}
            }
        }
    }
}

/// A key code is Linux's number for the place, plus 8.
fn key(code: u8) -> Option<Key> {
    let in_row = |row: &str, first: u8| row.chars().nth(usize::from(code - first)).map(Key::Char);
    Some(match code {
        9 => Key::Escape,
        10..=21 => in_row("1234567890-=", 10)?,
        22 | 119 => Key::Delete,
        23 => Key::Tab,
        24..=35 => in_row("qwertyuiop[]", 24)?,
        36 | 104 => Key::Enter,
        38..=46 => in_row("asdfghjkl", 38)?,
        50 | 62 => Key::Shift,
        52..=61 => in_row("zxcvbnm,./", 52)?,
        65 => Key::Char(' '),
        67..=76 => Key::F(code - 66),
        82 => Key::Char('-'),
        86 => Key::Char('='),
        96 => Key::F(12),
        110 => Key::Home,
        111 => Key::Up,
        112 => Key::PageUp,
        113 => Key::Left,
        114 => Key::Right,
        115 => Key::End,
        116 => Key::Down,
        117 => Key::PageDown,
        _ => return None,
    })
}
