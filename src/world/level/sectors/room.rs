//! One sector, and its portals.

use crate::geometry::{Bounds, Plane, Ring};
use crate::scene::ObjectId;

#[derive(Default)]
pub struct Room {
    pub bounds: Bounds,
    pub openings: Vec<Opening>,
    pub units: Vec<u32>,
    /// Sight can leave it other than by a portal, so anything may show where it does.
    pub leaks: bool,
}

/// A flat, convex part of a portal.
pub struct Opening {
    /// Its front is the side from which it is looked through, unless `two_way`.
    pub plane: Plane,
    /// It could not be told which side its sector is on.
    pub two_way: bool,
    /// So narrow that a box around it on screen says little.
    pub sliver: bool,
    pub to: u32,
    pub ring: Ring,
    /// The doors that cover it between them, when all are shut.
    pub doors: Box<[ObjectId]>,
}
