//! Builds a tree: choose a plane, divide the pieces by it, and do the same on either side.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec3;

use super::choose::{choose, largest_face};
use super::splitter::{Piece, Purpose, Rules, Splitter};
use super::tree::{BspTree, EMPTY, Fragment, Node};
use crate::geometry::{Bounds, CompactBox, Location, Partition, Plane, Side, partition, polygon, tolerance};
use crate::world::layer::Layer;
use crate::world::level::faces::Faces;

/// Fewer pieces than this are not worth another thread.
const PARALLEL_PIECES: usize = 1024;
/// A tree is given up once it has made this many cuts, and so many more for each face. Clusters then do better.
const CUTS: usize = 50_000;
const CUTS_A_FACE: usize = 3;
/// It is also given up past this depth, or if its pieces go further down than the second on average.
const DEEPEST: usize = 400;
const MEAN_DEPTH: usize = 40;

struct Builder<'a> {
    rules: Rules<'a>,
    origin: DVec3,
    most_cuts: usize,
    cuts: AtomicUsize,
    steps: AtomicUsize,
    advance: &'a (dyn Fn(f64) + Sync),
}

impl BspTree {
    /// `None` if the faces cross or nest so much that a tree is not worth having.
    pub fn build(
        faces: &Faces,
        chosen: impl Iterator<Item = usize>,
        purpose: Purpose,
        advance: &(dyn Fn(f64) + Sync),
    ) -> Option<Self> {
        let pieces: Vec<Piece> = chosen.map(|face| Piece { ring: faces.ring(face), of: face as u32 }).collect();
        if pieces.is_empty() {
            return Some(Self::default());
        }
        let builder = Builder {
            rules: Rules { faces, thickness: tolerance::cut(&faces.whole()), purpose },
            origin: faces.whole().centre(),
            most_cuts: CUTS + CUTS_A_FACE * pieces.len(),
            cuts: AtomicUsize::new(0),
            steps: AtomicUsize::new(0),
            advance,
        };
        let has_wires = pieces.iter().any(|piece| piece.ring.len() < 3);
        let lengths: f64 = pieces.iter().map(|piece| polygon::bounds(&piece.ring).size().length()).sum();
        let span = lengths / pieces.len() as f64 / faces.whole().size().length();
        let mut tree = Self { origin: builder.origin, has_wires, span, ..Self::default() };
        builder.grow(&mut tree, pieces, 0, 1.0)?;
        Some(tree)
    }

    /// Appends a subtree that another thread built, and returns its root.
    fn graft(&mut self, branch: Self) -> u32 {
        let root = if branch.nodes.is_empty() { EMPTY } else { self.nodes.len() as u32 };
        let (fragments, corners) = (self.fragments.len() as u32, self.corners.len() as u32);
        self.nodes.extend(branch.nodes.into_iter().map(|node| Node {
            children: node.children.map(|child| child.saturating_add(root)),
            runs: node.runs.map(|run| run + fragments),
            first_corner: node.first_corner + corners,
            ..node
        }));
        self.fragments
            .extend(branch.fragments.into_iter().map(|part| Fragment { first: part.first + corners, ..part }));
        self.corners.extend(branch.corners);
        self.pieces += branch.pieces;
        root
    }
}

