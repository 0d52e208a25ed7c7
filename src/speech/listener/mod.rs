//! Finds where turns begin and end in a stream of samples.
//!
//! A [`Listener`] has no clock, thread or model: samples and recognitions go in, and events come
//! out. It asks for recognition at the first sign of a pause, so that the words are known by the
//! time that the pause means something. How long a pause ends the turn depends on those words.

mod detector;
#[cfg(test)]
mod tests;
mod utterance;

use std::collections::VecDeque;

use self::detector::{Detector, FRAME};
use self::utterance::{TAIL, Utterance};
use super::Recognizer;

const fn frames(milliseconds: usize) -> usize {
    milliseconds * Recognizer::RATE as usize / 1000 / FRAME
}

/// The pause at which recognition starts. It starts again after [`TAIL`], with every soft ending.
const FIRST_LOOK: usize = frames(48);
/// Past this length, recognising at every short pause would cost more than it saves.
const LONGEST_FOR_FIRST_LOOK: usize = frames(6_000);
const BETWEEN_PARTIALS: usize = frames(640);
const LONGEST: usize = frames(Listener::LONGEST_SECONDS * 1000);
/// Sound that may wait for the recogniser, when a client sends it faster than it was spoken.
const BACKLOG: usize = frames(60_000);

/// How finished some words are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closure {
    /// A whole question that the store answers.
    Complete,
    /// It sounds whole.
    Likely,
    /// More may well follow, as in an order.
    Open,
    /// It stops in the middle of a phrase or of a number.
    Dangling,
}

impl Closure {
    /// The pause that ends a turn. In real orders the longest pause is 110 ms at the median, and
    /// rarely over 600. Under 128 ms it can be the silence within a word such as "nuts".
    const fn pause(self) -> usize {
        frames(match self {
            Self::Complete => 128,
            Self::Likely => 400,
            Self::Open => 800,
            Self::Dangling => 1_300,
        })
    }
}

/// What a listener has to tell, or needs done.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// Someone has begun to speak.
    Started,
    /// The speaker went on after all. The last [`Event::Final`] is withdrawn, and the next holds both parts.
    Resumed,
    /// Recognise these samples, and pass the result to [`Listener::heard`]. This replaces any earlier request.
    Recognize {
        /// The utterance so far.
        samples: Vec<f32>,
        /// False if it is only for a partial transcript.
        urgent: bool,
    },
    /// The words so far.
    Partial(String),
    /// The words of a finished turn.
    Final(String),
    /// What began is not a turn.
    Void(Void),
    /// All that came before a [`Listener::end`] has been told.
    Ended,
}

/// Why an utterance is not a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Void {
    /// It had no words.
    Wordless,
    /// Some of its sound was lost, and that may have been a "not".
    Lost,
    /// It went on for more than [`Listener::LONGEST_SECONDS`].
    TooLong,
    /// It was [turned away](Listener::turn_away).
    TurnedAway,
}

enum Input {
    Frame(Box<[f32; FRAME]>),
    End,
    Gap,
}

/// One stream of speech, at [`Recognizer::RATE`].
pub struct Listener {
    detector: Detector,
    /// Less than a frame.
    rest: Vec<f32>,
    inputs: VecDeque<Input>,
    events: VecDeque<Event>,
    /// Frames since sound was last lost.
    since_gap: usize,
    turn: Turn,
}

#[derive(Default)]
struct Turn {
    sound: Utterance,
    stage: Stage,
    /// The client has said that the speech is over.
    ended: bool,
    /// The utterance's length at the last request, and whether its result is still to come.
    asked: usize,
    waiting: bool,
    /// The result of the last request.
    heard: Option<(String, Closure)>,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Stage {
    #[default]
    Quiet,
    Speaking,
    /// Answered early. The sound is kept for a while, in case the speaker goes on.
    Answered,
    /// Void, and heard out so that its rest is not taken for a turn.
    Void,
}

impl Listener {
    /// The longest utterance.
    pub const LONGEST_SECONDS: usize = 20;

