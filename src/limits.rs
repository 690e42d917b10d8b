//! The most that farside accepts. Input past a limit is refused with a message that names it.

use crate::error::{Result, bail};

/// Bytes in one file.
pub const FILE_BYTES: usize = 512 << 20;
/// Triangles in a scene, instances included.
pub const TRIANGLES: usize = 4_000_000;
/// Corners of one polygon.
pub const POLYGON_CORNERS: usize = 65_535;
/// Objects in a scene.
pub const OBJECTS: usize = 200_000;
/// Lights in a scene.
pub const LIGHTS: usize = 10_000;
/// Splitting planes placed by hand, and named areas.
pub const SPLITS: usize = 10_000;
/// Sectors in a scene.
pub const SECTORS: usize = 500_000;
/// Texels along one side of a texture.
pub const TEXTURE_SIDE: usize = 8192;
/// Texels in all the textures of a scene.
pub const TEXELS: usize = 160 << 20;
/// Pixels along one side of a frame.
pub const FRAME_SIDE: usize = 8192;
/// Depth of includes, and of a figure's joints.
pub const NESTING: usize = 64;
/// Lumps in a WAD file.
pub const LUMPS: usize = 1_000_000;
/// Files that one level may read.
pub const FILES: usize = 50_000;
/// Corners and crossings in a floor plan.
pub const PLAN_POINTS: usize = 2_000_000;
/// Lines of a floor plan whose boxes touch that of one line.
pub const LINES_NEARBY: usize = 8192;
/// Seconds of a level's own tour.
pub const TOUR_SECONDS: usize = 10_000;
/// Poses in a camera path.
pub const PATH_POSES: usize = 1_000_000;
/// Size of a coordinate, in metres.
pub const COORDINATE: f64 = 1e12;
/// Fragments that the splitting planes may make of any mesh, before [`FRAGMENTS_PER_POLYGON`] counts.
pub const FRAGMENTS: usize = 2_000_000;
/// Further fragments for each polygon.
pub const FRAGMENTS_PER_POLYGON: usize = 4;

/// Refuses a count past its limit. `what` is a plural noun.
pub(crate) fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        bail!("{count} {what} is past the limit of {limit}");
    }
    Ok(())
}

/// Refuses NaN, infinity and numbers past [`COORDINATE`].
pub(crate) fn check_number(number: f64) -> Result<f64> {
    if !number.is_finite() {
        bail!("{number} is not a finite number");
    }
    if number.abs() > COORDINATE {
        bail!("{number:e} is past the limit of {COORDINATE:e} for a number");
    }
    Ok(number)
}
