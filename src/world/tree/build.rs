//! Builds a tree by dividing the faces at one plane after another.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec3;

use super::choose::{Splitter, choose, largest_face};
use super::{EMPTY, Fragment, Node, Purpose, Tree};
use crate::error::{Result, bail};
use crate::geometry::{Bounds, Plane, Ring, Side, polygon, tolerance};
use crate::limits;
use crate::world::faces::Faces;

/// Fewer pieces than this are not worth another thread.
const PARALLEL_PIECES: usize = 1024;
/// Keeps a lopsided tree off the call stack.
const PARALLEL_DEPTH: usize = 40;
/// The mean depth of a fragment that the builder will still pay for.
const MEAN_DEPTH: usize = 40;

/// A fragment on its way down.
pub struct Piece {
    pub ring: Ring,
    pub face: u32,
}

pub struct Builder<'a> {
    pub faces: &'a Faces,
    pub thickness: f64,
    purpose: Purpose,
    origin: DVec3,
    limit: usize,
    pieces: AtomicUsize,
    steps: AtomicUsize,
    advance: &'a (dyn Fn(f64) + Sync),
}

/// A subtree that one thread built, and the two below it that others did.
#[derive(Default)]
struct Branch {
    tree: Tree,
    children: Option<Box<[Branch; 2]>>,
}

impl Tree {
    pub fn build(
        faces: &Faces,
        chosen: impl Iterator<Item = usize>,
        purpose: Purpose,
        advance: &(dyn Fn(f64) + Sync),
    ) -> Result<Self> {
        let pieces: Vec<Piece> = chosen.map(|face| Piece { ring: faces.ring(face), face: face as u32 }).collect();
        if pieces.is_empty() {
            return Ok(Self::default());
        }
        let builder = Builder {
            faces,
            thickness: tolerance::cut(&faces.whole()),
            purpose,
            origin: faces.whole().centre(),
            limit: limits::FRAGMENTS + limits::FRAGMENTS_PER_POLYGON * pieces.len(),
            pieces: AtomicUsize::new(pieces.len()),
            steps: AtomicUsize::new(0),
            advance,
        };
        let has_wires = pieces.iter().any(|piece| piece.ring.len() < 3);
        let mut tree = Self { origin: builder.origin, thickness: builder.thickness, has_wires, ..Self::default() };
        tree.graft(builder.branch(pieces, 0, 1.0)?);
        Ok(tree)
    }

    /// Appends a branch and returns its root.
    fn graft(&mut self, Branch { tree, children }: Branch) -> u32 {
        if tree.nodes.is_empty() {
            return EMPTY;
        }
        let (root, fragments, corners) =
            (self.nodes.len() as u32, self.fragments.len() as u32, self.corners.len() as u32);
        self.nodes.extend(tree.nodes.into_iter().map(|node| Node {
            children: node.children.map(|child| child.saturating_add(root)),
            runs: node.runs.map(|run| run + fragments),
            first_corner: node.first_corner + corners,
            ..node
        }));
        self.fragments.extend(tree.fragments.into_iter().map(|part| Fragment { first: part.first + corners, ..part }));
        self.corners.extend(tree.corners);
        if let Some(children) = children {
            self.nodes[root as usize].children = (*children).map(|child| self.graft(child));
        }
        root
    }
}

