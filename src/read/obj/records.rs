//! Parses the vertices and the faces of one chunk of an OBJ file.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::statements::{self, Statements, numbers};
use crate::error::{Error, ErrorKind, Result, bail, excerpt};
use crate::limits;
use crate::read::text;

/// Bytes in a chunk.
const CHUNK: usize = 1 << 19;
/// In place of an index that a corner lacks.
pub const NONE: u32 = u32::MAX;
/// Stands for a colour that was left out, until the range of the others is known.
pub const NO_COLOUR: Vec3 = Vec3::NEG_INFINITY;

/// The indices of a position, a texture coordinate and a normal, from 0.
pub type Corner = [u32; 3];

/// What the `v`, `vt` and `vn` lines say. A position that could not be read is not a number.
#[derive(Default)]
pub struct Lists {
    pub positions: Vec<DVec3>,
    /// It may stop short.
    pub colours: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
}

/// The polygons, lines and dots between two of the statements that set a state.
#[derive(Default)]
pub struct Run {
    /// The statement before them, with its line. A chunk's first run has none.
    pub after: Option<(usize, String)>,
    pub sizes: Vec<u16>,
    pub corners: Vec<Corner>,
}

/// The records that could not be read.
#[derive(Default)]
pub struct Strays {
    pub count: usize,
    pub first: Option<Error>,
}

#[derive(Default)]
pub struct Records {
    pub lists: Lists,
    pub runs: Vec<Run>,
    pub strays: Strays,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Position,
    Uv,
    Normal,
    Face,
    Line,
    Dots,
    Nothing,
    Other,
}

impl Keyword {
    #[inline]
    fn take(statement: &mut &[u8]) -> Self {
        match *text::take_word(statement) {
            [b'v' | b'V'] => Self::Position,
            [b'v' | b'V', b't' | b'T'] => Self::Uv,
            [b'v' | b'V', b'n' | b'N'] => Self::Normal,
            [b'f' | b'F'] | [b'f' | b'F', b'o' | b'O'] => Self::Face,
            [b'l' | b'L'] => Self::Line,
            [b'p' | b'P'] => Self::Dots,
            [] | [b'#', ..] => Self::Nothing,
            _ => Self::Other,
        }
    }
}

/// How much of each kind there is in some stretch of the file.
#[derive(Clone, Copy, Default)]
struct Counts {
    /// Positions, texture coordinates and normals.
    lists: [usize; 3],
    faces: usize,
    others: usize,
    lines: usize,
}

impl Counts {
    fn of(chunk: &[u8]) -> Self {
        let (mut counts, mut statements) = (Self::default(), Statements::new(chunk, 0));
        for (_, statement) in &mut statements {
            match Keyword::take(&mut &statement[..]) {
                list @ (Keyword::Position | Keyword::Uv | Keyword::Normal) => counts.lists[list as usize] += 1,
                Keyword::Face | Keyword::Line | Keyword::Dots => counts.faces += 1,
                Keyword::Other => counts.others += 1,
                Keyword::Nothing => {}
            }
        }
        Self { lines: statements.lines, ..counts }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            lists: std::array::from_fn(|list| self.lists[list] + other.lists[list]),
            faces: self.faces + other.faces,
            others: self.others + other.others,
            lines: self.lines + other.lines,
        }
    }
}

impl Records {
    pub fn parse(text: &[u8]) -> Result<Self> {
        // An index may count back from its own line, so each chunk must first know how much comes before it.
        let chunks = statements::chunks(text, CHUNK);
        let counts: Vec<Counts> = chunks.par_iter().map(|chunk| Counts::of(chunk)).collect();
        let mut total = Counts::default();
        let before: Vec<Counts> = counts
            .iter()
            .map(|&own| {
                let next = total.plus(own);
                std::mem::replace(&mut total, next)
            })
            .collect();
        limits::check(total.lists.into_iter().max().unwrap_or(0), limits::VERTICES, "vertices")?;
        limits::check(total.faces, limits::TRIANGLES, "triangles")?;
        limits::check(total.others, limits::OBJ_STATEMENTS, "statements that are not vertices or faces")?;

        let parse = |(chunk, before)| Parser { records: Self::default(), before, total: total.lists }.parse(chunk);
        let parsed: Vec<Result<Self>> = chunks.into_par_iter().zip(before).map(parse).collect();
        let mut whole = Self::default();
        whole.lists.positions.reserve_exact(total.lists[0]);
        for records in parsed {
            whole.append(records?);
        }
        Ok(whole)
    }

    fn append(&mut self, Self { lists, runs, strays }: Self) {
        if !lists.colours.is_empty() {
            self.lists.colours.resize(self.lists.positions.len(), NO_COLOUR);
            self.lists.colours.extend(lists.colours);
        }
        self.lists.positions.extend(lists.positions);
        self.lists.uvs.extend(lists.uvs);
        self.lists.normals.extend(lists.normals);
        self.runs.extend(runs);
        self.strays.count += strays.count;
        self.strays.first = self.strays.first.take().or(strays.first);
    }
}

struct Parser {
    records: Records,
    before: Counts,
    total: [usize; 3],
}

