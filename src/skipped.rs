//! One warning for many cases of a kind.

use crate::error::excerpt;

/// How many cases a warning names.
const NAMED: usize = 5;

/// Counts things of one kind, and keeps the first names.
#[derive(Default)]
pub struct Skipped {
    count: usize,
    names: Vec<String>,
}

impl Skipped {
    pub fn add(&mut self, name: &str) {
        self.count += 1;
        if self.names.len() < NAMED && !self.names.iter().any(|known| known == excerpt(name)) {
            self.names.push(excerpt(name).to_owned());
        }
    }

    /// Such as "unknown statements (3): curv, surf".
    pub fn warning(&self, what: &str) -> Option<String> {
        (self.count > 0).then(|| format!("{what} ({}): {}", self.count, self.names.join(", ")))
    }
}
