//! Turns what was understood into the store's lines, the chips and the next context.

use super::listing::{self, MOST_NAMES};
use super::reading::Search;
use super::{Context, Decision};
use crate::contract::{Outcome, Via};
use crate::store::{Entry, Fact, FactId, FieldIx, Line, LineIx, Slot, Store, Subject};

/// Past this many variants, it is kinder to ask which than to read them out.
const MOST_VARIANTS: usize = 3;
/// The most lines in one reply. The rest are offered as chips.
const MOST_LINES: usize = 8;
const MOST_CHIPS: usize = 4;

/// What to do about one question.
#[derive(Clone, Debug)]
pub enum Intent {
    Line(LineIx),
    /// State these fields of one item, or of some of its variants.
    Facts {
        subjects: Vec<Subject>,
        fields: Vec<FieldIx>,
    },
    /// Ask which of these is meant, or with none, which item.
    Which {
        choices: Vec<Subject>,
        fields: Vec<FieldIx>,
    },
    /// Ask what they want to know about it.
    WhatAbout(Subject),
    /// Name these variants of one item.
    Variants(Vec<Subject>),
    /// Say that the store has these.
    Have(Vec<Subject>),
    Search(Search),
    /// Decline, and offer these in its place.
    Decline(Vec<FactId>),
}

impl Intent {
    pub fn built_in(store: &Store, id: &str) -> Self {
        match store.entry(id) {
            Some(Entry::Line(line)) => Self::Line(line),
            _ => unreachable!("every store has `{id}`"),
        }
    }

    /// Whether it tells the user something, and neither asks back nor declines.
    pub fn is_answer(&self) -> bool {
        !matches!(self, Self::Which { .. } | Self::WhatAbout(_) | Self::Decline(_))
    }

    pub fn of(entry: Entry) -> Self {
        match entry {
            Entry::Line(line) => Self::Line(line),
            Entry::Fact(Fact { subject, field }) => {
                Self::Facts { subjects: vec![subject], fields: vec![field] }
            }
        }
    }
}

/// One reply to all of a turn's questions: the answers, then at most one question back or one decline.
pub fn decide(store: &Store, intents: Vec<Intent>, before: &Context, via: Via) -> Decision {
    let mut reply = Reply {
        store,
        lines: Vec::new(),
        chips: Vec::new(),
        next: Context::default(),
        asking: None,
        declines: false,
    };
    intents.into_iter().for_each(|intent| reply.add(intent));
    let Reply { mut lines, mut chips, mut next, asking, declines, .. } = reply;

    let only = if let [line] = &lines[..] { line.id().as_str() } else { "" };
    let outcome = match only {
        _ if asking.is_some() => Outcome::Clarify,
        _ if lines.is_empty() => Outcome::Fallback,
        "guide" => Outcome::Guide,
        "fallback" => Outcome::Fallback,
        "escalate" => Outcome::Escalate,
        _ => Outcome::Answer,
    };
    if ["repeat", "stop", "thanks"].contains(&only) {
        next = before.clone();
    } else if only == "greeting" || matches!(outcome, Outcome::Guide | Outcome::Fallback) {
        chips.extend(starters(store));
    }
    // Safety goes first, so that the cap never drops it.
    if lines.len() > MOST_LINES {
        lines.sort_by_key(|line| !line.is_safety());
        chips.splice(..0, lines.split_off(MOST_LINES).iter().map(|line| line.id().clone()));
    }
    if let Some((question, context, choices)) = asking {
        (next, chips) = (context, choices);
        lines.push(question);
    } else if lines.is_empty() || declines && outcome == Outcome::Answer {
        next.focus.clear();
        lines.push(store.built_in("fallback"));
    }
    let mut offered: Vec<FactId> = Vec::new();
    for chip in chips {
        if !offered.contains(&chip) && lines.iter().all(|line| *line.id() != chip) {
            offered.push(chip);
        }
    }
    offered.truncate(if outcome == Outcome::Clarify { MOST_NAMES } else { MOST_CHIPS });
    Decision { outcome, via, lines, chips: offered, context: next }
}

/// Real questions to begin with: two lines, then facts of different items and fields.
fn starters(store: &Store) -> Vec<FactId> {
    let lines =
        store.lines().iter().filter(|standing| !standing.built_in && !standing.line.is_safety());
    let lines = lines.map(|standing| standing.line.id().clone());
    let facts = store.item_ixs().enumerate().filter_map(|(turn, item)| {
        let known: Vec<_> = known_facts(store, item.into(), store.field_ixs()).collect();
        known.get(turn % known.len().max(1)).cloned()
    });
    lines.clone().take(2).chain(facts.take(MOST_CHIPS)).chain(lines.take(MOST_CHIPS)).collect()
}

/// One fact for each of these fields that a subject has.
pub fn known_facts(
    store: &Store,
    subject: Subject,
    fields: impl Iterator<Item = FieldIx>,
) -> impl Iterator<Item = FactId> {
    fields.filter_map(move |field| Some(store.id(*store.facts_about(subject, field).first()?)))
}

