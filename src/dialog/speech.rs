//! Turns that the daemon hears for itself: barge-in, and speech that resumes or comes to nothing.

use std::sync::Arc;

use super::outbox::Ending;
use super::turn::Asked;
use super::{Dialog, Utterance};
use crate::protocol::{ErrorCode, Outcome, ServerMessage, Via};
use crate::route::Context;
use crate::spoken::words;

/// What the daemon's own hearing reports.
#[derive(Debug)]
pub enum Speech {
    /// Someone has begun to speak.
    Started,
    /// The speaker of the last turn went on, and the next `Final` holds both parts.
    Resumed,
    /// The words so far.
    Partial(String),
    /// The words of a turn, and their sound at 16 kHz.
    Final(String, Arc<[f32]>),
    /// What began was only a noise.
    Wordless,
    /// What began is void.
    Refused(ErrorCode, String),
}

/// What is kept of a turn that came as speech.
#[derive(Default)]
pub(super) struct Spoken {
    pub sound: Option<Arc<[f32]>>,
    /// The context before the turn, to go back to if it is withdrawn.
    pub before: Context,
    /// Whether speech cut its answer short, and whether the answer has been given again.
    was_cut: bool,
    was_repeated: bool,
    pub via: Option<Via>,
}

impl Dialog {
    pub(super) fn hear_speech(&mut self, speech: Speech) {
        match speech {
            Speech::Started => self.barge_in(),
            Speech::Resumed => {
                self.barge_in();
                if self.turn.spoken.sound.is_some() {
                    self.context = self.turn.spoken.before.clone();
                    self.turn.asked = Asked::Nothing;
                }
            }
            Speech::Partial(text) | Speech::Final(text, _) if self.is_echo(&text) => {}
            Speech::Partial(text) => self.send_transcript(text, false),
            Speech::Final(text, sound) => {
                self.interrupt();
                self.send_transcript(text.clone(), true);
                let spoken = Spoken {
                    sound: Some(sound),
                    before: self.context.clone(),
                    ..Spoken::default()
                };
                self.begin_with(Asked::Words(text), spoken);
            }
            Speech::Wordless => self.carry_on(),
            Speech::Refused(code, message) => self.refuse(code, message),
        }
    }

    fn barge_in(&mut self) {
        self.outbox.send(ServerMessage::SpeechStarted);
        self.turn.spoken.was_cut = self.outbox.quiet_at(self.now) > self.now;
        self.interrupt();
    }

    /// Whether the words are only the start of the answer that they cut short, which is what a
    /// client with no echo cancellation sends back. Answering them would never end.
    fn is_echo(&self, text: &str) -> bool {
        let said = self.turn.said.iter().take(1).map(Utterance::shown);
        self.turn.spoken.was_cut
            && said.into_iter().any(|said| words(&said).starts_with(&words(text)))
    }

    /// A cough or a clatter should not cost the listener an answer, so it is given once more.
    fn carry_on(&mut self) {
        let Spoken { was_cut: true, was_repeated: false, via: Some(via), .. } = self.turn.spoken
        else {
            return;
        };
        let Some(outcome @ (Outcome::Answer | Outcome::Clarify)) = self.turn.outcome else {
            return;
        };
        if !self.turn.said.iter().any(Utterance::is_safety) {
            self.turn.spoken.was_repeated = true;
            self.start_response(Some(self.last_response));
            std::mem::take(&mut self.turn.said)
                .into_iter()
                .for_each(|utterance| self.say(utterance));
            self.end_response(Ending::Done(outcome, via));
        }
    }
}
