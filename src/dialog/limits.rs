//! What one client may ask of its conversation.

use std::time::{Duration, Instant};

use super::Dialog;
use crate::protocol::ErrorCode;

/// Safety lines are never flushed, so without this a client could queue speech without end.
/// It leaves room for a test suite that asks its questions without playing the answers.
const LONGEST_BACKLOG: Duration = Duration::from_secs(20 * 60);
/// Several whole drafts that still wait for their audio.
const MOST_UNSENT_STEPS: usize = 2000;
const MINUTE: Duration = Duration::from_secs(60);

/// The turns in the current minute.
#[derive(Default)]
pub(super) struct TurnRate(Option<(Instant, u32)>);

impl TurnRate {
    fn count(&mut self, now: Instant) -> u32 {
        self.0.take_if(|(began, _)| now >= *began + MINUTE);
        let (_, turns) = self.0.get_or_insert((now, 0));
        *turns = turns.saturating_add(1);
        *turns
    }
}

impl Dialog {
    /// Whether a turn or a draft may start. If not, the client is told why.
    pub(super) fn admits_turn(&mut self) -> bool {
        let most = self.config.max_turns_a_minute;
        let refusal = if self.turn_rate.count(self.now) > most {
            format!("a conversation has at most {most} turns a minute")
        } else if self.outbox.unsent() > MOST_UNSENT_STEPS
            || self.outbox.protected_for(self.now) > LONGEST_BACKLOG
        {
            "too much speech is waiting to be heard; let it play".to_owned()
        } else {
            return true;
        };
        self.refuse(ErrorCode::TooFast, refusal);
        false
    }
}
