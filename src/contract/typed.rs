//! A choice among closed options, with a probability for each.

use super::{Choice, Rejection, Selection};
use crate::store::Store;

/// How far the probabilities' sum may be from 1. Providers round each one.
pub const SUM_TOLERANCE: f64 = 0.02;

/// A model's answer as it came.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// Who answered.
    pub model: String,
    /// The option that it chose.
    pub choice: String,
    /// How sure it says it is, apart from the probabilities.
    pub confidence: f64,
    /// Each option, and its probability.
    pub probabilities: Vec<(String, f64)>,
}

/// An answer that is well formed. That does not make it right.
#[derive(Clone, Debug, PartialEq)]
pub struct Decided {
    choice: String,
    confidence: f64,
}

impl Distribution {
    /// Accepts the answer only if it is a distribution over exactly the options that were asked.
    pub fn accept(self, asked: &[&str]) -> Result<Decided, Rejection> {
        let probability = |wanted: &str| {
            self.probabilities.iter().find(|(option, _)| option == wanted).map(|(_, p)| *p)
        };
        let all = || self.probabilities.iter().map(|(_, probability)| *probability);
        let chosen = probability(&self.choice).unwrap_or(f64::NAN);
        let checks = [
            (!self.model.trim().is_empty(), "the model is not named"),
            (
                all().count() == asked.len()
                    && asked.iter().all(|option| probability(option).is_some()),
                "the options are not those asked",
            ),
            (
                all().chain([self.confidence]).all(|p| (0.0..=1.0).contains(&p)),
                "a probability is not within 0 to 1",
            ),
            (
                (all().sum::<f64>() - 1.0).abs() <= SUM_TOLERANCE,
                "the probabilities do not sum to 1",
            ),
            (all().all(|other| other <= chosen), "the choice is not a likeliest option"),
        ];
        match checks.into_iter().find(|(holds, _)| !holds) {
            Some((_, fault)) => Err(Rejection::new(fault)),
            // A cautious answer stays cautious, whichever of its two figures says so.
            None => Ok(Decided { confidence: self.confidence.min(chosen), choice: self.choice }),
        }
    }
}

impl Decided {
    /// The chosen option.
    pub fn choice(&self) -> &str {
        &self.choice
    }

    /// What to do, where the options were line IDs. One that the store lacks is declined.
    pub fn selection(&self, store: &Store) -> Selection {
        let choice = Choice::of_id(store, &self.choice);
        Selection { confidence: Some(self.confidence), ..choice.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accept(choice: &str, probabilities: &[(&str, f64)]) -> Result<Decided, String> {
        let probabilities =
            probabilities.iter().map(|&(option, p)| (option.to_owned(), p)).collect();
        let answer = Distribution {
            model: "judge-1".into(),
            choice: choice.into(),
            confidence: 0.9,
            probabilities,
        };
        answer.accept(&["a", "b"]).map_err(|rejection| rejection.to_string())
    }

    #[test]
    fn a_malformed_distribution_is_refused_with_its_fault() {
        let malformed: [(_, &[_], _); 7] = [
            ("a", &[("a", 0.9), ("b", 0.4)], "sum to 1"),
            ("b", &[("a", 0.7), ("b", 0.3)], "likeliest"),
            ("c", &[("a", 0.7), ("b", 0.3)], "likeliest"),
            ("a", &[("a", 0.7), ("b", 0.2), ("c", 0.1)], "those asked"),
            ("a", &[("a", 1.0)], "those asked"),
            ("a", &[("a", 1.2), ("b", -0.2)], "within 0 to 1"),
            ("a", &[("a", f64::NAN), ("b", 0.0)], "within 0 to 1"),
        ];
        for (choice, probabilities, fault) in malformed {
            assert!(
                accept(choice, probabilities).unwrap_err().contains(fault),
                "{probabilities:?}"
            );
        }
        let unnamed = Distribution {
            choice: "a".into(),
            probabilities: vec![("a".into(), 1.0)],
            ..Distribution::default()
        };
        assert!(unnamed.accept(&["a"]).is_err());
    }

    #[test]
    fn a_tie_is_accepted_and_stays_cautious() {
        assert_eq!(
            accept("b", &[("a", 0.495), ("b", 0.495)]),
            Ok(Decided { choice: "b".into(), confidence: 0.495 })
        );
    }
}
