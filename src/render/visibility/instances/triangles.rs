//! From a cluster's triangles to claims.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec2, dvec3};
use prefetch_index::prefetch_index;
use smallvec::SmallVec;

use super::claims::{Claims, Scenery};
use super::facet::Facet;
use super::small::{Corners, Group, LANES, STAMPS};
use crate::geometry::Side;
use crate::render::grid::ROWS;
use crate::render::masks::{CELL, COLUMNS, Stamp, by_cells, ones, span_bits};
use crate::render::rect::Rect;
use crate::render::scan::{Scanner, extent};
use crate::render::view::{Outline, Projector};
use crate::render::visibility::cutout::Opacity;
use crate::world::bodies::{Body, BodyId, Surface};
use crate::world::clusters::{Clusters, Triangle};

/// A triangle of fewer pixels than this is small, as far as shading goes.
const SMALL_AREA: f64 = 160.0;
/// How many fit in a line of the cache.
const TRIANGLES_A_LINE: usize = 64 / size_of::<Triangle>();

/// A body as one frame sees it.
pub struct ProjectedBody<'a> {
    pub id: BodyId,
    pub body: Body<'a>,
    pub clusters: &'a Clusters,
    pub projector: Projector<'a>,
    /// 1, or -1 if its fronts run clockwise on screen.
    pub handedness: f64,
    /// See [`Body::stretch`].
    pub stretch: f64,
}

/// A triangle that is not small, on screen.
pub struct Large {
    facet: Facet,
    is_opaque: bool,
    points: SmallVec<[DVec2; 4]>,
    pub rect: Rect,
    /// The distance ahead of its nearest corner.
    pub depth: f32,
}

#[derive(Default)]
pub struct Triangles {
    corners: Corners,
    outline: Outline,
    scanner: Scanner,
}

impl Triangles {
    /// Claims the samples of a cluster's small triangles within `window`, and adds the others to `large`.
    #[simd]
    pub fn add_cluster<S: Simd>(
        &mut self,
        simd: S,
        scenery: Scenery,
        claims: &mut Claims,
        seen: &ProjectedBody,
        part: (usize, Rect),
        large: &mut Vec<Large>,
    ) {
        let ((cluster, window), lens) = (part, seen.projector.lens);
        let (vertices, all) = (seen.clusters.vertices(cluster), seen.clusters.triangles(cluster));
        // A large mesh does not fit in the caches, so its triangles are fetched while its vertices are projected.
        (0..all.len()).step_by(TRIANGLES_A_LINE).for_each(|index| prefetch_index(all, index));
        if all.first().is_some_and(|triangle| !triangle.is_opaque()) {
            vertices.iter().for_each(|&vertex| seen.body.shape.vertices.prefetch(vertex));
        }
        self.corners.project(simd, &seen.projector, seen.body.positions, vertices);
        let mut room = [Stamp::default(); STAMPS + 1];
        for some in all.chunks(LANES) {
            let triangles: [Triangle; LANES] = std::array::from_fn(|lane| some[lane.min(some.len() - 1)]);
            let lanes_that = |test: fn(&Triangle) -> bool| {
                (0..LANES).fold(0, |bits, lane| bits | u64::from(test(&triangles[lane])) << lane)
            };
            let group = Group::new(simd, &self.corners, &triangles, lens, window);
            let fronts = (group.area * seen.handedness).simd_lt(0.0).to_bitmask();
            let backs = (group.area * seen.handedness).simd_gt(0.0).to_bitmask() & lanes_that(Triangle::is_two_sided);
            let (real, special) = ((1 << some.len()) - 1, group.clipped | lanes_that(Triangle::is_wire));
            let drawn = real & !special & group.in_window & (fronts | backs);

            for lane in ones(drawn & !group.small | real & special) {
                large.extend(self.project_large(simd, seen, &some[lane], vertices, window));
            }
            if drawn & group.small == 0 {
                continue;
            }
            let scanned = group.scan(simd, drawn & group.small, lens);
            let planes = group.planes(simd, lens);
            for lane in ones(scanned.any).map(|lane| lane % LANES) {
                let triangle = &triangles[lane];
                let facet = Facet {
                    nearness: dvec3(planes.nearness[0][lane], planes.nearness[1][lane], planes.nearness[2][lane]),
                    farthest: planes.farthest[lane] as f32,
                    slack: (f64::from(triangle.slack) * seen.stretch * planes.steepness[lane]) as f32,
                    surface: Surface {
                        body: seen.id,
                        face: triangle.face,
                        side: Side::front_if(fronts >> lane & 1 != 0),
                    },
                    basis: triangle.basis(vertices),
                    hides: true,
                    is_small: true,
                };
                let mut claimant = Claimant::new(facet, triangle.is_opaque());
                for &stamp in scanned.stamps(lane, scenery.1.tile, &mut room) {
                    claimant.claim(simd, scenery, claims, stamp);
                }
            }
        }
    }

