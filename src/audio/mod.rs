//! Sound in and out: files, sample rates, the speaker and the microphone.
//!
//! Inside the daemon sound is mono, as `f32` samples from -1 to 1. On the wire and in clips it is
//! PCM: mono, 16-bit, little-endian.

#[cfg(feature = "devices")]
mod device;
mod echo;
mod microphone;
#[cfg(not(feature = "devices"))]
mod no_device;
mod resample;
mod sound;
mod speaker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(feature = "devices")]
pub use device::{microphones, speakers};
pub use microphone::{Capture, Captured, Microphone, Socket};
pub use resample::Resampler;
pub use sound::{Sound, from_pcm, to_pcm, wav};
pub use speaker::Speaker;

/// Why sound could not be read or played.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is unreadable, or is not sound.
    #[error("cannot read it as WAV, FLAC, MP3 or Ogg: {0}")]
    Decode(String),
    /// A file holds more than [`Sound::MAX_SECONDS`].
    #[error("it is longer than {} seconds", Sound::MAX_SECONDS)]
    TooLong,
    /// A sample rate outside [`Resampler::RATES`].
    #[error("a sample rate of {0} Hz is not between 8000 and 192000")]
    Rate(u32),
    /// A microphone or a speaker could not be opened.
    #[error("{0}")]
    Device(String),
}

/// Whether a device is working at this moment.
#[derive(Debug, Clone, Default)]
pub struct Health {
    failing: Arc<AtomicBool>,
}

impl Health {
    /// False from when the device vanishes until it has been reopened.
    pub fn is_good(&self) -> bool {
        !self.failing.load(Ordering::Relaxed)
    }
}
