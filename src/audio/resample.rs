//! Changes the sample rate of a stream.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler as _, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use super::Error;

/// Input samples a step. Less than this is held back until more comes.
const STEP: usize = 64;

/// A band-limited resampler that takes pieces of any length.
pub struct Resampler {
    /// `None` when the rates are equal.
    filter: Option<Box<Async<f32>>>,
    waiting: Vec<f32>,
    /// How much of the filter's start-up delay is still to be dropped.
    delay: usize,
}

impl Resampler {
    /// The rates that are accepted.
    pub const RATES: RangeInclusive<u32> = 8_000..=192_000;

    /// A resampler from one rate to another.
    pub fn new(from: u32, to: u32) -> Result<Self, Error> {
        if let Some(rate) = [from, to].into_iter().find(|rate| !Self::RATES.contains(rate)) {
            return Err(Error::Rate(rate));
        }
        let filter = (from != to).then(|| {
            let sinc = SincInterpolationParameters {
                sinc_len: 128,
                f_cutoff: None,
                oversampling_factor: 64,
                interpolation: SincInterpolationType::Linear,
                window: WindowFunction::Hann2,
            };
            let ratio = f64::from(to) / f64::from(from);
            let filter = Async::new_sinc(ratio, 1.0, &sinc, STEP, 1, FixedAsync::Input);
            Box::new(filter.expect("the ratio is positive"))
        });
        let delay = filter.as_ref().map_or(0, |filter| filter.output_delay());
        Ok(Self { filter, waiting: Vec::new(), delay })
    }

    /// The next piece of the stream at the new rate, less a few milliseconds that are held back.
    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        let Some(filter) = &mut self.filter else { return samples.to_vec() };
        self.waiting.extend(samples);
        let mut output = Vec::new();
        for step in self.waiting.chunks_exact(STEP) {
            let step = InterleavedSlice::new(step, 1, STEP).expect("a step is whole");
            output.extend(filter.process(&step, None).expect("a step is whole").take_data());
        }
        self.waiting.drain(..self.waiting.len() / STEP * STEP);
        self.delay -= output.drain(..self.delay.min(output.len())).len();
        output
    }

    /// What was held back, followed by a little silence.
    pub fn finish(mut self) -> Vec<f32> {
        self.push(&[0.0; 3 * STEP])
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use crate::audio::Sound;

    fn tone(hertz: f32, rate: u32) -> Sound {
        let samples = (0..rate / 4).map(|at| (TAU * hertz * at as f32 / rate as f32).sin());
        Sound { samples: samples.collect(), rate }
    }

    fn peak(sound: &Sound) -> f32 {
        sound.samples[500..3500].iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    #[test]
    fn speech_frequencies_keep_their_pitch_and_level() {
        for rate in [8_000, 22_050, 44_100, 48_000, 96_000] {
            let resampled = tone(100.0, rate).at_rate(16_000).unwrap();
            assert!(resampled.samples.len().abs_diff(4_000) <= 1);
            let pairs = resampled.samples.iter().zip(tone(100.0, 16_000).samples);
            assert!(pairs.take(3500).skip(500).all(|(a, b)| (a - b).abs() < 0.1), "{rate}");
        }
    }

    #[test]
    fn what_the_new_rate_cannot_hold_is_removed() {
        assert!(peak(&tone(11_000.0, 48_000).at_rate(16_000).unwrap()) < 0.01);
    }
}
