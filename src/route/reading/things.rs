//! Finds the phrases that name items, and whether the store really has what they name.
//!
//! A phrase grows from a name for as long as the store can explain the next word. If a word is
//! left clinging to it, as in "pumpkin latte" or "latte art", it names something else.

use std::ops::Range;

use super::{Reading, Word};
use crate::route::Context;
use crate::route::english::{Gap, Role, TOPICS, is_listed, keys};
use crate::route::index::variant_keys;
use crate::spoken::Value;
use crate::store::ItemIx;

/// Past this many items, a phrase is too vague for their values and variants to be worth reading.
const MOST_TO_READ: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It is one of the items.
    Named,
    /// It shares a word or a sound with the items, which is enough only for asking.
    Hinted,
    /// It is something like the items that the store does not have.
    Lacking,
}

/// A phrase that names an item, or seems to.
#[derive(Clone, Debug)]
pub struct Thing {
    pub span: Range<usize>,
    pub items: Vec<ItemIx>,
    pub fit: Fit,
    /// The words that pick a variant.
    pub variant: Vec<String>,
    /// Such words from earlier on, which settle what `variant` leaves open.
    pub assumed: Vec<String>,
    /// The words that are in the items' names.
    pub name: Vec<String>,
}

impl Thing {
    pub fn new(span: Range<usize>, items: Vec<ItemIx>) -> Self {
        let (variant, assumed, name) = Default::default();
        Self { span, items, fit: Fit::Named, variant, assumed, name }
    }

    /// Keeps the items that pass and says so, unless none does.
    pub fn prefer(&mut self, passes: impl Fn(ItemIx) -> bool) -> bool {
        let passing: Vec<_> = self.items.iter().copied().filter(|&item| passes(item)).collect();
        let any = !passing.is_empty();
        if any {
            self.items = passing;
        }
        any
    }
}

