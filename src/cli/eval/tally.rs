//! Marks answers against what their cases expect.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// The lines that state no fact.
const NO_FACT: [&str; 3] = ["fallback", "guide", "clarify"];
const MOST_CONFUSIONS: usize = 10;

pub type Ids = BTreeSet<String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Right,
    /// A fact was spoken that the case does not expect.
    Wrong,
    /// Something that it expects was not spoken, and nothing wrong was.
    Declined,
}

impl Mark {
    pub fn of(expected: &Ids, spoken: &Ids) -> Self {
        if spoken.difference(expected).any(|id| !NO_FACT.contains(&id.as_str())) {
            Self::Wrong
        } else if spoken == expected || expected.iter().all(|id| id == "fallback") {
            Self::Right
        } else {
            Self::Declined
        }
    }
}

pub fn listed(ids: &Ids) -> String {
    ids.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}

#[derive(Default)]
pub struct Tally {
    marks: Vec<Mark>,
    /// How often each wrong answer took the place of each expected one.
    confusions: BTreeMap<(String, String), usize>,
}

impl Tally {
    pub fn add(&mut self, expected: &Ids, spoken: &Ids) -> Mark {
        let mark = Mark::of(expected, spoken);
        self.marks.push(mark);
        if mark == Mark::Wrong {
            *self.confusions.entry((listed(expected), listed(spoken))).or_default() += 1;
        }
        mark
    }

    fn count(&self, mark: Mark) -> usize {
        self.marks.iter().filter(|&&other| other == mark).count()
    }

    /// `None` if no case was judged.
    pub fn percent(&self, mark: Mark) -> Option<f64> {
        (!self.marks.is_empty()).then(|| 100.0 * self.count(mark) as f64 / self.marks.len() as f64)
    }

    /// The commonest first.
    pub fn confusions(&self) -> impl Iterator<Item = String> {
        let mut confusions: Vec<_> = self.confusions.iter().collect();
        confusions.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let commonest = confusions.into_iter().take(MOST_CONFUSIONS);
        commonest.map(|((expected, spoken), count)| format!("{count} x {spoken} for {expected}"))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [right, wrong, declined] =
            [Mark::Right, Mark::Wrong, Mark::Declined].map(|mark| self.count(mark));
        write!(f, "{right} of {} right, {wrong} wrong, {declined} declined", self.marks.len())
    }
}
