//! From the user's words to the questions in them, by grammar and the store's vocabulary alone.
//!
//! The words are tagged, misheard names are mended ([`hearing`]), the phrases that name items are
//! found ([`things`]), and the clauses are folded into questions ([`questions`]).

mod hearing;
mod questions;
mod search;
mod things;

use std::ops::Range;

pub use hearing::allowance;
pub use questions::{Hint, Question};
pub use search::Search;
pub use things::{Fit, Thing};

use super::Context;
use super::english::{Gap, ROLES, Role, tokens};
use super::index::{Cue, Index};
use super::selector::MASK;
use crate::store::Store;

/// One word, and what is known of it.
#[derive(Clone, Debug)]
pub struct Word {
    pub key: String,
    pub role: Option<Role>,
    pub cue: Option<Cue>,
    pub is_number: bool,
    bytes: Range<usize>,
    gap: Gap,
    /// It carries on the phrase of the word before it.
    continues: bool,
    /// It was respelled as a name that it resembles only a little.
    doubtful: bool,
}

impl Word {
    /// Whether it is neither a common word nor a cue, and so means something by itself.
    pub fn is_content(&self) -> bool {
        self.role.is_none() && self.cue.is_none()
    }

    fn is(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    fn is_article(&self) -> bool {
        self.role.is_some_and(Role::is_article)
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.key
    }
}

/// What the user said, read against one store.
pub struct Reading<'a> {
    pub text: &'a str,
    pub words: Vec<Word>,
    /// Every phrase that names an item or seems to, in order.
    pub things: Vec<Thing>,
    store: &'a Store,
    index: &'a Index,
}

impl<'a> Reading<'a> {
    pub fn new(text: &'a str, context: &Context, store: &'a Store, index: &'a Index) -> Self {
        let mut reading =
            Self { text, words: tagged(text, index), things: Vec::new(), store, index };
        reading.mend_names();
        reading.find_things(context);
        reading
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.words.len()
    }

    pub fn has(&self, span: &Range<usize>, role: Role) -> bool {
        self.words[span.clone()].iter().any(|word| word.is(role))
    }

    /// Some of the words, as they were written.
    pub fn written(&self, span: &Range<usize>) -> &'a str {
        match &self.words[span.clone()] {
            [] => "",
            [first, .., last] | [first @ last] => &self.text[first.bytes.start..last.bytes.end],
        }
    }

    /// The same, with one neutral word for each of these things, so that only the question is left.
    pub fn masked(&self, span: &Range<usize>, things: &[Range<usize>]) -> String {
        let (mut masked, mut start) = (String::new(), span.start);
        for thing in things.iter().filter(|thing| span.contains(&thing.start)) {
            masked =
                format!("{masked}{} {MASK} ", self.written(&(start.min(thing.start)..thing.start)));
            start = thing.end.min(span.end);
        }
        masked + self.written(&(start..span.end))
    }

    /// Whether every word is a name, a cue, a variant or one that a rule may pass over.
    pub fn is_plain(&self) -> bool {
        self.words.iter().enumerate().all(|(at, word)| {
            let is_known = word.cue.is_some() || self.index.catalog.names_variant(&word.key);
            is_known || word.role.is_some_and(Role::is_empty) || self.thing_at(at).is_some()
        })
    }

    /// Whether every word outside these bytes of the text is one that a rule may pass over.
    pub fn is_explained_by(&self, bytes: &Range<usize>) -> bool {
        let overlaps = |word: &Word| word.bytes.start < bytes.end && bytes.start < word.bytes.end;
        let is_frame = |word: &Word| word.key == "where" || word.role.is_some_and(Role::is_empty);
        self.words.iter().all(|word| overlaps(word) || is_frame(word))
    }
}

/// The words without hesitations and stutters, each with its role and its cue.
fn tagged(text: &str, index: &Index) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut hesitated = false;
    for token in tokens(text) {
        let is_number = token.is_number();
        if let Some((_, Role::Hesitation)) = ROLES.longest(&[&token.key]) {
            hesitated = token.gap != Gap::Stop;
        } else if is_number || words.last().is_none_or(|last| last.key != token.key) {
            let gap = if std::mem::take(&mut hesitated) { Gap::None } else { token.gap };
            let (key, bytes) = (token.key, token.bytes);
            words.push(Word {
                key,
                role: None,
                cue: None,
                is_number,
                bytes,
                gap,
                continues: false,
                doubtful: false,
            });
        }
    }
    let mut start = 0;
    for sentence in words.clone().chunk_by(|_, next| next.gap != Gap::Stop) {
        let tagged = &mut words[start..start + sentence.len()];
        for (phrase, &role) in ROLES.find(sentence) {
            tag(&mut tagged[phrase], |word| word.role = Some(role));
        }
        for (phrase, &cue) in index.cues.find(sentence) {
            tag(&mut tagged[phrase], |word| word.cue = Some(cue));
        }
        start += sentence.len();
    }
    words
}

fn tag(phrase: &mut [Word], set: impl Fn(&mut Word)) {
    for (position, word) in phrase.iter_mut().enumerate() {
        word.continues |= position > 0;
        set(word);
    }
}
