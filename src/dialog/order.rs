//! The turns of an order: taking it, asking for what is missing, and reading it back.

use super::approval::{Executing, Open};
use super::outbox::Ending;
use super::turn::{Asked, Phase, Purpose};
use super::{Dialog, Task};
use crate::contract::Request;
use crate::order::{Act, Basket, ReadBack, Review, Said, Stage, fixed};
use crate::protocol::{ActionStatus, EscalationReason, Outcome, Via};
use crate::route::{Context, Decision};
use crate::store::{Action, Line, Store};

/// What a conversation has asked to have done.
#[derive(Default)]
pub(super) struct Orders {
    pub basket: Option<Basket>,
    /// A request with no items. While there is one, a yes or a no is about it and not the basket.
    pub errand: Option<Errand>,
    pub open: Option<Open>,
    pub executing: Vec<Executing>,
    /// Results that came while something else was being said.
    pub untold: Vec<Line>,
    /// What starts this conversation's proposal IDs, and how many it has made.
    pub id_prefix: String,
    pub proposals: u64,
    pub has_webhook: bool,
}

#[derive(Clone)]
pub(super) enum Errand {
    /// One of the store's actions, by its ID.
    Action(String),
    Escalate(EscalationReason),
}

/// What a turn did about the order. A turn that starts again says this anew, and never does it twice.
#[derive(Clone)]
pub(super) enum Taken {
    Reviewed,
    Executing,
    Told(Vec<Line>, Outcome),
}

impl Orders {
    fn stage(&self) -> Stage<'_> {
        match &self.basket {
            Some(basket) => Stage::Ordering(basket),
            None if self.errand.is_some() || !self.executing.is_empty() => Stage::Asked,
            None => Stage::Idle,
        }
    }

    /// The context in which "it" stands for what was last ordered.
    fn context(&self) -> Context {
        Context::about(self.basket.iter().flat_map(Basket::focus).collect())
    }

    /// How the errand or the basket stands in this store.
    fn review(&mut self, store: &Store) -> Option<Review> {
        match &self.errand {
            Some(Errand::Escalate(reason)) => {
                Some(Review::Ready(Box::new(ReadBack::escalation(store, *reason))))
            }
            Some(Errand::Action(id)) => Some(Basket::new(store.action(id)?).review(store)),
            None => Some(self.basket.as_mut()?.review(store)),
        }
    }
}

impl Dialog {
    /// Makes this conversation's proposal IDs differ from every other's, and says whether a webhook
    /// would hear of an escalation.
    pub fn with_outlet(mut self, id_prefix: String, has_webhook: bool) -> Self {
        (self.orders.id_prefix, self.orders.has_webhook) = (id_prefix, has_webhook);
        self
    }

    /// Whether an order is under way, so that any words may change it, and none can be taken back.
    pub fn is_ordering(&self) -> bool {
        !matches!(self.orders.stage(), Stage::Idle)
    }

    /// Reads the order back once more, if a mere noise has made its proposal void.
    pub(super) fn review_again(&mut self, via: Via) {
        if matches!(self.turn.taken, Some(Taken::Reviewed)) && self.orders.open.is_none() {
            self.start_response(Some(self.last_response));
            self.turn.said.clear();
            self.review(via);
        }
    }

    /// Takes the turn if it is about an order, and says so. Unless this is the `last_resort`, words
    /// that are not all accounted for are left to the live model.
    pub(super) fn take_order(&mut self, last_resort: bool) -> bool {
        let said = match (self.turn.taken.clone(), &self.turn.asked) {
            (Some(taken), _) => {
                self.restate(taken, Via::Rule);
                return true;
            }
            (None, &Asked::Confirm(approve)) => {
                if approve {
                    self.approve(Via::Tap)
                } else {
                    self.cancel_order(Via::Tap)
                }
                return true;
            }
            (None, Asked::Words(words)) => {
                self.snapshot.counter().read(words, self.orders.stage(), &self.context)
            }
            (None, _) => None,
        };
        let Some(said) = said else { return false };
        if let Act::Edit(_) = said.act {
            self.end_proposal(ActionStatus::Void);
        }
        if let Some(screened) =
            self.snapshot.router.screen_by_rule(self.turn.words(), &self.context)
        {
            self.conclude(screened);
        } else if said.is_plain {
            self.act(said, Via::Rule);
        } else if last_resort {
            self.turn.phase = Phase::Ordering(Box::new(said));
            self.think(Task::Screen);
        } else {
            return false;
        }
        true
    }

