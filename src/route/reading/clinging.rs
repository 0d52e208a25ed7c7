//! Finds the words that cling to a name and make it another product's: "pumpkin latte".

use super::{Reading, Thing, Word};
use crate::route::english::{Gap, Role};
use crate::route::index::CueKind;
use crate::spoken::Kind;

impl Reading<'_> {
    /// Whether a word beside a name would make it another product's.
    fn qualifies(&self, word: &Word) -> bool {
        let is_quality = word.cue.is_none_or(|cue| match cue.field {
            Some(field) => cue.kind == CueKind::Entry || self.store[field].kind == Kind::Flag,
            None => true,
        });
        (word.role.is_none() || word.is(Role::Serving)) && is_quality
    }

    /// Where the phrase starts, with the unexplained words before it.
    pub(super) fn clinging_before(&self, thing: &Thing) -> usize {
        let mut start = thing.span.start;
        while self.words[start].gap == Gap::None
            && self.before(start).is_some_and(|word| self.qualifies(word))
        {
            start -= 1;
        }
        // In "not basil, lavender", a recogniser drops the comma.
        let refused = self.store.names().find(&self.words[start..thing.span.start]);
        if self.follows_not(start)
            && refused.iter().any(|name| name.words.len() == thing.span.start - start)
        {
            return thing.span.start;
        }
        // "A box of cookies", but not "the ingredients of the cookie".
        let is_package = |&measure: &usize| {
            let is_one = self
                .before(measure)
                .is_some_and(|word| word.is(Role::Indefinite) || word.is_number);
            self.words[measure].is_content() && (is_one || !self.follows_article(start))
        };
        self.measure_before(start).filter(is_package).unwrap_or(start)
    }

    /// Where the phrase ends, with the unexplained nouns after it.
    pub(super) fn clinging_after(&self, thing: &Thing) -> usize {
        let end = thing.span.end;
        let is_noun = |word: &&Word| {
            let is_noun = !word.key.ends_with("ed") && !word.key.ends_with("ly");
            let is_entry = word.cue.is_none_or(|cue| cue.kind == CueKind::Entry);
            word.gap == Gap::None && is_noun && is_entry && self.qualifies(word)
        };
        let nouns = &self.words[end..end + self.words[end..].iter().take_while(is_noun).count()];
        let Some(first) = nouns
            .first()
            .filter(|_| self.thing_at(end).is_none() || !self.follows_not(thing.span.start))
        else {
            return end;
        };
        let next = self.words.get(end + nouns.len()).filter(|next| next.gap != Gap::Stop);
        let question_goes_on = next
            .is_some_and(|next| next.cue.is_some() || ["have", "contain"].contains(&&*next.key));
        let is_free_of = nouns.last().is_some_and(|last| last.key == "free") && first.cue.is_some();
        let may_be_said_of_it = first.is_content()
            && !first.is_number
            && self.index.catalog.kinds_of(&first.key).is_empty();
        let is_predicate =
            may_be_said_of_it && !question_goes_on && self.awaits_predicate(thing.span.start);
        if is_free_of || is_predicate { end } else { end + nouns.len() }
    }

    fn follows_not(&self, at: usize) -> bool {
        self.before(at).is_some_and(|word| word.key == "not")
    }

    /// "Is the soup" and "what does the soup" need more, and "how much is the soup" does not.
    fn awaits_predicate(&self, start: usize) -> bool {
        let lead = &self.words[..start];
        let Some(verb) =
            lead.iter().rposition(|word| !word.is_article() && !word.is(Role::Pronoun))
        else {
            return false;
        };
        // After "is the soup, sorry,", the question is still open.
        if lead[verb].is(Role::Correction) {
            let abandoned = lead[..verb].iter().rposition(Word::is_article);
            return abandoned.is_some_and(|article| self.awaits_predicate(article + 1));
        }
        let is_asked_of =
            self.before(verb).is_some_and(|word| word.cue.is_some() || word.is(Role::Question));
        lead[verb].is(Role::Auxiliary)
            && !(is_asked_of && ["is", "are"].contains(&&*lead[verb].key))
    }
}
