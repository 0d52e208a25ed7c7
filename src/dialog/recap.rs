//! What a turn came to, once it is known how much of it was heard.

use std::time::{Duration, Instant};

use super::outbox::Ending;
use super::timers::Timer;
use super::{Dialog, Effect, Utterance};
use crate::protocol::{CancelReason, Outcome, TurnId, Via};
use crate::store::FactId;

/// One turn as the user experienced it, for the records and for a provider's history.
#[derive(Debug, Default)]
pub struct Recap {
    /// The turn.
    pub turn: TurnId,
    /// The user's words.
    pub words: String,
    /// How it ended, unless it was interrupted first.
    pub done: Option<(Outcome, Via)>,
    /// The guard's cancels, each with the facts that the claim was held against.
    pub cancels: Vec<(CancelReason, Vec<FactId>)>,
    /// The lines that were sent.
    pub lines: Vec<Told>,
    /// From the user's words to the choice of the first line.
    pub routing: Duration,
    /// From that choice to the line being sent.
    pub voicing: Duration,
}

/// One line that was sent.
#[derive(Debug)]
pub struct Told {
    /// Its words.
    pub utterance: Utterance,
    /// How much of its audio was heard.
    pub heard: Duration,
    /// All of its audio.
    pub length: Duration,
}

/// A recap in the making.
pub(super) struct Tally {
    recap: Recap,
    began: Instant,
    chose: Option<Instant>,
}

impl Tally {
    pub fn new(began: Instant) -> Self {
        Self { recap: Recap::default(), began, chose: None }
    }

    pub fn note_line(&mut self, now: Instant) {
        self.chose.get_or_insert(now);
    }

    pub fn note_ending(&mut self, ending: &Ending) {
        match ending {
            Ending::Done(outcome, via) => self.recap.done = Some((*outcome, *via)),
            Ending::Cancelled(
                reason @ (CancelReason::Mismatch | CancelReason::Unsupported),
                facts,
            ) => {
                self.recap.cancels.push((*reason, facts.clone()));
            }
            Ending::Cancelled(..) => {}
        }
    }
}

impl Dialog {
    /// Settles a turn that has been played out, or sets the timer for when it will have been.
    pub(super) fn settle_once_heard(&mut self) {
        if self.tally.is_none() || self.is_mid_turn() || self.outbox.is_stalled() {
            return;
        }
        match self.outbox.quiet_at(self.now) {
            quiet if quiet <= self.now => self.settle(),
            quiet => self.timers.set(Timer::Heard, quiet),
        }
    }

    pub(super) fn settle(&mut self) {
        self.timers.stop(Timer::Heard);
        let Some(Tally { recap, began, chose }) = self.tally.take() else { return };
        let (lines, first_sent) = self.outbox.take_told(self.turn.id);
        let chose = chose.unwrap_or(self.now);
        let voicing =
            first_sent.map(|sent| sent.saturating_duration_since(chose)).unwrap_or_default();
        let recap = Recap {
            turn: self.turn.id,
            words: self.turn.words().to_owned(),
            lines,
            routing: chose - began,
            voicing,
            ..recap
        };
        self.outbox.effects.push_back(Effect::Settle(Box::new(recap)));
    }
}
