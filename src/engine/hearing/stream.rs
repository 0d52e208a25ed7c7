//! One conversation's stream of speech: gives a listener its recogniser and its clock.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::closure::closure;
use super::{RateIn, wake};
use crate::audio::{Resampler, from_pcm};
use crate::dialog::{Dialog, Speech};
use crate::engine::Engine;
use crate::protocol::ErrorCode;
use crate::speech::{self, Closure, Event, Listener, Priority, Recognizer, Transcript, Void};

/// A stream that stops for this long in mid-utterance is taken to have ended it.
const STALLED: Duration = Duration::from_millis(1_200);

pub struct Hearing {
    engine: Arc<Engine>,
    resampler: Resampler,
    /// Half a sample, when a frame ends inside one.
    odd_byte: Option<u8>,
    listener: Listener,
    recognizing: Option<BoxFuture<'static, speech::Result<(Transcript, Closure)>>>,
    /// The sound and the transcript of the last recognition.
    last: (Arc<[f32]>, Option<Transcript>),
    stalls_at: Option<Instant>,
    /// Until when the conversation is under way: it needs no wake phrase, and is not turned away.
    awake_until: Option<Instant>,
    /// Whether the dialog has been told of the present utterance.
    is_announced: bool,
    /// Whether the client has ended its speech, and whether it has had a turn or a refusal since
    /// it last did.
    is_ended: bool,
    is_settled: bool,
    told: VecDeque<Speech>,
}

impl Hearing {
    pub fn new(engine: Arc<Engine>, rate: RateIn) -> Self {
        Self {
            resampler: Resampler::new(rate.0, Recognizer::RATE).expect("the rate was checked"),
            odd_byte: None,
            listener: Listener::new(),
            recognizing: None,
            last: Default::default(),
            stalls_at: None,
            awake_until: None,
            is_announced: false,
            is_ended: false,
            is_settled: false,
            told: VecDeque::new(),
            engine,
        }
    }

    pub fn push(&mut self, pcm: &[u8]) {
        let pcm = [self.odd_byte.as_slice(), pcm].concat();
        self.odd_byte = pcm.as_chunks::<2>().1.first().copied();
        self.listener.push(&self.resampler.push(&from_pcm(&pcm)));
        self.stalls_at = Some(Instant::now() + STALLED);
    }

    pub fn end(&mut self) {
        self.is_ended = true;
        self.listener.end();
    }

    pub fn gap(&mut self) {
        self.listener.gap();
    }

    /// Whether someone is speaking to the daemon.
    pub fn is_mid_speech(&self) -> bool {
        self.is_announced && self.listener.is_mid_speech()
    }

    /// Waits until [`Hearing::poll`] may have more. It is safe to cancel.
    pub async fn progress(hearing: Option<&mut Self>) {
        match hearing {
            Some(hearing) => hearing.wait().await,
            None => std::future::pending().await,
        }
    }

    async fn wait(&mut self) {
        if let Some(recognizing) = &mut self.recognizing {
            let result = recognizing.await;
            self.recognizing = None;
            match result {
                Ok((transcript, closure)) => {
                    self.listener.heard(transcript.text.clone(), closure);
                    self.last.1 = Some(transcript);
                }
                Err(error) => {
                    if !matches!(error, speech::Error::Busy) {
                        tracing::error!("speech cannot be recognised: {error}");
                    }
                    self.listener.failed();
                }
            }
        } else if let Some(stalls_at) = self.stalls_at.filter(|_| self.listener.is_busy()) {
            tokio::time::sleep_until(stalls_at.into()).await;
            self.stalls_at = None;
            self.listener.end();
        } else {
            std::future::pending().await
        }
    }

