//! Immutable results, compared by identity.

use std::sync::Arc;

/// An [`Arc`] that is equal only to its own clones, so that asking "has this changed?" is free.
pub struct ByIdentity<T>(pub Arc<T>);

impl<T> ByIdentity<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for ByIdentity<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Default> Default for ByIdentity<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> PartialEq for ByIdentity<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for ByIdentity<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
