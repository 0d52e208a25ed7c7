//! Says things in order, and keeps track of how much of them has been heard.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{Audio, Effect, Ticket, Told, Utterance};
use crate::protocol::{
    CancelReason, ErrorCode, Origin, Outcome, ResponseId, ServerMessage, TurnId, Via,
};
use crate::store::{FactId, Store};

/// Played lines that are kept for the history.
const REMEMBERED_LINES: usize = 24;
/// A client plays a little behind our estimate, and a flush must not take a safety line's last word.
const PLAYBACK_LAG: Duration = Duration::from_millis(300);

pub(super) enum Ending {
    Done(Outcome, Via),
    Cancelled(CancelReason, Vec<FactId>),
}

/// One part of a response.
pub(super) enum Step {
    Start { response: ResponseId, turn: TurnId, corrects: Option<ResponseId> },
    Event(ServerMessage),
    Say { utterance: Utterance, spoken: String },
    End(Ending),
}

/// A line that has gone to the client, which plays lines back to back.
struct Sent {
    turn: TurnId,
    response: ResponseId,
    line: u32,
    utterance: Utterance,
    starts: Instant,
    length: Duration,
    /// How much of it is heard: all, unless it was flushed.
    heard: Duration,
    /// How much the client last said that it had played.
    reported: Option<Duration>,
    /// When it was sent, until a recap has taken it.
    untold_since: Option<Instant>,
}

impl Sent {
    fn ends(&self) -> Instant {
        self.starts + self.heard
    }

    fn is_stalled(&self) -> bool {
        self.untold_since.is_some()
            && self.reported.is_some_and(|reported| reported + PLAYBACK_LAG < self.heard)
    }
}

/// The response whose steps are going out.
#[derive(Default)]
struct Current {
    response: ResponseId,
    turn: TurnId,
    lines: u32,
    ids: Vec<String>,
    pointed_to_screen: bool,
}

#[derive(Default)]
pub(super) struct Outbox {
    pub effects: VecDeque<Effect>,
    voiced: bool,
    steps: VecDeque<Step>,
    current: Current,
    ticket: Ticket,
    /// Whether the first step is a line whose audio has been asked for.
    rendering: bool,
    sent: VecDeque<Sent>,
}

impl Outbox {
    pub fn new(voiced: bool) -> Self {
        Self { voiced, ..Self::default() }
    }

    /// Sends an event that is no part of a response, ahead of any line that waits for its audio.
    pub fn send(&mut self, event: ServerMessage) {
        self.effects.push_back(Effect::Send(event));
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push_back(step);
    }

    pub fn unsent(&self) -> usize {
        self.steps.len()
    }

    /// Sends steps until one needs audio.
    pub fn advance(&mut self, now: Instant) {
        while !self.rendering {
            if let (true, Some(Step::Say { spoken, utterance })) = (self.voiced, self.steps.front())
                && !matches!(utterance, Utterance::Voice(..))
            {
                self.rendering = true;
                return self.effects.push_back(Effect::Render(self.ticket.renew(), spoken.clone()));
            }
            let response = self.current.response;
            match self.steps.pop_front() {
                None => return,
                Some(Step::Start { response, turn, corrects }) => {
                    self.current = Current { response, turn, ..Current::default() };
                    self.send(ServerMessage::ResponseStart { response, turn, corrects });
                }
                Some(Step::Event(event)) => self.send(event),
                Some(Step::Say { utterance, .. }) => {
                    let own_voice = match &utterance {
                        Utterance::Voice(_, audio) if self.voiced => Some(audio.clone()),
                        _ => None,
                    };
                    self.say(utterance, own_voice, now);
                }
                Some(Step::End(Ending::Done(outcome, via))) => {
                    let ids = std::mem::take(&mut self.current.ids);
                    tracing::debug!(?outcome, ?via, ?ids, "answered");
                    self.send(ServerMessage::ResponseDone { response, outcome, via, ids });
                }
                Some(Step::End(Ending::Cancelled(reason, facts))) => {
                    let facts = facts.iter().map(FactId::to_string).collect();
                    self.send(ServerMessage::ResponseCancelled { response, reason, facts });
                }
            }
        }
    }

