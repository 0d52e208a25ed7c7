//! The guard on live text.

use std::ops::{Deref, Range};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::claims::Reader;
use super::heard::Heard;
use super::sentence::Sentence;
use super::splitter::{Cut, Splitter};
use super::{Guard, Judgement, Reason, Verdict, clean};
use crate::store::Subject;

/// Judges one response as its pieces arrive.
///
/// Each sentence gets one judgement: at its end, or as soon as a wrong figure in it is complete.
/// However the text is cut into pieces, the judgements are the same.
#[derive(Debug)]
pub struct Stream<G = Arc<Guard>> {
    guard: G,
    splitter: Splitter,
    /// `None` if reading the user's words failed.
    heard: Option<Heard>,
    /// What the response named last, for its pronouns.
    recent: Vec<Subject>,
    /// The gravest verdict so far.
    gravest: Verdict,
}

impl<G: Deref<Target = Guard>> Stream<G> {
    /// Starts a response to `heard`, the user's words, with these items in focus.
    pub fn new(guard: G, heard: &str, focus: &[Subject]) -> Self {
        let heard = contained(|| Heard::new(&guard, heard, focus));
        Self {
            guard,
            splitter: Splitter::default(),
            heard,
            recent: Vec::new(),
            gravest: Verdict::Clean,
        }
    }

    /// Takes the next piece, which is joined to the last exactly as it is.
    pub fn push(&mut self, piece: &str) -> Vec<Judgement> {
        piece.chars().filter_map(|next| self.step(|splitter| splitter.push(next))).collect()
    }

    /// Judges what is left when the text has ended.
    pub fn finish(&mut self) -> Vec<Judgement> {
        self.step(Splitter::finish).into_iter().collect()
    }

    fn step(&mut self, split: impl FnOnce(&mut Splitter) -> Option<Cut>) -> Option<Judgement> {
        let judged = contained(|| match split(&mut self.splitter)? {
            Cut::Sentence(text, span) => self.whole(text, span),
            Cut::Figure(text, span) => self.early(text, span),
            Cut::TooLong(span) => Some(Judgement::refused(Reason::TooLong, span)),
        });
        let mut judgement =
            judged.unwrap_or(Some(Judgement::refused(Reason::GuardFailed, 0..0)))?;
        self.gravest = self.gravest.max(judgement.verdict);
        judgement.cleared.take_if(|_| self.gravest.cancels());
        Some(judgement)
    }

    fn whole(&mut self, text: String, span: Range<usize>) -> Option<Judgement> {
        let Some(heard) = &self.heard else {
            return Some(Judgement::refused(Reason::GuardFailed, span));
        };
        let Some(mut sentence) = Sentence::new(&self.guard, text) else {
            return Some(Judgement::refused(Reason::TooLong, span));
        };
        if sentence.tokens.is_empty() {
            return None;
        }
        let opening = self.gravest == Verdict::Clean;
        let is_clean = clean::is_clean(&self.guard, &mut sentence, heard, opening);
        let reader = Reader::new(&self.guard, &sentence, heard, &self.recent);
        let judgement = if is_clean {
            Judgement::clean(&sentence.text, span)
        } else {
            Judgement::of_claims(reader.claims(), span)
        };
        if let Some(named) = reader.last_named() {
            self.recent = named;
        }
        Some(judgement)
    }

    fn early(&mut self, text: String, span: Range<usize>) -> Option<Judgement> {
        let sentence = Sentence::new(&self.guard, text)?;
        let reader = Reader::new(&self.guard, &sentence, self.heard.as_ref()?, &self.recent);
        let claims = reader.certain_mismatch()?;
        self.splitter.drop_sentence();
        Some(Judgement::of_claims(claims, span))
    }
}

/// A bug in the guard must stop one response, not pass it or take the daemon down.
fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
