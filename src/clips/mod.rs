//! The audio of each line: found in memory or on disk, or rendered now.
//!
//! A clip is keyed by its spoken text and its voice, so an edited fact can never play old audio.

mod bake;
mod clip;
mod config;
mod disk;
mod memory;
#[cfg(test)]
mod tests;
mod voice;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::{BoxFuture, FutureExt, Shared};

pub use self::bake::Baked;
pub use self::clip::Clip;
pub use self::config::VoiceConfig;
use self::disk::{Disk, Key};
use self::memory::Memory;
use self::voice::Voice;
use crate::speech::{self, Models, Priority, Workers};

/// About two minutes of speech, which takes half a minute to render.
const LONGEST_TEXT: usize = 2_000;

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
}

impl Error {
    /// Whether this text alone is affected, and others can still be spoken.
    pub fn is_about_the_text(&self) -> bool {
        matches!(self, Self::TooLong | Self::Silent)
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
    memory: Mutex<Memory>,
    /// The clips being read or rendered, so that all who want one share the work.
    underway: Mutex<HashMap<Key, Shared<BoxFuture<'static, Result<Obtained, Error>>>>>,
}

#[derive(Clone)]
struct Obtained {
    clip: Clip,
    /// A clip that could not be saved still answers the turn, but fails a bake.
    saved: Result<(), Error>,
}

impl Clips {
    /// Opens a clips folder, which need not exist yet. The voice is loaded when it is first needed.
    pub fn open(
        folder: &Path,
        config: &VoiceConfig,
        models: Models,
        workers: Workers,
    ) -> Result<Self, Error> {
        let voice = Voice::new(config, models, workers)?;
        Ok(Self(Arc::new(Inner {
            identity: voice.identity(),
            voice,
            disk: Disk::new(folder.join("cache"), u64::from(config.cache_mib) << 20),
            memory: Mutex::new(Memory::new()),
            underway: Mutex::default(),
        })))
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
        let Obtained { clip, saved } = self.obtain(spoken, Priority::Live).await?;
        if let Err(error) = saved {
            tracing::warn!("{error}");
        }
        lock(&self.0.memory).put(self.key(spoken), clip.clone());
        Ok(clip)
    }

    fn key(&self, spoken: &str) -> Key {
        Key::new(&self.0.identity, spoken)
    }

    /// The work runs as a task of its own, so an interrupted turn does not waste it.
    async fn obtain(&self, spoken: &str, priority: Priority) -> Result<Obtained, Error> {
        if spoken.chars().count() > LONGEST_TEXT {
            return Err(Error::TooLong);
        }
        let key = self.key(spoken);
        let start = || {
            let (clips, spoken) = (self.clone(), spoken.to_owned());
            let task = tokio::spawn(async move {
                let obtained = clips.read_or_render(key, &spoken, priority).await;
                lock(&clips.0.underway).remove(&key);
                obtained
            });
            task.map(|ended| ended.unwrap_or_else(|cause| Err(Error::Voice(cause.to_string()))))
                .boxed()
                .shared()
        };
        let work = lock(&self.0.underway).entry(key).or_insert_with(start).clone();
        work.await
    }

    async fn read_or_render(
        &self,
        key: Key,
        spoken: &str,
        priority: Priority,
    ) -> Result<Obtained, Error> {
        if let Some(clip) = self.on_disk(move |disk| disk.read(key)).await? {
            return Ok(Obtained { clip, saved: Ok(()) });
        }
        let clip = Clip::master(&self.0.voice.render(spoken, 0, priority).await?)?;
        let copy = clip.clone();
        let saved = self.on_disk(move |disk| disk.write(key, &copy)).await?;
        Ok(Obtained { clip, saved: saved.map_err(|cause| Error::Disk(cause.to_string())) })
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Disk) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let inner = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&inner.disk)).await;
        done.map_err(|cause| Error::Disk(cause.to_string()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with a lock of the clips held")
}
