//! Seeded properties. `PROPTEST_CASES` makes them a longer fuzzing run.

use jiff::ToSpan;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;

use super::*;
use crate::spoken::Value;

fn judgements(heard: &str, pieces: &[&str]) -> Vec<Judgement> {
    let mut stream = Stream::new(&*GUARD, heard, &[]);
    let mut all: Vec<_> = pieces.iter().flat_map(|piece| stream.push(piece)).collect();
    all.extend(stream.finish());
    all
}

/// Labelled sentences, their words in disorder, and stray characters.
fn texts() -> impl Strategy<Value = String> {
    let sentences: Vec<_> = cases().flat_map(|case| [case.text, case.heard]).collect();
    let words: Vec<_> = sentences.iter().flat_map(|text| text.split(' ')).collect();
    let part = prop_oneof![
        2 => select(sentences).prop_map(|text| format!("{text} ")),
        8 => select(words).prop_map(|word| format!("{word} ")),
        1 => "[0-9.,:$?\n-]{1,3}",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(part, 0..12).prop_map(|parts| parts.concat())
}

fn changed(value: &Value, by: i64) -> Value {
    let digit = |text: &str| {
        let at = text.rfind(|c: char| c.is_ascii_digit())?;
        let other = (i64::from(text.as_bytes()[at] - b'0') + 1 + by % 9) % 10;
        Some(format!("{}{other}{}", &text[..at], &text[at + 1..]).into())
    };
    match value {
        Value::Money(amount) => Value::Money(amount + Decimal::new(by, 2)),
        Value::Number(number) => Value::Number(number + Decimal::from(by)),
        Value::Time(time) => Value::Time(time.wrapping_add(by.minutes())),
        Value::Date(date) => Value::Date(date.saturating_add(by.days())),
        Value::Phone(text) => Value::Phone(digit(text).unwrap()),
        Value::Code(text) => Value::Code(digit(text).unwrap()),
        Value::Text(text) => Value::Text(digit(text).unwrap_or("something else".into())),
        Value::Flag(flag) => Value::Flag(!flag),
        Value::Choice(choice) => {
            Value::Choice(if &**choice == "beginner" { "advanced" } else { "beginner" }.into())
        }
        Value::List(entries) => {
            let other =
                if entries.iter().any(|entry| &**entry == "wheat") { "peanuts" } else { "wheat" };
            Value::List(entries.iter().skip(1).cloned().chain([other.into()]).collect())
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_cutting_gives_the_same_judgements(heard in texts(), text in texts(), cuts in any::<Vec<Index>>()) {
        let mut cuts: Vec<_> = cuts.iter().map(|cut| text.floor_char_boundary(cut.index(text.len() + 1))).collect();
        cuts.extend([0, text.len()]);
        cuts.sort_unstable();
        let pieces: Vec<_> = cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect();
        let whole = judgements(&heard, &[&text]);
        prop_assert_eq!(&judgements(&heard, &pieces), &whole);
        prop_assert!(whole.iter().flat_map(|j| &j.claims).all(|claim| claim.reason != Reason::GuardFailed));
    }

    #[test]
    fn a_line_with_one_value_changed_never_passes(fact in select(STORE.facts().collect::<Vec<_>>()), by in 1..1400_i64) {
        let (line, style) = (STORE.fact_line(fact).unwrap(), STORE.style(fact.field));
        let value = STORE.value(fact.subject, fact.field).unwrap();
        let other = changed(value, by);
        let texts = match value {
            Value::Flag(true) => vec![line.shown().replace(" is ", " is not ")],
            Value::Flag(false) => vec![line.shown().replace(" not ", " ")],
            _ => vec![
                line.shown().replace(&value.shown(style), &other.shown(style)),
                line.spoken().replace(&value.spoken(style), &other.spoken(style)),
            ],
        };
        for text in texts {
            prop_assert!(GUARD.judge(&text, "", &[]).verdict > Verdict::Agrees, "{text}");
        }
    }

    #[test]
    fn no_foreign_character_hides_in_a_clean_sentence(
        case in select(cases().filter(|case| case.expect == "clean").map(|case| (case.heard, case.text)).collect::<Vec<_>>()),
        stray in "[0-9$€%*<>#½٣五б🥜\u{200b}\u{202e}\u{0}]",
        at in any::<Index>(),
    ) {
        let mut text = case.1.to_string();
        text.insert_str(text.floor_char_boundary(at.index(text.len() + 1)), &stray);
        let judgements = judgements(case.0, &[&text]);
        let mut cleared = judgements.iter().filter_map(|judgement| judgement.cleared.as_ref());
        prop_assert!(cleared.all(|cleared| !cleared.text().contains(&stray)), "{text}");
    }
}
