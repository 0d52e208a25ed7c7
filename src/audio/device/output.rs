//! A [`Speaker`] on a sound card.

use std::sync::Arc;
use std::time::Duration;

use rodio::DeviceSinkBuilder;

use super::watchdog::{Pulse, keep_open};
use super::{choose, failed, name, outputs};
use crate::audio::{Error, Speaker};

impl Speaker {
    /// Opens the device with this name, or the default one, and reopens it whenever it vanishes.
    pub fn open(device: Option<&str>) -> Result<Self, Error> {
        let speaker = Self::default();
        let (device, playing) = (device.map(String::from), speaker.clone());
        keep_open("speaker", &speaker.health, move |pulse| {
            play(device.as_deref(), &playing, pulse)
        })?;
        Ok(speaker)
    }
}

fn play(device: Option<&str>, speaker: &Speaker, pulse: Arc<Pulse>) -> Result<(), Error> {
    let builder = match device {
        Some(wanted) => DeviceSinkBuilder::from_device(choose(wanted, outputs()?, name)?),
        None => DeviceSinkBuilder::from_default_device(),
    };
    // A lost device stops the pulse, which is all that the watchdog needs to know.
    let builder =
        builder.map_err(failed)?.with_error_callback(|error| tracing::debug!(%error, "speaker"));
    let mut sink = builder.open_sink_or_fallback().map_err(failed)?;
    sink.log_on_drop(false);
    // What was queued when the device went is stale by now.
    speaker.flush();
    let beating = pulse.clone();
    sink.mixer().add(speaker.playout(move || beating.beat()));
    while pulse.is_wanted() {
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
