//! A model's selection on its way to the screen: checked, hydrated by ID, and narrated by the store.

use super::outbox::{Ending, Step};
use super::turn::Purpose;
use super::{Dialog, Utterance, screen};
use crate::contract::{Choice, Layout, Selection};
use crate::protocol::{Outcome, ServerMessage, Via};
use crate::route::Decision;
use crate::store::{Entry, Fact, Line, Slot, Subject};

impl Dialog {
    /// Ends the turn with a model's selection, leaving out the lines that it has `said` already.
    pub(super) fn select(&mut self, selection: Selection, via: Via, said: &[Line]) {
        let Selection { choice, layout, caption, .. } = selection;
        let mut decision = match choice {
            Choice::Propose(request) => return self.propose(request, via),
            Choice::Escalate(reason) if self.escalate(reason, via) => return,
            choice => self.resolve(choice, via),
        };
        if decision.via != via {
            // Nothing of the choice fitted what the user named.
            return self.route(Purpose::Answer);
        }
        decision.lines.retain(|line| !said.contains(line));
        if layout.is_none() && caption.is_none() {
            return self.conclude(decision);
        }
        let store = &self.snapshot.store.clone();
        let facts = self.facts_in(&decision);
        let is_vouched =
            |subject: &Subject| facts.iter().any(|fact| fact.subject.item == subject.item);
        let (card, narration) = match layout {
            Some(Layout::Item(subject)) if is_vouched(&subject) => (
                Some(screen::item(store, subject)),
                store.compose("show_item", &[("name", Slot::Name(subject))]),
            ),
            Some(Layout::List(mut subjects)) if !facts.is_empty() => {
                subjects.retain(is_vouched);
                let names = Slot::AllOf(subjects.iter().copied().map(Slot::Name).collect());
                (
                    Some(screen::list(store, &subjects)),
                    store.compose("show_list", &[("names", names)]),
                )
            }
            Some(Layout::Comparison) if facts.len() > 1 => {
                (Some(screen::comparison(store, &facts)), None)
            }
            Some(Layout::Chips(chips)) => {
                decision.chips = chips;
                (None, None)
            }
            _ => (None, None),
        };
        let mut show = screen::show(store, self.last_response, &decision);
        if let ServerMessage::Show { cards, caption: shown, .. } = &mut show {
            *cards = card.map_or(std::mem::take(cards), |card| vec![card]);
            *shown = caption
                .and_then(|caption| self.cleared(&caption))
                .map(|cleared| Utterance::Model(cleared).shown());
        }
        self.outbox.push(Step::Event(show));
        narration
            .map_or(decision.lines, |line| vec![line])
            .into_iter()
            .for_each(|line| self.say(Utterance::Store(line)));
        self.context = decision.context;
        self.end_response(Ending::Done(decision.outcome, via));
    }

    fn facts_in(&self, decision: &Decision) -> Vec<Fact> {
        let entries =
            decision.lines.iter().filter_map(|line| self.snapshot.store.entry(line.id().as_str()));
        let fact = |entry| match entry {
            Entry::Fact(fact) if decision.outcome == Outcome::Answer => Some(fact),
            _ => None,
        };
        entries.filter_map(fact).collect()
    }
}
