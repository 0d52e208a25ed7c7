use std::sync::{Arc, LazyLock};

use crate::speech::{Embedder, Models};

pub fn embedder() -> Arc<Embedder> {
    static EMBEDDER: LazyLock<Arc<Embedder>> =
        LazyLock::new(|| Arc::new(Embedder::load(&Models::new(None)).unwrap()));
    Arc::clone(&EMBEDDER)
}
