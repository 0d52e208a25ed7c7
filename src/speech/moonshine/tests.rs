use std::sync::LazyLock;

use super::*;
use crate::speech::testing::say;

static RECOGNIZER: LazyLock<Recognizer> =
    LazyLock::new(|| Recognizer::load(&Models::new(None)).unwrap());

fn hear(text: &str, phrases: &[&str]) -> String {
    let mut vocabulary = Vocabulary::default();
    for phrase in phrases {
        vocabulary.add(&phrase.split(' ').collect::<Vec<_>>(), 1.0);
    }
    let samples = [say(text), vec![0.0; 2_000]].concat();
    RECOGNIZER.transcribe(&samples, &vocabulary, None).text.to_lowercase()
}

#[test]
fn an_expected_name_is_heard_in_its_own_spelling() {
    let text = "Do you sell the flower bun?";
    assert!(hear(text, &[]).contains("flower"));
    assert_eq!(hear(text, &["flour bun"]), "do you sell the flour bun?");
}

#[test]
fn a_clear_word_is_not_bent_into_an_expected_one() {
    assert_eq!(
        hear("I would like a mango, not a lemon.", &["tango", "melon", "a lemon"]),
        "i would like a mango, not a lemon."
    );
}

#[test]
fn a_draft_is_only_a_draft() {
    let vocabulary = Vocabulary::default();
    let hear = |text, draft| RECOGNIZER.transcribe(&say(text), &vocabulary, draft);
    let draft = hear("Is the garden open?", None);
    assert_eq!(
        hear("Is the garden closed on Monday?", Some(&draft)).text,
        "Is the garden closed on Monday?"
    );
}

#[test]
fn silence_and_scraps_have_no_words() {
    for length in [0, SHORTEST, 16_000] {
        assert_eq!(
            RECOGNIZER.transcribe(&vec![0.0; length], &Vocabulary::default(), None).text,
            ""
        );
    }
}

#[test]
fn only_a_whole_repetition_is_dropped() {
    assert_eq!(once("Is it hot? Is it hot?"), "Is it hot?");
    assert_eq!(once("A tea. A tea. And a bun."), "A tea. A tea. And a bun.");
}
