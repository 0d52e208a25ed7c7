//! One turn, from the user's words to the lines that answer them.

use super::order::Taken;
use super::outbox::{Ending, Step};
use super::recap::Tally;
use super::reply::{Drafts, Reply};
use super::speech::Spoken;
use super::timers::Timer;
use super::{
    Dialog, Effect, Question, REMEMBERED_TURNS, Responder, Task, Thought, Utterance, screen,
};
use crate::contract::{Choice, Exchange};
use crate::order::{Basket, Said};
use crate::protocol::{CancelReason, Outcome, ResponseId, TurnId, Via};
use crate::route::Decision;
use crate::store::{FactId, Line};

#[derive(Clone, Default)]
pub(super) enum Asked {
    #[default]
    Nothing,
    Words(String),
    /// Words that the client's own model will reply to.
    WordsForClient(String),
    Tap(String),
    /// Whether the open proposal is approved.
    Confirm(bool),
}

#[derive(Default)]
pub(super) enum Phase {
    #[default]
    Over,
    /// Checking for a safety line or an off-limits topic, before the client's model may reply.
    Screening,
    AwaitingDraft,
    /// A model's reply is streaming through the guard.
    Replying(Box<Reply>),
    /// Routing without a model.
    Routing(Purpose),
    /// Checking for a safety line or an off-limits topic, before the words change an order.
    Ordering(Box<Said>),
    /// Waiting for an approved action's result.
    Executing(Via),
}

pub(super) enum Purpose {
    Answer,
    /// The guard held something back, and what was left states no fact.
    Complete(Via),
    /// The guard cancelled a claim that it held against these facts.
    Correct(Vec<FactId>),
}

#[derive(Default)]
pub(super) struct Turn {
    pub id: TurnId,
    pub asked: Asked,
    pub phase: Phase,
    /// The response that has started and not ended.
    pub response: Option<ResponseId>,
    pub drafts: Drafts,
    pub closed_by_deadline: bool,
    /// All that was meant to be said, heard or not.
    pub said: Vec<Utterance>,
    pub outcome: Option<Outcome>,
    pub spoken: Spoken,
    pub taken: Option<Taken>,
}

impl Turn {
    pub fn words(&self) -> &str {
        match &self.asked {
            Asked::Words(words) | Asked::WordsForClient(words) => words,
            Asked::Nothing | Asked::Tap(_) | Asked::Confirm(_) => "",
        }
    }

    /// Whether a provider may be told of it. What was declined, or drew a safety line, is the user's own.
    fn is_shareable(&self) -> bool {
        let is_safety_line = |line: &Line| line.is_safety() && !line.id().as_str().contains('.');
        self.outcome.is_some_and(|outcome| outcome != Outcome::Fallback)
            && !self.lines().any(is_safety_line)
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.said.iter().filter_map(Utterance::line)
    }
}

impl Dialog {
    pub(super) fn begin(&mut self, asked: Asked) {
        self.begin_with(asked, Spoken::default());
    }

    pub(super) fn begin_with(&mut self, asked: Asked, spoken: Spoken) {
        self.turn.spoken.sound = None;
        self.interrupt();
        self.partial = None;
        let turn = Turn { id: self.next_turn(), asked, spoken, ..Turn::default() };
        self.earlier.push_back(std::mem::replace(&mut self.turn, turn));
        if self.earlier.len() > REMEMBERED_TURNS {
            self.earlier.pop_front();
        }
        if let Asked::WordsForClient(_) = self.turn.asked {
            self.turn.phase = Phase::Screening;
            return self.think(Task::Screen);
        }
        self.start_response(None);
        self.answer();
    }

    /// The cascade: taps and rules, then the live model or the selector.
    fn answer(&mut self) {
        if self.take_order(self.responder == Responder::Selector) {
            return;
        }
        match self.decide_at_once() {
            Some(decision) => self.conclude(decision),
            None if self.responder != Responder::Selector => {
                self.turn.phase = Phase::Replying(Reply::from_model(self));
                self.think(Task::Converse);
            }
            None => self.route(Purpose::Answer),
        }
    }

