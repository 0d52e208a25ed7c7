//! A place among tokens. Readers copy it to look ahead, and drop the copy to back out.

use super::{Figure, Form, Reading};
use crate::spoken::{Gap, Token};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    tokens: &'a [Token],
    start: usize,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token], at: usize) -> Self {
        Self { tokens, start: at, at }
    }

    /// The punctuation since the last token taken.
    pub fn gap(&self) -> Gap {
        match self.at - self.start {
            0 => Gap::None,
            _ => self.tokens[self.at - 1].gap,
        }
    }

    /// The next token, or "" at punctuation or the end: a figure stops at either.
    pub fn word(&self) -> &'a str {
        let next = self.tokens.get(self.at).filter(|_| self.gap() <= Gap::Space);
        next.map_or("", |token| &token.text)
    }

    /// The token after the next.
    pub fn second_word(&self) -> &'a str {
        if self.word().is_empty() { "" } else { self.advanced().word() }
    }

    /// The token before this place, if no punctuation follows it.
    pub fn previous_word(&self) -> &'a str {
        let previous = self.tokens[..self.at].last().filter(|token| token.runs_on());
        previous.map_or("", |token| &token.text)
    }

    pub fn advanced(mut self) -> Self {
        self.at += 1;
        self
    }

    /// Takes the next token if `meaning` knows it.
    pub fn take<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let found = Some(self.word()).filter(|word| !word.is_empty()).and_then(meaning)?;
        self.at += 1;
        Some(found)
    }

    /// Takes the first of `phrases` that comes next.
    pub fn eat(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| {
            let all = |c: &mut Self| {
                phrase.split(' ').try_for_each(|w| c.take(|t| (t == w).then_some(())))
            };
            self.attempt(all).is_some()
        })
    }

    /// Runs `reader`, and moves on only if it succeeds.
    pub fn attempt<T>(&mut self, reader: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = reader(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// Like [`Self::attempt`], after punctuation up to `gap`.
    pub fn attempt_across<T>(
        &mut self,
        gap: Gap,
        reader: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let mut ahead = if self.gap() <= gap { Self::new(self.tokens, self.at) } else { *self };
        let found = reader(&mut ahead)?;
        self.at = ahead.at;
        Some(found)
    }

    /// The figure made of the tokens taken so far.
    pub fn figure(self, form: Form, readings: Vec<Reading>) -> Figure {
        Figure {
            span: self.tokens[self.start].span.start..self.tokens[self.at - 1].span.end,
            tokens: self.start..self.at,
            readings,
            form,
            unit: None,
            currency: None,
        }
    }
}
