//! The window's keys, by their places on the keyboard, whatever its layout.
//!
//! On Windows and macOS, minifb reports places. On X11 and Wayland it reports the layout's letters, and only Latin
//! ones.

use std::sync::mpsc::{self, Receiver, Sender};

use farside::viewer::{Event, Key};
use minifb::{InputCallback, Key as Named, Window};

use super::System;

pub enum Keyboard {
    Minifb(Receiver<Event>),
    #[cfg(target_os = "linux")]
    X11(Box<super::x11::Listener>),
}

impl Keyboard {
    pub fn listen(window: &mut Window, system: System) -> Self {
        #[cfg(target_os = "linux")]
        if system == System::X11
            && let Ok(listener) = super::x11::Listener::new(window.get_window_handle() as u32)
        {
            return Self::X11(Box::new(listener));
        }
        let (events, receiver) = mpsc::channel();
        window.set_input_callback(Box::new(Callback {
            events,
            goes_by_letters: matches!(system, System::X11 | System::Wayland),
        }));
        Self::Minifb(receiver)
    }

    pub fn drain_into(&mut self, events: &mut Vec<Event>) {
        match self {
            Self::Minifb(receiver) => events.extend(receiver.try_iter()),
            #[cfg(target_os = "linux")]
            Self::X11(listener) => listener.drain_into(events),
        }
    }

    /// Whether part of the window has been uncovered since the last call. Only X11 forgets what was there.
    pub fn take_exposure(&mut self) -> bool {
        match self {
            Self::Minifb(_) => false,
            #[cfg(target_os = "linux")]
            Self::X11(listener) => std::mem::take(&mut listener.is_exposed),
        }
    }
}

/// Passes on keys as they come. Polling would miss a tap that is over within a frame.
struct Callback {
    events: Sender<Event>,
    goes_by_letters: bool,
}

impl InputCallback for Callback {
    /// By letters, some layouts have no key for a digit or a Russian letter, but they do type them.
    fn add_char(&mut self, character: u32) {
        let typed =
            char::from_u32(character).filter(|own| self.goes_by_letters && !own.is_ascii_alphabetic() && *own != ' ');
        if let Some(typed) = typed {
            _ = self.events.send(Event::Typed(Key::typing(typed)));
        }
    }

    fn set_key_state(&mut self, named: Named, is_down: bool) {
        let is_typed = |key: &Key| {
            self.goes_by_letters && matches!(key, Key::Char(own) if !own.is_ascii_alphabetic() && *own != ' ')
        };
        if let Some(key) = key(named).filter(|key| !is_typed(key)) {
            _ = self.events.send(if is_down { Event::Down(key) } else { Event::Up(key) });
        }
    }
}

fn key(named: Named) -> Option<Key> {
    Some(match named {
        // They are numbered 0 to 9, A to Z, and then F1 on.
        _ if named <= Named::Z => Key::Char(char::from_digit(named as u32, 36)?),
        _ if named <= Named::F12 => Key::F(named as u8 - Named::Z as u8),
        Named::Space => Key::Char(' '),
        Named::Comma => Key::Char(','),
        Named::Period => Key::Char('.'),
        Named::Slash => Key::Char('/'),
        Named::LeftBracket => Key::Char('['),
        Named::RightBracket => Key::Char(']'),
        Named::Minus | Named::NumPadMinus => Key::Char('-'),
        Named::Equal | Named::NumPadPlus => Key::Char('='),
        Named::Up => Key::Up,
        Named::Down => Key::Down,
        Named::Left => Key::Left,
        Named::Right => Key::Right,
        Named::PageUp => Key::PageUp,
        Named::PageDown => Key::PageDown,
        Named::Home => Key::Home,
        Named::End => Key::End,
        Named::LeftShift | Named::RightShift => Key::Shift,
        Named::Tab => Key::Tab,
        Named::Enter | Named::NumPadEnter => Key::Enter,
        Named::Delete | Named::Backspace => Key::Delete,
        Named::Escape => Key::Escape,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minifbs_digits_letters_and_function_keys_are_in_the_order_that_is_assumed() {
        let keys = [Named::Key0, Named::Key9, Named::A, Named::Z, Named::F1, Named::F12].map(key);
        assert_eq!(
            keys,
            [Key::Char('0'), Key::Char('9'), Key::Char('a'), Key::Char('z'), Key::F(1), Key::F(12)].map(Some)
        );
    }
}
