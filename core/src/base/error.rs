//! Why a file could not be read or a job did not finish.

/// The reason for a failure. Every message is written for the person who opened the file, and
/// leaves out the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read or write. Trying again may help.
    #[error("{}", describe(.0))]
    Io(#[from] std::io::Error),
    /// The file has no bytes, or only white space.
    #[error("the file is empty; if it is still being saved, try again when that has finished")]
    Empty,
    /// The file ends inside a record.
    #[error("the file is cut short: {0}. Save or download it again")]
    CutShort(String),
    /// The format is known, and its content is broken at a named place.
    #[error("{0}")]
    Invalid(String),
    /// The file is not a mesh. The message says what it really is, and what to do about it.
    #[error("{0}")]
    NotAMesh(String),
    /// The input is over one of the [`super::limits`]. The text gives its value and what it counts.
    #[error("over the limit of {0}")]
    Limit(String),
    /// A save would overwrite these files.
    #[error("{}", in_the_way(.0))]
    Exists(Vec<std::path::PathBuf>),
    /// The file is sound, but what was asked cannot be done. The message says why.
    #[error("{0}")]
    Refused(String),
    /// The work panicked.
    #[error("an internal error, which is a fault in Meshloupe and not in the file")]
    Internal,
    /// The job's [`super::Progress`] was cancelled.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Returns whether the error may go away by itself: the file is there and the system would not
    /// give it, as while a virus scanner holds it.
    pub(crate) fn is_transient(&self) -> bool {
        use std::io::ErrorKind::{
            InvalidFilename, InvalidInput, NotADirectory, NotFound, OutOfMemory,
        };
        let Self::Io(error) = self else {
            return false;
        };
        !matches!(
            error.kind(),
            NotFound | NotADirectory | InvalidFilename | InvalidInput | OutOfMemory
        )
    }

    /// Runs `work`, and turns a panic into [`Self::Internal`].
    pub fn catching_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(Err(Self::Internal))
    }
}

/// A result whose error is usually an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

fn describe(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::NotFound => "no such file or folder".into(),
        std::io::ErrorKind::PermissionDenied => "permission denied".into(),
        _ => error.to_string(),
    }
}

fn in_the_way(files: &[std::path::PathBuf]) -> String {
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    format!(
        "{} already exist{}",
        names.join(" and "),
        if files.len() == 1 { "s" } else { "" }
    )
}

/// Makes an [`Error::Invalid`] from the arguments of `format!`.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::base::Error::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;
