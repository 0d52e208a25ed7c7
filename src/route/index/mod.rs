//! The store's own words, indexed once for each snapshot.

mod catalog;
mod cues;

use foldhash::HashMap;

pub use catalog::{Catalog, variant_keys};
pub use cues::{Cue, CueKind, Group};

use super::english::{Phrases, keys};
use super::selector::{Example, Target};
use crate::store::Store;

pub struct Index {
    pub catalog: Catalog,
    /// The phrases that point at a field.
    pub cues: Phrases<Cue>,
    /// The values that sort items into groups, such as a category.
    pub groups: Phrases<Group>,
    /// The lines and fields for which the author used each word.
    usage: HashMap<String, Vec<Target>>,
}

impl Index {
    pub fn new(store: &Store, examples: &[Example]) -> Self {
        let mut usage = HashMap::<_, Vec<_>>::default();
        for example in examples.iter().filter(|example| example.authored) {
            for key in keys(&example.text) {
                let targets = usage.entry(key).or_default();
                if targets.last() != Some(&example.target) {
                    targets.push(example.target);
                }
            }
        }
        let (cues, groups) = cues::of(store, &usage);
        Self { catalog: Catalog::new(store), cues, groups, usage }
    }

    /// The lines and fields for which the author used a word.
    pub fn users(&self, key: &str) -> &[Target] {
        self.usage.get(key).map_or(&[], Vec::as_slice)
    }
}
