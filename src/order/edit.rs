//! Applies an utterance's phrases to the basket: finds the rows that each is about.

use super::basket::{Row, each_variant};
use super::marks::Named;
use super::phrases::{Opener, Phrase, Sense, Verb};
use super::{Basket, Counter, Edit, MOST_CANDIDATES};
use crate::route::Fit;
use crate::store::{Slot, Subject};

/// One utterance's work on a basket. A removed row keeps its place, with a quantity of 0, until the end.
pub(super) struct Editor<'a> {
    pub counter: Counter<'a>,
    pub basket: Basket,
    /// The row that the user was just asked about.
    pub asked: Option<usize>,
    /// The rows that the utterance before this one changed.
    recent: Vec<usize>,
    /// The rows that the last phrase was about. `None` before the first.
    pub current: Option<Vec<usize>>,
    /// The rows that one count is being shared out over: "two lattes, one decaf, ...".
    pub group: Vec<usize>,
    /// The one among them that holds what has not been spoken for.
    pub rest: Option<usize>,
    pub is_sharing: bool,
    /// Whether the last phrase had "with", so that "and a double shot" goes on with its list.
    pub had_with: bool,
}

impl Counter<'_> {
    /// The basket after an edit.
    pub fn apply(&self, basket: Option<Basket>, edit: Edit) -> Basket {
        let Edit { action, mut phrases, restarts, is_doubtful } = edit;
        let mut basket = basket
            .filter(|basket| basket.action == action && !restarts)
            .unwrap_or_else(|| Basket::new(action));
        basket.left_out |= is_doubtful;
        match (basket.unplaced.take(), phrases.first_mut()) {
            (Some(waiting), Some(first))
                if first.verb == Verb::Add
                    && !first.is_requested
                    && !first.is_joined
                    && !first.is_further =>
            {
                first.details.extend(waiting.all_details().cloned());
                first.verb = if waiting.verb == Verb::Remove { Verb::Remove } else { Verb::Change };
                if let Opener::Count(_) = waiting.opener {
                    first.opener = waiting.opener;
                }
            }
            (waiting, _) => basket.left_out |= waiting.is_some(),
        }
        let recent = (0..basket.rows.len())
            .filter(|&at| std::mem::take(&mut basket.rows[at].is_recent))
            .collect();
        let asked = basket.asked();
        let answered = asked.filter(|_| matches!(&phrases[..], [only] if only.is_plain_answer()));
        let answered = answered.map(|at| (at, basket.rows[at].clone()));
        let mut editor = Editor {
            counter: *self,
            basket,
            asked,
            recent,
            current: None,
            group: Vec::new(),
            rest: None,
            is_sharing: false,
            had_with: false,
        };
        for phrase in phrases {
            let has_with = phrase.has_with;
            editor.take(phrase);
            editor.had_with = has_with;
        }
        let Editor { mut basket, recent, .. } = editor;
        if let Some((at, before)) = answered {
            basket.spread_answer(at, &before);
        }
        if !basket.rows.iter().any(|row| row.is_recent) {
            recent.into_iter().for_each(|at| basket.rows[at].is_recent = true);
        }
        basket.rows.retain(|row| row.quantity != Some(0));
        basket
    }
}

