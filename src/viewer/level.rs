//! The level that is being viewed, and those that could be instead.

use std::sync::Arc;

use super::action::Action;
use super::hud::Button;
use crate::read::BUILT_IN;
use crate::world::World;

/// A world, and what a viewer needs to know of where it came from.
#[derive(Clone)]
pub struct Level {
    /// Shown in the title.
    pub name: String,
    /// What is drawn.
    pub world: Arc<World>,
    /// The names of the maps in its file, if that holds several.
    pub maps: Vec<String>,
}

/// Another level to open.
#[derive(Debug, Clone, PartialEq)]
pub enum Choice {
    /// Another map of the same file.
    Map(String),
    /// One of [`BUILT_IN`].
    BuiltIn(&'static str),
}

impl Level {
    /// Its file's maps come first in the list, and then the built-in levels.
    pub(super) fn choice(&self, index: usize) -> Option<Choice> {
        match index.checked_sub(self.maps.len()) {
            None => Some(Choice::Map(self.maps[index].clone())),
            Some(index) => BUILT_IN.get(index).map(|level| Choice::BuiltIn(level.name)),
        }
    }

    pub(super) fn choices(&self, chosen: usize) -> Vec<Button> {
        let built_in = BUILT_IN.iter().map(|level| format!("{:14}{}", level.name, level.about));
        let labels = self.maps.iter().map(|map| crate::printable(map)).chain(built_in);
        let button =
            |(index, label)| Button { is_chosen: index == chosen, ..Button::new(label, "", Action::Open(index)) };
        labels.enumerate().map(button).collect()
    }

    /// The built-in puzzle after this one.
    pub(super) fn next_puzzle(&self) -> Option<Choice> {
        let mut later = BUILT_IN.iter().skip_while(|level| level.name != self.name).skip(1);
        later.next().filter(|_| self.world.puzzle().is_some()).map(|level| Choice::BuiltIn(level.name))
    }
}
