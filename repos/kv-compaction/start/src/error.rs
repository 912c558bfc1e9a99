use crate::Version;
use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    Io(io::Error),
    /// The named file is missing or cannot be read as what it should be.
    Corrupt(String),
    /// An expectation of a batch did not hold.
    Conflict {
        key: String,
        found: Option<Version>,
    },
    BadOptions(&'static str),
    EmptyBatch,
    /// An earlier write failed half way.
    MustReopen,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Io(error) => write!(f, "disk error: {error}"),
            Error::Corrupt(name) => write!(f, "{name} is missing or damaged"),
            Error::Conflict { key, found: Some(version) } => {
                write!(f, "{key} is now at version {version}")
            }
            Error::Conflict { key, found: None } => write!(f, "{key} no longer exists"),
            Error::BadOptions(reason) => write!(f, "bad options: {reason}"),
            Error::EmptyBatch => f.write_str("the batch changes nothing"),
            Error::MustReopen => f.write_str("the store must be opened again"),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Io(error)
    }
}
