//! The lab: a [`stepper`] through one frame, and an [`editor`] of splitting planes.
//!
//! Both have three [`panes`]: the picture, a [`plan`] from above, and a diagram of the [`tree`].

mod editor;
mod panes;
mod plan;
mod planes;
mod score;
mod stepper;
mod trace;
mod tree;
mod wording;

use self::editor::Editor;
pub use self::planes::Planes;
use self::stepper::Stepper;
use super::action::{Action, Edit};
use super::hud::LabPanel;
use super::input::{Gesture, Key};
use super::level::Level;
use super::text::Typewriter;
use crate::error::Result;
use crate::render::{InstructionSet, Settings};
use crate::scene::Camera;
use crate::teach::Canvas;
use crate::world::World;

pub enum Lab {
    Stepper(Box<Stepper>),
    Editor(Box<Editor>),
}

impl Lab {
    pub fn stepper(instructions: InstructionSet) -> Self {
        Self::Stepper(Box::new(Stepper::new(instructions)))
    }

    pub fn editor(world: &World, instructions: InstructionSet) -> Self {
        Self::Editor(Box::new(Editor::new(world, instructions)))
    }

    pub fn restarted(self, world: &World, instructions: InstructionSet) -> Self {
        match self {
            Self::Stepper(_) => Self::stepper(instructions),
            Self::Editor(_) => Self::editor(world, instructions),
        }
    }

    /// The action that opens and closes it.
    pub fn opener(&self) -> Action {
        if self.as_editor().is_some() { Action::Editor } else { Action::Stepper }
    }

    pub fn name(&self) -> &'static str {
        Self::name_of(self.opener())
    }

    pub fn name_of(opener: Action) -> &'static str {
        if opener == Action::Editor { "editor" } else { "stepper" }
    }

    pub fn as_editor(&self) -> Option<&Editor> {
        if let Self::Editor(editor) = self { Some(editor) } else { None }
    }

    pub fn step(&self) -> Option<(usize, usize)> {
        if let Self::Stepper(stepper) = self { Some(stepper.step()) } else { None }
    }

    /// The keys that mean something else here.
    pub fn action_of(&self, key: Key) -> Option<Action> {
        Some(match (self, key) {
            (Self::Stepper(_), Key::Left) => Action::Step(-1),
            (Self::Stepper(_), Key::Right) => Action::Step(1),
            (Self::Stepper(_), Key::Home) => Action::Step(isize::MIN),
            (Self::Stepper(_), Key::End) => Action::Step(isize::MAX),
            (Self::Stepper(_), Key::Enter) => Action::Play,
            (Self::Editor(_), Key::Tab) => Action::Edit(Edit::SelectNext),
            (Self::Editor(_), Key::Char('[')) => Action::Edit(Edit::Slide(-1.0)),
            (Self::Editor(_), Key::Char(']')) => Action::Edit(Edit::Slide(1.0)),
            (Self::Editor(_), Key::Char(',')) => Action::Edit(Edit::Reorder(-1)),
            (Self::Editor(_), Key::Char('.')) => Action::Edit(Edit::Reorder(1)),
            (Self::Editor(_), Key::Delete) => Action::Edit(Edit::Delete),
            (Self::Editor(_), Key::Char('z')) => Action::Edit(Edit::Undo),
            (Self::Editor(_), Key::Char('e')) => Action::Edit(Edit::WorstView),
            (Self::Editor(_), Key::Char('r')) => Action::Edit(Edit::Save),
            (Self::Editor(_), Key::Char('y')) => Action::Edit(Edit::Hint),
            (Self::Editor(_), Key::Enter) => Action::Edit(Edit::NextPuzzle),
            _ => return None,
        })
    }

    pub fn act(&mut self, action: Action, world: &World) {
        match (self, action) {
            (Self::Stepper(stepper), Action::Step(by)) => stepper.go(by),
            (Self::Stepper(stepper), Action::Play) => stepper.play(),
            (Self::Editor(editor), Action::Edit(edit)) => editor.edit(edit, world),
            _ => {}
        }
    }

    /// Returns whether it was the lab's own. Otherwise it may steer the camera.
    pub fn gesture(&mut self, gesture: Gesture, world: &World, camera: &Camera, time: f64) -> bool {
        match self {
            Self::Stepper(stepper) => stepper.gesture(gesture),
            Self::Editor(editor) => editor.gesture(gesture, world, camera, time),
        }
    }

    /// Returns whether there is anything new to show.
    pub fn advance(&mut self, world: &World, seconds: f64) -> bool {
        match self {
            Self::Stepper(stepper) => stepper.advance(seconds),
            Self::Editor(editor) => editor.advance(world),
        }
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        typewriter: &mut Typewriter,
        world: &World,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<()> {
        match self {
            Self::Stepper(stepper) => stepper.draw(canvas, typewriter, world, camera, settings),
            Self::Editor(editor) => editor.draw(canvas, typewriter, world, camera, settings),
        }
    }

    pub fn panel(&self, level: &Level, settings: &Settings) -> LabPanel {
        match self {
            Self::Stepper(stepper) => stepper.panel(&level.world),
            Self::Editor(editor) => editor.panel(level, settings),
        }
    }
}

#[cfg(test)]
mod tests;
