//! From sound to words: what all conversations share in order to hear.

mod closure;
mod expected;
mod microphone;
mod stream;
mod wake;

use std::sync::{Arc, Mutex, PoisonError};

use schemars::JsonSchema;
use serde::Deserialize;

use self::expected::Expected;
pub(super) use self::stream::Hearing;
use super::Engine;
use crate::audio::{self, Resampler, Sound};
use crate::dialog::Snapshot;
use crate::speech::{self, Listener, Models, Priority, Recognizer, Transcript};

/// Below this confidence the recogniser is making words out of noise.
const LEAST_CONFIDENCE: f32 = 0.3;

/// `[hearing]`: how the daemon listens.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HearingConfig {
    /// If set, a conversation starts only with these words.
    pub wake_phrase: Option<String>,
    /// Never listen to the microphone while the speaker plays, however well its echo is cancelled.
    pub half_duplex: bool,
}

/// The sample rate of a client's audio, which is known to be one that can be heard.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "u32")]
pub struct RateIn(u32);

impl Default for RateIn {
    fn default() -> Self {
        Self(Recognizer::RATE)
    }
}

impl TryFrom<u32> for RateIn {
    type Error = audio::Error;

    fn try_from(rate: u32) -> Result<Self, Self::Error> {
        Resampler::RATES.contains(&rate).then_some(Self(rate)).ok_or(audio::Error::Rate(rate))
    }
}

/// The recogniser, and what it expects of the store that it last heard for.
pub(super) struct Ears {
    models: Models,
    expected: Mutex<Option<(String, Arc<Expected>)>>,
}

impl Ears {
    pub fn new(models: Models) -> Self {
        Self { models, expected: Mutex::default() }
    }
}

impl Engine {
    /// The words in a recording of one utterance. They are empty if it has none.
    pub async fn transcribe(self: &Arc<Self>, sound: Sound) -> anyhow::Result<String> {
        Ok(self.hear_recording(sound).await?.0)
    }

    /// The words, and the part of the sound that they were heard in.
    pub(super) async fn hear_recording(
        self: &Arc<Self>,
        sound: Sound,
    ) -> anyhow::Result<(String, Arc<[f32]>)> {
        let (engine, snapshot) = (self.clone(), self.snapshot());
        let transcribe = move || {
            let speech =
                Listener::speech_in(&sound.at_rate(Recognizer::RATE)?.samples).unwrap_or_default();
            let longest = Listener::LONGEST_SECONDS;
            let seconds = speech.len() / Recognizer::RATE as usize;
            anyhow::ensure!(seconds <= longest, "an utterance is at most {longest} seconds long");
            Ok((engine.recognize(&speech, &snapshot, None)?.text, speech.into()))
        };
        self.workers.run(Priority::Live, transcribe).await?
    }

    /// Loads the recogniser and each store's vocabulary ahead of the first word, for as long as the
    /// future is polled.
    pub(super) async fn keep_ready_to_hear(self: &Arc<Self>) {
        let mut snapshots = self.snapshot.subscribe();
        loop {
            let (engine, snapshot) = (self.clone(), snapshots.borrow_and_update().clone());
            let ready =
                tokio::task::spawn_blocking(move || engine.recognize(&[], &snapshot, None)).await;
            if let Ok(Err(error)) = ready {
                tracing::warn!("speech cannot be recognised yet: {error}");
            }
            let _ = snapshots.changed().await;
        }
    }

    /// It blocks, so it runs on a worker.
    fn recognize(
        &self,
        speech: &[f32],
        snapshot: &Snapshot,
        draft: Option<&Transcript>,
    ) -> speech::Result<Transcript> {
        let expected = self.expected(snapshot);
        let mut transcript =
            self.ears.models.recognizer()?.transcribe(speech, &expected.vocabulary, draft);
        let has_words = transcript.confidence >= LEAST_CONFIDENCE
            && transcript.text.contains(char::is_alphanumeric);
        transcript.text = if has_words {
            expected.respell(&transcript.text, &snapshot.store)
        } else {
            String::new()
        };
        Ok(transcript)
    }

    fn expected(&self, snapshot: &Snapshot) -> Arc<Expected> {
        let mut kept = self.ears.expected.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|(version, _)| version != snapshot.store.version());
        let build = || {
            let mut expected = Expected::new(&snapshot.store);
            self.config.hearing.wake_phrase.iter().for_each(|phrase| expected.add_name(phrase));
            (snapshot.store.version().to_owned(), Arc::new(expected))
        };
        kept.get_or_insert_with(build).1.clone()
    }
}
