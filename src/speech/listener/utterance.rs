//! The sound of one utterance, and where in it the speech is.

use std::ops::Range;

use super::detector::{Detector, FRAME, Frame};

/// Frames kept before the speech, whose first consonant is too soft to detect.
const LEAD: usize = 14;
/// Frames kept after it, likewise.
pub const TAIL: usize = 20;
/// Consecutive frames that count as speech going on. Fewer are a click or a breath.
const RUN: usize = 3;
/// Below this many dB over the background, a soft syllable can pass for a pause.
const CLEAR: f32 = 20.0;
/// A phrase that is not that clear, and this many dB softer than the speaker, is someone else's.
const CHATTER: f32 = 6.0;

/// Frames and their samples. Until someone speaks, only the last few are kept.
#[derive(Default)]
pub struct Utterance {
    samples: Vec<f32>,
    frames: Vec<Frame>,
    peak: Option<f32>,
    /// How many frames there were when speech was last heard.
    spoke: usize,
    /// The same, without the consonants that may have followed.
    voiced: usize,
}

impl Utterance {
    /// All the speech in a recording, pauses included, or `None` if it has none.
    pub fn of_recording(samples: &[f32]) -> Option<Self> {
        let (mut detector, mut utterance) = (Detector::new(), Self::default());
        for samples in samples.as_chunks().0 {
            let frame = detector.next(samples, !utterance.has_begun());
            utterance.push(samples, frame, true);
        }
        utterance.samples.extend(samples.as_chunks::<FRAME>().1);
        // Only now is the speaker's level known, against which chatter is told from speech.
        utterance.spoke = utterance.phrases().pop()?.end;
        Some(utterance)
    }

    /// With `follow` false, only a new onset or a word's last consonant counts as speech.
    pub fn push(&mut self, samples: &[f32; FRAME], frame: Frame, follow: bool) {
        if !self.has_begun() && self.frames.len() >= 2 * LEAD {
            self.frames.remove(0);
            self.samples.drain(..FRAME);
        }
        self.samples.extend(samples);
        self.frames.push(frame);
        if frame.is_onset {
            self.peak.get_or_insert(frame.level);
        }
        let Some(peak) = &mut self.peak else { return };
        if frame.is_speech(*peak) {
            *peak = peak.max(frame.level);
        }
        let run =
            self.frames.iter().rev().take(RUN).take_while(|frame| frame.is_speech(*peak)).count();
        // Right after speech, any frame of it will do.
        let goes_on = run == RUN || (run > 0 && self.frames.len() - self.spoke <= RUN);
        let is_sound = frame.is_sound(*peak);
        if frame.is_onset || (follow && goes_on) {
            (self.spoke, self.voiced) = (self.frames.len(), self.frames.len());
        } else if is_sound && self.is_clear() && self.frames.len() - self.voiced <= TAIL {
            // The last sound of "milk" or "nuts" comes after a silence, and is not like a voice.
            self.spoke = self.frames.len();
        }
    }

    pub fn has_begun(&self) -> bool {
        self.peak.is_some()
    }

    /// Its length in frames.
    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Frames since the last speech.
    pub fn pause(&self) -> usize {
        self.frames.len() - self.spoke
    }

    /// Whether the voice stands well clear of the background.
    pub fn is_clear(&self) -> bool {
        self.peak.zip(self.frames.last()).is_some_and(|(peak, last)| peak - last.floor >= CLEAR)
    }

    /// The speech, with little silence around it: the recogniser can lose it in more.
    pub fn speech(&self) -> Vec<f32> {
        let start = self.phrases().first().map_or(0, |first| first.start);
        let start = start.min(self.spoke).saturating_sub(LEAD);
        self.samples[start * FRAME..self.samples.len().min((self.spoke + TAIL) * FRAME)].to_vec()
    }

    /// Lets go of the sound, and keeps only enough to tell when the speaker stops.
    pub fn forget(&mut self) {
        let count = self.spoke.saturating_sub(RUN);
        self.frames.drain(..count);
        self.samples.drain(..count * FRAME);
        self.spoke -= count;
        self.voiced = self.voiced.saturating_sub(count);
    }

    /// The stretches of speech between pauses, without those that are only chatter.
    fn phrases(&self) -> Vec<Range<usize>> {
        let mut phrases: Vec<Range<usize>> = Vec::new();
        let Some(peak) = self.peak else { return phrases };
        for (at, run) in self.frames.windows(RUN).enumerate() {
            match phrases.last_mut() {
                _ if !run.iter().all(|frame| frame.is_speech(peak)) => {}
                Some(last) if at <= last.end + TAIL => last.end = at + RUN,
                _ => phrases.push(at..at + RUN),
            }
        }
        let is_speaker =
            |frame: &Frame| frame.level > peak - CHATTER || frame.level - frame.floor >= CLEAR;
        phrases.retain(|phrase| self.frames[phrase.clone()].iter().any(is_speaker));
        phrases
    }
}
