//! The daemon's own speaker, shared by its conversations.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::audio::Speaker;
use crate::dialog::Audio;

/// What a sound card may still hold once the queue is empty.
const DEVICE_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(super) struct Playout {
    speaker: Speaker,
    voices: Arc<AtomicU64>,
    /// The voice that last queued a safety line, and when that line ends.
    protected: Arc<Mutex<Option<(u64, Instant)>>>,
}

/// One conversation's use of the speaker.
pub(super) struct Voice {
    playout: Playout,
    id: u64,
}

impl Playout {
    pub fn new(speaker: Speaker) -> Self {
        Self { speaker, voices: Arc::default(), protected: Arc::default() }
    }

    pub fn is_healthy(&self) -> bool {
        self.speaker.health().is_good()
    }

    /// Waits until the queue has been heard.
    pub async fn finish(&self) {
        let queued = self.speaker.queued();
        if !queued.is_zero() {
            tokio::time::sleep(queued + DEVICE_DELAY).await;
        }
    }

    pub fn voice(&self) -> Voice {
        Voice { playout: self.clone(), id: self.voices.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Voice {
    pub fn play(&self, audio: &Audio, is_safety: bool) {
        let Playout { speaker, protected, .. } = &self.playout;
        speaker.play(audio.pcm.clone(), audio.rate);
        if is_safety && let Ok(mut protected) = protected.lock() {
            *protected = Some((self.id, Instant::now() + speaker.queued()));
        }
    }

    /// A dialog spares its own safety lines, but cannot know of another's.
    pub fn flush(&self) {
        let protected = self.playout.protected.lock().ok().and_then(|protected| *protected);
        if protected.is_none_or(|(voice, ends)| voice == self.id || ends <= Instant::now()) {
            self.playout.speaker.flush();
        }
    }
}
