//! The whole guard, on stores of several trades.

mod properties;
mod stream;

use std::sync::{Arc, LazyLock};

use super::*;
use crate::spoken::rows;

/// One store with every type of fact, variants, stand-alone lines and a phrase of its own.
static STORE: LazyLock<Arc<Store>> =
    LazyLock::new(|| Arc::new(Store::from_toml(include_str!("store.toml")).unwrap()));
static GUARD: LazyLock<Guard> = LazyLock::new(|| Guard::new(STORE.clone()));

struct Case {
    /// A verdict, or `stopped` for any but clean.
    expect: &'static str,
    focus: Vec<Subject>,
    heard: &'static str,
    text: &'static str,
}

fn cases() -> impl Iterator<Item = Case> {
    rows(include_str!("cases.txt")).map(crate::spoken::cells).map(|[expect, focus, heard, text]| {
        let focus = focus.split_whitespace().map(|id| STORE.subject(id).unwrap()).collect();
        Case { expect, focus, heard, text }
    })
}

#[test]
fn labelled_sentences_get_their_verdicts() {
    let miss = |Case { expect, focus, heard, text }| {
        let Judgement { verdict, claims, .. } = GUARD.judge(text, heard, &focus);
        let is_right = match expect {
            "stopped" => verdict != Verdict::Clean,
            _ => verdict.to_string() == expect,
        };
        (!is_right).then(|| format!("{expect} but {verdict}: {heard} | {text} {claims:?}"))
    };
    let misses: Vec<_> = cases().filter_map(miss).collect();
    assert!(misses.is_empty(), "{} of {}:\n{}", misses.len(), cases().count(), misses.join("\n"));
}

#[test]
fn a_judgement_names_the_facts_to_play() {
    for (heard, text, facts) in [
        ("how much is a large latte", "Five dollars.", &["latte.large.price"][..]),
        (
            "",
            "The small latte is $3.50 and the scone is $3.25.",
            &["latte.small.price", "scone.price"],
        ),
        ("", "The scone is $3.25 and has 90 calories.", &["scone.calories"]),
        ("is the scone vegan", "Yes.", &["scone.vegan"]),
        ("when do you shut", "We close at 9 PM.", &["hours"]),
    ] {
        assert_eq!(GUARD.judge(text, heard, &[]).facts, facts, "{text}");
    }
}

#[test]
fn marks_around_a_sentence_are_not_voiced() {
    for (text, voiced) in [
        ("\"Hello! How can I help?\"", &["Hello!", "How can I help?"][..]),
        ("“Sorry”, I don’t know.", &["Sorry, I don’t know."]),
        ("'Thank you.' (Let me check.)", &["Thank you.", "Let me check."]),
        ("- Hello!\n\"", &["Hello!"]),
    ] {
        let judgements = GUARD.judge_each(text, "", &[]);
        let cleared = judgements.iter().filter_map(|judgement| judgement.cleared.as_ref());
        assert_eq!(cleared.map(Cleared::text).collect::<Vec<_>>(), voiced);
    }
}

#[test]
fn stock_phrases_are_clean_after_awkward_questions() {
    for heard in [
        "",
        "is the scone safe for my nut allergy",
        "how long is the wait",
        "请问多少钱",
        &"why ".repeat(100),
    ] {
        // A farewell would answer some of them.
        for phrase in stock_phrases().filter(|phrase| heard.is_empty() || *phrase != "Goodbye!") {
            assert_eq!(
                GUARD.judge(phrase, heard, &[]).cleared.as_ref().map(Cleared::text),
                Some(phrase),
                "{heard}"
            );
        }
    }
}

#[test]
fn speech_too_long_to_read_opens_no_gate() {
    let verdict = |text, times| GUARD.judge(text, &"thanks ".repeat(times), &[]).verdict;
    assert_eq!(verdict("No problem!", 9), Verdict::Clean);
    assert_eq!(verdict("No problem!", 900), Verdict::Unclear);
    assert_eq!(verdict("Let me check.", 900), Verdict::Clean);
}

#[test]
fn every_line_of_the_store_agrees_with_it() {
    let authored = STORE
        .lines()
        .iter()
        .filter(|standing| !standing.built_in)
        .map(|standing| standing.line.clone());
    for line in authored.chain(STORE.facts().filter_map(|fact| STORE.fact_line(fact))) {
        for text in [line.shown(), line.spoken()] {
            let judgement = GUARD.judge(text, "", &[]);
            assert_eq!(judgement.verdict, Verdict::Agrees, "{text} {:?}", judgement.claims);
            assert!(judgement.facts.contains(line.id()), "{text} {:?}", judgement.claims);
        }
    }
}