    fn decide_at_once(&self) -> Option<Decision> {
        let router = &self.snapshot.router;
        match &self.turn.asked {
            Asked::Words(words) | Asked::WordsForClient(words) => {
                router.by_rule(words, &self.context)
            }
            Asked::Tap(id) => router
                .tap(id, &self.context)
                .or_else(|| Some(self.resolve(Choice::Decline, Via::Tap))),
            Asked::Nothing | Asked::Confirm(_) => Some(self.resolve(Choice::Decline, Via::Guard)),
        }
    }

    /// Routes the user's words without a live model.
    pub(super) fn route(&mut self, purpose: Purpose) {
        if self.take_order(true) {
            return;
        }
        match self.decide_at_once() {
            Some(decision) => self.routed(purpose, decision),
            None => {
                self.turn.phase = Phase::Routing(purpose);
                self.think(Task::Select);
            }
        }
    }

    pub(super) fn think(&mut self, task: Task) {
        let exchange = |turn: &Turn| Exchange {
            user: turn.words().to_owned(),
            kiosk: self.outbox.heard_in(turn.id).map(Utterance::shown).collect(),
        };
        let earlier =
            self.earlier.iter().filter(|turn| task == Task::Converse && turn.is_shareable());
        let question = Question {
            words: self.turn.words().to_owned(),
            speech: self.turn.spoken.sound.clone(),
            context: self.context.clone(),
            earlier: earlier.map(exchange).collect(),
            order: self.orders.basket.as_ref().map(Basket::request),
        };
        self.outbox.advance(self.now);
        self.outbox.effects.push_back(Effect::Think(self.task.renew(), task, question));
    }

    pub(super) fn consider(&mut self, thought: Thought) {
        match (std::mem::take(&mut self.turn.phase), thought) {
            (Phase::Routing(purpose), Thought::Decided(decision)) => self.routed(purpose, decision),
            (Phase::Screening, Thought::Decided(decision)) => {
                self.turn.drafts = Drafts::Refused;
                self.start_response(None);
                self.conclude(decision);
            }
            (Phase::Screening, _) => self.await_draft(),
            (Phase::Replying(_) | Phase::Ordering(_), Thought::Decided(decision)) => {
                self.conclude(decision)
            }
            (Phase::Ordering(said), _) => self.act(*said, Via::Keywords),
            (Phase::Replying(reply), Thought::Words(piece)) => self.continue_reply(reply, &piece),
            (Phase::Replying(mut reply), Thought::Voice(audio, recognised)) => {
                reply.voice = Some((audio, recognised));
                self.turn.phase = Phase::Replying(reply);
            }
            (Phase::Replying(reply), Thought::Finished(via, selection)) => {
                self.finish_reply(reply, via, selection)
            }
            (Phase::Replying(_), _) => self.route(Purpose::Answer),
            (phase, _) => self.turn.phase = phase,
        }
    }

    fn routed(&mut self, purpose: Purpose, decision: Decision) {
        let is_declined = matches!(decision.outcome, Outcome::Fallback | Outcome::Guide);
        let is_news = decision.lines.iter().any(|line| !self.turn.lines().any(|said| said == line));
        match purpose {
            Purpose::Complete(via) if is_small_talk(&decision) => {
                self.end_response(Ending::Done(Outcome::Chat, via));
            }
            // A correction answers the user's question. Only where that gives nothing is it about the claim.
            Purpose::Correct(facts) if is_declined || !is_news || is_small_talk(&decision) => {
                let about_claim = self.vouch_for(facts);
                self.conclude(about_claim.unwrap_or(decision));
            }
            _ => self.conclude(decision),
        }
    }

