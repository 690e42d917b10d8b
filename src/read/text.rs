//! Lines and numbers, as the text formats share them.

use crate::error::{Error, Result, excerpt};
use crate::limits::check_number;

/// Each line with its number, whichever way it ends. Ctrl-Z ends the text, as it did in DOS.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let text = text.split('\x1a').next().unwrap_or_default();
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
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
