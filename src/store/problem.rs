//! What is wrong with a store, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// One mistake in a store's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub struct Problem {
    /// The file that holds it.
    pub file: PathBuf,
    /// Its line, or a sheet's row, counted from 1.
    pub line: Option<usize>,
    /// What is wrong, and how to mend it.
    pub message: String,
}

impl Problem {
    pub(super) fn new(file: &Path, line: Option<usize>, message: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), line, message: message.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

/// Every mistake that stopped a store from loading.
#[derive(Debug, thiserror::Error)]
pub struct Problems(pub Vec<Problem>);

/// One wrong column in a large table would otherwise scroll everything else away.
const MOST_SHOWN: usize = 100;

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.len();
        write!(f, "the store has {count} error{}:", if count == 1 { "" } else { "s" })?;
        for problem in self.0.iter().take(MOST_SHOWN) {
            write!(f, "\n{problem}")?;
        }
        if count > MOST_SHOWN {
            write!(f, "\nand {} more", count - MOST_SHOWN)?;
        }
        Ok(())
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// A fix for a mistyped name: the nearest known one, or else some to choose from.
pub(super) fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let nearness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase());
    match known.iter().max_by(|a, b| nearness(a).total_cmp(&nearness(b))) {
        Some(nearest) if nearness(nearest) > 0.85 => format!("did you mean `{nearest}`?"),
        Some(_) => format!("use one of: {}", known[..known.len().min(12)].join(", ")),
        None => "none is defined".to_owned(),
    }
}
