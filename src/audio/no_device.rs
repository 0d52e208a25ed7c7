//! What opening a device does in a build without them.

use super::{Error, Microphone, Speaker};

fn missing() -> Error {
    Error::Device("this build has no audio devices; install it with the default features".into())
}

impl Speaker {
    /// Always an error in this build.
    pub fn open(_device: Option<&str>) -> Result<Self, Error> {
        Err(missing())
    }
}

impl Microphone {
    /// Always an error in this build.
    pub fn open(
        _device: Option<&str>,
        _: Option<Speaker>,
        _half_duplex: bool,
    ) -> Result<Self, Error> {
        Err(missing())
    }
}
