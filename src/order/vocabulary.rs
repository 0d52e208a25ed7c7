//! What people call a store's options and actions, indexed once for each snapshot.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::grammar::{content, synonyms};
use crate::route::allowance;
use crate::route::english::{Phrases, Sound, keys, tokens};
use crate::store::{Action, ActionIx, OptionIx, Store};

/// One value of one option.
pub type Pick = (OptionIx, usize);

/// The words of a store's options and actions.
#[derive(Default)]
pub struct Vocabulary {
    /// Each way to say a value. Two options may have a value of the same name.
    pub(super) values: Phrases<Vec<Pick>>,
    /// Each way to name an option and no value of it: "milk".
    pub(super) options: Phrases<OptionIx>,
    /// The action that a plain "can I get" asks for.
    pub(super) usual: Option<ActionIx>,
    /// For each request of an action for items, the words that set it apart: "refund".
    pub(super) requests: Vec<(ActionIx, Vec<String>)>,
    sounds: IndexMap<String, Sound>,
    neighbours: HashSet<(String, String)>,
}

impl Vocabulary {
    /// Indexes a store.
    pub fn new(store: &Store) -> Self {
        let mut vocabulary = Self::default();
        for (phrase, picks) in sayings(store) {
            let words = keys(&phrase);
            vocabulary
                .neighbours
                .extend(words.windows(2).map(|two| (two[0].clone(), two[1].clone())));
            for word in content(&words) {
                vocabulary.sounds.insert(word.clone(), Sound::of([word.as_str()]));
            }
            vocabulary.values.insert(&phrase, picks);
        }
        // With one value there is nothing to ask, and "with caffeine" is no wish for decaf.
        for (position, option) in
            store.options().iter().enumerate().filter(|(_, option)| option.values.len() > 1)
        {
            vocabulary.options.insert(&option.label(), OptionIx::new(position));
        }
        for (position, action) in
            store.actions().iter().enumerate().filter(|(_, action)| action.takes_items)
        {
            let asks = action
                .asks
                .iter()
                .map(|ask| ask.replace("{name}", "it"))
                .chain([action.id.clone()]);
            vocabulary
                .requests
                .extend(asks.map(|ask| (ActionIx::new(position), telling_words(&ask))));
        }
        let plain = vocabulary.requests.iter().find(|(_, words)| words.is_empty());
        vocabulary.usual = store.action(Action::ORDER).or(plain.map(|&(action, _)| action));
        vocabulary.requests.retain(|(_, words)| !words.is_empty());
        vocabulary
    }

    /// The word of an option that these were misheard or mistyped for, between those neighbours.
    pub(super) fn respell(&self, heard: &[&str], before: &str, after: &str) -> Option<&str> {
        let sound = Sound::of(heard.iter().copied());
        let follows = |a: &str, b: &str| self.neighbours.contains(&(a.to_owned(), b.to_owned()));
        let excess = |word: &str, other: &Sound| {
            let in_company = follows(before, word) || follows(word, after);
            sound.distance(other) - allowance(other.len(), in_company)
        };
        let scored = self.sounds.iter().map(|(word, other)| (word.as_str(), excess(word, other)));
        let near = scored.filter(|(word, excess)| *excess <= 0.0 && !heard.contains(word));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(word, _)| word)
    }
}

/// The words of a request that are neither common nor a count.
fn telling_words(ask: &str) -> Vec<String> {
    let words = content(&keys(ask));
    words.into_iter().filter(|word| !tokens(word).iter().all(|token| token.is_number())).collect()
}

/// Every phrase for a value. The author's come first, and a derived one never displaces another.
fn sayings(store: &Store) -> IndexMap<String, Vec<Pick>> {
    let mut sayings = IndexMap::<String, Vec<Pick>>::new();
    for (option, position) in store.option_values() {
        let value = &store[option].values[position];
        for name in std::iter::once(&value.name).chain(&value.aliases) {
            sayings.entry(keys(name).join(" ")).or_default().push((option, position));
        }
    }
    let groups: Vec<_> = synonyms().collect();
    derive(&mut sayings, |phrase, _| reworded(phrase, &groups));
    derive(&mut sayings, |phrase, option| shortened(store, phrase, option));
    sayings
}

fn derive(
    sayings: &mut IndexMap<String, Vec<Pick>>,
    forms: impl Fn(&str, OptionIx) -> Vec<String>,
) {
    for (phrase, picks) in sayings.clone() {
        for form in forms(&phrase, picks[0].0) {
            // A bare number is a count, and a common word stays common.
            if !telling_words(&form).is_empty() || form == "single" {
                sayings.entry(form).or_insert_with(|| picks.clone());
            }
        }
    }
}

/// "Two shots" for "double shot".
fn reworded(phrase: &str, groups: &[Vec<&str>]) -> Vec<String> {
    let padded = format!(" {phrase} ");
    let mut forms = Vec::new();
    for group in groups {
        if let Some(used) =
            group.iter().map(|words| format!(" {words} ")).find(|words| padded.contains(words))
        {
            forms.extend(
                group.iter().map(|other| {
                    padded.replacen(&used, &format!(" {other} "), 1).trim().to_owned()
                }),
            );
        }
    }
    forms
}

/// "Oat" and "oatmilk" for "oat milk", if the last word only says what kind of value it is.
fn shortened(store: &Store, phrase: &str, option: OptionIx) -> Vec<String> {
    let Some((rest, last)) = phrase.rsplit_once(' ') else { return Vec::new() };
    let ends_so = |name: &str| keys(name).last().is_some_and(|key| key == last);
    let option = &store[option];
    let is_kind = ends_so(&option.label())
        || option.values.iter().filter(|value| ends_so(&value.name)).count() > 1;
    if is_kind { vec![rest.to_owned(), format!("{rest}{last}")] } else { Vec::new() }
}
