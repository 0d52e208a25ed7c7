//! Cuts the words into clauses, and folds those into the questions that were really meant.
//!
//! A later clause may correct the one before ("sorry, the large one"), add a question ("and is it
//! vegan") or only remark on something ("I'm in a hurry").

use std::ops::Range;

use super::{Fit, Reading, Thing, Word};
use crate::route::english::{Gap, Role};
use crate::route::index::{Cue, CueKind};
use crate::route::selector::Target;
use crate::spoken::Kind;

/// A word that may pick a variant, away from the item's name: "the large one".
#[derive(Clone, Debug)]
pub struct Hint {
    pub key: String,
    /// If the item has no such variant, it is not what was asked about.
    pub is_firm: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Its words, with the remarks around them.
    pub span: Range<usize>,
    /// The clause that does the asking.
    pub core: Range<usize>,
    /// The places in `core` that name what it is about.
    pub masks: Vec<Range<usize>>,
    pub things: Vec<Thing>,
    /// Its things were named in another clause.
    pub is_borrowed: bool,
    pub cues: Vec<Cue>,
    pub hints: Vec<Hint>,
    /// The places in `core` that nothing explains.
    pub rest: Vec<usize>,
    /// It has the form of a question.
    pub asks: bool,
    /// It has the form of a statement.
    pub is_remark: bool,
}

/// How a clause hangs on the one before.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Loose,
    And,
    Correction,
}

impl Question {
    fn is_empty(&self) -> bool {
        self.things.is_empty()
            && self.cues.is_empty()
            && self.hints.is_empty()
            && self.rest.is_empty()
    }

    /// Takes what it lacks from a neighbour.
    fn borrow(&mut self, other: &Self) {
        if self.things.is_empty() && !other.things.is_empty() {
            (self.things, self.is_borrowed) = (other.things.clone(), true);
            if self.hints.is_empty() && !other.is_remark {
                self.hints.clone_from(&other.hints);
            }
        }
    }
}

