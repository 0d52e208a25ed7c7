//! Which items and variants a question is about, given what was said before.

use super::Turn;
use crate::route::english::{Role, keys, synonyms};
use crate::route::index::{CueKind, variant_keys};
use crate::route::reading::{Fit, Hint, Question, Thing};
use crate::store::{ItemIx, Subject};

impl Turn<'_> {
    /// The things that a question names, or else those in focus.
    pub(super) fn things(&self, question: &Question) -> Vec<Thing> {
        let context = self.context;
        let mut things = question.things.clone();
        let earlier: Vec<_> = context.focus.iter().map(|subject| subject.item).collect();
        for thing in things.iter_mut().filter(|thing| thing.fit != Fit::Lacking) {
            let is_vague = thing.fit == Fit::Hinted || thing.items.len() > 1;
            if is_vague
                && thing.prefer(|item| context.offered.iter().any(|offer| offer.item == item))
            {
                thing.fit = Fit::Named;
                thing.assumed.extend(self.shared_keys(&context.offered, thing.items[0]));
            }
            self.reading.prefer_siblings(thing, &earlier);
            // "And the mocha?" after a large latte means the large one.
            if let Some(&item) =
                earlier.last().filter(|_| self.is_elliptical(question) && thing.assumed.is_empty())
            {
                thing.assumed = self.shared_keys(&context.focus, item);
            }
        }
        if things.is_empty() {
            let mut items = earlier;
            items.dedup();
            things.extend(items.into_iter().map(|item| Thing {
                assumed: self.shared_keys(&context.focus, item),
                ..Thing::new(0..0, vec![item])
            }));
        }
        things
    }

    /// The variant words that all of an item's subjects in a list have.
    pub(super) fn shared_keys(&self, subjects: &[Subject], item: ItemIx) -> Vec<String> {
        let of_item = subjects.iter().filter(|subject| subject.item == item);
        let keys = of_item
            .map(|&subject| self.store.variant(subject).map(variant_keys).unwrap_or_default());
        keys.reduce(|shared, keys| shared.into_iter().filter(|key| keys.contains(key)).collect())
            .unwrap_or_default()
    }

    /// Whether a question with no subject of its own can only be about the one before.
    pub(super) fn is_follow_up(&self, question: &Question) -> bool {
        let has_aim =
            !question.cues.is_empty() || !question.hints.is_empty() || !question.things.is_empty();
        let has_topic =
            !question.nouns.is_empty() || question.cues.is_empty() && !question.rest.is_empty();
        !self.asks_for_a_product(question)
            && (has_aim && !has_topic || self.asked_word_for_word(question).is_some())
    }

    /// Whether a question that no line answers may yet be about the thing before: "is it iced?".
    /// "How much is it to rent a bike" is not.
    pub(super) fn may_refer_back(&self, question: &Question) -> bool {
        let has_pronoun = self.reading.has(&question.core, Role::Pronoun);
        !self.asks_for_a_product(question)
            && (question.nouns.is_empty() || question.cues.is_empty() && has_pronoun)
    }

    /// "Do you have soy milk" does not ask whether the last item holds any.
    fn asks_for_a_product(&self, question: &Question) -> bool {
        let has = |role| self.reading.has(&question.core, role);
        let is_request =
            has(Role::Have) || has(Role::Request) || has(Role::Subject) && !has(Role::Pronoun);
        is_request && question.cues.iter().any(|cue| cue.kind == CueKind::Entry)
    }

    /// Whether it only gives a new subject to the question before: "and the mocha?".
    pub(super) fn is_elliptical(&self, question: &Question) -> bool {
        let is_how_many = matches!(question.rest[..], [at] if self.reading.words[at].key == "many");
        question.cues.is_empty()
            && (is_how_many || question.rest.is_empty() && !self.reading.has_own_form(question))
    }

    /// For each of a thing's items, the variants that were asked for, or the item itself.
    /// An item that lacks the variant is left out.
    pub(super) fn subjects(&self, thing: &Thing, hints: &[Hint]) -> Vec<Vec<Subject>> {
        let hinted = |is_firm: bool| {
            hints.iter().filter(move |hint| hint.is_firm == is_firm).map(|hint| &hint.key)
        };
        let of_item = |&item: &ItemIx| {
            let said: Vec<_> = thing.variant.iter().chain(hinted(true)).collect();
            let mut subjects = self.variants(
                item,
                &said,
                &[hinted(false).collect(), thing.assumed.iter().collect()],
            );
            // "The large latte, sorry, small": the later word wins.
            if subjects.is_empty() && hinted(true).next().is_some() {
                subjects = self.variants(
                    item,
                    &hinted(true).collect::<Vec<_>>(),
                    &[thing.variant.iter().collect()],
                );
            }
            subjects
        };
        let items = thing.items.iter().filter(|_| thing.fit != Fit::Lacking);
        items.map(of_item).filter(|subjects| !subjects.is_empty()).collect()
    }

    /// The variants with all the `required` words, and the most of each list of `preferred` ones in turn.
    fn variants(
        &self,
        item: ItemIx,
        required: &[&String],
        preferred: &[Vec<&String>],
    ) -> Vec<Subject> {
        let store = self.store;
        if required.is_empty() && preferred.iter().all(Vec::is_empty) {
            return vec![item.into()];
        }
        let mut variants: Vec<_> =
            store.variants(item).zip(store[item].variants.iter().map(variant_keys)).collect();
        variants.retain(|(_, keys)| required.iter().all(|key| keys.contains(key)));
        for preferred in preferred {
            let overlap =
                |keys: &[String]| preferred.iter().filter(|key| keys.contains(key)).count();
            let most = variants.iter().map(|(_, keys)| overlap(keys)).max();
            variants.retain(|(_, keys)| Some(overlap(keys)) == most);
        }
        // "Large" is the large one, though "extra large" has the word too.
        let is_said = |key: &String| {
            required.contains(&key) || preferred.iter().any(|words| words.contains(&key))
        };
        let is_complete = |&(subject, _): &(Subject, _)| {
            store.variant(subject).is_some_and(|variant| {
                keys(&variant.name).iter().all(|key| {
                    is_said(key) || synonyms(key).is_some_and(|others| others.iter().any(is_said))
                })
            })
        };
        if variants.iter().any(is_complete) {
            variants.retain(is_complete);
        }
        if required.is_empty() && variants.len() == store[item].variants.len() {
            return vec![item.into()];
        }
        variants.into_iter().map(|(subject, _)| subject).collect()
    }
}
