//! Mends names that the recogniser misheard, without bending one product into another.

use std::ops::Range;

use super::{Reading, Word};
use crate::route::english::{Gap, Role, Sound};
use crate::spoken;

/// A name may come apart into this many words: "cap a chino".
const MOST_PIECES: usize = 3;
/// A match this far past its allowance is worth asking about, and not worth acting on.
const DOUBT: f32 = 0.25;

/// Closer than this, two words are told apart only by their spelling.
const SAME_SOUND: f32 = 0.28;

/// A word of this many letters has no neighbour that is another product.
const LONG_WORD: usize = 8;

struct Respelling {
    span: Range<usize>,
    key: String,
    /// The distance less the allowance, so zero or less is a safe match.
    excess: f32,
}

impl Reading<'_> {
    pub(super) fn mend_names(&mut self) {
        let mut start = 0;
        while start < self.words.len() {
            self.split_joined(start);
            let spans =
                (start + 1..=self.words.len().min(start + MOST_PIECES)).map(|end| start..end);
            let best = spans
                .filter_map(|span| self.respell(span))
                .min_by(|a, b| a.excess.total_cmp(&b.excess));
            // "A cortado" misheard is better mended from its second word.
            let next_is_better = |best: &Respelling| {
                let rest = self.respell(start + 1..best.span.end);
                rest.is_some_and(|rest| rest.excess <= best.excess + 0.01)
            };
            if let Some(Respelling { span, key, excess }) =
                best.filter(|best| !next_is_better(best))
            {
                let bytes = self.words[start].bytes.start..self.words[span.end - 1].bytes.end;
                let word = Word {
                    key,
                    bytes,
                    role: None,
                    cue: None,
                    doubtful: excess > 0.0,
                    ..self.words[start].clone()
                };
                self.words.splice(span, [word]);
            }
            start += 1;
        }
    }

    /// Takes strange words for the field's word that they sound like: "prize", "wheel chair".
    pub(super) fn mend_cues(&mut self) {
        for run in runs(&self.whole()) {
            let heard = &self.words[run.clone()];
            // Before a name, it may be what makes that another product.
            let next = self.words.get(run.end);
            if !heard.iter().all(|word| self.is_strange(word))
                || next.is_some_and(|next| self.index.catalog.knows(&next.key))
            {
                continue;
            }
            let sound = Sound::of(heard.iter().map(|word| &*word.key));
            let mut alike = self.index.cue_sounds.iter();
            if let Some(&(cue, _)) =
                alike.find(|(_, other)| sound.distance(other) < SAME_SOUND / 2.0)
            {
                self.words[run].iter_mut().for_each(|word| word.cue = Some(cue));
            }
        }
    }

    /// Some of the words, with one that sounds just like a line's topic put right: "why fi".
    pub fn with_topics_mended(&self, span: &Range<usize>) -> Option<String> {
        let (run, topic) = runs(span).find_map(|run| {
            let heard = spoken::words(self.written(&run));
            let is_odd = self.words[run.clone()].iter().any(|word| self.is_strange(word))
                || heard.concat() != self.words[run.start].key && run.len() == 1;
            let sound = Sound::of(heard.iter().map(String::as_str));
            let (topic, _) = self.index.topics.iter().find(|(topic, other)| {
                is_odd && !heard.contains(topic) && sound.distance(other) < SAME_SOUND
            })?;
            Some((run, topic))
        })?;
        Some(format!(
            "{} {topic} {}",
            self.written(&(span.start..run.start)),
            self.written(&(run.end..span.end))
        ))
    }

    /// Whether nothing that the author or English supplies accounts for the word.
    fn is_strange(&self, word: &Word) -> bool {
        let is_known =
            self.index.catalog.knows(&word.key) || self.index.catalog.names_variant(&word.key);
        word.is_content() && !is_known && self.index.users(&word.key).is_empty()
    }

    /// Parts "coldbrew" into two words of one name.
    fn split_joined(&mut self, at: usize) {
        let word = &self.words[at];
        if !self.is_strange(word) {
            return;
        }
        let mut halves = (2..word.key.len().saturating_sub(1))
            .filter_map(|middle| word.key.split_at_checked(middle));
        if let Some(halves) =
            halves.find(|&(a, b)| !self.index.catalog.with_all(&[a, b]).is_empty())
        {
            let halves = [halves.0, halves.1].map(|half| Word { key: half.into(), ..word.clone() });
            self.words.splice(at..=at, halves);
        }
    }

    fn respell(&self, span: Range<usize>) -> Option<Respelling> {
        let catalog = &self.index.catalog;
        let heard = &self.words[span.clone()];
        let is_whole = heard.iter().skip(1).all(|word| word.gap == Gap::None);
        let is_loose = |word: &Word| word.role.is_none_or(Role::may_name);
        let is_common = !heard.iter().any(is_loose);
        let joined: String = heard.iter().map(|word| &*word.key).collect();
        // "Jelly fish" has an allergen in it.
        let has_cue = heard.iter().any(|word| word.cue.is_some())
            && (heard.len() == 1 || !catalog.knows(&joined));
        if !is_whole
            || is_common && (heard.len() > 1 || !self.follows_article(span.start))
            || has_cue
            || heard.iter().any(|word| word.is_number)
        {
            return None;
        }
        let is_strange = heard.iter().any(|word| self.is_strange(word));
        // "Stay dry in" is no name, whatever it sounds like.
        let is_a_noun = heard.iter().all(is_loose)
            || self
                .before(span.start)
                .is_some_and(|word| word.is_article() || catalog.names_variant(&word.key));
        let beside = [span.start.wrapping_sub(1), span.end].map(|at| self.words.get(at));
        let beside: Vec<&str> =
            beside.into_iter().flatten().filter(|w| w.role.is_none()).map(|w| &*w.key).collect();
        // What looked like a plural may be the end of the name: "orange jews".
        let written = spoken::words(self.written(&span));
        let sounds = [
            Sound::of(heard.iter().map(|word| &*word.key)),
            Sound::of(written.iter().map(String::as_str)),
        ];
        let candidates = sounds.iter().take(
            1 + usize::from(
                written.last() != heard.last().map(|word| &word.key)
                    && written.len() == heard.len(),
            ),
        );
        let candidates = candidates
            .flat_map(|sound| catalog.sounding_like(sound).iter().map(move |like| (sound, like)));

        let mut best: Option<Respelling> = None;
        for (sound, (key, other)) in candidates {
            let distance = sound.distance(other);
            if distance > 1.5 || heard.iter().any(|word| *word.key == **key) {
                continue;
            }
            let in_company = beside
                .iter()
                .any(|&next| next != &**key && !catalog.with_all(&[key, next]).is_empty());
            let excess = match heard {
                [_, _, ..] if is_strange && joined == **key => -1.0,
                // "The been burrito".
                _ if is_common && in_company && distance == 0.0 => 0.0,
                _ if is_common => continue,
                _ if is_strange && is_one_letter_off(&joined, key) => {
                    (distance - allowance(other.len(), true)).min(0.0)
                }
                _ if is_strange => {
                    distance
                        - allowance(other.len(), in_company || heard.len() > 1 && other.len() > 3)
                }
                // A word that the store uses is only bent to finish a name, or joined as it stands.
                [word] if in_company && !catalog.knows(&word.key) => distance - allowance(0, true),
                [_, _, ..] if other.len() > 4 && distance < SAME_SOUND / 2.0 => -0.01,
                _ => continue,
            };
            let is_worth_asking = is_strange && (in_company || other.len() > 3 && is_a_noun);
            let doubt = if is_worth_asking { DOUBT } else { 0.0 };
            if excess <= best.as_ref().map_or(doubt, |best| best.excess) {
                best = Some(Respelling { span: span.clone(), key: key.to_string(), excess });
            }
        }
        best
    }
}

/// Each word of a span, and each pair.
fn runs(span: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    let end = span.end;
    span.clone()
        .flat_map(|start| [start..start + 1, start..start + 2])
        .filter(move |run| run.end <= end)
}

/// The spelling of a borrowed word says little of its sound: "guacamoli".
fn is_one_letter_off(heard: &str, name: &str) -> bool {
    name.len() >= LONG_WORD
        && heard.get(..1) == name.get(..1)
        && strsim::osa_distance(heard, name) == 1
}

/// How far a word may be from a name's word. Short words have many neighbours, and another word of
/// the same name beside it is good evidence.
pub fn allowance(sounds: usize, in_company: bool) -> f32 {
    let alone: f32 = match sounds {
        ..=3 => 0.01,
        4 => 0.16,
        5 => 0.41,
        6 => 0.61,
        _ => 0.81,
    };
    if in_company { alone.max(0.31) } else { alone }
}
