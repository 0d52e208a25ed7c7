//! A model that is loaded when it is first needed.

use std::sync::{Arc, Mutex, PoisonError};

use super::Result;

/// A place for a model. Its clones share it.
pub struct Lazy<T>(Arc<Mutex<Option<Arc<T>>>>);

impl<T> Lazy<T> {
    /// The model, loaded by the first thread that asks. After a failure, the next one tries again.
    /// This blocks while it loads or downloads, so call it on a worker.
    pub fn get(&self, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut model = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &*model {
            Some(model) => Ok(model.clone()),
            None => Ok(model.insert(Arc::new(load()?)).clone()),
        }
    }

    /// Frees the model, until it is next asked for. This blocks too.
    pub fn unload(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
