//! What each event and each action does to the viewer.

use super::action::{Action, Edit};
use super::input::{Event, Gesture, Key};
use super::lab::Lab;
use super::{Popup, Request, Viewer, next};
use crate::render::{Filter, Settings};
use crate::scene::{Camera, CameraPath, NamedCamera, SortKey, Splits, View};
use crate::teach::{Stereo, contrast_candidates, most_contrast};

impl Viewer {
    /// Takes in something that the user did.
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Act(action) => self.act(action),
            Event::Pointer { at, buttons } => {
                let gesture = self.input.pointer(at, buttons);
                self.gesture(gesture);
            }
            Event::Repeat(key) if matches!(self.action_of(key), Some(Action::Step(_) | Action::Browse(_))) => {
                self.action_of(key).into_iter().for_each(|action| self.act(action));
            }
            _ => self
                .input
                .key(event)
                .and_then(|key| self.action_of(key))
                .into_iter()
                .for_each(|action| self.act(action)),
        }
    }

    fn action_of(&self, key: Key) -> Option<Action> {
        Self::special_action(self.popup, self.lab.as_ref(), key).or_else(|| Action::of(key))
    }

    /// What a key does in the list of levels or in a lab, if that is not the usual.
    pub(super) fn special_action(popup: Option<Popup>, lab: Option<&Lab>, key: Key) -> Option<Action> {
        match (popup, key) {
            (Some(Popup::Levels(_)), Key::Up) => Some(Action::Browse(-1)),
            (Some(Popup::Levels(_)), Key::Down) => Some(Action::Browse(1)),
            (Some(Popup::Levels(chosen)), Key::Enter) => Some(Action::Open(chosen)),
            _ => lab?.action_of(key),
        }
    }

    fn gesture(&mut self, gesture: Gesture) {
        if let Gesture::Click(at) = gesture
            && let Some(action) = self.overlay.control_at(at).or(self.popup.map(|_| Action::Back))
        {
            return self.act(action);
        }
        let (world, camera, width) = (&self.level.world, self.pilot.camera(), self.size[0] as f64);
        if self.lab.as_mut().is_some_and(|lab| lab.gesture(gesture, world, &camera, self.settings.time)) {
            self.drawn = None;
            return;
        }
        match (gesture, &mut self.lesson.wipe) {
            (Gesture::Drag { from, to, .. }, _) => self.drag += (to - from) / width,
            (Gesture::SecondButton(at) | Gesture::Click(at), Some((_, share))) => {
                *share = (at.x / width).clamp(0.0, 1.0)
            }
            _ => {}
        }
    }

    /// Does what a key or a control asks for.
    pub fn act(&mut self, action: Action) {
        let (world, settings, lesson, pilot) =
            (&*self.level.world, &mut self.settings, &mut self.lesson, &mut self.pilot);
        self.drawn = None;
        match action {
            Action::Order(splits) => settings.splits = splits,
            Action::SortKey => settings.sort = next(&SortKey::ALL, settings.sort),
            Action::Portals => settings.portals ^= true,
            Action::Trim => settings.trim ^= true,
            Action::Light => settings.light ^= true,
            // Whoever sets the quality by hand wants to see just that.
            Action::Filter => (settings.filter, self.pace.rate) = (next(&Filter::ALL, settings.filter), None),
            Action::Samples => (settings.samples, self.pace.rate) = (next(&Settings::SAMPLES, settings.samples), None),
            Action::Scale(by) => (self.scale, self.pace.rate) = ((self.scale + by).clamp(0.125, 1.0), None),
            Action::NextView => lesson.view = next(&View::ALL, lesson.view),
            Action::View(view) => lesson.view = view,
            Action::Wipe => {
                let others = Splits::ALL.into_iter().filter(|&splits| splits != settings.splits).map(Some);
                let choices: Vec<_> = [None].into_iter().chain(others).collect();
                lesson.wipe = next(&choices, lesson.wipe.map(|(splits, _)| splits)).map(|splits| (splits, 0.5));
                self.seek_contrast(false);
            }
            Action::MoveWipe(by) => {
                lesson.wipe.iter_mut().for_each(|(_, share)| *share = (*share + by).clamp(0.0, 1.0))
            }
            Action::Errors => lesson.errors ^= true,
            Action::Freeze => lesson.frozen = lesson.frozen.xor(Some(pilot.camera())),
            Action::Slowly => lesson.progress = lesson.progress.xor(Some(0.0)),
            Action::Stereo => {
                let choices = [None, Some(Stereo::SideBySide), Some(Stereo::RedCyan)];
                let stereo = next(&choices, lesson.stereo.map(|(stereo, _)| stereo));
                lesson.stereo = stereo.map(|stereo| (stereo, Stereo::eye_distance(world)));
            }
            Action::Gait => pilot.next_gait(world),
            Action::Tour if pilot.is_touring() => pilot.take_over(world),
            Action::Tour => {
                self.close_lab();
                // The tour's words are about things that move by the same clock.
                self.settings.time = if self.recording.is_some() { self.settings.time } else { 0.0 };
                self.pilot.start_tour(&self.level.world, self.settings.time);
            }
            Action::Camera(index) => pilot.go_to(world, Some(index)),
            Action::NextCamera => pilot.go_to(world, None),
            Action::Zoom(steps) => {
                pilot.take_over(world);
                pilot.walker.zoom(world, steps);
            }
            Action::Clock => self.is_stopped ^= true,
            Action::Figures => self.shows_figures ^= true,
            Action::Help => self.popup = self.popup.xor(Some(Popup::Help)),
            Action::Levels => self.popup = self.popup.xor(Some(Popup::Levels(0))),
            Action::Browse(by) => {
                if let Some(Popup::Levels(chosen)) = &mut self.popup {
                    *chosen = chosen
                        .checked_add_signed(by)
                        .filter(|&index| self.level.choice(index).is_some())
                        .unwrap_or(*chosen);
                }
            }
            Action::Open(index) => {
                self.popup = None;
                self.requests.extend(self.level.choice(index).map(Request::Open));
            }
            Action::Stepper | Action::Editor => self.toggle_lab(action),
            Action::Step(_) | Action::Play | Action::Edit(_) => self.act_in_lab(action),
            Action::Screenshot => self.requests.push(Request::Screenshot),
            Action::Record if self.recording.is_none() => self.recording = Some(CameraPath::default()),
            Action::Record => self.finish_recording(),
            Action::Back if self.popup.is_some() => self.popup = None,
            Action::Back if self.lab.is_some() => self.close_lab(),
            Action::Back => self.requests.push(Request::Quit),
        }
    }

    /// Moves the wipe to where its two orders differ. With `may_move`, it first looks for a view in which they do.
    pub fn seek_contrast(&mut self, may_move: bool) {
        let Some((other, _)) = self.lesson.wipe else { return };
        let (world, aspect) = (&self.level.world, self.aspect());
        let mut cameras: Vec<Camera> = vec![self.pilot.camera()];
        if may_move {
            cameras.extend(contrast_candidates(world, aspect));
        }
        // A frame that cannot be rendered says so when it is drawn.
        if let Ok(Some(found)) = most_contrast(world, &cameras, &self.settings, other, aspect) {
            self.lesson.wipe = Some((other, found.wipe));
            if may_move {
                self.look_from(NamedCamera::new("where they differ", found.camera));
            }
        }
    }

    fn toggle_lab(&mut self, action: Action) {
        let was_open = self.lab.as_ref().is_some_and(|lab| lab.opener() == action);
        self.close_lab();
        if was_open {
            return;
        }
        if self.pilot.is_touring() {
            self.look_from(NamedCamera::new("tour", self.pilot.camera()));
        }
        self.lab = Some(match action {
            Action::Editor => {
                self.settings.splits = Splits::Classic;
                Lab::editor(&self.level.world, self.instructions)
            }
            _ => Lab::stepper(self.instructions),
        });
    }

    /// Closes the stepper or the editor, if either is open.
    pub fn close_lab(&mut self) {
        if self.lab.take().is_some_and(|lab| lab.opener() == Action::Editor) {
            self.settings.splits = Splits::default();
        }
    }

    fn act_in_lab(&mut self, action: Action) {
        let Some(lab) = &mut self.lab else { return };
        match (action, lab.as_editor()) {
            (Action::Edit(Edit::Save), Some(editor)) => {
                self.requests.push(Request::SavePlanes(editor.planes().clone()))
            }
            (Action::Edit(Edit::NextPuzzle), _) => self.requests.extend(self.level.next_puzzle().map(Request::Open)),
            (Action::Edit(Edit::WorstView), Some(editor)) => {
                if let Some((time, camera)) = editor.worst_view() {
                    self.settings.time = time;
                    self.look_from(NamedCamera::new("worst view", camera));
                }
            }
            _ => lab.act(action, &self.level.world),
        }
    }

    /// The stepper's present step, from 0, and how many the last frame that it drew has.
    pub fn step(&self) -> Option<(usize, usize)> {
        self.lab.as_ref()?.step()
    }
}
