use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::*;
use crate::speech::testing::say;

static WORDS: LazyLock<Vec<f32>> = LazyLock::new(|| say("Where are we now?"));

/// A listener whose every recognition gives one closure, and the length of the sound as its text.
struct Bench {
    listener: Listener,
    closure: Closure,
    /// Given in place of the length.
    text: Option<&'static str>,
    now: usize,
    /// Each event that is not about recognition, and its time in milliseconds.
    log: Vec<(usize, Event)>,
}

impl Bench {
    fn new(closure: Closure) -> Self {
        let mut bench =
            Self { listener: Listener::new(), closure, text: None, now: 0, log: Vec::new() };
        bench.wait(320);
        bench
    }

    fn play(&mut self, samples: &[f32]) -> usize {
        for piece in samples.chunks(160) {
            self.now += piece.len();
            self.listener.push(piece);
            self.settle();
        }
        self.now / 16
    }

    fn wait(&mut self, milliseconds: usize) -> usize {
        self.play(&vec![0.0; milliseconds * 16])
    }

    fn settle(&mut self) {
        while let Some(event) = self.listener.poll() {
            match event {
                Event::Recognize { samples, .. } => {
                    let text = self.text.map_or_else(|| samples.len().to_string(), String::from);
                    self.listener.heard(text, self.closure)
                }
                Event::Partial(_) => {}
                event => self.log.push((self.now / 16, event)),
            }
        }
    }

    fn kinds(&self) -> String {
        let kind = |(_, event): &(_, Event)| match event {
            Event::Final(_) => "Final".into(),
            event => format!("{event:?}"),
        };
        self.log.iter().map(kind).collect::<Vec<_>>().join(" ")
    }

    fn last_length(&self) -> usize {
        let Some((_, Event::Final(text))) = self.log.last() else { panic!("{:?}", self.log) };
        text.parse().unwrap()
    }
}

#[test]
fn the_wait_depends_on_the_words() {
    use Closure::*;
    for (closure, wait) in [(Complete, 128), (Likely, 400), (Open, 800), (Dangling, 1_300)] {
        let mut bench = Bench::new(closure);
        let end = bench.play(&WORDS);
        bench.wait(2_000);
        assert_eq!(bench.kinds(), "Started Final");
        assert!(bench.log[0].0 <= 320 + 150, "{:?}", bench.log);
        assert!(bench.log[1].0.abs_diff(end + wait) <= 64, "{end} {:?}", bench.log);
    }
}

#[test]
fn the_silence_before_a_last_consonant_does_not_end_the_turn() {
    for text in ["Do you sell hats?", "Is it made of silk?"] {
        let mut bench = Bench::new(Closure::Complete);
        let end = bench.play(&say(text));
        bench.wait(1_000);
        assert_eq!(bench.kinds(), "Started Final");
        assert!(bench.log[1].0 > end, "{end} {:?}", bench.log);
    }
}

#[test]
fn a_consonant_after_the_answer_withdraws_it_only_if_the_words_change() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<f32> = (0..1_200).map(|_| 0.05 * rng.f32()).collect();
    let hiss: Vec<f32> = noise.array_windows().map(|[a, b]| a - b).collect();
    for (text, kinds) in [(None, "Started Final Resumed Final"), (Some("same"), "Started Final")] {
        let mut bench = Bench { text, ..Bench::new(Closure::Complete) };
        bench.play(&WORDS);
        while bench.kinds() != "Started Final" {
            bench.wait(10);
        }
        bench.play(&hiss);
        bench.wait(1_000);
        assert_eq!(bench.kinds(), kinds);
        assert!(!bench.listener.is_busy());
    }
}

#[test]
fn speech_that_resumes_is_joined_to_what_was_answered() {
    let mut bench = Bench::new(Closure::Complete);
    for _ in 0..2 {
        bench.play(&WORDS);
        bench.wait(450);
    }
    assert_eq!(bench.kinds(), "Started Final Resumed Final");
    assert!(bench.last_length() > 2 * WORDS.len());
}

