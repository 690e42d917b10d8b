//! A plane that might divide a node, and where it would send each piece.

use crate::geometry::{self, Location, Plane, tolerance};
use crate::world::level::faces::{Face, Faces};

/// A fragment on its way down the tree, with the index of its face.
pub type Piece = geometry::Piece<u32>;

/// What a tree is built for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Painting: faces that nearly share a plane share a node.
    Ordering,
    /// Finding sectors: a node holds just what lies exactly in its plane.
    Cells,
}

#[derive(Clone, Copy)]
pub struct Splitter {
    pub plane: Plane,
    /// The face whose plane it is; `None` for one that only divides space.
    pub face: Option<u32>,
    slack: f32,
}

impl Splitter {
    pub fn free(plane: Plane) -> Self {
        Self { plane, face: None, slack: tolerance::MAX_COPLANAR as f32 }
    }
}

/// What stays the same while one tree is built.
pub struct Rules<'a> {
    pub faces: &'a Faces,
    /// See [`tolerance::cut`].
    pub thickness: f64,
    pub purpose: Purpose,
}

impl Rules<'_> {
    #[inline]
    pub fn face(&self, piece: &Piece) -> &Face {
        &self.faces[piece.of as usize]
    }

    pub fn along(&self, piece: &Piece) -> Splitter {
        Splitter { plane: self.face(piece).plane, face: Some(piece.of), slack: self.face(piece).slack }
    }

    #[inline]
    pub fn locate(&self, piece: &Piece, splitter: &Splitter) -> Location {
        if splitter.face == Some(piece.of) {
            return Location::On;
        }
        let distances = splitter.plane.distances(&piece.ring);
        let exactly = Location::of(distances, self.thickness);
        let is_close = Location::of(distances, f64::from(splitter.slack) + self.thickness) == Location::On;
        if self.purpose == Purpose::Cells || !is_close {
            return exactly;
        }
        let lies_in =
            exactly == Location::On || self.face(piece).lies_in(splitter.plane.normal, distances, splitter.slack);
        match (lies_in, splitter.face) {
            (false, _) => exactly,
            (true, Some(_)) => Location::On,
            // A plane across half the level would otherwise gather walls that no box could cull.
            (true, None) => Location::Front,
        }
    }
}
