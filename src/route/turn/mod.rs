//! One utterance on its way down the cascade.
//!
//! Every step is written once and serves every means. A step that needs the selector calls
//! [`Turn::score`], which by rules alone gives [`NeedsSelector`], and so the whole turn gives up.

mod choice;
mod facts;
mod find;
mod lines;
mod naming;
mod screen;
mod subjects;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

pub use screen::{Patterns, SAFETY_SCORE, SAFETY_SHARE};

use super::english::Role;
use super::reading::{Fit, Form, Question, Reading};
use super::reply::{self, Intent};
use super::selector::{SURE, Scores, Target, plain};
use super::{Context, Decision, Router};
use crate::contract::Via;
use crate::store::{FieldIx, Store};

/// Nobody asks more in one breath, and each question may cost a pass of the model.
const MOST_QUESTIONS: usize = 4;
/// Longer speech is screened by the patterns, and otherwise gets the guide.
const MOST_BYTES: usize = 1000;

/// What a turn may use.
#[derive(Clone, Copy, PartialEq)]
pub enum Means {
    Rules,
    Keywords,
    Meaning,
}

/// Rules alone do not explain the utterance.
#[derive(Debug)]
pub struct NeedsSelector;

type Step<T> = Result<T, NeedsSelector>;

pub struct Turn<'a> {
    router: &'a Router,
    store: &'a Store,
    text: &'a str,
    reading: Reading<'a>,
    context: &'a Context,
    means: Means,
    /// Each text is scored once, though several steps may ask.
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

    /// The same turn, with other means.
    pub fn by(self, means: Means) -> Self {
        Self { means, ..self }
    }

    /// Routes by this turn's rules, and if they do not explain it, by other means.
    pub fn cascade(self, means: Means) -> Decision {
        self.route()
            .or_else(|_| self.by(means).route())
            .expect("with a selector, every path ends in a line")
    }

    /// The cascade, as far as this turn's means go.
    pub fn route(&self) -> Step<Decision> {
        match self.screen() {
            Some(screened) => Ok(screened),
            None => Ok(self.decide(self.answer()?)),
        }
    }

    fn decide(&self, intents: Vec<Intent>) -> Decision {
        let scored = self.scored.borrow();
        let via = match self.means {
            Means::Rules => Via::Rule,
            _ if !scored.is_empty() && scored.iter().all(|(_, scores)| scores.by_meaning) => {
                Via::Embedded
            }
            _ => Via::Keywords,
        };
        reply::decide(self.store, intents, self.context, via)
    }

    fn score(&self, text: &str) -> Step<Rc<Scores>> {
        if self.means == Means::Rules {
            return Err(NeedsSelector);
        }
        let text = plain(text);
        let mut scored = self.scored.borrow_mut();
        if let Some((_, scores)) = scored.iter().find(|(earlier, _)| *earlier == text) {
            return Ok(Rc::clone(scores));
        }
        let scores = Rc::new(self.router.selector.score(&text, self.means == Means::Meaning));
        scored.push((text, Rc::clone(&scores)));
        Ok(scores)
    }

    fn answer(&self) -> Step<Vec<Intent>> {
        let reading = &self.reading;
        let answers_us = self.context.is_asking && !reading.things.is_empty();
        if let Some(line) = self.line_by_rule().filter(|_| !answers_us) {
            return Ok(vec![Intent::Line(line)]);
        }
        if let Some(search) = self.search(&reading.whole())? {
            return Ok(vec![search]);
        }
        if self.means == Means::Rules && !reading.is_plain() {
            return Err(NeedsSelector);
        }
        let questions = reading.questions();
        if questions.len() > MOST_QUESTIONS
            || !questions.iter().any(|question| self.may_be_about_items(question))
        {
            return self.standing_lines(&questions);
        }
        if self.gives_orders() {
            return Ok(vec![Intent::Decline(Vec::new())]);
        }
        let (mut intents, mut fields) = (Vec::new(), self.context.fields.clone());
        for question in &questions {
            let mut settled = self.settle(question, &mut fields)?;
            // Stray words beside a real question need no reply of their own.
            if questions.len() > 1
                && question.form != Form::Asking
                && !reading.has_article(&question.core)
            {
                settled.retain(Intent::is_answer);
            }
            intents.extend(settled);
        }
        // "Can you do coffee and cakes for thirty" only looked like two questions.
        if questions.len() > 1
            && !intents.iter().any(Intent::is_answer)
            && let Some(line) = self.line_for(&reading.as_one())?
        {
            return Ok(vec![Intent::Line(line)]);
        }
        Ok(intents)
    }

    fn may_be_about_items(&self, question: &Question) -> bool {
        let points_back = !question.hints.is_empty()
            || self.reading.has(&question.core, Role::Pronoun)
            || self.is_follow_up(question);
        !question.things.is_empty()
            || question.cues.iter().any(|cue| cue.field.is_some())
            || points_back && !self.context.focus.is_empty()
    }

    /// Answers one question. `fields` are those of the question before, and become this one's.
    fn settle(&self, question: &Question, fields: &mut Vec<FieldIx>) -> Step<Vec<Intent>> {
        if question.core != self.reading.whole()
            && let Some(search) = self.search(&question.core)?
        {
            return Ok(vec![search]);
        }
        if let Some(cued) = self.cued(question) {
            *fields = cued;
        }
        let things = self.things(question);
        let has = |fit| things.iter().any(|thing| thing.fit == fit);
        let is_follow_up = self.is_follow_up(question);
        if things.is_empty()
            && is_follow_up
            && let Some(fields) = self.cued(question)
        {
            // "I only have twenty dollars, is that okay" asks for no item's price.
            let line = if self.reading.is_plain() { None } else { self.line_for(question)? };
            let which = || Intent::Which { choices: self.context.offered.clone(), fields };
            return Ok(vec![line.map_or_else(which, Intent::Line)]);
        }
        // A clear subject goes before the lines, and a doubtful one after them.
        let is_clear = has(Fit::Named) && (question.subject.is_some() || is_follow_up);
        if is_clear && let Some(intents) = self.about_things(question, &things, fields)? {
            return Ok(intents);
        }
        if let Some(line) = self.line_for(question)? {
            return Ok(vec![Intent::Line(line)]);
        }
        let is_possible = !is_clear
            && (has(Fit::Named) || has(Fit::Hinted))
            && (question.subject.is_some() || self.may_refer_back(question));
        if is_possible && let Some(intents) = self.about_things(question, &things, fields)? {
            return Ok(intents);
        }
        Ok(vec![self.decline(question, &things)])
    }

    /// A computed answer, unless the author wrote a line on the same subject.
    fn search(&self, span: &Range<usize>) -> Step<Option<Intent>> {
        let Some(search) = self.reading.search(span) else { return Ok(None) };
        let nouns = self.reading.words[span.clone()]
            .iter()
            .filter(|word| word.role.is_none() && !word.is_number);
        let users = nouns.flat_map(|word| self.router.index.users(&word.key));
        let lines: Vec<_> = users
            .filter(|user| matches!(user, Target::Line(_)) && search.ranking.is_none())
            .collect();
        if !lines.is_empty()
            && let Some(winner @ Target::Line(line)) =
                self.score(self.reading.written(span))?.winner(SURE)
            && lines.contains(&&winner)
        {
            return Ok(Some(Intent::Line(line)));
        }
        Ok(Some(Intent::Search(search)))
    }
}
