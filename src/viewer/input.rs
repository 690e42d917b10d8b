//! What a screen reports of keys and the pointer, and what is being held at present.

use std::collections::HashMap;

use glam::{DVec2, dvec3};
use serde::Deserialize;

use super::action::Action;
use crate::world::Steering;

/// A terminal reports no release. A typed key counts as held for this many seconds, which bridges its repeats.
const TAP: f64 = 0.16;
/// A press that moves fewer pixels than this is a click.
const SLOP: f64 = 4.0;

/// A key, by its place on the keyboard and not by what is printed on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[expect(missing_docs, reason = "they are named for the keys")]
pub enum Key {
    /// The key that has this character, unshifted, on a US keyboard.
    Char(char),
    F(u8),
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Shift,
    Tab,
    Enter,
    Delete,
    Escape,
}

impl Key {
    /// The key that types a character, where its place is not known. Russian letters are where their layout has them.
    pub fn typing(character: char) -> Self {
        const OTHERS: [(&str, &str); 2] =
            [("йцукенгшщзхъфывапролджэячсмитьбю", "qwertyuiop[]asdfghjkl;'zxcvbnm,."), ("+?_", "=/-")];
        let lower = character.to_lowercase().next().unwrap_or(character);
        let mut pairs = OTHERS.into_iter().flat_map(|(typed, places)| typed.chars().zip(places.chars()));
        Self::Char(pairs.find(|&(typed, _)| typed == lower).map_or(lower, |(_, place)| place))
    }
}

/// Something that the user did.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub enum Event {
    /// A key went down. While it stays so, more of these change nothing.
    Down(Key),
    /// A key that is down repeats, perhaps after a false release.
    Repeat(Key),
    /// It came up.
    Up(Key),
    /// A key was typed on a screen that reports no release.
    Typed(Key),
    /// The focus has gone, and any release would go unheard.
    Blur,
    /// The pointer moved, or a button changed.
    Pointer {
        /// In pixels of the picture.
        at: DVec2,
        /// Whether its first and its second button are down.
        buttons: [bool; 2],
    },
    /// A control was used, or the wheel.
    Act(Action),
}

/// What the pointer does, in pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Gesture {
    Hover(DVec2),
    Click(DVec2),
    Drag { start: DVec2, from: DVec2, to: DVec2 },
    Drop { start: DVec2, at: DVec2 },
    SecondButton(DVec2),
}

#[derive(Default)]
pub(super) struct Input {
    /// The seconds for which each still counts as down.
    held: HashMap<Key, f64>,
    /// Where the pointer went down, and where it was last if it has been dragged since.
    press: Option<(DVec2, Option<DVec2>)>,
}

impl Input {
    /// Returns a key that has just been pressed.
    pub fn key(&mut self, event: Event) -> Option<Key> {
        match event {
            Event::Down(key) => return self.held.insert(key, f64::INFINITY).is_none().then_some(key),
            Event::Typed(key) => {
                self.held.insert(key, TAP);
                return Some(key);
            }
            Event::Repeat(key) => _ = self.held.insert(key, f64::INFINITY),
            Event::Up(key) => _ = self.held.remove(&key),
            Event::Blur => *self = Self::default(),
            Event::Pointer { .. } | Event::Act(_) => {}
        }
        None
    }

    pub fn pointer(&mut self, at: DVec2, [is_down, is_second_down]: [bool; 2]) -> Gesture {
        match (self.press.take(), is_down) {
            (None, false) if is_second_down => Gesture::SecondButton(at),
            (None, false) => Gesture::Hover(at),
            (Some((start, None)), false) => Gesture::Click(start),
            (Some((start, Some(_))), false) => Gesture::Drop { start, at },
            (press, true) => {
                let (start, last) = press.unwrap_or((at, None));
                let is_drag = last.is_some() || start.distance(at) >= SLOP;
                self.press = Some((start, is_drag.then_some(at)));
                if is_drag { Gesture::Drag { start, from: last.unwrap_or(start), to: at } } else { Gesture::Hover(at) }
            }
        }
    }

    /// How the keys steer for the next so many seconds. Those that are `taken` mean something else at present.
    pub fn steering(&mut self, seconds: f64, is_taken: impl Fn(Key) -> bool) -> Steering {
        let any = |keys: &[Key]| f64::from(keys.iter().any(|&key| self.held.contains_key(&key) && !is_taken(key)));
        let steering = Steering {
            travel: dvec3(
                any(&[Key::Char('d')]) - any(&[Key::Char('a')]),
                any(&[Key::Char(' '), Key::PageUp]) - any(&[Key::Char('c'), Key::PageDown]),
                any(&[Key::Char('s'), Key::Down]) - any(&[Key::Char('w'), Key::Up]),
            ),
            turn: any(&[Key::Left]) - any(&[Key::Right]),
            running: any(&[Key::Shift]) > 0.0,
            drag: DVec2::ZERO,
        };
        self.held.values_mut().for_each(|left| *left -= seconds);
        self.held.retain(|_, left| *left > 0.0);
        steering
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    fn travel(input: &mut Input, seconds: f64) -> DVec3 {
        input.steering(seconds, |_| false).travel
    }

    #[test]
    fn a_press_counts_once_however_it_repeats() {
        let (mut input, key) = (Input::default(), Key::Char('p'));
        let events =
            [Event::Down(key), Event::Down(key), Event::Up(key), Event::Repeat(key), Event::Up(key), Event::Down(key)];
        assert_eq!(events.map(|event| input.key(event).is_some()), [true, false, false, false, false, true]);
    }

    #[test]
    fn a_key_is_let_go_when_the_focus_leaves_or_its_tap_is_over() {
        let mut input = Input::default();
        input.key(Event::Down(Key::Up));
        assert_eq!([travel(&mut input, 9.0), travel(&mut input, 9.0)], [-DVec3::Z; 2]);
        input.key(Event::Blur);
        assert_eq!(travel(&mut input, 0.0), DVec3::ZERO);
        input.key(Event::Typed(Key::typing('Ц')));
        assert_eq!([travel(&mut input, 1.0), travel(&mut input, 1.0)], [-DVec3::Z, DVec3::ZERO]);
    }
}
