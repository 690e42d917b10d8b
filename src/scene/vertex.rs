//! A polygon's corner, and how many of them are stored.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

/// A polygon's corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Vertex {
    /// Metres.
    pub position: DVec3,
    /// Texture coordinates in repeats, from the texture's top left.
    pub uv: Vec2,
    /// Coordinates for the maps that ask for a second set.
    pub second_uv: Vec2,
    /// Multiplies the texture; 1 leaves it as it is.
    pub colour: Vec3,
    /// Multiplies the material's opacity.
    pub alpha: f32,
    /// The normal for smooth shading, or zero for the polygon's own.
    pub normal: Vec3,
}

impl Vertex {
    /// A white, flat-shaded corner.
    pub const fn at(position: DVec3) -> Self {
        Self { position, uv: Vec2::ZERO, second_uv: Vec2::ZERO, colour: Vec3::ONE, alpha: 1.0, normal: Vec3::ZERO }
    }

    /// The same with texture coordinates.
    pub fn with_uv(self, uv: Vec2) -> Self {
        Self { uv, ..self }
    }
}

/// Vertices, with a list for each attribute.
///
/// A list may stop short, and the rest then have the default. So a bare scan stores only its positions.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Vertices {
    pub positions: Vec<DVec3>,
    pub uvs: Vec<Vec2>,
    pub second_uvs: Vec<Vec2>,
    /// With alpha.
    pub colours: Vec<Vec4>,
    pub normals: Vec<Vec3>,
}

/// Stores the value of the vertex at `index`, which is past the list's end.
fn push<T: Copy + PartialEq>(list: &mut Vec<T>, index: usize, value: T, default: T) {
    if value != default {
        list.resize(index, default);
        list.push(value);
    }
}

/// The same for a run of vertices from `first` on.
fn extend<T: Copy>(list: &mut Vec<T>, first: usize, values: impl ExactSizeIterator<Item = T>, default: T) {
    if values.len() > 0 {
        list.resize(first, default);
        list.extend(values);
    }
}

impl Vertices {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Starts to fetch what a vertex has besides its position. A large mesh does not fit in the caches.
    #[inline(always)]
    pub fn prefetch(&self, vertex: u32) {
        #[inline(always)]
        fn from<T>(list: &[T], index: usize) {
            if index < list.len() {
                prefetch_index::prefetch_index(list, index);
            }
        }
        from(&self.uvs, vertex as usize);
        from(&self.colours, vertex as usize);
    }

    pub fn push(&mut self, vertex: Vertex) -> u32 {
        let index = self.len();
        self.positions.push(vertex.position);
        push(&mut self.uvs, index, vertex.uv, Vec2::ZERO);
        push(&mut self.second_uvs, index, vertex.second_uv, Vec2::ZERO);
        push(&mut self.colours, index, vertex.colour.extend(vertex.alpha), Vec4::ONE);
        push(&mut self.normals, index, vertex.normal, Vec3::ZERO);
        index as u32
    }

    /// Adds all of `other`, moved by `transform`.
    pub fn append(&mut self, other: &Self, transform: &DAffine3) {
        let first = self.len();
        let for_normals = transform.matrix3.inverse().transpose().as_mat3();
        let normals = other.normals.iter().map(|&normal| (for_normals * normal).normalize_or_zero());
        self.positions.extend(other.positions.iter().map(|&position| transform.transform_point3(position)));
        extend(&mut self.uvs, first, other.uvs.iter().copied(), Vec2::ZERO);
        extend(&mut self.second_uvs, first, other.second_uvs.iter().copied(), Vec2::ZERO);
        extend(&mut self.colours, first, other.colours.iter().copied(), Vec4::ONE);
        extend(&mut self.normals, first, normals, Vec3::ZERO);
    }

    #[inline(always)]
    pub fn uv(&self, index: u32) -> Vec2 {
        self.uvs.get(index as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn second_uv(&self, index: u32) -> Vec2 {
        self.second_uvs.get(index as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn colour(&self, index: u32) -> Vec4 {
        self.colours.get(index as usize).copied().unwrap_or(Vec4::ONE)
    }

    #[inline]
    pub fn get(&self, index: u32) -> Vertex {
        let colour = self.colour(index);
        Vertex {
            position: self.positions[index as usize],
            uv: self.uv(index),
            second_uv: self.second_uv(index),
            colour: colour.truncate(),
            alpha: colour.w,
            normal: self.normals.get(index as usize).copied().unwrap_or_default(),
        }
    }
}
