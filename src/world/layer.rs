//! The rule for faces that lie in one plane, where no plane can put them in order.

use crate::geometry::Side;
use crate::scene::ObjectId;

/// Of faces in one plane, the one with the greatest layer shows. The fields count in their order: a front shows over a
/// back, then what moves over what does not, and then the later over the earlier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layer {
    is_front: bool,
    moves: bool,
    /// `None` for a sector's own faces.
    object: Option<ObjectId>,
    face: u32,
}

impl Layer {
    /// `shown` is the side of the face that the eye sees.
    #[inline(always)]
    pub fn new(shown: Side, moves: bool, object: Option<ObjectId>, face: u32) -> Self {
        Self { is_front: shown == Side::Front, moves, object, face }
    }
}
