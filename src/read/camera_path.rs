//! Camera paths in CSV, as spreadsheets save them.

use std::path::Path;

use glam::dvec3;

use super::text;
use crate::error::{Error, Result, bail, excerpt};
use crate::scene::{CameraPath, Pose};
use crate::{files, limits};

/// The first five are required.
const COLUMNS: [&str; 7] = ["x", "y", "z", "yaw", "pitch", "roll", "time"];
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header must be within this many lines of the top.
const TITLE_LINES: usize = 100;

impl CameraPath {
    /// Reads a CSV file with the columns `x`, `y`, `z`, `yaw` and `pitch`, and perhaps `roll` and `time`.
    ///
    /// # Errors
    /// If it cannot be read, lacks a column, or holds something that is not a finite number.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_csv(&files::text(path.as_ref())?).map_err(|error| error.in_file(path.as_ref()))
    }

    /// The same from text.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_csv(text: &str) -> Result<Self> {
        let mut plain = String::with_capacity(text.len() + 1);
        for (number, line) in text::lines(text) {
            limits::check(number, limits::PATH_ROWS, "rows")?;
            limits::check(line.len(), limits::ROW_BYTES, "bytes in one row").map_err(|error| error.at_line(number))?;
            plain.extend([line, "\n"]);
        }
        let (above, separator, columns, width) = find_header(&plain)?;
        let body = plain.splitn(above + 1, '\n').nth(above).unwrap_or_default();
        let (mut frames, mut marks) = (Vec::new(), DecimalMark::default());
        for record in records(body, separator) {
            let record = record.map_err(Error::new)?;
            // A comment has a blank after its sign, which a spreadsheet's "#N/A" has not.
            if record.iter().all(|cell| cell.is_empty())
                || record[0].starts_with("# ")
                || find_columns(&record) == columns
            {
                continue;
            }
            let start = record.position().map_or(0, |position| position.byte() as usize);
            let blank = body[start..].bytes().take_while(|&byte| byte == b'\n').count();
            let line = above + blank + record.position().map_or(0, |position| position.line() as usize);
            let mut row = || {
                if record.iter().skip(width).any(|cell| !cell.is_empty()) {
                    bail!("this row has more cells than the header: decimal commas need semicolons between the cells");
                }
                let mut values = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, frames.len() as f64 / Self::RATE];
                for (index, column) in columns.iter().enumerate().filter_map(|(index, &column)| Some((index, column?)))
                {
                    match record.get(column).unwrap_or_default() {
                        "" if COLUMNS[index] == "roll" => {}
                        "" => bail!("there is no value for {}", COLUMNS[index]),
                        cell => values[index] = marks.number(cell)?,
                    }
                }
                limits::check(frames.len() + 1, limits::PATH_POSES, "poses").map(|()| values)
            };
            let [x, y, z, yaw, pitch, roll, time] = row().map_err(|error: Error| error.at_line(line))?;
            frames.push((time, Pose { position: dvec3(x, y, z), yaw, pitch, roll }));
        }
        if frames.is_empty() {
            bail!("there are no poses under the header");
        }
        Ok(Self { frames })
    }

    /// The text that [`from_csv`](Self::from_csv) reads back exactly.
    pub fn to_csv(&self) -> String {
        let rows = self.frames.iter().map(|(time, pose)| format!("{pose},{time}\n"));
        [COLUMNS.join(",") + "\n"].into_iter().chain(rows).collect()
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<csv::StringRecord>> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
}

/// Where each of the known columns is. A unit after the name, as in "yaw (deg)", is allowed.
fn find_columns(header: &csv::StringRecord) -> [Option<usize>; 7] {
    COLUMNS.map(|wanted| header.iter().position(|cell| is_column(cell, wanted)))
}

fn is_column(cell: &str, wanted: &str) -> bool {
    cell.split(['(', '[']).next().unwrap_or_default().trim_matches([' ', '"', '#']).eq_ignore_ascii_case(wanted)
}

/// The header's line, its separator, its columns and its width.
fn find_header(text: &str) -> Result<(usize, u8, [Option<usize>; 7], usize)> {
    let rows = text::lines(text).take(TITLE_LINES).flat_map(|(number, line)| {
        SEPARATORS
            .into_iter()
            .filter_map(move |separator| Some((number, separator, records(line, separator).next()?.ok()?)))
    });
    let missing = |header: &csv::StringRecord| -> Vec<&str> {
        COLUMNS
            .into_iter()
            .zip(find_columns(header))
            .take(5)
            .filter(|(_, found)| found.is_none())
            .map(|(name, _)| name)
            .collect()
    };
    let Some((line, separator, header)) =
        rows.min_by_key(|(.., header)| missing(header).len()).filter(|(.., header)| missing(header).len() < 5)
    else {
        bail!("no header was found: the first row must name the columns x,y,z,yaw,pitch");
    };
    if let names @ [_, ..] = &missing(&header)[..] {
        return Err(Error::new(format!("the header has no column {}", names.join(", "))).at_line(line));
    }
    if let Some(twice) = COLUMNS.into_iter().find(|name| header.iter().filter(|cell| is_column(cell, name)).count() > 1)
    {
        return Err(Error::new(format!("the header has two columns {twice}")).at_line(line));
    }
    Ok((line, separator, find_columns(&header), header.len()))
}

/// A file may use a decimal point or a decimal comma. If it has both, one marks thousands, and guessing could be wrong.
#[derive(Default)]
struct DecimalMark(Option<char>);

impl DecimalMark {
    fn number(&mut self, cell: &str) -> Result<f64> {
        for mark in cell.chars().filter(|c| matches!(c, '.' | ',')) {
            if *self.0.get_or_insert(mark) != mark {
                let cure = "save it without thousands separators";
                bail!("{:?} is ambiguous, as the file has both decimal points and commas: {cure}", excerpt(cell));
            }
        }
        text::number(&cell.replace(',', ".").replace('\u{2212}', "-"))
    }
}
