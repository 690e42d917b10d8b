//! The reference: a ray through each sample, cast at the uncut faces. It only measures.
//!
//! It knows nothing of BSP trees, portals, projection or scan conversion. From the renderer it takes only the list of
//! surfaces that each sample was painted with. The sample is wrong if the ray misses one of them, meets them in another
//! order, or meets something else before the last. A pixel is wrong if any of its samples is.
//!
//! At a mirror or a warp the ray goes on, and what was painted within is judged in the same way. A ray from each live
//! light says whether the sample should have been in its shadow.
//!
//! Three kinds of tie are not errors. A sample within a thousandth of a pixel of a polygon's edge, or of the line where
//! two cross, may show either side of it. So may one within a thirtieth of a texel of a cutout's edge. Where one
//! surface is met in the plane of another, to the tolerance for coplanar faces, either may come first.

mod judge;
mod rays;
mod shadows;
mod targets;

pub use judge::Reference;
