//! Where a level's objects and warps stand, and how the objects move.

use glam::{DAffine3, DQuat, DVec3};

use super::Level;
use super::format::{self, Number, Point3, plain};
use crate::error::{Error, Result, bail};
use crate::geometry::Bounds;
use crate::limits;
use crate::scene::{Door, Keys, Motion, Pose, Transform, Warp};

/// Metres from which a door starts to open.
const REACH: f64 = 3.0;

impl Level<'_> {
    pub(super) fn add_warps(&mut self) -> Result<()> {
        for entry in &self.file.warp {
            let format::Warp { size, from, to } = entry.get_ref();
            let ends = [from, to].map(|end| transform(Some(end.at), end.turn, end.scale));
            if size.get().min_element() <= 0.0 || ends.iter().any(|end| end.scale.x <= 0.0) {
                return self.fault(entry, "a warp's `size` and the `scale` of each end are positive");
            }
            self.scene.warps.extend(Warp::pair(size.get(), ends));
            self.at(entry, limits::check(self.scene.warps.len(), limits::WARPS, "warps"))?;
        }
        Ok(())
    }
}

fn rotation([yaw, pitch, roll]: [f64; 3]) -> DQuat {
    Pose { position: DVec3::ZERO, yaw, pitch, roll }.rotation()
}

/// Reads `[x, y, z]`, with up to three angles after it.
fn placing(numbers: &[f64], base: &Transform) -> Option<Transform> {
    let (position, angles) = numbers.split_first_chunk().filter(|(_, angles)| angles.len() <= 3)?;
    let turn = rotation(std::array::from_fn(|angle| angles.get(angle).copied().unwrap_or(0.0)));
    Some(Transform { position: DVec3::from_array(*position), rotation: turn * base.rotation, ..*base })
}

fn transform(at: Option<Point3>, turn: Option<Point3>, scale: Option<Number>) -> Transform {
    Transform {
        position: at.map_or(DVec3::ZERO, |at| at.get()),
        rotation: turn.map_or(DQuat::IDENTITY, |turn| rotation(turn.0)),
        scale: DVec3::splat(scale.map_or(1.0, |scale| scale.0)),
    }
}

fn base(written: &format::Object) -> Transform {
    transform(written.at, written.turn, written.scale)
}

pub fn placings(written: &format::Object) -> Result<Vec<Transform>> {
    let base = base(written);
    if base.scale == DVec3::ZERO {
        bail!("a `scale` of 0 leaves nothing");
    }
    let Some(copies) = &written.copies else { return Ok(vec![base]) };
    let copies = copies.iter().map(|copy| placing(&plain(copy), &base)).chain(written.at.map(|_| Some(base)));
    let copies = copies.collect::<Option<Vec<_>>>().filter(|copies| !copies.is_empty());
    copies.ok_or_else(|| Error::new("each of the `copies` is [x, y, z], perhaps followed by yaw, pitch and roll"))
}

/// For the copy of an object that rests at `place`. `bounds` are its mesh's.
pub fn motion(written: &format::Object, bounds: &Bounds, place: &DAffine3) -> Result<Motion> {
    match (written.spin.is_some() || written.path.is_some(), &written.door, written.facing) {
        (false, None, false) => Ok(Motion::Fixed),
        (true, None, false) => keys(written),
        (false, Some(written), false) => door(written, bounds, place),
        (false, None, true) => Ok(Motion::Billboard),
        _ => bail!("an object has only one of `door`, `facing`, and `spin` or `path`: give the other to a `parent`"),
    }
}

fn door(written: &format::Door, bounds: &Bounds, place: &DAffine3) -> Result<Motion> {
    let slide = written.slide.map_or(DVec3::ZERO, |slide| slide.get());
    let swing = DVec3::Y * written.swing.map_or(0.0, |swing| swing.0.to_radians());
    let (reach, period) = (written.reach.map_or(REACH, |reach| reach.0), written.period.map_or(0.0, |period| period.0));
    if slide == DVec3::ZERO && swing == DVec3::ZERO || reach <= 0.0 || period < 0.0 {
        bail!("a `door` has a `slide` or a `swing`, and its `reach` and `period` are positive");
    }
    let shut = if bounds.is_empty() { Bounds::around([DVec3::ZERO]) } else { *bounds };
    // Whoever rides on a lift is near it all the way.
    let ridden = Bounds { min: shut.min + slide, max: shut.max + slide }.union(shut);
    let doorway = if period > 0.0 { Door::over(ridden.transformed(place)) } else { shut.transformed(place) };
    Ok(Door { slide, swing, doorway, reach, period }.into())
}

fn keys(written: &format::Object) -> Result<Motion> {
    let mut keys =
        Keys { spin: written.spin.map_or(DVec3::ZERO, |spin| spin.get().map(f64::to_radians)), ..Keys::default() };
    for key in written.path.iter().flatten() {
        match key.split_first().and_then(|(&Number(time), rest)| Some((time, placing(&plain(rest), &base(written))?))) {
            Some((time, place)) if time >= keys.period => {
                keys.period = time;
                keys.position.push((time, place.position));
                keys.rotation.push((time, place.rotation));
            }
            _ => bail!(
                "each key of a `path` is [time, x, y, z], perhaps followed by yaw, pitch and roll, in order of time"
            ),
        }
    }
    Ok(keys.into())
}
