//! Portals that lead elsewhere.

use glam::{DAffine3, DVec2, DVec3, dvec3};

use super::motion::Transform;

/// A one-way opening that leads somewhere else, perhaps turned and scaled. It may lie on a wall, and then covers it.
#[derive(Debug, Clone, PartialEq)]
pub struct Warp {
    /// Its outline: flat, convex, and counter-clockwise from the side that looks into it.
    pub corners: Vec<DVec3>,
    /// Takes each point behind it to the point that is seen there. It may turn, move and scale evenly.
    pub transform: DAffine3,
}

impl Warp {
    /// The two warps between two rectangles of this width and height. Each stands on its origin, and faces +Z.
    pub fn pair(size: DVec2, [a, b]: [Transform; 2]) -> [Self; 2] {
        let corners =
            [(-0.5, 0.0), (0.5, 0.0), (0.5, 1.0), (-0.5, 1.0)].map(|(x, y)| dvec3(x * size.x, y * size.y, 0.0));
        // What goes into one's front comes out of the other's.
        let half_turn = DAffine3::from_scale(dvec3(-1.0, 1.0, -1.0));
        [[a, b], [b, a]].map(|ends| ends.map(|end| end.to_affine())).map(|[from, to]| Self {
            corners: corners.map(|corner| from.transform_point3(corner)).to_vec(),
            transform: to * half_turn * from.inverse(),
        })
    }
}
