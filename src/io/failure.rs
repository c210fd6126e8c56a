//! Errors of reading and writing files, on their way to the call that knows the name of the file.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use crate::error::Error;

/// What errors call a file that is in memory.
pub(super) const UNNAMED: &str = "<bytes>";

pub(super) type Attempt<T> = Result<T, Failure>;

pub(super) enum Failure {
    File(io::Error),
    /// An error that is no fault of the file, and so reaches the caller as it is.
    Array(Error),
}

impl Failure {
    pub fn at(self, op: &'static str, file: impl Display) -> Error {
        match self {
            Failure::File(error) => Error::File {
                op,
                file: file.to_string(),
                kind: error.kind(),
                cause: error.to_string(),
            },
            Failure::Array(error) => error,
        }
    }
}

/// The failure for contents that are damaged, or that the library cannot hold.
pub(super) fn refusal(cause: impl Into<String>) -> Failure {
    io::Error::new(ErrorKind::InvalidData, cause.into()).into()
}

/// The start of some text from a file, fit for a terminal.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 100;
    let shown = text.chars().take(LENGTH).map(|c| if c.is_control() { '\u{fffd}' } else { c });
    shown.chain(text.chars().nth(LENGTH).map(|_| '…')).collect()
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::File(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Array(error)
    }
}