    /// A listener that has heard nothing.
    pub fn new() -> Self {
        Self {
            detector: Detector::new(),
            rest: Vec::new(),
            inputs: VecDeque::new(),
            events: VecDeque::new(),
            since_gap: usize::MAX,
            turn: Turn::default(),
        }
    }

    /// The speech in a whole recording, without the silence around it. `None` if there is none.
    pub fn speech_in(samples: &[f32]) -> Option<Vec<f32>> {
        Utterance::of_recording(samples).map(|utterance| utterance.speech())
    }

    /// Takes the next samples.
    pub fn push(&mut self, samples: &[f32]) {
        self.rest.extend(samples);
        let (frames, rest) = self.rest.as_chunks();
        let (frames, rest) = (frames.to_vec(), rest.to_vec());
        self.rest = rest;
        frames.into_iter().for_each(|frame| self.queue(Input::Frame(Box::new(frame))));
    }

    /// Says that the speech is over: the button was let go, or the stream has stopped.
    pub fn end(&mut self) {
        if !self.rest.is_empty() {
            self.push(&vec![0.0; FRAME - self.rest.len()]);
        }
        self.queue(Input::End);
    }

    /// Says that samples were lost here.
    pub fn gap(&mut self) {
        self.queue(Input::Gap);
    }

    /// Takes the result of the last [`Event::Recognize`].
    pub fn heard(&mut self, text: String, closure: Closure) {
        let turn = &mut self.turn;
        if std::mem::take(&mut turn.waiting) {
            if turn.stage == Stage::Answered {
                if turn
                    .heard
                    .as_ref()
                    .is_none_or(|(answered, _)| letters(answered).eq(letters(&text)))
                {
                    return;
                }
                turn.stage = Stage::Speaking;
                self.events.push_back(Event::Resumed);
            }
            let is_new = turn.heard.as_ref().is_none_or(|(last, _)| *last != text);
            if is_new && !text.is_empty() {
                self.events.push_back(Event::Partial(text.clone()));
            }
            turn.heard = Some((text, closure));
        }
    }

    /// Says that the last [`Event::Recognize`] could not be done.
    pub fn failed(&mut self) {
        let turn = &mut self.turn;
        turn.heard = None;
        if std::mem::take(&mut turn.waiting) && turn.needs_words() && self.is_mid_speech() {
            self.void(Void::Lost);
        }
    }

    /// Voids the utterance that has begun, so that none of it is recognised.
    pub fn turn_away(&mut self) {
        if self.is_mid_speech() {
            self.void(Void::TurnedAway);
        }
    }

    /// Whether an utterance has begun, and is neither a turn nor void yet.
    pub fn is_mid_speech(&self) -> bool {
        self.turn.stage == Stage::Speaking
    }

    /// Whether an utterance is under way, or could still be resumed.
    pub fn is_busy(&self) -> bool {
        self.turn.stage != Stage::Quiet
    }

    /// The next event. Call it after every input, until it has none.
    pub fn poll(&mut self) -> Option<Event> {
        loop {
            self.decide();
            // Later sound waits for a result that it depends on, so a fast stream is heard as a live one is.
            if !self.events.is_empty() || (self.turn.waiting && self.turn.needs_words()) {
                return self.events.pop_front();
            }
            match self.inputs.pop_front()? {
                Input::Frame(samples) => self.take(&samples),
                Input::End => self.turn.ended = true,
                Input::Gap => {
                    self.since_gap = 0;
                    match self.turn.stage {
                        Stage::Speaking => self.void(Void::Lost),
                        Stage::Answered => self.turn = Turn::default(),
                        Stage::Quiet | Stage::Void => {}
                    }
                }
            }
        }
    }

    fn queue(&mut self, input: Input) {
        if self.inputs.len() < BACKLOG {
            self.inputs.push_back(input);
        } else if !matches!(self.inputs.back(), Some(Input::Gap)) {
            self.inputs.push_back(Input::Gap);
        }
    }

