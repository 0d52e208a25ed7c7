//! What the guard finds.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::store::FactId;

/// A sentence's verdict, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Shown to state no fact. It is voiced.
    Clean,
    /// Its claims match the store, whose lines take its place.
    Agrees,
    /// No claim was found, yet it is not shown harmless. It is dropped.
    Unclear,
    /// The store cannot back one of its claims.
    Unsupported,
    /// One of its claims contradicts the store.
    Mismatch,
}

impl Verdict {
    /// Whether the response must stop.
    pub fn cancels(self) -> bool {
        self >= Self::Unsupported
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a claim got its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Reason {
    Matches,
    Differs,
    NoSuchFact,
    NoItem,
    UnknownName,
    UnknownKindOfItem,
    AbsenceNotListed,
    Inexact,
    Unbackable,
    NotEnglish,
    TooLong,
    GuardFailed,
}

impl Reason {
    /// The verdict that follows from it.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Matches => Verdict::Agrees,
            Self::Differs => Verdict::Mismatch,
            _ => Verdict::Unsupported,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Matches => "the store says the same",
            Self::Differs => "the store says otherwise",
            Self::NoSuchFact => "the store has no such fact",
            Self::UnknownName => "the store knows nothing by this name",
            Self::NoItem => "no item of the store is named or in focus",
            Self::UnknownKindOfItem => "the store has no such kind of this item",
            Self::AbsenceNotListed => "a list does not show that something is absent",
            Self::Inexact => "the store holds values, not bounds",
            Self::Unbackable => "the store has no value to hold this against",
            Self::NotEnglish => "the guard reads only English",
            Self::TooLong => "the sentence is too long to judge",
            Self::GuardFailed => "the guard failed",
        })
    }
}

/// One thing that a sentence asserts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Claim {
    /// The words that assert it. They are the model's, so they are for explanations only.
    pub said: String,
    /// The facts that it was held against.
    pub facts: Vec<FactId>,
    /// How it fared.
    pub reason: Reason,
}

/// A sentence that may be voiced. Only the guard can make one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cleared(Box<str>);

impl Cleared {
    /// A sentence that is cut from a quoted or listed reply has marks with no partner, which would
    /// be shown, and would miss the phrase's baked clip.
    fn new(sentence: &str) -> Self {
        let bare = sentence.replace(['"', '“', '”', '(', ')'], " ");
        let words = bare.split_whitespace().map(|word| word.trim_matches(['\'', '‘', '’']));
        let mut text = String::with_capacity(sentence.len());
        for word in words.filter(|word| !word.is_empty()) {
            if word.starts_with(|c: char| !".,;:!?…".contains(c)) {
                text.push(' ');
            }
            text.push_str(word);
        }
        Self(text.trim_start_matches(|c: char| !c.is_alphanumeric()).into())
    }

    /// The sentence as the model wrote it, without quotation marks, brackets or a leading dash.
    pub fn text(&self) -> &str {
        &self.0
    }
}

/// The guard's finding on one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    /// The gravest verdict among its claims.
    pub verdict: Verdict,
    /// What to play in its place, or as the correction.
    pub facts: Vec<FactId>,
    /// The sentence, if it is clean and no earlier one cancelled the response.
    pub cleared: Option<Cleared>,
    /// Each claim that was read.
    pub claims: Vec<Claim>,
    /// The bytes that were judged, within all the text so far.
    pub span: Range<usize>,
}

impl Judgement {
    pub(super) fn clean(sentence: &str, span: Range<usize>) -> Self {
        let cleared = Some(Cleared::new(sentence));
        Self { verdict: Verdict::Clean, cleared, ..Self::of_claims(Vec::new(), span) }
    }

    pub(super) fn of_claims(claims: Vec<Claim>, span: Range<usize>) -> Self {
        let verdict =
            claims.iter().map(|claim| claim.reason.verdict()).max().unwrap_or(Verdict::Unclear);
        let mut facts = Vec::new();
        let deciding = claims.iter().filter(|claim| claim.reason.verdict() == verdict);
        for fact in deciding.flat_map(|claim| &claim.facts) {
            if !facts.contains(fact) {
                facts.push(fact.clone());
            }
        }
        Self { verdict, facts, cleared: None, claims, span }
    }

    /// A sentence that was stopped unread.
    pub(super) fn refused(reason: Reason, span: Range<usize>) -> Self {
        Self::of_claims(vec![Claim { said: String::new(), facts: Vec::new(), reason }], span)
    }

    pub(super) fn merged(sentences: Vec<Self>, text: &str) -> Self {
        let span = sentences.first().map_or(0, |s| s.span.start)
            ..sentences.last().map_or(0, |s| s.span.end);
        match sentences.iter().map(|sentence| sentence.verdict).max().unwrap_or(Verdict::Unclear) {
            Verdict::Clean => Self::clean(&text[span.clone()], span),
            verdict => {
                let claims = sentences.into_iter().flat_map(|sentence| sentence.claims).collect();
                Self { verdict, ..Self::of_claims(claims, span) }
            }
        }
    }
}
