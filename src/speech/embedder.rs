//! Sentence embeddings from MiniLM.

use std::path::Path;

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_text::models::{Model, WordPiece};
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};
use rten_vecmath::Gelu;

use super::models::catalog::{MINILM_MODEL, MINILM_TOKENIZER};
use super::nn::{Heads, Linear, Norm, Precision, Rows, Weights, add, read_pieces};
use super::workers::helpers;
use super::{Error, Lazy, Models, Result};

const LAYERS: usize = 6;
const HEADS: Heads = Heads { count: 12, size: 32 };
const WIDTH: usize = HEADS.width();
const START: u32 = 101;
const END: u32 = 102;
/// The length that the model was trained on. The rest of a longer text is ignored.
const MAX_TOKENS: usize = 128;
/// Larger batches are no faster, and need more memory.
const TEXTS_A_BATCH: usize = 8;

/// Turns texts into unit vectors, whose dot product says how alike their meanings are.
pub struct Embedder {
    models: Models,
    loaded: Lazy<Loaded>,
}

struct Loaded {
    pieces: WordPiece,
    model: Bert,
}

struct Bert {
    /// The upper half of each float, which halves the largest table.
    words: Vec<u16>,
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    attention_norm: Norm,
    up: Linear,
    down: Linear,
    mlp_norm: Norm,
}

impl Embedder {
    /// The length of every vector.
    pub const DIMENSIONS: usize = WIDTH;

    /// Changes whenever the vectors do, for the keys of caches that hold them.
    pub const VERSION: &str = "minilm-l6-2";

    /// Downloads the model if need be. It is read only when first used, which a turn that a rule
    /// answers never does.
    pub fn load(models: &Models) -> Result<Self> {
        for file in [MINILM_TOKENIZER, MINILM_MODEL] {
            models.fetch(&file)?;
        }
        Ok(Self { models: models.clone(), loaded: Lazy::default() })
    }

    /// One vector for each text, in order. It blocks for a few milliseconds a text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let loaded = self.loaded.get(|| Loaded::read(&self.models))?;
        let texts: anyhow::Result<Vec<_>> =
            texts.iter().map(|text| loaded.tokenize(text)).collect();
        let texts = texts.map_err(Error::inference)?;
        let batches =
            texts.par_chunks(TEXTS_A_BATCH).flat_map_iter(|batch| loaded.model.embed(batch));
        Ok(helpers().run(|| batches.collect()))
    }
}

impl Loaded {
    fn read(models: &Models) -> Result<Self> {
        let pieces = models.load(&MINILM_TOKENIZER, read_pieces)?;
        let pieces = WordPiece::from_vocab(pieces, Default::default());
        Ok(Self { pieces, model: models.load(&MINILM_MODEL, Bert::load)? })
    }

    // `rten_text::Tokenizer` chains these same three steps, but cannot be shared between threads.
    fn tokenize(&self, text: &str) -> anyhow::Result<Vec<u32>> {
        let options = BertOptions { lowercase: true, strip_accents: true };
        let (text, _) = normalizers::Bert::new(options).normalize(text)?;
        let mut tokens = vec![START];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text)? {
            tokens.extend(self.pieces.encode(word)?);
        }
        tokens.truncate(MAX_TOKENS - 1);
        tokens.push(END);
        Ok(tokens)
    }
}

impl Bert {
    fn load(path: &Path) -> anyhow::Result<Self> {
        let weights = &mut Weights::read(path)?;
        let upper_half = |value: f32| ((value.to_bits() + 0x8000) >> 16) as u16;
        let mut positions = weights.floats("embeddings.position_embeddings.weight")?;
        let first_segment = weights.floats("embeddings.token_type_embeddings.weight")?;
        positions.chunks_mut(WIDTH).for_each(|position| add(position, &first_segment));
        Ok(Self {
            words: weights.converted("embeddings.word_embeddings.weight", upper_half)?,
            positions,
            norm: Norm::load(weights, "embeddings.LayerNorm")?,
            layers: (0..LAYERS)
                .map(|layer| Layer::load(weights, layer))
                .collect::<Result<_, _>>()?,
        })
    }

    fn embed(&self, texts: &[Vec<u32>]) -> Vec<Vec<f32>> {
        let (mut state, mut spans) = (Vec::new(), Vec::new());
        for tokens in texts {
            let start = state.len();
            let words =
                tokens.iter().flat_map(|&token| &self.words[token as usize * WIDTH..][..WIDTH]);
            state.extend(words.map(|&half| f32::from_bits(u32::from(half) << 16)));
            add(&mut state[start..], &self.positions);
            spans.push(start..state.len());
        }
        self.norm.apply(&mut state);
        for layer in &self.layers {
            layer.apply(&mut state, &spans);
        }
        spans.into_iter().map(|span| pool(&state[span])).collect()
    }
}

impl Layer {
    fn load(weights: &mut Weights, layer: usize) -> anyhow::Result<Self> {
        let name = |part| format!("encoder.layer.{layer}.{part}");
        Ok(Self {
            query: weights.linear(&name("attention.self.query"))?,
            key: weights.linear(&name("attention.self.key"))?,
            value: weights.linear(&name("attention.self.value"))?,
            output: weights.linear(&name("attention.output.dense"))?,
            attention_norm: Norm::load(weights, &name("attention.output.LayerNorm"))?,
            up: weights.linear(&name("intermediate.dense"))?,
            down: weights.linear(&name("output.dense"))?,
            mlp_norm: Norm::load(weights, &name("output.LayerNorm"))?,
        })
    }

    /// `spans` says which part of the state is which text's.
    fn apply(&self, state: &mut [f32], spans: &[std::ops::Range<usize>]) {
        let rows = |state: &[f32], width| Rows::new(state.chunks(width), Precision::Fine);
        let input = rows(state, WIDTH);
        let all = [&self.query, &self.key, &self.value].map(|layer| layer.apply(&input));
        let mut found = Vec::with_capacity(state.len());
        for span in spans {
            let [queries, keys, values] = all.each_ref().map(|all| &all[span.clone()]);
            found.extend(HEADS.attend(queries, keys, values, None));
        }
        add(state, &self.output.apply(&rows(&found, WIDTH)));
        self.attention_norm.apply(state);

        let mut hidden = self.up.apply(&rows(state, WIDTH));
        Gelu {}.map_mut(&mut hidden);
        add(state, &self.down.apply(&rows(&hidden, 4 * WIDTH)));
        self.mlp_norm.apply(state);
    }
}

/// One unit vector from the states of a text's tokens. Leaving out the start and end marks, and
/// weighting long states down, tells short questions apart better than the usual mean.
fn pool(states: &[f32]) -> Vec<f32> {
    let square = |vector: &[f32]| vector.iter().map(|value| value * value).sum::<f32>();
    let words = Some(&states[WIDTH..states.len() - WIDTH]).filter(|words| !words.is_empty());
    let mut sum = vec![0.0; WIDTH];
    for state in words.unwrap_or(states).chunks(WIDTH) {
        let weight = square(state).recip();
        sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value * weight);
    }
    let length = square(&sum).sqrt();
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
