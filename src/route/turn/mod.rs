//! One utterance on its way down the cascade.
//!
//! Every step is written once and serves every means. A step that needs the selector asks for
//! [`Turn::score`], which by rules alone gives `None`, and so the whole turn gives up.

mod choice;
mod facts;
mod lines;
mod naming;
mod screen;
mod subjects;

use std::cell::RefCell;
use std::rc::Rc;

pub use screen::SafetyRules;

use super::english::Role;
use super::reading::{Fit, Question, Reading};
use super::reply::{self, Intent};
use super::selector::{Scores, Target, plain};
use super::{Context, Decision, Router};
use crate::contract::Via;
use crate::store::{FieldIx, Store};

/// Nobody asks more in one breath, and each question may cost a pass of the model.
const MOST_QUESTIONS: usize = 4;
/// Longer speech is screened by the safety rules, and otherwise declined.
const MOST_BYTES: usize = 1000;

/// What a turn may use.
#[derive(Clone, Copy, PartialEq)]
pub enum Means {
    Rules,
    Keywords,
    Meaning,
}

pub struct Turn<'a> {
    router: &'a Router,
    store: &'a Store,
    text: &'a str,
    reading: Reading<'a>,
    context: &'a Context,
    means: Means,
    scored: RefCell<Vec<(String, Rc<Scores>)>>,
}

impl<'a> Turn<'a> {
    pub fn new(router: &'a Router, text: &'a str, context: &'a Context, means: Means) -> Self {
        let readable = if text.len() <= MOST_BYTES { text } else { "" };
        let reading = Reading::new(readable, context, &router.store, &router.index);
        Self {
            router,
            store: &router.store,
            text,
            reading,
            context,
            means,
            scored: RefCell::default(),
        }
    }

    /// The whole cascade. `None` only by rules alone, when they do not explain the utterance.
    pub fn route(&self) -> Option<Decision> {
        let intents = self.screen().map(|intent| vec![intent]).or_else(|| self.answer())?;
        Some(self.decide(intents))
    }

    pub fn decide(&self, intents: Vec<Intent>) -> Decision {
        let scored = self.scored.borrow();
        let via = match self.means {
            Means::Rules => Via::Rule,
            Means::Meaning
                if self.router.has_model && scored.iter().all(|(_, scores)| scores.by_meaning) =>
            {
                Via::Embedded
            }
            _ => Via::Keywords,
        };
        reply::decide(self.store, intents, self.context, via)
    }

    fn score(&self, text: &str) -> Option<Rc<Scores>> {
        if self.means == Means::Rules {
            return None;
        }
        let text = plain(text);
        let mut scored = self.scored.borrow_mut();
        if let Some((_, scores)) = scored.iter().find(|(earlier, _)| *earlier == text) {
            return Some(Rc::clone(scores));
        }
        let scores = Rc::new(self.router.selector.score(&text, self.means == Means::Meaning));
        tracing::trace!(text, ?scores, confidence = scores.confidence()); // SCRATCH
        scored.push((text, Rc::clone(&scores)));
        Some(scores)
    }

    fn answer(&self) -> Option<Vec<Intent>> {
        let reading = &self.reading;
        let is_answer = self.context.is_asking && !reading.things.is_empty();
        if let Some(line) = self.line_by_rule().filter(|_| !is_answer) {
            return Some(vec![Intent::Line(line)]);
        }
        if let Some(search) = self.search(&reading.whole())? {
            return Some(vec![search]);
        }
        if self.means == Means::Rules && !reading.is_plain() {
            return None;
        }
        let questions = reading.questions();
        tracing::trace!(?questions); // SCRATCH
        if questions.len() > MOST_QUESTIONS
            || !questions.iter().any(|question| self.may_be_about_items(question))
        {
            return self.standing_lines(&questions);
        }
        let (mut intents, mut fields) = (Vec::new(), self.context.fields.clone());
        for question in &questions {
            let settled = self.settle(question, &mut fields)?;
            // A stray remark beside a real question needs no apology.
            let is_remark = !question.asks && question.things.is_empty() && questions.len() > 1;
            intents.extend(
                settled
                    .into_iter()
                    .filter(|intent| !is_remark || !matches!(intent, Intent::Decline(_))),
            );
        }
        Some(intents)
    }

    /// The words of a question that carry a meaning which nothing has explained.
    fn nouns(&self, question: &Question) -> Vec<&str> {
        let rest = question.rest.iter().map(|&at| &self.reading.words[at]);
        rest.filter(|word| word.is_content()).map(|word| &*word.key).collect()
    }

    fn may_be_about_items(&self, question: &Question) -> bool {
        let follows_up = !self.context.focus.is_empty()
            && (!question.hints.is_empty() || self.reading.has(&question.core, Role::Pronoun));
        !question.things.is_empty()
            || question.cues.iter().any(|cue| cue.field.is_some())
            || follows_up
    }

    /// Answers one question. `fields` are those of the question before, and become this one's.
    fn settle(&self, question: &Question, fields: &mut Vec<FieldIx>) -> Option<Vec<Intent>> {
        if question.core != self.reading.whole()
            && let Some(search) = self.search(&question.core)?
        {
            return Some(vec![search]);
        }
        let things = self.things(question);
        let is_named = !things.is_empty() && things.iter().any(|thing| thing.fit == Fit::Named);
        let is_its_own = !question.masks.is_empty() || self.is_follow_up(question);
        if is_named
            && is_its_own
            && let Some(intents) = self.about_things(question, &things, fields)?
        {
            return Some(intents);
        }
        if things.is_empty()
            && self.is_follow_up(question)
            && let Some(fields) = self.cued(question)
        {
            return Some(vec![Intent::Which { choices: self.context.offered.clone(), fields }]);
        }
        if let Some(line) = self.line_for(question)? {
            return Some(vec![Intent::Line(line)]);
        }
        let may_refer = if is_named {
            !is_its_own && self.may_refer_back(question)
        } else {
            !question.masks.is_empty()
        };
        if may_refer
            && things.iter().any(|thing| thing.fit != Fit::Lacking)
            && let Some(intents) = self.about_things(question, &things, fields)?
        {
            return Some(intents);
        }
        Some(vec![self.decline(question, &things)])
    }

    /// A computed answer, unless the author wrote a line on the same subject.
    fn search(&self, span: &std::ops::Range<usize>) -> Option<Option<Intent>> {
        let Some(search) = self.reading.search(span) else { return Some(None) };
        let nouns = self.reading.words[span.clone()]
            .iter()
            .filter(|word| word.role.is_none() && !word.is_number);
        let lines: Vec<_> = nouns
            .flat_map(|word| self.router.index.users(&word.key))
            .filter(|user| !matches!(user, Target::Field(_)))
            .collect();
        if !lines.is_empty() {
            let scores = self.score(self.reading.written(span))?;
            if let Some(winner @ Target::Line(line)) =
                scores.winner(lines::SURE).filter(|_| search.ranking.is_none())
                && lines.contains(&&winner)
            {
                return Some(Some(Intent::Line(line)));
            }
        }
        Some(Some(Intent::Search(search)))
    }
}
