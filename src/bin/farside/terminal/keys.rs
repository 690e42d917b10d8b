//! A terminal's keys and mouse, as the viewer's events.

use crossterm::event::{
    Event as Heard, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, ModifierKeyCode, MouseButton, MouseEventKind,
};
use farside::glam::{DVec2, dvec2};
use farside::viewer::{Action, Event, Key};

/// Ctrl-C, which in raw mode is a key like any other.
pub fn is_interrupt(key: &KeyEvent) -> bool {
    let is_c = matches!(key.code, KeyCode::Char(typed) if Key::typing(typed) == Key::Char('c'));
    is_c && key.modifiers.contains(KeyModifiers::CONTROL)
}

/// `cell` is the picture's pixels in one cell.
pub fn translate(heard: &Heard, has_releases: bool, cell: DVec2) -> Option<Event> {
    match heard {
        Heard::FocusLost => Some(Event::Blur),
        Heard::Key(event) => key(event.code).map(match event.kind {
            KeyEventKind::Press if has_releases || cfg!(windows) => Event::Down,
            KeyEventKind::Press => Event::Typed,
            KeyEventKind::Repeat => Event::Repeat,
            KeyEventKind::Release => Event::Up,
        }),
        Heard::Mouse(mouse) => {
            let buttons = match mouse.kind {
                MouseEventKind::ScrollUp => return Some(Event::Act(Action::Zoom(1.0))),
                MouseEventKind::ScrollDown => return Some(Event::Act(Action::Zoom(-1.0))),
                MouseEventKind::Down(button) | MouseEventKind::Drag(button) => {
                    [MouseButton::Left, MouseButton::Right].map(|own| own == button)
                }
                _ => [false; 2],
            };
            Some(Event::Pointer { at: (dvec2(mouse.column.into(), mouse.row.into()) + 0.5) * cell, buttons })
        }
        _ => None,
    }
}

fn key(code: KeyCode) -> Option<Key> {
    Some(match code {
        KeyCode::Char(typed) => Key::typing(typed),
        KeyCode::F(number) => Key::F(number),
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::Modifier(ModifierKeyCode::LeftShift | ModifierKeyCode::RightShift) => Key::Shift,
        KeyCode::Tab => Key::Tab,
        KeyCode::Enter => Key::Enter,
        KeyCode::Delete | KeyCode::Backspace => Key::Delete,
        KeyCode::Esc => Key::Escape,
        _ => return None,
    })
}
