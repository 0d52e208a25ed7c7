//! Earning `clean`: fills the slots and gates of `data/clean.txt`, and asks for a match of it all.

use std::ops::Range;

use super::Guard;
use super::cues::{Role, telling_words};
use super::gates::ASSENTING;
use super::heard::Heard;
use super::sentence::Sentence;
use crate::spoken::{Token, rows, singular};
use crate::store::ItemIx;

/// Everyday sentences that the grammar passes. A model is steered to them, and they are baked.
pub fn stock_phrases() -> impl Iterator<Item = &'static str> {
    rows(include_str!("data/stock_phrases.txt"))
}

/// `opening` is whether every earlier sentence of the response was clean. After any other, a word
/// of assent might bear on that one.
pub(super) fn is_clean(
    guard: &Guard,
    sentence: &mut Sentence,
    heard: &Heard,
    opening: bool,
) -> bool {
    for gate in heard.gates.iter().filter(|gate| opening || !ASSENTING.contains(gate)) {
        sentence.grammar.open(gate);
    }
    fill_names(guard, sentence, heard);
    fill_echoes(sentence, heard);

    let Sentence { grammar, cues, tokens, .. } = sentence;
    for (place, cue) in cues {
        if cue.role != Role::Hint && in_words(tokens, place) {
            grammar.fill("field", place.clone());
        }
    }
    for phrase in &guard.vocabulary.allowed {
        for (start, window) in tokens.windows(phrase.len()).enumerate() {
            if window.iter().map(|token| &token.text).eq(phrase) {
                grammar.fill("phrase", start..start + phrase.len());
            }
        }
    }
    grammar.is("sentence")
}

fn fill_names(guard: &Guard, sentence: &mut Sentence, heard: &Heard) {
    let Sentence { grammar, phrases, tokens, .. } = sentence;
    // To bring up another item is to recommend it.
    let at_issue = |item: &ItemIx| {
        let is_heard = |word: String| heard.words.keys.contains(&singular(&word));
        heard.subjects.iter().any(|subject| subject.item == *item)
            || telling_words(&guard.store[*item].name).any(is_heard)
    };
    for (position, phrase) in phrases.iter().enumerate() {
        if !in_words(tokens, &phrase.tokens) {
            continue;
        }
        if phrase.is_item() {
            grammar.fill("any_item", phrase.tokens.clone());
        }
        if phrase.items().any(|item| at_issue(&item)) {
            grammar.fill("item", phrase.tokens.clone());
        }
        let is_variant = |item| phrase.variant_of(&guard.store, item).is_some();
        let its_item = phrases.get(position + 1).filter(|name| {
            name.tokens.start == phrase.tokens.end
                && name.items().filter(at_issue).any(is_variant)
                && in_words(tokens, &name.tokens)
        });
        if let Some(name) = its_item {
            for slot in ["item", "any_item"] {
                grammar.fill(slot, phrase.tokens.start..name.tokens.end);
            }
        } else if heard.subjects.iter().any(|subject| is_variant(subject.item)) {
            grammar.fill("variant", phrase.tokens.clone());
        }
    }
}

/// The user's own words for things that neither the grammar nor the store has a name for.
fn fill_echoes(sentence: &mut Sentence, heard: &Heard) {
    for at in 0..sentence.tokens.len() {
        let place = at..at + 1;
        let is_echo =
            sentence.keys.get(place.clone()).is_some_and(|key| heard.words.keys.contains(key));
        if is_echo && !sentence.explains(at) && in_words(&sentence.tokens, &place) {
            sentence.grammar.fill("echo", place);
        }
    }
}

/// A digit or a symbol is never voiced, even in a name.
fn in_words(tokens: &[Token], place: &Range<usize>) -> bool {
    tokens[place.clone()].iter().all(|token| token.text.chars().all(char::is_alphabetic))
}
