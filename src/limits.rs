//! The most that farside accepts. Input past a limit is refused with a message that names it.

use crate::error::{Result, bail};

/// Bytes in one file.
pub const FILE_BYTES: usize = u32::MAX as usize;
/// Bytes in all the files of a REND386 world.
pub const WORLD_BYTES: usize = 64 << 20;
/// Bytes in a TOML level, which takes some hundred times its size to parse.
pub const TOML_BYTES: usize = 16 << 20;
/// Keys, lists and tables in a TOML level.
pub const TOML_KEYS: usize = 600_000;
/// Objects in the JSON of a glTF file. It may have eight times as many values.
pub const JSON_OBJECTS: usize = 2_000_000;
/// Rows of a camera path, empty ones included.
pub const PATH_ROWS: usize = 10 * PATH_POSES;
/// Bytes in one of them.
pub const ROW_BYTES: usize = 1 << 20;
/// Triangles, lines and dots that a scene stores. Further instances of a mesh do not count.
pub const TRIANGLES: usize = 20_000_000;
/// Corners in one model of a TOML level, or in a REND386 world.
pub const MODEL_CORNERS: usize = 4_000_000;
/// Keys in all the animations of a glTF file.
pub const KEYS: usize = 8_000_000;
/// Vertices, or other things of which a file lists one for each corner.
pub const VERTICES: usize = 3 * TRIANGLES;
/// Vertices of a glTF primitive whose positions have no buffer, and so start as zeros.
pub const UNSTORED_VERTICES: usize = 1_000_000;
/// Surfaces in one colour cycle of a REND386 world.
pub const CYCLE_STEPS: usize = 256;
/// Morph targets times vertices, in all the meshes of a glTF file.
pub const MORPHS: usize = 60_000_000;
/// Statements of an OBJ file that are neither vertices nor faces.
pub const OBJ_STATEMENTS: usize = 8_000_000;
/// Lines in the header of a PLY file.
pub const PLY_HEADER: usize = 10_000;
/// Materials in an OBJ file, in its libraries, or in a REND386 world.
pub const MATERIALS: usize = 200_000;
/// Corners of one polygon.
pub const POLYGON_CORNERS: usize = 65_535;
/// Objects in a scene.
pub const OBJECTS: usize = 2_000_000;
/// Lights in a scene.
pub const LIGHTS: usize = 10_000;
/// Warps in a scene. A doorway has two.
pub const WARPS: usize = 1000;
/// Mirrors and warps that can be seen within each other.
pub const MIRRORS: usize = 16;
/// Pairs of a face and a light that reaches it, where light is baked.
pub const LIT_FACES: usize = 16_000_000;
/// Splitting planes placed by hand, and named areas.
pub const SPLITS: usize = 10_000;
/// Sectors in a scene.
pub const SECTORS: usize = 500_000;
/// Texels along one side of a scene's texture. A larger image is halved as it is read.
pub const TEXTURE_SIDE: usize = 16_384;
/// Texels in all the textures of a scene, and in any one image. Past this, the largest are halved as they are read.
pub const TEXELS: usize = 300 << 20;
/// Texels in all the images that a scene names, before any halving.
pub const TEXELS_READ: usize = 8 * TEXELS;
/// Pixels along one side of a frame.
pub const FRAME_SIDE: usize = 8192;
/// Pixels along one side of a picture that is rendered in parts.
pub const POSTER_SIDE: usize = 65_536;
/// Polygons in one frame of the orders that sort them all by depth: `off` and `classic`.
pub const LISTED: usize = 25_000_000;
/// Polygons outside the level's BSP tree, in one frame of the textbook renderer.
pub const TEXTBOOK_POLYGONS: usize = 1_000_000;
/// Tests of one of those against a plane.
pub const TEXTBOOK_STEPS: usize = 40_000_000;
/// Planes within each other that it chooses for them.
pub const TEXTBOOK_DEPTH: usize = 1000;
/// Depth of includes, and of a figure's joints.
pub const NESTING: usize = 64;
/// Lumps in a WAD file, and records in one lump of a map.
pub const LUMPS: usize = 1_000_000;
/// Files that one level may read.
pub const FILES: usize = 50_000;
/// Parts of a world, or material libraries, that are named but missing. Each is searched for in several folders.
pub const MISSING_FILES: usize = 5000;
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

/// Refuses a count past its limit. `what` is a plural noun.
#[inline]
pub(crate) fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        bail!(Limit: "{count} {what} is past the limit of {limit}");
    }
    Ok(())
}

/// Refuses NaN, infinity and numbers past [`COORDINATE`].
#[inline]
pub(crate) fn check_number(number: f64) -> Result<f64> {
    if !number.is_finite() {
        bail!("{number} is not a finite number");
    }
    if number.abs() > COORDINATE {
        bail!(Limit: "{number:e} is past the limit of {COORDINATE:e} for a number");
    }
    Ok(number)
}
