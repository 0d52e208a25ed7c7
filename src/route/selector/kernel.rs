//! How alike two questions are: mostly by meaning, from the embedding model, and partly by spelling.
//! Without the model, spelling is all there is.

use std::sync::Arc;

use faer::{ColRef, Mat, MatRef};

use super::cache;
use super::spelling::{Sparse, Spelling};
use crate::speech::{self, Embedder};

const MEANING_SHARE: f32 = 0.85;

/// The examples' texts, as vectors.
pub struct Kernel {
    spelling: Spelling,
    embedder: Option<Arc<Embedder>>,
    /// One row for each example, if there is an embedder.
    meanings: Vec<f32>,
}

/// A question, as vectors.
pub struct Probe {
    spelling: Sparse,
    meaning: Option<Vec<f32>>,
}

impl Probe {
    pub fn has_meaning(&self) -> bool {
        self.meaning.is_some()
    }
}

impl Kernel {
    pub fn new(texts: &[&str], embedder: Option<Arc<Embedder>>) -> speech::Result<Self> {
        let folder = dirs::cache_dir().unwrap_or_default().join("verbatim");
        let meanings = embedder
            .as_ref()
            .map(|embedder| cache::vectors(embedder, texts, &folder))
            .transpose()?;
        Ok(Self {
            spelling: Spelling::new(texts),
            embedder,
            meanings: meanings.unwrap_or_default(),
        })
    }

    /// If the model fails, spelling stands in.
    pub fn probe(&self, text: &str, by_meaning: bool) -> Probe {
        let meaning = self.embedder.as_ref().filter(|_| by_meaning).and_then(|embedder| {
            let embedded = embedder.embed(&[text]);
            embedded
                .inspect_err(|error| tracing::warn!(%error, "the selector fell back to keywords"))
                .ok()?
                .pop()
        });
        Probe { spelling: self.spelling.vector(text), meaning }
    }

    /// One of the examples, as a question.
    pub fn probe_of(&self, example: usize) -> Probe {
        Probe {
            spelling: self.spelling.example(example).clone(),
            meaning: self.embedder.as_ref().map(|_| self.gather(&[example])),
        }
    }

    /// A question's likeness to each of some examples.
    pub fn to(&self, probe: &Probe, examples: &[usize]) -> Vec<f32> {
        let meanings = probe
            .meaning
            .as_ref()
            .map(|meaning| rows(&self.meanings) * ColRef::from_slice(meaning));
        let spellings = self.spelling.comparer().cosines(&probe.spelling, examples);
        let mixed = |(&example, spelling)| {
            mix(meanings.as_ref().map(|cosines| f32::max(cosines[example], 0.0)), spelling)
        };
        examples.iter().zip(spellings).map(mixed).collect()
    }

    /// The likeness of each of some examples to each of some others.
    pub fn between(&self, some: &[usize], others: &[usize], by_meaning: bool) -> Mat<f32> {
        let embedder = self.embedder.as_ref().filter(|_| by_meaning);
        let meanings =
            embedder.map(|_| rows(&self.gather(some)) * rows(&self.gather(others)).transpose());
        let mut comparer = self.spelling.comparer();
        let spellings: Vec<_> = some
            .iter()
            .map(|&example| comparer.cosines(self.spelling.example(example), others))
            .collect();
        Mat::from_fn(some.len(), others.len(), |row, column| {
            mix(meanings.as_ref().map(|cosines| cosines[(row, column)]), spellings[row][column])
        })
    }

    fn gather(&self, examples: &[usize]) -> Vec<f32> {
        let row = |&example: &usize| {
            &self.meanings[example * Embedder::DIMENSIONS..][..Embedder::DIMENSIONS]
        };
        examples.iter().map(row).collect::<Vec<_>>().concat()
    }
}

fn rows(vectors: &[f32]) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(
        vectors,
        vectors.len() / Embedder::DIMENSIONS,
        Embedder::DIMENSIONS,
    )
}

/// The square makes unrelated questions count for nothing, so a strange one scores low everywhere.
fn mix(meaning: Option<f32>, spelling: f32) -> f32 {
    meaning.map_or(spelling, |cosine| {
        MEANING_SHARE * cosine * cosine + (1.0 - MEANING_SHARE) * spelling
    })
}
