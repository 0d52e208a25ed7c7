//! A finished piece of speech.

use bytes::Bytes;

use super::Error;
use crate::audio::{Sound, Speaker, to_pcm};

/// The loudness of speech in every clip, as a root mean square: -20 dBFS.
const LEVEL: f32 = 0.1;
const HIGHEST_PEAK: f32 = 0.95;
/// A window this far below the loudest one is silence: -40 dB.
const SILENCE: f32 = 0.01;
/// Loudness is measured 10 ms at a time.
const WINDOW: usize = Clip::RATE as usize / 100;
/// Windows kept before and after the speech, for soft consonants.
const MARGIN: usize = 2;
/// Windows of silence at the end, so that the next clip follows after a natural pause.
const PAUSE: usize = 15;

/// Speech at [`Clip::RATE`], trimmed and levelled. Cloning it copies no samples.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clip(pub(super) Bytes);

impl Clip {
    /// The rate of every clip, whatever its voice.
    pub const RATE: u32 = Speaker::RATE;

    /// Trims and levels a sound, so that clips from any source join well.
    pub(super) fn master(sound: &Sound) -> Result<Self, Error> {
        let samples = sound.at_rate(Self::RATE)?.samples;
        let levels: Vec<f32> = samples.chunks(WINDOW).map(root_mean_square).collect();
        let floor = (peak(&levels) * SILENCE).max(1e-4);
        let first = levels.iter().position(|&level| level > floor).ok_or(Error::Silent)?;
        let last = levels.iter().rposition(|&level| level > floor).unwrap_or(first);
        let end = samples.len().min((last + 1 + MARGIN) * WINDOW);
        let speech = &samples[first.saturating_sub(MARGIN) * WINDOW..end];

        let voiced: Vec<f32> = levels.into_iter().filter(|&level| level > floor).collect();
        let gain = (LEVEL / root_mean_square(&voiced)).min(HIGHEST_PEAK / peak(speech));
        let fade = |at: usize| (at.min(speech.len() - 1 - at) as f32 / WINDOW as f32).min(1.0);
        let mut mastered: Vec<f32> =
            speech.iter().enumerate().map(|(at, sample)| sample * gain * fade(at)).collect();
        mastered.resize(mastered.len() + PAUSE * WINDOW, 0.0);
        Ok(Self(to_pcm(&mastered)))
    }

    /// Its samples, mono, 16-bit and little-endian.
    pub fn pcm(&self) -> Bytes {
        self.0.clone()
    }

    /// How many samples it has.
    pub fn samples(&self) -> usize {
        self.0.len() / 2
    }
}

fn root_mean_square(values: &[f32]) -> f32 {
    (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt()
}

fn peak(values: &[f32]) -> f32 {
    values.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::from_pcm;

    fn master(silence: usize, level: f32) -> Result<Clip, Error> {
        let tone = (0..8_000).map(|at| level * (at as f32 / 5.0).sin()).collect();
        let samples = [vec![0.0; silence], tone, vec![0.0; silence]].concat();
        Clip::master(&Sound { samples, rate: 16_000 })
    }

    #[test]
    fn clips_come_out_alike_however_they_were_recorded() {
        let (soft, loud) = (master(30_000, 0.02).unwrap(), master(2_000, 0.9).unwrap());
        assert!(soft.samples().abs_diff(loud.samples()) <= 2 * WINDOW);
        assert!((peak(&from_pcm(&soft.0)) - peak(&from_pcm(&loud.0))).abs() < 0.01);
        assert!(matches!(master(100, 0.0), Err(Error::Silent)));
    }
}
