//! Matrix products in 8-bit integers, where nearly all of a model's time goes.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView};
use rten_vecmath::MinMax;

/// Inputs get seven bits, because with eight the sums overflow on processors without VNNI. One
/// level is spare, since the zero point is rounded too.
const STEPS: f32 = 126.0;

type Gemm = GemmExecutor<u8, i8, i32>;

/// Quantised weights: each stands for `value * scale + offset`.
pub struct Matrix<const N: usize = 2> {
    pub values: NdTensor<i8, N>,
    pub scale: f32,
    pub offset: f32,
}

/// How exactly inputs are quantised.
#[derive(Debug, Clone, Copy)]
pub enum Precision {
    /// Seven bits.
    Coarse = 1,
    /// Fourteen bits for twice the work: what the first seven miss is quantised as a second row.
    Fine = 2,
}

/// Rows of input, each quantised by its own range, so that no row's result depends on another's.
pub struct Rows {
    precision: Precision,
    values: Vec<u8>,
    zeros: Vec<u8>,
    steps: Vec<f32>,
    /// The sum of each row as it was quantised.
    sums: Vec<f32>,
}

impl Rows {
    pub fn new<'a>(rows: impl Iterator<Item = &'a [f32]>, precision: Precision) -> Self {
        let mut all =
            Self { precision, values: vec![], zeros: vec![], steps: vec![], sums: vec![] };
        for row in rows {
            let (zero, step) = all.push(row);
            if let Precision::Fine = precision {
                let coarse = &all.values[all.values.len() - row.len()..];
                let missed = row
                    .iter()
                    .zip(coarse)
                    .map(|(exact, &coarse)| exact - (f32::from(coarse) - zero) * step);
                all.push(&missed.collect::<Vec<_>>());
            }
        }
        all
    }

    fn push(&mut self, row: &[f32]) -> (f32, f32) {
        let (lowest, highest) = MinMax::new(row).dispatch();
        let (lowest, highest) = (lowest.min(0.0), highest.max(0.0));
        let step = ((highest - lowest) / STEPS).max(1e-20);
        let (zero, scale) = ((-lowest / step).ceil(), step.recip());
        let start = self.values.len();
        self.values.extend(row.iter().map(|value| low_byte(value * scale + zero)));
        let sum: u32 = self.values[start..].iter().map(|&value| u32::from(value)).sum();
        self.sums.push((sum as f32 - zero * row.len() as f32) * step);
        self.zeros.push(zero as u8);
        self.steps.push(step);
        (zero, step)
    }
}

/// The low byte of the nearest integer. Adding 1.5 × 2²³ rounds it into a float's last bits, which
/// compiles to vector instructions where `round` and `as` do not.
fn low_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

/// A layer whose weights are laid out once for the processor's kernel.
pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// One for each output.
    scales: Vec<f32>,
    offset: f32,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each input and a column for each output.
    pub fn new(
        weights: NdTensorView<i8, 2>,
        scale: f32,
        offset: f32,
        bias: Option<Vec<f32>>,
    ) -> Self {
        let outputs = weights.size(1);
        let bias = bias.unwrap_or_else(|| vec![0.0; outputs]);
        Self { weights: Gemm::new().prepack_b(weights), scales: vec![scale; outputs], offset, bias }
    }

    /// Quantises such a matrix of floats, each column by its own range.
    pub fn from_floats(weights: &[f32], bias: Vec<f32>) -> Self {
        let outputs = bias.len();
        let mut scales = vec![f32::MIN_POSITIVE; outputs];
        for row in weights.chunks(outputs) {
            scales
                .iter_mut()
                .zip(row)
                .for_each(|(scale, weight)| *scale = scale.max(weight.abs() / 127.0));
        }
        let mut values = Vec::with_capacity(weights.len());
        for row in weights.chunks(outputs) {
            values.extend(
                row.iter()
                    .zip(&scales)
                    .map(|(weight, scale)| low_byte(weight / scale).cast_signed()),
            );
        }
        let values = NdTensor::from_data([weights.len() / outputs, outputs], values);
        Self { scales, ..Self::new(values.view(), 1.0, 0.0, Some(bias)) }
    }

    /// One row of outputs for each row of input.
    pub fn apply(&self, input: &Rows) -> Vec<f32> {
        let (count, width) = (input.steps.len(), self.bias.len());
        let rows = NdTensorView::from_data([count, input.values.len() / count], &input.values[..]);
        let a_quant = Some(QuantParams { zero_point: &input.zeros });
        let (rows, weights) = (GemmInputA::Unpacked(rows), GemmInputB::Packed(&self.weights));
        let mut products = vec![0; count * width];
        Gemm::new()
            .gemm(&mut products, rows, weights, GemmOptions { a_quant, ..Default::default() })
            .expect("the layers of a pinned model fit each other");

        let parts = input.precision as usize;
        let mut output = self.bias.repeat(count / parts);
        for (row, products) in products.chunks(width).enumerate() {
            let (step, shift) = (input.steps[row], input.sums[row] * self.offset);
            let sums = output[row / parts * width..].iter_mut().zip(products).zip(&self.scales);
            sums.for_each(|((sum, &product), scale)| *sum += product as f32 * step * scale + shift);
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_is_close_to_the_exact_one_even_at_the_ends_of_the_range() {
        let wave = |at: usize| (at as f32 * 0.7).sin();
        let weights: Vec<f32> = (0..64).flat_map(|input| [wave(input), 1.0, -1.0]).collect();
        let layer = Linear::from_floats(&weights, vec![0.5; 3]);
        for input in [(5..69).map(wave).collect(), vec![1.0; 64], vec![-1.0; 64], vec![0.0; 64]] {
            for precision in [Precision::Coarse, Precision::Fine] {
                let output = layer.apply(&Rows::new(input.chunks(64), precision));
                for (column, found) in output.into_iter().enumerate() {
                    let exact: f32 =
                        input.iter().zip(weights.chunks(3)).map(|(x, row)| x * row[column]).sum();
                    assert!((found - exact - 0.5).abs() < 0.1, "{found} for {exact}");
                }
            }
        }
    }
}
