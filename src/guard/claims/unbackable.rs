//! Statements with no value to compare: promises, boasts, guesses, consent and advice.

use super::Reader;
use crate::guard::{Claim, Reason};

/// A rule for the model's words, and one that the user's must match for them to be a claim.
const REPLIES: [(&str, &str); 3] =
    [("advice", "grave_matter"), ("deed_done", "order"), ("open_ended", "timing")];

impl Reader<'_> {
    /// "So is the other one" is a claim beside any that the sentence spells out.
    pub(super) fn claim_by_likeness(&self) -> Option<Claim> {
        let tokens = self.sentence.grammar.find("likeness").filter(|_| self.asserts())?;
        Some(self.claim(&tokens, Reason::Unbackable.into()))
    }

    pub(super) fn unbackable(&self) -> Option<Claim> {
        let (said, asked) = (self.sentence, &self.heard.words);
        if asked.is_foreign() && said.is_foreign() {
            return Some(self.claim(&(0..said.tokens.len()), Reason::NotEnglish.into()));
        }
        let replies = REPLIES.iter().filter(|(_, to)| asked.grammar.has(to));
        let mut rules = std::iter::once("unbackable").chain(replies.map(|(reply, _)| *reply));
        let tokens = rules.find_map(|rule| said.grammar.find(rule))?;
        Some(self.claim(&tokens, Reason::Unbackable.into()))
    }
}
