//! The words after a statement's keyword.

use glam::DVec3;

use super::model::Placing;
use crate::read::text;

/// A statement's arguments. Blanks and commas both separate them, and any may be left off the end.
pub struct Arguments<'a>(std::vec::IntoIter<&'a str>);

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|word| !word.is_empty());
        Self(words.collect::<Vec<_>>().into_iter())
    }

    pub fn word(&mut self) -> &'a str {
        self.0.next().unwrap_or_default()
    }

    /// The words that are left.
    pub fn rest(&self) -> &[&'a str] {
        self.0.as_slice()
    }

    /// A word that is no number still uses up its place.
    pub fn number(&mut self) -> Option<f64> {
        text::number(self.word()).ok()
    }

    pub fn triple(&mut self, default: DVec3) -> DVec3 {
        DVec3::from(default.to_array().map(|default| self.number().unwrap_or(default)))
    }

    /// Positions are integers.
    pub fn point(&mut self) -> DVec3 {
        self.triple(DVec3::ZERO).trunc()
    }

    /// Angles, then a position.
    pub fn placing(&mut self) -> Placing {
        let angles = self.triple(DVec3::ZERO);
        Placing { position: self.point(), angles }
    }

    /// `[name=]value`.
    pub fn named(&mut self) -> (&'a str, &'a str) {
        let word = self.word();
        word.split_once('=').unwrap_or(("", word))
    }
}
