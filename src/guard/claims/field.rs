//! Which field a figure is a value of. Each field that it could be scores the cues around it.

use std::ops::Range;

use super::Reader;
use crate::guard::cues::Role;
use crate::spoken::{Figure, Form, Kind};
use crate::store::FieldIx;

/// A cue right after a figure ("3 bedrooms") or a matching unit.
const ATTACHED: u32 = 32;
/// A cue right before a figure. Each token further off costs one point.
const BEFORE: u32 = 24;
/// A cue shortly after a figure ("a 20 percent chance of rain").
const AFTER: u32 = 20;
/// The least that a cue in the sentence scores.
const DISTANT: u32 = 12;
/// A cue in the user's words. Being the usual meaning of a figure scores 1.
const ASKED: u32 = 4;

/// How firmly a figure is tied to its likeliest fields.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Tie {
    TypeOnly,
    Asked,
    Distant,
    Close,
}

impl Reader<'_> {
    /// The fields whose type `figure` can have.
    pub(super) fn possible_fields(&self, figure: &Figure) -> Vec<FieldIx> {
        let grammar = &self.sentence.grammar;
        let bare = figure.form == Form::Bare;
        self.fields_where(|field| {
            let kind = self.store[field].kind;
            figure.could_be(kind)
                && match kind {
                    Kind::Time if bare => grammar.leads_to("before_time", figure.tokens.start),
                    Kind::Date if figure.form == Form::Ordinal => {
                        grammar.leads_to("before_day", figure.tokens.start)
                    }
                    Kind::Number if figure.unit.is_some() => self.score(figure, field) >= ASKED,
                    Kind::Code => self.score(figure, field) >= ASKED,
                    _ => true,
                }
        })
    }

    /// The best-scoring of `possible`.
    pub(super) fn likeliest_fields(
        &self,
        figure: &Figure,
        possible: &[FieldIx],
    ) -> (Vec<FieldIx>, Tie) {
        let scores: Vec<u32> = possible.iter().map(|&field| self.score(figure, field)).collect();
        let best = scores.iter().copied().max().unwrap_or(0);
        let fields = possible
            .iter()
            .zip(&scores)
            .filter(|(_, score)| **score == best)
            .map(|(field, _)| *field);
        let tie = match best {
            _ if best >= BEFORE - 2 => Tie::Close,
            DISTANT.. => Tie::Distant,
            ASKED.. => Tie::Asked,
            _ => Tie::TypeOnly,
        };
        (fields.collect(), tie)
    }

    fn score(&self, figure: &Figure, field: FieldIx) -> u32 {
        let spec = &self.store[field];
        let said =
            self.sentence.cues.iter().filter(|(_, cue)| cue.field == field).map(|(tokens, cue)| {
                let weight = self.closeness(figure, tokens, spec.kind);
                (cue.notion, if cue.role == Role::Hint { weight / 2 } else { weight })
            });
        // The question says which of several figures is wanted, not which is which.
        let rivals = self
            .sentence
            .figures
            .iter()
            .filter(|other| other.form == Form::Marked && other.could_be(spec.kind));
        let is_answer = rivals.count() <= 1 && (self.heard.is_question || spec.kind != Kind::Time);
        let asked = self.heard.words.cues.iter().filter(|(_, cue)| is_answer && cue.field == field);
        let mut notions: Vec<_> = said.chain(asked.map(|(_, cue)| (cue.notion, ASKED))).collect();
        notions.sort_unstable_by(|a, b| b.cmp(a));
        notions.dedup_by_key(|(notion, _)| *notion);

        let same_unit = spec.unit.as_ref().and_then(|unit| figure.is_in(unit)) == Some(true);
        let timely = spec.kind == Kind::Time
            && self.sentence.grammar.leads_to("at_time", figure.tokens.start);
        let cues: u32 = notions.iter().map(|(_, weight)| weight).sum();
        let hints = self.guard.cues.usualness(field) + 2 * u32::from(timely);
        cues + if same_unit { ATTACHED } else { 0 } + hints.min(ASKED - 1)
    }

    fn closeness(&self, figure: &Figure, cue: &Range<usize>, kind: Kind) -> u32 {
        let sentence = self.sentence;
        let Range { start, end } = figure.tokens;
        let others = || {
            sentence.figures.iter().filter(|other| {
                other.form == Form::Marked
                    || other.tokens.len() > 1
                    || sentence.word(other.tokens.start) != "one"
            })
        };
        if cue.end <= start {
            let taken = others().any(|other| {
                let attached = kind == Kind::Number
                    && other.tokens.end == cue.start
                    && sentence.tokens[cue.start - 1].runs_on();
                other.tokens.start < start
                    && (other.tokens.end > cue.start && other.could_be(kind) || attached)
            });
            return if taken {
                0
            } else {
                BEFORE.saturating_sub((start - cue.end) as u32).max(DISTANT)
            };
        }
        if cue.start < end {
            return ATTACHED;
        }
        let distance = (cue.start - end) as u32;
        let reached = sentence.grammar.ends("after_figure", 1 << end) >> cue.start & 1 == 1;
        // In "leaves at six returning at nine", the cue between the times is the second's.
        let next = others().find(|other| other.tokens.start >= end);
        let claimed = next.is_some_and(|next| {
            next.tokens.start < cue.start
                || kind != Kind::Number && next.could_be(kind) && next.tokens.start <= cue.end + 4
        });
        match distance {
            _ if claimed || !reached => 0,
            0 => ATTACHED,
            _ => AFTER - distance,
        }
    }
}
