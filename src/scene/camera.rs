//! Where the viewer stands and looks.

use std::str::FromStr;

use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::ids::ObjectId;
use crate::error::{Error, Result, bail};
use crate::limits::check_number;

/// A place and a direction. Angles are degrees, and all zero looks along -Z.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pose {
    /// The eye, in metres.
    pub position: DVec3,
    /// Positive turns left.
    pub yaw: f64,
    /// Positive looks up.
    pub pitch: f64,
    /// Positive leans the head to the left.
    pub roll: f64,
}

impl Pose {
    /// An upright pose.
    pub fn new(position: DVec3, yaw: f64, pitch: f64) -> Self {
        Self { position, yaw, pitch, roll: 0.0 }
    }

    /// An upright pose that faces `target`.
    pub fn looking_at(position: DVec3, target: DVec3) -> Self {
        let to = target - position;
        Self::new(position, f64::atan2(-to.x, -to.z).to_degrees(), to.y.atan2(to.x.hypot(to.z)).to_degrees())
    }

    /// The pose of a frame whose -Z axis is the gaze.
    pub fn from_transform(transform: &DAffine3) -> Self {
        let back = transform.matrix3.z_axis.normalize_or(DVec3::Z);
        let right = transform.matrix3.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&glam::DMat3::from_cols(right, back.cross(right), back));
        let (yaw, pitch, roll) = rotation.normalize().to_euler(EulerRot::YXZ);
        Self {
            position: transform.translation,
            yaw: yaw.to_degrees(),
            pitch: pitch.to_degrees(),
            roll: roll.to_degrees(),
        }
    }

    /// Turns the viewer's axes (X right, Y up, -Z ahead) into the world's.
    pub fn rotation(&self) -> DQuat {
        DQuat::from_euler(EulerRot::YXZ, self.yaw.to_radians(), self.pitch.to_radians(), self.roll.to_radians())
    }

    /// The same pose, carried somewhere else.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if *transform == DAffine3::IDENTITY { *self } else { Self::from_transform(&(*transform * self.to_affine())) }
    }

    /// From the viewer's frame to the world's.
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation(), self.position)
    }

    pub(crate) fn from_slice(numbers: &[f64]) -> Result<Self> {
        match *numbers {
            [x, y, z, yaw, pitch] => Ok(Self::from_numbers([x, y, z, yaw, pitch, 0.0])),
            [x, y, z, yaw, pitch, roll] => Ok(Self::from_numbers([x, y, z, yaw, pitch, roll])),
            _ => bail!("a pose is x,y,z,yaw,pitch[,roll]"),
        }
    }

    fn numbers(&self) -> [f64; 6] {
        [self.position.x, self.position.y, self.position.z, self.yaw, self.pitch, self.roll]
    }

    fn from_numbers([x, y, z, yaw, pitch, roll]: [f64; 6]) -> Self {
        Self { position: DVec3::new(x, y, z), yaw, pitch, roll }
    }
}

impl FromStr for Pose {
    type Err = Error;

    /// Reads `x,y,z,yaw,pitch[,roll]`.
    fn from_str(text: &str) -> Result<Self> {
        let number = |word: &str| word.trim().parse().map_err(|_| Error::new(format!("{word:?} is not a number")));
        Self::from_slice(&text.split(',').map(|word| check_number(number(word)?)).collect::<Result<Vec<_>>>()?)
    }
}

impl std::fmt::Display for Pose {
    /// Writes what [`from_str`](Self::from_str) reads.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.numbers().map(|number| number.to_string()).join(","))
    }
}

/// A pose and a lens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub pose: Pose,
    /// The field of view, in degrees. It is horizontal, unless the projection says otherwise.
    pub fov: f64,
    /// Slides the picture to the right by this share of its width. A stereo pair converges by it.
    pub shift: f64,
    /// How the world is laid on the frame.
    pub projection: Projection,
    /// An ambient light of its own, from 0 to 1, as REND386's cameras have. The first light makes up the difference.
    /// Only [`Ramp`](super::Shading::Ramp) shading takes notice.
    pub ambient: Option<f32>,
}

/// How the world is laid on the frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Projection {
    /// In perspective, with the field of view across the frame's width.
    #[default]
    ByWidth,
    /// In perspective, with the field of view over its height.
    ByHeight,
    /// Without perspective.
    Parallel {
        /// Metres from the top of the frame to its bottom.
        height: f64,
    },
}

/// A parallel projection is a perspective from this many times the frame's longer side away. In the largest frame,
/// something as deep as it is wide is then off by a twenty-fifth of a pixel.
const PARALLEL_DISTANCE: f64 = 1e5;

impl From<Pose> for Camera {
    fn from(pose: Pose) -> Self {
        Self { pose, fov: 90.0, shift: 0.0, projection: Projection::ByWidth, ambient: None }
    }
}

impl Camera {
    /// The fields of view that can be rendered, in degrees.
    pub const FOV: std::ops::RangeInclusive<f64> = 0.1..=179.0;

