//! The conversation with whoever stands at the daemon's own microphone.

use std::sync::Arc;

use crate::audio::{Captured, Microphone};
use crate::engine::{Engine, Output, Session};
use crate::protocol::ServerMessage;

impl Engine {
    /// Answers what the microphone hears, for as long as the future is polled, and passes each
    /// event to `on_event`. From now on the engine is healthy only while the microphone is.
    pub async fn converse(
        self: Arc<Self>,
        mut microphone: Microphone,
        mut on_event: impl FnMut(&ServerMessage),
    ) {
        self.microphone.get_or_init(|| microphone.health());
        let mut session = Session::new(self.clone(), false);
        let mut under_way = None;
        loop {
            under_way = session.is_busy().then(|| under_way.unwrap_or_else(|| self.begin()));
            tokio::select! {
                captured = microphone.next() => match captured {
                    Captured::Pcm(pcm) => session.hear(&pcm),
                    Captured::Gap => session.lose_audio(),
                },
                output = session.next() => if let Output::Event(event) = output {
                    on_event(&event);
                },
            }
        }
    }
}
