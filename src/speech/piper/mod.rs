//! Speech synthesis with a Piper voice.

mod phonemes;

use std::collections::HashMap;
use std::path::Path;

use rten::{Model, ValueOrView};
use rten_tensor::prelude::*;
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

/// Where frames of about 12 ms enter the vocoder. It needs 20 MB for each second that it is given,
/// so it is run on one stretch of frames at a time.
const VOCODER_INPUT: &str = "/dec/conv_pre/Conv_output_0";
const STRETCH: usize = 80;
/// How many frames to either side bear on a sample.
const REACH: usize = 8;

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
        let published = piper_voice(voice);
        let settings = match &published {
            Some([_, settings]) => models.load(settings, read_settings)?,
            None => {
                let path = Path::new(voice).with_added_extension("json");
                read_settings(&path).map_err(|cause| Error::file(path, cause))?
            }
        };
        // It needs the most memory while it unpacks, so it goes before the model is there too.
        let phonemizer = Phonemizer::new(&settings.espeak.voice);
        let model = match &published {
            Some([model, _]) => models.load(model, |path| Model::load_file(path))?,
            None => Model::load_file(voice).map_err(|cause| Error::file(voice, cause))?,
        };
        Ok(Self { model, settings, phonemizer })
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
        let mut inputs: Vec<(_, ValueOrView)> = vec![
            (node("input_lengths")?, NdTensor::from([i32::try_from(ids.len())?]).into()),
            (node("input")?, NdTensor::from_data([1, ids.len()], ids).into()),
            (node("scales")?, NdTensor::from([variation, length, variation / 2.0]).into()),
        ];
        if let Ok(node) = node("sid") {
            inputs.push((node, NdTensor::from([i32::from(speaker)]).into()));
        }
        let run = |inputs, output| anyhow::Ok(self.model.run_n(inputs, [output], run_options())?);
        let output = node("output")?;
        // Voices that were exported without names for their parts can only be run whole.
        let Ok(middle) = node(VOCODER_INPUT) else {
            let [samples] = run(inputs, output)?;
            return Ok(Tensor::<f32>::try_from(samples)?.into_data());
        };
        let [frames] = run(inputs.clone(), middle)?;
        let frames = NdTensor::<f32, 3>::try_from(frames)?;
        let (count, mut samples) = (frames.size(2), Vec::new());
        let stretch = count.div_ceil(count.div_ceil(STRETCH));
        for start in (0..count).step_by(stretch) {
            let end = count.min(start + stretch);
            let padded = start.saturating_sub(REACH)..count.min(end + REACH);
            let mut inputs = inputs.clone();
            inputs.push((middle, frames.slice((.., .., padded.clone())).to_tensor().into()));
            let [sound] = run(inputs, output)?;
            let sound = Tensor::<f32>::try_from(sound)?.into_data();
            let hop = sound.len() / padded.len();
            samples.extend(&sound[(start - padded.start) * hop..(end - padded.start) * hop]);
        }
        Ok(samples)
    }
}

fn read_settings(path: &Path) -> anyhow::Result<Settings> {
    let settings: Settings = serde_json::from_slice(&std::fs::read(path)?)?;
    anyhow::ensure!(settings.espeak.voice.starts_with("en"), "only English voices are supported");
    Ok(settings)
}
