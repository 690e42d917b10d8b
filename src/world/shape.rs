//! A mesh as the renderer needs it: made of faces, which are flat and convex.
//!
//! Texture, colour and normal vary linearly over a face, so three of its corners fix them everywhere. Cutting a face
//! into fragments then needs positions only, and cannot shift its texture.

use glam::{DAffine3, DVec3, Vec3};

use crate::geometry::{Bounds, Location, Plane, Ring, polygon, tolerance};
use crate::scene::{Material, MaterialId, Mesh, Polygon, Rig, Vertex, Vertices};

/// All that shading needs to know of a face: the three vertices that fix its texture and colour, and its material.
#[derive(Clone, Copy)]
pub struct Basis {
    /// Counter-clockwise. A line or a dot repeats its last.
    pub vertices: [u32; 3],
    pub material: MaterialId,
}

impl Basis {
    /// For the background.
    pub const NONE: Self = Self { vertices: [0; 3], material: MaterialId::new(0) };

    #[inline(always)]
    pub fn is_wire(&self) -> bool {
        self.vertices[1] == self.vertices[2]
    }
}

/// Faces in the order of their polygons.
#[derive(Default)]
pub struct Shape {
    pub vertices: Vertices,
    pub rig: Rig,
    pub bounds: Bounds,
    /// Each face's corners. More than three are followed by the three that make its [`basis`](Self::basis).
    corners: Vec<u32>,
    faces: Vec<Polygon>,
    /// The polygon that each face came from. It is empty if they are the same.
    polygons: Vec<u32>,
    /// For each face, the polygon that its second half came from. It is empty unless there are
    /// [cards](Self::join_cards).
    second_halves: Vec<u32>,
}

impl Shape {
    /// A polygon stays whole if it can be a face, and is otherwise triangulated.
    pub fn new(mesh: Mesh) -> Self {
        let bounds = mesh.bounds();
        let Mesh { vertices, corners, polygons, rig } = mesh;
        if polygons.iter().all(|polygon| polygon.count <= 3) {
            return Self { vertices, rig, bounds, corners, faces: polygons, ..Self::default() };
        }
        let stays_flat = rig == Rig::default();
        let mut shape = Self { vertices, rig, bounds, ..Self::default() };
        for (number, polygon) in (0..).zip(&polygons) {
            let corners = &corners[polygon.corners()];
            let ring: Ring = corners.iter().map(|&corner| shape.vertices.positions[corner as usize]).collect();
            if corners.len() <= 3 {
                shape.push(corners, [0; 3], polygon.material);
            } else if let Some(basis) = shape.basis_of(corners, &ring).filter(|_| stays_flat) {
                shape.push(corners, basis, polygon.material);
            } else {
                for triangle in polygon::triangulate(&ring) {
                    shape.push(&triangle.map(|corner| corners[corner]), [0; 3], polygon.material);
                }
            }
            shape.polygons.resize(shape.faces.len(), number);
        }
        shape
    }

    /// Makes one face of each two triangles in a row that are the halves of a see-through *card*, such as a leaf.
    ///
    /// Cards lie many deep, so it is worth halving their number. One is flat only to the rounding in its file, which is
    /// too little for a BSP tree, and its basis defines its plane.
    pub fn join_cards(&mut self, materials: &[Material]) {
        let is_see_through = |face: usize| !materials[self.material(face).index()].is_opaque();
        let can_bend = self.rig != Rig::default();
        if can_bend || !(0..self.len()).any(is_see_through) {
            return;
        }
        let (mut joined, mut face) = (Self::default(), 0);
        while face < self.len() {
            let found = if is_see_through(face) { self.card(face) } else { None };
            match found {
                Some([a, b, c, d]) => joined.push(&[a, b, c, d], [a, b, c], self.material(face)),
                None => joined.push(self.corners(face), self.basis(face).vertices, self.material(face)),
            }
            let last = face + usize::from(found.is_some());
            joined.polygons.push(self.polygon(face) as u32);
            joined.second_halves.push(self.polygon(last) as u32);
            face = last + 1;
        }
        *self = Self { vertices: std::mem::take(&mut self.vertices), bounds: self.bounds, ..joined };
    }

