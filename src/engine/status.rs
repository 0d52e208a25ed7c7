//! What the work in the background has come to, for the console.

use std::sync::MutexGuard;

use serde::Serialize;

use super::Engine;
use crate::store::Problems;

/// One wrong column can give an error for every row of a table.
const MOST_ERRORS: usize = 100;

/// How far baking has got, and what is wrong.
#[derive(Debug, Default, Serialize)]
pub struct Status {
    /// The bake of the snapshot in use. `None` if `bake` is off.
    pub baking: Option<Baking>,
    /// Why the store's files do not load, while the last good store keeps serving.
    pub errors: Vec<String>,
}

/// The progress of one bake.
#[derive(Debug, Default, Serialize)]
pub struct Baking {
    /// The lines that have been tried.
    pub done: usize,
    /// The lines in the store.
    pub total: usize,
    /// Whether it has ended, with or without every clip.
    pub finished: bool,
    /// Each line that has no clip and why, or why the bake stopped.
    pub errors: Vec<String>,
}

impl Status {
    pub(super) fn note_load(&mut self, failure: Option<&anyhow::Error>) {
        self.errors = match failure.map(|error| error.downcast_ref::<Problems>().ok_or(error)) {
            None => Vec::new(),
            Some(Ok(all)) => all.0.iter().take(MOST_ERRORS).map(ToString::to_string).collect(),
            Some(Err(other)) => vec![format!("{other:#}")],
        };
    }

    pub(super) fn start_bake(&mut self, total: usize) {
        self.baking = Some(Baking { total, ..Baking::default() });
    }

    pub(super) fn note_clip(&mut self) {
        self.baking.get_or_insert_default().done += 1;
    }

    pub(super) fn end_bake(&mut self, ended: &Result<crate::clips::Baked, crate::clips::Error>) {
        let baking = self.baking.get_or_insert_default();
        baking.finished = true;
        baking.errors = match ended {
            Ok(baked) => (baked.failed.iter().take(MOST_ERRORS))
                .map(|(what, error)| format!("{what}: {error}"))
                .collect(),
            Err(error) => vec![error.to_string()],
        };
    }
}

impl Engine {
    /// The state of baking and reloading. They wait while it is held.
    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().expect("nothing panics with the status locked")
    }
}
