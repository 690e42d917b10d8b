//! The map: the level from above, with the part of each sector that its window lets the eye see.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};

use super::canvas::{Canvas, distinct};
use crate::geometry::{Bounds, Plane, polygon};
use crate::render::frame::Frame;
use crate::render::rect::Rect;

/// The map's side, as a share of the frame's shorter one.
const SHARE: f64 = 0.62;
/// It shows at most this many metres from side to side, around the eye.
const EXTENT: f64 = 80.0;

pub const WALL: u32 = 0xd0_d6e0;

pub fn draw(canvas: &mut Canvas, frame: &Frame) {
    let side = (SHARE * canvas.width.min(canvas.height()) as f64).ceil() as usize;
    let mut pixels = vec![0x10_1318; side * side];
    let mut map = Canvas { pixels: &mut pixels, width: side };

    let (level, eye) = (&frame.world.level, frame.view.eye);
    let whole = frame.world.bounds().union(Bounds::around([eye]));
    let extent = 1.06 * whole.size().xz().max_element().max(f64::MIN_POSITIVE);
    let (centre, extent) =
        if extent > EXTENT && frame.sectors.is_some() { (eye, EXTENT) } else { (whole.centre(), extent) };
    let flat = |ring: &[DVec3]| {
        ring.iter().map(|point| ((point - centre).xz() / extent + 0.5) * side as f64).collect::<Vec<DVec2>>()
    };
    let reach = dvec3(extent * 0.5, whole.size().y, extent * 0.5);
    let (mut floors, mut walls) = (Vec::new(), Vec::new());
    level.faces.index().near(&Bounds { min: centre - reach, max: centre + reach }, |face| {
        let (bounds, up) = (level.faces.bounds(face), level.faces[face].plane.normal.y);
        if up > 0.7 {
            floors.push(face);
        } else if up.abs() < 0.3 && (bounds.min.y..=bounds.max.y).contains(&eye.y.min(whole.max.y)) {
            walls.push(face);
        }
    });
    floors.iter().for_each(|&face| map.fill(&flat(&level.faces.ring(face)), 0x2c_323c, 256));

    let mut light = |face: usize, within: &[Plane], colour| {
        if level.faces[face].plane.normal.y > 0.7
            && let Some(seen) = polygon::within(&level.faces.ring(face), within.iter().copied(), 0.0)
        {
            map.fill(&flat(&seen), colour, 190);
        }
    };
    match frame.sectors {
        None => floors.iter().for_each(|&face| light(face, &wedge(frame, frame.view.frame), distinct(0))),
        Some(sectors) => {
            for (index, window) in frame.windows.rooms() {
                let room = &sectors.rooms[index];
                let within: Vec<Plane> =
                    wedge(frame, window).into_iter().chain(room.bounds.padded(sectors.reach).planes()).collect();
                let faces = room.units.iter().flat_map(|&unit| sectors.faces_of(unit as usize, &level.groups));
                faces.for_each(|face| light(face, &within, distinct(index)));
            }
        }
    }
    walls.iter().for_each(|&face| map.outline(&flat(&level.faces.ring(face)), WALL));
    let spot = flat(&[eye])[0];
    map.shade((spot - 2.0).to_array().map(|at| at as usize), [5, 5], 0xff_ffff, 256);
    canvas.paste([canvas.width - side, canvas.height() - side], &pixels, side);
}

/// The upright planes through the eye at a window's left and right, facing in.
fn wedge(frame: &Frame, window: Rect) -> [Plane; 2] {
    let (view, to_world) = (&frame.view, frame.view.to_eye.inverse());
    let middle = f64::from(window.top + window.bottom) * 0.5;
    let along = |x: i32| to_world * (DVec2::new(x.into(), middle) - view.lens.centre).extend(1.0);
    [along(window.left).cross(DVec3::Y), DVec3::Y.cross(along(window.right))]
        .map(|normal| Plane::through(view.eye, normal.normalize_or_zero()))
}