    pub fn rendered(&mut self, ticket: Ticket, audio: Option<Audio>, store: &Store, now: Instant) {
        if ticket != self.ticket || !std::mem::take(&mut self.rendering) {
            return;
        }
        let Some(Step::Say { utterance, .. }) = self.steps.pop_front() else {
            unreachable!("only a line at the front is rendered");
        };
        let is_fact_unheard = audio.is_none() && utterance.line().is_some();
        self.say(utterance, audio, now);
        if is_fact_unheard && !std::mem::replace(&mut self.current.pointed_to_screen, true) {
            self.send(ServerMessage::error(
                ErrorCode::VoiceFailed,
                "a line could not be voiced; the log says why",
            ));
            let utterance = Utterance::Store(store.built_in("see_screen"));
            self.steps.push_front(Step::Say { spoken: utterance.spoken(store), utterance });
        }
    }

    fn say(&mut self, utterance: Utterance, audio: Option<Audio>, now: Instant) {
        let Current { response, turn, lines: line, .. } = self.current;
        let id = utterance.line().map(|line| line.id().to_string());
        self.current.lines += 1;
        self.current.ids.extend(id.clone());
        self.send(ServerMessage::Say {
            response,
            line,
            origin: if id.is_some() { Origin::Store } else { Origin::Model },
            id,
            text: utterance.shown(),
            samples: audio.as_ref().map_or(0, Audio::samples),
        });
        let length = audio.as_ref().map(Audio::duration).unwrap_or_default();
        self.effects
            .extend(audio.map(|audio| Effect::Play { audio, is_safety: utterance.is_safety() }));
        while self.sent.len() >= REMEMBERED_LINES
            && self.sent.pop_front_if(|sent| sent.ends() <= now).is_some()
        {}
        self.sent.push_back(Sent {
            turn,
            response,
            line,
            utterance,
            starts: self.quiet_at(now),
            length,
            heard: length,
            reported: None,
            untold_since: Some(now),
        });
    }

    /// When the client will have played all that it was sent.
    pub fn quiet_at(&self, now: Instant) -> Instant {
        self.sent.back().map_or(now, |last| last.ends().max(now))
    }

    fn playing(&self, now: Instant) -> impl Iterator<Item = &Sent> {
        let is_whole = |sent: &Sent| !sent.length.is_zero() && sent.heard == sent.length;
        self.sent.iter().filter(move |sent| is_whole(sent) && now < sent.ends() + PLAYBACK_LAG)
    }

    /// How long it is until the last safety line that was sent has played.
    pub fn protected_for(&self, now: Instant) -> Duration {
        let last = self.playing(now).filter(|sent| sent.utterance.is_safety()).last();
        last.map(|sent| sent.ends().saturating_duration_since(now)).unwrap_or_default()
    }

    /// Whether any line that is queued or playing would not be said by another snapshot.
    pub fn is_void_in(&self, store: &Store, now: Instant) -> bool {
        let queued = self.steps.iter().filter_map(Step::utterance);
        queued
            .chain(self.playing(now).map(|sent| &sent.utterance))
            .any(|utterance| utterance.is_void_in(store))
    }

    /// Stops speaking, except for the lines that are `protected`: those are spoken to their end.
    pub fn stop(&mut self, now: Instant, protected: impl Fn(&Utterance) -> bool) {
        self.rendering &= self.steps.front().and_then(Step::utterance).is_some_and(&protected);
        let mut was_cut = false;
        self.steps.retain_mut(|step| match step {
            Step::Start { .. } => true,
            Step::Say { utterance, .. } if protected(utterance) => true,
            Step::Say { .. } | Step::Event(_) => {
                was_cut = true;
                false
            }
            Step::End(ending) => {
                if std::mem::take(&mut was_cut) && matches!(ending, Ending::Done(..)) {
                    *ending = Ending::Cancelled(CancelReason::Interrupted, Vec::new());
                }
                true
            }
        });
        let is_audible = self.playing(now).next().is_some() || self.is_stalled();
        if is_audible && !self.playing(now).any(|sent| protected(&sent.utterance)) {
            self.flush(now);
        }
        self.advance(now);
    }