    /// The corners of the card that a face makes with the next. The first three are its own.
    fn card(&self, face: usize) -> Option<[u32; 4]> {
        let next = Some(face + 1).filter(|&next| next < self.len() && self.material(next) == self.material(face))?;
        let (&[a, b, c], &[d, e, f]) = (self.corners(face), self.corners(next)) else { return None };
        let across_from = |[a, b, c]: [u32; 3]| {
            let turns = [[d, e, f], [e, f, d], [f, d, e]];
            turns.into_iter().find(|turn| turn[..2] == [a, c]).map(|[.., opposite]| [a, b, c, opposite])
        };
        let corners = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find_map(across_from)?;

        let [a, b, c, d] = corners.map(|corner| self.vertices.get(corner));
        let ring = [a, b, c, d].map(|corner| corner.position);
        let plane = polygon::plane(&ring[..3])?;
        let is_flat = plane.distance(ring[3]).abs() <= tolerance::coplanar(&polygon::bounds(&ring));
        let is_whole = is_flat && polygon::is_convex(&ring, plane.normal) && starts_wide(&ring);
        (is_whole && follows_from([a, b, c], d)).then_some(corners)
    }

    /// Adds those of another shape's faces that `keep` accepts, moved by `transform`. It is offered each one's number
    /// and its corners in their new place.
    pub fn append(&mut self, other: &Self, transform: &DAffine3, mut keep: impl FnMut(usize, &[DVec3]) -> bool) {
        let first = self.vertices.len() as u32;
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        self.vertices.append(&other.vertices, transform);
        self.bounds = self.bounds.union(polygon::bounds(&self.vertices.positions[first as usize..]));
        let mut corners = Vec::new();
        for face in 0..other.len() {
            corners.clear();
            corners.extend(other.corners(face).iter().map(|corner| first + corner));
            if is_mirrored {
                corners[1..].reverse();
            }
            let ring: Ring = corners.iter().map(|&corner| self.vertices.positions[corner as usize]).collect();
            if keep(face, &ring) {
                let [a, b, c] = other.basis(face).vertices.map(|corner| first + corner);
                self.push(&corners, if is_mirrored { [a, c, b] } else { [a, b, c] }, other.material(face));
            }
        }
    }

    /// What is in front of a plane, when its vertices have these positions and normals.
    pub fn part(&self, positions: &[DVec3], normals: &[Vec3], plane: &Plane) -> Self {
        let vertex = |index: u32| Vertex {
            position: positions[index as usize],
            normal: normals.get(index as usize).copied().unwrap_or_default(),
            ..self.vertices.get(index)
        };
        let mut part = Self::default();
        for face in 0..self.len() {
            let whole: Ring = self.corners(face).iter().map(|&index| positions[index as usize]).collect();
            let Some(ring) = polygon::front_part(&whole, plane, 0.0) else { continue };
            let basis = self.basis(face).vertices.map(vertex);
            let corners: Vec<u32> = ring.iter().map(|&corner| part.vertices.push(between(basis, corner))).collect();
            let basis = if ring.len() > 3 { widest_triangle(&ring).map(|corner| corners[corner]) } else { [0; 3] };
            part.push(&corners, basis, self.material(face));
            part.polygons.push(self.polygon(face) as u32);
        }
        part.bounds = polygon::bounds(&part.vertices.positions);
        part
    }

    fn push(&mut self, corners: &[u32], basis: [u32; 3], material: MaterialId) {
        self.faces.push(Polygon { first: self.corners.len() as u32, count: corners.len() as u32, material });
        self.corners.extend_from_slice(corners);
        if corners.len() > 3 {
            self.corners.extend(basis);
        }
    }

    /// A polygon's widest triangle, if it is flat and convex and everything varies linearly over it.
    fn basis_of(&self, corners: &[u32], ring: &[DVec3]) -> Option<[u32; 3]> {
        let plane = polygon::plane(ring)?;
        let is_flat = Location::of(plane.distances(ring), tolerance::cut(&polygon::bounds(ring))) == Location::On;
        let basis = widest_triangle(ring).map(|corner| corners[corner]);
        let basis_vertices = basis.map(|corner| self.vertices.get(corner));
        let is_linear = || corners.iter().all(|&corner| follows_from(basis_vertices, self.vertices.get(corner)));
        (is_flat && polygon::is_convex(ring, plane.normal) && is_linear()).then_some(basis)
    }

