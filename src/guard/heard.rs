//! The user's side of a turn: what it is about, and what a pleasantry would mean in reply to it.

use super::Guard;
use super::claims::Binding;
use super::grammar::{EVERYWHERE, is_known};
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
        let is_polar = is_polar(&words);
        let gates = if was_read { gates(&words, is_polar) } else { Vec::new() };
        let is_question = is_polar || words.grammar.has("open_question");
        Self { words, subjects, unknown_kinds, is_polar, is_question, gates }
    }
}

fn is_polar(words: &Sentence) -> bool {
    let ends = |rule| words.grammar.ends(rule, EVERYWHERE);
    // Each pair of rules ends at the same place, so that the second can veto the first.
    let inverted = ends("inversion") & !ends("harmless_inversion");
    let intoned = ends("question_mark") & !ends("explained_question_mark");
    inverted | intoned != 0 || words.grammar.has("indirect_question")
}

fn gates(words: &Sentence, is_polar: bool) -> Vec<&'static str> {
    let grammar = &words.grammar;
    // What the guard cannot read might be a question.
    let is_foreign = |c: char| !c.is_ascii() && c.is_alphabetic();
    let known = words.tokens.iter().filter(|token| is_known(&token.text)).count();
    let foreign = words.tokens.iter().any(|token| token.text.contains(is_foreign))
        || words.tokens.len() > 3 && known * 4 < words.tokens.len();
    let open = !is_polar && !foreign && !grammar.has("delicate");
    let social = open && grammar.is("social_turn");
    let unasked = open && !grammar.has("instruction");
    let at_ease = unasked && !grammar.has("open_question");
    let informing = grammar.starts_at("information_request", 0) && !grammar.has("instruction");
    let gates = [
        ("open", open),
        ("unasked", unasked),
        ("social", social),
        ("untimed", !grammar.has("timing")),
        ("wanting", open && grammar.is("plain_wish")),
        ("thanked", social || at_ease && grammar.has("thanking")),
        (
            "helping",
            social || open && (words.tokens.is_empty() || informing || grammar.is("help_request")),
        ),
        ("deciding", social || at_ease && grammar.has("hesitation")),
        ("checking", grammar.is("line_check")),
    ];
    gates.into_iter().filter_map(|(gate, is_open)| is_open.then_some(gate)).collect()
}
