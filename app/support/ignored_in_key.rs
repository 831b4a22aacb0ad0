//! A value that a comparison skips.

/// A field of a key that does not count when keys are compared.
///
/// A [`Job`](super::Job) has one value that is both its input and its key: it runs again whenever that
/// value is unequal to the last. Some inputs must not cause that. An earlier report, say, only saves
/// work, and it changes each time that the job publishes, so comparing it would restart the job for ever.
/// Wrapping such a field lets the key still derive `PartialEq`, because any two wrappers are equal.
///
/// A job whose key is otherwise unchanged never sees a newer value of this field. So wrap only what
/// cannot make the result wrong, or what something else catches up with.
#[derive(Clone)]
pub struct IgnoredInKey<T>(pub T);

impl<T> PartialEq for IgnoredInKey<T> {
    /// Returns `true` on purpose, which takes the field out of a derived comparison.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