    pub fn len(&self) -> usize {
        self.faces.len()
    }

    #[inline(always)]
    pub fn material(&self, face: usize) -> MaterialId {
        self.faces[face].material
    }

    /// The indices of a face's vertices.
    #[inline(always)]
    pub fn corners(&self, face: usize) -> &[u32] {
        &self.corners[self.faces[face].corners()]
    }

    /// Whether a face is a line or a dot.
    #[inline(always)]
    pub fn is_wire(&self, face: usize) -> bool {
        self.faces[face].count < 3
    }

    #[inline(always)]
    pub fn basis(&self, face: usize) -> Basis {
        let (run, material) = (self.faces[face].corners(), self.faces[face].material);
        let (first, last) = if run.len() > 3 { (run.end, run.end + 2) } else { (run.start, run.end - 1) };
        Basis { vertices: [self.corners[first], self.corners[last.min(first + 1)], self.corners[last]], material }
    }

    /// The index, in the mesh as it was given, of the polygon that a face is a part of.
    pub fn polygon(&self, face: usize) -> usize {
        self.polygons.get(face).map_or(face, |&polygon| polygon as usize)
    }

    /// The same for one point of the face, which matters on a card.
    pub fn polygon_at(&self, face: usize, point: DVec3) -> usize {
        let basis = self.basis(face).vertices.map(|vertex| self.vertices.positions[vertex as usize]);
        let second_half = self.second_halves.get(face).filter(|_| polygon::weights(basis, point).y < 0.0);
        second_half.map_or(self.polygon(face), |&polygon| polygon as usize)
    }
}

/// Whether a quadrilateral's first three corners span enough of it to stand for its plane.
pub fn starts_wide(ring: &[DVec3; 4]) -> bool {
    4.0 * polygon::area_vector(&ring[..3]).length() > polygon::area_vector(ring).length()
}

/// Three corners, in their order, that span much of the polygon.
fn widest_triangle(ring: &[DVec3]) -> [usize; 3] {
    let greatest = |size: &dyn Fn(DVec3) -> f64| {
        (1..ring.len()).max_by(|&a, &b| size(ring[a] - ring[0]).total_cmp(&size(ring[b] - ring[0]))).unwrap_or(0)
    };
    let far = greatest(&|side| side.length_squared());
    let wide = greatest(&|side| side.cross(ring[far] - ring[0]).length_squared());
    [0, far.min(wide), far.max(wide)]
}

/// The vertex at a point in a triangle's plane. On a line or a dot, it is like the first corner.
fn between([a, b, c]: [Vertex; 3], position: DVec3) -> Vertex {
    let shares = polygon::weights([a.position, b.position, c.position], position);
    let shares = if shares.is_finite() { shares } else { Vec3::X };
    let mixed = |of: fn(&Vertex) -> Vec3| of(&a) + (of(&b) - of(&a)) * shares.y + (of(&c) - of(&a)) * shares.z;
    let uv_and_alpha = mixed(|vertex| vertex.uv.extend(vertex.alpha));
    Vertex {
        position,
        uv: uv_and_alpha.truncate(),
        second_uv: mixed(|vertex| vertex.second_uv.extend(0.0)).truncate(),
        colour: mixed(|vertex| vertex.colour),
        alpha: uv_and_alpha.z,
        normal: mixed(|vertex| vertex.normal),
    }
}

/// Whether a corner has the attributes that a triangle's would have there.
fn follows_from(triangle: [Vertex; 3], corner: Vertex) -> bool {
    let expected = between(triangle, corner.position);
    expected.uv.extend(expected.alpha).abs_diff_eq(corner.uv.extend(corner.alpha), tolerance::TEXTURE_FIT)
        && expected.second_uv.abs_diff_eq(corner.second_uv, tolerance::TEXTURE_FIT)
        && expected.colour.abs_diff_eq(corner.colour, tolerance::SHADE_FIT)
        && expected.normal.abs_diff_eq(corner.normal, tolerance::SHADE_FIT)
}