impl Editor<'_> {
    fn take(&mut self, mut phrase: Phrase) {
        if phrase.is_lacking() {
            return self.leave_out(None);
        }
        match phrase.item.take() {
            Some(named) => self.name(named, phrase),
            None => self.refer(phrase),
        }
    }

    /// What is said next of the thing that was left out is left out with it.
    fn leave_out(&mut self, subject: Option<Subject>) {
        let store = self.counter.store;
        self.basket.note(subject.and_then(|subject| {
            store.compose("action_unoffered", &[("name", Slot::Name(subject))])
        }));
        self.turn_to(Vec::new());
    }

    pub(super) fn turn_to(&mut self, rows: Vec<usize>) {
        self.rest = rows.iter().copied().max_by_key(|&at| self.basket.rows[at].quantity);
        (self.group, self.is_sharing) = (rows.clone(), false);
        self.current = Some(rows);
    }

    fn live(&self) -> Vec<usize> {
        (0..self.basket.rows.len()).filter(|&at| self.basket.rows[at].quantity != Some(0)).collect()
    }

    /// A phrase with a name: a new row, another item for a row, or a way to point at one.
    fn name(&mut self, named: Named, mut phrase: Phrase) {
        let store = self.counter.store;
        let offered =
            named.subjects.iter().filter(|&&subject| store.offers(self.basket.action, subject));
        let subjects: Vec<_> = offered
            .take(MOST_CANDIDATES)
            .flat_map(|&subject| each_variant(store, subject))
            .collect();
        if subjects.is_empty() {
            return self
                .leave_out(named.subjects.first().copied().filter(|_| named.fit == Fit::Named));
        }
        let is_it = |subject: &Subject| subjects.iter().any(|other| other.item == subject.item);
        let pointed_at =
            self.current.clone().filter(|rows| phrase.verb == Verb::Replace && !rows.is_empty());
        let mut same = pointed_at.clone().unwrap_or_else(|| self.live());
        same.retain(|&at| self.basket.rows[at].subjects.iter().any(is_it));
        let count = match phrase.opener {
            Opener::Count(count) => Some(count),
            _ => None,
        };
        if let Some(rows) = self.meant_among(same, &mut phrase) {
            for &at in &rows {
                let row = &mut self.basket.rows[at];
                row.subjects.retain(is_it);
                row.is_guess = false;
            }
            if !rows.iter().all(|at| self.is_sharing && self.group.contains(at)) {
                self.turn_to(rows.clone());
            }
            return match count {
                Some(count) if phrase.verb == Verb::Replace && !phrase.is_part => {
                    self.recount(&rows, count, &phrase)
                }
                _ => self.act_on(rows, phrase),
            };
        } else if phrase.verb == Verb::Remove {
            return self.turn_to(Vec::new());
        } else if phrase.verb == Verb::Add && phrase.is_place && phrase.opener == Opener::The {
            return self.leave_out(None);
        }
        let quantity = count.or((!named.is_plural || phrase.opener == Opener::A).then_some(1));
        let mut row = Row { is_guess: named.fit == Fit::Hinted, ..Row::new(subjects, quantity) };
        let last = || self.asked.or(self.recent.last().copied()).into_iter().collect();
        let replaced =
            pointed_at.unwrap_or_else(|| if self.current.is_none() { last() } else { Vec::new() });
        let at =
            match replaced.last().filter(|_| phrase.verb == Verb::Replace && !phrase.is_further) {
                Some(&at) => {
                    self.inherit(&mut row, at);
                    row.quantity = count.or(self.basket.rows[at].quantity);
                    self.basket.rows[at] = row;
                    at
                }
                None => self.push(row),
            };
        self.turn_to(vec![at]);
        self.describe(at, &phrase);
    }

    /// Of the rows that hold a named item, those that the phrase is about. `None` if it asks for more.
    fn meant_among(&self, mut rows: Vec<usize>, phrase: &mut Phrase) -> Option<Vec<usize>> {
        let is_more = phrase.is_further || phrase.opener == Opener::Another;
        let is_counted = matches!(phrase.opener, Opener::A | Opener::Count(_));
        let points = phrase.verb != Verb::Add
            && !(phrase.verb == Verb::Change && phrase.opener == Opener::A)
            || phrase.is_part
            || !is_counted && phrase.opener != Opener::None;
        let is_answer =
            |at: &usize| Some(*at) == self.asked && self.current.is_none() && !phrase.is_joined;
        // "Two lattes, one decaf latte and ...", or "a latte. A decaf latte, please."
        let is_said_again = |at: &usize| {
            let is_shared = self.rest == Some(*at)
                && (self.is_sharing
                    || !phrase.is_joined && self.basket.rows[*at].quantity > Some(1) && is_counted);
            let is_refined = self.group == [*at]
                && !phrase.is_joined
                && !self.is_sharing
                && !matches!(phrase.opener, Opener::Count(_))
                && self.basket.rows[*at].options.is_empty()
                && phrase.has_details();
            (is_shared || is_refined) && !self.contradicts(*at, phrase)
        };
        let is_bare = !is_counted
            && !phrase.is_requested
            && !phrase.is_joined
            && self.current.is_none()
            && phrase.has_details();
        if is_more && phrase.verb != Verb::Remove && !phrase.is_place {
            return None;
        } else if rows.iter().any(is_answer) && phrase.verb == Verb::Add {
            rows.retain(is_answer);
        } else if !points && !is_bare {
            rows.retain(is_said_again);
        }
        Some(self.picked_out(rows, phrase)).filter(|rows| !rows.is_empty())
    }

    /// The rows that fit "the *decaf* one" or "the second", which then asks for no change.
    fn picked_out(&self, mut rows: Vec<usize>, phrase: &mut Phrase) -> Vec<usize> {
        let fits = |at: &usize| phrase.describing.iter().all(|(detail, _)| self.has(*at, detail));
        let points = phrase.opener == Opener::The || phrase.verb == Verb::Remove || phrase.is_part;
        if points && !phrase.describing.is_empty() && rows.iter().any(fits) {
            rows.retain(fits);
            phrase.describing.clear();
        }
        match phrase.opener {
            Opener::Place(place) if rows.len() > 1 => {
                rows.get(place).copied().into_iter().collect()
            }
            Opener::Last => rows.pop().into_iter().collect(),
            Opener::Other if rows.len() > 1 => {
                let before = self.current.as_ref().unwrap_or(&self.recent);
                rows.into_iter().filter(|at| !before.contains(at)).collect()
            }
            _ => rows,
        }
    }

    /// A phrase with no name is about what was just said, or just asked.
    fn refer(&mut self, mut phrase: Phrase) {
        let is_idle = matches!(phrase.opener, Opener::None | Opener::It | Opener::The | Opener::A)
            && phrase.verb != Verb::Remove;
        if is_idle && !phrase.has_details() || self.choose_offer(&phrase) {
            return;
        }
        let units = |rows: &[usize]| {
            rows.iter()
                .map(|&at| self.basket.rows[at].quantity.unwrap_or(2))
                .fold(0, u32::saturating_add)
        };
        let (live, described) = (self.live(), phrase.describing.len());
        let said_now: Vec<_> =
            live.iter().copied().filter(|&at| self.basket.rows[at].is_recent).collect();
        let rows = match (phrase.opener, &self.current) {
            (_, Some(rows)) if rows.is_empty() && phrase.verb == Verb::Add => Vec::new(),
            (Opener::Both, Some(_)) if units(&self.group) > 1 => self.group.clone(),
            (Opener::Both | Opener::All, Some(_)) => self.able(said_now, &phrase),
            (Opener::Both | Opener::All, None) => self.able(live, &phrase),
            (Opener::Other | Opener::Place(_) | Opener::Last, Some(_))
                if units(&self.group) > 1 && self.rest.is_some() =>
            {
                self.rest.into_iter().collect()
            }
            (Opener::Other | Opener::Place(_) | Opener::Last, _) => {
                self.picked_out(live, &mut phrase)
            }
            (_, current) => {
                let current = current.clone();
                let picked = self.picked_out(live, &mut phrase);
                if phrase.describing.len() < described {
                    picked
                } else {
                    current.unwrap_or_else(|| self.likeliest(picked, &phrase))
                }
            }
        };
        if rows.is_empty() {
            self.basket.left_out |= phrase.has_details() && phrase.verb != Verb::Remove;
            return;
        } else if !rows.iter().all(|at| self.group.contains(at)) {
            self.turn_to(rows.clone());
        }
        self.act_on(rows, phrase);
    }

    /// "The second one", as the answer to a question that listed some choices.
    fn choose_offer(&mut self, phrase: &Phrase) -> bool {
        let Some(at) = self.asked.filter(|_| self.current.is_none() && !phrase.has_details())
        else {
            return false;
        };
        let pick = |count: usize| match phrase.opener {
            Opener::Place(place) => Some(place).filter(|&place| place < count),
            Opener::Last => Some(count - 1).filter(|_| count <= super::question::MOST_CHOICES),
            _ => None,
        };
        let row = &mut self.basket.rows[at];
        let items = row.items();
        let open = row.options.iter_mut().find(|(_, value)| value.is_none());
        let chosen = match (items.len(), row.subjects.len(), open) {
            (count @ 2.., ..) => {
                pick(count).map(|place| row.subjects.retain(|subject| subject.item == items[place]))
            }
            (_, count @ 2.., _) => {
                pick(count).map(|place| row.subjects = vec![row.subjects[place]])
            }
            (.., Some((&option, value))) => {
                pick(self.counter.store[option].values.len()).map(|place| *value = Some(place))
            }
            _ => None,
        };
        row.is_guess &= chosen.is_none();
        chosen.is_some()
    }

    /// The rows that can have a phrase's details, or all if none can, so that the user is told so.
    fn able(&self, rows: Vec<usize>, phrase: &Phrase) -> Vec<usize> {
        prefer(rows, |at| {
            phrase.all_details().all(|(detail, sense)| match sense {
                Sense::With if phrase.verb != Verb::Remove => self.can_have(at, detail),
                _ => self.has(at, detail),
            })
        })
    }

    fn likeliest(&self, rows: Vec<usize>, phrase: &Phrase) -> Vec<usize> {
        let rows = prefer(self.able(rows, phrase), |at| Some(at) == self.asked);
        let is_share = matches!(phrase.opener, Opener::Count(_)) && phrase.has_details();
        let rows = prefer(rows, |at| is_share && self.basket.rows[at].quantity > Some(1));
        prefer(rows, |at| self.recent.contains(&at))
    }
}

/// The rows that pass, unless none does.
fn prefer(rows: Vec<usize>, passes: impl Fn(usize) -> bool) -> Vec<usize> {
    let passing: Vec<_> = rows.iter().copied().filter(|&at| passes(at)).collect();
    if passing.is_empty() { rows } else { passing }
}
