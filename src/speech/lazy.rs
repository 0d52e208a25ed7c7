//! A model that is loaded when it is first needed.

use std::sync::{Arc, Mutex, PoisonError};

use super::Result;

/// Loads its model once, on the first thread that asks. After a failure, the next one tries again.
pub struct Lazy<T> {
    load: Box<dyn Fn() -> Result<T> + Send + Sync>,
    model: Mutex<Option<Arc<T>>>,
}

impl<T> Lazy<T> {
    /// Does not call `load` yet.
    pub fn new(load: impl Fn() -> Result<T> + Send + Sync + 'static) -> Self {
        Self { load: Box::new(load), model: Mutex::new(None) }
    }

    /// The model. This blocks while it loads or downloads, so call it on a worker.
    pub fn get(&self) -> Result<Arc<T>> {
        let mut model = self.model.lock().unwrap_or_else(PoisonError::into_inner);
        match &*model {
            Some(model) => Ok(model.clone()),
            None => Ok(model.insert(Arc::new((self.load)()?)).clone()),
        }
    }
}
