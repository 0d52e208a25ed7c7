//! What a pleasantry would mean in reply to the user's words. `data/clean.txt` describes each gate.

use super::grammar::EVERYWHERE;
use super::sentence::Sentence;

/// The gates that let a word of assent through.
pub(super) const ASSENTING: [&str; 8] =
    ["helping", "informing", "requesting", "wanting", "social", "thanked", "deciding", "checking"];

/// Whether "yes" would answer these words.
pub(super) fn is_polar(words: &Sentence) -> bool {
    let ends = |rule| words.grammar.ends(rule, EVERYWHERE);
    // Each pair of rules ends at the same place, so that the second can veto the first.
    let inverted = ends("inversion") & !ends("harmless_inversion");
    let intoned = ends("question_mark") & !ends("explained_question_mark");
    inverted | intoned != 0 || words.grammar.has("indirect_question")
}

/// The gates that these words open. `is_sold_out` is whether they are about a sold-out item.
pub(super) fn opened_by(words: &Sentence, is_polar: bool, is_sold_out: bool) -> Vec<&'static str> {
    let grammar = &words.grammar;
    // What the guard cannot read might be a question.
    let plain = !is_polar && !words.is_foreign();
    let told = plain && !grammar.has("open_question");
    let open = plain && !grammar.has("delicate");
    let unasked = open && !grammar.has("instruction");
    let social = unasked && grammar.is("social_turn");
    let checking = grammar.is("line_check");
    let silent = words.tokens.is_empty();
    let gates = [
        ("settled", checking || plain && !grammar.has("order")),
        ("told", told || social),
        ("open", open),
        ("unasked", unasked),
        ("untimed", !grammar.has("timing")),
        ("unawaited", !(grammar.has("command") || is_polar && grammar.has("outcome"))),
        ("stocked", !is_sold_out),
        ("closing", social || plain && grammar.has("closing")),
        ("correcting", social || grammar.has("correction")),
        ("proud", unasked && told && grammar.has("achievement")),
        ("cheered", unasked && told && grammar.has("good_news")),
        ("greeted", grammar.starts_at("timely_greeting", 0)),
        ("pointing", social || silent || grammar.has("pointer") && !grammar.has("comparison")),
        ("informing", unasked && grammar.starts_at("information_request", 0)),
        ("requesting", open && grammar.has("request")),
        ("helping", silent || checking || open && grammar.is("help_request")),
        ("wanting", open && grammar.is("plain_wish")),
        ("social", social),
        ("thanked", social || unasked && told && grammar.has("thanking")),
        ("deciding", social || unasked && told && grammar.has("hesitation")),
        ("checking", checking),
    ];
    gates.into_iter().filter_map(|(gate, is_open)| is_open.then_some(gate)).collect()
}
