//! The user's side of a turn: what it is about, and what kind of turn it is.

use super::Guard;
use super::claims::Binding;
use super::gates;
use super::sentence::Sentence;
use crate::store::{ItemIx, Subject};

/// Longer speech is not read, and then no reply that depends on it is clean.
const MOST_BYTES: usize = 2000;

/// More items than this are a list, not a focus.
const MOST_IN_FOCUS: usize = 16;

#[derive(Debug)]
pub(super) struct Heard {
    pub words: Sentence,
    /// What the user named, or else the focus.
    pub subjects: Vec<Subject>,
    /// Items that the user asked for in a kind that the store does not have.
    pub unknown_kinds: Vec<ItemIx>,
    /// Whether "yes" would answer it.
    pub is_polar: bool,
    /// Whether it is a question of any kind.
    pub is_question: bool,
    /// The gates of `data/clean.txt` that these words open.
    pub gates: Vec<&'static str>,
}

impl Heard {
    pub fn new(guard: &Guard, text: &str, focus: &[Subject]) -> Self {
        let words = (text.len() <= MOST_BYTES).then(|| Sentence::new(guard, text.into())).flatten();
        let was_read = words.is_some();
        let words =
            words.or_else(|| Sentence::new(guard, String::new())).expect("nothing is not too long");
        let focus = &focus[..focus.len().min(MOST_IN_FOCUS)];
        let binding = Binding::new(&guard.store, &words, focus, focus);
        let (subjects, unknown_kinds) = (binding.topic(), binding.unknown_kinds());
        let is_polar = gates::is_polar(&words);
        let is_sold_out = subjects.iter().any(|&subject| is_sold_out(guard, subject));
        let gates =
            if was_read { gates::opened_by(&words, is_polar, is_sold_out) } else { Vec::new() };
        let is_question = is_polar || words.grammar.has("open_question");
        Self { words, subjects, unknown_kinds, is_polar, is_question, gates }
    }
}

fn is_sold_out(guard: &Guard, subject: Subject) -> bool {
    let mut stock = guard.store.field_ixs().filter(|&field| guard.cues.means("stock", field));
    stock.any(|field| guard.store.is_sold_out(subject, field))
}
