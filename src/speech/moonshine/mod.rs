//! Speech recognition with Moonshine.

mod attention;
mod decoder;
mod encoder;
mod search;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::path::Path;

use self::decoder::{Decoder, Token};
use self::encoder::{Encoder, SHORTEST};
use self::search::Search;
pub use self::vocabulary::Vocabulary;
use super::models::catalog::{MOONSHINE_DECODER, MOONSHINE_ENCODER, MOONSHINE_TOKENIZER};
use super::workers::helpers;
use super::{Models, Result};

const LAYERS: usize = 8;
const TOKENS: usize = 32_768;

/// Turns speech into text.
pub struct Recognizer {
    encoder: Encoder,
    decoder: Decoder,
    /// The text of each token.
    pieces: Vec<Box<str>>,
}

/// What was said.
#[derive(Debug, Clone, Default)]
pub struct Transcript {
    /// With capitals and punctuation. A figure may be in digits or in words.
    pub text: String,
    /// The model's mean probability for a token of it, from 0 to 1.
    pub confidence: f32,
    tokens: Vec<Token>,
}

impl Recognizer {
    /// The sample rate that it hears at.
    pub const RATE: u32 = 16_000;

    /// Loads the model, downloading it first if need be.
    pub(super) fn load(models: &Models) -> Result<Self> {
        Ok(Self {
            pieces: models.load(&MOONSHINE_TOKENIZER, read_pieces)?,
            encoder: models.load(&MOONSHINE_ENCODER, Encoder::load)?,
            decoder: models.load(&MOONSHINE_DECODER, Decoder::load)?,
        })
    }

    /// Recognises one utterance, with the silence around it trimmed. It blocks.
    ///
    /// `draft` is a transcript of the utterance's beginning. It only saves time.
    pub fn transcribe(
        &self,
        samples: &[f32],
        vocabulary: &Vocabulary,
        draft: Option<&Transcript>,
    ) -> Transcript {
        if samples.len() < SHORTEST {
            return Transcript::default();
        }
        // Speech that is cut in mid-word can make the model repeat itself for ever.
        let most_tokens = 10 + 10 * samples.len() / Self::RATE as usize;
        let best = helpers().run(|| {
            let tree = self.decoder.start(&self.encoder.encode(samples));
            let search = Search { tree, pieces: &self.pieces, vocabulary, most_tokens };
            search.run(draft.map_or(&[], |draft| &draft.tokens))
        });
        let Some(best) = best else { return Transcript::default() };
        let text: String =
            best.tokens.iter().map(|token| &*self.pieces[usize::from(token.0)]).collect();
        let confidence = (best.reading.likelihood / (best.tokens.len() - 1) as f32).exp();
        Transcript { text: once(text.trim()).into(), confidence, tokens: best.tokens }
    }
}

/// When speech ends abruptly, the model sometimes writes the whole of it out again.
fn once(text: &str) -> &str {
    let first = text.split_inclusive(['.', '?', '!']).next().unwrap_or(text);
    let is_repeat = |sentence: &str| sentence.trim().eq_ignore_ascii_case(first);
    if text.split_inclusive(['.', '?', '!']).all(is_repeat) { first } else { text }
}

fn read_pieces(path: &Path) -> anyhow::Result<Vec<Box<str>>> {
    // Marks such as `</s>`, and raw bytes, part words as a space does.
    let mut pieces = vec![Box::from(" "); TOKENS];
    for (piece, token) in super::nn::read_pieces(path)? {
        if let Some(slot) = pieces.get_mut(token as usize).filter(|_| !piece.starts_with('<')) {
            *slot = piece.replace('▁', " ").into();
        }
    }
    Ok(pieces)
}
