//! Hydration: IDs and templates become the words that are shown and spoken.

use std::sync::Arc;

use foldhash::HashMap;
use regex::{Captures, Regex, RegexBuilder};
use rust_decimal::Decimal;

use super::template::Forms;
use super::{Entry, Fact, FactId, FieldIx, OptionIx, Store, Subject};
use crate::spoken::{Style, Value, plural, spell_out};

/// Words that the store authored. Nothing outside this module tree can make one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    id: FactId,
    shown: Arc<str>,
    spoken: Arc<str>,
    safety: bool,
}

impl Line {
    /// The ID of the fact, the line or the template that it came from.
    pub fn id(&self) -> &FactId {
        &self.id
    }

    /// The text for a screen: "The scone is $3.25."
    pub fn shown(&self) -> &str {
        &self.shown
    }

    /// The text for a voice, with figures spelled out and `[pronounce]` applied.
    pub fn spoken(&self) -> &str {
        &self.spoken
    }

    /// Whether it must be spoken to its end.
    pub fn is_safety(&self) -> bool {
        self.safety
    }
}

/// What may fill a template's slot. None of these holds free text.
#[derive(Clone, Debug)]
pub enum Slot {
    /// A subject's whole name: "large latte".
    Name(Subject),
    /// Only the variant's name: "large".
    Variant(Subject),
    /// A field's label: "price".
    Field(FieldIx),
    /// A fact's value.
    Value(Fact),
    /// A subject's whole name, for more than one: "large lattes".
    Plural(Subject),
    /// An option's label: "milk".
    Option(OptionIx),
    /// One value of an option, by its position: "oat milk".
    OptionValue(OptionIx, usize),
    /// A count that the daemon made.
    Count(usize),
    /// An amount that the daemon added up.
    Amount(Decimal),
    /// Parts with spaces between them.
    Words(Vec<Slot>),
    /// "a, b and c".
    AllOf(Vec<Slot>),
    /// "a, b or c".
    OneOf(Vec<Slot>),
}

impl Store {
    /// The line with this exact ID, if the store knows it.
    pub fn line(&self, id: &str) -> Option<Line> {
        match self.entry(id)? {
            Entry::Line(line) => Some(self[line].line.clone()),
            Entry::Fact(fact) => self.fact_line(fact),
        }
    }

    /// A line that every store has, such as `fallback`.
    ///
    /// # Panics
    /// If `id` is not in `built_in.toml`.
    pub fn built_in(&self, id: &str) -> Line {
        self.line(id).unwrap_or_else(|| panic!("`{id}` is not a built-in line"))
    }

    /// The line that states a fact, if its value is known.
    pub fn fact_line(&self, fact: Fact) -> Option<Line> {
        let fact = self.fact(fact.subject, fact.field)?;
        let field = &self[fact.field];
        let template = match self.own_value(fact)? {
            Value::Flag(false) => &field.say_otherwise,
            Value::List(entries) if entries.is_empty() => &field.say_otherwise,
            _ => &field.say,
        };
        let forms = template.fill(|slot| match slot {
            "name" => self.forms(&Slot::Name(fact.subject)),
            _ => self.forms(&Slot::Value(fact)),
        })?;
        Some(self.finish(self.id(fact), forms, field.safety))
    }

    /// A computed answer in the author's words. `None` if a slot's fact is unknown.
    ///
    /// # Panics
    /// If `template` is not in `built_in.toml`.
    pub fn compose(&self, template: &str, slots: &[(&str, Slot)]) -> Option<Line> {
        let named = &self.templates[template];
        let forms = named.template.fill(|wanted| {
            let (_, slot) = slots.iter().find(|(name, _)| *name == wanted)?;
            self.forms(slot)
        })?;
        Some(self.finish(named.id.clone(), forms, named.safety))
    }

    /// The spoken text of every line, the stand-alone ones first: the list of clips to bake.
    pub fn spoken_lines(&self) -> impl Iterator<Item = Line> {
        let standing = self.lines.iter().map(|standing| standing.line.clone());
        standing
            .chain(self.action_lines())
            .chain(self.facts().filter_map(|fact| self.fact_line(fact)))
    }

