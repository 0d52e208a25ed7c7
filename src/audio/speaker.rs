//! Play-out: a queue that a rodio mixer drains.
//!
//! rodio's own player can block for ever once its device is gone, so the queue is ours, and the
//! device only ever pulls from it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use rodio::mixer::Mixer;
use rodio::{ChannelCount, SampleRate, Source};

use super::{Health, Resampler, from_pcm};

/// The mixer takes this many samples at a time: 10 ms.
const BLOCK: usize = Speaker::RATE as usize / 100;

/// A loudspeaker. No method waits for the device.
#[derive(Clone, Default)]
pub struct Speaker {
    shared: Arc<Shared>,
    pub(super) health: Health,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    flushes: AtomicU64,
    /// What the mixer has taken, once an echo canceller has begun to ask for it.
    played: Mutex<Option<Vec<f32>>>,
}

#[derive(Default)]
struct Queue {
    samples: VecDeque<f32>,
    /// For a stream at another rate than ours, and that rate.
    resampler: Option<(u32, Resampler)>,
}

impl Speaker {
    /// The rate at which sound reaches the mixer.
    pub const RATE: u32 = 22_050;

    /// A speaker that plays into `mixer`.
    pub fn on_mixer(mixer: &Mixer) -> Self {
        let speaker = Self::default();
        mixer.add(speaker.playout(|| ()));
        speaker
    }

    /// Queues PCM behind what is already playing. While the device is gone it is dropped, since an
    /// answer that came minutes late would mislead.
    pub fn play(&self, pcm: Bytes, rate: u32) {
        if !self.health.is_good() {
            return;
        }
        let samples = from_pcm(&pcm);
        let queue = &mut *self.queue();
        if queue.resampler.as_ref().is_none_or(|(from, _)| *from != rate) {
            queue.resampler = Resampler::new(rate, Self::RATE).ok().map(|new| (rate, new));
        }
        if let Some((_, resampler)) = &mut queue.resampler {
            queue.samples.extend(resampler.push(&samples));
        }
    }

    /// Drops everything that has not reached the mixer.
    pub fn flush(&self) {
        let mut queue = self.queue();
        *queue = Queue::default();
        self.shared.flushes.fetch_add(1, Ordering::Relaxed);
    }

    /// How much is still to be played.
    pub fn queued(&self) -> Duration {
        Duration::from_secs_f64(self.queue().samples.len() as f64 / f64::from(Self::RATE))
    }

    /// Whether the device is there.
    pub fn health(&self) -> Health {
        self.health.clone()
    }

    /// What the mixer has taken since the last call, silence included.
    pub(super) fn take_played(&self) -> Vec<f32> {
        lock(&self.shared.played).replace(Vec::new()).unwrap_or_default()
    }

    /// The queue as an endless source, which calls `on_block` each time that it is drawn from.
    pub(super) fn playout<F: FnMut()>(&self, on_block: F) -> Playout<F> {
        Playout { speaker: self.clone(), block: VecDeque::new(), flushes: 0, on_block }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.shared.queue)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with a lock of the speaker held")
}

pub(super) struct Playout<F> {
    speaker: Speaker,
    block: VecDeque<f32>,
    /// The count of flushes when `block` was taken.
    flushes: u64,
    on_block: F,
}

impl<F: FnMut()> Iterator for Playout<F> {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let flushes = &self.speaker.shared.flushes;
        if self.block.is_empty() || self.flushes != flushes.load(Ordering::Relaxed) {
            (self.on_block)();
            let mut queue = self.speaker.queue();
            self.flushes = flushes.load(Ordering::Relaxed);
            self.block.clear();
            let length = BLOCK.min(queue.samples.len());
            self.block.extend(queue.samples.drain(..length));
            if length == 0 {
                self.block.resize(BLOCK / 10, 0.0);
            }
            let mut played = lock(&self.speaker.shared.played);
            // With a second of it untaken, the microphone has gone.
            played.take_if(|played| played.len() > Speaker::RATE as usize);
            played.iter_mut().for_each(|played| played.extend(&self.block));
        }
        self.block.pop_front()
    }
}

impl<F: FnMut()> Source for Playout<F> {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        ChannelCount::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(Speaker::RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

#[cfg(test)]
mod tests {
    use rodio::mixer::{MixerSource, mixer};

    use super::*;
    use crate::audio::to_pcm;

    fn speaker() -> (Speaker, MixerSource) {
        let (mixer, output) = mixer(ChannelCount::MIN, SampleRate::new(Speaker::RATE).unwrap());
        (Speaker::on_mixer(&mixer), output)
    }

    #[test]
    fn clips_reach_the_mixer_in_order_with_no_gap() {
        let (speaker, output) = speaker();
        speaker.play(to_pcm(&[0.5; 300]), Speaker::RATE);
        speaker.play(to_pcm(&[0.25; 300]), Speaker::RATE);
        let heard: Vec<f32> = output.take(900).collect();
        assert_eq!(heard, [[0.5; 300], [0.25; 300], [0.0; 300]].concat());
    }

    #[test]
    fn a_flush_cuts_at_the_next_sample() {
        let (speaker, mut output) = speaker();
        speaker.play(to_pcm(&[0.5; 9_000]), Speaker::RATE);
        assert_eq!(output.nth(10), Some(0.5));
        speaker.flush();
        speaker.play(to_pcm(&[0.25; 2]), Speaker::RATE);
        assert_eq!(output.take(3).collect::<Vec<_>>(), [0.25, 0.25, 0.0]);
    }

    #[test]
    fn another_rate_keeps_its_duration() {
        let (speaker, _output) = speaker();
        speaker.play(to_pcm(&[0.5; 24_000]), 24_000);
        assert!((990..=1000).contains(&speaker.queued().as_millis()));
    }
}
