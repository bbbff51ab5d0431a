//! The one error type of the public API.

use std::fmt;
use std::path::PathBuf;

/// Why a compilation or a build failed.
///
/// `Debug` prints the same text as `Display`, so that a `main` that returns the error shows it well.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program has errors. The text shows each in its place in the source.
    #[error("{0}")]
    Program(String),
    /// The options don't fit the program or one another.
    #[error("{0}")]
    Options(String),
    /// A file couldn't be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: std::io::Error,
    },
    /// A fault in scangen itself.
    #[error("internal error, which is a bug in scangen: {0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::File { path: path.into(), cause }
    }

    pub(crate) fn internal(cause: impl fmt::Debug) -> Self {
        Self::Internal(format!("{cause:?}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
