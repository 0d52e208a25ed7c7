//! The questions that the selector learns from, and the table that finds one said word for word.

use foldhash::HashMap;

use crate::route::english::{ROLES, TOPICS, keys};
use crate::store::{FieldIx, LineIx, Store};

/// The word that stands for an item, so that one example serves every item.
pub const MASK: &str = "item";

/// What a question can lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Line(LineIx),
    Field(FieldIx),
    OffLimits,
    /// Something that people ask, and that this store has no answer to.
    Unknown,
}

impl Target {
    pub fn is_safety(self, store: &Store) -> bool {
        matches!(self, Self::Line(line) if store[line].line.is_safety())
    }
}

/// Where an example comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// One of the author's questions, which outrank all others.
    Ask,
    /// An author's line's ID, or its words.
    Line,
    BuiltIn,
    /// The common topic in this place, which one of the author's lines may adopt.
    Topic(usize),
}

#[derive(Clone, Debug)]
pub struct Example {
    /// In the form that [`plain`] gives.
    pub text: String,
    pub target: Target,
    pub source: Source,
}

impl Example {
    pub fn is_authored(&self) -> bool {
        matches!(self.source, Source::Ask | Source::Line)
    }

    /// Whether its words are on the subject of one of the author's lines or fields.
    pub fn is_on_a_subject(&self) -> bool {
        let is_lent = matches!(
            (self.source, self.target),
            (Source::Topic(_), Target::Line(_)) | (_, Target::Field(_))
        );
        self.is_authored() || is_lent
    }
}

/// A text as the selector reads it: lower case, with no punctuation but apostrophes.
pub fn plain(text: &str) -> String {
    let text = text.replace("{name}", MASK).replace('’', "'").to_lowercase();
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Every example for a store. Where two have the same words, the first is the one to follow.
pub fn of(store: &Store) -> Vec<Example> {
    let mut examples = Vec::new();
    let mut add = |texts: &[String], target, source| {
        examples.extend(texts.iter().map(|text| Example { text: plain(text), target, source }));
    };
    let lines = || {
        store
            .lines()
            .iter()
            .enumerate()
            .map(|(line, standing)| (Target::Line(LineIx::new(line)), standing))
    };
    for (target, standing) in lines().filter(|(_, standing)| standing.line.is_safety()) {
        add(&standing.asks, target, Source::Ask);
    }
    add(&store.off_limits().asks, Target::OffLimits, Source::Ask);
    for (target, standing) in lines().filter(|(_, standing)| !standing.line.is_safety()) {
        add(&standing.asks, target, Source::Ask);
    }
    for field in store.field_ixs() {
        add(&store[field].asks, Target::Field(field), Source::Ask);
    }
    for (target, standing) in lines() {
        add(&standing.built_in_asks, target, Source::BuiltIn);
        if !standing.built_in {
            add(
                &[standing.line.id().to_string(), standing.line.shown().into()],
                target,
                Source::Line,
            );
        }
    }
    let safety = TOPICS.safety.iter().map(|topic| (topic, topic.line(store).map(Target::Line)));
    // A store without items is asked nothing about them.
    let fields = TOPICS.fields.iter().filter(|_| !store.items().is_empty());
    let fields = fields.map(|topic| (topic, topic.field(store).map(Target::Field)));
    for (topic, target) in safety.chain(fields) {
        if let Some(target) = target.or((!topic.rare).then_some(Target::Unknown)) {
            add(&topic.asks, target, Source::BuiltIn);
        }
    }
    for (place, topic) in TOPICS.lines.iter().enumerate() {
        add(&topic.asks, Target::Unknown, Source::Topic(place));
    }
    add(&TOPICS.unknown.asks, Target::Unknown, Source::BuiltIn);
    examples.retain(|example| !example.text.is_empty());
    examples
}

/// The examples by their words, with and without articles.
pub struct Exact(HashMap<String, Target>);

impl Exact {
    pub fn new<'a>(examples: impl Iterator<Item = &'a Example>) -> Self {
        let mut targets = HashMap::default();
        let forms: Vec<_> =
            examples.map(|example| (forms(&example.text), example.target)).collect();
        for form in 0..2 {
            for (forms, target) in &forms {
                targets.entry(forms[form].clone()).or_insert(*target);
            }
        }
        targets.remove("");
        Self(targets)
    }

    pub fn get(&self, text: &str) -> Option<Target> {
        forms(text).iter().find_map(|form| self.0.get(form)).copied()
    }
}

fn forms(text: &str) -> [String; 2] {
    let mut keys = keys(text);
    let whole = keys.join(" ");
    keys.retain(|key| {
        key != "please"
            && (key == "your" || !ROLES.longest(&[key]).is_some_and(|(_, role)| role.is_article()))
    });
    [whole, keys.join(" ")]
}