    /// The next thing to tell the dialog.
    pub fn poll(&mut self, dialog: &Dialog) -> Option<Speech> {
        while self.told.is_empty() {
            match self.listener.poll()? {
                Event::Started => {
                    self.last.1 = None;
                    self.is_announced = false;
                    let is_awake = self.awake_until.is_some_and(|until| Instant::now() < until);
                    if is_awake || self.engine.config.hearing.wake_phrase.is_none() {
                        self.announce();
                    }
                    if !is_awake && self.engine.workers.is_behind() {
                        self.listener.turn_away();
                    }
                }
                Event::Recognize { samples, urgent } => {
                    self.recognize(samples.into(), urgent, dialog)
                }
                Event::Partial(text) => self.tell_words(&text, Speech::Partial),
                Event::Final(text) => {
                    self.is_settled = true;
                    let samples = self.last.0.clone();
                    self.tell_words(&text, |text| Speech::Final(text, samples));
                }
                Event::Ended => {
                    if take(&mut self.is_ended) & !take(&mut self.is_settled) {
                        self.told.push_back(Speech::Refused(
                            ErrorCode::EmptyTranscript,
                            "no words were heard".into(),
                        ));
                    }
                }
                Event::Resumed | Event::Void(_) if !self.is_announced => {}
                Event::Resumed => self.told.push_back(Speech::Resumed),
                Event::Void(why) => {
                    self.is_settled |= why != Void::Wordless;
                    self.told.push_back(refusal(why));
                }
            }
        }
        self.told.pop_front()
    }

    fn announce(&mut self) {
        if !std::mem::replace(&mut self.is_announced, true) {
            self.told.push_back(Speech::Started);
        }
    }

    /// Passes words on, unless they were not meant for the daemon.
    fn tell_words(&mut self, text: &str, speech: impl FnOnce(String) -> Speech) {
        let woken = addressed(&self.engine, text);
        if woken.is_some() || self.is_announced {
            let idle = Duration::from_secs(self.engine.config.dialog.idle_s.into());
            self.awake_until = Some(Instant::now() + idle);
            self.announce();
            // The phrase alone is a greeting.
            let words = woken.map_or(text, |rest| if rest.is_empty() { "Hello." } else { rest });
            self.told.push_back(speech(words.to_owned()));
        }
    }

    fn recognize(&mut self, samples: Arc<[f32]>, urgent: bool, dialog: &Dialog) {
        self.last.0 = samples.clone();
        let (engine, draft) = (self.engine.clone(), self.last.1.clone());
        let (snapshot, context) = (dialog.snapshot().clone(), dialog.context().clone());
        let may_end_early = urgent && !dialog.is_ordering();
        let job = move || {
            let transcript = engine.recognize(&samples, &snapshot, draft.as_ref())?;
            let words = addressed(&engine, &transcript.text).unwrap_or(&transcript.text);
            let route = || snapshot.router.select(words, &context);
            let closure =
                if may_end_early { closure(words, &snapshot.store, route) } else { Closure::Open };
            Ok((transcript, closure))
        };
        let priority = if urgent { Priority::Live } else { Priority::Partial };
        self.recognizing =
            Some(self.engine.workers.run(priority, job).map(Result::flatten).boxed());
    }
}

/// The words after the wake phrase, if they have it.
fn addressed<'a>(engine: &Engine, text: &'a str) -> Option<&'a str> {
    wake::after(engine.config.hearing.wake_phrase.as_ref()?, text)
}

fn refusal(why: Void) -> Speech {
    match why {
        Void::Wordless => Speech::Wordless,
        Void::Lost => Speech::Refused(
            ErrorCode::SpeechLost,
            "some of the utterance was lost or could not be recognised, so it is void".into(),
        ),
        Void::TurnedAway => Speech::Refused(
            ErrorCode::Busy,
            "more people are talking than the daemon can hear; try again in a moment".into(),
        ),
        Void::TooLong => Speech::Refused(
            ErrorCode::TooLarge,
            format!("an utterance is at most {} seconds long", Listener::LONGEST_SECONDS),
        ),
    }
}
