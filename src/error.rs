//! The one error type: what is wrong, in which file, and where in it.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file or a scene was refused. It prints as `file:line: message`.
#[derive(Debug, Clone)]
pub struct Error {
    file: Option<PathBuf>,
    place: Option<Place>,
    message: String,
}

#[derive(Debug, Clone, Copy)]
enum Place {
    Line(usize),
    Offset(usize),
}

impl Error {
    /// An error with no file or place yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { file: None, place: None, message: message.to_string() }
    }

    /// Names the file, unless a file nested in it has been named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.to_owned());
        self
    }

    /// The file that is at fault, if one is.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        self.at(Place::Line(line))
    }

    pub(crate) fn at_offset(self, offset: usize) -> Self {
        self.at(Place::Offset(offset))
    }

    fn at(mut self, place: Place) -> Self {
        if self.file.is_none() {
            self.place.get_or_insert(place);
        }
        self
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_deref().map(Path::display);
        let prefix = match (file, self.place) {
            (Some(file), Some(Place::Line(line))) => format!("{file}:{line}: "),
            (Some(file), Some(Place::Offset(offset))) => format!("{file}: at byte {offset}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(Place::Line(line))) => format!("line {line}: "),
            (None, Some(Place::Offset(offset))) => format!("at byte {offset}: "),
            (None, None) => String::new(),
        };
        f.write_str(&printable(&(prefix + &self.message)))
    }
}

/// Replaces control characters, so that a name from a level cannot drive the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// No more of a word than a message needs.
pub(crate) fn excerpt(word: &str) -> &str {
    &word[..word.floor_char_boundary(40)]
}

/// Returns early with a formatted [`Error`].
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::Error::new(format!($($message)*))) };
}
pub(crate) use bail;
