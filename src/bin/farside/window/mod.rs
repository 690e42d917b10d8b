//! The window. The main thread presents one frame while the pool renders the next.
//!
//! ```text
//! pool     | render 1 | render 2 | render 3 |
//! main                | present 1 | present 2 |
//! ```

mod keys;
#[cfg(target_os = "linux")]
mod x11;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use farside::glam::Vec2;
use farside::viewer::{Action, Event};
use farside::{Error, Result};
use minifb::{MouseButton, MouseMode, ScaleMode, Window, WindowOptions};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};

use self::keys::Keyboard;
use crate::app::Turn;
use crate::picture::Picture;
use crate::size::Size;

/// How often the window is asked for input while there is nothing to present.
const POLL: Duration = Duration::from_millis(15);

pub struct Screen {
    // On Windows it repaints from the picture that it was last given, so it must be dropped before that.
    window: Window,
    shown: Picture,
    system: System,
    keyboard: Keyboard,
    events: Vec<Event>,
    pointer: Option<Event>,
    had_focus: bool,
    title: String,
}

/// Where minifb differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum System {
    X11,
    Wayland,
    MacOs,
    Windows,
}

impl System {
    /// On macOS, minifb's `is_active` is true when its own flag for that is 0.
    fn has_focus(self, is_active: bool) -> bool {
        is_active != (self == Self::MacOs)
    }

    /// Notches away from the user. Wayland counts down the page.
    fn wheel(self, reported: f32) -> f64 {
        f64::from(reported.signum()) * if self == Self::Wayland { -1.0 } else { 1.0 }
    }
}

/// Starts the program again without Wayland, if X11 is there too. That gives a title bar, and keys by their place.
pub fn prefer_x11() {
    #[cfg(target_os = "linux")]
    x11::restart_without_wayland();
}

