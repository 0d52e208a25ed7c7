//! The local models: their files, the threads that they run on, and one type for each model.

mod embedder;
mod lazy;
mod listener;
mod models;
mod moonshine;
mod nn;
mod piper;
#[cfg(test)]
pub(crate) mod testing;
mod workers;

use std::path::PathBuf;

pub use embedder::Embedder;
pub use lazy::Lazy;
pub use listener::{Closure, Event, Listener, Void};
pub use models::Models;
pub use moonshine::{Recognizer, Transcript, Vocabulary};
pub use piper::{Delivery, Piper};
pub use workers::{Priority, Workers};

/// Why a model could not be fetched, loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The hub could not be reached, or sent something else than the pinned file.
    #[error(
        "cannot download {url}: {cause}. Without a network, copy the models from another machine \
         and name their folder in the configuration"
    )]
    Download {
        /// What was asked for.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// The user's folder lacks a file, or holds a damaged one.
    #[error("{} is missing or damaged: put a copy of {url} there", path.display())]
    Missing {
        /// Where the file belongs.
        path: PathBuf,
        /// Where it is published.
        url: String,
    },
    /// A file could not be read or written, or is not the model that it should be.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A model refused its input.
    #[error("inference failed: {0}")]
    Inference(String),
    /// The workers' queue is full.
    #[error("too much speech work is waiting")]
    Busy,
}

impl Error {
    fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    fn inference(cause: impl ToString) -> Self {
        Self::Inference(cause.to_string())
    }
}

/// The result of anything in this module.
pub type Result<T, E = Error> = std::result::Result<T, E>;
