//! The statements of an OBJ or MTL file.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::error::{Result, bail};
use crate::read::text;

/// Lines, joined where one ends in a backslash.
pub struct Statements<'a> {
    rest: &'a [u8],
    /// How many lines have been taken.
    pub lines: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a [u8], lines_before: usize) -> Self {
        Self { rest: text, lines: lines_before }
    }

    #[inline]
    fn line(&mut self) -> &'a [u8] {
        self.lines += 1;
        text::take_line(&mut self.rest).trim_ascii()
    }
}

impl<'a> Iterator for Statements<'a> {
    /// With the number of its first line.
    type Item = (usize, Cow<'a, [u8]>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let (mut statement, number) = (Cow::Borrowed(self.line()), self.lines);
        // A comment may well end in the name of a Windows folder.
        let mut goes_on = statement.ends_with(b"\\") && !statement.contains(&b'#');
        while goes_on {
            let (next, joined) = (self.line(), statement.to_mut());
            joined.pop();
            joined.push(b' ');
            joined.extend(next);
            goes_on = next.ends_with(b"\\") && !next.contains(&b'#');
        }
        Some((number, statement))
    }
}

/// Cuts a text into pieces of about `length` bytes, each of whole statements.
pub fn chunks(mut text: &[u8], length: usize) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while !text.is_empty() {
        let from = length.min(text.len());
        let ends_a_statement =
            |&end: &usize| text[..end].last() != Some(&b'\n') && !text[..end].trim_ascii_end().ends_with(b"\\");
        let end = memchr::memchr_iter(b'\n', &text[from..]).map(|end| from + end).take(16).find(ends_a_statement);
        let (chunk, rest) = text.split_at(end.map_or(text.len(), |end| end + 1));
        chunks.push(chunk);
        text = rest;
    }
    chunks
}

/// A name may hold a `#`, as 3ds Max's do. So it is tried whole, and only then without what looks like a comment.
pub fn without_comment(name: &str) -> &str {
    let comment =
        name.match_indices('#').find(|&(at, _)| name[..at].chars().next_back().is_none_or(char::is_whitespace));
    name[..comment.map_or(name.len(), |(at, _)| at)].trim_end()
}

/// At least `least` numbers, up to any comment.
#[inline]
pub fn numbers(mut words: &[u8], least: usize) -> Result<SmallVec<[f64; 8]>> {
    let mut numbers = SmallVec::new();
    while numbers.len() < 8 {
        words = words.trim_ascii_start();
        let (number, length) = match fast_float2::parse_partial::<f64, _>(words) {
            Ok((number, length))
                if words.get(length).is_none_or(|&next| next.is_ascii_whitespace() || next == b'#') =>
            {
                (number, length)
            }
            _ if words.first().is_none_or(|&next| next == b'#') => break,
            _ => (text::number_in(text::take_word(&mut words))?, 0),
        };
        numbers.push(crate::limits::check_number(number)?);
        words = &words[length..];
    }
    if numbers.len() < least {
        bail!("expected {least} numbers, found {}", numbers.len());
    }
    Ok(numbers)
}
