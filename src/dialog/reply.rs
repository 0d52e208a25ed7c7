//! A model's own words on their way through the guard, from a provider or from a client's `draft`.

use std::time::Duration;

use super::outbox::Ending;
use super::timers::Timer;
use super::turn::{Phase, Purpose};
use super::{Audio, Dialog, Responder, Utterance};
use crate::contract::Selection;
use crate::guard::{Cleared, Judgement, Stream, Verdict};
use crate::protocol::{CancelReason, ErrorCode, Outcome, TurnId, Via};
use crate::spoken::words;
use crate::store::{FactId, Line};

/// Several minutes of speech.
const MOST_DRAFT_BYTES: usize = 8000;
/// A recogniser can skip a stretch of speech, so audio may be no longer than its words account for.
const MOST_TIME_A_WORD: Duration = Duration::from_millis(450);
const MOST_SILENCE: Duration = Duration::from_millis(700);

/// A reply that is still streaming.
pub(super) struct Reply {
    stream: Stream,
    is_draft: bool,
    bytes: usize,
    /// Where this reply's lines start among those that the turn has said.
    first_said: usize,
    /// Whether a sentence was neither voiced nor replaced.
    withheld: bool,
    /// A speaking model's sentences, which wait for its audio while every one of them is clean.
    held: Option<Vec<Cleared>>,
    /// That audio, and what our recogniser hears in it.
    pub voice: Option<(Audio, String)>,
}

impl Reply {
    pub fn from_model(dialog: &Dialog) -> Box<Self> {
        let stream =
            Stream::new(dialog.snapshot.guard.clone(), dialog.turn.words(), dialog.context.focus());
        Box::new(Self {
            stream,
            is_draft: false,
            bytes: 0,
            first_said: dialog.turn.said.len(),
            withheld: false,
            held: (dialog.responder == Responder::Speech).then(Vec::new),
            voice: None,
        })
    }
}

/// What happens to the next piece of a draft.
#[derive(Default)]
pub(super) enum Drafts {
    #[default]
    Open,
    /// It waits, with these before it, until the daemon's own work on the turn is done.
    Held(Vec<(String, bool)>),
    /// It is the rest of a cancelled draft, and is dropped up to the final piece.
    Cancelled,
    /// A safety line or an off-limits topic took the turn.
    Refused,
}

impl Dialog {
    pub(super) fn receive_draft(&mut self, piece: String, is_final: bool, turn: Option<TurnId>) {
        if turn.is_some_and(|turn| turn != self.turn.id) {
            return;
        }
        let can_start = self.takes_draft();
        match &mut self.turn.drafts {
            Drafts::Refused => {}
            Drafts::Cancelled if is_final => self.turn.drafts = Drafts::Open,
            Drafts::Cancelled => {}
            Drafts::Open if can_start => self.guard_draft(&piece, is_final),
            Drafts::Open => self.turn.drafts = Drafts::Held(vec![(piece, is_final)]),
            Drafts::Held(held)
                if held.iter().map(|(piece, _)| piece.len() + 1).sum::<usize>()
                    < MOST_DRAFT_BYTES =>
            {
                held.push((piece, is_final));
            }
            Drafts::Held(_) => {
                self.turn.drafts = if is_final { Drafts::Open } else { Drafts::Cancelled };
                self.refuse_long_draft();
            }
        }
    }

    fn takes_draft(&self) -> bool {
        matches!(self.turn.phase, Phase::Over | Phase::AwaitingDraft) || self.is_drafting()
    }

    fn is_drafting(&self) -> bool {
        matches!(&self.turn.phase, Phase::Replying(reply) if reply.is_draft)
    }

    pub(super) fn resume_draft(&mut self) {
        if self.takes_draft()
            && let Drafts::Held(held) = &mut self.turn.drafts
        {
            let held = std::mem::take(held);
            self.turn.drafts = Drafts::Open;
            held.into_iter()
                .for_each(|(piece, is_final)| self.receive_draft(piece, is_final, None));
        }
    }

    pub(super) fn await_draft(&mut self) {
        self.turn.phase = Phase::AwaitingDraft;
        self.restart_draft_timer();
    }

    fn restart_draft_timer(&mut self) {
        self.timers
            .set(Timer::Draft, self.now + Duration::from_millis(self.config.draft_ms.into()));
    }

    fn guard_draft(&mut self, piece: &str, is_final: bool) {
        let mut reply = match std::mem::take(&mut self.turn.phase) {
            Phase::Replying(reply) => reply,
            Phase::Over if !self.admits_turn() => {
                return self.turn.drafts = if is_final { Drafts::Open } else { Drafts::Cancelled };
            }
            _ => {
                self.start_response(None);
                Box::new(Reply { is_draft: true, held: None, ..*Reply::from_model(self) })
            }
        };
        self.restart_draft_timer();
        reply.bytes += piece.len();
        if reply.bytes > MOST_DRAFT_BYTES {
            self.refuse_long_draft();
            self.cancel_and_correct(CancelReason::Error, Vec::new());
        } else {
            self.continue_reply(reply, piece);
        }
        match std::mem::take(&mut self.turn.phase) {
            Phase::Replying(reply) if is_final => self.finish_reply(reply, Via::Draft, None),
            Phase::Replying(reply) => self.turn.phase = Phase::Replying(reply),
            after_cancel => {
                self.turn.phase = after_cancel;
                self.turn.drafts = if is_final { Drafts::Open } else { Drafts::Cancelled };
            }
        }
    }

