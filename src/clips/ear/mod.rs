//! Checks a clip by ear: recognises it, and compares what was heard with what was meant.

mod compare;

use foldhash::{HashMap, HashSet};

use self::compare::{Part, Weight, agrees, parts};
use super::{Clip, Error};
use crate::audio::{Sound, from_pcm};
use crate::speech::{Recognizer, Vocabulary};
use crate::spoken::{Value, singular, words};
use crate::store::Store;

/// The recogniser is at its best on no more than this many samples: ten seconds.
const LONGEST_PIECE: usize = 10 * Recognizer::RATE as usize;
/// A clip is cut in the quietest stretch of this length: a tenth of a second.
const CUT: usize = Recognizer::RATE as usize / 10;

/// The recogniser errs too, so a clip that fails is heard once more, a little slower. A wrong clip
/// is very unlikely to be misheard into just the right words.
const PLAYBACK_RATES: [u32; 2] = [Clip::RATE, Clip::RATE / 100 * 92];

/// Knows which words are values, in one store.
#[derive(Default)]
pub struct Ear {
    values: HashSet<String>,
    /// The author's respellings, by the usual spelling in which the recogniser knows the word.
    respellings: HashMap<String, String>,
}

impl Ear {
    pub fn new(store: &Store) -> Self {
        let mut values: HashSet<&str> = HashSet::default();
        for fact in store.facts() {
            match store.value(fact.subject, fact.field) {
                Some(Value::List(entries)) => values.extend(entries.iter().map(|entry| &**entry)),
                Some(Value::Choice(choice)) => values.extend([&**choice]),
                _ => {}
            }
        }
        values.extend(
            store
                .options()
                .iter()
                .flat_map(|option| &option.values)
                .map(|value| value.name.as_str()),
        );
        values.extend(
            store.items().iter().flat_map(|item| &item.variants).map(|variant| &*variant.name),
        );
        // A respelled value is heard in its usual spelling, so both count.
        let words = values
            .into_iter()
            .flat_map(|value| [words(value), words(&store.speak(value))])
            .flatten();
        let is_telling = |word: &String| word.len() > 2 && word != "and" && word != "the";
        Self {
            values: words.filter(is_telling).map(|word| singular(&word).into_owned()).collect(),
            respellings: store.pronounce().clone(),
        }
    }

    /// It blocks, so it runs on a worker.
    pub fn check(&self, recognizer: &Recognizer, clip: &Clip, spoken: &str) -> Result<(), Error> {
        let meant = parts(spoken, &self.values);
        let vocabulary = self.expected(spoken, &meant);
        let mut heard = String::new();
        for rate in PLAYBACK_RATES {
            let sound = Sound { samples: from_pcm(&clip.0), rate }.at_rate(Recognizer::RATE)?;
            let hear = |piece| recognizer.transcribe(piece, &vocabulary, None).text;
            heard = pieces(&sound.samples).into_iter().map(hear).collect::<Vec<_>>().join(" ");
            if agrees(&meant, &parts(&heard, &self.values)) {
                return Ok(());
            }
        }
        Err(Error::Misheard(heard))
    }

    fn expected(&self, spoken: &str, meant: &[Part]) -> Vocabulary {
        let respelled = self.respellings.iter().filter(|(_, new)| spoken.contains(*new));
        let usual: Vec<_> = respelled.flat_map(|(usual, _)| parts(usual, &self.values)).collect();
        let mut vocabulary = Vocabulary::default();
        // Expecting a figure or a negation would help the recogniser to hear one that is not there.
        for part in meant.iter().chain(&usual).filter(|part| part.weight <= Weight::Value) {
            vocabulary.add(&part.words, 1.0);
        }
        // Left to itself, it takes "step free" for the far commoner "step three".
        for [first, free] in meant.array_windows().filter(|[_, second]| second.words == ["free"]) {
            vocabulary.add(&[&first.words[..], &free.words].concat(), 1.0);
        }
        vocabulary
    }
}

/// Cuts a long sound at its pauses.
fn pieces(samples: &[f32]) -> Vec<&[f32]> {
    if samples.len() <= LONGEST_PIECE {
        return vec![samples];
    }
    let energy =
        |&at: &usize| samples[at..at + CUT].iter().map(|sample| sample * sample).sum::<f32>();
    let middle = (samples.len() / 4..samples.len() * 3 / 4).step_by(CUT / 4);
    let quietest =
        middle.min_by(|a, b| energy(a).total_cmp(&energy(b))).expect("the sound is long");
    let (first, second) = samples.split_at(quietest + CUT / 2);
    [pieces(first), pieces(second)].concat()
}
