//! Typed indices, so that a material's number cannot be taken for a mesh's.

macro_rules! id {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The one at this place in its list.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place in its list.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// One of a scene's textures.
    TextureId
}
id! {
    /// One of a scene's materials.
    MaterialId
}
id! {
    /// One of a scene's meshes.
    MeshId
}
id! {
    /// One of a scene's objects.
    ObjectId
}
id! {
    /// A light that was added to a [`World`](crate::World).
    LightId
}

/// Lets a scene's list be indexed by the ids of its items.
macro_rules! indexed_by {
    ($item:ty, $id:ty) => {
        impl std::ops::Index<$id> for Vec<$item> {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Vec<$item> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self[id.index()]
            }
        }
    };
}
pub(super) use indexed_by;