impl Builder<'_> {
    /// Adds the subtree of these pieces, and returns its root. `share` is its part of the whole work.
    fn grow(&self, tree: &mut BspTree, pieces: Vec<Piece>, depth: usize, share: f64) -> Option<u32> {
        if pieces.is_empty() {
            return Some(EMPTY);
        }
        let size = pieces.len();
        let bounds = Bounds::around(pieces.iter().flat_map(|piece| piece.ring.iter().copied()));
        let splitter = self.splitter(&pieces, &bounds);
        let Partition { sides: [front, back], on, cuts } =
            partition(pieces, &splitter.plane, self.rules.thickness, |piece| self.rules.locate(piece, &splitter));
        if depth > DEEPEST || !self.can_afford(size, cuts) {
            return None;
        }
        let node = tree.nodes.len();
        self.add_node(tree, splitter.plane, bounds, on, size);

        tree.nodes[node].children = if size < PARALLEL_PIECES {
            let children = [self.grow(tree, front, depth + 1, 0.0)?, self.grow(tree, back, depth + 1, 0.0)?];
            if share > 0.0 {
                (self.advance)(share);
            }
            children
        } else {
            let in_front = share * front.len() as f64 / (front.len() + back.len()).max(1) as f64;
            let mut branch = BspTree::default();
            let (front, back) = rayon::join(
                || self.grow(tree, front, depth + 1, in_front),
                || self.grow(&mut branch, back, depth + 1, share - in_front),
            );
            [front?, back.map(|_| tree.graft(branch))?]
        };
        Some(node as u32)
    }

    /// The best plane that makes progress. A face's own always takes at least that face, so the building ends.
    fn splitter(&self, pieces: &[Piece], bounds: &Bounds) -> Splitter {
        let best = choose(&self.rules, pieces, bounds);
        let has = |wanted| pieces.iter().any(|piece| self.rules.locate(piece, &best) == wanted);
        let makes_progress = best.face.is_some() || has(Location::Front) && has(Location::Back);
        if makes_progress { best } else { largest_face(&self.rules, pieces) }
    }

    fn can_afford(&self, steps: usize, cuts: usize) -> bool {
        // Small nodes are the many, and they cost little: leave the shared counters alone.
        let is_cheap = cuts == 0 && steps < MEAN_DEPTH;
        is_cheap
            || self.cuts.fetch_add(cuts, Relaxed) <= self.most_cuts
                && self.steps.fetch_add(steps, Relaxed) <= self.most_cuts * MEAN_DEPTH
    }

    fn add_node(&self, tree: &mut BspTree, plane: Plane, bounds: Bounds, on: Vec<Piece>, size: usize) {
        let first_corner = tree.corners.len() as u32;
        let mut runs = [tree.fragments.len() as u32; 3];
        for eye_side in Side::BOTH {
            let (start, mut first) = (tree.fragments.len(), first_corner);
            for piece in &on {
                let face = self.rules.face(piece);
                // A line has no back: it faces both ways.
                let side = Side::front_if(face.is_wire || face.plane.normal.dot(plane.towards(eye_side).normal) > 0.0);
                if side == Side::Front || face.two_sided {
                    let count = piece.ring.len() as u16;
                    tree.fragments.push(Fragment {
                        face: piece.of,
                        group: face.group,
                        side,
                        opaque: face.opaque,
                        first,
                        count,
                    });
                }
                first += piece.ring.len() as u32;
            }
            // The level's faces are in the order of their objects already.
            tree.fragments[start..].sort_unstable_by_key(|part| Reverse(Layer::new(part.side, false, None, part.face)));
            runs[eye_side as usize + 1] = tree.fragments.len() as u32;
        }
        tree.pieces += on.len();
        tree.corners.extend(on.into_iter().flat_map(|piece| piece.ring));
        let bounds = CompactBox::around(bounds.padded(tolerance::coplanar(&bounds)), self.origin);
        tree.nodes.push(Node { plane, bounds, children: [EMPTY; 2], runs, first_corner, size: size as u32 });
    }
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;
    use crate::geometry::polygon;
    use crate::scene::{Material, MaterialId, Mesh, Vertex};
    use crate::world::shape::Shape;

    fn crossing_triangles(count: usize) -> Faces {
        let (mut random, mut mesh, mut faces) = (fastrand::Rng::with_seed(1), Mesh::default(), Faces::default());
        for _ in 0..count {
            mesh.push(
                [0; 3].map(|_| Vertex::at(DVec3::new(random.f64(), random.f64(), random.f64()))),
                MaterialId::new(0),
            );
        }
        faces.append(&Shape::new(mesh), &DAffine3::IDENTITY, &[Material::default()], 0);
        faces
    }

    /// Checks each fragment against the planes above it, and adds its area to its face's.
    fn check(tree: &BspTree, node: u32, cell: &[Plane], areas: &mut [f64]) {
        let Some(node) = tree.nodes.get(node as usize) else { return };
        for side in Side::BOTH {
            for fragment in tree.seen_from(node, side) {
                let ring = tree.ring(fragment);
                assert_eq!(Location::of(node.plane.distances(ring), 1e-5), Location::On);
                assert!(cell.iter().all(|plane| plane.distances(ring).0 > -1e-5));
                assert!(ring.iter().all(|&corner| tree.bounds(node).contains(corner)));
                areas[fragment.face as usize] += polygon::area_vector(ring).length();
            }
            check(tree, node.children[side], &[cell, &[node.plane.towards(side)]].concat(), areas);
        }
    }

    #[test]
    fn each_fragment_lies_in_its_own_plane_and_cell_and_together_they_make_up_the_faces() {
        let faces = crossing_triangles(40);
        let tree = BspTree::build(&faces, 0..faces.len(), Purpose::Ordering, &|_| ()).unwrap();
        let mut areas = vec![0.0; faces.len()];
        check(&tree, 0, &[], &mut areas);
        assert!(tree.pieces > 5 * faces.len());
        assert!((0..faces.len()).all(|face| (areas[face] - f64::from(faces[face].area)).abs() < 1e-6));
    }

    #[test]
    fn a_tree_that_would_cut_too_much_is_given_up() {
        let faces = crossing_triangles(1000);
        assert!(BspTree::build(&faces, 0..faces.len(), Purpose::Ordering, &|_| ()).is_none());
    }
}
