//! The audio of each line: found in memory or on disk, or rendered now.
//!
//! A clip is keyed by its spoken text and its voice, so an edited fact can never play old audio.
//! None plays before it has been recognised and heard to say its text.

mod bake;
mod clip;
mod config;
mod disk;
mod ear;
mod memory;
mod obtain;
mod recordings;
#[cfg(test)]
mod tests;
mod voice;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::{BoxFuture, Shared};
use lru::LruCache;

pub use self::bake::Baked;
pub use self::clip::Clip;
pub use self::config::VoiceConfig;
use self::disk::{Disk, Key};
use self::ear::Ear;
use self::memory::Memory;
use self::obtain::Obtained;
use self::recordings::Recordings;
use self::voice::Voice;
use crate::speech::{self, Models, Priority, Workers};
use crate::store::Store;

/// About two minutes of speech, which takes half a minute to render.
const LONGEST_TEXT: usize = 2_000;
/// Failed clips that are remembered, so that each asking does not cost three more takes.
const REMEMBERED_FAILURES: NonZeroUsize = NonZeroUsize::new(1_024).unwrap();

/// Why there is no clip.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The `[voice]` table is wrong.
    #[error("[voice]: {0}")]
    Config(String),
    /// The voice could not be loaded, reached or run.
    #[error("the voice failed: {0}")]
    Voice(String),
    /// The cache could not be written.
    #[error("cannot save a clip: {0}")]
    Disk(String),
    /// The text is past the limit.
    #[error("it is longer than {LONGEST_TEXT} characters: split it into several lines")]
    TooLong,
    /// The voice made no sound of the text.
    #[error("it has no words that the voice can say: respell them in [pronounce]")]
    Silent,
    /// The clip failed its check by ear.
    #[error("it is heard as {0:?}: respell the word in [pronounce], reword the line, or record it")]
    Misheard(String),
    /// A person's recording cannot be read.
    #[error("{0}")]
    Recording(String),
}

impl Error {
    /// Whether this text alone is affected, and others can still be spoken.
    pub fn is_about_the_text(&self) -> bool {
        matches!(self, Self::TooLong | Self::Silent | Self::Misheard(_) | Self::Recording(_))
    }
}

impl From<speech::Error> for Error {
    fn from(cause: speech::Error) -> Self {
        Self::Voice(cause.to_string())
    }
}

impl From<crate::audio::Error> for Error {
    fn from(cause: crate::audio::Error) -> Self {
        Self::Voice(cause.to_string())
    }
}

impl From<reqwest::Error> for Error {
    fn from(cause: reqwest::Error) -> Self {
        Self::Voice(format!("{:#}", anyhow::Error::new(cause.without_url())))
    }
}

/// A handle on the clips of one folder and one voice.
#[derive(Clone)]
pub struct Clips(Arc<Inner>);

struct Inner {
    voice: Voice,
    identity: String,
    disk: Disk,
    folder: PathBuf,
    models: Models,
    workers: Workers,
    known: Mutex<Arc<Known>>,
    refused: Mutex<LruCache<Key, Error>>,
    memory: Mutex<Memory>,
    /// The clips being read or rendered, so that all who want one share the work.
    underway: Mutex<HashMap<Key, Underway>>,
}

type Underway = Shared<BoxFuture<'static, Result<Obtained, Error>>>;

/// What the clips know of the store.
#[derive(Default)]
struct Known {
    ear: Ear,
    recordings: Recordings,
    phrases: Vec<String>,
    /// Whether orders are read back, each of which needs the voice at once.
    reads_back: bool,
}

impl Clips {
    /// Opens a clips folder, which need not exist yet. The voice is loaded when it is first needed.
    pub fn open(
        folder: &Path,
        config: &VoiceConfig,
        models: Models,
        workers: Workers,
    ) -> Result<Self, Error> {
        let voice = Voice::new(config, models.clone(), workers.clone())?;
        Ok(Self(Arc::new(Inner {
            identity: voice.identity(),
            voice,
            disk: Disk::new(folder.join("cache"), u64::from(config.cache_mib) << 20),
            memory: Mutex::new(Memory::new()),
            underway: Mutex::default(),
            folder: folder.into(),
            models,
            workers,
            known: Mutex::default(),
            refused: Mutex::new(LruCache::new(REMEMBERED_FAILURES)),
        })))
    }

    /// Learns a store's values, and finds the recordings of its lines. `phrases` are baked beside
    /// the store's own. It blocks.
    pub fn follow(&self, store: &Store, phrases: impl IntoIterator<Item = &'static str>) {
        let phrases: Vec<_> = phrases.into_iter().map(String::from).collect();
        let recordings = Recordings::find(&self.0.folder, store, &phrases);
        let (ear, reads_back) = (Ear::new(store), !store.actions().is_empty());
        *lock(&self.0.known) = Arc::new(Known { ear, recordings, phrases, reads_back });
    }

    /// A sentence about each recording that no line of the store plays.
    pub fn unused_recordings(&self) -> Vec<String> {
        let note = |path: &PathBuf| {
            let (sound, text) = (path.display(), path.with_extension("txt"));
            format!(
                "{sound} does not play, since {} does not hold the words of any line",
                text.display()
            )
        };
        self.known().recordings.unused.iter().map(note).collect()
    }

    /// The sample rate of every clip.
    pub fn rate(&self) -> u32 {
        Clip::RATE
    }

    /// The clip of a spoken text, if it is in memory.
    pub fn ready(&self, spoken: &str) -> Option<Clip> {
        lock(&self.0.memory).get(self.key(spoken))
    }

    /// The clip of a spoken text: from memory, from disk, or rendered now, ahead of any baking.
    pub async fn get(&self, spoken: &str) -> Result<Clip, Error> {
        if let Some(clip) = self.ready(spoken) {
            return Ok(clip);
        }
        let Obtained { clip, saved, .. } = self.obtain(spoken, Priority::Live).await?;
        if let Err(error) = saved {
            tracing::warn!("{error}");
        }
        lock(&self.0.memory).put(self.key(spoken), clip.clone());
        Ok(clip)
    }

    fn known(&self) -> Arc<Known> {
        lock(&self.0.known).clone()
    }

    /// The key of the text's recording if it has one, and otherwise of the voice's clip.
    fn key(&self, spoken: &str) -> Key {
        match self.known().recordings.of(spoken) {
            Some(recording) => Key::new(&recording.identity, spoken),
            None => self.voice_key(spoken),
        }
    }

    fn voice_key(&self, spoken: &str) -> Key {
        Key::new(&self.0.identity, spoken)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with a lock of the clips held")
}
