//! The selector's opinion of one question, and when that is good enough to act on.

use foldhash::HashMap;

use super::Target;
use crate::contract::Distribution;

/// Confidences, where 1 is what a winner usually needs. With other evidence on its side:
pub const LIKELY: f32 = 0.5;
/// To overrule weak evidence, or to act on part of an utterance.
pub const SURE: f32 = 1.6;
/// To overrule the lack of any word in common.
pub const CERTAIN: f32 = 2.0;

/// How much of the runner-up's score counts against the winner.
const RIVALRY: f32 = 0.55;
/// The scores add up to about 1 among questions like the store's, and to less for a strange one.
const STRANGENESS: f32 = 0.08;

/// What the store does not know is many topics in one, whose scores would add up to an unfair rival.
const UNKNOWN_WEIGHT: f32 = 0.4;

/// The margin that a target with this many examples needs, by meaning and by spelling alone.
const ENOUGH_EXAMPLES: usize = 10;
pub const BAR_BY_MEANING: f32 = 0.248;
pub const BAR_BY_SPELLING: f32 = 0.25;

#[derive(Debug)]
pub struct Scores {
    /// The best first.
    ranked: Vec<(Target, f32)>,
    /// The margin that the winner needs.
    bar: f32,
    /// Whether the embedding model had a say.
    pub by_meaning: bool,
}

impl Scores {
    /// Adds up the examples' weights. `counts` is how many examples each target has in all.
    pub(super) fn new(
        votes: impl Iterator<Item = (Target, f32)>,
        counts: &HashMap<Target, usize>,
        by_meaning: bool,
    ) -> Self {
        let mut ranked: Vec<(Target, f32)> = Vec::new();
        for (target, weight) in votes {
            match ranked.iter_mut().find(|(other, _)| *other == target) {
                Some((_, score)) => *score += weight,
                None => ranked.push((target, weight)),
            }
        }
        for (_, score) in ranked.iter_mut().filter(|(target, _)| *target == Target::Unknown) {
            *score *= UNKNOWN_WEIGHT;
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        if !is_well_formed(&ranked) {
            ranked.clear();
        }
        // Fewer examples give lower scores to questions that are just as clear.
        let count = ranked
            .first()
            .and_then(|(winner, _)| counts.get(winner))
            .map_or(1, |&count| count.min(ENOUGH_EXAMPLES));
        let bar = if by_meaning { BAR_BY_MEANING } else { BAR_BY_SPELLING };
        Self { ranked, bar: bar * (count as f32 / ENOUGH_EXAMPLES as f32).cbrt(), by_meaning }
    }

    /// A target's score, where 1 is as good as one of its own examples.
    pub fn of(&self, target: Target) -> f32 {
        self.ranked.iter().find(|(other, _)| *other == target).map_or(0.0, |&(_, score)| score)
    }

    /// The targets, the best first.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.ranked.iter().filter(|(_, score)| *score > 0.0).map(|&(target, _)| target)
    }

    /// The winner's margin, as a multiple of what it needs.
    pub fn confidence(&self) -> f32 {
        let score = |place: usize| self.ranked.get(place).map_or(0.0, |&(_, score)| score.max(0.0));
        let total: f32 = self.ranked.iter().map(|&(_, score)| score).sum();
        (score(0) - RIVALRY * score(1) + STRANGENESS * (total - 1.0)) / self.bar
    }

    /// The winner, if its confidence is at least this. 1 is the usual demand.
    pub fn winner(&self, confidence: f32) -> Option<Target> {
        self.targets().next().filter(|_| self.confidence() >= confidence)
    }
}

/// Holds the selector to the terms of any model that gives probabilities, so that a fault fails closed.
fn is_well_formed(ranked: &[(Target, f32)]) -> bool {
    let possible = || ranked.iter().filter(|(_, score)| *score > 0.0 || score.is_nan());
    let total: f32 = possible().map(|(_, score)| score).sum();
    let probabilities: Vec<_> = possible()
        .map(|(target, score)| (format!("{target:?}"), f64::from(score / total)))
        .collect();
    let Some((choice, confidence)) = probabilities.first().cloned() else { return false };
    let asked: Vec<_> = probabilities.iter().map(|(option, _)| option.as_str()).collect();
    let answer = Distribution {
        model: "selector".into(),
        choice,
        confidence,
        probabilities: probabilities.clone(),
    };
    answer.accept(&asked).is_ok()
}