#[test]
fn a_long_pause_in_a_number_is_one_turn() {
    let mut bench = Bench::new(Closure::Dangling);
    for pause in [900, 1_400] {
        bench.play(&WORDS);
        bench.wait(pause);
    }
    assert_eq!(bench.kinds(), "Started Final");
}

#[test]
fn hum_beeps_and_fans_start_no_turn() {
    let mut seed = 1_u32;
    let mut hiss = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed as f32 / u32::MAX as f32 - 0.5
    };
    let tone = |hertz: f32, time: f32| (TAU * hertz * time).sin();
    let hum =
        |hertz: f32, time| (1..9).map(|n| tone(hertz * n as f32, time) / n as f32).sum::<f32>();
    let beat = |time: f32| f32::from(time % 0.4 < 0.2);
    let mut rumble = 0.0;
    for kind in 0..9 {
        let sound = (0..48_000).map(|at| {
            let time = at as f32 / 16_000.0;
            rumble += 0.05 * (hiss() - rumble);
            0.001 * hiss()
                + 0.1
                    * match kind {
                        0 => tone(440.0, time),
                        1 => hum(50.0, time),
                        2 => hum(60.0, time),
                        3 => tone(1_000.0, time).signum() * beat(time),
                        4 => tone(330.0, time) * beat(time),
                        5 => tone(697.0, time) + tone(1_209.0, time),
                        6 => hiss(),
                        7 => 8.0 * rumble + 0.1 * tone(120.0, time),
                        _ => 0.0,
                    }
        });
        let mut bench = Bench::new(Closure::Complete);
        bench.play(&sound.collect::<Vec<_>>());
        assert_eq!(bench.kinds(), "", "sound {kind}");
    }
}

#[test]
fn an_utterance_that_lost_frames_is_void_to_its_end() {
    for lost_at in [0, WORDS.len() / 2] {
        let mut bench = Bench::new(Closure::Complete);
        bench.play(&WORDS[..lost_at]);
        bench.listener.gap();
        bench.play(&WORDS[lost_at..]);
        bench.wait(1_000);
        assert_eq!(bench.kinds(), "Started Void(Lost)");
        bench.play(&WORDS);
        bench.wait(300);
        assert_eq!(bench.kinds(), "Started Void(Lost) Started Final");
    }
}

#[test]
fn an_utterance_that_is_turned_away_is_heard_out_and_the_next_is_a_turn() {
    let mut bench = Bench::new(Closure::Complete);
    let (first, rest) = WORDS.split_at(WORDS.len() / 2);
    bench.play(first);
    bench.listener.turn_away();
    for words in [rest, &WORDS] {
        bench.play(words);
        bench.wait(1_000);
    }
    assert_eq!(bench.kinds(), "Started Void(TurnedAway) Started Final");
}

#[test]
fn endless_speech_is_refused_once() {
    let mut bench = Bench::new(Closure::Open);
    bench.play(&WORDS.repeat(30 * 16_000 / WORDS.len()));
    bench.wait(1_000);
    assert_eq!(bench.kinds(), "Started Void(TooLong)");
}

#[test]
fn letting_go_of_the_button_ends_the_turn_at_once() {
    let mut bench = Bench::new(Closure::Dangling);
    bench.play(&WORDS);
    bench.listener.end();
    bench.settle();
    assert_eq!(bench.kinds(), "Started Final Ended");
    bench.log.pop();
    assert!(bench.last_length() >= WORDS.len() && !bench.listener.is_busy());
}

#[test]
fn a_stream_that_comes_all_at_once_gives_the_same_turns() {
    let mut bench = Bench::new(Closure::Open);
    bench.listener.push(&[&WORDS[..], &[0.0; 16_000]].concat().repeat(3));
    bench.settle();
    assert_eq!(bench.kinds(), "Started Final Started Final Started Final");
}

#[test]
fn a_recording_is_trimmed_to_its_speech() {
    let silence = [0.0; 40_000];
    let speech = Listener::speech_in(&[&silence, &WORDS[..], &silence].concat()).unwrap();
    assert!((WORDS.len()..WORDS.len() + 10_000).contains(&speech.len()));
    assert_eq!(Listener::speech_in(&silence), None);
}
