//! Says what each word of an utterance is: an item, a choice, a count, a common word, or unknown.

use std::ops::Range;

use super::Counter;
use super::grammar::{COUNTS, ROLES, Role};
use super::vocabulary::Pick;
use crate::route::Fit;
use crate::route::english::{Gap, Token, tokens};
use crate::spoken::{self, Reading};
use crate::store::{ItemIx, OptionIx, Subject};

/// A word, or a phrase that acts as one.
#[derive(Clone, Debug)]
pub struct Mark {
    pub kind: Kind,
    /// Its words, in the form in which they are matched.
    pub key: String,
    pub bytes: Range<usize>,
    /// The punctuation before it.
    pub gap: Gap,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Item(Named),
    Detail(Detail),
    Count(u32),
    Common(Role),
    /// It asks about a field, as "price" does.
    Cue,
    Unknown,
}

/// The items that a name could mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub subjects: Vec<Subject>,
    pub fit: Fit,
    pub is_plural: bool,
}

/// Something said of an item.
#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    /// A word for a variant or an option's value. Which it is depends on the item.
    Choice { variant: Option<String>, values: Vec<Pick> },
    /// An option, without its value.
    Option(OptionIx),
    /// As it comes.
    Plain,
    /// Something that the store has no word for.
    Wish,
}

impl Mark {
    pub fn is(&self, role: Role) -> bool {
        self.kind == Kind::Common(role)
    }

    pub fn is_any(&self, roles: &[Role]) -> bool {
        roles.iter().any(|&role| self.is(role))
    }

    pub fn is_common(&self) -> bool {
        matches!(self.kind, Kind::Common(_))
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item(_))
    }

    pub fn is_unknown(&self) -> bool {
        self.kind == Kind::Unknown
    }
}