impl Screen {
    /// The error says why not, as the start of a sentence.
    pub fn open(size: Size) -> Result<Self, String> {
        let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
        let mut window = Window::new("farside", size.0[0], size.0[1], options).map_err(|error| {
            let is_named = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
            match cfg!(any(windows, target_os = "macos")) || ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_named) {
                true => format!("The window did not open ({error})"),
                false => "There is no display to open a window on".to_owned(),
            }
        })?;
        // The cap is our own, so that presenting can be told from waiting.
        window.set_target_fps(0);
        let system = match window.window_handle().map(|handle| handle.as_raw()) {
            Ok(RawWindowHandle::Wayland(_)) => System::Wayland,
            Ok(RawWindowHandle::AppKit(_)) => System::MacOs,
            Ok(RawWindowHandle::Win32(_)) => System::Windows,
            _ => System::X11,
        };
        let keyboard = Keyboard::listen(&mut window, system);
        let (shown, events, title) = (Picture::new(size), Vec::new(), String::new());
        Ok(Self { window, shown, system, keyboard, events, pointer: None, had_focus: false, title })
    }

    /// Shows what `turn` draws, until it quits or the window is closed. It gets the events since its last call, a
    /// picture of the window's size, and the time that presenting takes. It also returns the title.
    ///
    /// Without `overlaps`, rendering and presenting take turns. That is for the benchmark to compare with.
    pub fn run(
        mut self,
        fps: u32,
        overlaps: bool,
        mut turn: impl FnMut(Vec<Event>, &mut Picture, Duration) -> Result<(Turn, String)> + Send,
    ) -> Result<()> {
        std::thread::scope(|scope| {
            let ((ask, asked), (answer, answers)) = (mpsc::channel::<(_, Picture, _)>(), mpsc::channel());
            let mut serve = move || {
                asked.iter().try_for_each(|(events, mut picture, presenting)| {
                    answer.send((turn(events, &mut picture, presenting), picture)).ok()
                })
            };
            // Within the pool, so that a frame does not begin and end with a hand-over.
            scope.spawn(move || rayon::scope(move |_| serve()));

            let period = Duration::from_secs(1).checked_div(fps).unwrap_or_default();
            let (mut spare, mut presenting, mut due) = (self.shown.clone(), Duration::ZERO, Instant::now());
            _ = ask.send(self.order(self.shown.clone(), presenting));
            while self.window.is_open() {
                let ((outcome, title), picture) = match answers.recv_timeout(POLL) {
                    Ok((outcome, picture)) => (outcome?, picture),
                    Err(RecvTimeoutError::Timeout) => {
                        self.wait(Duration::ZERO)?;
                        continue;
                    }
                    Err(RecvTimeoutError::Disconnected) => break,
                };
                if outcome == Turn::Quit {
                    break;
                } else if outcome == Turn::Same {
                    self.wait(POLL)?;
                    _ = ask.send(self.order(picture, presenting));
                    continue;
                }

                // With time to spare, a frame is shown as soon as it is ready, and the next starts from fresher input.
                due = (due + period).max(Instant::now());
                let is_hurried = overlaps && due <= Instant::now() + presenting;
                let mut next = Some(spare);
                if let Some(next) = next.take_if(|_| is_hurried) {
                    _ = ask.send(self.order(next, presenting));
                }
                let start = Instant::now();
                spare = self.present(picture, title)?;
                presenting = start.elapsed();
                if let Some(next) = next {
                    self.wait(due.saturating_duration_since(Instant::now()))?;
                    _ = ask.send(self.order(next, presenting));
                }
            }
            Ok(())
        })
    }

    fn order(&mut self, mut picture: Picture, presenting: Duration) -> (Vec<Event>, Picture, Duration) {
        picture.resize(Size(
            <[usize; 2]>::from(self.window.get_size()).map(|side| side.clamp(1, farside::limits::FRAME_SIDE)),
        ));
        (std::mem::take(&mut self.events), picture, presenting)
    }

    /// Returns the picture that it has replaced, which only now is free.
    fn present(&mut self, picture: Picture, title: String) -> Result<Picture> {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        let before = std::mem::replace(&mut self.shown, picture);
        self.show_again().map(|()| before)
    }

    fn show_again(&mut self) -> Result<()> {
        self.window
            .update_with_buffer(&self.shown.pixels, self.shown.size.0[0], self.shown.size.0[1])
            .map_err(Error::new)?;
        self.gather();
        Ok(())
    }

    fn wait(&mut self, time: Duration) -> Result<()> {
        std::thread::sleep(time);
        self.window.update();
        self.gather();
        if self.keyboard.take_exposure() { self.show_again() } else { Ok(()) }
    }

    /// Collects what the window has just heard.
    fn gather(&mut self) {
        let Self { window, system, events, .. } = self;
        self.keyboard.drain_into(events);
        let has_focus = system.has_focus(window.is_active());
        if std::mem::replace(&mut self.had_focus, has_focus) && !has_focus {
            events.push(Event::Blur);
        }
        let wheel = window.get_scroll_wheel().filter(|&(_, turned)| turned != 0.0);
        events.extend(wheel.map(|(_, turned)| Event::Act(Action::Zoom(system.wheel(turned)))));
        let buttons = [MouseButton::Left, MouseButton::Right].map(|button| window.get_mouse_down(button));
        let pointer = window
            .get_unscaled_mouse_pos(MouseMode::Pass)
            .map(|at| Event::Pointer { at: Vec2::from(at).as_dvec2(), buttons });
        events.extend(pointer.filter(|_| std::mem::replace(&mut self.pointer, pointer) != pointer));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_focus_and_the_wheel_mean_the_same_on_every_system() {
        let systems = [System::X11, System::Wayland, System::MacOs, System::Windows];
        let reported_with_focus = [true, true, false, true];
        let reported_for_a_notch_away = [1.0, -10.0, 0.3, 12.0];
        for ((system, focus), notch) in systems.into_iter().zip(reported_with_focus).zip(reported_for_a_notch_away) {
            assert!(system.has_focus(focus) && !system.has_focus(!focus), "{system:?}");
            assert_eq!(system.wheel(notch), 1.0, "{system:?}");
        }
    }
}
