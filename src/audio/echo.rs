//! Keeps the daemon's own voice out of its microphone.
//!
//! WebRTC's canceller does the work, but it needs time to learn a room, and fails in some. So what
//! it leaves of each answer is measured. Until that has been nothing for a while, the microphone is
//! muted while the speaker plays. Anything that gets through, the user's voice included, costs that
//! trust for the next answer, so an echo can never set off one answer after another.

use sonora::config::EchoCanceller as Cancel;
use sonora::{AudioProcessing, Config, StreamConfig};

use super::microphone::RATE;

/// The canceller takes 10 ms at a time, and the counts below are in such frames.
pub const FRAME: usize = RATE as usize / 100;
/// How long after the speaker's last sound its echo may still arrive.
const ECHO: usize = 45;
/// This much playing with nothing left over earns trust.
const PROOF: usize = 100;
/// By how many dB the canceller's model of the room must lower the echo.
const LEARNT: f64 = 6.0;
/// A frame is heard if its power is above -55 dBFS, and this many times the background's.
const AUDIBLE: (f32, f32) = (3e-6, 8.0);

pub struct Echo {
    canceller: AudioProcessing,
    half_duplex: bool,
    unplayed: Vec<f32>,
    since_played: usize,
    since_heard: usize,
    background: f32,
    /// Frames of playing since anything was left over.
    clean: usize,
    is_trusted: bool,
    was_muted: bool,
}

impl Echo {
    pub fn new(half_duplex: bool) -> Self {
        let stream = StreamConfig::new(RATE, 1);
        let config = Config { echo_canceller: Some(Cancel::default()), ..Config::default() };
        Self {
            canceller: AudioProcessing::builder()
                .config(config)
                .capture_config(stream)
                .render_config(stream)
                .build(),
            half_duplex,
            unplayed: Vec::new(),
            since_played: usize::MAX,
            since_heard: usize::MAX,
            background: 0.0,
            clean: 0,
            is_trusted: false,
            was_muted: false,
        }
    }

    /// Takes what has gone to the speaker since the last call.
    pub fn played(&mut self, samples: &[f32]) {
        self.unplayed.extend(samples);
        let frames = self.unplayed.as_chunks::<FRAME>().0;
        for frame in frames {
            self.canceller
                .process_render_f32(&[frame], &mut [&mut [0.0; FRAME]])
                .expect("the frame is whole");
            if power(frame) > AUDIBLE.0 {
                self.since_played = 0;
            }
        }
        self.unplayed.drain(..frames.len() * FRAME);
    }

    /// Cleans or mutes a frame from the microphone. Returns whether speech may have been lost here.
    pub fn clean(&mut self, frame: &mut [f32; FRAME]) -> bool {
        let captured = *frame;
        self.canceller.process_capture_f32(&[&captured], &mut [frame]).expect("the frame is whole");
        self.since_played = self.since_played.saturating_add(1);
        let is_heard = self.is_audible(frame);
        self.since_heard = if is_heard { 0 } else { self.since_heard.saturating_add(1) };

        let may_echo = self.since_played <= ECHO;
        if may_echo {
            // Where the canceller has not learnt the echo it mutes it, and lets some slip now and then.
            let gain = self.canceller.statistics().echo_return_loss_enhancement.unwrap_or(0.0);
            let is_mastered = gain >= LEARNT || !self.is_audible(&captured);
            let is_playing = self.since_played < ECHO / 3;
            self.clean = if is_heard || !(is_mastered || self.is_trusted) {
                0
            } else {
                self.clean + usize::from(is_playing)
            };
            self.is_trusted |= self.clean >= PROOF;
        } else {
            // Trust is lost only between answers, so that it never cuts a barge-in short.
            self.is_trusted = self.clean >= PROOF;
            let rate = if power(frame) < self.background { 0.02 } else { 0.0005 };
            self.background += rate * (power(frame) - self.background);
        }

        let is_muted = may_echo && (self.half_duplex || !self.is_trusted);
        if is_muted {
            frame.fill(0.0);
        }
        // Muting cuts off whoever is speaking, and unmuting lets them in halfway.
        std::mem::replace(&mut self.was_muted, is_muted) != is_muted
            && (is_muted || self.since_heard < 5)
    }

    fn is_audible(&self, frame: &[f32; FRAME]) -> bool {
        power(frame) > AUDIBLE.0.max(AUDIBLE.1 * self.background)
    }
}

fn power(frame: &[f32; FRAME]) -> f32 {
    frame.iter().map(|sample| sample * sample).sum::<f32>() / FRAME as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::speech::testing::say;
    use crate::speech::{Closure, Event, Listener, Models, Vocabulary};

    /// Plays four answers into a room that returns them after 120 ms, through `distort`. The user
    /// says "stop" over the last if `interrupts`. Returns what was heard.
    fn turns(distort: impl Fn(f32, usize) -> f32, interrupts: bool) -> Vec<String> {
        let answer = say(
            "The garden opens at nine, and the last tickets are sold an hour before it closes.",
        );
        let mut played = [&[0.0; 24_000], &answer[..]].concat().repeat(4);
        let user = if interrupts { say("Stop talking.") } else { Vec::new() };
        let user_starts = played.len() - answer.len() + 24_000;
        played.extend([0.0; 24_000]);

        let recognizer = Models::new(None).recognizer().unwrap();
        let (mut echo, mut listener, mut turns) = (Echo::new(false), Listener::new(), Vec::new());
        for start in (0..played.len() - FRAME).step_by(FRAME) {
            echo.played(&played[start..start + FRAME]);
            let earlier = |samples: &[f32], at: usize, by| {
                at.checked_sub(by).and_then(|at| samples.get(at).copied()).unwrap_or(0.0)
            };
            let mut frame = std::array::from_fn(|at| {
                let at = start + at;
                let room = 0.4 * earlier(&played, at, 1_920) + 0.1 * earlier(&played, at, 2_300);
                distort(room, at)
                    + earlier(&user, at, user_starts)
                    + 1e-4 * ((at * at % 997) as f32 / 500.0 - 1.0)
            });
            if echo.clean(&mut frame) {
                listener.gap();
            }
            listener.push(&frame);
            while let Some(event) = listener.poll() {
                match event {
                    Event::Started => {
                        turns.push(format!("+{} ms", (start as isize - user_starts as isize) / 16));
                        played[start + FRAME..].fill(0.0);
                    }
                    Event::Recognize { samples, .. } => listener.heard(
                        recognizer.transcribe(&samples, &Vocabulary::default(), None).text,
                        Closure::Likely,
                    ),
                    Event::Final(text) => turns.push(text.to_lowercase()),
                    _ => {}
                }
            }
        }
        turns
    }

    #[test]
    fn our_own_voice_starts_no_turn_and_a_real_stop_still_does() {
        assert_eq!(turns(|echo, _| echo, false), [""; 0]);
        let turns = turns(|echo, _| echo, true);

        assert!(matches!(&turns[..], [_, words] if words.starts_with("stop")), "{turns:?}");
    }

    #[test]
    fn an_echo_that_cannot_be_cancelled_means_half_duplex() {
        let wobbling = |echo: f32, at: usize| (6.0 * echo * (at as f32 / 900.0).sin()).tanh() / 2.0;
        assert_eq!(turns(wobbling, false), [""; 0]);
    }
}
