//! How alike two texts are as letters and as words, by TF-IDF.

use std::array::from_fn;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// Features are hashed into this many slots, so that two texts hardly ever share one by chance.
const SLOTS: usize = 1 << 17;
/// The part of a vector's squared length that goes to runs of letters. Words and their pairs get the rest.
const LETTERS_SHARE: f32 = 0.55;

/// A unit vector, as its slots and their weights.
pub type Sparse = Vec<(u32, f32)>;

pub struct Spelling {
    rarity: Vec<f32>,
    vectors: Vec<Sparse>,
}

impl Spelling {
    pub fn new(texts: &[&str]) -> Self {
        let features: Vec<_> = texts.iter().copied().map(features).collect();
        let mut counts = vec![0_u32; SLOTS];
        features.iter().flatten().flatten().for_each(|&slot| counts[slot as usize] += 1);
        let rarity = |count: u32| ((1 + features.len()) as f32 / (1 + count) as f32).ln() + 1.0;
        let mut spelling =
            Self { rarity: counts.into_iter().map(rarity).collect(), vectors: Vec::new() };
        spelling.vectors = features.iter().map(|features| spelling.weigh(features)).collect();
        spelling
    }

    /// Words that no example has still take their share, which makes a strange question like none.
    pub fn vector(&self, text: &str) -> Sparse {
        self.weigh(&features(text))
    }

    pub fn example(&self, example: usize) -> &Sparse {
        &self.vectors[example]
    }

    fn weigh(&self, features: &[Vec<u32>; 2]) -> Sparse {
        let mut vector = Vec::new();
        for (slots, share) in features.iter().zip([LETTERS_SHARE, 1.0 - LETTERS_SHARE]) {
            let rarity = |slot: u32| self.rarity[slot as usize];
            let scale =
                (share / slots.iter().map(|&slot| rarity(slot).powi(2)).sum::<f32>()).sqrt();
            vector.extend(slots.iter().map(|&slot| (slot, rarity(slot) * scale)));
        }
        vector
    }

    pub fn comparer(&self) -> Comparer<'_> {
        Comparer { spelling: self, dense: vec![0.0; SLOTS] }
    }
}

/// Room to compare one vector with many.
pub struct Comparer<'a> {
    spelling: &'a Spelling,
    dense: Vec<f32>,
}

impl Comparer<'_> {
    /// A vector's cosine with each of some examples.
    pub fn cosines(&mut self, vector: &Sparse, examples: &[usize]) -> Vec<f32> {
        vector.iter().for_each(|&(slot, weight)| self.dense[slot as usize] += weight);
        let product = |&(slot, weight): &(u32, f32)| weight * self.dense[slot as usize];
        // In four running sums, since each addition to one would wait for the last.
        let dot = |&example: &usize| {
            let (fours, rest) = self.spelling.example(example).as_chunks::<4>();
            let add = |sums: [f32; 4], four: &[_; 4]| from_fn(|at| sums[at] + product(&four[at]));
            fours.iter().fold([0.0; 4], add).into_iter().chain(rest.iter().map(product)).sum()
        };
        let cosines = examples.iter().map(dot).collect();
        vector.iter().for_each(|&(slot, _)| self.dense[slot as usize] = 0.0);
        cosines
    }
}

/// The slots of the runs of three to five letters in each word, and of the words and their pairs.
fn features(text: &str) -> [Vec<u32>; 2] {
    let hasher = FixedState::default();
    let slot = |hash: u64| (hash % SLOTS as u64) as u32;
    let words: Vec<&str> = text.split(' ').collect();
    let mut letters = Vec::new();
    for padded in words.iter().map(|word| format!(" {word} ")) {
        letters.extend(
            (3..=5)
                .flat_map(|length| padded.as_bytes().windows(length))
                .map(|run| slot(hasher.hash_one(run))),
        );
    }
    let phrases =
        words.windows(1).chain(words.windows(2)).map(|phrase| slot(hasher.hash_one(phrase)));
    [letters, phrases.collect()].map(|mut slots| {
        slots.sort_unstable();
        slots.dedup();
        slots
    })
}
