//! The tolerances that the stages share, each with the failure that it prevents.

use glam::DVec3;

use super::bounds::Bounds;

/// The thickness of a cutting plane, in metres: a few thousand rounding errors. Without it, a corner that an earlier
/// cut left on a plane would be cut off again.
pub fn cut(scene: &Bounds) -> f64 {
    1e-12 * scene.reach()
}

/// How far a polygon may be from a plane and still lie in it, in metres. Files round their coordinates, so a decal on
/// a slanted wall is never quite on it, and would show in patches. It follows the polygon and not the scene, so that a
/// huge floor does not swallow the details on it, and it is never more than half a millimetre.
pub fn coplanar(polygon: &Bounds) -> f64 {
    let size = polygon.diagonal();
    (4e-7 * polygon.reach() + 4e-6 * size).min(1e-3 * size).min(MAX_COPLANAR)
}

/// Whether two unit normals are near enough to belong to one plane. It keeps a sliver that crosses a plane from
/// counting as lying in it.
#[inline]
pub fn parallel(a: DVec3, b: DVec3) -> bool {
    a.dot(b).abs() > 1.0 - 1e-6
}

/// The sine of a turn that counts as none, so that rounding does not make corners in a line concave.
pub const STRAIGHT: f64 = 1e-12;

/// The distance to the near plane, in metres. It only keeps the division by depth finite.
pub fn near(scene: &Bounds) -> f64 {
    (1e-6 * scene.diagonal()).clamp(1e-12, 1e-5)
}

/// How far a texture coordinate, in repeats, may stray from a flat map before its polygon is triangulated.
pub const TEXTURE_FIT: f32 = 1e-4;

/// The same for a colour or a normal: half of an 8-bit step.
pub const SHADE_FIT: f32 = 0.5 / 255.0;

/// The thickest that [`coplanar`] gets, in metres.
pub const MAX_COPLANAR: f64 = 5e-4;

/// How near a portal or a wall, in near-plane distances, the eye counts as on it: the near plane's corners reach this
/// far at the widest field of view.
pub const NEAR_REACH: f64 = 200.0;
