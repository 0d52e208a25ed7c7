//! The optional wake phrase.

use crate::spoken::{Sound, tokens, words};

/// The words after the wake phrase, if `text` has it at or near its start. It is matched by sound,
/// because a recogniser spells an invented name as it pleases.
pub fn after<'a>(phrase: &str, text: &'a str) -> Option<&'a str> {
    let phrase = words(phrase);
    let wanted = Sound::of(phrase.iter().map(String::as_str));
    let tokens = tokens(text);
    let spans =
        (0..3).flat_map(|start| (1..phrase.len() + 3).map(move |length| start..start + length));
    let distances = spans.filter_map(|span| {
        let heard = tokens.get(span)?;
        let distance = wanted.distance(&Sound::of(heard.iter().map(|token| &*token.text)));
        Some((distance, heard.last()?.span.end))
    });
    let (distance, end) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (distance <= 0.1 * wanted.len() as f32)
        .then(|| text[end..].trim_start_matches(|c: char| !c.is_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_phrase_is_found_by_sound_and_only_near_the_start() {
        let after = |text| after("Hey Marlow", text);
        assert_eq!(after("Hey, Marlo, where am I?"), Some("where am I?"));
        assert_eq!(after("Um, hay mar low."), Some(""));
        assert_eq!(after("Hey Martha, where am I?"), None);
        assert_eq!(after("I told him to say hey Marlow"), None);
    }
}
