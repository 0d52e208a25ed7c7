//! Moves a conversation to a new snapshot of the store.

use std::sync::Arc;

use super::turn::{Phase, Purpose};
use super::{Dialog, Snapshot, Task, Utterance};
use crate::protocol::ServerMessage;
use crate::route::Context;

impl Dialog {
    /// A turn that is under way, or whose lines no longer hold, starts again.
    pub(super) fn change_store(&mut self, snapshot: Arc<Snapshot>) {
        let old = std::mem::replace(&mut self.snapshot, snapshot);
        let store = self.snapshot.store.clone();
        self.outbox.send(ServerMessage::StoreChanged { store: store.version().to_owned() });
        let is_unstarted = matches!(self.turn.phase, Phase::Screening | Phase::AwaitingDraft);
        let is_void = self.outbox.is_void_in(&store, self.now);
        let starts_again = !is_unstarted && (is_void || self.turn.response.is_some());
        if starts_again {
            self.abandon();
            self.turn.said.clear();
            self.turn.outcome = None;
        }
        if is_void || starts_again {
            self.outbox.stop(self.now, |utterance| !is_void && utterance.is_safety());
        }
        self.carry_over();
        self.carry_order(&old.store);
        if starts_again {
            self.start_response(Some(self.last_response));
            self.route(Purpose::Answer);
        } else if matches!(self.turn.phase, Phase::Screening) {
            self.think(Task::Screen);
        }
    }

    /// Puts what the conversation remembers into the new snapshot's words and indices.
    fn carry_over(&mut self) {
        let Snapshot { store, router, .. } = &*self.snapshot;
        let question = crate::order::fixed(store, "action_confirm");
        self.context = Context::default();
        self.turn.spoken.before = Context::default();
        for turn in self.earlier.iter_mut().chain([&mut self.turn]) {
            let anew = |utterance: Utterance| match utterance {
                Utterance::Store(line) if line == question => Some(Utterance::Store(line)),
                Utterance::Store(line) => store.line(line.id().as_str()).map(Utterance::Store),
                sentence => Some(sentence),
            };
            turn.said = std::mem::take(&mut turn.said).into_iter().filter_map(anew).collect();
            // Only a turn about one fact leaves a focus that can be rebuilt without doubt.
            self.context = match turn.lines().collect::<Vec<_>>()[..] {
                [line] => router
                    .tap(line.id().as_str(), &self.context)
                    .map(|tapped| tapped.context)
                    .unwrap_or_default(),
                [] if turn.outcome.is_none() => std::mem::take(&mut self.context),
                _ => Context::default(),
            };
        }
    }
}
