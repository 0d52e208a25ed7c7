//! Text to the phonemes that Piper's voices know, in pieces short enough to synthesise.

use loqui_g2p::{Dialect, G2p, OovFallback};

const SYMBOLS: &str = include_str!("symbols.txt");

/// Past about six seconds of speech a piece ends at the next word, because synthesis needs memory
/// in proportion. From half of that, a comma will do.
const LONGEST_PIECE: usize = 120;

pub struct Phonemizer {
    g2p: G2p,
    symbols: Vec<(&'static str, &'static str)>,
}

impl Phonemizer {
    /// `espeak_voice` is the one that the voice was trained with, whatever its own accent.
    pub fn new(espeak_voice: &str) -> Self {
        let (dialect, accent) = match espeak_voice {
            "en-us" => (Dialect::American, "american"),
            _ => (Dialect::British, "british"),
        };
        let symbols = SYMBOLS.lines().filter_map(|row| {
            row.strip_prefix("both ").or(row.strip_prefix(accent))?.trim().split_once(' ')
        });
        let g2p = G2p::new(dialect, OovFallback::Neural).expect("loqui's own data is sound");
        Self { g2p, symbols: symbols.collect() }
    }

    /// The phonemes of each sentence, or of each part of a long one.
    pub fn pieces(&self, text: &str) -> Vec<String> {
        // Square brackets would be taken for loqui's markup.
        let text = text.replace(['[', ']'], " ");
        let mut pieces = vec![String::new()];
        for token in self.g2p.tokens(&text) {
            let piece = pieces.last_mut().expect("there is always a piece");
            // The lexicon takes the capital in "vitamin A" or in a code for the article.
            let is_letter = token.text == "A" && !piece.is_empty();
            let phonemes = if is_letter { "ˈA".into() } else { token.phonemes };
            *piece +=
                &self.symbols.iter().fold(phonemes, |text, (from, to)| text.replace(from, to));
            if token.whitespace && is_whole(piece) {
                pieces.push(String::new());
            } else if token.whitespace {
                piece.push(' ');
            }
        }
        pieces.retain(|piece| piece.contains(char::is_alphabetic));
        pieces
    }
}

fn is_whole(piece: &str) -> bool {
    let length = piece.chars().count();
    piece.ends_with(['.', '?', '!'])
        || length > LONGEST_PIECE
        || (length > LONGEST_PIECE / 2 && piece.ends_with([',', ';', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_short_pieces_in_espeaks_symbols() {
        let phonemizer = Phonemizer::new("en");
        assert_eq!(phonemizer.pieces("No change. Five!"), ["nˈəʊ tʃˈeɪndʒ.", "fˈaɪv!"]);
        assert!(phonemizer.pieces("... 日本").is_empty());
        let pieces = phonemizer.pieces(&"and more ".repeat(100));
        assert!(pieces.iter().all(|piece| piece.chars().count() < LONGEST_PIECE + 10));
        assert_eq!(phonemizer.pieces("A gate, A two"), ["ɐ ɡˈeɪt, ˈeɪ tˈuː"]);
    }
}