impl Builder<'_> {
    /// `share` is this branch's part of the whole work.
    fn branch(&self, pieces: Vec<Piece>, depth: usize, share: f64) -> Result<Branch> {
        let mut tree = Tree::default();
        if pieces.len() >= PARALLEL_PIECES && depth < PARALLEL_DEPTH {
            let [front, back] = self.divide(pieces, &mut tree)?;
            let before = share * front.len() as f64 / (front.len() + back.len()).max(1) as f64;
            let (front, back) =
                rayon::join(|| self.branch(front, depth + 1, before), || self.branch(back, depth + 1, share - before));
            return Ok(Branch { tree, children: Some(Box::new([front?, back?])) });
        }
        let mut waiting = vec![(pieces, None::<(usize, usize)>)];
        while let Some((pieces, parent)) = waiting.pop() {
            if pieces.is_empty() {
                continue;
            }
            let node = tree.nodes.len();
            if let Some((parent, side)) = parent {
                tree.nodes[parent].children[side] = node as u32;
            }
            let [front, back] = self.divide(pieces, &mut tree)?;
            waiting.extend([(back, Some((node, 1))), (front, Some((node, 0)))]);
        }
        (self.advance)(share);
        Ok(Branch { tree, children: None })
    }

    /// Adds a node for these pieces, and returns what is in front of it and behind.
    fn divide(&self, pieces: Vec<Piece>, tree: &mut Tree) -> Result<[Vec<Piece>; 2]> {
        let bounds = Bounds::around(pieces.iter().flat_map(|piece| piece.ring.iter().copied()));
        let sides_of = |splitter: &Splitter| pieces.iter().map(|piece| self.side(piece, splitter)).collect::<Vec<_>>();
        let mut splitter = choose(self, &pieces, &bounds);
        let mut sides = sides_of(&splitter);
        // A face's plane always takes at least that face, so the building ends.
        if splitter.face.is_none() && !(sides.contains(&Side::Front) && sides.contains(&Side::Back)) {
            splitter = largest_face(self, &pieces);
            sides = sides_of(&splitter);
        }
        let count = |wanted| sides.iter().filter(|&&side| side == wanted).count();
        let (cuts, size) = (count(Side::Both), pieces.len() as u32);
        self.spend(pieces.len(), cuts)?;

        let [mut front, mut back] = [Side::Front, Side::Back].map(|side| Vec::with_capacity(count(side) + cuts));
        let mut on = Vec::new();
        for (piece, side) in pieces.into_iter().zip(sides) {
            match side {
                Side::Front => front.push(piece),
                Side::Back => back.push(piece),
                Side::On => on.push(piece),
                Side::Both => {
                    let part = |plane| {
                        polygon::front_part(&piece.ring, &plane, self.thickness)
                            .map(|ring| Piece { ring, face: piece.face })
                    };
                    front.extend(part(splitter.plane));
                    back.extend(part(splitter.plane.flipped()));
                }
            }
        }
        self.add_node(splitter.plane, bounds, on, size, tree);
        Ok([front, back])
    }

    #[inline]
    pub fn side(&self, piece: &Piece, splitter: &Splitter) -> Side {
        if splitter.face == Some(piece.face) {
            return Side::On;
        }
        let distances = splitter.plane.distances(&piece.ring);
        let side = Side::of(distances, self.thickness);
        if self.purpose == Purpose::Cells || Side::of(distances, f64::from(splitter.slack) + self.thickness) != Side::On
        {
            return side;
        }
        let lies_in = side == Side::On
            || self.faces[piece.face as usize].lies_in(splitter.plane.normal, distances, splitter.slack);
        match (lies_in, splitter.face) {
            (false, _) => side,
            (true, Some(_)) => Side::On,
            // A plane across half the level would otherwise gather walls that no box could cull.
            (true, None) => Side::Front,
        }
    }

    pub fn is_ordering(&self) -> bool {
        self.purpose == Purpose::Ordering
    }

    fn spend(&self, steps: usize, cuts: usize) -> Result<()> {
        // Small nodes are the many, and they cost little: leave the shared counters alone.
        if cuts == 0 && steps < MEAN_DEPTH {
            return Ok(());
        }
        if self.pieces.fetch_add(cuts, Relaxed) > self.limit {
            bail!("the polygons cross so often that ordering them is past the limit of {} fragments", self.limit);
        } else if self.steps.fetch_add(steps, Relaxed) > self.limit * MEAN_DEPTH {
            bail!(
                "the polygons cross or nest so deeply that ordering them is past the limit of {} steps",
                self.limit * MEAN_DEPTH
            );
        }
        Ok(())
    }

    fn add_node(&self, plane: Plane, bounds: Bounds, mut on: Vec<Piece>, size: u32, tree: &mut Tree) {
        on.sort_unstable_by_key(|piece| Reverse(piece.face));
        let (mut runs, first_corner) = ([tree.fragments.len() as u32; 3], tree.corners.len() as u32);
        for side in 0..2 {
            for piece in &on {
                let face = &self.faces[piece.face as usize];
                // A line has no back: it faces both ways.
                if face.is_wire() || usize::from(face.plane.normal.dot(plane.normal) < 0.0) == side {
                    tree.fragments.push(Fragment {
                        face: piece.face,
                        group: face.group,
                        first: tree.corners.len() as u32,
                        count: piece.ring.len() as u16,
                        two_sided: face.two_sided && !face.is_wire(),
                        opaque: face.opaque,
                    });
                    tree.corners.extend_from_slice(&piece.ring);
                }
            }
            runs[side + 1] = tree.fragments.len() as u32;
        }
        let corners = Tree::corners_of(self.origin, bounds.padded(tolerance::coplanar(&bounds)));
        tree.nodes.push(Node { plane, corners, children: [EMPTY; 2], runs, first_corner, size });
    }
}
