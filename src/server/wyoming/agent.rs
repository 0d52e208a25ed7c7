//! The conversation agent. Each turn comes on a new connection, so sessions are kept by their ID.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard};

use lru::LruCache;

use super::Services;
use crate::engine::Session;
use crate::protocol::Outcome;

/// Past this, the one that has been quiet longest is forgotten.
const MOST_CONVERSATIONS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

pub(super) struct Agent {
    sessions: Mutex<LruCache<String, Session>>,
}

impl Agent {
    pub fn new() -> Self {
        Self { sessions: Mutex::new(LruCache::new(MOST_CONVERSATIONS)) }
    }

    /// The text that answers the words, and how the turn ended. Refused words get `fallback`.
    pub async fn reply(
        &self,
        services: &Services,
        words: &str,
        conversation: Option<String>,
    ) -> (String, Outcome) {
        let engine = &services.engine;
        let kept = conversation.as_ref().and_then(|id| self.sessions().pop(id));
        let mut session = kept.unwrap_or_else(|| Session::silent(engine.clone()));
        let Ok(answer) = session.ask(words).await else {
            let fallback = engine.snapshot().store.built_in("fallback");
            return (fallback.shown().to_owned(), Outcome::Fallback);
        };
        // The turn's record is among the effects that follow its last event.
        while session.try_next().is_some() {}
        services.scripts.remember(&session);
        if let Some(id) = conversation {
            self.sessions().put(id, session);
        }
        (answer.text, answer.outcome)
    }

    fn sessions(&self) -> MutexGuard<'_, LruCache<String, Session>> {
        self.sessions.lock().expect("nothing panics with the sessions locked")
    }
}
