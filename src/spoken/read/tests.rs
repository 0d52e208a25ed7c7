use jiff::civil::{Date, Time};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;

use super::*;
use crate::spoken::{Currency, spell_out};

fn says(text: &str, kind: Kind, cell: &str) -> bool {
    let value = Value::parse(kind, cell, Style::default()).unwrap();
    matches!(&read(text)[..], [figure] if figure.is(&value, Style::default()))
}

#[test]
fn figures_are_read_however_they_are_said() {
    for (text, kind, cell) in [
        ("four fifty", Kind::Money, "4.50"),
        ("four fifty", Kind::Number, "450"),
        ("four fifty", Kind::Time, "16:50"),
        ("a couple of bucks", Kind::Money, "2"),
        ("a dollar twenty-five", Kind::Money, "1.25"),
        ("ninety-nine cents", Kind::Money, "0.99"),
        ("sixty-two hundred dollars", Kind::Money, "6200"),
        ("a hundred and nine ninety-five", Kind::Money, "109.95"),
        ("$1.2 million", Kind::Money, "1200000"),
        ("USD 4,50", Kind::Money, "4.50"),
        ("two and a half", Kind::Number, "2.5"),
        ("-18", Kind::Number, "-18"),
        ("the twenty-third", Kind::Number, "23"),
        ("half past six", Kind::Time, "18:30"),
        ("a quarter to twelve at night", Kind::Time, "23:45"),
        ("9.15 p.m.", Kind::Time, "21:15"),
        ("six oh five a m", Kind::Time, "06:05"),
        ("the first of May", Kind::Date, "2030-05-01"),
        ("Sept. 9, 2031", Kind::Date, "2031-09-09"),
        ("(212) 555-0188", Kind::Phone, "+1 212 555 0188"),
        ("one eight hundred five five five oh one double two", Kind::Phone, "1-800-555-0122"),
    ] {
        assert!(says(text, kind, cell), "{text}: {:?}", read(text));
    }
}

#[test]
fn a_near_figure_is_another_figure() {
    for (text, kind, cell) in [
        ("18", Kind::Number, "-18"),
        ("four dollars fifty", Kind::Money, "4"),
        ("four euros", Kind::Money, "4"),
        ("seven pm", Kind::Time, "07:00"),
        ("07:30", Kind::Time, "19:30"),
        ("May 1, 2031", Kind::Date, "2030-05-01"),
        ("555-0189", Kind::Phone, "555-0188"),
    ] {
        assert!(!says(text, kind, cell), "{text}");
    }
}

#[test]
fn a_minus_before_a_currency_code_is_read() {
    assert_eq!(read("-BRL 2.50")[0].readings, [Reading::Money(Decimal::new(-250, 2))]);
}

#[test]
fn a_figure_keeps_its_place_in_the_text() {
    let text = "Café: from ten to five, or €3 each";
    let found: Vec<_> = read(text).into_iter().map(|figure| &text[figure.span]).collect();
    assert_eq!(found, ["ten", "five", "€3"]);
}

fn values() -> impl Strategy<Value = Value> {
    let size = || prop_oneof![-200..20_000_i64, 0..1_000_000_000_000_i64];
    prop_oneof![
        size().prop_map(|cents| Value::Money(Decimal::new(cents, 2))),
        (size(), 0..4_u32).prop_map(|(n, scale)| Value::Number(Decimal::new(n, scale).normalize())),
        (0..24_i8, 0..60_i8).prop_map(|(h, m)| Value::Time(Time::new(h, m, 0, 0).unwrap())),
        (1000..3000_i16, 1..=12_i8, 1..=28_i8)
            .prop_map(|(y, m, d)| Value::Date(Date::new(y, m, d).unwrap())),
        r"(\+[1-9] )?([0-9]{3}-|\([0-9]{3}\) )?[0-9]{3}-[0-9]{4}( x[0-9]{2})?"
            .prop_map(|n| Value::Phone(n.into())),
        "[0-9]{1,12}".prop_map(|code| Value::Code(code.into())),
    ]
}

/// Text that is dense in the words and marks that the readers act on.
fn figure_soup() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        4 => "(one|nine|twenty|ninety|hundred|thousand|trillion|third|oh|double|point|and|a|half|quarter|to|past) ",
        2 => "(dollars|cents|pounds|pm|p.m.|noon|may|sept|of|minus|plus|kg|million|k|th|x)[ ,.-]?",
        3 => "[0-9]{1,4}[ .,:/-]?",
        1 => "[0-9]{20,32}",
        1 => "[$€£+(%°½−']",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_value_reads_back_as_itself(
        value in values(),
        currency in prop::sample::select(Currency::all().collect::<Vec<_>>()),
        unit in prop::sample::select(&[None, Some("kWh"), Some("°C"), Some("%"), Some("lb")][..]),
    ) {
        let style = Style { currency, unit: unit.filter(|_| value.kind() == Kind::Number) };
        for text in [value.spoken(style), value.shown(style)] {
            let figures = read(&text);
            prop_assert!(matches!(&figures[..], [figure] if figure.is(&value, style)), "{text}: {figures:?}");
        }
    }

    #[test]
    fn any_text_is_read_and_spelled_without_losing_a_digit(text in figure_soup()) {
        let figures = read(&text);
        for (at, _) in text.match_indices(|c: char| c.is_ascii_digit()) {
            prop_assert!(figures.iter().any(|figure| figure.span.contains(&at)), "{figures:?}");
        }
        let spelled = spell_out(&text);
        prop_assert!(!spelled.contains(|c: char| c.is_ascii_digit()), "{spelled}");
        for kind in [Kind::Money, Kind::Number, Kind::Time, Kind::Date, Kind::Phone, Kind::Code, Kind::List] {
            if let Ok(value) = Value::parse(kind, &text, Style::default()) {
                prop_assert!(!value.spoken(Style::default()).contains(|c: char| c.is_ascii_digit()));
            }
        }
    }
}
