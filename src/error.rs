//! The one error type: what is wrong, in which file, and where in it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file, a scene or a frame was refused. It prints as `file:line: message`.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    file: Option<PathBuf>,
    place: Option<Place>,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// What sort of thing went wrong, for a program that acts on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such file, level, map or object.
    NotFound,
    /// The system could not read or write a file.
    Io,
    /// A file is damaged, or a value makes no sense.
    Invalid,
    /// It may be valid, but farside cannot read or do it.
    Unsupported,
    /// It is past one of the [`limits`](crate::limits).
    Limit,
}

#[derive(Debug, Clone, Copy)]
enum Place {
    Line(usize),
    Offset(usize),
}

impl Error {
    /// An error of the kind [`Invalid`](ErrorKind::Invalid), with no file or place yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Invalid, file: None, place: None, message: message.to_string(), source: None }
    }

    /// The same from another error, which becomes its [`source`](std::error::Error::source).
    pub fn caused_by(source: impl std::error::Error + Send + Sync + 'static) -> Self {
        let error = Self::new(&source);
        Self { source: Some(Arc::new(source)), ..error }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Says what the message is about, such as "mesh 3".
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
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

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let kind = if error.kind() == std::io::ErrorKind::NotFound { ErrorKind::NotFound } else { ErrorKind::Io };
        Self::caused_by(error).of_kind(kind)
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

/// Returns early with a formatted [`Error`], perhaps of a kind: `bail!(Limit: "too many")`.
macro_rules! bail {
    ($kind:ident: $($message:tt)*) => {
        return Err($crate::error::Error::new(format!($($message)*)).of_kind($crate::error::ErrorKind::$kind))
    };
    ($($message:tt)*) => { return Err($crate::error::Error::new(format!($($message)*))) };
}
pub(crate) use bail;
