//! Ways to point at a part of the store. An index is only good for the snapshot that gave it.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// The ID of something that can be said: `wifi`, `scone.price` or `latte.large.price`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct FactId(Arc<str>);

impl FactId {
    pub(super) fn new(id: &str) -> Self {
        Self(id.into())
    }

    /// The ID as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for FactId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for FactId {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for FactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            /// The index of this position in the store's list.
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in the store's list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type!(
    /// A field's place in a snapshot.
    FieldIx
);
index_type!(
    /// An item's place in a snapshot.
    ItemIx
);
index_type!(
    /// A stand-alone line's place in a snapshot.
    LineIx
);
index_type!(
    /// An option's place in a snapshot.
    OptionIx
);
index_type!(
    /// An action's place in a snapshot.
    ActionIx
);

/// What a fact is about: an item, or one of its variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject {
    /// The item.
    pub item: ItemIx,
    /// The position among the item's variants.
    pub variant: Option<u16>,
}

impl From<ItemIx> for Subject {
    fn from(item: ItemIx) -> Self {
        Self { item, variant: None }
    }
}

/// One field of one subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fact {
    /// What it is about.
    pub subject: Subject,
    /// What kind of fact it is.
    pub field: FieldIx,
}

/// What a [`FactId`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// A fact about an item.
    Fact(Fact),
    /// A line that stands alone.
    Line(LineIx),
}

/// An ID from a name: lower case, accents folded, and every other run turned into `_`.
pub(super) fn slug(name: &str) -> String {
    let folded: String = name
        .chars()
        .map(|c| match deunicode::deunicode_char(c) {
            Some(ascii) if c.is_alphanumeric() => ascii,
            // A combining accent folds to nothing, and must not split its word.
            Some("") => "",
            _ => " ",
        })
        .collect();
    let runs = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    runs.collect::<Vec<_>>().join("_").to_ascii_lowercase()
}

/// An ID as words: "wait time".
pub(super) fn label(id: &str) -> String {
    id.replace(['_', '-'], " ")
}
