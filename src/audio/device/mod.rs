//! Sound cards: listing them, choosing one by name, and keeping it open.

mod input;
mod output;
mod watchdog;

use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, Device};

use super::Error;

/// The names of the devices that can record.
pub fn microphones() -> Result<Vec<String>, Error> {
    let inputs = rodio::microphone::available_inputs().map_err(failed)?;
    Ok(inputs.iter().map(ToString::to_string).collect())
}

/// The names of the devices that can play.
pub fn speakers() -> Result<Vec<String>, Error> {
    Ok(outputs()?.map(|device| name(&device)).collect())
}

fn outputs() -> Result<impl Iterator<Item = Device>, Error> {
    cpal::default_host().output_devices().map_err(failed)
}

fn name(device: &Device) -> String {
    device.description().map_or_else(|_| "unknown".into(), |about| about.name().into())
}

/// The device with this name, or else the first whose name contains it. Letter case is ignored.
fn choose<T>(
    wanted: &str,
    devices: impl Iterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Result<T, Error> {
    let mut devices: Vec<T> = devices.collect();
    let names: Vec<String> = devices.iter().map(name).collect();
    let part = wanted.to_lowercase();
    let exact = names.iter().position(|name| name.to_lowercase() == part);
    match exact.or_else(|| names.iter().position(|name| name.to_lowercase().contains(&part))) {
        Some(position) => Ok(devices.swap_remove(position)),
        None => Err(Error::Device(format!("no device is named {wanted:?}; there are {names:?}"))),
    }
}

fn failed(cause: impl Into<anyhow::Error>) -> Error {
    Error::Device(format!("{:#}", cause.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_outranks_a_part() {
        let choose = |wanted| {
            choose(wanted, ["USB Audio 2", "USB Audio"].into_iter(), |name| name.to_string())
        };
        assert_eq!(choose("usb audio").unwrap(), "USB Audio");
        assert_eq!(choose("o 2").unwrap(), "USB Audio 2");
        assert!(choose("hdmi").unwrap_err().to_string().contains("USB Audio 2"));
    }
}
