//! Figures held against stand-alone lines: "we close at 9 PM".

use super::{Outcome, Reader};
use crate::guard::Reason;
use crate::guard::sentence::Sentence;
use crate::guard::topics::Setting;
use crate::spoken::{Figure, Kind};

/// What a word scores that the line shares with the sentence. One of the user's scores 1.
const SAID: u32 = 3;

impl Reader<'_> {
    /// The outcome against the line that the sentence is about, if that tells more than `of_items`.
    pub(super) fn against_lines(
        &self,
        figure: &Figure,
        of_items: Option<Outcome>,
    ) -> Option<Outcome> {
        let said = self.topic_words(self.sentence).map(|word| (word, SAID));
        let asked = self.topic_words(&self.heard.words).map(|word| (word, 1));
        let topics = self.guard.topics.sharing(said.chain(asked));
        if topics.is_empty() {
            return of_items;
        }
        let setting = Setting::new(&self.sentence.tokens, &figure.tokens);
        let held = topics
            .into_iter()
            .filter_map(|(topic, score)| Some((score, topic.has(figure, &setting)?, &topic.id)));
        let Some((score, agrees, id)) = held.max() else { return of_items };
        let is_about_line = match of_items {
            Some(Outcome(Reason::Differs, _)) if self.is_about_items() => {
                agrees && score >= 2 * SAID
            }
            Some(_) => true,
            None => agrees && score >= 2 * SAID,
        };
        let reason = if agrees { Reason::Matches } else { Reason::Differs };
        if is_about_line { Some(Outcome(reason, vec![id.clone()])) } else { of_items }
    }

    /// Whether an item is named, or meant by a pronoun.
    pub(super) fn is_about_items(&self) -> bool {
        let names = |sentence: &Sentence| {
            sentence.phrases.iter().any(|phrase| phrase.is_item() || phrase.is_variant())
        };
        let refers = |sentence: &Sentence| sentence.grammar.has("item_pronoun");
        let heard = &self.heard.words;
        let asked_about_item = names(heard) || refers(heard) || heard.tokens.is_empty();
        let topics =
            self.guard.topics.sharing(self.topic_words(self.sentence).map(|word| (word, 1)));
        names(self.sentence) || asked_about_item && (refers(self.sentence) || topics.is_empty())
    }

    /// The stems of a sentence, but not its figures or words like "cost", which fit any topic.
    fn topic_words<'s>(&'s self, sentence: &'s Sentence) -> impl Iterator<Item = &'s str> {
        let taken = |at: &usize| {
            let pricing =
                sentence.cues.iter().filter(|(_, cue)| self.store[cue.field].kind == Kind::Money);
            let figures = sentence.figures.iter().map(|figure| &figure.tokens);
            pricing.map(|(tokens, _)| tokens).chain(figures).any(|tokens| tokens.contains(at))
        };
        (0..sentence.tokens.len())
            .filter(move |at| !taken(at))
            .filter_map(|at| sentence.stems.get(at..at + 1))
    }
}
