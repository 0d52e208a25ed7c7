//! What the router knows of English, before it has seen any store.

mod phrases;
mod tokens;
mod topics;

use std::sync::LazyLock;

use serde::Deserialize;

pub use crate::spoken::Sound;
pub use phrases::Phrases;
pub use tokens::{Gap, Token, keys, tokens};
pub use topics::TOPICS;

use crate::spoken::rows;

/// The part that a common word plays in a question. `data/roles.toml` has the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Hesitation,
    Correction,
    Refusal,
    Negation,
    And,
    With,
    Addition,
    Aside,
    Condition,
    Speaker,
    Possessive,
    Question,
    Circumstance,
    Auxiliary,
    Request,
    Definite,
    Indefinite,
    Pronoun,
    Subject,
    Have,
    First,
    Second,
    Third,
    Fourth,
    Fifth,
    Last,
    Both,
    Yes,
    Under,
    Over,
    AtMost,
    AtLeast,
    Lowest,
    Highest,
    Serving,
    Harmless,
    Padding,
    Any,
    Common,
}

impl Role {
    /// Whether a rule may pass over the word and still claim to explain the utterance.
    pub fn is_empty(self) -> bool {
        let compares = matches!(
            self,
            Self::Under | Self::Over | Self::AtMost | Self::AtLeast | Self::Lowest | Self::Highest
        );
        !compares
            && !matches!(
                self,
                Self::Circumstance
                    | Self::Any
                    | Self::Common
                    | Self::Refusal
                    | Self::Request
                    | Self::Addition
            )
    }

    pub fn is_article(self) -> bool {
        matches!(self, Self::Definite | Self::Indefinite)
    }

    /// Whether the word could also be part of a product's or a variant's name.
    pub fn may_name(self) -> bool {
        matches!(self, Self::Serving | Self::Harmless | Self::Common | Self::Any)
    }
}

pub static ROLES: LazyLock<Phrases<Role>> =
    LazyLock::new(|| Phrases::from_toml(include_str!("../data/roles.toml")));

/// The other words for a variant's word, itself included: "big" for "large".
pub fn synonyms(key: &str) -> Option<&'static [String]> {
    static ROWS: LazyLock<Vec<Vec<String>>> =
        LazyLock::new(|| rows(include_str!("../data/synonyms.txt")).map(keys).collect());
    ROWS.iter().find(|row| row.iter().any(|word| word == key)).map(Vec::as_slice)
}

/// Whether a comma-separated list has this word.
pub fn is_listed(list: &str, key: &str) -> bool {
    listed(list).any(|word| keys(word) == [key])
}

/// The phrases of a comma-separated list.
pub fn listed(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|phrase| !phrase.is_empty())
}
