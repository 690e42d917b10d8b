//! Polygons as rings of points: measuring, cutting and triangulating them.
//!
//! A ring of two points is a line and a ring of one is a dot. Both can be cut like any other.

use earcut::Earcut;
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::plane::{Location, Plane, Side};
use super::tolerance;

/// The corners of a convex polygon.
pub type Ring = SmallVec<[DVec3; 4]>;

/// Each edge as its two ends.
#[inline]
pub fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> {
    ring.iter().scan(ring.last().copied(), |previous, &corner| Some((previous.replace(corner)?, corner)))
}

/// The front's normal, as long as the polygon's area.
pub fn area_vector(ring: &[DVec3]) -> DVec3 {
    ring.windows(2).skip(1).map(|edge| (edge[0] - ring[0]).cross(edge[1] - ring[0])).sum::<DVec3>() * 0.5
}

pub fn centre(ring: &[DVec3]) -> DVec3 {
    ring.iter().sum::<DVec3>() / ring.len() as f64
}

#[inline]
pub fn bounds(ring: &[DVec3]) -> Bounds {
    Bounds::around(ring.iter().copied())
}

/// The plane that fits best, or `None` if the polygon has no area.
pub fn plane(ring: &[DVec3]) -> Option<Plane> {
    Some(Plane::through(centre(ring), area_vector(ring).try_normalize()?))
}

/// The same, but a line or a dot gets some plane that holds it, and an area that is only rounding counts as none.
pub fn plane_of_any(ring: &[DVec3]) -> Option<Plane> {
    if let [last] | [_, last] = *ring {
        let along = (last - ring[0]).normalize_or(DVec3::X);
        return Some(Plane::through(last, along.any_orthonormal_vector()));
    }
    let bounds = bounds(ring);
    plane(ring).filter(|_| area_vector(ring).length() > tolerance::cut(&bounds) * bounds.diagonal())
}

/// Hands `keep` the corners of the part in front of the plane. Corners within `thickness` of it count as on it.
#[inline]
pub fn clip(ring: &[DVec3], plane: &Plane, thickness: f64, mut keep: impl FnMut(DVec3)) {
    let Some(&(mut from)) = ring.last() else { return };
    let mut from_distance = plane.distance(from);
    for (index, &to) in ring.iter().enumerate() {
        let to_distance = plane.distance(to);
        let crosses = from_distance.min(to_distance) < -thickness && from_distance.max(to_distance) > thickness;
        // A line's ring runs there and back, and would cross twice.
        if crosses && (ring.len() > 2 || index == 1) {
            keep(from + (to - from) * (from_distance / (from_distance - to_distance)));
        }
        if to_distance >= -thickness {
            keep(to);
        }
        (from, from_distance) = (to, to_distance);
    }
}

/// The part of a polygon in front of the plane, or `None` if there is none. One that lies on the plane is kept.
pub fn front_part(ring: &[DVec3], plane: &Plane, thickness: f64) -> Option<Ring> {
    match Location::of(plane.distances(ring), thickness) {
        Location::Back => None,
        Location::Front | Location::On => Some(Ring::from_slice(ring)),
        Location::Across => {
            let mut part = Ring::new();
            clip(ring, plane, thickness, |corner| part.push(corner));
            Some(part)
        }
    }
}

/// The part of a polygon in front of all the planes.
pub fn within(ring: &[DVec3], planes: impl IntoIterator<Item = Plane>, thickness: f64) -> Option<Ring> {
    planes.into_iter().try_fold(Ring::from_slice(ring), |ring, plane| front_part(&ring, &plane, thickness))
}

/// The cross-section of a box, facing as the plane does.
pub fn section(plane: &Plane, bounds: &Bounds, thickness: f64) -> Option<Ring> {
    let middle = bounds.centre() - plane.normal * plane.distance(bounds.centre());
    let u = plane.normal.any_orthonormal_vector() * bounds.diagonal();
    let v = plane.normal.cross(u);
    within(&[middle - u - v, middle + u - v, middle + u + v, middle - u + v], bounds.planes(), thickness)
}

/// Whether a point on the plane of a convex polygon is inside it or on its edge.
#[inline(always)]
pub fn holds(ring: impl DoubleEndedIterator<Item = DVec3> + Clone, normal: DVec3, point: DVec3) -> bool {
    let Some(mut from) = ring.clone().next_back() else { return false };
    // A plain loop, since `all` is not inlined here, and baking light spends its time in this.
    for to in ring {
        let is_inside = (to - from).cross(point - from).dot(normal) >= 0.0;
        if !is_inside {
            return false;
        }
        from = to;
    }
    true
}

/// The distance along a ray at which it meets a convex polygon that faces as `plane` does.
#[inline(always)]
pub fn hit(
    ring: impl DoubleEndedIterator<Item = DVec3> + Clone,
    plane: &Plane,
    origin: DVec3,
    direction: DVec3,
) -> Option<f64> {
    let distance = plane.crossing(origin, direction);
    (distance >= 0.0 && distance.is_finite() && holds(ring, plane.normal, origin + direction * distance))
        .then_some(distance)
}

