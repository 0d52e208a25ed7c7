//! The store's own words, indexed once for each snapshot.

mod catalog;
mod cues;

use foldhash::HashMap;
use indexmap::IndexSet;

pub use catalog::{Catalog, variant_keys};
pub use cues::{Cue, CueKind, Group};

use super::english::{Phrases, Sound, keys};
use super::selector::{Example, Target};
use crate::spoken::words;
use crate::store::Store;

pub struct Index {
    pub catalog: Catalog,
    /// The phrases that point at a field.
    pub cues: Phrases<Cue>,
    /// How the longer words among the author's cues sound.
    pub cue_sounds: Vec<(Cue, Sound)>,
    /// The values that sort items into groups, such as a category.
    pub groups: Phrases<Group>,
    /// The longer words of the lines' IDs.
    pub topics: Vec<(String, Sound)>,
    /// The lines and fields whose questions use each word.
    usage: HashMap<String, Vec<Target>>,
}

impl Index {
    pub fn new(store: &Store, examples: &[Example]) -> Self {
        let mut usage = HashMap::<_, Vec<_>>::default();
        for example in examples.iter().filter(|example| example.is_on_a_subject()) {
            for key in keys(&example.text) {
                let targets = usage.entry(key).or_default();
                if targets.last() != Some(&example.target) {
                    targets.push(example.target);
                }
            }
        }
        let (cues, groups) = cues::of(store, &usage);
        let named = store
            .field_ixs()
            .flat_map(|field| store[field].words.iter().cloned().chain([store[field].label()]));
        let cue_sounds = named
            .filter_map(|phrase| match &keys(&phrase)[..] {
                [key] if key.len() > 4 => Some((*cues.longest(&[key])?.1, Sound::of([&**key]))),
                _ => None,
            })
            .collect();
        let ids = store
            .lines()
            .iter()
            .filter(|standing| !standing.built_in)
            .map(|standing| standing.line.id());
        let topics = ids
            .flat_map(|id| words(id.as_str()))
            .filter(|word| word.len() > 3)
            .collect::<IndexSet<_>>();
        let topics = topics.into_iter().map(|word| (word.clone(), Sound::of([&*word]))).collect();
        Self { catalog: Catalog::new(store), cues, cue_sounds, groups, topics, usage }
    }

    /// The lines and fields whose questions use a word.
    pub fn users(&self, key: &str) -> &[Target] {
        self.usage.get(key).map_or(&[], Vec::as_slice)
    }
}