    fn take(&mut self, samples: &[f32; FRAME]) {
        let turn = &mut self.turn;
        let waiting = matches!(turn.stage, Stage::Quiet | Stage::Answered);
        let frame = self.detector.next(samples, waiting);
        turn.sound.push(samples, frame, !waiting);
        self.since_gap = self.since_gap.saturating_add(1);
        if frame.is_onset {
            let resumed = std::mem::replace(&mut turn.stage, Stage::Speaking) == Stage::Answered;
            self.events.push_back(if resumed { Event::Resumed } else { Event::Started });
            // Speech that is there as soon as the sound is back began in the gap.
            if self.since_gap <= TAIL {
                self.void(Void::Lost);
            }
        }
    }

    fn decide(&mut self) {
        let turn = &mut self.turn;
        let (length, pause) = (turn.sound.len(), turn.sound.pause());
        match turn.stage {
            Stage::Speaking if length - pause > LONGEST => self.void(Void::TooLong),
            Stage::Speaking => {
                if let Some(urgent) = turn.wants_recognition() {
                    self.events.push_back(turn.ask(urgent));
                } else if let Some(text) = turn.finished() {
                    if text.is_empty() {
                        self.events.push_back(Event::Void(Void::Wordless));
                        self.turn = Turn { ended: turn.ended, ..Turn::default() };
                    } else {
                        self.events.push_back(Event::Final(text.to_owned()));
                        turn.stage = Stage::Answered;
                    }
                }
            }
            Stage::Quiet => {
                self.events.extend(std::mem::take(&mut turn.ended).then_some(Event::Ended))
            }
            Stage::Answered if turn.waiting => {}
            // A consonant came after the answer, and may have made "not" into "nuts".
            Stage::Answered
                if turn.looked_after().is_none() && (turn.ended || pause >= FIRST_LOOK) =>
            {
                self.events.push_back(turn.ask(true))
            }
            _ if turn.ended || pause >= Closure::Open.pause() => {
                self.events.extend(turn.ended.then_some(Event::Ended));
                self.turn = Turn::default();
            }
            Stage::Void => turn.sound.forget(),
            Stage::Answered => {}
        }
    }

    fn void(&mut self, why: Void) {
        (self.turn.stage, self.turn.waiting) = (Stage::Void, false);
        self.events.push_back(Event::Void(why));
    }
}

impl Default for Listener {
    fn default() -> Self {
        Self::new()
    }
}

impl Turn {
    fn ask(&mut self, urgent: bool) -> Event {
        (self.asked, self.waiting) = (self.sound.len(), true);
        Event::Recognize { samples: self.sound.speech(), urgent }
    }

    /// How much of the present pause the last request held. `None` if there has been speech since.
    fn looked_after(&self) -> Option<usize> {
        self.sound.pause().checked_sub(self.sound.len() - self.asked)
    }

    fn needs_words(&self) -> bool {
        self.ended || self.sound.pause() >= TAIL
    }

    /// Whether a request is due, and if so whether it is urgent.
    fn wants_recognition(&self) -> Option<bool> {
        let (length, pause) = (self.sound.len(), self.sound.pause());
        let has_seen = |frames| self.looked_after().is_some_and(|seen| seen >= frames);
        let is_quick = self.sound.is_clear() && length < LONGEST_FOR_FIRST_LOOK;
        if self.needs_words() {
            (!has_seen(pause.min(TAIL)) || (!self.waiting && self.heard.is_none())).then_some(true)
        } else if is_quick && pause >= FIRST_LOOK {
            (!has_seen(FIRST_LOOK)).then_some(true)
        } else {
            (!self.waiting && length - self.asked >= BETWEEN_PARTIALS).then_some(false)
        }
    }

    /// The words, once the pause is long enough for them.
    fn finished(&self) -> Option<&str> {
        let (text, closure) = self.heard.as_ref().filter(|_| !self.waiting)?;
        let seen = self.looked_after()?;
        let enough =
            if *closure == Closure::Complete && self.sound.is_clear() { FIRST_LOOK } else { TAIL };
        (self.ended || (seen >= enough && self.sound.pause() >= closure.pause())).then_some(text)
    }
}

/// The recogniser changes its mind about capitals and commas freely.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
