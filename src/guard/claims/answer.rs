//! A bare yes or no claims whatever the user asked.

use super::Reader;
use crate::guard::grammar::Places;
use crate::guard::{Claim, Reason};
use crate::spoken::Kind;
use crate::store::FieldIx;

impl Reader<'_> {
    /// `own` are the claims that the sentence makes in so many words.
    pub(super) fn answer_claims(&self, own: &[Claim]) -> Vec<Claim> {
        let grammar = &self.sentence.grammar;
        let (yes, no) = (grammar.ends("says_yes", 1), grammar.ends("says_no", 1));
        let restates = self.sentence.cues.iter().any(|(_, cue)| {
            self.heard
                .words
                .cues
                .iter()
                .any(|(_, asked)| asked.field == cue.field && self.is_yes_or_no(cue.field))
        });
        let is_filler = !own.is_empty() && !grammar.starts_at("firm_answer", 0);
        if !self.heard.is_polar || yes | no == 0 || restates || is_filler {
            return Vec::new();
        }
        // The longer match wins: "absolutely not", "yes it isn't".
        let answer = yes > no;
        let said = self.sentence.quote(&(0..Places::ilog2(yes | no) as usize));

        let question = Reader::new(self.guard, &self.heard.words, self.heard, &[]);
        let mut claims = question.cue_claims(Some(answer));
        if own.is_empty() && claims.is_empty() {
            claims.extend(question.value_claims(Some(answer)));
            claims.extend(question.figure_claims(!answer));
            // A question has many words that it does not ask about.
            claims.retain(|claim| !matches!(claim.reason, Reason::NoItem | Reason::Inexact));
        }
        for claim in &mut claims {
            claim.said = said.into();
        }
        claims
    }

    fn is_yes_or_no(&self, field: FieldIx) -> bool {
        matches!(self.store[field].kind, Kind::Flag | Kind::List)
    }
}
