//! Beam search, scored by the model and the vocabulary together.

use std::collections::HashSet;

use super::decoder::{Token, Tree};
use super::vocabulary::{Reading, Vocabulary};

const START: Token = Token(1);
const END: Token = Token(2);

/// The kernels work on six rows at once, so six hypotheses cost little more than one.
const BEAM: usize = 6;
/// A rival this far behind the leader is dropped.
const MARGIN: f32 = 5.0;
/// So is one that the model alone puts this far behind, however well the vocabulary likes it.
const FARTHEST: f32 = 11.0;
/// A hypothesis may end only where the model gives that this log-probability. Ending early leaves
/// fewer tokens to pay for, and would otherwise beat any unclear speech.
const LEAST_TO_END: f32 = -2.0;

pub struct Hypothesis {
    pub tokens: Vec<Token>,
    pub reading: Reading,
    score: f32,
}

pub struct Search<'a> {
    pub tree: Tree<'a>,
    /// The text of each token.
    pub pieces: &'a [Box<str>],
    pub vocabulary: &'a Vocabulary,
    pub most_tokens: usize,
}

impl Search<'_> {
    /// The best hypothesis, or `None` if none ends within the limit.
    pub fn run(mut self, draft: &[Token]) -> Option<Hypothesis> {
        if draft.is_empty() {
            return self.improve(None, BEAM);
        }
        // One pass verifies the draft. Following it is then free, and gives a score that rules most
        // rivals out before any work is spent on them.
        self.tree.grow(std::iter::once(draft));
        let followed = self.improve(None, 1);
        self.improve(followed, BEAM)
    }

    fn improve(&mut self, mut best: Option<Hypothesis>, width: usize) -> Option<Hypothesis> {
        let mut beam =
            vec![Hypothesis { tokens: vec![START], reading: Reading::default(), score: 0.0 }];
        for _ in 0..self.most_tokens {
            self.tree.grow(beam.iter().map(|hypothesis| &hypothesis.tokens[..]));
            let mut next: Vec<_> = beam.iter().flat_map(|parent| self.successors(parent)).collect();
            next.sort_by(|a, b| b.score.total_cmp(&a.score));
            let Some(leader) = next.first() else { break };
            let floor = leader.score - MARGIN;
            let likeliest =
                next.iter().map(|rival| rival.reading.likelihood).fold(f32::MIN, f32::max);
            // Rivals that differ only in capitals or commas would crowd out those that differ in words.
            let mut seen = HashSet::new();
            beam.clear();
            for rival in next {
                let last = rival.tokens[rival.tokens.len() - 1];
                if best.as_ref().is_some_and(|best| rival.score <= best.score) {
                    break;
                } else if last == END {
                    best = Some(rival);
                } else if (rival.reading.likelihood == likeliest && width > 1
                    || beam.len() < width
                        && rival.score > floor
                        && rival.reading.likelihood > likeliest - FARTHEST)
                    && seen.insert((rival.reading.text.clone(), self.piece(last).ends_with(' ')))
                {
                    beam.push(rival);
                }
            }
        }
        best
    }

    fn successors(&self, parent: &Hypothesis) -> impl Iterator<Item = Hypothesis> {
        let choices = self.tree.choices(&parent.tokens).iter();
        choices.filter(|&&(token, likelihood)| token != END || likelihood > LEAST_TO_END).map(
            |&(token, likelihood)| {
                let reading =
                    self.vocabulary.advance(&parent.reading, self.piece(token), likelihood);
                let score =
                    if token == END { reading.score() } else { self.vocabulary.hope(&reading) };
                Hypothesis { tokens: [&parent.tokens[..], &[token]].concat(), reading, score }
            },
        )
    }

    fn piece(&self, token: Token) -> &str {
        &self.pieces[usize::from(token.0)]
    }
}
