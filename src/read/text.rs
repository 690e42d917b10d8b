//! Lines and numbers, as the text formats share them.

use std::borrow::Cow;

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

/// The same from bytes, and quicker.
#[inline]
pub fn number_in(word: &[u8]) -> Result<f64> {
    fast_float2::parse(word).map_or_else(|_| number(&from_bytes(word)), check_number)
}

/// A byte that is not UTF-8 becomes this character plus its value. They are in a range kept for private use.
const STRAY_BYTES: u32 = 0xf_ff00;

/// Text in which different bytes stay different, whatever their encoding.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    let stray = |&byte: &u8| char::from_u32(STRAY_BYTES + u32::from(byte));
    let each =
        || bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stray)));
    str::from_utf8(bytes).map_or_else(|_| Cow::Owned(each().collect()), Cow::Borrowed)
}

/// Such text for people, with its stray bytes read as Latin-1.
pub fn legible(text: &str) -> String {
    let byte = |letter: char| u8::try_from(u32::from(letter).checked_sub(STRAY_BYTES)?).ok();
    text.chars().map(|letter| byte(letter).map_or(letter, char::from)).collect()
}

/// A text file's bytes without any byte order mark or Ctrl-Z. Only UTF-16 is converted.
pub fn plain_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Cow::Owned(plain_bytes(crate::files::decode(bytes).as_bytes()).into_owned());
    }
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    Cow::Borrowed(&bytes[..memchr::memchr(0x1a, bytes).unwrap_or(bytes.len())])
}

/// Takes the first line off some bytes, whichever way it ends.
#[inline]
pub fn take_line<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let (line, rest) = bytes.split_at(memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
    // A file that has been through two conversions has two carriage returns.
    let ending = [&b"\r\n"[..], b"\r\r\n"].into_iter().find(|ending| rest.starts_with(ending));
    *bytes = &rest[ending.map_or(1, <[u8]>::len).min(rest.len())..];
    line
}

/// Takes the first word off some bytes. It is empty if there is none.
#[inline]
pub fn take_word<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let rest = bytes.trim_ascii_start();
    let (word, rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
    *bytes = rest;
    word
}

/// The words of a text, which may be spread over its lines in any way.
pub struct Words<'a> {
    rest: &'a [u8],
    line: &'a [u8],
    /// Of the line that the last word was in.
    pub number: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a [u8], lines_before: usize) -> Self {
        Self { rest: text, line: &[], number: lines_before }
    }

    pub fn skip_line(&mut self) {
        self.line = &[];
    }

    /// The next word as a number.
    #[inline]
    pub fn number(&mut self) -> Result<f64> {
        let word = self.next().ok_or_else(|| Error::new("the file ends too early"));
        word.and_then(number_in).map_err(|error| error.at_line(self.number))
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            match take_word(&mut self.line) {
                [] if self.rest.is_empty() => return None,
                [] => (self.line, self.number) = (take_line(&mut self.rest), self.number + 1),
                word => return Some(word),
            }
        }
    }
}