    /// A model's choice, checked against what the user named.
    pub(super) fn resolve(&self, choice: Choice, via: Via) -> Decision {
        self.snapshot.router.resolve(choice, self.turn.words(), &self.context, via)
    }

    /// The store's lines for the facts that a model spoke of, unless they would mislead as an answer.
    pub(super) fn vouch_for(&self, facts: Vec<FactId>) -> Option<Decision> {
        let words = if self.turn.outcome.is_some() { "" } else { self.turn.words() };
        let choice = (!facts.is_empty()).then_some(Choice::Answer(facts))?;
        let decision = self.snapshot.router.resolve(choice, words, &self.context, Via::Guard);
        let is_kept = matches!(decision.outcome, Outcome::Answer | Outcome::Clarify);
        (is_kept && decision.via == Via::Guard).then_some(decision)
    }

    /// Says a decision, and ends the response.
    pub(super) fn conclude(&mut self, decision: Decision) {
        if self.take_decision(&decision) {
            return;
        }
        let (mut outcome, via) = (decision.outcome, decision.via);
        let last = self.earlier.iter().rev().find(|turn| !turn.said.is_empty());
        match last.filter(|_| decision.lines.iter().any(|line| *line.id() == "repeat")) {
            Some(last) => {
                outcome = last.outcome.unwrap_or(outcome);
                last.said.clone().into_iter().for_each(|utterance| self.say(utterance));
            }
            None => self.present(decision),
        }
        self.end_response(Ending::Done(outcome, via));
    }

    /// Shows and says a decision's lines.
    pub(super) fn present(&mut self, decision: Decision) {
        self.outbox.push(Step::Event(screen::show(
            &self.snapshot.store,
            self.last_response,
            &decision,
        )));
        decision.lines.into_iter().for_each(|line| self.say(Utterance::Store(line)));
        self.context = decision.context;
    }

    pub(super) fn say(&mut self, utterance: Utterance) {
        self.outbox.push(Step::Say {
            spoken: utterance.spoken(&self.snapshot.store),
            utterance: utterance.clone(),
        });
        self.turn.said.push(utterance);
        self.tally.iter_mut().for_each(|tally| tally.note_line(self.now));
    }

    pub(super) fn start_response(&mut self, corrects: Option<ResponseId>) {
        self.tally.get_or_insert_with(|| Tally::new(self.now));
        self.last_response = self.last_response.next();
        self.turn.response = Some(self.last_response);
        self.outbox.push(Step::Start {
            response: self.last_response,
            turn: self.turn.id,
            corrects,
        });
    }

    /// Ends the open response, if there is one, and all work on it.
    pub(super) fn end_response(&mut self, ending: Ending) -> Option<ResponseId> {
        self.turn.phase = Phase::Over;
        self.timers.stop(Timer::Draft);
        self.task.renew();
        self.outbox.effects.push_back(Effect::StopThinking);
        let response = self.turn.response.take()?;
        if let Ending::Done(outcome, via) = ending {
            self.turn.outcome = Some(outcome);
            self.turn.spoken.via = Some(via);
        }
        self.tally.iter_mut().for_each(|tally| tally.note_ending(&ending));
        self.outbox.push(Step::End(ending));
        Some(response)
    }

    /// Stops the turn and its speech, except for safety lines.
    pub(super) fn interrupt(&mut self) {
        self.abandon();
        self.outbox.stop(self.now, Utterance::is_safety);
        self.check_read_back();
        self.settle();
    }

    pub(super) fn abandon(&mut self) {
        self.drop_rest_of_draft();
        self.end_response(Ending::Cancelled(CancelReason::Interrupted, Vec::new()));
    }
}

/// Whether the store would only say what a model's own pleasantry says.
fn is_small_talk(decision: &Decision) -> bool {
    decision.lines.iter().all(|line| ["greeting", "thanks", "stop"].contains(&line.id().as_str()))
}
