//! Divides polygons by a plane, cutting those that reach across it.

use super::plane::{Location, Plane, Side};
use super::polygon::{self, Ring};

/// A convex part of a polygon, and whatever says which polygon that is.
#[derive(Clone)]
pub struct Piece<T> {
    pub ring: Ring,
    pub of: T,
}

pub struct Partition<T> {
    /// In front, and behind.
    pub sides: [Vec<Piece<T>>; 2],
    /// In the plane itself.
    pub on: Vec<Piece<T>>,
    /// How many pieces were cut in two.
    pub cuts: usize,
}

/// Sends each piece where `locate` says. Corners within `thickness` of the plane are not cut off.
pub fn partition<T: Copy>(
    pieces: Vec<Piece<T>>,
    plane: &Plane,
    thickness: f64,
    mut locate: impl FnMut(&Piece<T>) -> Location,
) -> Partition<T> {
    let mut parts = Partition { sides: [Vec::new(), Vec::new()], on: Vec::new(), cuts: 0 };
    for piece in pieces {
        match locate(&piece) {
            Location::Front => parts.sides[Side::Front].push(piece),
            Location::Back => parts.sides[Side::Back].push(piece),
            Location::On => parts.on.push(piece),
            Location::Across => {
                parts.cuts += 1;
                for side in Side::BOTH {
                    let part = polygon::front_part(&piece.ring, &plane.towards(side), thickness);
                    parts.sides[side].extend(part.map(|ring| Piece { ring, of: piece.of }));
                }
            }
        }
    }
    parts
}
