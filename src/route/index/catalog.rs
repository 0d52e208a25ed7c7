//! The words of the items' names, by spelling and by sound.

use foldhash::{HashMap, HashSet};

use crate::route::english::{Sound, Token, keys, synonyms, tokens};
use crate::store::{ItemIx, Store, Variant};

#[derive(Default)]
pub struct Catalog {
    words: HashMap<Box<str>, Word>,
    by_outline: HashMap<Vec<u8>, Vec<(Box<str>, Sound)>>,
}

/// Both lists are sorted.
#[derive(Default)]
struct Word {
    items: Vec<ItemIx>,
    /// The items that are a kind of it: "soup" heads "onion soup" and "soup of the day".
    heads: Vec<ItemIx>,
    names_variant: bool,
}

impl Catalog {
    pub fn new(store: &Store) -> Self {
        let mut catalog = Self::default();
        let mut variants = HashSet::default();
        for item in store.item_ixs() {
            for name in std::iter::once(&store[item].name).chain(&store[item].aliases) {
                let tokens = tokens(name);
                let head = head(&tokens);
                for (position, token) in tokens.iter().enumerate() {
                    let word = catalog.add(token);
                    push_once(&mut word.items, item);
                    if Some(position) == head {
                        push_once(&mut word.heads, item);
                    }
                }
            }
            let names = store[item]
                .variants
                .iter()
                .flat_map(|v| std::iter::once(&v.name).chain(&v.aliases));
            for token in names.filter(|name| variants.insert(*name)).flat_map(|name| tokens(name)) {
                catalog.add(&token).names_variant = true;
            }
        }
        catalog
    }

    fn add(&mut self, token: &Token) -> &mut Word {
        let key = token.key.as_str();
        if !self.words.contains_key(key) && !token.is_number() {
            let sound = Sound::of([key]);
            self.by_outline.entry(sound.outline()).or_default().push((key.into(), sound));
        }
        self.words.entry(key.into()).or_default()
    }

    /// Whether the word is in the name of an item or a variant.
    pub fn knows(&self, key: &str) -> bool {
        self.words.contains_key(key)
    }

    /// Whether the word picks a variant, here or in most shops.
    pub fn names_variant(&self, key: &str) -> bool {
        self.words.get(key).is_some_and(|word| word.names_variant) || synonyms(key).is_some()
    }

    /// The items with this word in a name.
    pub fn items(&self, key: &str) -> &[ItemIx] {
        self.words.get(key).map_or(&[], |word| &word.items)
    }

    /// The items that are a kind of this word.
    pub fn kinds_of(&self, key: &str) -> &[ItemIx] {
        self.words.get(key).map_or(&[], |word| &word.heads)
    }

    /// The items with all these words in their names.
    pub fn with_all(&self, keys: &[&str]) -> Vec<ItemIx> {
        let lists: Vec<_> = keys.iter().map(|key| self.items(key)).collect();
        let shortest = lists.iter().copied().min_by_key(|list| list.len()).unwrap_or_default();
        let is_in_all = |item: &ItemIx| lists.iter().all(|list| list.binary_search(item).is_ok());
        shortest.iter().copied().filter(is_in_all).collect()
    }

    /// The other items that are the same kind of thing as this one, and itself.
    pub fn siblings(&self, store: &Store, item: ItemIx) -> &[ItemIx] {
        let tokens = tokens(&store[item].name);
        head(&tokens).map_or(&[], |head| self.kinds_of(&tokens[head].key))
    }

    /// The words that might have been misheard as this sound.
    pub fn sounding_like(&self, sound: &Sound) -> &[(Box<str>, Sound)] {
        self.by_outline.get(&sound.outline()).map_or(&[], Vec::as_slice)
    }
}

/// Every word that can pick this variant.
pub fn variant_keys(variant: &Variant) -> Vec<String> {
    let mut own: Vec<_> = std::iter::once(&variant.name)
        .chain(&variant.aliases)
        .flat_map(|name| keys(name))
        .collect();
    let others: Vec<_> = own.iter().filter_map(|key| synonyms(key)).flatten().cloned().collect();
    own.extend(others);
    own
}

/// The place of the noun that says what a thing is.
fn head(name: &[Token]) -> Option<usize> {
    let preposition = name
        .iter()
        .skip(1)
        .position(|token| ["of", "with", "for", "in", "on"].contains(&&*token.key));
    name[..preposition.map_or(name.len(), |before| before + 1)]
        .iter()
        .rposition(|token| !token.is_number())
}

fn push_once(items: &mut Vec<ItemIx>, item: ItemIx) {
    if items.last() != Some(&item) {
        items.push(item);
    }
}
