//! The numbers of a mesh's vertices, triangles, corners and shells, each as its own type, so that one cannot be passed
//! for another.
//!
//! Any of them indexes a slice or a `Vec` directly. Code that needs the plain number, as for a file or the GPU, takes
//! `.0`.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::Serialize;
use std::hash::{Hash, Hasher};
use std::ops::{Index, IndexMut};

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// Stands for none, in a table where an `Option` would double the size.
            pub const NONE: Self = Self(u32::MAX);

            /// Returns the id of the item at this place in a list. The input limits keep every list short enough.
            #[inline(always)]
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            /// Returns its place in a list.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// Returns the first `count` ids, in order.
            #[inline]
            pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone + use<> {
                (0..count as u32).map(Self)
            }

            /// Returns the same as [`Self::all`], as a parallel iterator.
            pub fn par_all(count: usize) -> impl IndexedParallelIterator<Item = Self> + use<> {
                (0..count as u32).into_par_iter().map(Self)
            }
        }

        impl Hash for $name {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }

            /// Hashes a list of ids, such as an edge or a triangle, in one step, as plain numbers are hashed.
            #[inline]
            fn hash_slice<H: Hasher>(ids: &[Self], state: &mut H) {
                u32::hash_slice(bytemuck::cast_slice(ids), state);
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        index_by!($name, [T]);
        index_by!($name, Vec<T>);
    };
}

macro_rules! index_by {
    ($name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline(always)]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline(always)]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

id_type! {
    /// The number of a vertex, which is its place in [`super::Mesh::positions`].
    VertexId
}

id_type! {
    /// The number of a triangle, which is its place in [`super::Mesh::triangles`].
    TriangleId
}

id_type! {
    /// The number of a triangle's corner, which also names the edge that leaves that corner (a half-edge). Corner `k`
    /// of triangle `t` has the number `3 * t + k`.
    CornerId
}

id_type! {
    /// The number of a shell. Shells are numbered in the order of their first triangles.
    ShellId
}

impl TriangleId {
    /// Returns its corner 0, 1 or 2.
    #[inline(always)]
    pub const fn corner(self, slot: usize) -> CornerId {
        CornerId(3 * self.0 + slot as u32)
    }

    /// Returns its three corners, in order.
    #[inline(always)]
    pub const fn corners(self) -> [CornerId; 3] {
        [self.corner(0), self.corner(1), self.corner(2)]
    }
}

impl From<u32> for TriangleId {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl CornerId {
    /// Returns the triangle that it is a corner of.
    #[inline(always)]
    pub const fn triangle(self) -> TriangleId {
        TriangleId(self.0 / 3)
    }

    /// Returns which of its triangle's corners it is: 0, 1 or 2.
    #[inline(always)]
    pub const fn slot(self) -> usize {
        (self.0 % 3) as usize
    }

    /// Returns the next corner of the same triangle.
    #[inline(always)]
    pub const fn next(self) -> Self {
        Self(if self.0 % 3 == 2 {
            self.0 - 2
        } else {
            self.0 + 1
        })
    }

    /// Returns the previous corner of the same triangle.
    #[inline(always)]
    pub const fn previous(self) -> Self {
        // This has no branch, since the edge table calls it for every corner in no order that could be predicted.
        Self(self.0 + 3 * self.0.is_multiple_of(3) as u32 - 1)
    }
}
