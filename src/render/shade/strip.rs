//! The quick shader's unit of work: a *strip* of pixels, one vector wide and four rows tall.

/// Rows in a strip.
pub const TALL: usize = 4;
/// The most strips in a batch. All that the stages hand on then fits in the first cache.
pub const BATCH: usize = 32;
/// The widest vector, in pixels.
pub const WIDEST: usize = 16;

/// A value for each row of a strip.
pub type Rows<T> = [T; TALL];

/// Evaluates an expression for each row of a strip. A closure might not be inlined, and would lose its instructions.
macro_rules! rows {
    (|$row:ident| $value:expr) => { rows!($row, $value, 0 1 2 3) };
    ($row:ident, $value:expr, $($index:literal)*) => { [$({ let $row: usize = $index; $value }),*] };
}
pub(super) use rows;
