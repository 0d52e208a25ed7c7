//! Cuts streamed text into sentences. It sees one character at a time, so the cuts cannot depend
//! on how the text arrived.

use std::ops::Range;

use crate::spoken::{Settling, rows};

/// The longest sentence that is judged, in bytes. It bounds the memory and time of one stream.
const MOST_BYTES: usize = 1000;

/// What the next character showed about the text before it.
pub(super) enum Cut {
    /// A whole sentence, and its place in the stream.
    Sentence(String, Range<usize>),
    /// The sentence so far, which holds a figure that has just become complete.
    Figure(String, Range<usize>),
    /// A sentence passed the limit. The rest of it will be dropped.
    TooLong(Range<usize>),
}

#[derive(Debug, Default)]
pub(super) struct Splitter {
    sentence: String,
    /// Where `sentence` starts in the stream.
    start: usize,
    settling: Settling,
    /// Whether the sentence has its verdict already.
    dropping: bool,
}

impl Splitter {
    pub fn push(&mut self, next: char) -> Option<Cut> {
        let cut = if ends_before(&self.sentence, next) {
            self.finish()
        } else if self.sentence.len() > MOST_BYTES {
            let (_, span) = self.so_far();
            self.start += std::mem::take(&mut self.sentence).len();
            (!std::mem::replace(&mut self.dropping, true)).then_some(Cut::TooLong(span))
        } else if !self.dropping && self.settling.settles(&self.sentence, next) {
            let (text, span) = self.so_far();
            Some(Cut::Figure(text, span))
        } else {
            None
        };
        if self.sentence.is_empty() && next.is_whitespace() {
            self.start += next.len_utf8();
        } else {
            self.sentence.push(next);
        }
        cut
    }

    /// Ends the current sentence.
    pub fn finish(&mut self) -> Option<Cut> {
        let (text, span) = self.so_far();
        let ended = std::mem::replace(
            self,
            Self { start: self.start + self.sentence.len(), ..Self::default() },
        );
        (!ended.dropping && !text.is_empty()).then_some(Cut::Sentence(text, span))
    }

    /// Drops the rest of the current sentence.
    pub fn drop_sentence(&mut self) {
        self.dropping = true;
    }

    fn so_far(&self) -> (String, Range<usize>) {
        let text = self.sentence.trim_end();
        (text.into(), self.start..self.start + text.len())
    }
}

fn ends_before(sentence: &str, next: char) -> bool {
    if next == '\n' || sentence.ends_with(['。', '！', '？']) {
        return true;
    }
    let spaced = sentence.ends_with(char::is_whitespace);
    if spaced == next.is_whitespace() {
        return false;
    }
    let text = sentence.trim_end().trim_end_matches(['"', '”', '\'', '’', ')']);
    let Some(text) = text.strip_suffix('.') else {
        return text.ends_with(['!', '?', '…']);
    };
    let word = text.rsplit(|c: char| !c.is_alphabetic() && c != '.').next().unwrap_or_default();
    let word = word.to_lowercase();
    let initial = word.len() == 1 && text.ends_with(char::is_uppercase);
    let listed = |list| rows(list).flat_map(str::split_whitespace).any(|short| short == word);
    if word.len() > 6 {
        true
    } else if initial || listed(include_str!("data/titles.txt")) {
        false
    } else if word.trim_end_matches('.').contains('.')
        || listed(include_str!("data/abbreviations.txt"))
    {
        // "At 9 a.m. daily" goes on, and "at 9 a.m. Then" does not.
        spaced && next.is_uppercase()
    } else {
        true
    }
}
