//! A proposal's life: it is opened, heard, and approved by the user alone, or it ends unapproved.

use std::time::Duration;

use super::order::Taken;
use super::timers::Timer;
use super::turn::{Asked, Phase, Turn};
use super::{Dialog, Effect, Utterance};
use crate::order::{ReadBack, fixed};
use crate::protocol::{
    ActionStatus, ErrorCode, Outcome, Preview, ProposalId, ResponseId, ServerMessage, TurnId, Via,
};
use crate::store::Line;

/// A preview that the user approved. Only this file makes one, and nothing else can be executed.
#[derive(Clone, Debug)]
pub struct Approved {
    proposal: ProposalId,
    preview: Preview,
}

impl Approved {
    /// Its ID, and what is to be done.
    pub fn into_parts(self) -> (ProposalId, Preview) {
        (self.proposal, self.preview)
    }
}

/// The one proposal that can be approved.
pub(super) struct Open {
    id: ProposalId,
    pub read_back: ReadBack,
    /// The turn and the response that read it back.
    turn: TurnId,
    response: ResponseId,
    is_heard: bool,
}

/// An approved action whose result is awaited.
pub(super) struct Executing {
    id: ProposalId,
    action: String,
    /// The line for its success, unless the customer has left.
    done: Option<Line>,
}

impl Dialog {
    pub(super) fn open_proposal(&mut self, read_back: ReadBack) {
        self.orders.proposals += 1;
        let id = ProposalId(format!("{}-{}", self.orders.id_prefix, self.orders.proposals));
        // It is sent at once, where an interruption cannot drop it: its result is sent in any case.
        self.outbox.advance(self.now);
        let preview = Box::new(read_back.preview().clone());
        self.outbox.send(ServerMessage::Proposal {
            proposal: id.clone(),
            response: self.last_response,
            preview,
        });
        self.orders.open = Some(Open {
            id,
            read_back,
            turn: self.turn.id,
            response: self.last_response,
            is_heard: false,
        });
        self.timers
            .set(Timer::Proposal, self.now + Duration::from_secs(self.config.proposal_s.into()));
    }

    /// Ends the open proposal, if there is one, unapproved.
    pub(super) fn end_proposal(&mut self, status: ActionStatus) {
        self.timers.stop(Timer::Proposal);
        if let Some(Open { id, read_back, .. }) = self.orders.open.take() {
            let action = read_back.preview().action.clone();
            self.outbox.send(ServerMessage::ActionResult { proposal: id, action, status });
        }
    }

    /// Called when speech has been stopped: a read-back that was cut short is void.
    pub(super) fn check_read_back(&mut self) {
        let Some(open) = self.orders.open.as_ref().filter(|open| !open.is_heard) else { return };
        let last = open.read_back.lines().last();
        if self.outbox.heard_of(open.response).any(|utterance| utterance.line() == last) {
            self.mark_heard();
        } else {
            self.end_proposal(ActionStatus::Void);
        }
    }

    fn mark_heard(&mut self) {
        self.orders.open.iter_mut().for_each(|open| open.is_heard = true);
        if self.orders.errand.is_none() {
            self.orders.basket.iter_mut().for_each(|basket| basket.forget_notes());
        }
    }

    /// Whether a yes can only be the answer to the open proposal. A `firm` one may follow the store's
    /// answers to other questions, but nothing that may have asked a question of its own.
    pub(super) fn is_awaiting_yes(&self, firm: bool) -> bool {
        let Some(open) = self.orders.open.as_ref().filter(|open| open.is_heard) else {
            return false;
        };
        let mut turns = self.earlier.iter().skip_while(|turn| turn.id != open.turn);
        let question = fixed(&self.snapshot.store, "action_confirm");
        let is_aside = |turn: &Turn| {
            let is_statement = |said: &Utterance| {
                said.line().is_some_and(|line| !line.shown().contains('?') && *line.id() != "stop")
            };
            firm && turn.outcome == Some(Outcome::Answer) && turn.said.iter().all(is_statement)
        };
        turns
            .next()
            .is_some_and(|turn| turn.said.last().and_then(Utterance::line) == Some(&question))
            && turns.all(is_aside)
    }

    /// A `confirm` frame. The preview is on the client's screen, so it need not have been heard out.
    pub(super) fn confirm(&mut self, proposal: &ProposalId, approve: bool) {
        if self.orders.open.as_ref().is_none_or(|open| open.id != *proposal) {
            let message = "that proposal is not open in this conversation: it was answered, changed or never made";
            return self.refuse(ErrorCode::UnknownProposal, message);
        }
        self.mark_heard();
        self.begin(Asked::Confirm(approve));
    }

    pub(super) fn approve(&mut self, via: Via) {
        let Open { id, read_back, .. } =
            self.orders.open.take().expect("only an open proposal is approved");
        self.timers.stop(Timer::Proposal);
        if self.orders.errand.take().is_none() {
            self.orders.basket = None;
        }
        let preview = read_back.preview().clone();
        let done = Some(read_back.done().clone());
        self.orders.executing.push(Executing {
            id: id.clone(),
            action: preview.action.clone(),
            done,
        });
        self.outbox.effects.push_back(Effect::Execute(Approved { proposal: id, preview }));
        self.restate(Taken::Executing, via);
    }

    pub(super) fn executed(&mut self, proposal: ProposalId, status: ActionStatus) {
        let executing = &mut self.orders.executing;
        let Some(Executing { action, done, .. }) =
            executing.extract_if(.., |one| one.id == proposal).next()
        else {
            return;
        };
        self.outbox.send(ServerMessage::ActionResult { proposal, action, status });
        self.orders.untold.extend(done.map(|done| match status {
            ActionStatus::Done => done,
            ActionStatus::Pending => fixed(&self.snapshot.store, "action_pending"),
            _ => fixed(&self.snapshot.store, "action_failed"),
        }));
    }

    /// Says results as soon as no other turn is under way, in a response of their own if need be.
    pub(super) fn tell_results(&mut self) {
        let via = match self.turn.phase {
            Phase::Executing(via)
                if !self.orders.untold.is_empty() || self.orders.executing.is_empty() =>
            {
                via
            }
            Phase::Over if !self.orders.untold.is_empty() && self.partial.is_none() => {
                self.start_response(None);
                Via::Rule
            }
            _ => return,
        };
        let (lines, taken) = (std::mem::take(&mut self.orders.untold), self.turn.taken.clone());
        self.tell(lines, Outcome::Answer, via);
        if let Some(Taken::Reviewed) = taken {
            self.turn.taken = taken;
        }
    }

    /// The next customer inherits no order, and hears no result of the last one's.
    pub(super) fn forget_order(&mut self) {
        self.end_proposal(ActionStatus::Void);
        (self.orders.basket, self.orders.errand) = (None, None);
        self.orders.untold.clear();
        self.orders.executing.iter_mut().for_each(|executing| executing.done = None);
    }
}
