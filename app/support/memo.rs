//! Remembering the result of something that is quick, but too slow for every frame.

/// The last result of a computation, kept until its key changes.
pub struct Memo<K, T>(Option<(K, T)>);

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, T: Clone> Memo<K, T> {
    /// Returns the result for `key`, and calls `make` only if the last key was another.
    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> T) -> T {
        if let Some((known, value)) = &self.0
            && *known == key
        {
            return value.clone();
        }
        // The old result goes first, so that two are never in memory.
        self.0 = None;
        let value = make(&key);
        self.0 = Some((key, value.clone()));
        value
    }
}
