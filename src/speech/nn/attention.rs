//! Scaled dot-product attention.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;
use rten_vecmath::Softmax;

use super::add;

/// How a row is divided among attention's heads.
#[derive(Clone, Copy)]
pub struct Heads {
    pub count: usize,
    pub size: usize,
}

/// The rows that attention looks at.
#[derive(Default)]
pub struct Memory {
    pub keys: Vec<f32>,
    pub values: Vec<f32>,
}

impl Heads {
    pub const fn width(self) -> usize {
        self.count * self.size
    }

    /// What each query finds among the values. `mask` is added to the scores, to hide some.
    pub fn attend(
        self,
        queries: &[f32],
        keys: &[f32],
        values: &[f32],
        mask: Option<&[f32]>,
    ) -> Vec<f32> {
        let (rows, entries) = (queries.len() / self.width(), keys.len() / self.width());
        let attend = |head| {
            let (queries, keys) = (self.columns(queries, head), self.columns(keys, head));
            let mut scores = product(queries, keys.transposed(), (self.size as f32).sqrt().recip());
            mask.inspect(|mask| add(&mut scores, mask));
            for row in scores.chunks_mut(entries) {
                Softmax::new_mut(row).dispatch();
            }
            product(
                NdTensorView::from_data([rows, entries], &scores[..]),
                self.columns(values, head),
                1.0,
            )
        };
        let heads: Vec<Vec<f32>> = (0..self.count).into_par_iter().map(attend).collect();

        let mut found = Vec::with_capacity(queries.len());
        for row in 0..rows {
            heads.iter().for_each(|head| found.extend(&head[row * self.size..][..self.size]));
        }
        found
    }

    fn columns(self, state: &[f32], head: usize) -> NdTensorView<'_, f32, 2> {
        let rows = NdTensorView::from_data([state.len() / self.width(), self.width()], state);
        rows.slice((.., head * self.size..(head + 1) * self.size))
    }
}

fn product(a: NdTensorView<f32, 2>, b: NdTensorView<f32, 2>, alpha: f32) -> Vec<f32> {
    let mut output = vec![0.0; a.size(0) * b.size(1)];
    let options = GemmOptions { alpha, ..Default::default() };
    GemmExecutor::<f32>::new()
        .gemm(&mut output, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options)
        .expect("the shapes fit");
    output
}
