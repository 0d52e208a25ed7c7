//! Folds clauses into the questions that were really meant.
//!
//! A clause may correct the one before ("sorry, the large one"), add a question ("and is it
//! vegan"), add a subject ("and the scone") or only remark on something ("I'm in a hurry").

use std::ops::Range;

use super::{Fit, Form, Question, Reading, Thing};
use crate::route::english::Role;
use crate::store::ItemIx;

/// How a clause hangs on the one before.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Loose,
    And,
    Correction,
}

impl Question {
    /// Takes a neighbour's things, if it has none of its own.
    fn borrow(&mut self, other: &Self) {
        if self.things.is_empty() && !other.things.is_empty() {
            self.things.clone_from(&other.things);
            if self.hints.is_empty() && other.form != Form::Remark {
                self.hints.clone_from(&other.hints);
            }
        }
    }
}

impl Reading<'_> {
    /// The questions, in order, after every self-correction. There is at least one.
    pub fn questions(&self) -> Vec<Question> {
        let mut questions: Vec<Question> = Vec::new();
        for (link, clause) in self.linked_clauses() {
            match questions.pop() {
                Some(last) => questions.extend(self.fold(last, link, clause)),
                None => questions.push(clause),
            }
        }
        match &mut questions[..] {
            [] => questions.push(Question {
                span: self.whole(),
                core: self.whole(),
                ..Question::default()
            }),
            [only] => only.span = self.whole(),
            _ => {}
        }
        // "The price and the calories of the scone."
        for at in (1..questions.len()).rev() {
            if let [first, second] = &mut questions[at - 1..=at]
                && first.rest.is_empty()
                && !self.has(&first.core, Role::Pronoun)
            {
                first.borrow(second);
            }
        }
        questions
    }

    /// The clauses that state something of their own, beside other clauses.
    pub fn remarks(&self) -> Vec<Range<usize>> {
        let clauses =
            self.clauses().into_iter().filter(|clause| clause.len() > 2 && *clause != self.whole());
        let remarks = clauses
            .map(|clause| self.clause(clause))
            .filter(|clause| clause.form != Form::Asking && !clause.nouns.is_empty());
        remarks.map(|remark| remark.core).collect()
    }

    /// The clauses that say something. The others pass their link on to the next.
    fn linked_clauses(&self) -> Vec<(Link, Question)> {
        let mut linked = Vec::new();
        let (mut link, mut broken_off, mut refused) = (Link::Loose, None, Vec::new());
        for span in self.clauses() {
            let (first, refuses) = (&self.words[span.start], self.refuses(span.start));
            if refuses || first.is(Role::Correction) {
                link = Link::Correction;
            } else if first.is(Role::And) && link == Link::Loose {
                link = Link::And;
            }
            let mut clause = self.clause(span);
            // "Not the fish taco, the mushroom one".
            clause.things.iter_mut().for_each(|thing| self.prefer_siblings(thing, &refused));
            if refuses {
                refused = clause.things.iter().map(|thing| thing.items[0]).collect();
            }
            let asks_about_it = self.has(&clause.core, Role::Pronoun) && self.has_own_form(&clause);
            if refuses
                || clause.is_bare()
                    && clause.things.is_empty()
                    && clause.hints.is_empty()
                    && !asks_about_it
            {
                broken_off = (!refuses && clause.form == Form::Asking)
                    .then_some(clause.core.start)
                    .or(broken_off);
                continue;
            }
            // "What's in the, sorry, the wrap" has the form of its first words.
            if let Some(start) = broken_off.take().filter(|_| clause.form == Form::Fragment) {
                (clause.core.start, clause.span.start, clause.form) = (start, start, Form::Asking);
            }
            linked.push((std::mem::replace(&mut link, Link::Loose), clause));
        }
        linked
    }

    /// Whether a clause asks something by its small words alone: "what is", "do you have", "tell me about".
    pub fn has_own_form(&self, question: &Question) -> bool {
        let mut words = self.words[question.core.clone()].iter();
        words.any(|word| {
            word.is_any(&[Role::Question, Role::Have])
                || word.key == "about" && word.is(Role::Padding)
        })
    }

    fn is_only_a_name(&self, question: &Question) -> bool {
        !question.things.is_empty() && question.is_bare() && !self.has_own_form(question)
    }

    /// Whether a question has both a subject and something to ask of it.
    fn is_complete(&self, question: &Question) -> bool {
        let is_about_things = !question.things.is_empty() && !self.is_only_a_name(question);
        question.form != Form::Remark && is_about_things
            || question.form == Form::Asking && !question.nouns.is_empty()
    }

    /// Joins a clause to the question before it, or starts a new one.
    fn fold(&self, mut last: Question, link: Link, mut clause: Question) -> Vec<Question> {
        let span = last.span.start..clause.span.end;
        if link != Link::Loose || clause.form == Form::Asking {
            let earlier: Vec<_> = last
                .things
                .iter()
                .filter(|thing| thing.fit != Fit::Lacking)
                .map(|thing| thing.items[0])
                .collect();
            clause.things.iter_mut().for_each(|thing| self.prefer_siblings(thing, &earlier));
        }
        let is_fragment = clause.form == Form::Fragment && !clause.things.is_empty();
        let is_doubtful =
            link == Link::Loose && clause.things.iter().any(|thing| thing.fit == Fit::Hinted);
        // "I need the price" asks, where "I'm vegan" does not.
        let is_request =
            last.things.is_empty() && last.rest.is_empty() && self.has(&last.core, Role::Definite);
        let sets_the_scene = last.form == Form::Remark
            && !is_request
            && !(last.things.is_empty() && last.cues.is_empty());

        let question = if link == Link::Correction {
            self.correct(last, clause)
        } else if is_fragment
            && !is_doubtful
            && self.is_only_a_name(&clause)
            && clause.hints.is_empty()
            && last.subject.is_some()
            && (self.has_article(&clause.core) || clause.things[0].fit == Fit::Named)
        {
            // "How much is the muffin and the scone". With no "and", it may say the same thing better.
            let is_restated = |old: &Thing| {
                old.fit != Fit::Named || old.items.contains(&clause.things[0].items[0])
            };
            last.things.retain(|old| link == Link::And || !is_restated(old));
            last.things.append(&mut clause.things);
            last
        } else if is_fragment && link == Link::And && self.is_only_a_name(&last) {
            // "Are the muffin and the scone vegan", but not "is there cheese or milk in the wrap".
            if clause.subject.as_ref().is_some_and(|subject| {
                self.words[clause.core.start..subject.start].iter().all(|word| word.cue.is_none())
            }) {
                clause.things.splice(..0, last.things);
            }
            Question { form: last.form, ..clause }
        } else if link == Link::And && !sets_the_scene && clause.form != Form::Remark
            || clause.form == Form::Asking && self.is_complete(&last)
        {
            clause.borrow(&last);
            return vec![last, clause];
        } else {
            self.merge(last, clause)
        };
        vec![Question { span, ..question }]
    }

    /// Makes one question of two clauses. The one that asks leads, and the other fills its gaps.
    fn merge(&self, first: Question, second: Question) -> Question {
        let is_afterthought = matches!(
            (first.form, second.form),
            (Form::Asking, Form::Remark | Form::Fragment) | (Form::Fragment, Form::Remark)
        );
        let can_lead = self.is_complete(&first) || second.cues.is_empty() && !first.is_bare();
        let (mut question, other) =
            if is_afterthought && can_lead { (first, second) } else { (second, first) };
        if question.core.start < other.core.start {
            self.refine(&mut question, &other);
        }
        question.borrow(&other);
        // "I'm vegan, can I have the bagel", but not "I'm vegan, what's in the bagel".
        let asks_nothing = !self.has_own_form(&question) || other.form == Form::Fragment;
        if question.cues.is_empty()
            && question.nouns.is_empty()
            && asks_nothing
            && !other.cues.is_empty()
        {
            question.cues = other.cues;
            question.rest.clear();
        }
        question
    }

    /// Replaces whatever the correction says again, and keeps the rest.
    fn correct(&self, mut last: Question, mut clause: Question) -> Question {
        if clause.things.is_empty()
            && !clause.nouns.is_empty()
            && !self.has(&clause.core, Role::Pronoun)
        {
            return Question { form: last.form, ..clause };
        }
        if !clause.things.is_empty() {
            let earlier = last
                .things
                .iter()
                .flat_map(|thing| &thing.variant)
                .chain(last.hints.iter().map(|hint| &hint.key));
            let earlier: Vec<_> = earlier.cloned().collect();
            clause.things.iter_mut().for_each(|thing| thing.assumed.extend(earlier.clone()));
            last.things.clone_from(&clause.things);
            if last.subject.is_none() {
                // The abandoned name was one that the store lacks.
                last.rest.retain(|at| !last.nouns.contains(at));
                last.nouns.clear();
            }
        }
        if !clause.things.is_empty() || !clause.hints.is_empty() {
            last.hints.clone_from(&clause.hints);
        }
        // "Is the fern, sorry, the palm safe for cats" finishes the question that was broken off.
        if last.is_bare()
            && !self.has_own_form(&last)
            && clause.subject.is_some()
            && !clause.is_bare()
        {
            return Question { form: last.form, ..clause };
        }
        if clause.cues.is_empty() && !self.has_own_form(&clause) && last.form != Form::Remark {
            self.refine(&mut last, &Question { things: Vec::new(), hints: Vec::new(), ..clause });
            return last;
        }
        clause.borrow(&last);
        clause
    }

    /// Lets an afterthought say more exactly which item is meant: "if I get it iced, the large one".
    fn refine(&self, question: &mut Question, afterthought: &Question) {
        let is_condition = self.has(&afterthought.core, Role::Condition);
        let [thing] = &mut question.things[..] else { return };
        if afterthought.form == Form::Remark && !is_condition {
            return;
        }
        question.hints.extend(afterthought.hints.iter().cloned());
        let is_changed = match &afterthought.things[..] {
            [other] if other.fit == Fit::Hinted => {
                thing.variant.extend(other.variant.iter().cloned());
                let mut names =
                    other.span.clone().filter(|&at| other.name.contains(&self.words[at].key));
                !names.all(|at| self.narrow(thing, at..at + 1))
            }
            things if is_condition => {
                let is_more = !afterthought.nouns.is_empty()
                    || self.has(&afterthought.core, Role::With)
                    || things.iter().any(|other| other.fit == Fit::Lacking);
                is_more && !question.cues.is_empty()
            }
            _ => afterthought.nouns.iter().any(|&noun| self.precedes_one(noun + 1)),
        };
        if is_changed {
            thing.fit = Fit::Lacking;
        }
    }

    /// Reads "the almond one" as the same kind of thing as one of these items.
    pub fn prefer_siblings(&self, thing: &mut Thing, items: &[ItemIx]) {
        if thing.fit != Fit::Hinted
            || thing.span.end < self.words.len() && !self.precedes_one(thing.span.end)
        {
            return;
        }
        let kinds: Vec<_> =
            items.iter().map(|&item| self.index.catalog.siblings(self.store, item)).collect();
        if thing.prefer(|item| kinds.iter().any(|siblings| siblings.binary_search(&item).is_ok())) {
            thing.fit = Fit::Named;
        }
    }
}
