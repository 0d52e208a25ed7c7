//! Samples to one row for each 24 ms.

use std::path::Path;

use anyhow::Result;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Gelu, Tanh};

use super::LAYERS;
use super::attention::{Attention, Positions, WIDTH};
use crate::speech::nn::{Linear, Memory, Norm, Precision, Rows, Weights, add, standardize};

/// The fewest samples that give a row.
pub const SHORTEST: usize = 895;

pub struct Encoder {
    convolutions: [Linear; 3],
    channel_scales: Vec<f32>,
    channel_shifts: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
}

struct Layer {
    attention_norm: Norm,
    attention: Attention,
    mlp_norm: Norm,
    up: Linear,
    down: Linear,
}

impl Encoder {
    pub fn load(path: &Path) -> Result<Self> {
        let weights = &mut Weights::read(path)?;
        Ok(Self {
            convolutions: [
                weights.convolution("conv1")?,
                weights.convolution("conv2")?,
                weights.convolution("conv3")?,
            ],
            channel_scales: weights.floats("onnx::Mul_1942")?,
            channel_shifts: weights.floats("onnx::Add_1943")?,
            layers: (0..LAYERS).map(|layer| Layer::load(weights, layer)).collect::<Result<_>>()?,
            norm: Norm::load(weights, "layer_norm")?,
        })
    }

    pub fn encode(&self, samples: &[f32]) -> Rows {
        let mut state = self.convolve(samples);
        let positions = Positions::new(0..state.len() / WIDTH);
        for layer in &self.layers {
            layer.apply(&mut state, &positions);
        }
        self.norm.rows(&state)
    }

    fn convolve(&self, samples: &[f32]) -> Vec<f32> {
        let windows = |frames: &[f32], width: usize, size: usize, stride: usize| {
            Rows::new(frames.windows(size * width).step_by(stride * width), Precision::Fine)
        };
        let [first, second, third] = &self.convolutions;
        let mut frames = first.apply(&windows(samples, 1, 127, 64));
        Tanh {}.map_mut(&mut frames);
        standardize(&mut frames, None, None);
        for frame in frames.chunks_mut(WIDTH) {
            frame.iter_mut().zip(&self.channel_scales).for_each(|(value, scale)| *value *= scale);
            add(frame, &self.channel_shifts);
        }
        frames = second.apply(&windows(&frames, WIDTH, 7, 3));
        Gelu {}.map_mut(&mut frames);
        frames = third.apply(&windows(&frames, 2 * WIDTH, 3, 2));
        Gelu {}.map_mut(&mut frames);
        frames
    }
}

impl Layer {
    fn load(weights: &mut Weights, layer: usize) -> Result<Self> {
        let name = |part| format!("layers.{layer}.{part}");
        Ok(Self {
            attention_norm: Norm::load(weights, &name("input_layernorm"))?,
            attention: Attention::load(weights, &name("self_attn"))?,
            mlp_norm: Norm::load(weights, &name("post_attention_layernorm"))?,
            up: weights.linear(&name("mlp.fc1"))?,
            down: weights.linear(&name("mlp.fc2"))?,
        })
    }

    fn apply(&self, state: &mut [f32], positions: &Positions) {
        let input = self.attention_norm.rows(state);
        let mut memory = Memory::default();
        self.attention.remember(&input, positions, &mut memory);
        add(state, &self.attention.apply(&input, positions, &memory, None));

        let mut hidden = self.up.apply(&self.mlp_norm.rows(state));
        Gelu {}.map_mut(&mut hidden);
        add(state, &self.down.apply(&Rows::new(hidden.chunks(4 * WIDTH), Precision::Fine)));
    }
}