impl Reading<'_> {
    pub(super) fn find_things(&mut self, context: &Context) {
        let mut whole = self.store.names().find(&self.words);
        whole.retain(|name| self.may_start(&name.words, true));
        // "Chai tea" is one name, so it grows from the word that says most.
        whole.sort_by_key(|name| std::cmp::Reverse((name.words.len(), name.words.start)));
        for name in whole {
            self.grow(name.words, name.items, true);
        }
        let catalog = &self.index.catalog;
        for heads_only in [true, false] {
            for at in self.whole().rev() {
                let key = &self.words[at].key;
                let is_head = !catalog.kinds_of(key).is_empty();
                let is_free = self.words[at].cue.is_none() && !catalog.names_variant(key);
                let is_due = if heads_only {
                    is_head && (is_free || self.follows_article(at))
                } else {
                    is_free
                };
                if is_due && !catalog.items(key).is_empty() && self.may_start(&(at..at + 1), false)
                {
                    self.grow(at..at + 1, catalog.items(key), false);
                }
            }
        }
        self.point_at_offers(context);
        self.things.sort_by_key(|thing| thing.span.start);
    }

    /// A common word is a name only after an article, and in "can I walk" it is a verb.
    fn may_start(&self, span: &Range<usize>, is_whole: bool) -> bool {
        let words = &self.words[span.clone()];
        let is_verb = self
            .before(span.start)
            .is_some_and(|word| word.is_any(&[Role::Speaker, Role::Request]));
        if words.iter().all(|word| word.role.is_some()) {
            let is_noun = is_whole || !self.index.catalog.kinds_of(&words[0].key).is_empty();
            return words.len() > 1 && is_whole || is_noun && self.follows_article(span.start);
        }
        is_whole || !is_verb
    }

    /// The word at a place, unless it is past the end or in a thing already.
    fn free(&self, at: usize) -> Option<&Word> {
        self.words.get(at).filter(|_| self.thing_at(at).is_none())
    }

    fn grow(&mut self, span: Range<usize>, items: &[ItemIx], is_whole: bool) {
        if span.clone().any(|at| self.free(at).is_none()) {
            return;
        }
        let name: Vec<_> = self.words[span.clone()].iter().map(|word| word.key.clone()).collect();
        let whole_length = is_whole.then_some(name.len());
        let mut thing = Thing { name, ..Thing::new(span, items.to_vec()) };
        while let Some(start) = self.grow_left(&mut thing) {
            thing.span.start = start;
        }
        while let Some(end) = self.grow_right(&mut thing) {
            thing.span.end = end;
        }
        let is_doubtful = self.words[thing.span.clone()].iter().any(|word| word.doubtful);
        let is_named = whole_length == Some(thing.name.len()) || self.says_enough(&mut thing);
        if is_doubtful || !is_named {
            thing.fit = Fit::Hinted;
        }
        let clinging = self.clinging_before(&thing)..self.clinging_after(&thing);
        if clinging != thing.span {
            (thing.span, thing.fit) = (clinging, Fit::Lacking);
        }
        self.things.push(thing);
    }

    fn grow_left(&self, thing: &mut Thing) -> Option<usize> {
        self.before(thing.span.start)?;
        let at = thing.span.start - 1;
        let is_count = self.free(at)?.is_number && is_plural(self.written(&thing.span));
        if self.absorb(thing, at) || is_count {
            return Some(at);
        }
        if let Some(measure) = self.measure_before(thing.span.start) {
            let word = &self.words[measure];
            let is_variant = self.is_variant_of(thing, &word.key);
            thing.variant.extend(is_variant.then(|| word.key.clone()));
            let is_helping =
                word.is(Role::Serving) || word.is(Role::Harmless) && word.key != "size";
            if is_variant || is_helping || self.is_sold_in(thing, word) {
                return Some(measure);
            }
        }
        let beyond = at
            .checked_sub(1)
            .filter(|&beyond| self.free(beyond).is_some_and(|word| word.role.is_none()))?;
        self.narrow(thing, beyond..at + 1).then_some(beyond)
    }

    fn grow_right(&self, thing: &mut Thing) -> Option<usize> {
        let at = thing.span.end;
        let word = self.free(at).filter(|word| word.gap == Gap::None)?;
        let is_predicate = word.cue.is_some() && self.index.catalog.items(&word.key).is_empty();
        if !is_predicate && self.absorb(thing, at) {
            return Some(at + 1);
        }
        self.free(at + 1).filter(|word| word.role.is_none())?;
        self.narrow(thing, at..at + 2).then_some(at + 2)
    }

    /// Whether a word is the package of one such item. Food comes in helpings, and "a box of bulbs"
    /// is several of an item that is called "bulb".
    fn is_sold_in(&self, thing: &Thing, word: &Word) -> bool {
        let item = thing.items[0];
        let is_food = || {
            let mut fields = ["allergens", "calories"]
                .into_iter()
                .filter_map(|sign| TOPICS.field(sign, self.store));
            fields.any(|field| !self.store.facts_about(item.into(), field).is_empty())
        };
        is_listed(&TOPICS.packages, &word.key)
            && (!is_plural(self.written(&thing.span)) || is_plural(&self.store[item].name))
            && !is_food()
    }

    /// The place of "bowl" in "a bowl of the soup".
    pub(super) fn measure_before(&self, at: usize) -> Option<usize> {
        let of = at.checked_sub(1 + usize::from(self.follows_article(at)))?;
        of.checked_sub(1)
            .filter(|&measure| self.words[of].key == "of" && self.free(measure).is_some())
    }

    /// Takes a neighbouring word into the phrase, if the store can explain it.
    fn absorb(&self, thing: &mut Thing, at: usize) -> bool {
        let word = &self.words[at];
        if word.role.is_some_and(|role| !role.may_name()) && !word.is_number {
            return false;
        }
        if !self.is_variant_of(thing, &word.key) {
            let is_before = at < thing.span.start;
            if self.narrow(thing, at..at + 1)
                || word.is(Role::Harmless)
                || is_before && self.narrow_by_value(thing, word)
            {
                return true;
            }
            if word.role.is_some() || !self.index.catalog.names_variant(&word.key) {
                return false;
            }
        }
        thing.variant.push(word.key.clone());
        true
    }

    fn is_variant_of(&self, thing: &Thing, key: &str) -> bool {
        let mut variants =
            thing.items.iter().take(MOST_TO_READ).flat_map(|&item| &self.store[item].variants);
        self.index.catalog.names_variant(key)
            && variants.any(|variant| variant_keys(variant).iter().any(|k| k == key))
    }

    /// Adds words to the name, if some item has them all.
    pub(super) fn narrow(&self, thing: &mut Thing, more: Range<usize>) -> bool {
        let name = thing
            .name
            .iter()
            .map(String::as_str)
            .chain(self.words[more].iter().map(|word| &*word.key));
        let name: Vec<&str> = name.collect();
        let items = self.index.catalog.with_all(&name);
        let any = !items.is_empty();
        if any {
            (thing.name, thing.items) = (name.into_iter().map(String::from).collect(), items);
        }
        any
    }

    /// Keeps the items that the word is known to be true of, such as their brand.
    fn narrow_by_value(&self, thing: &mut Thing, word: &Word) -> bool {
        let says = |text: &str| text.split(' ').count() <= 3 && keys(text).contains(&word.key);
        let is_true_of = |item: ItemIx| {
            self.store.field_ixs().any(|field| match self.store.value(item.into(), field) {
                Some(Value::Flag(true)) => word.cue.is_some_and(|cue| cue.field == Some(field)),
                Some(Value::Choice(text) | Value::Text(text)) => word.role.is_none() && says(text),
                _ => false,
            })
        };
        thing.items.len() <= MOST_TO_READ && thing.prefer(is_true_of)
    }

    /// Whether part of a name picks its items out. "Juice" does; "orange" and "green tea" do not
    /// name orange juice and a green tea latte.
    fn says_enough(&self, thing: &mut Thing) -> bool {
        let catalog = &self.index.catalog;
        let name = thing.name.clone();
        let is_kind = |item: ItemIx| {
            name.iter().any(|key| catalog.kinds_of(key).binary_search(&item).is_ok())
        };
        if thing.prefer(is_kind) {
            return true;
        }
        let is_another_kind = name.iter().any(|key| !catalog.kinds_of(key).is_empty())
            && self.words[thing.span.clone()]
                .last()
                .is_some_and(|last| !catalog.kinds_of(&last.key).is_empty());
        let has_variant = thing.variant.iter().any(|key| self.is_variant_of(thing, key));
        !is_another_kind && (name.len() > 1 || has_variant && thing.items.len() == 1)
    }

    /// Reads "the second one", "both" and "yes" as the things that were just offered.
    fn point_at_offers(&mut self, context: &Context) {
        let offered = &context.offered;
        for at in self.whole() {
            let Some(word) = self.free(at).filter(|word| !word.continues) else { continue };
            let is_noun = self.words.get(at + 1).is_none_or(|next| !next.is_content());
            let place = [Role::First, Role::Second, Role::Third, Role::Fourth, Role::Fifth]
                .iter()
                .position(|&r| word.is(r));
            let picked = match (place, word.role) {
                (Some(place), _) => offered.get(place..=place),
                (_, Some(Role::Last)) if self.follows_article(at) || at == 0 => {
                    offered.get(offered.len().wrapping_sub(1)..)
                }
                (_, Some(Role::Both)) if context.is_asking && self.things.is_empty() => {
                    Some(&offered[..])
                }
                (_, Some(Role::Yes))
                    if context.is_asking && self.things.is_empty() && offered.len() == 1 =>
                {
                    Some(&offered[..]).filter(|_| {
                        self.words
                            .iter()
                            .all(|word| word.role.is_some_and(Role::is_empty) && word.cue.is_none())
                    })
                }
                _ => None,
            };
            for &subject in picked.filter(|_| is_noun).unwrap_or_default() {
                let assumed = self.store.variant(subject).map(variant_keys).unwrap_or_default();
                self.things.push(Thing { assumed, ..Thing::new(at..at + 1, vec![subject.item]) });
            }
        }
    }
}

fn is_plural(name: &str) -> bool {
    name.trim_end_matches(['?', '.', ',']).ends_with('s')
}