struct Reply<'a> {
    store: &'a Store,
    lines: Vec<Line>,
    chips: Vec<FactId>,
    next: Context,
    /// The question back, with the context and the chips that go with it.
    asking: Option<(Line, Context, Vec<FactId>)>,
    declines: bool,
}

impl Reply<'_> {
    fn add(&mut self, intent: Intent) {
        let store = self.store;
        match intent {
            Intent::Line(line) => self.say([store[line].line.clone()]),
            Intent::Facts { subjects, fields } => self.state(subjects, fields),
            Intent::Which { choices, fields } => self.ask_which(choices, fields),
            Intent::WhatAbout(subject) => {
                let context =
                    Context { focus: vec![subject], is_asking: true, ..Context::default() };
                let chips = known_facts(store, subject, store.field_ixs()).collect();
                self.ask(
                    store.compose("clarify_field", &[("name", Slot::Name(subject))]),
                    context,
                    chips,
                );
            }
            Intent::Variants(variants) if variants.len() > MOST_NAMES => {
                self.ask_which(variants, Vec::new())
            }
            Intent::Variants(variants) => {
                let choices = Slot::AllOf(variants.iter().copied().map(Slot::Variant).collect());
                self.say(store.compose(
                    "variants",
                    &[("name", Slot::Name(variants[0].item.into())), ("choices", choices)],
                ));
                self.next.focus = vec![variants[0].item.into()];
                self.offer(variants);
            }
            Intent::Have(subjects) => {
                self.list(listing::Found { subjects, is_partial: false, by: None })
            }
            Intent::Search(search) => self.list(listing::run(store, &search)),
            Intent::Decline(near) => {
                self.declines = true;
                self.chips.extend(near);
            }
        }
    }

    fn say(&mut self, lines: impl IntoIterator<Item = Line>) {
        for line in lines {
            if !self.lines.contains(&line) {
                self.lines.push(line);
            }
        }
    }

    fn state(&mut self, subjects: Vec<Subject>, fields: Vec<FieldIx>) {
        let store = self.store;
        for &field in &fields {
            let mut facts: Vec<_> =
                subjects.iter().flat_map(|&subject| store.facts_about(subject, field)).collect();
            facts.dedup();
            self.declines |= facts.is_empty();
            if facts.len() > MOST_VARIANTS {
                self.ask_which(facts.iter().map(|fact| fact.subject).collect(), vec![field]);
            } else {
                if facts.len() > 1 {
                    self.next.offered = facts.iter().map(|fact| fact.subject).collect();
                }
                self.say(facts.into_iter().filter_map(|fact| store.fact_line(fact)));
            }
        }
        self.chips.extend(known_facts(
            store,
            subjects[0],
            store.field_ixs().filter(|field| !fields.contains(field)),
        ));
        for subject in subjects {
            if !self.next.focus.contains(&subject) {
                self.next.focus.push(subject);
            }
        }
        self.next.fields = fields;
    }

    fn list(&mut self, found: listing::Found) {
        self.next.fields = found.by.into_iter().collect();
        let (lines, named) = listing::tell(self.store, found);
        self.say(lines);
        self.next.focus = if named.len() == 1 { named.clone() } else { Vec::new() };
        self.offer(named);
    }

    fn offer(&mut self, subjects: Vec<Subject>) {
        let store = self.store;
        self.chips.extend(
            subjects
                .iter()
                .filter_map(|&subject| known_facts(store, subject, store.field_ixs()).next()),
        );
        self.next.offered = subjects;
    }

    fn ask_which(&mut self, choices: Vec<Subject>, fields: Vec<FieldIx>) {
        let store = self.store;
        let is_one_item = choices.len() > 1
            && choices
                .iter()
                .all(|choice| choice.item == choices[0].item && choice.variant.is_some());
        let slot = if is_one_item { Slot::Variant } else { Slot::Name };
        let offered: Vec<_> = choices.iter().copied().take(MOST_NAMES).collect();
        let names = ("choices", Slot::OneOf(offered.iter().copied().map(slot).collect()));
        let question = match choices[..] {
            [] => store.compose("clarify_item", &[]),
            [only] => store.compose("clarify_one", &[("name", Slot::Name(only))]),
            _ if choices.len() <= MOST_NAMES => store.compose("clarify", &[names]),
            _ => store.compose("clarify_many", &[names, ("count", Slot::Count(choices.len()))]),
        };
        let wanted = || fields.iter().copied().chain(store.field_ixs());
        let chips = offered
            .iter()
            .filter_map(|&choice| known_facts(store, choice, wanted()).next())
            .collect();
        let focus = if is_one_item { choices } else { Vec::new() };
        self.ask(question, Context { focus, fields, offered, is_asking: true }, chips);
    }

    fn ask(&mut self, question: Option<Line>, context: Context, chips: Vec<FactId>) {
        self.asking = self.asking.take().or(question.map(|question| (question, context, chips)));
    }
}
