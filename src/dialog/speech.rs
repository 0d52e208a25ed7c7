//! Turns that the daemon hears for itself: barge-in, and speech that resumes or comes to nothing.

use std::sync::Arc;

use super::outbox::Ending;
use super::turn::{Asked, Turn};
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
            Speech::Final(..) if !self.admits_turn() => {}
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
        self.turn.spoken.was_cut = self.is_mid_turn() || self.outbox.quiet_at(self.now) > self.now;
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
        let Turn { asked, outcome, said, spoken, .. } = &mut self.turn;
        if !spoken.was_cut || std::mem::replace(&mut spoken.was_repeated, true) {
            return;
        }
        match (&*asked, outcome.zip(spoken.via)) {
            (Asked::Words(_), None) => {
                let (asked, spoken) = (asked.clone(), std::mem::take(spoken));
                self.begin_with(asked, spoken);
            }
            (_, Some((outcome @ (Outcome::Answer | Outcome::Clarify), via)))
                if !said.iter().any(Utterance::is_safety) =>
            {
                let said = std::mem::take(said);
                self.start_response(Some(self.last_response));
                said.into_iter().for_each(|utterance| self.say(utterance));
                self.end_response(Ending::Done(outcome, via));
            }
            (_, Some((Outcome::ProposeAction | Outcome::Escalate, via))) => self.review_again(via),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::contract::Level;
    use crate::dialog::{Audio, DialogConfig, Effect, Input, Responder, Snapshot};
    use crate::route::Router;
    use crate::store::Store;

    /// What is said and flushed, if the speech comes all at one moment and each line lasts a second.
    fn told(speech: impl IntoIterator<Item = Speech>) -> Vec<String> {
        let store = r#"
            fields.price.type = "money"
            items.kite = { name = "kite", price = "9" }
            items.ball = { name = "ball", price = "2" }
        "#;
        let (store, now) = (Arc::new(Store::from_toml(store).unwrap()), Instant::now());
        let router = Router::new(store.clone(), None).unwrap();
        let snapshot = Arc::new(Snapshot::new(store, router, Level::default()));
        let mut dialog =
            Dialog::new(snapshot, DialogConfig::default(), Responder::Selector, true, now);
        let mut told = Vec::new();
        for speech in speech {
            dialog.handle(now, Input::Speech(speech));
            while let Some(effect) = dialog.poll_effect() {
                match effect {
                    Effect::Render(ticket, _) => {
                        let audio = Audio { pcm: vec![0; 16_000].into(), rate: 8_000 };
                        dialog.handle(now, Input::Rendered(ticket, Some(audio)));
                    }
                    Effect::Send(ServerMessage::Say { id, .. }) => {
                        assert!(dialog.is_busy(), "a shutdown would not wait for the line's audio");
                        told.extend(id)
                    }
                    Effect::Send(ServerMessage::Flush) => told.push("flush".into()),
                    _ => {}
                }
            }
        }
        told
    }

    fn said(text: &str) -> Speech {
        Speech::Final(text.into(), Arc::default())
    }

    #[test]
    fn an_answer_that_a_noise_cut_short_is_given_once_more() {
        use Speech::{Started, Wordless};
        let told = told([said("how much is the kite"), Started, Wordless, Started, Wordless]);
        assert_eq!(told, ["kite.price", "flush", "kite.price", "flush"]);
    }

    #[test]
    fn a_withdrawn_turn_leaves_no_focus_behind() {
        let (kite, ball) = (said("how much is the kite"), said("how much is the ball"));
        let told = told([kite, ball, Speech::Resumed, said("how much is it")]);
        assert_eq!(told[2..], ["ball.price", "flush", "kite.price"]);
    }
}
