//! What the [`textbook`](super::textbook) renderer decides on its way, for those who want to follow it.

#![cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer's stepper reads them"))]

use crate::geometry::{Ring, Side};

/// Is told of each step as it is taken.
pub type Observer<'a> = &'a mut dyn FnMut(Step);

#[derive(Clone)]
pub enum Step {
    /// The eye is in this sector.
    Start { sector: u32 },
    /// With as much of the portal as can be seen, or else all of it.
    Portal { from: u32, to: u32, ring: Ring, sight: Sight },
    /// No sector is culled.
    NoPortals,
    /// The walk has come to a node, with the eye on this side of its plane.
    Plane { node: u32, near: Side },
    /// Its far side is done, and what lies in its plane has now been listed too.
    InPlane { node: u32, near: Side, listed: usize },
    /// Its near side is done as well.
    Done,
    /// The objects in a leaf have been listed.
    Objects { listed: usize },
}

/// What came of looking at a portal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    Through,
    Shut,
    FacesAway,
    OutOfView,
}
