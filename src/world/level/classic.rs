//! REND386's tree of splitting planes. Nothing is cut: each object lives in one list, a leaf's or a plane's.

use glam::DVec3;

use super::faces::{Faces, Group};
use crate::geometry::{Location, Plane, polygon};
use crate::scene::{Filing, Split};

/// How many of a list's largest faces are tried as its plane.
const WALLS_TRIED: usize = 16;
/// Automatic planes go no deeper than this.
const DEPTH: usize = 24;
/// A plane is worth having if no more than this share of the list reaches across it.
const STRADDLING: f64 = 0.3;
/// A wall is large if it has this share of its list's area.
const LARGE: f32 = 2e-4;

/// A list of things, on a plane or in a leaf.
#[derive(Clone, Copy)]
struct List {
    /// The plane, and the index of the list in front of it. The one behind is next.
    split: Option<(Plane, usize)>,
    /// See [`Split::takes_polygons`].
    takes_polygons: bool,
}

impl List {
    const LEAF: Self = Self { split: None, takes_polygons: false };
}

pub struct ClassicTree {
    lists: Vec<List>,
    /// The list of each of the planes that were placed.
    pub of_plane: Vec<usize>,
    /// For each of the scene's own splits that is among those, the same.
    of_split: Vec<Option<usize>>,
    /// The list of each of the level's faces.
    pub of_face: Vec<u32>,
}

impl ClassicTree {
    /// Inserts the scene's planes in order or, if it has none, chooses some along its large walls.
    pub fn new(splits: &[Split], faces: &Faces, groups: &[Group]) -> Self {
        let mut tree = Self::of_planes(splits.iter().zip((0..).map(Some)));
        if splits.is_empty() {
            let loose = groups.iter().filter(|group| group.filing == Filing::Polygons);
            tree.choose_planes(0, faces, loose.flat_map(|group| group.faces.clone()).collect(), 0);
        }
        tree.with_faces(faces, groups)
    }

    /// Just these planes, in order. Each comes with its index among the scene's own splits, if it is one of them.
    pub fn of_planes<'a>(planes: impl Iterator<Item = (&'a Split, Option<usize>)>) -> Self {
        let mut tree =
            Self { lists: vec![List::LEAF], of_plane: Vec::new(), of_split: Vec::new(), of_face: Vec::new() };
        for (split, index) in planes {
            let leaf = tree.leaf(split.point);
            tree.divide(leaf, Plane::through(split.point, split.normal.normalize_or(DVec3::X)));
            tree.lists[leaf].takes_polygons = split.takes_polygons;
            tree.of_plane.push(leaf);
            if let Some(index) = index {
                tree.of_split.resize(tree.of_split.len().max(index + 1), None);
                tree.of_split[index] = Some(leaf);
            }
        }
        tree
    }

    /// Files the level's faces.
    pub fn with_faces(mut self, faces: &Faces, groups: &[Group]) -> Self {
        let any_takes = self.lists.iter().any(|list| list.takes_polygons);
        for group in groups {
            let whole = self.file(group.filing, group.bounds.centre());
            for face in group.faces.clone() {
                let is_loose = group.filing == Filing::Polygons;
                let own = (is_loose || any_takes).then(|| self.file_face(faces, face));
                self.of_face
                    .push(own.filter(|&list| is_loose || self.lists[list].takes_polygons).unwrap_or(whole) as u32);
            }
        }
        self
    }

    /// The leaf that holds a point. A point on a plane is in front of it.
    pub fn leaf(&self, point: DVec3) -> usize {
        self.descend(point, |_| false)
    }

    /// The list for something with this centre.
    pub fn file(&self, filing: Filing, centre: DVec3) -> usize {
        match filing {
            Filing::OnSplit(split) => self.of_split.get(split).copied().flatten().unwrap_or_else(|| self.leaf(centre)),
            Filing::Centre | Filing::Polygons => self.leaf(centre),
        }
    }

    /// Numbers the lists in painting order: the far side, the plane's own list, the eye's side.
    pub fn rank(&self, eye: DVec3, ranks: &mut Vec<u32>) {
        // First the size of each subtree, which children give before their parents; then each one's first number.
        ranks.clear();
        ranks.resize(2 * self.lists.len(), 0);
        let (ranks, sizes) = ranks.split_at_mut(self.lists.len());
        for (index, list) in self.lists.iter().enumerate().rev() {
            sizes[index] = 1 + list.split.map_or(0, |(_, front)| sizes[front] + sizes[front + 1]);
        }
        for (index, list) in self.lists.iter().enumerate() {
            if let Some((plane, front)) = list.split {
                let (children, side) = ([front, front + 1], plane.side(eye));
                let (near, far) = (children[side], children[side.opposite()]);
                ranks[far] = ranks[index];
                ranks[index] += sizes[far];
                ranks[near] = ranks[index] + 1;
            }
        }
    }

    /// A list's plane, if it has one, and the index of the list in front of it. The one behind is next.
    pub fn split(&self, list: usize) -> Option<(Plane, usize)> {
        self.lists[list].split
    }

    pub fn planes(&self) -> usize {
        self.lists.len() / 2
    }

    fn file_face(&self, faces: &Faces, face: usize) -> usize {
        let ring = faces.ring(face);
        self.descend(polygon::centre(&ring), |plane| {
            faces[face].lies_in(plane.normal, plane.distances(&ring), f32::MAX)
        })
    }

    fn descend(&self, point: DVec3, stops_at: impl Fn(&Plane) -> bool) -> usize {
        let mut list = 0;
        while let Some((plane, front)) = self.lists[list].split.filter(|(plane, _)| !stops_at(plane)) {
            list = [front, front + 1][plane.side(point)];
        }
        list
    }

    fn divide(&mut self, leaf: usize, plane: Plane) -> usize {
        let front = self.lists.len();
        self.lists[leaf].split = Some((plane, front));
        self.lists.extend([List::LEAF; 2]);
        front
    }

    /// Does what a careful author would: takes the large wall that the least reaches across, and goes on either side.
    fn choose_planes(&mut self, leaf: usize, faces: &Faces, mut members: Vec<usize>, depth: usize) {
        if members.len() < 2 || depth == DEPTH {
            return;
        }
        let side =
            |face: usize, plane: &Plane| Location::of(plane.distances(&faces.ring(face)), f64::from(faces[face].slack));
        let tried = WALLS_TRIED.min(members.len());
        members.select_nth_unstable_by(tried - 1, |&a, &b| faces[b].area.total_cmp(&faces[a].area));
        let large = LARGE * members.iter().map(|&face| faces[face].area).sum::<f32>();
        let sample: Vec<usize> = members.iter().copied().step_by(members.len().div_ceil(256)).collect();
        let score = |plane: Plane| {
            let mut counts = [0.0; 4];
            sample.iter().for_each(|&face| counts[side(face, &plane) as usize] += 1.0 / sample.len() as f64);
            let [front, back, _, both] = counts;
            (both <= STRADDLING).then_some((8.0 * both + f64::max(front, back), plane))
        };
        let walls = members[..tried].iter().filter(|&&face| faces[face].area > large);
        let Some((_, plane)) = walls.filter_map(|&face| score(faces[face].plane)).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return;
        };
        let front = self.divide(leaf, plane);
        members.retain(|&face| side(face, &plane) != Location::On);
        let (before, behind) =
            members.iter().partition(|&&face| plane.distance(polygon::centre(&faces.ring(face))) >= 0.0);
        self.choose_planes(front, faces, before, depth + 1);
        self.choose_planes(front + 1, faces, behind, depth + 1);
    }
}
