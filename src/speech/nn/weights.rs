//! Takes the weights out of an ONNX file, whose graph is read only for their names.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use rten_onnx::onnx::{GraphProto, ModelProto, TensorProto};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use serde::Deserialize;

use super::{Linear, Matrix};

/// A model's tensors. Each can be taken once, and its memory is freed as it is converted.
#[derive(Default)]
pub struct Weights {
    tensors: HashMap<String, TensorProto>,
    /// Exporters leave matrices nameless, so each is found through the node that uses it.
    matrix_of_layer: HashMap<String, String>,
}

impl Weights {
    pub fn read(path: &Path) -> Result<Self> {
        let mut weights = Self::default();
        weights
            .gather(ModelProto::parse_file(File::open(path)?)?.graph.context("it has no graph")?);
        Ok(weights)
    }

    fn gather(&mut self, graph: GraphProto) {
        let plain = |name: &str| name.trim_start_matches("model.decoder.").replace("_merged_0", "");
        for mut tensor in graph.initializer {
            self.tensors.insert(plain(&tensor.name.take().unwrap_or_default()), tensor);
        }
        for node in graph.node {
            if let (Some(name), Some(matrix)) = (&node.name, node.input.get(1))
                && let Some(layer) = name.trim_end_matches("_quant").strip_suffix("/MatMul")
            {
                let layer = layer.trim_start_matches('/').replace('/', ".");
                self.matrix_of_layer.insert(plain(&layer), plain(matrix));
            }
            node.attribute
                .into_iter()
                .filter_map(|branch| branch.g)
                .for_each(|graph| self.gather(graph));
        }
    }

    fn take(&mut self, name: &str) -> Result<TensorProto> {
        self.tensors.remove(name).with_context(|| format!("it has no tensor {name}"))
    }

    pub fn floats(&mut self, name: &str) -> Result<Vec<f32>> {
        self.converted(name, |value| value)
    }

    /// A tensor of floats, with each put through `convert`.
    pub fn converted<T>(&mut self, name: &str, convert: impl Fn(f32) -> T) -> Result<Vec<T>> {
        let tensor = self.take(name)?;
        let raw = tensor.raw_data.unwrap_or_default().into_inner();
        let raw = raw.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        Ok(raw.chain(tensor.float_data).map(convert).collect())
    }

    pub fn bias(&mut self, layer: &str) -> Option<Vec<f32>> {
        self.floats(&format!("{layer}.bias")).ok()
    }

    /// A quantised tensor, in the signed bytes that the kernels take.
    pub fn matrix<const N: usize>(&mut self, name: &str) -> Result<Matrix<N>> {
        let scale = self.floats(&format!("{name}_scale"))?.pop().context("a scale is empty")?;
        let zero_point = format!("{name}_zero_point");
        // Unsigned bytes come with an integer zero point, and signed ones with a float offset.
        let (flip, offset) =
            match self.tensors.get(&zero_point).and_then(|zero| zero.int32_data.first()) {
                Some(zero) => (0x80, (128 - zero) as f32 * scale),
                None => (0, self.floats(&zero_point)?.pop().context("an offset is empty")?),
            };
        let tensor = self.take(&format!("{name}_quantized"))?;
        let shape: Vec<usize> = tensor.dims.iter().map(|&size| size as usize).collect();
        let bytes = tensor.raw_data.unwrap_or_default().into_inner();
        let values: Vec<i8> = bytes.into_iter().map(|byte| (byte ^ flip).cast_signed()).collect();
        Ok(Matrix {
            values: NdTensor::try_from_data(shape[..].try_into()?, values)?,
            scale,
            offset,
        })
    }

    pub fn linear(&mut self, layer: &str) -> Result<Linear> {
        let matrix = self
            .matrix_of_layer
            .remove(layer)
            .with_context(|| format!("it has no layer {layer}"))?;
        let bias = self.bias(layer);
        let Some(quantised) = matrix.strip_suffix("_quantized") else {
            return Ok(Linear::from_floats(
                &self.floats(&matrix)?,
                bias.context("a layer has no bias")?,
            ));
        };
        let Matrix { values, scale, offset } = self.matrix(quantised)?;
        Ok(Linear::new(values.view(), scale, offset, bias))
    }

    /// A convolution over time, as a linear layer over a window of consecutive rows.
    pub fn convolution(&mut self, layer: &str) -> Result<Linear> {
        let Matrix { values, scale, offset } = self.matrix::<3>(&format!("{layer}.weight"))?;
        let [outputs, inputs, window] = values.shape();
        let values = values.permuted([2, 1, 0]).to_shape([window * inputs, outputs]);
        Ok(Linear::new(values.view(), scale, offset, self.bias(layer)))
    }
}

/// The pieces of words in a `tokenizer.json`, and the number of each.
pub fn read_pieces(path: &Path) -> Result<HashMap<String, u32>> {
    #[derive(Deserialize)]
    struct Tokenizer {
        model: Pieces,
    }
    #[derive(Deserialize)]
    struct Pieces {
        vocab: HashMap<String, u32>,
    }
    Ok(serde_json::from_slice::<Tokenizer>(&std::fs::read(path)?)?.model.vocab)
}
