//! Cutting fragments as they are drawn, at planes that are not in their own tree.

use glam::DVec3;

use crate::geometry::{Plane, Side, polygon, tolerance};
use crate::render::frame::Surface;
use crate::world::shape::Shape;

/// A plane, in the shape's own space, behind which nothing is drawn.
#[derive(Clone, Copy)]
pub struct Cut {
    pub plane: Plane,
    /// Whether a face that lies in the plane is drawn: one seen from the back, and one seen from the front.
    pub keeps: [bool; 2],
}

/// Where a part of a face is. Within the face's own slack, it is in the plane.
#[inline(always)]
pub fn side_of(ring: &[DVec3], plane: &Plane, shape: &Shape, face: u32) -> Side {
    let distances = plane.distances(ring);
    let is_near = Side::of(distances, tolerance::MAX_COPLANAR) == Side::On;
    if is_near && shape.faces[face as usize].lies_in(plane.normal, distances, f32::MAX) {
        return Side::On;
    }
    Side::of(distances, shape.tree.thickness)
}

/// What the cuts leave of a fragment.
#[inline]
pub fn cut_down<'a, 'c>(
    whole: &'a [DVec3],
    cuts: impl Iterator<Item = &'c Cut>,
    shape: &Shape,
    surface: Surface,
    [kept, spare]: &'a mut [Vec<DVec3>; 2],
) -> Option<&'a [DVec3]> {
    let mut is_whole = true;
    for cut in cuts {
        let ring = if is_whole { whole } else { &kept[..] };
        match side_of(ring, &cut.plane, shape, surface.face) {
            Side::Front => {}
            Side::On if cut.keeps[usize::from(surface.front)] => {}
            Side::On | Side::Back => return None,
            Side::Both => {
                spare.clear();
                polygon::clip(ring, &cut.plane, shape.tree.thickness, |corner| spare.push(corner));
                std::mem::swap(kept, spare);
                is_whole = false;
            }
        }
    }
    Some(if is_whole { whole } else { kept })
}
