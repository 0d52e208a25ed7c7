//! Which item a claim is about: by name, by variant, or by what came before.

use std::ops::Range;

use crate::guard::grammar::{EVERYWHERE, is_one_of};
use crate::guard::sentence::{Phrase, Sentence};
use crate::store::{ItemIx, Store, Subject};

/// An item's name in the sentence. Several items may go by it.
struct Mention {
    tokens: Range<usize>,
    subjects: Vec<Subject>,
}

pub(in crate::guard) struct Binding<'a> {
    store: &'a Store,
    sentence: &'a Sentence,
    mentions: Vec<Mention>,
    /// What "it" means.
    implied: Vec<Subject>,
}

impl<'a> Binding<'a> {
    /// `focus` settles a name that several items share.
    pub fn new(
        store: &'a Store,
        sentence: &'a Sentence,
        implied: &[Subject],
        focus: &[Subject],
    ) -> Self {
        let in_focus = |item: ItemIx| {
            implied.iter().chain(focus).find(|subject| subject.item == item).copied()
        };
        let mention = |phrase: &Phrase| {
            let mut subjects: Vec<_> = phrase.items().filter_map(in_focus).collect();
            if subjects.is_empty() {
                subjects.extend(phrase.items().map(Subject::from));
            }
            Mention { tokens: phrase.tokens.clone(), subjects }
        };
        // "Milk" in "it contains milk" is a value, even if the store also sells milk.
        let is_value = |phrase: &Phrase| {
            phrase.fields().next().is_some()
                && phrase.items().all(|item| in_focus(item).is_none())
                && sentence.grammar.leads_to("before_value", phrase.tokens.start)
        };
        let names = sentence.phrases.iter().filter(|phrase| phrase.is_item() && !is_value(phrase));
        Self { store, sentence, mentions: names.map(mention).collect(), implied: implied.to_vec() }
    }

    pub fn is_mention(&self, phrase: &Phrase) -> bool {
        self.mentions.iter().any(|mention| mention.tokens == phrase.tokens)
    }

    pub fn names_before(&self, at: usize) -> bool {
        self.mentions.first().is_some_and(|mention| mention.tokens.start < at)
    }

    pub fn last_named(&self) -> Option<Vec<Subject>> {
        self.mentions.last().map(|mention| self.with_variant(&mention.subjects, &mention.tokens))
    }

    /// Everything that the sentence is about.
    pub fn topic(&self) -> Vec<Subject> {
        if self.mentions.is_empty() {
            return self.with_variant(&self.implied, &(0..0));
        }
        self.mentions
            .iter()
            .flat_map(|mention| self.with_variant(&mention.subjects, &mention.tokens))
            .collect()
    }

    /// The things that a claim at `tokens` is made of. Each is a list of what it may be.
    pub fn about(&self, tokens: &Range<usize>) -> Vec<Vec<Subject>> {
        let places: Vec<_> = self.mentions.iter().map(|mention| &mention.tokens).collect();
        let Some(last) = self.nearest(&places, tokens) else {
            return vec![self.with_variant(&self.implied, tokens)];
        };
        let joined = |at: &usize| {
            let ends = self.sentence.grammar.ends("between_names", 1 << places[at - 1].end);
            ends >> places[*at].start & 1 == 1 && places[*at].end <= tokens.start
        };
        let first = (1..=last).rev().take_while(joined).last().map_or(last, |at| at - 1);
        let place = |mention: &'_ Mention| {
            if self.mentions.len() == 1 { tokens.clone() } else { mention.tokens.clone() }
        };
        self.mentions[first..=last]
            .iter()
            .map(|m| self.with_variant(&m.subjects, &place(m)))
            .collect()
    }

    /// The name that owns the words at `tokens`: the one in "$5 for the tea", or else the last
    /// before them, or else the first after.
    fn nearest(&self, names: &[&Range<usize>], tokens: &Range<usize>) -> Option<usize> {
        let next = names.iter().position(|name| name.start >= tokens.end);
        let owned = || self.sentence.grammar.ends("before_owner", 1 << tokens.end);
        let owner = next.filter(|&next| owned() >> names[next].start & 1 == 1);
        owner.or(names.iter().rposition(|name| name.start <= tokens.start)).or(next)
    }

    /// Narrows each subject to the variant that is named nearest to `tokens`.
    fn with_variant(&self, subjects: &[Subject], tokens: &Range<usize>) -> Vec<Subject> {
        let narrow = |subject: &Subject| {
            let variant = |phrase: &'a Phrase| {
                Some((&phrase.tokens, phrase.variant_of(self.store, subject.item)?))
            };
            let variants = self.sentence.phrases.iter().filter(|phrase| phrase.is_variant());
            let (places, variants): (Vec<_>, Vec<_>) = variants.filter_map(variant).unzip();
            self.nearest(&places, tokens).map_or(*subject, |at| variants[at])
        };
        subjects.iter().map(narrow).collect()
    }

    /// Whether `item` is named in a variant that it does not come in: "the large scone".
    pub fn has_missing_variant(&self, item: ItemIx) -> bool {
        self.sentence.phrases.windows(2).any(|pair| {
            let (variant, name) = (&pair[0], &pair[1]);
            variant.tokens.end == name.tokens.start
                && variant.is_variant()
                && !variant.is_item()
                && name.items().any(|named| named == item)
                && variant.variant_of(self.store, item).is_none()
        })
    }

    /// The items that are named with a word that the store cannot explain: "a pumpkin latte".
    pub fn unknown_kinds(&self) -> Vec<ItemIx> {
        let sentence = self.sentence;
        let is_unknown = |at: usize| {
            !sentence.explains(at)
                && !is_one_of("function_word", sentence.word(at))
                && !is_one_of("idle_adjective", sentence.word(at))
        };
        let qualified = |mention: &&Mention| {
            let start = mention.tokens.start;
            sentence.grammar.ends("qualifier", EVERYWHERE) >> start & 1 == 1
                && is_unknown(start - 1)
        };
        self.mentions
            .iter()
            .filter(qualified)
            .flat_map(|mention| &mention.subjects)
            .map(|subject| subject.item)
            .collect()
    }
}
