//! Turns a settled turn into its records, its metrics and a duplex provider's history.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Engine;
use crate::contract::PROMPT_VERSION;
use crate::dialog::{Recap, Told, Utterance};
use crate::model::{Failure, Heard};
use crate::protocol::ServerMessage;
use crate::record::{self, LineHeard, Reason, Record, Stages, Summary, Tokens, Versions};
use crate::store::{FactId, Store};

/// What a live model did in a turn. It outlives the task, which a cancel drops in mid-request.
#[derive(Clone, Default)]
pub(super) struct Work(Arc<Mutex<Done>>);

#[derive(Default)]
pub(super) struct Done {
    pub model_began: Option<Instant>,
    pub model_ended: Option<Instant>,
    pub repairs: u32,
    pub reason: Option<Reason>,
    tokens: Tokens,
}

impl Work {
    pub fn note<T>(&self, change: impl FnOnce(&mut Done) -> T) -> T {
        change(&mut self.0.lock().expect("nothing panics with the work locked"))
    }

    pub fn add_tokens(&self, input: u32, output: u32) {
        self.note(|work| {
            work.tokens = Tokens {
                input: work.tokens.input.saturating_add(input),
                output: work.tokens.output.saturating_add(output),
            }
        });
    }
}

impl From<&Failure> for Reason {
    fn from(failure: &Failure) -> Self {
        match failure {
            Failure::Unreachable | Failure::Resting => Self::Unreachable,
            Failure::Status { .. } | Failure::ForcingRefused | Failure::Broken => {
                Self::ProviderError
            }
            Failure::Refused => Self::Refused,
            Failure::Timeout => Self::Timeout,
            Failure::TooLong | Failure::TooManySteps => Self::OverBudget,
            Failure::Invalid => Self::Invalid,
        }
    }
}

impl Engine {
    /// Records and counts a turn, and returns its `recap` event.
    pub(super) fn record_turn(&self, store: &Store, recap: Recap, work: &Work) -> ServerMessage {
        let work = work.note(std::mem::take);
        let ms = |time: Duration| (time.as_micros() as f32) / 1000.0;
        let model = work
            .model_began
            .map(|began| work.model_ended.map_or(recap.routing, |ended| ended - began));
        let heard = |told: &Told| LineHeard {
            id: told.utterance.line().map(|line| line.id().to_string()),
            heard_ms: told.heard.as_millis() as u32,
            of_ms: told.length.as_millis() as u32,
        };
        let versions = Versions {
            store: store.version().to_owned(),
            prompt: PROMPT_VERSION,
            model: self.model_name.clone(),
        };
        let at_ms = record::now_ms();
        let turn = record::Turn {
            at_ms,
            outcome: recap.done.map(|(outcome, _)| outcome),
            via: recap.done.map(|(_, via)| via),
            reason: work.reason.or(recap.cancels.first().map(|_| Reason::Guarded)),
            lines: recap.lines.iter().map(heard).collect(),
            versions: versions.clone(),
            ms: Stages {
                route: ms(recap.routing),
                model: ms(model.unwrap_or_default()),
                voice: ms(recap.voicing),
            },
            tokens: work.tokens,
            repairs: work.repairs,
        };
        self.metrics.observe(&turn);
        let model_failed = work.reason.is_some_and(|reason| reason != Reason::Uncertain);
        let event = ServerMessage::Recap { turn: recap.turn, ms: turn.ms, model_failed };
        for (reason, facts) in recap.cancels {
            let facts = facts.iter().map(FactId::to_string).collect();
            self.record(
                Summary::Cancel(record::Cancel {
                    at_ms,
                    reason,
                    facts,
                    versions: versions.clone(),
                }),
                None,
            );
        }
        self.record(Summary::Turn(turn), Some(recap.words).filter(|words| !words.is_empty()));
        event
    }

    /// Records how a proposal ended, if that is what the event says.
    pub(super) fn record_action(&self, event: &ServerMessage) {
        if let ServerMessage::ActionResult { proposal, action, status } = event {
            let (proposal, action) = (proposal.0.clone(), action.clone());
            self.record(
                Summary::Action(record::Action {
                    at_ms: record::now_ms(),
                    proposal,
                    action,
                    status: *status,
                }),
                None,
            );
        }
    }

    pub(super) fn record(&self, summary: Summary, prose: Option<String>) {
        if self.recorder.get().is_some_and(|recorder| !recorder.write(Record { summary, prose })) {
            self.metrics.records_dropped.inc();
        }
    }
}

/// A line that was cut short is left out, since the provider cannot be told how much of it was heard.
pub(super) fn heard(recap: &Recap) -> Heard {
    let (own_voice, ours): (Vec<_>, Vec<_>) =
        recap.lines.iter().partition(|told| matches!(told.utterance, Utterance::Voice(..)));
    Heard {
        own_voice: own_voice
            .first()
            .map_or(Some(Duration::ZERO), |told| (told.heard < told.length).then_some(told.heard)),
        lines: ours
            .iter()
            .filter(|told| told.heard == told.length)
            .map(|told| told.utterance.shown())
            .collect(),
    }
}
