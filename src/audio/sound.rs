//! A whole piece of sound, and the formats that it comes and goes in.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use bytes::Bytes;
use rodio::{Decoder, Source};

use super::{Error, Resampler};

const FULL_SCALE: f32 = 32_768.0;

/// Mono samples and their rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Sound {
    /// From -1 to 1.
    pub samples: Vec<f32>,
    /// Samples a second.
    pub rate: u32,
}

impl Sound {
    /// The longest sound that is decoded.
    pub const MAX_SECONDS: usize = 300;

    /// Reads a WAV, FLAC, MP3 or Ogg file, mixing its channels.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(undecodable)?;
        Self::collect(Decoder::try_from(file).map_err(undecodable)?)
    }

    /// Decodes the bytes of such a file.
    pub fn decode(file: Bytes) -> Result<Self, Error> {
        Self::collect(Decoder::new(Cursor::new(file)).map_err(undecodable)?)
    }

    fn collect(source: impl Source) -> Result<Self, Error> {
        let (rate, channels) = (source.sample_rate().get(), source.channels().get().into());
        if !Resampler::RATES.contains(&rate) {
            return Err(Error::Rate(rate));
        }
        let limit = Self::MAX_SECONDS * rate as usize * channels;
        let interleaved: Vec<f32> = source.take(limit + 1).collect();
        if interleaved.len() > limit {
            return Err(Error::TooLong);
        }
        Ok(Self { samples: mono(&interleaved, channels), rate })
    }

    /// The same sound at another rate.
    pub fn at_rate(&self, rate: u32) -> Result<Self, Error> {
        let mut resampler = Resampler::new(self.rate, rate)?;
        let mut samples = resampler.push(&self.samples);
        samples.extend(resampler.finish());
        samples.truncate(
            (self.samples.len() as u64 * u64::from(rate) / u64::from(self.rate)) as usize,
        );
        Ok(Self { samples, rate })
    }
}

fn undecodable(cause: impl ToString) -> Error {
    Error::Decode(cause.to_string())
}

/// The mean of the channels. A float file can hold anything, so it is also brought into range.
pub(super) fn mono(interleaved: &[f32], channels: usize) -> Vec<f32> {
    let means =
        interleaved.chunks_exact(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32);
    means.map(|mean| if mean.is_nan() { 0.0 } else { mean.clamp(-1.0, 1.0) }).collect()
}

/// Samples as PCM.
pub fn to_pcm(samples: &[f32]) -> Bytes {
    samples.iter().flat_map(|sample| ((sample * FULL_SCALE).round() as i16).to_le_bytes()).collect()
}

/// PCM as samples. A last odd byte is ignored.
pub fn from_pcm(pcm: &[u8]) -> Vec<f32> {
    integers(pcm).map(|sample| f32::from(sample) / FULL_SCALE).collect()
}

fn integers(pcm: &[u8]) -> impl Iterator<Item = i16> {
    pcm.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes))
}

/// PCM as the bytes of a WAV file.
pub fn wav(pcm: &[u8], rate: u32) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let written = hound::WavWriter::new(&mut file, spec).and_then(|mut writer| {
        integers(pcm).try_for_each(|sample| writer.write_sample(sample))?;
        writer.finalize()
    });
    written.expect("memory can be written to");
    file.into_inner()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wav_file_gives_back_its_samples() {
        let samples = vec![0.0, 0.5, -1.0, 0.25];
        let file = wav(&to_pcm(&samples), 8_000);
        assert_eq!(Sound::decode(file.into()).unwrap(), Sound { samples, rate: 8_000 });
    }

    #[test]
    fn compressed_stereo_files_are_read() {
        // A quarter of a second of a tone at half of full scale, in the left channel only.
        let flac = include_bytes!("tones/tone.flac");
        for file in [&flac[..], include_bytes!("tones/tone.mp3"), include_bytes!("tones/tone.ogg")]
        {
            let sound = Sound::decode(Bytes::from_static(file)).unwrap();
            let peak = sound.samples[2_000..4_000].iter().copied().fold(0.0, f32::max);
            assert!(sound.rate == 22_050 && (0.22..0.28).contains(&peak), "{peak}");
        }
    }

    #[test]
    fn channels_are_mixed_and_wild_samples_tamed() {
        assert_eq!(mono(&[0.5, 0.0, 9.0, 9.0, f32::NAN, 0.0], 2), [0.25, 1.0, 0.0]);
    }

    #[test]
    fn what_is_not_sound_or_too_long_is_refused() {
        assert!(matches!(Sound::decode("a menu".into()), Err(Error::Decode(_))));
        let long = wav(&vec![0; 2 * 8_000 * (Sound::MAX_SECONDS + 1)], 8_000);
        assert!(matches!(Sound::decode(long.into()), Err(Error::TooLong)));
    }
}