    /// The same picture from a camera with a horizontal field of view, for a frame of this size. Also returns how far
    /// that one stands back, which is how much of its view is left out.
    pub(crate) fn by_width(&self, [width, height]: [usize; 2]) -> (Self, f64) {
        let aspect = width as f64 / height as f64;
        let (slope, back) = match self.projection {
            Projection::ByWidth => return (*self, 0.0),
            Projection::ByHeight => ((self.fov.to_radians() * 0.5).tan() * aspect, 0.0),
            Projection::Parallel { height } => {
                let back = PARALLEL_DISTANCE * height * aspect.max(1.0);
                (0.5 * height * aspect / back, back)
            }
        };
        let pose = Pose { position: self.pose.position + self.pose.rotation() * DVec3::Z * back, ..self.pose };
        (Self { pose, fov: 2.0 * slope.atan().to_degrees(), projection: Projection::ByWidth, ..*self }, back)
    }

    /// The distance to the picture plane, in pixels of a frame this long in the direction of its field of view.
    pub fn focal_length(&self, width: usize) -> f64 {
        width as f64 * 0.5 / (self.fov.to_radians() * 0.5).tan()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !Self::FOV.contains(&self.fov) {
            bail!(
                "the field of view must be from {} to {} degrees, not {}",
                Self::FOV.start(),
                Self::FOV.end(),
                self.fov
            );
        }
        if let Projection::Parallel { height } = self.projection
            && check_number(height)? <= 0.0
        {
            bail!("a parallel projection must be some height, not {height}");
        }
        self.pose.numbers().into_iter().chain([self.shift]).try_for_each(|number| check_number(number).map(drop))
    }
}

/// A viewpoint that a level offers.
#[derive(Debug, Clone, PartialEq)]
pub struct NamedCamera {
    /// Shown in the overlay.
    pub name: String,
    /// The view, relative to the parent if there is one.
    pub camera: Camera,
    /// An object that it rides on.
    pub parent: Option<ObjectId>,
}

impl NamedCamera {
    /// A viewpoint that stands still.
    pub fn new(name: impl Into<String>, camera: impl Into<Camera>) -> Self {
        Self { name: name.into(), camera: camera.into(), parent: None }
    }
}

/// Frames to render: a time in seconds and a pose for each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CameraPath {
    /// In the order of rendering.
    pub frames: Vec<(f64, Pose)>,
}

impl CameraPath {
    /// Frames a second, where a path gives no times.
    pub const RATE: f64 = 30.0;

    /// A smooth flight through timed stops, sampled at [`RATE`](Self::RATE). The times must not fall. Two stops at one
    /// time make a cut, and so do the two frames that they give.
    pub fn through(stops: &[(f64, Pose)]) -> Self {
        let mut frames: Vec<(f64, Pose)> = Vec::new();
        for (index, leg) in stops.chunk_by(|a, b| a.0 < b.0).enumerate() {
            let (start, end) = (leg[0].0, leg[leg.len() - 1].0);
            if index > 0 {
                frames.retain(|&(time, _)| time < start - 1e-9);
                frames.extend(stops.iter().find(|&&(time, _)| time == start));
            }
            let times = (0..=((end - start) * Self::RATE) as usize).map(|frame| start + frame as f64 / Self::RATE);
            frames.extend(times.map(|time| (time, interpolate(leg, time))));
        }
        Self { frames }
    }

    /// At most so many of its frames, spread evenly.
    pub fn spread(&self, count: usize) -> impl Iterator<Item = (f64, Pose)> {
        let count = count.min(self.frames.len());
        (0..count).map(move |frame| self.frames[(frame as u64 * self.frames.len() as u64 / count as u64) as usize])
    }

    /// From its first frame's time to its last's.
    pub fn times(&self) -> std::ops::Range<f64> {
        let time = |frame: Option<&(f64, Pose)>| frame.map_or(0.0, |&(time, _)| time);
        time(self.frames.first())..time(self.frames.last())
    }

    /// The pose between frames. The times must not fall.
    pub fn pose_at(&self, time: f64) -> Pose {
        interpolate(&self.frames, time)
    }
}

/// A cubic through the stops, with each slope taken from the stop's two neighbours.
fn interpolate(stops: &[(f64, Pose)], time: f64) -> Pose {
    let next = stops.partition_point(|&(at, _)| at <= time);
    if next == 0 || next == stops.len() {
        return stops.get(next.saturating_sub(1)).map_or_else(Pose::default, |stop| stop.1);
    }
    // What lies across a cut is no neighbour.
    let (from, to) = (stops[next - 1], stops[next]);
    let before = stops[..next - 1].last().filter(|stop| stop.0 < from.0).unwrap_or(&from);
    let after = stops.get(next + 1).filter(|stop| stop.0 > to.0).unwrap_or(&to);
    let around = [*before, from, to, *after];
    let [t0, t1, t2, t3] = around.map(|(at, _)| at);
    let s = (time - t1) / (t2 - t1);
    Pose::from_numbers(std::array::from_fn(|part| {
        let mut values = around.map(|(_, pose)| pose.numbers()[part]);
        if part >= 3 {
            // Angles take the short way round.
            for i in 1..4 {
                values[i] -= ((values[i] - values[i - 1]) / 360.0).round() * 360.0;
            }
        }
        let [p0, p1, p2, p3] = values;
        let (leave, arrive) = ((p2 - p0) * (t2 - t1) / (t2 - t0), (p3 - p1) * (t2 - t1) / (t3 - t1));
        p1 + s * (leave + s * (3.0 * (p2 - p1) - 2.0 * leave - arrive + s * (2.0 * (p1 - p2) + leave + arrive)))
    }))
}
