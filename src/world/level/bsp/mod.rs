//! The binary space partition (BSP) tree, which makes the level's order exact.
//!
//! Each node has a plane, the fragments that lie in it, and a subtree on either side. Nothing on the eye's far side
//! of a plane can hide anything on its near side, so a walk that takes the sides in turn orders every fragment.
//!
//! ```text
//!            |  B                  A
//!       C    |-----              /   \         Seen from the right: C, A, and then B's subtree,
//!    -----   A          eye   front   back     in which the eye's side of B comes last.
//!            |                  B       C
//! ```

mod build;
mod choose;
mod splitter;
mod tree;

pub use splitter::Purpose;
pub use tree::{BspTree, EMPTY, Fragment, Node};
