//! Why a file could not be read or a job did not finish.

/// Every message is written for the person who opened the file, and leaves out the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", describe(.0))]
    Io(#[from] std::io::Error),
    #[error("the file is empty; if it is still being saved, try again when that has finished")]
    Empty,
    #[error("the file is cut short: {0}. Save or download it again")]
    CutShort(String),
    /// The format is known, and its content is broken at a named place.
    #[error("{0}")]
    Invalid(String),
    /// What the file really is, and what to do about it.
    #[error("{0}")]
    NotAMesh(String),
    #[error("over the limit of {0}")]
    Limit(String),
    /// Every file that is in the way.
    #[error("{}", in_the_way(.0))]
    Exists(Vec<std::path::PathBuf>),
    #[error("cancelled")]
    Cancelled,
}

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
    format!("{} already exist{}", names.join(" and "), if files.len() == 1 { "s" } else { "" })
}

macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;