/// The distance along a ray at which it meets a triangle, and the side that it meets.
#[inline]
pub fn hit_triangle([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<(f64, Side)> {
    let normal = (b - a).cross(c - a);
    let closing = -normal.dot(direction);
    let swept = (origin - a).cross(direction) / closing;
    let (towards_b, towards_c) = (swept.dot(c - a), -swept.dot(b - a));
    let distance = normal.dot(origin - a) / closing;
    let is_inside = towards_b >= 0.0 && towards_c >= 0.0 && towards_b + towards_c <= 1.0;
    (is_inside && distance >= 0.0).then_some((distance, Side::front_if(closing > 0.0)))
}

/// The point of a convex polygon that is nearest to `point`, unless it has no area.
pub fn nearest_point(ring: &[DVec3], point: DVec3) -> Option<DVec3> {
    let plane = plane(ring)?;
    let foot = point - plane.normal * plane.distance(point);
    if holds(ring.iter().copied(), plane.normal, foot) {
        return Some(foot);
    }
    let on_edge = |(a, b): (DVec3, DVec3)| a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0));
    let candidates = edges(ring).filter(|(a, b)| a != b).map(on_edge);
    candidates.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
}

/// The shares of a triangle's three corners in a point of its plane.
pub fn weights([a, b, c]: [DVec3; 3], point: DVec3) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let share = |from: DVec3, to: DVec3| (to - from).cross(point - from).dot(normal) / normal.length_squared();
    DVec3::new(share(b, c), share(c, a), share(a, b)).as_vec3()
}

/// The planes through a convex polygon's edges, at right angles to it and facing in.
pub fn edge_planes(ring: &[DVec3], normal: DVec3) -> impl Iterator<Item = Plane> {
    edges(ring).filter_map(move |(from, to)| Some(Plane::through(from, normal.cross(to - from).try_normalize()?)))
}

/// Whether the polygon is convex when seen along `normal`. Corners in a straight line are allowed.
pub fn is_convex(ring: &[DVec3], normal: DVec3) -> bool {
    let turns_left = |a: DVec3, b: DVec3, c: DVec3| {
        let (first, second) = (b - a, c - b);
        first.cross(second).dot(normal) >= -tolerance::STRAIGHT * (first.length_squared() + second.length_squared())
    };
    let n = ring.len();
    // A star turns left at every corner too, but its fan folds over.
    (0..n).all(|i| turns_left(ring[i], ring[(i + 1) % n], ring[(i + 2) % n]))
        && (2..n).all(|i| turns_left(ring[0], ring[i - 1], ring[i]))
}

/// Triangles of corner indices that cover any polygon, wound as it is.
pub fn triangulate(ring: &[DVec3]) -> Vec<[usize; 3]> {
    let fan = || (2..ring.len()).map(|i| [0, i - 1, i]).collect();
    let Some(normal) = area_vector(ring).try_normalize() else { return fan() };
    if is_convex(ring, normal) {
        return fan();
    }
    // Dropping an axis leaves the other two coordinates exact.
    let axis = normal.abs().max_position();
    let mut indices = Vec::new();
    Earcut::new().earcut(ring.iter().map(|p| [p[(axis + 1) % 3], p[(axis + 2) % 3]]), &[], &mut indices);
    let wind = |&[a, b, c]: &[usize; 3]| {
        if area_vector(&[ring[a], ring[b], ring[c]]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(wind).collect()
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn the_two_parts_make_up_the_whole_for_every_placing_of_the_corners() {
        let plane = Plane::through(DVec3::ZERO, DVec3::Y);
        for code in 0..27 {
            let height = |corner: u32| f64::from(code / 3_i32.pow(corner) % 3 - 1);
            let ring = [dvec3(0.0, height(0), 0.0), dvec3(1.0, height(1), 0.0), dvec3(0.0, height(2), 1.0)];
            let area = |plane: Plane| front_part(&ring, &plane, 1e-9).map_or(0.0, |part| area_vector(&part).length());
            let copies = if Location::of(plane.distances(&ring), 1e-9) == Location::On { 2.0 } else { 1.0 };
            assert!((area(plane) + area(plane.flipped()) - copies * area_vector(&ring).length()).abs() < 1e-12);
        }
    }

    #[test]
    fn a_cut_line_stays_a_line() {
        let plane = Plane::through(DVec3::ZERO, DVec3::X);
        let line = [-DVec3::X, DVec3::X];
        assert_eq!(front_part(&line, &plane, 0.0).unwrap()[..], [DVec3::ZERO, DVec3::X]);
        assert_eq!(front_part(&line, &plane.flipped(), 0.0).unwrap()[..], [-DVec3::X, DVec3::ZERO]);
    }

    #[test]
    fn a_concave_polygon_keeps_its_area_and_winding() {
        let ring =
            [(2.0, 1.0), (1.0, 1.0), (1.0, 2.0), (0.0, 2.0), (0.0, 0.0), (2.0, 0.0)].map(|(x, y)| dvec3(x, y, 0.0));
        let areas: Vec<f64> = triangulate(&ring).iter().map(|t| area_vector(&t.map(|i| ring[i])).z).collect();
        assert!(areas.iter().all(|&area| area > 0.0));
        assert_eq!(areas.iter().sum::<f64>(), 3.0);
    }
}