    fn refuse_long_draft(&mut self) {
        self.refuse(ErrorCode::TooLarge, format!("a draft has at most {MOST_DRAFT_BYTES} bytes"));
    }

    pub(super) fn give_up_on_draft(&mut self) {
        self.drop_rest_of_draft();
        self.cancel_and_correct(CancelReason::Timeout, Vec::new());
    }

    /// Keeps the tail of a draft that is being stopped from starting a reply of its own.
    pub(super) fn drop_rest_of_draft(&mut self) {
        let is_expected = matches!(self.turn.phase, Phase::Screening | Phase::AwaitingDraft)
            || self.is_drafting();
        match &self.turn.drafts {
            Drafts::Held(held) if held.last().is_some_and(|(_, is_final)| *is_final) => {
                self.turn.drafts = Drafts::Open
            }
            Drafts::Held(_) => self.turn.drafts = Drafts::Cancelled,
            Drafts::Open if is_expected => self.turn.drafts = Drafts::Cancelled,
            _ => {}
        }
    }

    pub(super) fn continue_reply(&mut self, mut reply: Box<Reply>, piece: &str) {
        let judgements = reply.stream.push(piece);
        if self.act_on(&mut reply, judgements) {
            self.turn.phase = Phase::Replying(reply);
        }
    }

    pub(super) fn finish_reply(
        &mut self,
        mut reply: Box<Reply>,
        via: Via,
        selection: Option<Selection>,
    ) {
        let judgements = reply.stream.finish();
        if !self.act_on(&mut reply, judgements) {
            return;
        }
        self.release(&mut reply);
        let said = &self.turn.said[reply.first_said..];
        let (said_nothing, said_fact) =
            (said.is_empty(), said.iter().any(|utterance| utterance.line().is_some()));
        let ending = match selection {
            Some(selection) => return self.select(selection, via, &self.lines_of(&reply)),
            None if said_fact => Ending::Done(Outcome::Answer, via),
            None if said_nothing => return self.route(Purpose::Answer),
            None if reply.withheld && self.turn.outcome.is_none() => {
                return self.route(Purpose::Complete(via));
            }
            None => Ending::Done(Outcome::Chat, via),
        };
        self.end_response(ending);
    }

    /// Voices, replaces or drops each sentence. Returns whether the reply goes on.
    fn act_on(&mut self, reply: &mut Reply, judgements: Vec<Judgement>) -> bool {
        for Judgement { verdict, facts, cleared, .. } in judgements {
            let reason = match (verdict, cleared) {
                (Verdict::Mismatch, _) => CancelReason::Mismatch,
                (Verdict::Unsupported, _) => CancelReason::Unsupported,
                (Verdict::Clean, Some(sentence)) => {
                    match &mut reply.held {
                        Some(held) => held.push(sentence),
                        None => self.say(Utterance::Model(vec![sentence])),
                    }
                    continue;
                }
                (verdict, _) => {
                    reply.voice = None;
                    self.release(reply);
                    self.replace_with_lines(
                        reply,
                        if verdict == Verdict::Agrees { facts } else { Vec::new() },
                    );
                    continue;
                }
            };
            tracing::info!(?reason, ?facts, "the guard cancelled a response");
            self.cancel_and_correct(reason, facts);
            return false;
        }
        true
    }

    fn replace_with_lines(&mut self, reply: &mut Reply, facts: Vec<FactId>) {
        let Some(mut decision) = self.vouch_for(facts) else { return reply.withheld = true };
        let said = self.lines_of(reply);
        decision.lines.retain(|line| !said.contains(line));
        if !decision.lines.is_empty() {
            self.present(decision);
        }
    }

    fn lines_of(&self, reply: &Reply) -> Vec<Line> {
        self.turn.said[reply.first_said..].iter().filter_map(Utterance::line).cloned().collect()
    }

    /// Says the held sentences: in the model's own voice if that too is shown clean, and else in ours.
    fn release(&mut self, reply: &mut Reply) {
        let Some(held) = reply.held.take().filter(|held| !held.is_empty()) else { return };
        let word_count =
            held.iter().map(|sentence| words(sentence.text()).len() as u32).sum::<u32>();
        let is_clean = |(audio, recognised): &(Audio, String)| {
            let heard_count = word_count.min(words(recognised).len() as u32);
            audio.duration() <= MOST_TIME_A_WORD * heard_count + MOST_SILENCE
                && self.cleared(recognised).is_some()
        };
        match reply.voice.take().filter(is_clean) {
            Some((audio, _)) => self.say(Utterance::Voice(held, audio)),
            None => {
                held.into_iter().for_each(|sentence| self.say(Utterance::Model(vec![sentence])))
            }
        }
    }

    /// A text's sentences, if it has any and all of them are clean.
    pub(super) fn cleared(&self, text: &str) -> Option<Vec<Cleared>> {
        let judgements =
            self.snapshot.guard.judge_each(text, self.turn.words(), self.context.focus());
        judgements
            .into_iter()
            .map(|judgement| judgement.cleared)
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty())
    }

    fn cancel_and_correct(&mut self, reason: CancelReason, facts: Vec<FactId>) {
        let cancelled = self.end_response(Ending::Cancelled(reason, facts.clone()));
        self.start_response(cancelled);
        // A draft that follows an answered turn has no question of its own to go back to.
        match self.vouch_for(facts.clone()).filter(|_| self.turn.outcome.is_some()) {
            Some(about_claim) => self.conclude(about_claim),
            None if reason == CancelReason::Mismatch => self.route(Purpose::Correct(facts)),
            None => self.route(Purpose::Answer),
        }
    }
}
