//! Chooses among the store's lines and fields, from the author's example questions.
//!
//! It is kernel ridge regression over a question's nearest examples, solved afresh for each
//! question. There is nothing to train, and the cost grows only in line with the examples.
//! The kernel mixes meaning, from the embedding model, with spelling. Without the model, spelling
//! alone makes the keyword selector.

mod cache;
mod examples;
mod scores;
mod spelling;

use std::sync::Arc;

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat, MatRef, Side};
use foldhash::HashMap;

use examples::Exact;
pub use examples::{Example, MASK, Target, examples, plain};
pub use scores::Scores;
use spelling::{Sparse, Spelling};

use crate::speech::{self, Embedder};
use crate::store::Store;

/// More neighbours than this cost time and gain nothing.
const NEIGHBOURS: usize = 128;
const RIDGE: f32 = 0.05;
const MEANING_SHARE: f32 = 0.85;
/// The margin that a target with ten examples needs, by meaning and by spelling alone.
const BAR_BY_MEANING: f32 = 0.235;
const BAR_BY_SPELLING: f32 = 0.25;
/// A built-in example gives way to an author's that is this like it.
const OUTRANKED_BY_LINE: f32 = 0.5;
/// Questions about fields differ by a word or two, and safety gives way to nothing but the same question.
const OUTRANKED_NARROWLY: f32 = 0.85;

pub struct Selector {
    examples: Vec<Example>,
    /// The examples that no other outranks.
    active: Vec<usize>,
    counts: HashMap<Target, usize>,
    exact: Exact,
    spelling: Spelling,
    meaning: Option<Meaning>,
}

struct Meaning {
    embedder: Arc<Embedder>,
    vectors: Vec<f32>,
}

impl Meaning {
    fn vector(&self, example: usize) -> &[f32] {
        &self.vectors[example * Embedder::DIMENSIONS..][..Embedder::DIMENSIONS]
    }

    fn cosines(&self, vector: &[f32]) -> Col<f32> {
        rows(&self.vectors) * ColRef::from_slice(vector)
    }

    /// The cosine of each of some examples with each of some others.
    fn between(&self, some: &[usize], others: &[usize]) -> Mat<f32> {
        let gather = |examples: &[usize]| {
            examples.iter().map(|&example| self.vector(example)).collect::<Vec<_>>().concat()
        };
        rows(&gather(some)) * rows(&gather(others)).transpose()
    }
}

fn rows(vectors: &[f32]) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(
        vectors,
        vectors.len() / Embedder::DIMENSIONS,
        Embedder::DIMENSIONS,
    )
}

fn kernel(meaning: Option<f32>, spelling: f32) -> f32 {
    meaning.map_or(spelling, |cosine| {
        MEANING_SHARE * cosine * cosine + (1.0 - MEANING_SHARE) * spelling
    })
}

impl Selector {
    pub fn new(
        store: &Store,
        examples: Vec<Example>,
        embedder: Option<Arc<Embedder>>,
    ) -> speech::Result<Self> {
        let texts: Vec<&str> = examples.iter().map(|example| &*example.text).collect();
        let folder = dirs::cache_dir().unwrap_or_default().join("verbatim");
        let meaning = embedder.map(|embedder| {
            Ok(Meaning { vectors: cache::vectors(&embedder, &texts, &folder)?, embedder })
        });
        let (meaning, spelling) = (meaning.transpose()?, Spelling::new(texts.into_iter()));
        let (active, counts, exact) = (Vec::new(), HashMap::default(), Exact::new(&[]));
        let mut selector = Self { examples, active, counts, exact, spelling, meaning };

        selector.active = selector.not_outranked(store);
        let active: Vec<_> =
            selector.active.iter().map(|&example| selector.examples[example].clone()).collect();
        active
            .iter()
            .filter(|example| example.is_ask)
            .for_each(|example| *selector.counts.entry(example.target).or_default() += 1);
        selector.exact = Exact::new(&active);
        Ok(selector)
    }

    /// The target of the example that has these very words.
    pub fn exact(&self, text: &str) -> Option<Target> {
        self.exact.get(text)
    }

    /// Scores every target for a question. If the model fails, spelling stands in.
    pub fn score(&self, text: &str, by_meaning: bool) -> Scores {
        let text = plain(text);
        let embedded = self.meaning.as_ref().filter(|_| by_meaning).and_then(|meaning| {
            let embedded = meaning.embedder.embed(&[&text]);
            embedded
                .inspect_err(|error| tracing::warn!(%error, "the selector fell back to keywords"))
                .ok()?
                .pop()
        });
        self.regress(embedded.as_deref(), &self.spelling.vector(&text), None)
    }