    /// Does what the words say, now that no safety line has taken them.
    pub(super) fn act(&mut self, said: Said, via: Via) {
        let guessed = |dialog: &mut Self, is_right| {
            let orders = &mut dialog.orders;
            orders.errand.is_none()
                && orders.basket.as_mut().is_some_and(|basket| basket.answer_guess(is_right))
        };
        match said.act {
            Act::Yes { .. } if guessed(self, true) => {}
            Act::No if guessed(self, false) => {}
            Act::Yes { firm } if self.is_awaiting_yes(firm) => return self.approve(via),
            Act::No if self.orders.errand.is_none() && self.is_awaiting_yes(false) => {
                self.end_proposal(ActionStatus::Declined);
                return self.tell(
                    vec![fixed(&self.snapshot.store, "action_ask_change")],
                    Outcome::Clarify,
                    via,
                );
            }
            Act::No if self.orders.errand.is_none() && !self.was_last_told("action_ask_change") => {
            }
            Act::No | Act::Cancel => return self.cancel_order(via),
            Act::Yes { .. } | Act::Review => {}
            Act::Edit(edit) => {
                self.orders.errand = None;
                self.orders.basket =
                    Some(self.snapshot.counter().apply(self.orders.basket.take(), edit));
            }
        }
        if let Some(question) = said.question {
            let answer = self.snapshot.router.by_keywords(&question, &self.orders.context());
            self.present(answer);
        }
        self.review(via);
    }

    fn was_last_told(&self, template: &str) -> bool {
        let line = fixed(&self.snapshot.store, template);
        self.earlier
            .back()
            .is_some_and(|turn| turn.said.last().and_then(|last| last.line()) == Some(&line))
    }

    fn cancel_order(&mut self, via: Via) {
        self.end_proposal(ActionStatus::Declined);
        if self.orders.errand.take().is_none() && self.orders.basket.take().is_none() {
            // It has been approved, and only its result can be told.
            return self.restate(Taken::Executing, via);
        }
        self.tell(vec![fixed(&self.snapshot.store, "action_cancelled")], Outcome::Answer, via);
    }

    /// Asks the next question, or reads the order back.
    fn review(&mut self, via: Via) {
        let store = self.snapshot.store.clone();
        self.end_proposal(ActionStatus::Void);
        self.turn.taken = Some(Taken::Reviewed);
        match self.orders.review(&store) {
            Some(Review::Ready(read_back)) => {
                let lines = read_back
                    .lines()
                    .iter()
                    .cloned()
                    .chain([fixed(&store, "action_confirm")])
                    .collect();
                let is_escalation = read_back.preview().reason.is_some();
                self.open_proposal(*read_back);
                self.end_with(
                    lines,
                    if is_escalation { Outcome::Escalate } else { Outcome::ProposeAction },
                    via,
                );
            }
            Some(Review::Ask(lines)) => self.end_with(lines, Outcome::Clarify, via),
            Some(Review::Empty(notes)) if !notes.is_empty() => {
                self.orders.basket = None;
                self.tell(notes, Outcome::Fallback, via);
            }
            Some(Review::Empty(_))
                if self
                    .orders
                    .basket
                    .as_ref()
                    .is_some_and(|basket| store[basket.action()].id != Action::ORDER) =>
            {
                self.end_with(vec![fixed(&store, "action_ask_item")], Outcome::Clarify, via);
            }
            None if !self.orders.executing.is_empty() => self.restate(Taken::Executing, via),
            Some(Review::Empty(_)) | None => {
                (self.orders.basket, self.orders.errand) = (None, None);
                self.tell(vec![fixed(&store, "action_empty")], Outcome::Answer, via);
            }
        }
    }

