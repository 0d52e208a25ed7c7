//! From the user's words to the questions in them, by grammar and the store's vocabulary alone.
//!
//! The words are tagged, misheard names are mended ([`hearing`]), the phrases that name items are
//! found ([`things`], [`clinging`]), the words are cut into [`clauses`], each is read as a
//! [`question`], and corrections and remarks are folded in ([`folding`]).

mod clauses;
mod clinging;
mod folding;
mod hearing;
mod question;
mod search;
mod shapes;
mod things;

use std::ops::Range;

pub use hearing::allowance;
pub use question::{Form, Hint, Question};
pub use search::Search;
pub use things::{Fit, Thing};

use super::Context;
use super::english::{Gap, ROLES, Role, tokens};
use super::index::{Cue, Index};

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

    /// Whether a rule may pass over it and still claim to explain the utterance.
    fn is_empty(&self) -> bool {
        self.role.is_some_and(Role::is_empty)
    }

    fn is(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    fn is_any(&self, roles: &[Role]) -> bool {
        roles.iter().any(|&role| self.is(role))
    }

    fn is_article(&self) -> bool {
        self.role.is_some_and(Role::is_article)
    }

    /// Whether it is a verb that can open a question.
    fn is_verb(&self) -> bool {
        self.is_any(&[Role::Auxiliary, Role::Have, Role::Request])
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
        reading.mend_cues();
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

    pub fn has_article(&self, span: &Range<usize>) -> bool {
        self.words[span.clone()].iter().any(Word::is_article)
    }

    pub fn follows_article(&self, at: usize) -> bool {
        self.before(at).is_some_and(Word::is_article)
    }

    /// Whether the word here stands in for a name, as in "the large one".
    fn precedes_one(&self, at: usize) -> bool {
        self.words.get(at).is_some_and(|word| ["one", "size", "version"].contains(&&*word.key))
    }

    /// The word before a place, in the same sentence.
    fn before(&self, at: usize) -> Option<&Word> {
        self.words[..at]
            .last()
            .filter(|_| self.words.get(at).is_none_or(|word| word.gap != Gap::Stop))
    }

    fn thing_at(&self, at: usize) -> Option<&Thing> {
        self.things.iter().find(|thing| thing.span.contains(&at))
    }

    fn things_in(&self, span: &Range<usize>) -> impl Iterator<Item = &Thing> + Clone {
        self.things.iter().filter(|thing| span.contains(&thing.span.start))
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
