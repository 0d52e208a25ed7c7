//! Keeps a device open. Calls into a vanished device may never return, so each opening gets a
//! thread of its own, which the watchdog abandons when its pulse stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::audio::{Error, Health};

/// Sound cards move sound many times in this long.
const PATIENCE: Duration = Duration::from_millis(500);

/// How an opened device shows that it is alive.
#[derive(Default)]
pub struct Pulse {
    beaten: AtomicBool,
    abandoned: AtomicBool,
}

impl Pulse {
    /// Says that sound has just moved.
    pub fn beat(&self) {
        self.beaten.store(true, Relaxed);
    }

    /// False once the watchdog has given this opening up.
    pub fn is_wanted(&self) -> bool {
        !self.abandoned.load(Relaxed)
    }
}

/// Runs `run`, which opens a device and works it, again whenever it returns or stalls, for the life
/// of the process. Only a failure of the first opening is an error.
pub fn keep_open<F>(device: &'static str, health: &Health, run: F) -> Result<(), Error>
where
    F: Fn(Arc<Pulse>) -> Result<(), Error> + Send + Sync + 'static,
{
    let run = Arc::new(run);
    let open = move || {
        let (run, pulse) = (run.clone(), Arc::<Pulse>::default());
        let theirs = pulse.clone();
        first_beat(thread::spawn(move || run(theirs)), pulse)
    };
    let mut pulse =
        open().map_err(|cause| Error::Device(format!("cannot open the {device}: {cause}")))?;
    let failing = health.failing.clone();
    thread::spawn(move || {
        loop {
            while pulse.beaten.swap(false, Relaxed) {
                thread::sleep(PATIENCE);
            }
            pulse.abandoned.store(true, Relaxed);
            failing.store(true, Relaxed);
            tracing::warn!("the {device} has stopped working");
            pulse = loop {
                thread::sleep(PATIENCE);
                if let Ok(pulse) = open() {
                    break pulse;
                }
            };
            failing.store(false, Relaxed);
            tracing::info!("the {device} is back");
        }
    });
    Ok(())
}

fn first_beat(
    opening: JoinHandle<Result<(), Error>>,
    pulse: Arc<Pulse>,
) -> Result<Arc<Pulse>, Error> {
    const TRIES: u32 = 1_000;
    for _ in 0..TRIES {
        if pulse.beaten.load(Relaxed) {
            return Ok(pulse);
        }
        if opening.is_finished() {
            opening.join().unwrap_or(Ok(()))?;
            break;
        }
        thread::sleep(Duration::from_millis(10));
    }
    pulse.abandoned.store(true, Relaxed);
    Err(Error::Device("it moves no sound".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn eventually(check: impl Fn() -> bool) {
        assert!((0..2_000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            check()
        }));
    }

    #[test]
    fn a_device_that_vanishes_is_unhealthy_until_it_is_reopened() {
        let (health, plugged) = (Health::default(), Arc::new(AtomicBool::new(true)));
        let present = plugged.clone();
        let run = move |pulse: Arc<Pulse>| {
            if !present.load(Relaxed) {
                return Err(Error::Device("gone".into()));
            }
            while present.load(Relaxed) {
                pulse.beat();
                thread::sleep(Duration::from_millis(5));
            }
            // As a driver does that never returns.
            loop {
                thread::park();
            }
        };
        keep_open("microphone", &health, run).unwrap();
        assert!(health.is_good());
        plugged.store(false, Relaxed);
        eventually(|| !health.is_good());
        plugged.store(true, Relaxed);
        eventually(|| health.is_good());
    }

    #[test]
    fn a_device_that_never_opened_is_an_error() {
        let error = keep_open("speaker", &Health::default(), |_| Err(Error::Device("busy".into())));
        assert_eq!(error.unwrap_err().to_string(), "cannot open the speaker: busy");
    }
}
