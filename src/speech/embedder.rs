//! Sentence embeddings from MiniLM.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rten::{Model, ModelOptions};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use rten_text::models::{Model as _, WordPiece};
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};
use serde::Deserialize;

use super::models::catalog::{MINILM, MINILM_MODEL, MINILM_TOKENIZER};
use super::workers::run_options;
use super::{Error, Models, Result};

const START: i32 = 101;
const END: i32 = 102;
/// The length that the model was trained on. The rest of a longer text is ignored.
const MAX_TOKENS: usize = 128;
/// Larger batches are no faster, and need more memory.
const TOKENS_A_BATCH: usize = 256;

/// Turns texts into unit vectors, whose dot product says how alike their meanings are.
pub struct Embedder {
    model: Model,
    pieces: WordPiece,
}

impl Embedder {
    /// The length of every vector.
    pub const DIMENSIONS: usize = 384;

    /// Names the model, for the keys of caches that hold its vectors.
    pub const VERSION: &str = MINILM.revision;

    /// Loads the model, downloading it first if need be.
    pub fn load(models: &Models) -> Result<Self> {
        let mut options = ModelOptions::with_all_ops();
        options.prepack_weights(true);
        Ok(Self {
            pieces: models.load(&MINILM_TOKENIZER, read_pieces)?,
            model: models.load(&MINILM_MODEL, |path| options.load_file(path))?,
        })
    }

    /// One vector for each text, in order. It blocks for some milliseconds a text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        // Texts of one length share a batch, so no work goes into padding.
        let mut by_length = BTreeMap::<usize, Vec<_>>::new();
        for (index, text) in texts.iter().enumerate() {
            let tokens = self.tokenize(text).map_err(Error::inference)?;
            by_length.entry(tokens.len()).or_default().push((index, tokens));
        }
        let mut vectors = vec![Vec::new(); texts.len()];
        for (length, group) in by_length {
            for batch in group.chunks(TOKENS_A_BATCH / length) {
                let tokens = NdTensor::from_fn([batch.len(), length], |[row, at]| batch[row].1[at]);
                let states = self.run(tokens).map_err(Error::inference)?.into_data();
                for ((index, _), states) in
                    batch.iter().zip(states.chunks(length * Self::DIMENSIONS))
                {
                    vectors[*index] = mean_direction(states);
                }
            }
        }
        Ok(vectors)
    }

    // `rten_text::Tokenizer` chains these same three steps, but cannot be shared between threads.
    fn tokenize(&self, text: &str) -> anyhow::Result<Vec<i32>> {
        let options = BertOptions { lowercase: true, strip_accents: true };
        let (text, _) = normalizers::Bert::new(options).normalize(text)?;
        let mut tokens = vec![START];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text)? {
            tokens.extend(self.pieces.encode(word)?.into_iter().map(u32::cast_signed));
        }
        tokens.truncate(MAX_TOKENS - 1);
        tokens.push(END);
        Ok(tokens)
    }

    fn run(&self, tokens: NdTensor<i32, 2>) -> anyhow::Result<NdTensor<f32, 3>> {
        let shape = tokens.shape();
        let inputs = vec![
            (self.model.node_id("input_ids")?, tokens.into()),
            (self.model.node_id("attention_mask")?, NdTensor::full(shape, 1).into()),
            (self.model.node_id("token_type_ids")?, NdTensor::full(shape, 0).into()),
        ];
        let output = self.model.node_id("last_hidden_state")?;
        let [states] = self.model.run_n(inputs, [output], run_options())?;
        Ok(states.try_into()?)
    }
}

fn read_pieces(path: &Path) -> anyhow::Result<WordPiece> {
    #[derive(Deserialize)]
    struct Tokenizer {
        model: Pieces,
    }
    #[derive(Deserialize)]
    struct Pieces {
        vocab: HashMap<String, u32>,
    }
    let tokenizer: Tokenizer = serde_json::from_slice(&std::fs::read(path)?)?;
    Ok(WordPiece::from_vocab(tokenizer.model.vocab, Default::default()))
}

fn mean_direction(states: &[f32]) -> Vec<f32> {
    let mut sum = vec![0.0; Embedder::DIMENSIONS];
    for state in states.chunks(Embedder::DIMENSIONS) {
        sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
    }
    let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
    sum.into_iter().map(|value| value / length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dot(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[test]
    fn like_meanings_lie_close_whatever_the_batch() {
        let embedder = Embedder::load(&Models::new(None)).unwrap();
        let long = "tea ".repeat(1000);
        let texts =
            ["When do you shut?", "what time do you close", "is it raining now?", "", &long];
        let vectors = embedder.embed(&texts).unwrap();
        assert!(dot(&vectors[0], &vectors[1]) > dot(&vectors[0], &vectors[2]) + 0.3);
        for (text, vector) in texts.iter().zip(&vectors) {
            let alone = &embedder.embed(&[text]).unwrap()[0];
            assert!((dot(alone, vector) - 1.0).abs() < 1e-4);
        }
    }
}
