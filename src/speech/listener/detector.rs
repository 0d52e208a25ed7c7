//! Voice detection, one frame at a time.
//!
//! `earshot` scores how much a frame sounds like a voice, but is fooled by tones and by chatter in
//! the background. So a frame must also stand out from the background, and must not repeat exactly.

/// 16 ms.
pub const FRAME: usize = 256;

/// Levels are in dB of full scale, and anything below this is plain silence.
const SILENCE: f32 = -70.0;
/// Frames of voice that make an onset.
const ONSET: usize = 4;
/// One will do where a sound of this many frames swells into it, as "sh" does in "shop".
/// A clatter only fades.
const SWELL: usize = 6;
/// How many dB over the background that sound must stay.
const AUDIBLE: f32 = 12.0;
/// Frames that only say what the background is like, unless they are louder than any room.
const FIRST_FRAMES: usize = 8;
const LOUDEST_ROOM: f32 = -35.0;
/// A tone is compared with itself these many samples earlier. Every period down to 50 Hz has a
/// multiple among them, and no voice holds still for that long.
const LAGS: std::ops::Range<usize> = 320..660;
const COMPARED: usize = 320;

/// What is known of one frame.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub level: f32,
    /// The level of the background at the time.
    pub floor: f32,
    score: f32,
    /// Whether it completes the beginning of a voice.
    pub is_onset: bool,
}

impl Frame {
    /// Whether it belongs to speech whose loudest frame was at `peak`.
    pub fn is_speech(self, peak: f32) -> bool {
        self.score > 0.55 && self.is_sound(peak)
    }

    /// Whether it is loud enough to be part of that speech, whatever it sounds like.
    pub fn is_sound(self, peak: f32) -> bool {
        let margin = (0.3 * (peak - self.floor)).clamp(3.0, 6.0);
        self.level > (self.floor + margin).max(peak - 35.0)
    }
}

pub struct Detector {
    scorer: Box<earshot::Detector>,
    recent: Vec<f32>,
    frames: usize,
    floor: f32,
    /// How much the background itself sounds like a voice.
    chatter: f32,
    voiced: usize,
    /// The length and the highest level of the audible sound that is going on.
    sound: (usize, f32),
}

impl Detector {
    pub fn new() -> Self {
        Self {
            scorer: earshot::Detector::default_boxed(),
            recent: vec![0.0; LAGS.end + COMPARED],
            frames: 0,
            floor: SILENCE,
            chatter: 0.2,
            voiced: 0,
            sound: (0, SILENCE),
        }
    }

    /// Onsets are looked for only while `waiting`, which is when nobody is known to be speaking.
    pub fn next(&mut self, samples: &[f32; FRAME], waiting: bool) -> Frame {
        self.recent.drain(..FRAME);
        self.recent.extend(samples);
        let score = self.scorer.predict_f32(samples);
        // The variance, since cheap microphones add a constant.
        let mean = samples.iter().sum::<f32>() / FRAME as f32;
        let power = dot(samples, samples) / FRAME as f32 - mean * mean;
        let level = (10.0 * power.log10()).max(SILENCE);

        let stands_out = score > (self.chatter + 0.45).clamp(0.6, 0.87) && level > self.floor + 6.0;
        let is_tone = waiting && stands_out && self.repeats();
        self.voiced = match (waiting && !is_tone, stands_out) {
            (false, _) => 0,
            (true, true) => self.voiced + 1,
            (true, false) => self.voiced.saturating_sub(1),
        };
        let needed = if self.swells(level) { 1 } else { ONSET };
        self.follow_background(level, score < 0.5 || is_tone);
        if waiting && self.voiced == 0 {
            self.chatter += 0.04 * (score - self.chatter);
        }
        Frame { level, floor: self.floor, score, is_onset: self.voiced >= needed }
    }

    fn swells(&mut self, level: f32) -> bool {
        let (frames, loudest) = self.sound;
        let is_audible = level - self.floor >= AUDIBLE;
        self.sound = if is_audible { (frames + 1, loudest.max(level)) } else { (0, SILENCE) };
        self.sound.0 >= SWELL && level > loudest - 3.0
    }

    fn follow_background(&mut self, level: f32, is_background: bool) {
        self.frames += 1;
        self.floor = if self.frames <= FIRST_FRAMES {
            self.floor.max(level).min(LOUDEST_ROOM)
        } else if is_background || level < self.floor {
            self.floor + 0.08 * (level - self.floor)
        } else {
            // Creeping up absorbs a steady noise that passes for a voice.
            self.floor + 0.02
        };
    }

    fn repeats(&self) -> bool {
        let start = self.recent.len() - COMPARED;
        let now = &self.recent[start..];
        let energy = dot(now, now);
        LAGS.into_iter().any(|lag| {
            let earlier = &self.recent[start - lag..][..COMPARED];
            // The energy of their difference, against their own.
            2.0 * dot(now, earlier) > 0.985 * (energy + dot(earlier, earlier))
        })
    }
}

/// In eight running sums, which the compiler can keep in vectors.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}
