//! Earning `clean`: fills the slots and gates of `data/clean.txt`, and asks for a match of it all.

use super::Guard;
use super::cues::{Role, telling_words};
use super::heard::Heard;
use super::sentence::Sentence;
use crate::spoken::{rows, singular};
use crate::store::ItemIx;

/// Sentences that are clean whatever was asked. A model is steered to them, and they are baked.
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
    let Sentence { grammar, phrases, cues, tokens, .. } = sentence;
    for gate in heard
        .gates
        .iter()
        .filter(|gate| opening || matches!(**gate, "open" | "unasked" | "untimed"))
    {
        grammar.open(gate);
    }

    // To bring up another item is to recommend it.
    let at_issue = |item: &ItemIx| {
        let is_heard = |word: String| heard.words.keys.contains(&singular(&word));
        heard.subjects.iter().any(|subject| subject.item == *item)
            || telling_words(&guard.store[*item].name).any(is_heard)
    };
    let in_words = |tokens_of: &std::ops::Range<usize>| {
        tokens[tokens_of.clone()].iter().all(|token| token.text.chars().all(char::is_alphabetic))
    };
    for (position, phrase) in
        phrases.iter().enumerate().filter(|(_, phrase)| in_words(&phrase.tokens))
    {
        if phrase.is_item() {
            grammar.fill("any_item", phrase.tokens.clone());
        }
        if phrase.items().any(|item| at_issue(&item)) {
            grammar.fill("item", phrase.tokens.clone());
        }
        let is_variant = |item| phrase.variant_of(&guard.store, item).is_some();
        match phrases.get(position + 1).filter(|next| next.tokens.start == phrase.tokens.end) {
            Some(name)
                if name.items().filter(at_issue).any(is_variant) && in_words(&name.tokens) =>
            {
                for slot in ["item", "any_item"] {
                    grammar.fill(slot, phrase.tokens.start..name.tokens.end);
                }
            }
            _ if heard.subjects.iter().any(|subject| is_variant(subject.item)) => {
                grammar.fill("variant", phrase.tokens.clone());
            }
            _ => {}
        }
    }
    for (place, _) in cues.iter().filter(|(place, cue)| cue.role != Role::Hint && in_words(place)) {
        grammar.fill("field", place.clone());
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
