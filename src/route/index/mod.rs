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
    /// The values that sort items into groups, such as a category.
    pub groups: Phrases<Group>,
    /// The longer words of the lines' IDs.
    pub topics: Vec<(String, Sound)>,
    /// The lines and fields for which the author used each word.
    usage: HashMap<String, Vec<Target>>,
}

impl Index {
    pub fn new(store: &Store, examples: &[Example]) -> Self {
        let mut usage = HashMap::<_, Vec<_>>::default();
        for example in examples.iter().filter(|example| example.is_authored()) {
            for key in keys(&example.text) {
                let targets = usage.entry(key).or_default();
                if targets.last() != Some(&example.target) {
                    targets.push(example.target);
                }
            }
        }
        let (cues, groups) = cues::of(store, &usage);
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
        Self { catalog: Catalog::new(store), cues, groups, topics, usage }
    }

    /// The lines and fields for which the author used a word.
    pub fn users(&self, key: &str) -> &[Target] {
        self.usage.get(key).map_or(&[], Vec::as_slice)
    }
}
