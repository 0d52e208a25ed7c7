//! The English of ordering, from the files in `data`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::route::english::{Phrases, listed};
use crate::spoken::{cells, rows};

/// The part that a common word plays in an order. `data/grammar.toml` has the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Yes,
    Okay,
    No,
    Review,
    Total,
    Cancel,
    Restart,
    Request,
    Also,
    And,
    Or,
    Change,
    Correction,
    Instead,
    Remove,
    Off,
    With,
    Without,
    Free,
    Not,
    Towards,
    Of,
    A,
    The,
    My,
    It,
    Both,
    All,
    Other,
    Another,
    First,
    Second,
    Third,
    Last,
    Plain,
    Nice,
    Thing,
    Various,
    Wish,
    Extra,
    Hot,
    Offer,
    Question,
    Auxiliary,
    Remark,
    Please,
    Polite,
    Hesitation,
    Filler,
}

impl Role {
    /// Whether a store may use the word for a variant, as it may "regular" or "bowl".
    pub fn may_name(self) -> bool {
        matches!(self, Self::Plain | Self::Nice) || self.is_wish()
    }

    pub fn is_wish(self) -> bool {
        matches!(self, Self::Wish | Self::Extra | Self::Hot | Self::Free)
    }
}

pub static ROLES: LazyLock<Phrases<Role>> =
    LazyLock::new(|| Phrases::from_toml(include_str!("data/grammar.toml")));

pub static COUNTS: LazyLock<Phrases<u32>> = LazyLock::new(|| {
    let mut counts = Phrases::default();
    for [phrase, count] in rows(include_str!("data/counts.txt")).map(cells) {
        counts.insert(phrase, count.parse().expect("a count is a number"));
    }
    counts
});

/// Groups of phrases that mean the same in an option's value.
pub fn synonyms() -> impl Iterator<Item = Vec<&'static str>> {
    rows(include_str!("data/synonyms.txt")).map(|row| listed(row).collect())
}

/// The keys that no phrase of the grammar covers.
pub fn content(keys: &[String]) -> Vec<String> {
    let common = ROLES.find(keys);
    let is_content = |at: &usize| !common.iter().any(|(span, _)| span.contains(at));
    (0..keys.len()).filter(is_content).map(|at| keys[at].clone()).collect()
}
