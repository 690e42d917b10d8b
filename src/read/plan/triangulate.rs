//! Triangulates a plan so that no triangle crosses a line.

use std::collections::HashMap;

use glam::DVec2;
use rayon::prelude::*;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::{Edge, Plan};
use crate::error::{Error, Result};
use crate::geometry::{Bounds, BoxIndex};
use crate::limits;

/// Points are rounded to this grid, in metres, so that those meant to be one are one.
const GRID: f64 = 1.0 / (1 << 20) as f64;
/// A corner this near a line, in metres, is on it. People type coordinates to the millimetre.
const TOUCHING: f64 = 1e-3;

impl Plan {
    /// Sides may cross, overlap or have no length.
    pub fn new(sides: &[[DVec2; 2]]) -> Result<Self> {
        let boxes: Vec<Bounds> =
            sides.iter().map(|side| Bounds::around(side.map(|end| end.extend(0.0))).padded(TOUCHING)).collect();
        let index = BoxIndex::new(&boxes);
        let stops = |side: usize| {
            let mut near = Vec::new();
            index.near(&boxes[side], |other| near.push(sides[other]));
            limits::check(near.len(), limits::LINES_NEARBY, "lines around one line").map(|()| stops(sides[side], &near))
        };
        let (mut numbers, mut points, mut runs) = (HashMap::new(), Vec::new(), Vec::new());
        for first in (0..sides.len()).step_by(4096) {
            for stops in
                (first..sides.len().min(first + 4096)).into_par_iter().map(stops).collect::<Result<Vec<_>>>()?
            {
                let mut number = |point: DVec2| {
                    *numbers.entry((point / GRID).round().as_i64vec2()).or_insert_with_key(|on_grid| {
                        points.push(on_grid.as_dvec2() * GRID);
                        points.len() - 1
                    })
                };
                runs.push(stops.into_iter().map(&mut number).collect::<Vec<_>>());
            }
            limits::check(points.len(), limits::PLAN_POINTS, "corners and crossings in a floor plan")?;
        }

        let vertices = points.iter().map(|point| Point2::new(point.x, point.y)).collect();
        let mut mesh =
            ConstrainedDelaunayTriangulation::<Point2<f64>>::bulk_load_cdt(vertices, Vec::new()).map_err(Error::new)?;
        let mut along = HashMap::new();
        for (side, run) in runs.iter().enumerate() {
            for pair in run.windows(2).filter(|pair| pair[0] != pair[1]) {
                for edge in mesh
                    .try_add_constraint(FixedVertexHandle::from_index(pair[0]), FixedVertexHandle::from_index(pair[1]))
                {
                    along.entry(mesh.directed_edge(edge).vertices().map(|vertex| vertex.index())).or_insert(side);
                }
            }
        }
        let triangles = mesh.inner_faces().map(|face| {
            face.adjacent_edges().map(|edge| {
                let [from, to] = edge.vertices().map(|vertex| vertex.index());
                // Face 0 is the outside.
                let beyond = edge.rev().face().index().checked_sub(1);
                Edge {
                    from,
                    to,
                    beyond,
                    side: along.get(&[from, to]).copied(),
                    opposite: along.get(&[to, from]).copied(),
                }
            })
        });
        Ok(Self { triangles: triangles.collect(), points })
    }
}

/// A side's ends, and in order between them each place where another touches or crosses it.
fn stops([from, to]: [DVec2; 2], others: &[[DVec2; 2]]) -> Vec<DVec2> {
    let (direction, length) = (to - from).normalize_and_length();
    let (along, off) = (|point: DVec2| (point - from).dot(direction), |point: DVec2| direction.perp_dot(point - from));
    let mut stops = Vec::new();
    for &[a, b] in others {
        stops.extend([a, b].into_iter().filter(|&end| off(end).abs() < TOUCHING));
        let clear_of = |end: DVec2| (b - a).normalize_or_zero().perp_dot(end - a).abs() >= TOUCHING;
        if off(a).min(off(b)) <= -TOUCHING && off(a).max(off(b)) >= TOUCHING && clear_of(from) && clear_of(to) {
            stops.push(a.lerp(b, off(a) / (off(a) - off(b))));
        }
    }
    stops.retain(|&stop| along(stop) > TOUCHING && along(stop) < length - TOUCHING);
    stops.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
    [from].into_iter().chain(stops).chain([to]).collect()
}
