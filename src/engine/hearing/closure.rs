//! Judges from the words whether someone has finished speaking.

use std::sync::LazyLock;

use crate::contract::Outcome;
use crate::route::Decision;
use crate::speech::Closure;
use crate::spoken::{Form, cells, read, rows, words};
use crate::store::{Line, Store};

/// Each phrase, with a space on either side, and its kind.
static PHRASING: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let phrases = |[kind, list]: [&'static str; 2]| {
        list.split(',').map(move |phrase| (kind, format!(" {} ", phrase.trim())))
    };
    rows(include_str!("phrasing.txt")).map(cells).flat_map(phrases).collect()
});

fn phrases(kind: &str) -> impl Iterator<Item = &'static str> {
    PHRASING.iter().filter(move |(its, _)| *its == kind).map(|(_, phrase)| phrase.as_str())
}

/// `route` is called only if the words alone do not settle it.
pub fn closure(text: &str, store: &Store, route: impl FnOnce() -> Decision) -> Closure {
    let said = format!(" {} ", words(text).join(" "));
    let ends_with = |kind| phrases(kind).any(|phrase| said.ends_with(phrase));
    if said.trim().is_empty() {
        return Closure::Open;
    } else if ends_with("unfinished") || text.ends_with([',', '-']) || ends_in_a_number(text) {
        return Closure::Dangling;
    }
    let mut rest = said.as_str();
    while let Some(filler) = phrases("filler").find(|filler| rest.starts_with(filler)) {
        rest = &rest[filler.len() - 1..];
    }
    let is_request =
        !store.actions().is_empty() && phrases("request").any(|phrase| said.contains(phrase));
    let is_question = !is_request && phrases("question").any(|phrase| rest.starts_with(phrase));
    if is_request {
        return if ends_with("stranded") { Closure::Dangling } else { Closure::Open };
    }

    let decision = route();
    let is_answered = decision.outcome == Outcome::Answer;
    // A safety line cannot be taken back if the speaker goes on.
    let is_revocable = !decision.lines.iter().any(Line::is_safety);
    let is_command = decision
        .lines
        .iter()
        .any(|line| ["stop", "repeat", "thanks"].contains(&line.id().as_str()));
    match (is_question, is_answered) {
        (_, false) if ends_with("stranded") => Closure::Dangling,
        (true, true) if is_revocable && !ends_with("stranded") => Closure::Complete,
        (true, _) => Closure::Likely,
        // Where things can be ordered, "a large tea" may be the start of an order.
        (false, true) if is_command || !is_revocable || store.actions().is_empty() => {
            Closure::Likely
        }
        (false, _) => Closure::Open,
    }
}

/// People pause between the groups of a long number. "The large one" ends in no number.
fn ends_in_a_number(text: &str) -> bool {
    read(text).last().is_some_and(|figure| {
        let is_last = !text[figure.span.end..].contains(char::is_alphanumeric);
        is_last
            && figure.form == Form::Bare
            && !text[figure.span.clone()].eq_ignore_ascii_case("one")
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::route::{Context, Router};

    #[test]
    fn only_a_whole_question_with_an_answer_is_complete() {
        let store = r#"
            fields.price.type = "money"
            fields.warning = { type = "text", safety = true }
            items.kite = { name = "kite", price = "9", warning = "not for storms" }
            actions.order.asks = ["I'd like a {name}"]
        "#;
        let store = Arc::new(Store::from_toml(store).unwrap());
        let router = Router::new(store.clone(), None).unwrap();
        for (text, expected) in [
            ("Um, hi, how much is the kite?", Closure::Complete),
            ("How much is the canoe?", Closure::Likely),
            ("What is the warning for the kite?", Closure::Likely),
            ("Stop.", Closure::Likely),
            ("Can I get a kite?", Closure::Open),
            ("Yes.", Closure::Open),
            ("Can I get a kite with", Closure::Dangling),
            ("How much is the kite and?", Closure::Dangling),
            ("How much is?", Closure::Dangling),
            ("Order four one.", Closure::Dangling),
            ("Order 41.", Closure::Dangling),
        ] {
            let route = || router.select(text, &Context::default());
            assert_eq!(closure(text, &store, route), expected, "{text}");
        }
    }
}
