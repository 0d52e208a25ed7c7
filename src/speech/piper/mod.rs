//! Speech synthesis with a Piper voice.

mod phonemes;

use std::collections::HashMap;
use std::path::Path;

use rten::Model;
use rten_tensor::{NdTensor, Tensor};
use serde::Deserialize;

use self::phonemes::Phonemizer;
use super::models::catalog::{self, piper_voice};
use super::workers::run_options;
use super::{Error, Models, Result};

const PAD: i32 = 0;
const START: i32 = 1;
const END: i32 = 2;

/// The silence after a sentence that is not the last, in seconds.
const BETWEEN_SENTENCES: f32 = 0.15;

/// A Piper voice, ready to speak.
pub struct Piper {
    model: Model,
    settings: Settings,
    phonemizer: Phonemizer,
}

/// The parts of a voice's `.onnx.json` that matter here.
#[derive(Deserialize)]
struct Settings {
    audio: Audio,
    espeak: Espeak,
    phoneme_id_map: HashMap<String, Vec<i32>>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

/// How a text is delivered.
#[derive(Debug, Clone, Copy)]
pub struct Delivery {
    /// Above 1 is slower.
    pub length: f32,
    /// At 0 the same text always gives the same samples. Piper's own default is 0.667.
    pub variation: f32,
    /// Which speaker, in a voice that has several.
    pub speaker: u16,
}

impl Piper {
    /// The voice that is used unless another is named.
    pub const DEFAULT_VOICE: &str = catalog::DEFAULT_VOICE;

    /// Whether `voice` is the name of a published English voice, by its form.
    pub fn is_name(voice: &str) -> bool {
        piper_voice(voice).is_some()
    }

    /// Loads a published voice by its name, or any other by the path of its `.onnx` file.
    pub fn load(models: &Models, voice: &str) -> Result<Self> {
        let (model, settings) = match piper_voice(voice) {
            Some([model, settings]) => (
                models.load(&model, |path| Model::load_file(path))?,
                models.load(&settings, read_settings)?,
            ),
            None => {
                let settings = Path::new(voice).with_added_extension("json");
                (
                    Model::load_file(voice).map_err(|cause| Error::file(voice, cause))?,
                    read_settings(&settings).map_err(|cause| Error::file(settings, cause))?,
                )
            }
        };
        Ok(Self { model, phonemizer: Phonemizer::new(&settings.espeak.voice), settings })
    }

    /// The rate of its samples.
    pub fn rate(&self) -> u32 {
        self.settings.audio.sample_rate
    }

    /// Speaks a text whose figures are spelled out. It blocks for about a sixth of the result's length.
    pub fn speak(&self, text: &str, delivery: Delivery) -> Result<Vec<f32>> {
        let mut samples = Vec::new();
        for piece in self.phonemizer.pieces(text) {
            samples.extend(self.run(&piece, delivery).map_err(Error::inference)?);
            if piece.ends_with(['.', '?', '!']) {
                samples
                    .resize(samples.len() + (BETWEEN_SENTENCES * self.rate() as f32) as usize, 0.0);
            }
        }
        Ok(samples)
    }

    fn run(&self, phonemes: &str, delivery: Delivery) -> anyhow::Result<Vec<f32>> {
        let known =
            phonemes.chars().filter_map(|c| self.settings.phoneme_id_map.get(&c.to_string()));
        let mut ids = vec![START, PAD];
        ids.extend(known.flatten().flat_map(|&id| [id, PAD]));
        ids.push(END);

        let Delivery { length, variation, speaker } = delivery;
        let node = |name| self.model.node_id(name);
        let mut inputs = vec![
            (node("input_lengths")?, NdTensor::from([i32::try_from(ids.len())?]).into()),
            (node("input")?, NdTensor::from_data([1, ids.len()], ids).into()),
            (node("scales")?, NdTensor::from([variation, length, variation / 2.0]).into()),
        ];
        if let Ok(node) = node("sid") {
            inputs.push((node, NdTensor::from([i32::from(speaker)]).into()));
        }
        let [samples] = self.model.run_n(inputs, [node("output")?], run_options())?;
        Ok(Tensor::<f32>::try_from(samples)?.into_data())
    }
}

fn read_settings(path: &Path) -> anyhow::Result<Settings> {
    let settings: Settings = serde_json::from_slice(&std::fs::read(path)?)?;
    anyhow::ensure!(settings.espeak.voice.starts_with("en"), "only English voices are supported");
    Ok(settings)
}
