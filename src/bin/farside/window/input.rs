//! What the user does, in the viewer's own terms, and which keys mean what.

use std::collections::HashSet;
use std::sync::mpsc::Sender;

use farside::glam::dvec3;
use farside::{Splits, Steering};
use minifb::{InputCallback, Key};

pub const HELP: [&str; 16] = [
    "W A S D  move        arrows  move, turn    drag     look",
    "Space C  up, down    Shift   run           wheel    zoom (+ -)",
    "F  walk, fly, orbit  T  tour               F1-F10   cameras (Tab)",
    "",
    "1 2 3  order: off, classic, exact          K  sort key",
    "G  a second order under a wipe             [ ]  move it (right drag)",
    "E  mark wrong pixels                       P  portals",
    "V  view: wireframe, sectors, order, overdraw, portals, planes, map",
    "Z  freeze culling                          Y  paint slowly",
    "X  trimming          L  light              B  filter     M  samples",
    "O  stereo            N  stop the clock     , .  render scale",
    "",
    "I  screenshot (F12)  R  record a path",
    "U  overlay           H  this help",
    "",
    "Esc  quit",
];

/// Something done once, for a tap.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Order(Splits),
    SortKey,
    Portals,
    Trim,
    Light,
    Filter,
    Samples,
    View,
    Wipe,
    MoveWipe(f64),
    Errors,
    Freeze,
    Slowly,
    Stereo,
    Gait,
    Tour,
    Camera(usize),
    NextCamera,
    Zoom(f64),
    Scale(f64),
    Clock,
    Overlay,
    Help,
    Screenshot,
    Record,
    Quit,
    /// Any other key. It still ends the tour.
    Other,
}

/// What is being done during one frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct Held {
    /// Its drag is in widths of the window.
    pub steering: Steering,
    /// Where the wipe is being dragged to, as a share of the width.
    pub wipe: Option<f64>,
}

impl Held {
    pub fn from_keys(is_down: impl Fn(Key) -> bool) -> Self {
        let any = |keys: &[Key]| f64::from(u8::from(keys.iter().any(|&key| is_down(key))));
        let steering = Steering {
            travel: dvec3(
                any(&[Key::D]) - any(&[Key::A]),
                any(&[Key::Space, Key::PageUp]) - any(&[Key::C, Key::PageDown]),
                any(&[Key::S, Key::Down]) - any(&[Key::W, Key::Up]),
            ),
            turn: any(&[Key::Left]) - any(&[Key::Right]),
            running: any(&[Key::LeftShift, Key::RightShift]) > 0.0,
            ..Steering::default()
        };
        Self { steering, wipe: None }
    }
}

/// Passes on taps as they come. Polling would miss one that is over within a frame.
pub struct Listener {
    actions: Sender<Action>,
    down: HashSet<Key>,
}

impl Listener {
    pub fn new(actions: Sender<Action>) -> Self {
        Self { actions, down: HashSet::new() }
    }
}

impl InputCallback for Listener {
    /// Digits and symbols come as characters, since their keys differ from one layout to another.
    fn add_char(&mut self, character: u32) {
        let action = match char::from_u32(character) {
            Some(digit @ '1'..='3') => Action::Order(Splits::ALL[digit as usize - '1' as usize]),
            Some('[') => Action::MoveWipe(-0.04),
            Some(']') => Action::MoveWipe(0.04),
            Some('+' | '=') => Action::Zoom(1.0),
            Some('-') => Action::Zoom(-1.0),
            Some(',') => Action::Scale(-0.125),
            Some('.') => Action::Scale(0.125),
            Some('?') => Action::Help,
            _ => return,
        };
        _ = self.actions.send(action);
    }

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        const CAMERAS: [Key; 10] =
            [Key::F1, Key::F2, Key::F3, Key::F4, Key::F5, Key::F6, Key::F7, Key::F8, Key::F9, Key::F10];
        if !is_down {
            self.down.remove(&key);
            return;
        }
        let action = match key {
            // A held key repeats, and must not toggle again.
            _ if !self.down.insert(key) => return,
            Key::K => Action::SortKey,
            Key::P => Action::Portals,
            Key::X => Action::Trim,
            Key::L => Action::Light,
            Key::B => Action::Filter,
            Key::M => Action::Samples,
            Key::V => Action::View,
            Key::G => Action::Wipe,
            Key::E => Action::Errors,
            Key::Z => Action::Freeze,
            Key::Y => Action::Slowly,
            Key::O => Action::Stereo,
            Key::F => Action::Gait,
            Key::T => Action::Tour,
            Key::Tab => Action::NextCamera,
            Key::N => Action::Clock,
            Key::U => Action::Overlay,
            Key::H => Action::Help,
            Key::I | Key::F12 => Action::Screenshot,
            Key::R => Action::Record,
            Key::Escape => Action::Quit,
            _ => CAMERAS.iter().position(|&camera| camera == key).map_or(Action::Other, Action::Camera),
        };
        _ = self.actions.send(action);
    }
}

#[cfg(test)]
mod tests {
    use farside::glam::DVec3;

    use super::*;

    #[test]
    fn a_tap_counts_once_however_short_or_long() {
        let (sender, actions) = std::sync::mpsc::channel();
        let mut listener = Listener::new(sender);
        for is_down in [true, false, true, true, true, false] {
            listener.set_key_state(Key::P, is_down);
        }
        listener.add_char('2'.into());
        listener.set_key_state(Key::F3, true);
        assert_eq!(
            actions.try_iter().collect::<Vec<_>>(),
            [Action::Portals, Action::Portals, Action::Order(Splits::Classic), Action::Camera(2)]
        );
    }

    #[test]
    fn arrows_move_as_letters_do_and_opposites_cancel() {
        let held = |keys: &[Key]| Held::from_keys(|key| keys.contains(&key)).steering;
        assert_eq!(held(&[Key::W]).travel, -DVec3::Z);
        assert_eq!(held(&[Key::Up, Key::W]).travel, -DVec3::Z);
        assert!(!held(&[Key::A, Key::D]).is_active());
    }
}
