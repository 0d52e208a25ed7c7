//! Every wait in a conversation.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;

/// `[dialog]`: how long a conversation waits, and how fast it may go.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DialogConfig {
    /// Milliseconds after a partial transcript, at which the turn ends without a final one.
    pub transcript_ms: u32,
    /// Milliseconds to wait for the next piece of a draft, before answering without it.
    pub draft_ms: u32,
    /// Seconds of quiet, after which the conversation is forgotten.
    pub idle_s: u32,
    /// Seconds from a proposal, after which it can no longer be approved.
    pub proposal_s: u32,
    /// The most turns in a minute. The default leaves room for a developer's test suite.
    pub max_turns_a_minute: u32,
}

impl Default for DialogConfig {
    fn default() -> Self {
        Self {
            transcript_ms: 2000,
            draft_ms: 8000,
            idle_s: 30,
            proposal_s: 120,
            max_turns_a_minute: 60_000,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Timer {
    /// Partial transcripts stopped, and no final one came.
    Transcript,
    /// The client's own model went quiet.
    Draft,
    /// The last line has been played.
    Heard,
    /// A proposal was left unanswered.
    Proposal,
    /// The customer has left.
    Idle,
}

const ALL: [Timer; 5] =
    [Timer::Proposal, Timer::Transcript, Timer::Draft, Timer::Heard, Timer::Idle];

#[derive(Default)]
pub(super) struct Timers([Option<Instant>; ALL.len()]);

impl Timers {
    pub fn set(&mut self, timer: Timer, at: Instant) {
        self.0[timer as usize] = Some(at);
    }

    pub fn stop(&mut self, timer: Timer) {
        self.0[timer as usize] = None;
    }

    pub fn next(&self) -> Option<Instant> {
        self.0.iter().flatten().min().copied()
    }

    pub fn take_due(&mut self, now: Instant) -> Option<Timer> {
        ALL.into_iter().find(|&timer| self.0[timer as usize].take_if(|at| *at <= now).is_some())
    }
}
