//! Lines and numbers, as the text formats share them.

use crate::error::{Error, Result};
use crate::limits::check_number;

/// Each line with its number, whichever way it ends. Ctrl-Z ends the text, as it did in DOS.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let text = text.split('\x1a').next().unwrap_or_default();
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// The same lines, joined by line feeds alone, for a parser that knows no other end.
pub fn with_line_feeds(text: &str) -> String {
    let mut plain = String::with_capacity(text.len() + 1);
    plain.extend(lines(text).flat_map(|(_, line)| [line, "\n"]));
    plain.pop();
    plain
}

/// The first word, and the rest without its surrounding blanks.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A finite number of a sane size.
pub fn number(word: &str) -> Result<f64> {
    let Ok(number) = word.parse() else {
        let hint =
            if word.replace(',', ".").parse::<f64>().is_ok() { ": write a decimal point, not a comma" } else { "" };
        return Err(Error::new(format!("{:?} is not a number{hint}", excerpt(word))));
    };
    check_number(number)
}

/// No more of a word than a message needs.
pub fn excerpt(word: &str) -> &str {
    &word[..word.floor_char_boundary(40)]
}

/// Counts things of one kind for a single warning.
#[derive(Default)]
pub struct Skipped {
    count: usize,
    names: Vec<String>,
}

impl Skipped {
    pub fn add(&mut self, name: &str) {
        self.count += 1;
        if self.names.len() < 5 && !self.names.iter().any(|known| known == excerpt(name)) {
            self.names.push(excerpt(name).to_owned());
        }
    }

    /// Such as "unknown statements (3): curv, surf".
    pub fn warning(&self, what: &str) -> Option<String> {
        (self.count > 0).then(|| format!("{what} ({}): {}", self.count, self.names.join(", ")))
    }
}
