//! The parts of a transformer, on `rten`'s kernels. A state is rows of numbers, end to end.
//!
//! The recogniser and the embedder are written out with these, and take only their weights from
//! the ONNX files. Running the exported graphs costs several times the time and the memory.

mod attention;
mod linear;
mod weights;

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

pub use self::attention::{Heads, Memory};
pub use self::linear::{Linear, Matrix, Precision, Rows};
pub use self::weights::{Weights, read_pieces};

/// Brings `values` to a mean of 0 and a variance of 1, and then scales and shifts each.
pub fn standardize(values: &mut [f32], scales: Option<&[f32]>, shifts: Option<&[f32]>) {
    let count = values.len() as f32;
    let mean = Sum::new(values).dispatch() / count;
    let variance = SumSquareSub::new(values, mean).dispatch() / count;
    let options = NormalizeOptions {
        pre_scale_bias: mean,
        scale: (variance + 1e-5).sqrt().recip(),
        element_scale: scales,
        element_bias: shifts,
        bias: 0.0,
    };
    Normalize::new_mut(values, options).dispatch();
}

pub fn add(state: &mut [f32], change: &[f32]) {
    state.iter_mut().zip(change).for_each(|(value, change)| *value += change);
}

/// Layer normalisation.
pub struct Norm {
    scales: Vec<f32>,
    shifts: Option<Vec<f32>>,
}

impl Norm {
    pub fn load(weights: &mut Weights, name: &str) -> anyhow::Result<Self> {
        Ok(Self { scales: weights.floats(&format!("{name}.weight"))?, shifts: weights.bias(name) })
    }

    pub fn apply(&self, state: &mut [f32]) {
        for row in state.chunks_mut(self.scales.len()) {
            standardize(row, Some(&self.scales), self.shifts.as_deref());
        }
    }

    /// A normalised copy, ready for a linear layer.
    pub fn rows(&self, state: &[f32]) -> Rows {
        let mut state = state.to_vec();
        self.apply(&mut state);
        Rows::new(state.chunks(self.scales.len()), Precision::Coarse)
    }
}
