//! Picks a node's plane: a few candidates, each scored on a sample of the pieces.

use glam::DVec3;
use smallvec::SmallVec;

use super::splitter::{Piece, Purpose, Rules, Splitter};
use crate::geometry::{Bounds, Location, Plane, polygon, tolerance};

/// How many of the largest faces are tried.
const FACES_TRIED: usize = 5;
/// With fewer pieces than this, only their own planes are tried.
const HALVING_PIECES: usize = 16;
/// From this many pieces on, peeling a stack of like walls one by one would be slow.
const STACK: usize = 256;
/// How much a wall that spans the whole node is favoured. Taking it early saves it from being cut.
const SPAN_BONUS: f64 = 0.6;

pub fn choose(rules: &Rules, pieces: &[Piece], bounds: &Bounds) -> Splitter {
    if let [only] = pieces {
        return rules.along(only);
    }
    let size = (24 + pieces.len() / 16).min(400);
    let sample: SmallVec<[&Piece; 64]> = pieces.iter().step_by(pieces.len().div_ceil(size)).collect();
    let sides = bounds.size();
    let widest_section = (sides * DVec3::new(sides.y, sides.z, sides.x)).max_element().max(f64::MIN_POSITIVE);

    let mut best: Option<(f64, Splitter, Option<&Piece>)> = None;
    let mut offer = |splitter: Splitter, piece, bonus: f64| {
        let cost = cost(rules, &sample, &splitter) - bonus;
        if best.is_none_or(|(least, ..)| cost < least) {
            best = Some((cost, splitter, piece));
        }
    };
    let mut walls = largest(pieces);
    if pieces.len() >= STACK {
        walls.extend(middle_of_stack(rules, &sample, walls[0].1));
    }
    for (area, piece) in walls {
        offer(rules.along(piece), Some(piece), SPAN_BONUS * (area / widest_section).min(1.0));
    }
    if pieces.len() >= HALVING_PIECES {
        halving_planes(rules, &sample, sides).for_each(|plane| offer(Splitter::free(plane), None, 0.0));
    }
    match best {
        Some((_, _, Some(piece))) => steadiest(rules, pieces, piece),
        Some((_, splitter, None)) => splitter,
        None => largest_face(rules, pieces),
    }
}

pub fn largest_face(rules: &Rules, pieces: &[Piece]) -> Splitter {
    steadiest(rules, pieces, largest(pieces)[0].1)
}

/// The work left after a split, as a share of the work before. A subtree costs a little more than its size, so both
/// cuts and imbalance count.
fn cost(rules: &Rules, sample: &[&Piece], splitter: &Splitter) -> f64 {
    let (mut front, mut back) = (0_u32, 0_u32);
    for piece in sample {
        let side = rules.locate(piece, splitter);
        front += u32::from(matches!(side, Location::Front | Location::Across));
        back += u32::from(matches!(side, Location::Back | Location::Across));
    }
    let work = |count: u32| {
        let share = f64::from(count) / sample.len() as f64;
        share * share.sqrt().sqrt()
    };
    work(front) + work(back)
}

/// The largest pieces with their areas, largest first.
fn largest(pieces: &[Piece]) -> SmallVec<[(f64, &Piece); FACES_TRIED + 1]> {
    let mut top: SmallVec<[(f64, &Piece); FACES_TRIED + 1]> = SmallVec::new();
    for piece in pieces {
        let area = polygon::area_vector(&piece.ring).length();
        if top.len() < FACES_TRIED || area > top[FACES_TRIED - 1].0 {
            top.insert(top.partition_point(|&(other, _)| other >= area), (area, piece));
            top.truncate(FACES_TRIED);
        }
    }
    top
}

/// If most of the sample is parallel to `top`: the middle one of those pieces, with its area.
fn middle_of_stack<'a>(rules: &Rules, sample: &[&'a Piece], top: &Piece) -> Option<(f64, &'a Piece)> {
    let normal = |piece: &Piece| rules.face(piece).plane.normal;
    let mut stack: Vec<&Piece> =
        sample.iter().copied().filter(|piece| tolerance::parallel(normal(piece), normal(top))).collect();
    stack.sort_unstable_by(|a, b| normal(top).dot(a.ring[0]).total_cmp(&normal(top).dot(b.ring[0])));
    let middle = stack.get(stack.len() / 2).filter(|_| 2 * stack.len() > sample.len())?;
    Some((polygon::area_vector(&middle.ring).length(), middle))
}

/// Planes near the middle of the sample. They pass through corners, where walls end and so are not cut.
fn halving_planes(rules: &Rules, sample: &[&Piece], sides: DVec3) -> impl Iterator<Item = Plane> {
    let mut planes: SmallVec<[Plane; 16]> = SmallVec::new();
    let many = sample.len() > 26;
    for axis in (0..3).filter(|&axis| sides[axis] > 0.1 * sides.max_element() || many) {
        let low = |piece: &Piece| piece.ring.iter().map(|corner| corner[axis]).fold(f64::INFINITY, f64::min);
        let mut starts: SmallVec<[f64; 64]> = sample.iter().map(|piece| low(piece)).collect();
        starts.sort_unstable_by(f64::total_cmp);
        let ranks: &[usize] = if many { &[4, 5, 6] } else { &[5] };
        planes.extend(
            ranks.iter().map(|rank| Plane { normal: DVec3::AXES[axis], offset: starts[starts.len() * rank / 10] }),
        );
    }
    // No axis divides a fan of long triangles, but a plane through one's edge does.
    let piece = sample[sample.len() / 2];
    planes.extend(polygon::edge_planes(&piece.ring, rules.face(piece).plane.normal).take(3));
    planes.into_iter()
}

/// The plane of the largest face in which `piece` lies. A small decal's own plane would miss the ends of its wall.
fn steadiest(rules: &Rules, pieces: &[Piece], piece: &Piece) -> Splitter {
    let own = rules.face(piece);
    let (mut best, mut area) = (piece, own.area);
    for other in pieces.iter().filter(|_| rules.purpose == Purpose::Ordering) {
        let face = rules.face(other);
        if face.area > area && own.lies_in(face.plane.normal, face.plane.distances(&piece.ring), face.slack) {
            (best, area) = (other, face.area);
        }
    }
    rules.along(best)
}