impl Counter<'_> {
    pub(super) fn marks(&self, text: &str) -> Vec<Mark> {
        let mut tokens = tokens(text);
        tokens.dedup_by(|next, last| next.key == last.key && !next.is_number());
        let mut marks = self.tag(text, &tokens);
        if self.mend_options(&marks, &mut tokens) {
            marks = self.tag(text, &tokens);
        }
        self.settle_pairs(&mut marks);
        if let Some(first) =
            marks.first_mut().filter(|first| first.is_unknown() && is_slurred_request(&first.key))
        {
            first.kind = Kind::Common(Role::Request);
        }
        marks
    }

    fn tag(&self, text: &str, tokens: &[Token]) -> Vec<Mark> {
        let mut marks: Vec<Mark> = Vec::new();
        for clause in tokens.chunk_by(|_, next| next.gap == Gap::None) {
            let keys: Vec<_> = clause.iter().map(|token| token.key.as_str()).collect();
            let mut at = 0;
            while at < keys.len() {
                let bytes =
                    |length: usize| clause[at].bytes.start..clause[at + length - 1].bytes.end;
                let named = self.store.names().at(&keys, at).map(|name| {
                    let length = name.words.len();
                    (length, Kind::Item(self.named(name.items, Fit::Named, &text[bytes(length)])))
                });
                let count = clause[at].is_number().then(|| count_in(keys[at])).flatten();
                let (length, kind) = self.longest(&keys[at..], named, count, marks.last());
                let key = keys[at..at + length].join(" ");
                marks.push(Mark { kind, key, bytes: bytes(length), gap: clause[at].gap });
                at += length;
            }
        }
        marks
    }

    /// The longest phrase at the start of `keys`. Among equals, the store's words come first.
    fn longest(
        &self,
        keys: &[&str],
        item: Option<(usize, Kind)>,
        count: Option<u32>,
        before: Option<&Mark>,
    ) -> (usize, Kind) {
        let common = ROLES.longest(keys).map(|(length, &role)| (length, role));
        let variant =
            self.is_variant(keys, count.is_some(), common, before).then(|| keys[0].to_owned());
        let choice = |variant, values| Kind::Detail(Detail::Choice { variant, values });
        let value = self.vocabulary.values.longest(keys).map(|(length, values)| {
            (length, choice(variant.clone().filter(|_| length == 1), values.clone()))
        });
        let option = self.vocabulary.options.longest(keys);
        let option = option.map(|(length, &option)| (length, Kind::Detail(Detail::Option(option))));
        // Where "milk" is an item too, "with milk" is the option.
        let is_added = before.is_some_and(|mark| mark.is(Role::With) || mark.is(Role::Without));
        let own = if is_added { [value, option, item] } else { [item, value, option] };
        let others = [
            variant.map(|key| (1, choice(Some(key), Vec::new()))),
            COUNTS.longest(keys).map(|(length, &count)| (length, Kind::Count(count))),
            common.map(|(length, role)| (length, Kind::Common(role))),
            count.map(|count| (1, Kind::Count(count))),
            self.router.cue(keys).map(|length| (length, Kind::Cue)),
        ];
        let found = own.into_iter().chain(others).flatten();
        found.min_by_key(|(length, _)| std::cmp::Reverse(*length)).unwrap_or((1, Kind::Unknown))
    }

    fn is_variant(
        &self,
        keys: &[&str],
        is_number: bool,
        common: Option<(usize, Role)>,
        before: Option<&Mark>,
    ) -> bool {
        let router = self.router;
        // "A twelve", "size twelve" and "twelve ounce" are no counts.
        let is_measure = || {
            before.is_some_and(|mark| {
                mark.is(Role::A) || mark.key == "size" || matches!(mark.kind, Kind::Count(_))
            }) || keys.get(1).is_some_and(|unit| self.has_variant_named(keys[0], unit))
        };
        router.names_variant(keys[0])
            && common.is_none_or(|(_, role)| role.may_name() && router.knows(keys[0]))
            && (!is_number || is_measure())
    }

    fn has_variant_named(&self, number: &str, unit: &str) -> bool {
        let keys = [number.to_owned(), unit.to_owned()];
        let fits = |item| {
            self.store.variants(item).len() > 0 && !self.router.narrow(item, &keys, &[]).is_empty()
        };
        self.router.names_variant(unit)
            && self.store.item_ixs().take(super::MOST_CANDIDATES).any(fits)
    }

    pub(super) fn named(&self, items: &[ItemIx], fit: Fit, written: &str) -> Named {
        let ends_in_s = |text: &str| {
            text.trim_end_matches(|c: char| !c.is_alphanumeric()).ends_with(['s', 'S'])
        };
        let is_always_so = |&item: &ItemIx| {
            std::iter::once(&self.store[item].name)
                .chain(&self.store[item].aliases)
                .any(|name| ends_in_s(name))
        };
        let is_plural = ends_in_s(written) && !items.iter().any(is_always_so);
        Named { subjects: items.iter().map(|&item| item.into()).collect(), fit, is_plural }
    }

    /// Respells unknown words, alone or with a neighbour, as the option's word that they sound like.
    /// Says whether it changed any.
    fn mend_options(&self, marks: &[Mark], tokens: &mut Vec<Token>) -> bool {
        let mut is_changed = false;
        for mark in
            marks.iter().rev().filter(|mark| mark.is_unknown() && !self.router.knows(&mark.key))
        {
            let is_it = |token: &Token| token.bytes == mark.bytes && token.key == mark.key;
            let Some(at) = tokens.iter().position(is_it) else { continue };
            let key = |at: usize| tokens.get(at).map_or("", |token| token.key.as_str());
            let respelled =
                [at..at + 1, at..at + 2, at.wrapping_sub(1)..at + 1].into_iter().find_map(|span| {
                    let heard: Vec<_> =
                        tokens.get(span.clone())?.iter().map(|token| token.key.as_str()).collect();
                    let word = self.vocabulary.respell(
                        &heard,
                        key(span.start.wrapping_sub(1)),
                        key(span.end),
                    )?;
                    Some((span, word.to_owned()))
                });
            if let Some((span, key)) = respelled {
                let bytes = tokens[span.start].bytes.start..tokens[span.end - 1].bytes.end;
                let token = Token { key, bytes, gap: tokens[span.start].gap };
                tokens.splice(span, [token]);
                is_changed = true;
            }
        }
        is_changed
    }

    /// Settles the words whose meaning depends on the next one.
    fn settle_pairs(&self, marks: &mut [Mark]) {
        for at in 1..marks.len() {
            let [first, second] = &mut marks[at - 1..=at] else { unreachable!("a pair is two") };
            if second.gap != Gap::None {
                continue;
            }
            let keys: Vec<_> = second.key.split(' ').collect();
            let option =
                self.vocabulary.options.longest(&keys).filter(|(length, _)| *length == keys.len());
            let option = option.map(|(_, &option)| Kind::Detail(Detail::Option(option)));
            let is_variant =
                matches!(&second.kind, Kind::Detail(Detail::Choice { variant: Some(_), .. }));
            let filler = Kind::Common(Role::Filler);
            match (&first.kind, &second.kind, option) {
                (Kind::Common(Role::Various), Kind::Detail(_), Some(_)) => {
                    (first.kind, second.kind) = (Kind::Common(Role::Thing), filler)
                }
                // "Regular milk" is the milk that it comes with.
                (Kind::Common(Role::Plain), Kind::Detail(_), Some(option)) => {
                    (first.kind, second.kind) = (Kind::Common(Role::Not), option)
                }
                // "Coconut milk" is not milk, and the question that follows lists what there is.
                (Kind::Unknown | Kind::Cue, Kind::Detail(_), Some(option)) => {
                    (first.kind, second.kind) = (filler, option)
                }
                // "Two sugars" counts no items.
                (Kind::Count(1), Kind::Detail(_), Some(_)) => first.kind = filler,
                (Kind::Count(_), Kind::Detail(_), Some(_)) => first.kind = Kind::Common(Role::Wish),
                (Kind::Detail(_), Kind::Common(Role::Free), _) => first.kind = filler,
                // "Extra large" is not large.
                (Kind::Common(Role::Extra), ..) if is_variant => second.kind = filler,
                (Kind::Common(Role::No), Kind::Detail(_) | Kind::Item(_) | Kind::Unknown, _)
                    if !is_variant =>
                {
                    first.kind = Kind::Common(Role::Without)
                }
                (Kind::Common(Role::Hot), Kind::Item(_), _) => {
                    first.kind = Kind::Common(Role::Nice)
                }
                // "Vegan" before a name is a part of it.
                (Kind::Cue, Kind::Item(_), _) => first.kind = Kind::Unknown,
                _ => {}
            }
        }
    }
}

/// A recogniser may write a verb and its "a" as one word: "getter", "grabba".
fn is_slurred_request(key: &str) -> bool {
    let stems = ["er", "a"].into_iter().filter_map(|ending| key.strip_suffix(ending));
    let mut verbs = stems.flat_map(|stem| [stem, stem.strip_suffix(|_| true).unwrap_or(stem)]);
    verbs.any(|verb| ROLES.longest(&[verb]) == Some((1, &Role::Request)))
}

fn count_in(key: &str) -> Option<u32> {
    let figures = spoken::read(key);
    let figure = figures
        .first()
        .filter(|figure| figure.span.len() == key.len() && figure.form == spoken::Form::Bare)?;
    figure.readings.iter().find_map(|reading| match reading {
        Reading::Number(number) if number.is_integer() => {
            Some(u32::try_from(*number).unwrap_or(u32::MAX))
        }
        _ => None,
    })
}