    /// `None` if it faces away, or is outside the window.
    #[inline(always)]
    fn project_large<S: Simd>(
        &mut self,
        simd: S,
        seen: &ProjectedBody,
        triangle: &Triangle,
        vertices: &[u32],
        window: Rect,
    ) -> Option<Large> {
        let lens = seen.projector.lens;
        let basis = triangle.basis(vertices);
        let position = |corner: usize| seen.body.positions[vertices[triangle.corner(corner)] as usize];
        let ring = [position(0), position(1), position(2), position(3)];
        let count = match triangle.is_wire() {
            true => 1 + usize::from(basis.vertices[0] != basis.vertices[1]),
            false => 3 + usize::from(triangle.is_quad()),
        };
        let rect = seen.projector.project_quickly(simd, &ring[..count], &mut self.outline).intersection(window);
        let eye = &seen.projector;
        let [a, b, c, d] =
            [eye.eye_space(ring[0]), eye.eye_space(ring[1]), eye.eye_space(ring[2]), eye.eye_space(ring[3])];
        let facing = -(b - a).cross(c - a).dot(a) * seen.handedness;
        let is_front = facing > 0.0 || triangle.is_wire();
        if rect.is_empty() || !(is_front || facing < 0.0 && triangle.is_two_sided()) {
            return None;
        }
        let surface = Surface { body: seen.id, face: triangle.face, side: Side::front_if(is_front) };
        let facet = Facet::new(lens, surface, basis, [a, b, c], f64::from(triangle.slack) * seen.stretch);
        let (nearest, farthest) = (a.z.min(b.z).min(c.z.min(d.z)), a.z.max(b.z).max(c.z.max(d.z)));
        let is_small = nearest > 0.0 && facing.abs() < 2.0 * SMALL_AREA * lens.pixel().y * a.z * b.z * c.z;
        Some(Large {
            facet: Facet { farthest: farthest.recip() as f32, is_small: is_small || triangle.is_wire(), ..facet },
            is_opaque: triangle.is_opaque(),
            points: SmallVec::from_slice(&self.outline.points),
            rect,
            depth: nearest as f32,
        })
    }

    /// Claims a large triangle's samples, in the cells that are still open.
    #[simd]
    pub fn add_large<S: Simd>(&mut self, simd: S, scenery: Scenery, claims: &mut Claims, large: &Large) {
        let (grid, tile) = (scenery.0.view.lens.grid, scenery.1.tile);
        let rect = large.rect.relative_to(tile);
        let mut claimant = Claimant::new(large.facet, large.is_opaque);
        self.scanner.set(simd, &large.points, large.rect);
        for band in rect.top as usize / ROWS..(rect.bottom as usize).div_ceil(ROWS) {
            if claims.open_cells(band, rect.left, rect.right) == 0 {
                continue;
            }
            let (left, right) = self.scanner.spans(simd, grid, tile.top + (band * ROWS) as i32);
            let (left, right) = (left - tile.left, right - tile.left);
            let (1.., leftmost, rightmost) = extent(left, right) else { continue };
            let mut cells = claims.open_cells(band, leftmost, rightmost);
            while cells != 0 {
                // A block's worth at a time, from the first open cell.
                let first = cells.trailing_zeros() as usize;
                let (x, in_block) = ((first * CELL) as i32, (1 << (COLUMNS / CELL)) - 1);
                let bits = by_cells(span_bits(left - x, right - x));
                for cell in ones((cells >> first & in_block) as u32) {
                    let stamp =
                        Stamp { bits: bits[cell % 4], x: ((first + cell) * CELL) as u16, y: (band * ROWS) as u16 };
                    claimant.claim(simd, scenery, claims, stamp);
                }
                cells &= !(in_block << first);
            }
        }
    }
}

/// A facet while it makes its claims. Most of its set-up waits until it has won a sample.
struct Claimant<'a> {
    facet: Facet,
    is_opaque: bool,
    opacity: Option<Opacity<'a>>,
    /// Its index among the stored facets.
    stored: Option<u32>,
}

impl<'a> Claimant<'a> {
    #[inline(always)]
    fn new(facet: Facet, is_opaque: bool) -> Self {
        Self { facet, is_opaque, opacity: None, stored: None }
    }

    #[inline(always)]
    fn claim<S: Simd>(&mut self, simd: S, scenery: Scenery<'a>, claims: &mut Claims, mut stamp: Stamp) {
        let (frame, draws) = scenery;
        if !frame.sees(|| self.facet.basis) {
            return;
        }
        stamp.bits = claims.contest(simd, scenery, &self.facet, stamp);
        if stamp.bits != 0 && !self.is_opaque {
            let opacity = match &mut self.opacity {
                Some(known) => known,
                unknown => unknown.insert(Opacity::of(frame, self.facet.surface.body, self.facet.basis)),
            };
            self.facet.hides = opacity.hides;
            if let Some(cutout) = &opacity.cutout {
                stamp.bits = cutout.solid(simd, draws.tile, stamp);
            }
        }
        if stamp.bits != 0 {
            let stored = *self.stored.get_or_insert_with(|| {
                claims.facets.push(self.facet);
                claims.facets.len() as u32 - 1
            });
            claims.award(simd, scenery, stored, self.facet.hides && frame.settings.trim, stamp);
        }
    }
}