    /// The client's own report of where it got to outranks our estimate.
    fn flush(&mut self, now: Instant) {
        self.send(ServerMessage::Flush);
        let mut is_past_cut = false;
        for sent in &mut self.sent {
            sent.starts = sent.starts.min(now);
            let was_whole = sent.heard == sent.length;
            let reported = sent.reported.filter(|_| sent.is_stalled());
            sent.heard = if is_past_cut {
                Duration::ZERO
            } else {
                reported.unwrap_or(sent.heard).min(now - sent.starts)
            };
            is_past_cut |= was_whole && sent.heard < sent.length;
        }
    }

    /// A client that asks for silence may be playing later than we think, so it gets a flush anyway.
    pub fn confirm_silence(&mut self, now: Instant) {
        let has_flushed =
            self.effects.iter().any(|effect| matches!(effect, Effect::Send(ServerMessage::Flush)));
        if !has_flushed && self.playing(now).next().is_none() {
            self.send(ServerMessage::Flush);
        }
    }

    /// Replaces our estimate of a line's progress with the client's report.
    pub fn played(&mut self, response: ResponseId, line: u32, heard: Duration, now: Instant) {
        let Some(position) =
            self.sent.iter().position(|sent| (sent.response, sent.line) == (response, line))
        else {
            return;
        };
        let sent = &mut self.sent[position];
        let heard = heard.min(sent.length);
        let Some(mut starts) = now.checked_sub(heard) else { return };
        sent.reported = Some(heard);
        if sent.heard < sent.length {
            sent.heard = heard;
            return sent.starts = starts;
        }
        for sent in self.sent.range_mut(..position) {
            sent.reported = None;
            sent.starts = sent.starts.min(starts.checked_sub(sent.heard).unwrap_or(starts));
        }
        for sent in self.sent.range_mut(position..) {
            sent.starts = starts;
            starts = sent.ends();
        }
    }

    /// Whether the client's last report was from the middle of a line, whatever the time is now.
    pub fn is_stalled(&self) -> bool {
        self.sent.iter().any(Sent::is_stalled)
    }

    /// The lines of a turn that no recap has yet, and when the first of them was sent.
    pub fn take_told(&mut self, turn: TurnId) -> (Vec<Told>, Option<Instant>) {
        let (mut lines, mut first_sent) = (Vec::new(), None);
        for sent in &mut self.sent {
            if let Some(since) = sent.untold_since.take().filter(|_| sent.turn == turn) {
                first_sent.get_or_insert(since);
                lines.push(Told {
                    utterance: sent.utterance.clone(),
                    heard: sent.heard,
                    length: sent.length,
                });
            }
        }
        (lines, first_sent)
    }

    /// The lines of a response that were not cut short.
    pub fn heard_of(&self, response: ResponseId) -> impl Iterator<Item = &Utterance> {
        let is_heard = move |sent: &&Sent| sent.response == response && sent.heard == sent.length;
        self.sent.iter().filter(is_heard).map(|sent| &sent.utterance)
    }

    /// The lines of a turn that were not cut short.
    pub fn heard_in(&self, turn: TurnId) -> impl Iterator<Item = &Utterance> {
        self.sent
            .iter()
            .filter(move |sent| sent.turn == turn && sent.heard == sent.length)
            .map(|sent| &sent.utterance)
    }
}

impl Step {
    fn utterance(&self) -> Option<&Utterance> {
        match self {
            Self::Say { utterance, .. } => Some(utterance),
            _ => None,
        }
    }
}