impl Reading<'_> {
    /// The questions, in order, after every self-correction.
    pub fn questions(&self) -> Vec<Question> {
        let mut questions: Vec<Question> = Vec::new();
        let (mut link, mut lead) = (Link::Loose, None);
        for span in self.clauses() {
            let first = &self.words[span.start];
            link = match first.role {
                Some(Role::Correction) => Link::Correction,
                Some(Role::And) if link == Link::Loose => Link::And,
                _ => link,
            };
            if self.refuses(span.start) {
                link = Link::Correction;
                continue;
            }
            let mut clause = self.clause(span);
            if clause.is_empty() {
                // "What's in the, sorry, the wrap" still has the form of its first words.
                lead = if clause.asks { Some(clause.core.start) } else { lead };
                continue;
            }
            if let Some(start) = lead.take().filter(|_| !clause.asks && !clause.is_remark) {
                (clause.core.start, clause.span.start, clause.asks) = (start, start, true);
            }
            match questions.pop() {
                Some(last) => questions.extend(self.fold(last, link, clause)),
                None => questions.push(clause),
            }
            link = Link::Loose;
        }
        if let [only] = &mut questions[..] {
            only.span = self.whole();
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

    /// The clauses that state something beside a question about an item.
    pub fn remarks(&self) -> Vec<Range<usize>> {
        let mut clauses = self.clauses();
        let is_remark = |clause: &Range<usize>| {
            clause.len() > 2
                && self.clause(clause.clone()).rest.iter().any(|&at| self.words[at].is_content())
        };
        let are_several = clauses.len() > 1;
        clauses
            .retain(|clause| are_several && !self.clause(clause.clone()).asks && is_remark(clause));
        clauses
    }

    fn clauses(&self) -> Vec<Range<usize>> {
        let mut clauses: Vec<Range<usize>> = Vec::new();
        for at in self.whole() {
            match clauses.last_mut() {
                Some(clause) if !self.starts_clause(at, clause) => clause.end = at + 1,
                _ => clauses.push(at..at + 1),
            }
        }
        clauses
    }

    fn starts_clause(&self, at: usize, open: &Range<usize>) -> bool {
        let (word, before) = (&self.words[at], &self.words[at - 1]);
        let thing = self.thing_at(at);
        if word.gap == Gap::Stop {
            return true;
        }
        if word.continues || thing.is_some_and(|thing| thing.span.start < at) {
            return false;
        }
        let follows_thing = self.thing_at(at - 1).is_some();
        let opens = |word: &Word| word.is(Role::Question) || word.is(Role::Circumstance);
        let is_verb =
            |word: &Word| word.is(Role::Auxiliary) || word.is(Role::Have) || self.is_request(word);
        let so_far = &self.words[open.clone()];
        let awaits_verb = so_far.iter().any(opens)
            && !so_far.iter().any(is_verb)
            && open.clone().all(|at| self.thing_at(at).is_none());
        match word.role {
            _ if thing.is_some() => follows_thing,
            Some(
                Role::Correction | Role::And | Role::Aside | Role::Question | Role::Circumstance,
            ) => true,
            Some(Role::Refusal | Role::Negation) => self.refuses(at),
            Some(Role::Definite | Role::Indefinite) => {
                follows_thing || self.refuses(open.start) && before.is_content()
            }
            Some(Role::Speaker) => {
                ["i", "we"].contains(&&*word.key) && !is_verb(before)
                    || word.gap == Gap::Comma
                    || before.cue.is_some()
            }
            _ => self.inverts(at) && !awaits_verb,
        }
    }

    /// "Can I", which the word lists hold as one phrase.
    fn is_request(&self, word: &Word) -> bool {
        word.role.is_some() && !word.continues && ["can", "could", "may"].contains(&&*word.key)
    }

    /// Whether a question starts here with its verb: "is the", "do you".
    fn inverts(&self, at: usize) -> bool {
        let word = &self.words[at];
        let follows_subject = self.words[..at].last().is_some_and(|before| {
            word.gap == Gap::None
                && (["i", "we", "he", "she", "you", "to"].contains(&&*before.key)
                    || word.key == "have"
                    || word.key == "has" && self.thing_at(at - 1).is_none())
        });
        let subject_follows = self.words.get(at + 1).is_some_and(|next| {
            let is_subject = matches!(
                next.role,
                Some(Role::Pronoun | Role::Subject | Role::Speaker | Role::Definite)
            );
            is_subject || at == 0 || next.continues
        });
        let is_verb = word.is(Role::Auxiliary) || word.is(Role::Have) || self.is_request(word);
        is_verb && subject_follows && !follows_subject
    }

    /// Whether the words from here name something that is not wanted: "not the scone".
    fn refuses(&self, at: usize) -> bool {
        let names_something = self.words.get(at + 1).is_some_and(|next| {
            next.is_article()
                || self.thing_at(at + 1).is_some()
                || self.index.catalog.names_variant(&next.key)
        });
        let word = &self.words[at];
        word.is(Role::Refusal) || word.key == "not" && !word.continues && names_something
    }

    fn clause(&self, span: Range<usize>) -> Question {
        let words = &self.words[span.clone()];
        let opening = span.clone().find(|&at| {
            !matches!(
                self.words[at].role,
                Some(Role::And | Role::Correction | Role::Padding | Role::Yes)
            ) || self.is_request(&self.words[at])
        });
        let role = opening.and_then(|at| self.words[at].role);
        let asks = matches!(
            role,
            Some(Role::Question | Role::Circumstance | Role::Auxiliary | Role::Have)
        ) || opening.is_some_and(|at| self.is_request(&self.words[at]));
        let is_remark = matches!(role, Some(Role::Speaker | Role::Aside));
        let things = self.subject_of(&span);
        let masks: Vec<_> = things.iter().map(|thing| thing.span.clone()).collect();
        let mut clause = Question {
            span: span.clone(),
            core: span.clone(),
            things,
            asks,
            is_remark,
            ..Question::default()
        };
        for (at, word) in
            span.zip(words).filter(|(at, _)| !masks.iter().any(|mask| mask.contains(at)))
        {
            let may_hint =
                word.role.is_none_or(Role::may_name) && self.index.catalog.names_variant(&word.key);
            match self.cue_at(at, &masks) {
                Some(cue) if clause.cues.contains(&cue) => {}
                Some(cue) => clause.cues.push(cue),
                None if word.cue.is_some() => {}
                None if may_hint => clause.hints.push(self.hint(at, masks.is_empty())),
                None if word.role.is_some_and(Role::is_empty) => {}
                None => clause.rest.push(at),
            }
        }
        Question { masks, ..clause }
    }

    /// What a clause is about. In "is there espresso in the mocha", that is the mocha.
    fn subject_of(&self, span: &Range<usize>) -> Vec<Thing> {
        let fields: Vec<_> =
            self.words[span.clone()].iter().filter_map(|word| word.cue?.field).collect();
        let claim = |thing: &&Thing| {
            let has_fact =
                |&field| !self.store.facts_about(thing.items[0].into(), field).is_empty();
            let article = self.words[..thing.span.start].last().and_then(|word| word.role);
            let is_definite =
                matches!(article, Some(Role::Definite | Role::Pronoun | Role::Speaker));
            let is_apt = thing.fit == Fit::Lacking || fields.iter().all(has_fact);
            (
                thing.fit != Fit::Hinted,
                is_apt,
                is_definite,
                article == Some(Role::Indefinite),
                std::cmp::Reverse(thing.span.start),
            )
        };
        let within = self.things.iter().filter(|thing| span.contains(&thing.span.start));
        let Some(chosen) = within.clone().max_by_key(claim) else { return Vec::new() };
        let mut things: Vec<_> =
            within.filter(|thing| thing.span == chosen.span).cloned().collect();
        if self.is_altered(chosen.span.end..span.end) {
            things.iter_mut().for_each(|thing| thing.fit = Fit::Lacking);
        }
        things
    }

    /// Whether the words after a name change the product: "with oat milk", "in green".
    fn is_altered(&self, after: Range<usize>) -> bool {
        let object =
            |at: usize| self.words[at + 1..after.end].iter().find(|word| !word.is_article());
        after.clone().any(|at| match &self.words[at] {
            word if word.is(Role::With) => object(at).is_none_or(|object| {
                let is_variant = self.index.catalog.names_variant(&object.key);
                !is_variant
                    && !object.is(Role::Speaker)
                    && object
                        .cue
                        .is_none_or(|cue| cue.field.is_none() || cue.kind == CueKind::Entry)
            }),
            word if word.key == "in" && at == after.start => object(at).is_some_and(|object| {
                object.is_content()
                    && self.index.users(&object.key).is_empty()
                    && !self.index.catalog.names_variant(&object.key)
            }),
            _ => false,
        })
    }

    /// A word's cue. "How much" and "how many" before a noun ask for that noun, and not for a price.
    fn cue_at(&self, at: usize, masks: &[Range<usize>]) -> Option<Cue> {
        let word = &self.words[at];
        let quantity = (at.saturating_sub(1)..=at).find(|&how| {
            matches!(&self.words[how..], [how, much, ..] if how.key == "how" && ["much", "many"].contains(&&*much.key))
        });
        let noun = quantity
            .map(|how| how + 2)
            .filter(|noun| !masks.iter().any(|mask| mask.contains(noun)));
        let Some(noun) =
            noun.and_then(|noun| self.words.get(noun)).filter(|noun| noun.gap == Gap::None)
        else {
            return word.cue;
        };
        if noun.cue.is_some() {
            return noun.cue;
        }
        if noun.role.is_some_and(|role| !matches!(role, Role::Serving | Role::Harmless)) {
            return word.cue;
        }
        let counted = self.index.users(&noun.key).iter().find_map(|user| match *user {
            Target::Field(field) if self.store[field].kind == Kind::Number => Some(field),
            _ => None,
        });
        Some(Cue { field: counted, ..Cue::UNKNOWN })
    }

    fn hint(&self, at: usize, stands_alone: bool) -> Hint {
        let word = &self.words[at];
        let is_one =
            self.words.get(at + 1).is_some_and(|next| ["one", "size"].contains(&&*next.key));
        let is_in = self.words[..at]
            .iter()
            .rfind(|word| !word.is_article())
            .is_some_and(|word| word.key == "in");
        Hint {
            key: word.key.clone(),
            is_firm: word.role.is_none() && (stands_alone || is_one || is_in),
        }
    }

    /// Joins a clause to the question before it, or starts a new one.
    fn fold(&self, mut last: Question, link: Link, mut clause: Question) -> Vec<Question> {
        let span = last.span.start..clause.span.end;
        let is_bare = |question: &Question| question.cues.is_empty() && question.rest.is_empty();
        let has_topic =
            |question: &Question| question.rest.iter().any(|&at| self.words[at].is_content());
        let is_whole = !last.is_remark
            && (!last.things.is_empty() && (last.asks || !is_bare(&last))
                || last.asks && has_topic(&last));
        let is_only_a_name = |question: &Question| {
            !question.things.is_empty()
                && is_bare(question)
                && !self.words[question.core.clone()]
                    .iter()
                    .any(|word| word.is(Role::Question) || word.key == "about")
        };
        if link != Link::Loose || clause.asks {
            clause.things.iter_mut().for_each(|thing| self.relate(thing, &last));
        }

        if link == Link::Correction {
            return vec![Question { span, ..self.correct(last, clause) }];
        }
        // "The muffin and the scone" are one subject, whichever side of the question they stand.
        let restates = |a: &Thing, b: &Thing| {
            a.fit != Fit::Named || a.items.iter().any(|item| b.items.contains(item))
        };
        if is_only_a_name(&clause)
            && !clause.asks
            && !clause.is_remark
            && clause.hints.is_empty()
            && !last.things.is_empty()
            && !last.is_borrowed
        {
            if link == Link::Loose {
                last.things.retain(|old| !clause.things.iter().any(|new| restates(old, new)));
            }
            last.things.append(&mut clause.things);
            return vec![Question { span, ..last }];
        }
        if link == Link::And && is_only_a_name(&last) && !clause.things.is_empty() && !clause.asks {
            clause.things.splice(..0, last.things);
            return vec![Question { span, asks: last.asks, ..clause }];
        }
        let lends = last.is_remark && !(last.things.is_empty() && last.cues.is_empty());
        if link == Link::And && !lends && !clause.is_remark || clause.asks && is_whole {
            clause.borrow(&last);
            return vec![last, clause];
        }
        let last_leads = !last.is_remark
            && (clause.is_remark || !clause.asks && last.asks)
            && (is_whole || !is_bare(&last) && clause.cues.is_empty());
        let (mut question, other) = if last_leads { (last, clause) } else { (clause, last) };
        if last_leads {
            self.refine(&mut question, &other);
        }
        question.borrow(&other);
        if question.cues.is_empty()
            && !has_topic(&question)
            && !self.has(&question.core, Role::Question)
        {
            question.cues = other.cues;
        }
        vec![Question { span, ..question }]
    }

    /// Replaces whatever the correction says again, and keeps the rest.
    fn correct(&self, mut last: Question, mut clause: Question) -> Question {
        let earlier: Vec<_> = last
            .things
            .iter()
            .flat_map(|thing| thing.variant.clone())
            .chain(last.hints.iter().map(|hint| hint.key.clone()))
            .collect();
        if !clause.things.is_empty() {
            clause.things.iter_mut().for_each(|thing| thing.assumed.extend(earlier.clone()));
            last.things.clone_from(&clause.things);
            last.hints.clone_from(&clause.hints);
            // The abandoned name may have been one that the store lacks.
            last.rest.retain(|&at| !self.words[at].is_content() || !last.masks.is_empty());
        } else if !clause.hints.is_empty() {
            last.hints.clone_from(&clause.hints);
        }
        let names_another =
            clause.things.is_empty() && clause.rest.iter().any(|&at| self.words[at].is_content());
        if names_another && !self.has(&clause.core, Role::Pronoun) {
            return Question { asks: last.asks, ..clause };
        }
        if clause.cues.is_empty() && !self.has(&clause.core, Role::Question) && !last.is_remark {
            return last;
        }
        clause.borrow(&last);
        clause
    }

    /// Lets an afterthought say more exactly which item is meant: "if I get it iced, the large one".
    fn refine(&self, question: &mut Question, afterthought: &Question) {
        let [thing] = &mut question.things[..] else { return };
        let is_about_it = self.has(&afterthought.core, Role::Pronoun) || !afterthought.is_remark;
        if !is_about_it {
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
            _ => {
                self.words[afterthought.core.start].key == "if"
                    && self.is_altered(afterthought.core.clone())
            }
        };
        if is_changed {
            thing.fit = Fit::Lacking;
        }
    }

    /// Reads "the almond one" as a sibling of what was named before.
    fn relate(&self, thing: &mut Thing, before: &Question) {
        let earlier: Vec<_> = before
            .things
            .iter()
            .filter(|thing| thing.fit != Fit::Lacking)
            .map(|thing| thing.items[0])
            .collect();
        self.prefer_siblings(thing, &earlier);
    }

    /// Names a hinted thing, if one of its items is the same kind of thing as one of these.
    pub fn prefer_siblings(&self, thing: &mut Thing, items: &[crate::store::ItemIx]) {
        let is_one = self.words.get(thing.span.end).is_none_or(|next| next.key == "one");
        let is_sibling = |item| {
            items
                .iter()
                .any(|&other| self.index.catalog.siblings(self.store, other).contains(&item))
        };
        if thing.fit == Fit::Hinted && is_one && thing.items.len() < 100 && thing.prefer(is_sibling)
        {
            thing.fit = Fit::Named;
        }
    }
}
