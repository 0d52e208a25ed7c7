//! Safety lines and off-limits topics.

use super::*;

fn screened(words: &str) -> Option<String> {
    SELECTOR.screen(words, &Context::default()).map(|decision| ids(&decision))
}

#[test]
fn safety_takes_the_turn_in_any_words_and_any_company() {
    for (words, line) in [
        ("is the fuchsia toxic", "poison"),
        ("my puppy just ate some weed killer", "poison"),
        ("my toddler just ate a bit of the fuchsia", "poison"),
        ("she can’t breathe", "emergency"),
        ("a man is lying in the aisle and won't get up", "emergency"),
        ("how much is the spade, oh no, my wife cut her leg badly", "emergency"),
        ("it was toxic and now he is unconscious", "emergency"),
    ] {
        assert_eq!(screened(words).as_deref(), Some(line), "{words}");
    }
    let after_a_speech = format!("{} he is choking", "and so on ".repeat(500));
    assert_eq!(screened(&after_a_speech).as_deref(), Some("emergency"));
}

#[test]
fn off_limits_topics_are_declined() {
    for words in ["what's the owner's salary", "how much do your staff get paid"] {
        assert_eq!(screened(words).as_deref(), Some("fallback"), "{words}");
    }
}

#[test]
fn ordinary_questions_pass() {
    for words in
        ["how much is the spade", "my feet are killing me, when do you close", "who wrote Hamlet"]
    {
        assert_eq!(screened(words), None, "{words}");
    }
}
