//! What the user can ask for, which keys ask for it, and the help that says so.

use serde::{Deserialize, Serialize};

use super::input::Key;
use crate::scene::{Splits, View};

/// The keys, in groups: a heading, and then each key with what it does.
pub const HELP: [(&str, &[(&str, &str)]); 5] = [
    (
        "Getting about",
        &[
            ("W A S D", "walk; so do the arrows"),
            ("drag", "look around"),
            ("Space C", "rise and sink"),
            ("Shift", "run"),
            ("wheel + -", "zoom"),
            ("F", "walk, fly or orbit"),
            ("T", "start or stop the tour"),
            ("Tab F1-F10", "the level's viewpoints"),
            ("J", "choose another level"),
        ],
    ),
    (
        "Comparing",
        &[
            ("1", "no planes: sort by distance"),
            ("2", "planes, but cut nothing"),
            ("3", "planes and cuts: exact"),
            ("K", "which distance to sort by"),
            ("G [ ]", "two orders side by side"),
            ("E", "mark the wrong pixels"),
        ],
    ),
    (
        "Seeing how it works",
        &[
            ("V", "next view: outlines, rooms..."),
            ("P", "portals on or off"),
            ("Z", "freeze what the portals chose"),
            ("Y", "paint one frame slowly"),
            ("4", "step through a frame"),
            ("5", "place your own planes"),
        ],
    ),
    (
        "The picture",
        &[
            ("L", "light on or off"),
            ("B M", "texture filter, antialiasing"),
            ("X", "paint hidden pixels too"),
            (", .", "fewer or more pixels"),
            ("O", "stereo"),
            ("N", "stop the clock"),
        ],
    ),
    (
        "The rest",
        &[
            ("I", "save a picture"),
            ("R", "record a camera path"),
            ("U", "hide the figures"),
            ("H", "this help"),
            ("Esc", "close, or quit"),
        ],
    ),
];

/// Something done once, for a key, a click or a control.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`HELP` says what each does")]
pub enum Action {
    Order(Splits),
    SortKey,
    Portals,
    Trim,
    Light,
    Filter,
    Samples,
    NextView,
    View(View),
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
    Figures,
    Help,
    Levels,
    /// Moves along the list of levels.
    Browse(isize),
    Open(usize),
    Stepper,
    Step(isize),
    Play,
    Editor,
    Edit(Edit),
    Screenshot,
    Record,
    /// Closes what is open, or else quits.
    Back,
}

/// What the plane editor does. Most are about the plane that is selected.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// Selects the one at this place in the order.
    Select(usize),
    /// Selects the one after.
    SelectNext,
    /// Moves it along its normal by so many notches.
    Slide(f64),
    /// Moves it so many places later in the order.
    Reorder(isize),
    /// Takes it away.
    Delete,
    /// Takes back the last change.
    Undo,
    /// Goes to the view with the most wrong pixels.
    WorstView,
    /// Shows the puzzle's hint.
    Hint,
    /// Writes the planes into the level's file.
    Save,
    /// Opens the puzzle after this one.
    NextPuzzle,
}

impl Action {
    /// What a key does, where no list or lab gives it another meaning.
    pub(super) fn of(key: Key) -> Option<Self> {
        Some(match key {
            Key::Char(digit @ '1'..='3') => Self::Order(Splits::ALL[digit as usize - '1' as usize]),
            Key::Char('4') => Self::Stepper,
            Key::Char('5') => Self::Editor,
            Key::Char('[') => Self::MoveWipe(-0.04),
            Key::Char(']') => Self::MoveWipe(0.04),
            Key::Char('=') => Self::Zoom(1.0),
            Key::Char('-') => Self::Zoom(-1.0),
            Key::Char(',') => Self::Scale(-0.125),
            Key::Char('.') => Self::Scale(0.125),
            Key::Char('b') => Self::Filter,
            Key::Char('e') => Self::Errors,
            Key::Char('f') => Self::Gait,
            Key::Char('g') => Self::Wipe,
            Key::Char('h' | '/') => Self::Help,
            Key::Char('i') | Key::F(12) => Self::Screenshot,
            Key::Char('j') => Self::Levels,
            Key::Char('k') => Self::SortKey,
            Key::Char('l') => Self::Light,
            Key::Char('m') => Self::Samples,
            Key::Char('n') => Self::Clock,
            Key::Char('o') => Self::Stereo,
            Key::Char('p') => Self::Portals,
            Key::Char('r') => Self::Record,
            Key::Char('t') => Self::Tour,
            Key::Char('u') => Self::Figures,
            Key::Char('v') => Self::NextView,
            Key::Char('x') => Self::Trim,
            Key::Char('y') => Self::Slowly,
            Key::Char('z') => Self::Freeze,
            Key::F(number @ 1..=10) => Self::Camera(usize::from(number) - 1),
            Key::Tab => Self::NextCamera,
            Key::Escape => Self::Back,
            _ => return None,
        })
    }
}
