//! Floor plans: flat floors and ceilings, upright walls, and portals wherever rooms meet.
//!
//! The whole plan is triangulated along its lines ([`Plan`]). A reader says which rooms stand on each triangle, and
//! [`Plan::raise`] builds whatever separates them. Sectors made so are closed, however untidy the lines were.
//!
//! A point of the plan is `(x, z)`. Seen from the room that it bounds, a side runs from left to right.

mod raise;
mod triangulate;

use glam::DVec2;
use smallvec::SmallVec;

pub use raise::{Finish, Step, Storey, Wall};

/// The rooms that stand on one triangle, one above another.
pub type Rooms = SmallVec<[usize; 2]>;

pub struct Plan {
    points: Vec<DVec2>,
    pub triangles: Vec<[Edge; 3]>,
}

/// One edge of a triangle, which is on its inner side.
#[derive(Clone, Copy)]
pub struct Edge {
    from: usize,
    to: usize,
    /// The triangle on its other side.
    pub beyond: Option<usize>,
    /// The given side that runs along it, and the one that runs against it.
    pub side: Option<usize>,
    pub opposite: Option<usize>,
}

impl Plan {
    pub fn length(&self, edge: &Edge) -> f64 {
        self.points[edge.from].distance(self.points[edge.to])
    }

    pub fn corners(&self, triangle: usize) -> [DVec2; 3] {
        self.triangles[triangle].map(|edge| self.points[edge.from])
    }
}

/// Whether a point is inside an outline, which may be concave.
pub fn encloses(outline: &[DVec2], point: DVec2) -> bool {
    let crosses = |(a, b): &(DVec2, DVec2)| {
        (a.y > point.y) != (b.y > point.y) && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y)
    };
    crate::geometry::polygon::edges(outline).filter(crosses).count() % 2 == 1
}
