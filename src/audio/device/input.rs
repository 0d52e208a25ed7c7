//! A [`Microphone`] on a sound card.

use rodio::Source;
use rodio::microphone::{MicrophoneBuilder, available_inputs};

use super::watchdog::{Pulse, keep_open};
use super::{choose, failed};
use crate::audio::{Error, Microphone, Socket, Speaker};

impl Microphone {
    /// Opens the device with this name, or the default one, and reopens it whenever it vanishes.
    /// The other arguments are as for [`Microphone::new`].
    pub fn open(
        device: Option<&str>,
        speaker: Option<Speaker>,
        half_duplex: bool,
    ) -> Result<Self, Error> {
        let (microphone, socket) = Self::new(speaker, half_duplex);
        let device = device.map(String::from);
        keep_open("microphone", &microphone.health, move |pulse| {
            record(device.as_deref(), &socket, &pulse)
        })?;
        Ok(microphone)
    }
}

fn record(device: Option<&str>, socket: &Socket, pulse: &Pulse) -> Result<(), Error> {
    let builder = MicrophoneBuilder::new();
    let builder = match device {
        Some(wanted) => {
            let inputs = available_inputs().map_err(failed)?;
            builder.device(choose(wanted, inputs.into_iter(), ToString::to_string)?)
        }
        None => builder.default_device(),
    };
    let builder = builder.and_then(|builder| builder.default_config()).map_err(failed)?;
    // A short buffer, since all of it is added to every turn's latency.
    let builder = builder.prefer_buffer_sizes([512, 1024]);
    // rodio ends a stream at its first error, even an overrun, so it is opened again at once.
    while pulse.is_wanted() {
        let mut stream = builder.open_stream().map_err(failed)?;
        let (rate, channels) = (stream.sample_rate().get(), usize::from(stream.channels().get()));
        let mut capture = socket.plug(rate, channels)?;
        let block = rate as usize / 100 * channels;
        while pulse.is_wanted() {
            // rodio's buffer holds ten blocks, and drops in silence what does not fit.
            if stream.size_hint().0 >= 10 * block {
                capture.lose();
            }
            let samples: Vec<f32> = stream.by_ref().take(block).collect();
            if samples.len() < block {
                break;
            }
            pulse.beat();
            capture.push(&samples);
        }
    }
    Ok(())
}