    pub(super) fn restate(&mut self, taken: Taken, via: Via) {
        match taken {
            Taken::Reviewed => self.review(via),
            Taken::Told(lines, outcome) => self.tell(lines, outcome, via),
            Taken::Executing => {
                (self.turn.taken, self.turn.phase) = (Some(Taken::Executing), Phase::Executing(via))
            }
        }
    }

    /// Ends the turn with lines that do not depend on the basket.
    pub(super) fn tell(&mut self, lines: Vec<Line>, outcome: Outcome, via: Via) {
        self.turn.taken = Some(Taken::Told(lines.clone(), outcome));
        self.end_with(lines, outcome, via);
    }

    fn end_with(&mut self, lines: Vec<Line>, outcome: Outcome, via: Via) {
        let context = self.orders.context();
        self.present(Decision { outcome, via, lines, chips: Vec::new(), context });
        self.end_response(Ending::Done(outcome, via));
    }

    /// A model's `propose_action`, which only ever leads to a read-back.
    pub(super) fn propose(&mut self, request: Request, via: Via) {
        let (counter, action) = (self.snapshot.counter(), &self.snapshot.store[request.action]);
        if !action.takes_items {
            self.orders.errand = Some(Errand::Action(action.id.clone()));
            return self.review(via);
        }
        let Some(basket) = counter.vet(request, self.turn.words(), self.orders.basket.as_ref())
        else {
            return self.route(Purpose::Answer);
        };
        (self.orders.basket, self.orders.errand) = (Some(basket), None);
        self.review(via);
    }

    /// Offers to call a person, if anything would hear of it, and says whether it did.
    pub(super) fn escalate(&mut self, reason: EscalationReason, via: Via) -> bool {
        let is_heard = self.orders.has_webhook || !self.snapshot.store.actions().is_empty();
        if is_heard {
            self.orders.errand = Some(Errand::Escalate(reason));
            self.review(via);
        }
        is_heard
    }

    /// Takes over a decision that is an action's own line, `escalate`, a call to repeat a read-back,
    /// the decline of a question about an option, or thanks for an order that is not yet approved.
    pub(super) fn take_decision(&mut self, decision: &Decision) -> bool {
        let ([line], store) = (&decision.lines[..], &self.snapshot.store) else { return false };
        let id = line.id().as_str();
        if id == "escalate" {
            return self.escalate(EscalationReason::Requested, decision.via);
        } else if id == "fallback"
            && let Some(choices) = self.snapshot.counter().choices(self.turn.words())
        {
            self.end_with(vec![choices], Outcome::Answer, decision.via);
            return true;
        } else if store.action(id).is_some_and(|action| !store[action].takes_items) {
            self.orders.errand = Some(Errand::Action(id.to_owned()));
        } else if !self.calls_for_review(id) {
            return false;
        }
        self.review(decision.via);
        true
    }

    fn calls_for_review(&self, line: &str) -> bool {
        let last_taken = self.earlier.back().and_then(|turn| turn.taken.as_ref());
        match line {
            "repeat" => matches!(last_taken, Some(Taken::Reviewed)),
            // "You're welcome" would send the customer off believing that it was placed.
            "thanks" => self.orders.basket.is_some() || self.orders.errand.is_some(),
            _ => false,
        }
    }

    /// Moves the order from the `old` store to the one in use. A proposal that would now differ is void.
    pub(super) fn carry_order(&mut self, old: &Store) {
        let store = self.snapshot.store.clone();
        self.orders.basket =
            self.orders.basket.take().and_then(|basket| basket.carried(old, &store));
        let holds = match (self.orders.review(&store), &self.orders.open) {
            (Some(Review::Ready(now)), Some(open)) => now.does_the_same(&open.read_back),
            _ => false,
        };
        if !holds {
            self.end_proposal(ActionStatus::Void);
        }
    }
}
