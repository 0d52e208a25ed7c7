//! Chooses lines that stand alone.

use std::ops::Range;

use super::Turn;
use crate::route::english::Role;
use crate::route::reading::{Fit, Question, Thing};
use crate::route::reply::{Intent, known_facts};
use crate::route::selector::{Scores, Target};
use crate::spoken::Kind;
use crate::store::{FactId, LineIx};

/// The confidence that lets the selector overrule other evidence.
pub const SURE: f32 = 1.6;

impl Turn<'_> {
    /// The line whose ask or pattern explains the whole utterance.
    pub(super) fn line_by_rule(&self) -> Option<LineIx> {
        if let Some(Target::Line(line)) = self.router.selector.exact(self.reading.text) {
            return Some(line);
        }
        let (line, bytes) = self.only_pattern_in(self.reading.text)?;
        self.reading.is_explained_by(&bytes).then_some(line)
    }

    /// The one line with a pattern that matches, and where it does.
    fn only_pattern_in(&self, text: &str) -> Option<(LineIx, Range<usize>)> {
        let mut matching = self.store.lines().iter().enumerate().filter_map(|(line, standing)| {
            Some((
                LineIx::new(line),
                standing.rules.iter().find_map(|rule| rule.find(text))?.range(),
            ))
        });
        matching.next().filter(|_| matching.next().is_none())
    }

    /// Answers an utterance that names no item. It is one question, unless its parts are clearly several.
    pub(super) fn standing_lines(&self, questions: &[Question]) -> Option<Vec<Intent>> {
        let whole = self.reading.whole();
        let mut parts = Vec::new();
        if (2..=super::MOST_QUESTIONS).contains(&questions.len()) {
            for question in questions {
                parts.push(self.line_for(question)?);
            }
        }
        let mut lines: Vec<_> = parts.iter().flatten().copied().collect();
        lines.dedup();
        let as_one = match questions {
            [only] => only.clone(),
            _ => Question {
                span: whole.clone(),
                core: whole.clone(),
                asks: true,
                ..Question::default()
            },
        };
        if lines.len() < 2
            && !whole.is_empty()
            && let Some(line) = self.line_for(&as_one)?
        {
            lines = vec![line];
        }
        Some(match lines[..] {
            [] if questions.is_empty() && self.text.len() <= super::MOST_BYTES => {
                self.score("")?;
                vec![Intent::built_in(self.store, "guide")]
            }
            [] => vec![self.decline(&as_one, &[])],
            _ => lines.into_iter().map(Intent::Line).collect(),
        })
    }

    /// The line that answers a question, if there is one. The outer `None` is that rules cannot tell.
    pub(super) fn line_for(&self, question: &Question) -> Option<Option<LineIx>> {
        let reading = &self.reading;
        let (core, span) = (reading.written(&question.core), reading.written(&question.span));
        let is_part = question.span != reading.whole();
        let stands_alone = question.rest.iter().any(|&at| reading.words[at].is_content())
            && !reading.has(&question.core, Role::Pronoun);
        let demand = if is_part && !question.asks { SURE } else { 1.0 };
        let tries = [(core, if is_part { demand } else { SURE }), (span, demand)];
        for (text, demand) in tries.into_iter().skip(usize::from(core == span || !stands_alone)) {
            let scores = self.score(text)?;
            if let Some(Target::Line(line)) = scores.winner(demand)
                && !(is_part && self.store[line].built_in)
                && (self.covers(line, question) || scores.winner(SURE * 1.25).is_some())
            {
                return Some(Some(line));
            }
        }
        let pattern = self
            .only_pattern_in(core)
            .or_else(|| self.only_pattern_in(span).filter(|_| !stands_alone));
        Some(pattern.map(|(line, _)| line).filter(|&line| self.covers(line, question)))
    }

    /// Whether a line speaks of the thing that is asked about. "How much is an apple juice" is not
    /// about Apple Pay, however much it looks so.
    pub(super) fn covers(&self, line: LineIx, question: &Question) -> bool {
        let words = &self.reading.words;
        let asks_amount = question
            .cues
            .iter()
            .filter_map(|cue| cue.field)
            .any(|field| matches!(self.store[field].kind, Kind::Money | Kind::Number));
        let lacking =
            question.things.iter().find(|thing| thing.fit == Fit::Lacking && !question.is_borrowed);
        let is_used =
            |at: usize| self.router.index.users(&words[at].key).contains(&Target::Line(line));
        let mut nouns = question.rest.iter().copied().filter(|&at| words[at].is_content());
        match lacking {
            Some(thing) => {
                is_used(thing.span.end - 1)
                    || nouns.any(is_used)
                    || !asks_amount
                        && thing
                            .span
                            .clone()
                            .any(|at| words[at].key == self.store[line].line.id().as_str())
            }
            None => !asks_amount || nouns.any(is_used),
        }
    }

    /// Declines, and offers what is nearest.
    pub(super) fn decline(&self, question: &Question, things: &[Thing]) -> Intent {
        let store = self.store;
        let wanted = || question.cues.iter().filter_map(|cue| cue.field).chain(store.field_ixs());
        let items = things.iter().flat_map(|thing| &thing.items).take(3);
        let mut near: Vec<_> =
            items.filter_map(|&item| known_facts(store, item.into(), wanted()).next()).collect();
        if let Some((_, scores)) = self.scored.borrow().last() {
            near.extend(self.nearest_lines(scores).take(2));
        }
        Intent::Decline(near)
    }

    /// The author's lines, the likeliest first.
    pub(super) fn nearest_lines(&self, scores: &Scores) -> impl Iterator<Item = FactId> {
        scores.targets().filter_map(|target| match target {
            Target::Line(line) if !self.store[line].built_in && !target.is_safety(self.store) => {
                Some(self.store[line].line.id().clone())
            }
            _ => None,
        })
    }
}