    /// The fixed lines of read-backs, in a store that has actions.
    fn action_lines(&self) -> impl Iterator<Item = Line> {
        let mut names: Vec<_> =
            self.templates.keys().filter(|name| name.starts_with("action_")).collect();
        names.retain(|_| !self.actions.is_empty());
        names.sort();
        let own =
            self.actions.iter().flat_map(|action| [action.opening.clone(), action.done.clone()]);
        own.chain(names.into_iter().filter_map(|name| self.compose(name, &[])))
    }

    /// Any text as this store's voice would say it.
    pub fn speak(&self, text: &str) -> String {
        self.pronounce.apply(&spell_out(text))
    }

    /// The author's respellings, by lower-case word.
    pub fn pronounce(&self) -> &HashMap<String, String> {
        &self.pronounce.respellings
    }

    pub(super) fn forms(&self, slot: &Slot) -> Option<Forms> {
        let all = |slots: &[Slot]| slots.iter().map(|s| self.forms(s)).collect::<Option<Vec<_>>>();
        let plain = Style { currency: self.currency, unit: None };
        Some(match slot {
            Slot::Name(subject) => Forms::of_text(&self.name(*subject)),
            Slot::Variant(subject) => Forms::of_text(&self.variant(*subject)?.name),
            Slot::Field(field) => Forms::of_text(&self[*field].label()),
            Slot::Value(fact) => {
                value_forms(self.value(fact.subject, fact.field)?, self.style(fact.field))
            }
            Slot::Plural(subject) => Forms::of_text(&plural(&self.name(*subject))),
            Slot::Option(option) => Forms::of_text(&self[*option].label()),
            Slot::OptionValue(option, value) => Forms::of_text(&self[*option].values[*value].name),
            Slot::Count(count) => value_forms(&Value::Number((*count).into()), plain),
            Slot::Amount(amount) => value_forms(&Value::Money(*amount), plain),
            Slot::Words(slots) => {
                let (shown, spoken): (Vec<_>, Vec<_>) =
                    all(slots)?.into_iter().map(|forms| (forms.shown, forms.spoken)).unzip();
                Forms { shown: shown.join(" "), spoken: spoken.join(" ") }
            }
            Slot::AllOf(slots) => Forms::listed(&all(slots)?, "and"),
            Slot::OneOf(slots) => Forms::listed(&all(slots)?, "or"),
        })
    }

    pub(super) fn finish(&self, id: FactId, forms: Forms, safety: bool) -> Line {
        let spoken = self.pronounce.apply(&forms.spoken).into();
        Line { id, shown: forms.shown.into(), spoken, safety }
    }
}

pub(super) fn value_forms(value: &Value, style: Style<'_>) -> Forms {
    Forms { shown: value.shown(style), spoken: value.spoken(style) }
}

/// Respellings for words that the voice gets wrong.
#[derive(Debug, Default)]
pub(super) struct Pronounce {
    respellings: HashMap<String, String>,
    any_word: Option<Regex>,
}

impl Pronounce {
    pub fn new(respellings: HashMap<String, String>) -> Result<Self, regex::Error> {
        if respellings.is_empty() {
            return Ok(Self::default());
        }
        let mut words: Vec<_> = respellings.keys().map(|word| regex::escape(word)).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let pattern = format!(r"\b({})(s?)\b", words.join("|"));
        let any_word = Some(RegexBuilder::new(&pattern).case_insensitive(true).build()?);
        Ok(Self { respellings, any_word })
    }

    fn apply(&self, spoken: &str) -> String {
        let Some(any_word) = &self.any_word else { return spoken.to_owned() };
        let respell = |found: &Captures<'_>| {
            let word = self.respellings.get(&found[1].to_lowercase());
            format!("{}{}", word.map_or(&found[1], String::as_str), &found[2])
        };
        any_word.replace_all(spoken, respell).into_owned()
    }
}