    /// Each of the author's asks, with its scores when it is itself left out.
    pub fn held_out(&self) -> impl Iterator<Item = (&Example, Scores)> {
        let asks = self
            .examples
            .iter()
            .enumerate()
            .filter(|(_, example)| example.authored && example.is_ask);
        asks.map(|(at, example)| {
            let vector = self.meaning.as_ref().map(|meaning| meaning.vector(at));
            (example, self.regress(vector, self.spelling.example(at), Some(at)))
        })
    }

    fn regress(&self, vector: Option<&[f32]>, spelled: &Sparse, left_out: Option<usize>) -> Scores {
        let cosines =
            self.meaning.as_ref().zip(vector).map(|(meaning, vector)| meaning.cosines(vector));
        let by_meaning = cosines.is_some();
        let spellings = self.spelling.comparer().cosines(spelled, self.active.iter().copied());
        let likeness = |(&example, spelling): (&usize, f32)| {
            (example, kernel(cosines.as_ref().map(|cosines| cosines[example].max(0.0)), spelling))
        };
        let mut nearest: Vec<_> = self
            .active
            .iter()
            .zip(spellings)
            .map(likeness)
            .filter(|&(example, _)| Some(example) != left_out)
            .collect();
        nearest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let (nearest, likeness): (Vec<_>, Vec<_>) = nearest.into_iter().take(NEIGHBOURS).unzip();

        let mut gram = self.kernels(&nearest, &nearest, by_meaning);
        (0..nearest.len()).for_each(|at| gram[(at, at)] += RIDGE);
        let weights = gram
            .llt(Side::Lower)
            .expect("a kernel with a ridge is positive definite")
            .solve(ColRef::from_slice(&likeness));
        let mut ranked: Vec<(Target, f32)> = Vec::new();
        for (&example, weight) in nearest.iter().zip(weights.iter()) {
            let target = self.examples[example].target;
            match ranked.iter_mut().find(|(other, _)| *other == target) {
                Some((_, score)) => *score += weight,
                None => ranked.push((target, *weight)),
            }
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));

        // Fewer examples give lower scores to questions that are just as clear.
        let count = ranked
            .first()
            .and_then(|(winner, _)| self.counts.get(winner))
            .map_or(1, |&count| count.min(10));
        let bar = if by_meaning { BAR_BY_MEANING } else { BAR_BY_SPELLING }
            * (count as f32 / 10.0).cbrt();
        Scores { ranked, bar, by_meaning }
    }

    fn kernels(&self, some: &[usize], others: &[usize], by_meaning: bool) -> Mat<f32> {
        let cosines = self
            .meaning
            .as_ref()
            .filter(|_| by_meaning)
            .map(|meaning| meaning.between(some, others));
        let mut comparer = self.spelling.comparer();
        let spellings: Vec<_> = some
            .iter()
            .map(|&example| {
                comparer.cosines(self.spelling.example(example), others.iter().copied())
            })
            .collect();
        Mat::from_fn(some.len(), others.len(), |row, column| {
            kernel(cosines.as_ref().map(|cosines| cosines[(row, column)]), spellings[row][column])
        })
    }

    /// The author's examples, and the built-in ones that do not compete with them. A built-in line
    /// that loses a quarter of its examples has been written anew by the author, and loses them all.
    fn not_outranked(&self, store: &Store) -> Vec<usize> {
        let (mut authored, built_in): (Vec<_>, Vec<_>) =
            (0..self.examples.len()).partition(|&at| self.examples[at].authored);
        let kernels = self.kernels(&built_in, &authored, true);
        let is_outranked = |row: usize| {
            let own = self.examples[built_in[row]].target;
            authored.iter().enumerate().any(|(column, &rival)| {
                let rival = self.examples[rival].target;
                let is_narrow = own.is_safety(store)
                    || [own, rival].iter().any(|target| matches!(target, Target::Field(_)));
                rival != own
                    && kernels[(row, column)]
                        > if is_narrow { OUTRANKED_NARROWLY } else { OUTRANKED_BY_LINE }
            })
        };
        let outranked: Vec<bool> = (0..built_in.len()).map(is_outranked).collect();
        let is_rewritten = |target: Target| {
            let own: Vec<_> = built_in
                .iter()
                .zip(&outranked)
                .filter(|&(&at, _)| self.examples[at].target == target)
                .collect();
            matches!(target, Target::Line(line) if store[line].built_in)
                && own.iter().filter(|(_, lost)| **lost).count() * 4 > own.len()
        };
        let kept = built_in
            .iter()
            .zip(&outranked)
            .filter(|&(&at, lost)| !lost && !is_rewritten(self.examples[at].target));
        authored.extend(kept.map(|(&at, _)| at));
        authored
    }
}
