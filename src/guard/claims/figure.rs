//! Claims made with figures: prices, measures, times, dates, phone numbers, addresses and counts.

use super::field::Tie;
use super::{Outcome, Reader};
use crate::guard::grammar::is_one_of;
use crate::guard::lexicon::{Keys, stem};
use crate::guard::vocabulary::wordings;
use crate::guard::{Claim, Reason};
use crate::spoken::{Figure, Form, Kind, Reading, Value, singular};
use crate::store::{FieldIx, Subject};

impl Reader<'_> {
    pub(super) fn figure_claims(&self, denied: bool) -> Vec<Claim> {
        self.sentence.figures.iter().flat_map(|figure| self.claims_of(figure, denied)).collect()
    }

    pub(super) fn claims_of(&self, figure: &Figure, denied: bool) -> Vec<Claim> {
        let (grammar, start) = (&self.sentence.grammar, figure.tokens.start);
        let is_wording =
            self.guard.cues.is_constant(self.sentence.word(start.wrapping_sub(1)), figure);
        let is_wish = figure.form == Form::Ordinal && grammar.starts_at("wish_opener", 0);
        if is_wording || is_wish || grammar.leads_to("before_scale", start) {
            return Vec::new();
        }
        let denied = denied != grammar.leads_to("tight_negation", start);
        self.claims_about(&figure.tokens, |subjects| {
            let outcome = self.against_items(figure, subjects, denied);
            let outcome = match outcome {
                Some(Outcome(Reason::Matches, _)) => outcome,
                _ => self.against_lines(figure, outcome),
            }?;
            let is_bound = outcome.0 != Reason::Matches && grammar.leads_to("before_bound", start);
            Some(if is_bound { Reason::Inexact.into() } else { outcome })
        })
    }

    /// Whether the figure is a value of nothing that the sentence may turn out to be about.
    pub(super) fn is_beyond_saving(&self, figure: &Figure) -> bool {
        if self.is_address(figure) {
            return false;
        }
        let owner_may_follow = self.sentence.grammar.starts_at("owner_follows", figure.tokens.end);
        if self.binding.names_before(figure.tokens.start) && !owner_may_follow {
            let subjects = self.binding.about(&figure.tokens).concat();
            let items: Vec<Subject> = subjects.iter().map(|subject| subject.item.into()).collect();
            return self.hold_figure(figure, &items, &self.fields_where(|_| true), false).0
                != Reason::Matches;
        }
        let mut values = figure
            .readings
            .iter()
            .filter_map(|reading| match *reading {
                Reading::Money(amount) => Some(Value::Money(amount)),
                Reading::Number(number) => Some(Value::Number(number)),
                Reading::Time(time) => Some(Value::Time(time)),
                Reading::Date { .. } | Reading::Digits(_) => None,
            })
            .peekable();
        values.peek().is_some()
            && values.all(|value| !self.guard.vocabulary.figures.contains(&value))
    }

    fn hold_figure(
        &self,
        figure: &Figure,
        subjects: &[Subject],
        fields: &[FieldIx],
        denied: bool,
    ) -> Outcome {
        self.hold(subjects, fields, |value, field| {
            figure.is(value, self.store.style(field)) != denied
        })
    }

    /// `None` if the figure claims nothing, like the "one" of "that one".
    fn against_items(
        &self,
        figure: &Figure,
        subjects: &[Subject],
        denied: bool,
    ) -> Option<Outcome> {
        let (grammar, start) = (&self.sentence.grammar, figure.tokens.start);
        let possible = self.possible_fields(figure);
        let (likeliest, tie) = self.likeliest_fields(figure, &possible);
        let is_idle = grammar.ends("idle_figure", 1 << start) >> figure.tokens.end & 1 == 1
            || figure.form == Form::Ordinal && !grammar.leads_to("before_day", start);
        let is_counted = tie == Tie::Close
            && likeliest.iter().all(|&field| self.store[field].kind == Kind::Number);
        if is_idle && !is_counted && !grammar.starts_at("street", figure.tokens.end) {
            return None;
        }

        let likeliest = self.hold_figure(figure, subjects, &likeliest, denied);
        if likeliest.0 == Reason::Matches {
            return Some(likeliest);
        }
        if let Some(quoted) = self.within_text(figure, subjects) {
            return Some(quoted);
        }
        if self.is_address(figure) {
            let addresses = self.fields_where(|field| {
                self.guard.cues.means("address", field) && self.store[field].kind == Kind::Text
            });
            return Some(self.hold(subjects, &addresses, |_, _| false));
        }
        let stands_alone = grammar.leads_to("before_lone_figure", start)
            && grammar.starts_at("after_lone_figure", figure.tokens.end);
        if figure.form == Form::Marked || tie == Tie::Close || stands_alone && tie >= Tie::Asked {
            return Some(likeliest)
                .filter(|outcome| outcome.0 == Reason::Differs || !self.echoes_user(figure));
        }
        let any = self.hold_figure(figure, subjects, &possible, denied);
        match self.count(figure, subjects) {
            _ if any.0 == Reason::Matches => Some(any),
            Some(count) => Some(count),
            None if stands_alone || tie == Tie::Distant => Some(likeliest),
            None => (!self.echoes_user(figure)).then(|| Reason::NoSuchFact.into()),
        }
    }

    /// The figure as part of a text value: the start of an address, or "12 oz" in a description.
    fn within_text(&self, figure: &Figure, subjects: &[Subject]) -> Option<Outcome> {
        let (keys, place) = (&self.sentence.keys, &figure.tokens);
        let neighbours = [place.start..place.end + 1, place.start.saturating_sub(1)..place.end];
        let quotes: Vec<_> = match figure.form {
            Form::Marked => keys.get(place.clone()).into_iter().collect(),
            _ => neighbours
                .into_iter()
                .filter(|run| run != place)
                .filter_map(|run| keys.get(run))
                .collect(),
        };
        let texts = self.fields_where(|field| {
            matches!(self.store[field].kind, Kind::Text | Kind::Code | Kind::Choice | Kind::List)
        });
        let outcome = self.hold(subjects, &texts, |value, field| {
            let has_quote = |text: &str| {
                let text = Keys::of(text, singular);
                quotes.iter().any(|quote| text.contains(quote))
            };
            figure.is(value, self.store.style(field))
                || wordings(value).iter().any(|text| has_quote(text))
        });
        (outcome.0 == Reason::Matches).then_some(outcome)
    }

    fn is_address(&self, figure: &Figure) -> bool {
        let grammar = &self.sentence.grammar;
        let is_plain = figure.form == Form::Bare;
        is_plain
            && (grammar.leads_to("before_address", figure.tokens.start)
                || grammar.starts_at("street", figure.tokens.end))
    }

    /// "For two people", when the user said so.
    fn echoes_user(&self, figure: &Figure) -> bool {
        let is_count = figure.form == Form::Bare || figure.unit.is_some();
        let is_aside =
            !self.asserts() || self.sentence.grammar.leads_to("before_echo", figure.tokens.start);
        is_count && is_aside && self.heard.words.figures.iter().any(|heard| heard.meets(figure))
    }

    /// "We have three sizes": true if the store has that many items, variants or list entries.
    fn count(&self, figure: &Figure, subjects: &[Subject]) -> Option<Outcome> {
        let counted = self.sentence.word(figure.tokens.end);
        let is_plural = singular(counted) != counted && !is_one_of("function_word", counted);
        (is_plural || self.sentence.grammar.leads_to("before_count", figure.tokens.start))
            .then_some(())?;
        let is = |count: usize| figure.readings.contains(&Reading::Number(count.into()));
        let names = |field| {
            self.sentence
                .cues
                .iter()
                .any(|(at, cue)| cue.field == field && at.start == figure.tokens.end)
        };
        let lists = self.fields_where(|field| self.store[field].kind == Kind::List && names(field));
        if !lists.is_empty() {
            return Some(self.hold(subjects, &lists, |value, _| is(wordings(value).len())));
        }
        let variants = subjects.iter().map(|subject| self.store.variants(subject.item).len());
        let is_true = variants.filter(|count| *count > 1).chain([self.store.items().len()]).any(is);
        (is_true || !self.echoes_user(figure))
            .then(|| if is_true { Reason::Matches } else { Reason::NoSuchFact }.into())
    }

    /// "It's on the house" is a price of nothing.
    pub(super) fn free_claim(&self) -> Vec<Claim> {
        let Some(tokens) = self.sentence.grammar.find("free_of_charge").filter(|_| self.asserts())
        else {
            return Vec::new();
        };
        let prices = self.fields_where(|field| self.store[field].kind == Kind::Money);
        let is_zero = |value: &Value, _| matches!(value, Value::Money(amount) if amount.is_zero());
        self.claims_about(&tokens, |subjects| {
            if self.is_about_items() {
                return Some(self.hold(subjects, &prices, is_zero));
            }
            // A stand-alone line may say so of the wifi or the parking.
            (!self.guard.topics.mention(&stem("free"))).then(|| Reason::NoSuchFact.into())
        })
    }
}