impl Parser {
    fn parse(mut self, chunk: &[u8]) -> Result<Records> {
        let mut run = Run::default();
        for (line, statement) in Statements::new(chunk, self.before.lines) {
            let mut rest = &statement[..];
            let done = match Keyword::take(&mut rest) {
                Keyword::Nothing => Ok(()),
                Keyword::Other => {
                    let next = Run { after: Some((line, text::from_bytes(&statement).into_owned())), ..Run::default() };
                    self.records.runs.push(std::mem::replace(&mut run, next));
                    Ok(())
                }
                list @ (Keyword::Position | Keyword::Uv | Keyword::Normal) => self.add_to_list(list, rest),
                element => self.add_element(element, rest, &mut run),
            };
            if let Err(error) = done {
                if error.kind() == ErrorKind::Limit {
                    return Err(error.at_line(line));
                }
                self.records.strays.count += 1;
                self.records.strays.first.get_or_insert(error.at_line(line));
            }
        }
        self.records.runs.push(run);
        Ok(self.records)
    }

    /// A stray record still takes its number.
    #[inline]
    fn add_to_list(&mut self, list: Keyword, words: &[u8]) -> Result<()> {
        let lists = &mut self.records.lists;
        let read = numbers(words, if list == Keyword::Uv { 1 } else { 3 });
        let found = read.as_deref().unwrap_or_default();
        let triple = |first: usize| found.get(first..first + 3).map(DVec3::from_slice);
        match list {
            Keyword::Position => {
                if let Some(colour) = triple(3) {
                    lists.colours.resize(lists.positions.len(), NO_COLOUR);
                    lists.colours.push(colour.as_vec3());
                }
                lists.positions.push(triple(0).unwrap_or(DVec3::NAN));
            }
            Keyword::Uv => {
                let [u, v] = [0, 1].map(|axis| found.get(axis).copied().unwrap_or(0.0));
                lists.uvs.push(Vec2::new(u as f32, (1.0 - v) as f32));
            }
            _ => {
                lists.normals.push(triple(0).unwrap_or_default().normalize_or_zero().as_vec3());
                // Exporters write "nan" for the normal of a face with no area.
                if words.iter().any(|letter| letter.eq_ignore_ascii_case(&b'n')) {
                    return Ok(());
                }
            }
        }
        read.map(drop)
    }

    #[inline]
    fn add_element(&mut self, element: Keyword, words: &[u8], run: &mut Run) -> Result<()> {
        let first = run.corners.len();
        let read = self.add_corners(words, &mut run.corners);
        let count = run.corners.len() - first;
        match (read, element) {
            (Ok(()), Keyword::Face) if count >= 3 => run.sizes.push(count as u16),
            (Ok(()), Keyword::Dots) => run.sizes.extend(std::iter::repeat_n(1, count)),
            (Ok(()), Keyword::Line) => {
                let path = run.corners.split_off(first);
                run.corners.extend(path.windows(2).flatten());
                run.sizes.extend(path.windows(2).map(|_| 2));
            }
            (read, _) => {
                run.corners.truncate(first);
                read?;
                bail!("a face needs three corners, and this has {count}");
            }
        }
        Ok(())
    }

    /// Each is `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    fn add_corners(&self, mut words: &[u8], corners: &mut Vec<Corner>) -> Result<()> {
        let first = corners.len();
        loop {
            words = words.trim_ascii_start();
            if words.first().is_none_or(|&next| next == b'#') {
                return Ok(());
            }
            let mut corner = [self.take_index(&mut words, 0)?, NONE, NONE];
            for (list, index) in corner.iter_mut().enumerate().skip(1) {
                let Some(rest) = words.strip_prefix(b"/") else { break };
                words = rest;
                *index = self.take_index(&mut words, list)?;
            }
            corners.push(corner);
            limits::check(corners.len() - first, limits::POLYGON_CORNERS, "corners of one polygon")?;
        }
    }

    #[inline(always)]
    fn take_index(&self, words: &mut &[u8], list: usize) -> Result<u32> {
        let (start, counts_back) = (*words, words.first() == Some(&b'-'));
        let mut rest = if counts_back || words.first() == Some(&b'+') { &words[1..] } else { *words };
        let mut number = 0_usize;
        while let [digit @ b'0'..=b'9', after @ ..] = rest {
            number = number.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
            rest = after;
        }
        *words = rest;
        let own = &self.records.lists;
        let so_far = || self.before.lists[list] + [own.positions.len(), own.uvs.len(), own.normals.len()][list];
        let index = if counts_back { so_far().wrapping_sub(number) } else { number.wrapping_sub(1) };
        if rest.first().is_some_and(|&next| !matches!(next, b'/' | b'#') && !next.is_ascii_whitespace()) {
            bail!("{:?} is not an index", excerpt(&text::from_bytes(text::take_word(&mut &start[..]))));
        } else if index < self.total[list] && number != 0 {
            Ok(index as u32)
        } else if list > 0 && (self.total[list] == 0 || number == 0) {
            // Some tools write indices for lists that they leave out.
            Ok(NONE)
        } else {
            let (what, sign) = (["vertex", "texture coordinate", "normal"][list], if counts_back { "-" } else { "" });
            bail!("there is no {what} {sign}{number}: the file has {}", self.total[list])
        }
    }
}
