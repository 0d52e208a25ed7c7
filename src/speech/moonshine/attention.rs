//! Moonshine's attention, which knows a row's position by turning its numbers.

use anyhow::Result;

use crate::speech::nn::{Heads, Linear, Memory, Precision, Rows, Weights};

const HEADS: Heads = Heads { count: 8, size: 52 };
/// The numbers in a row of state.
pub const WIDTH: usize = HEADS.width();
/// How many pairs of a head's numbers are turned.
const PAIRS: usize = 16;

/// The rotary embedding of each row's position, as sines and cosines.
pub struct Positions(Vec<[(f32, f32); PAIRS]>);

impl Positions {
    /// For rows that are not turned.
    pub const NONE: Self = Self(Vec::new());

    pub fn new(positions: impl Iterator<Item = usize>) -> Self {
        let speeds: [f32; PAIRS] =
            std::array::from_fn(|pair| 10_000_f32.powf(-(pair as f32) / PAIRS as f32));
        Self(
            positions
                .map(|position| speeds.map(|speed| (speed * position as f32).sin_cos()))
                .collect(),
        )
    }

    fn turn(&self, mut state: Vec<f32>) -> Vec<f32> {
        for (row, angles) in state.chunks_mut(WIDTH).zip(&self.0) {
            for head in row.chunks_mut(HEADS.size) {
                for ([x, y], (sin, cos)) in head.as_chunks_mut().0.iter_mut().zip(angles) {
                    (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                }
            }
        }
        state
    }
}

pub struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
}

impl Attention {
    pub fn load(weights: &mut Weights, name: &str) -> Result<Self> {
        let mut part = |part| weights.linear(&format!("{name}.{part}"));
        Ok(Self {
            query: part("q_proj")?,
            key: part("k_proj")?,
            value: part("v_proj")?,
            output: part("dense")?,
        })
    }

    /// Adds rows to a memory.
    pub fn remember(&self, input: &Rows, positions: &Positions, memory: &mut Memory) {
        memory.keys.extend(positions.turn(self.key.apply(input)));
        memory.values.extend(self.value.apply(input));
    }

    /// What each row finds in the memory.
    pub fn apply(
        &self,
        input: &Rows,
        positions: &Positions,
        memory: &Memory,
        mask: Option<&[f32]>,
    ) -> Vec<f32> {
        let queries = positions.turn(self.query.apply(input));
        let found = HEADS.attend(&queries, &memory.keys, &memory.values, mask);
        self.output.apply(&Rows::new(found.chunks(WIDTH), Precision::Coarse))
    }
}
