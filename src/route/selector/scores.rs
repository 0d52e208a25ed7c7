//! The selector's opinion of one question, and when that is good enough to act on.

use super::Target;

/// How much of the runner-up's score counts against the winner.
const RIVALRY: f32 = 0.6;
/// The scores add up to about 1 among questions like the store's, and to less for a strange one.
const STRANGENESS: f32 = 0.08;

#[derive(Debug, Default)]
pub struct Scores {
    /// The best first.
    pub(super) ranked: Vec<(Target, f32)>,
    /// The margin that the winner needs.
    pub(super) bar: f32,
    /// Whether the embedding model had a say.
    pub by_meaning: bool,
}

impl Scores {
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
