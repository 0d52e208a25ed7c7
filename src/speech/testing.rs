//! Real speech for tests.

use std::sync::LazyLock;

use super::{Delivery, Models, Piper, Recognizer};
use crate::audio::Sound;

static VOICE: LazyLock<Piper> =
    LazyLock::new(|| Piper::load(&Models::new(None), Piper::DEFAULT_VOICE).unwrap());

/// A text in the default voice at the recogniser's rate, with no silence around it.
pub fn say(text: &str) -> Vec<f32> {
    let samples = VOICE.speak(text, Delivery { length: 1.0, variation: 0.0, speaker: 0 }).unwrap();
    let samples = Sound { samples, rate: VOICE.rate() }.at_rate(Recognizer::RATE).unwrap().samples;
    let is_sound = |sample: &f32| sample.abs() > 0.01;
    samples[samples.iter().position(is_sound).unwrap()..samples.iter().rposition(is_sound).unwrap()]
        .to_vec()
}
