//! Chooses lines that stand alone.

use std::ops::Range;

use super::{MOST_QUESTIONS, Step, Turn};
use crate::route::english::Role;
use crate::route::reading::{Fit, Form, Question, Thing};
use crate::route::reply::{Intent, known_facts};
use crate::route::selector::{CERTAIN, LIKELY, SURE, Scores, Target};
use crate::store::{FactId, LineIx};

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
    pub(super) fn standing_lines(&self, questions: &[Question]) -> Step<Vec<Intent>> {
        // "Do you know where I parked" has two clauses too.
        let is_list = questions.len() <= MOST_QUESTIONS
            && questions.iter().skip(1).all(|question| self.reading.is_set_apart(question));
        let parts = if questions.len() == 1 || is_list { questions } else { &[] };
        let mut lines = Vec::new();
        for question in parts {
            lines.extend(self.line_for(question)?.filter(|line| !lines.contains(line)));
        }
        let whole = self.reading.as_one();
        if questions.len() > 1
            && lines.len() < 2
            && let Some(line) = self.line_for(&whole)?
        {
            lines = vec![line];
        }
        Ok(match lines[..] {
            [] if questions.iter().all(Question::is_bare) || self.seems_lost()? => {
                vec![Intent::built_in(self.store, "guide")]
            }
            [] => vec![self.decline(&whole, &[])],
            _ => lines.into_iter().map(Intent::Line).collect(),
        })
    }

    /// Whether the words have no subject at all, and lean toward the guide.
    fn seems_lost(&self) -> Step<bool> {
        if self.reading.words.iter().any(|word| word.role.is_none()) {
            return Ok(false);
        }
        let winner = self.score(self.reading.text)?.winner(LIKELY);
        Ok(matches!(winner, Some(Target::Line(line)) if *self.store[line].line.id() == "guide"))
    }

    /// The line that answers a question, if there is one.
    pub(super) fn line_for(&self, question: &Question) -> Step<Option<LineIx>> {
        let reading = &self.reading;
        let (core, span) = (reading.written(&question.core), reading.written(&question.span));
        let is_part = question.span != reading.whole();
        let demand = if is_part && question.form != Form::Asking { SURE } else { 1.0 };
        // The remarks around a question mostly distract, but "do you have it" needs them.
        let stands_alone =
            !question.nouns.is_empty() && !reading.has(&question.core, Role::Pronoun);
        let remark = reading.written(&(question.span.start..question.core.start));
        let core_demand = || {
            let favourite = |text| Ok(self.score(text)?.targets().next());
            Ok(if is_part || favourite(core)? == favourite(span)? { demand } else { SURE })
        };
        let tries = [
            if stands_alone && core != span {
                Some((core.to_owned(), core_demand()?))
            } else {
                None
            },
            Some((span.to_owned(), demand)),
            (!stands_alone && !remark.is_empty() && question.things.is_empty())
                .then(|| (remark.to_owned(), SURE)),
            reading.with_topics_mended(&question.span).map(|mended| (mended, SURE)),
        ];
        for (text, demand) in tries.into_iter().flatten() {
            let scores = self.score(&text)?;
            if let Some(Target::Line(line)) = scores.winner(demand)
                && !(is_part && self.store[line].built_in)
                && !(self.store[line].line.is_safety() && reading.is_plain_and_impersonal())
                && scores.confidence() >= self.extra_demand(line, question)
            {
                return Ok(Some(line));
            }
        }
        let pattern = self.only_pattern_in(if stands_alone { core } else { span });
        Ok(pattern.map(|(line, _)| line).filter(|&line| self.covers(line, question)))
    }

    /// The confidence that a line needs if it lacks the question's words.
    fn extra_demand(&self, line: LineIx, question: &Question) -> f32 {
        let is_used = |noun: &&str| self.router.index.users(noun).contains(&Target::Line(line));
        let nouns = self.reading.nouns(question);
        // "Do you have donuts" has the shape of every line that lists what there is.
        let asks_for_a_stranger = self.reading.has(&question.core, Role::Have)
            && !nouns.is_empty()
            && !nouns.iter().any(is_used);
        match self.covers(line, question) {
            false => CERTAIN,
            true if asks_for_a_stranger && question.cues.is_empty() => SURE,
            true => 0.0,
        }
    }

    /// Whether a line speaks of the thing that is asked about. "How much is a visa photo" is not
    /// about paying by Visa, however much it looks so.
    pub(super) fn covers(&self, line: LineIx, question: &Question) -> bool {
        let key = |at: usize| &*self.reading.words[at].key;
        let is_used = |at: usize| self.router.index.users(key(at)).contains(&Target::Line(line));
        // A question with no noun of its own leans on the remark beside it.
        let in_a_remark = |at: &usize| {
            question.nouns.is_empty()
                && question.things.is_empty()
                && self.reading.words[*at].is_content()
        };
        let has_its_noun = question
            .nouns
            .iter()
            .copied()
            .chain(question.span.clone().filter(in_a_remark))
            .any(is_used);
        let asks_amount = question.cues.iter().any(|cue| cue.is_amount(self.store));
        let lacking = question
            .things
            .iter()
            .find(|thing| thing.fit == Fit::Lacking && question.subject.is_some());
        match lacking.map(|thing| thing.span.clone()) {
            Some(mut name) if asks_amount => has_its_noun || name.all(is_used),
            Some(mut name) => {
                has_its_noun
                    || is_used(name.end - 1)
                    || name.any(|at| *self.store[line].line.id() == key(at))
            }
            None => has_its_noun || !asks_amount,
        }
    }

    /// Declines, and offers what is nearest.
    pub(super) fn decline(&self, question: &Question, things: &[Thing]) -> Intent {
        let wanted =
            || question.cues.iter().filter_map(|cue| cue.field).chain(self.store.field_ixs());
        let items = things.iter().flat_map(|thing| &thing.items).take(3);
        let mut near: Vec<_> = items
            .filter_map(|&item| known_facts(self.store, item.into(), wanted()).next())
            .collect();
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
