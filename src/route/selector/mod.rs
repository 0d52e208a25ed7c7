//! Chooses among the store's lines and fields, from the author's example questions.
//!
//! It is kernel ridge regression over a question's nearest examples, solved afresh for each
//! question. So there is nothing to train, and the cost grows only in line with the examples.

mod cache;
mod examples;
mod kernel;
mod outranking;
mod scores;
mod spelling;

use std::sync::Arc;

use faer::linalg::solvers::Solve;
use faer::{ColRef, Side};
use foldhash::HashMap;

use examples::{Exact, Source};
pub use examples::{Example, MASK, Target, plain};
use kernel::{Kernel, Probe};
pub use scores::{BAR_BY_MEANING, BAR_BY_SPELLING, CERTAIN, LIKELY, SURE, Scores};

use crate::speech::{self, Embedder};
use crate::store::Store;

/// More neighbours than this cost time and gain nothing.
const NEIGHBOURS: usize = 128;
const RIDGE: f32 = 0.05;

pub struct Selector {
    examples: Vec<Example>,
    /// The examples that no other outranks.
    active: Vec<usize>,
    /// How many of them are questions, by target.
    counts: HashMap<Target, usize>,
    exact: Exact,
    kernel: Kernel,
}

impl Selector {
    pub fn new(store: &Store, embedder: Option<Arc<Embedder>>) -> speech::Result<Self> {
        let mut examples = examples::of(store);
        let texts: Vec<&str> = examples.iter().map(|example| &*example.text).collect();
        let kernel = Kernel::new(&texts, embedder)?;
        let active = outranking::settle(&mut examples, &kernel, store);
        let in_use = || active.iter().map(|&example| &examples[example]);
        let mut counts = HashMap::default();
        for example in in_use().filter(|example| example.source != Source::Line) {
            *counts.entry(example.target).or_default() += 1;
        }
        Ok(Self { exact: Exact::new(in_use()), examples, active, counts, kernel })
    }

    pub fn examples(&self) -> &[Example] {
        &self.examples
    }

    /// The target of the example that has these very words.
    pub fn exact(&self, text: &str) -> Option<Target> {
        self.exact.get(text)
    }

    /// Scores every target for a question, in the form that [`plain`] gives.
    pub fn score(&self, text: &str, by_meaning: bool) -> Scores {
        self.regress(&self.kernel.probe(text, by_meaning), &self.active)
    }

    /// Each of the author's asks, with the scores that it gets when it is not itself an example.
    pub fn held_out(&self) -> impl Iterator<Item = (&Example, Scores)> {
        let asks =
            self.examples.iter().enumerate().filter(|(_, example)| example.source == Source::Ask);
        asks.map(|(at, example)| {
            let others: Vec<_> = self.active.iter().copied().filter(|&other| other != at).collect();
            (example, self.regress(&self.kernel.probe_of(at), &others))
        })
    }

    fn regress(&self, probe: &Probe, examples: &[usize]) -> Scores {
        let mut nearest: Vec<_> =
            examples.iter().copied().zip(self.kernel.to(probe, examples)).collect();
        nearest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let (nearest, likeness): (Vec<_>, Vec<_>) = nearest.into_iter().take(NEIGHBOURS).unzip();

        let mut gram = self.kernel.between(&nearest, &nearest, probe.has_meaning());
        (0..nearest.len()).for_each(|at| gram[(at, at)] += RIDGE);
        let factors = gram.llt(Side::Lower).expect("a kernel with a ridge is positive definite");
        let weights = factors.solve(ColRef::from_slice(&likeness));
        let votes = nearest
            .iter()
            .map(|&example| self.examples[example].target)
            .zip(weights.iter().copied());
        Scores::new(votes, &self.counts, probe.has_meaning())
    }
}
