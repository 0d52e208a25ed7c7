//! Captured sound on its way to the daemon: mixed to mono, resampled, and rid of our own echo.

use tokio::sync::mpsc;

use super::echo::{Echo, FRAME};
use super::sound::mono;
use super::{Error, Health, Resampler, Speaker, to_pcm};

/// The rate of what a microphone gives.
pub(super) const RATE: u32 = 16_000;
/// Frames of 10 ms that may wait for the daemon. Past that they are lost.
const WAITING: usize = 500;

/// What comes from a microphone.
#[derive(Debug, PartialEq)]
pub enum Captured {
    /// The next samples, at 16 kHz.
    Pcm(bytes::Bytes),
    /// Some samples were lost here.
    Gap,
}

/// The daemon's end of a microphone.
pub struct Microphone {
    captured: mpsc::Receiver<Captured>,
    pub(super) health: Health,
}

/// The device's end, which takes raw samples and never waits for the daemon.
#[derive(Clone)]
pub struct Socket {
    sender: mpsc::Sender<Captured>,
    speaker: Option<Speaker>,
    half_duplex: bool,
}

/// One unbroken stream from a device.
pub struct Capture {
    sender: mpsc::Sender<Captured>,
    channels: usize,
    resampler: Resampler,
    /// Less than a frame.
    rest: Vec<f32>,
    echo: Option<(Echo, Speaker, Resampler)>,
    has_gap: bool,
}

impl Microphone {
    /// A microphone, and the socket to plug a source of samples into. What `speaker` plays is
    /// cancelled from it, or with `half_duplex`, mutes it.
    pub fn new(speaker: Option<Speaker>, half_duplex: bool) -> (Self, Socket) {
        let (sender, captured) = mpsc::channel(WAITING);
        (Self { captured, health: Health::default() }, Socket { sender, speaker, half_duplex })
    }

    /// Waits for what comes next. It is safe to cancel.
    pub async fn next(&mut self) -> Captured {
        match self.captured.recv().await {
            Some(captured) => captured,
            None => std::future::pending().await,
        }
    }

    /// Whether the device is there.
    pub fn health(&self) -> Health {
        self.health.clone()
    }
}

impl Socket {
    /// Starts a stream. Whatever was said before it is lost.
    pub fn plug(&self, rate: u32, channels: usize) -> Result<Capture, Error> {
        let played = Resampler::new(Speaker::RATE, RATE)?;
        Ok(Capture {
            sender: self.sender.clone(),
            channels,
            resampler: Resampler::new(rate, RATE)?,
            rest: Vec::new(),
            echo: self
                .speaker
                .clone()
                .map(|speaker| (Echo::new(self.half_duplex), speaker, played)),
            has_gap: true,
        })
    }
}

impl Capture {
    /// Takes interleaved samples, a whole number for each channel.
    pub fn push(&mut self, interleaved: &[f32]) {
        self.rest.extend(self.resampler.push(&mono(interleaved, self.channels)));
        if let Some((echo, speaker, resampler)) = &mut self.echo {
            echo.played(&resampler.push(&speaker.take_played()));
        }
        let frames = self.rest.as_chunks_mut::<FRAME>().0;
        for frame in frames.iter_mut() {
            self.has_gap |= self.echo.as_mut().is_some_and(|(echo, ..)| echo.clean(frame));
            self.has_gap = self.has_gap && self.sender.try_send(Captured::Gap).is_err();
            self.has_gap =
                self.has_gap || self.sender.try_send(Captured::Pcm(to_pcm(frame))).is_err();
        }
        let used = frames.len() * FRAME;
        self.rest.drain(..used);
    }

    /// Says that the device dropped samples.
    pub fn lose(&mut self) {
        self.has_gap = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_that_the_daemon_had_no_room_for_leave_a_gap() {
        let (mut microphone, socket) = Microphone::new(None, false);
        let mut capture = socket.plug(RATE, 2).unwrap();
        capture.push(&vec![0.5; 2 * FRAME * (WAITING + 9)]);
        let mut take =
            || std::iter::from_fn(|| microphone.captured.try_recv().ok()).collect::<Vec<_>>();
        assert_eq!(take().len(), WAITING);
        capture.push(&[0.25; 2 * FRAME]);
        assert_eq!(take(), [Captured::Gap, Captured::Pcm(to_pcm(&[0.25; FRAME]))]);
    }
}
