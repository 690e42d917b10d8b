//! Cameras that hold the whole model, and fill the frame with it.

use glam::{DAffine3, DMat3, DVec2, DVec3};
use rayon::prelude::*;

use super::bodies::{Bodies, Body, BodyId};
use super::compiled::World;
use super::snapshot::Snapshot;
use crate::limits;
use crate::scene::{Camera, Pose, Projection};

/// The share of the frame's width or height that the model takes.
const FILLED: f64 = 0.94;
/// Past this many vertices in all, as in a forest of instances, each body counts as its box.
const MOST_VERTICES: usize = 30_000_000;

impl World {
    /// Names for views of the whole model, each with its yaw and pitch. `fit` picks its own.
    pub const SIDES: [(&str, f64, f64); 8] = [
        ("fit", 0.0, 0.0),
        ("front", 0.0, 0.0),
        ("back", 180.0, 0.0),
        ("left", -90.0, 0.0),
        ("right", 90.0, 0.0),
        ("top", 0.0, -90.0),
        ("bottom", 0.0, 90.0),
        // Along the diagonal of a cube.
        ("iso", 45.0, -35.264_389_682_754_654),
    ];

    /// A lone model is seen through a longer lens than a level, which distorts it less.
    pub const MODEL_FOV: f64 = 50.0;

    /// The way to look that one of [`SIDES`](Self::SIDES) names, unless the level has a camera of that name.
    pub fn side(&self, word: &str) -> Option<Pose> {
        let &(name, yaw, pitch) = Self::SIDES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word))?;
        let is_taken = self.cameras().iter().any(|named| named.name.eq_ignore_ascii_case(word));
        (!is_taken).then(|| if name == "fit" { self.best_side() } else { Pose::new(DVec3::ZERO, yaw, pitch) })
    }

    /// For each way to look, a camera whose frame the model just fills, as that is posed at `time`. Several share one
    /// distance from its middle, so that they make a steady turntable. With no field of view, the projection is
    /// parallel.
    pub fn fitted(&self, turns: &[Pose], aspect: f64, fov: Option<f64>, time: f64) -> Vec<Camera> {
        let mut snapshot = Snapshot::default();
        snapshot.take(self, time, &Pose::default().into(), limits::FRAME_SIDE);
        let bodies = Bodies { world: self, snapshot: &snapshot };
        let bodies: Vec<Body> =
            [BodyId::LEVEL].into_iter().chain(bodies.instances()).map(|id| bodies.get(id)).collect();
        let by_boxes = bodies.iter().map(|body| body.positions.len()).sum::<usize>() * turns.len() > MOST_VERTICES;
        let (middle, size) = (self.bounds().centre(), self.bounds().diagonal().max(1e3 * self.near));
        let middle = if middle.is_finite() { middle } else { DVec3::ZERO };

        // A side of the frustum must clear the point that reaches farthest along its normal.
        let (is_parallel, fov) = (fov.is_none(), fov.unwrap_or(Self::MODEL_FOV));
        let slopes = (fov.to_radians() * 0.5).tan() * DVec2::new(1.0, 1.0 / aspect) * FILLED;
        let lean = if is_parallel { DVec2::ZERO } else { slopes };
        let reach = |turn: &Pose| {
            let to_viewer = DAffine3::from_quat(turn.rotation().inverse()) * DAffine3::from_translation(-middle);
            let farthest = |side: DVec3| {
                bodies.par_iter().map(|body| farthest(body, &to_viewer, side, by_boxes)).reduce(|| f64::MIN, f64::max)
            };
            [1.0, -1.0].map(|sign| {
                DVec2::new(farthest(DVec3::new(sign, 0.0, lean.x)), farthest(DVec3::new(0.0, sign, lean.y)))
            })
        };
        let reaches = turns.iter().map(reach).reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        let [high, low] = reaches.filter(|[high, _]| high.x > f64::MIN).unwrap_or([DVec2::ZERO; 2]);
        let (off_centre, half) =
            if turns.len() == 1 { (0.5 * (high - low), 0.5 * (high + low)) } else { (DVec2::ZERO, high.max(low)) };

        let (back, projection) = match is_parallel {
            true => {
                (size, Projection::Parallel { height: (2.0 * half.y.max(half.x / aspect) / FILLED).max(1e-3 * size) })
            }
            false => ((half / slopes).max_element().max(1e3 * self.near), Projection::ByWidth),
        };
        let camera = |turn: &Pose| {
            let position = middle + turn.rotation() * off_centre.extend(back);
            Camera { fov, projection, ..Pose { position, ..*turn }.into() }
        };
        turns.iter().map(camera).collect()
    }
}

/// The greatest product of `side` with any of a body's points, in the viewer's frame.
fn farthest(body: &Body, to_viewer: &DAffine3, side: DVec3, by_box: bool) -> f64 {
    let placed = *to_viewer * *body.transform;
    let (along, offset) = (DMat3::transpose(&placed.matrix3) * side, side.dot(placed.translation));
    let bounds = body.own_bounds();
    if body.positions.is_empty() || bounds.is_empty() {
        f64::MIN
    } else if by_box {
        (bounds.min * along).max(bounds.max * along).element_sum() + offset
    } else {
        body.positions.iter().map(|position| position.dot(along)).fold(f64::MIN, f64::max) + offset
    }
}
