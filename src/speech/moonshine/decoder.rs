//! Says which tokens may follow a hypothesis, for many hypotheses in one pass.
//!
//! A pass costs what it costs to read the weights, almost whatever its size. So hypotheses are kept
//! as a tree that shares one attention cache: a pass can take several rivals, or a whole draft.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_vecmath::{LogSoftmax, Silu};

use super::LAYERS;
use super::attention::{Attention, Positions, WIDTH};
use crate::speech::nn::{Linear, Matrix, Memory, Norm, Precision, Rows, Weights, add};

/// The width of the gated layer.
const HIDDEN: usize = 4 * WIDTH;
/// No bias can save a token whose log-probability is below this.
const HOPELESS: f32 = -13.0;
const MOST_CHOICES: usize = 64;

/// A piece of a word, by its place in the model's vocabulary.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Token(pub u16);

pub struct Decoder {
    embeddings: Matrix,
    layers: Vec<Layer>,
    norm: Norm,
    output: Linear,
}

struct Layer {
    text_norm: Norm,
    text: Attention,
    audio_norm: Norm,
    audio: Attention,
    mlp_norm: Norm,
    up: Linear,
    down: Linear,
}

/// The decoder at work on one utterance. A hypothesis is its tokens, from the start token on.
pub struct Tree<'a> {
    decoder: &'a Decoder,
    /// For each layer, the audio and the tokens of every node.
    memories: Vec<(Memory, Memory)>,
    /// Each hypothesis's place in the memories and in `choices`.
    nodes: HashMap<Vec<Token>, usize>,
    choices: Vec<Vec<(Token, f32)>>,
}

impl Decoder {
    pub fn load(path: &Path) -> Result<Self> {
        let weights = &mut Weights::read(path)?;
        let embeddings = weights.matrix("embed_tokens.weight")?;
        Ok(Self {
            layers: (0..LAYERS).map(|layer| Layer::load(weights, layer)).collect::<Result<_>>()?,
            norm: Norm::load(weights, "norm")?,
            output: Linear::new(
                embeddings.values.transposed(),
                embeddings.scale,
                embeddings.offset,
                None,
            ),
            embeddings,
        })
    }

    pub fn start(&self, audio: &Rows) -> Tree<'_> {
        let memories = self.layers.par_iter().map(|layer| {
            let mut memory = Memory::default();
            layer.audio.remember(audio, &Positions::NONE, &mut memory);
            (memory, Memory::default())
        });
        Tree {
            decoder: self,
            memories: memories.collect(),
            nodes: HashMap::new(),
            choices: Vec::new(),
        }
    }

    fn embed(&self, token: Token) -> impl Iterator<Item = f32> {
        let Matrix { values, scale, offset } = &self.embeddings;
        values
            .slice(usize::from(token.0))
            .iter()
            .map(move |&value| f32::from(value) * scale + offset)
    }
}

impl Tree<'_> {
    /// Works out, in one pass, whatever is not yet known of these hypotheses and their beginnings.
    pub fn grow<'h>(&mut self, hypotheses: impl Iterator<Item = &'h [Token]>) {
        let mut new = Vec::new();
        for hypothesis in hypotheses.flat_map(beginnings) {
            if !self.nodes.contains_key(hypothesis) {
                self.nodes.insert(hypothesis.to_vec(), self.nodes.len());
                new.push(hypothesis);
            }
        }
        if new.is_empty() {
            return;
        }
        // A node sees only the tokens that lead to it.
        let mut mask = vec![f32::NEG_INFINITY; new.len() * self.nodes.len()];
        for (row, hypothesis) in mask.chunks_mut(self.nodes.len()).zip(&new) {
            beginnings(hypothesis).for_each(|earlier| row[self.nodes[earlier]] = 0.0);
        }
        let decoder = self.decoder;
        let positions = Positions::new(new.iter().map(|tokens| tokens.len() - 1));
        let mut state: Vec<f32> =
            new.iter().flat_map(|tokens| decoder.embed(tokens[tokens.len() - 1])).collect();
        for (layer, (audio, text)) in decoder.layers.iter().zip(&mut self.memories) {
            layer.apply(&mut state, &positions, audio, text, &mask);
        }
        let mut logits = decoder.output.apply(&decoder.norm.rows(&state));
        let tokens = logits.len() / new.len();
        self.choices.par_extend(logits.par_chunks_mut(tokens).map(likeliest));
    }

    /// The tokens that may follow a hypothesis that has been grown, with their log-probabilities.
    pub fn choices(&self, hypothesis: &[Token]) -> &[(Token, f32)] {
        &self.choices[self.nodes[hypothesis]]
    }
}

fn beginnings(hypothesis: &[Token]) -> impl Iterator<Item = &[Token]> {
    (1..=hypothesis.len()).map(|length| &hypothesis[..length])
}

fn likeliest(logits: &mut [f32]) -> Vec<(Token, f32)> {
    let all = (0..).map(Token).zip(LogSoftmax::new_mut(logits).dispatch().iter().copied());
    let mut choices: Vec<_> = all.filter(|&(_, likelihood)| likelihood > HOPELESS).collect();
    choices.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    choices.truncate(MOST_CHOICES);
    choices
}

impl Layer {
    fn load(weights: &mut Weights, layer: usize) -> Result<Self> {
        let name = |part| format!("layers.{layer}.{part}");
        Ok(Self {
            text_norm: Norm::load(weights, &name("input_layernorm"))?,
            text: Attention::load(weights, &name("self_attn"))?,
            audio_norm: Norm::load(weights, &name("post_attention_layernorm"))?,
            audio: Attention::load(weights, &name("encoder_attn"))?,
            mlp_norm: Norm::load(weights, &name("final_layernorm"))?,
            up: weights.linear(&name("mlp.up_proj"))?,
            down: weights.linear(&name("mlp.down_proj"))?,
        })
    }

    fn apply(
        &self,
        state: &mut [f32],
        positions: &Positions,
        audio: &Memory,
        text: &mut Memory,
        mask: &[f32],
    ) {
        let input = self.text_norm.rows(state);
        self.text.remember(&input, positions, text);
        add(state, &self.text.apply(&input, positions, text, Some(mask)));
        add(state, &self.audio.apply(&self.audio_norm.rows(state), &Positions::NONE, audio, None));

        let mut hidden = self.up.apply(&self.mlp_norm.rows(state));
        let gated = hidden.chunks_mut(2 * HIDDEN).map(|row| {
            let (values, gates) = row.split_at_mut(HIDDEN);
            Silu {}.map_mut(gates);
            values.iter_mut().zip(gates).for_each(|(value, gate)| *value *= *gate);
            &*values
        });
        add(state, &self.down.apply(&Rows::new(gated, Precision::Fine)));
    }
}
