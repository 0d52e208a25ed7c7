//! Phrase patterns over tokens. `data/clean.txt` describes their notation.
//!
//! A pattern maps the set of places where it may start to the set where it may end. The sets are
//! bit masks, so every way of matching is followed at once and nothing backtracks.

mod notation;

use std::ops::Range;
use std::sync::LazyLock;

use crate::spoken::{Gap, Token};
use notation::{Grammar, Pattern};

/// Bit `i` is the place before token `i`.
pub(super) type Places = u128;

/// The most tokens in a sentence: there is one more place than tokens.
pub(super) const MOST_TOKENS: usize = Places::BITS as usize - 1;

pub(super) const EVERYWHERE: Places = Places::MAX;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(concat!(
        include_str!("../data/clean.txt"),
        include_str!("../data/questions.txt"),
        include_str!("../data/everyday.txt"),
        include_str!("../data/heard.txt"),
        include_str!("../data/claims.txt"),
    ))
});

/// The grammar, applied to one run of tokens.
#[derive(Debug)]
pub(super) struct Matcher {
    /// Where the words of each class stand.
    classes: Vec<Places>,
    /// A slot's name, the places where it starts, and its length.
    slots: Vec<(&'static str, Places, usize)>,
    length: usize,
}

impl Matcher {
    /// There must be at most [`MOST_TOKENS`].
    pub fn new(tokens: &[Token]) -> Self {
        let length = tokens.len();
        let mut classes = vec![0; GRAMMAR.class_ids.len()];
        let (mut breaks, mut questions): (Places, Places) = (1 | 1 << length, 0);
        for (at, token) in tokens.iter().enumerate() {
            for &class in GRAMMAR.classes_of.get(&token.text).into_iter().flatten() {
                classes[class] |= 1 << at;
            }
            breaks |= Places::from(!token.runs_on()) << (at + 1);
            questions |= Places::from(token.gap == Gap::Question) << (at + 1);
        }
        let slots = vec![
            ("any", (1 << length) - 1, 1),
            ("break", breaks, 0),
            ("joined", !breaks, 0),
            ("question", questions, 0),
            ("end", 1 << length, 0),
        ];
        Self { classes, slots, length }
    }

    /// Lets `@slot` match these tokens.
    pub fn fill(&mut self, slot: &'static str, tokens: Range<usize>) {
        self.slots.push((slot, 1 << tokens.start, tokens.len()));
    }

    /// Lets `@gate` match anywhere, taking no token.
    pub fn open(&mut self, gate: &'static str) {
        self.slots.push((gate, EVERYWHERE, 0));
    }

    /// Where `rule` can end, if it starts at one of `starts`.
    pub fn ends(&self, rule: &str, starts: Places) -> Places {
        self.follow(GRAMMAR.rule(rule), starts & EVERYWHERE >> (MOST_TOKENS - self.length))
    }

    /// Whether `rule` accounts for every token.
    pub fn is(&self, rule: &str) -> bool {
        self.ends(rule, 1) >> self.length & 1 == 1
    }

    /// Whether `rule` matches anywhere.
    pub fn has(&self, rule: &str) -> bool {
        self.ends(rule, EVERYWHERE) != 0
    }

    /// The longest match of `rule` at the first place that has one.
    pub fn find(&self, rule: &str) -> Option<Range<usize>> {
        let longest =
            |start: usize| Some(start..self.ends(rule, 1 << start).checked_ilog2()? as usize);
        self.has(rule).then(|| (0..self.length).find_map(longest))?
    }

    /// Whether a match of `rule` starts at token `at`.
    pub fn starts_at(&self, rule: &str, at: usize) -> bool {
        self.ends(rule, 1 << at) != 0
    }

    /// Whether a match of `rule` ends just before token `at`.
    pub fn leads_to(&self, rule: &str, at: usize) -> bool {
        self.ends(rule, EVERYWHERE) >> at & 1 == 1
    }

    fn follow(&self, pattern: &Pattern, starts: Places) -> Places {
        match pattern {
            Pattern::Word(class) => (starts & self.classes[*class]) << 1,
            Pattern::Slot(name) => {
                let filled = self.slots.iter().filter(|(slot, ..)| slot == name);
                filled.fold(0, |ends, (_, places, length)| ends | (starts & places) << length)
            }
            Pattern::Rule(rule) => self.follow(&GRAMMAR.rules[*rule], starts),
            Pattern::Ahead(rule, wanted) => {
                let fits =
                    |place: &Places| (self.follow(&GRAMMAR.rules[*rule], *place) != 0) == *wanted;
                each(starts).filter(fits).sum()
            }
            Pattern::Sequence(parts) => {
                let next = |at, part| Some(self.follow(part, at)).filter(|&ends| ends != 0);
                parts.iter().try_fold(starts, next).unwrap_or(0)
            }
            Pattern::Choice(options) => {
                options.iter().fold(0, |ends, option| ends | self.follow(option, starts))
            }
            Pattern::Optional(inner) => starts | self.follow(inner, starts),
            Pattern::Repeated(inner) => {
                let (mut ends, mut fresh) = (0, starts);
                while fresh != 0 {
                    fresh = self.follow(inner, fresh) & !ends;
                    ends |= fresh;
                }
                ends
            }
        }
    }
}

/// Each place of a set, as a set of its own.
fn each(mut places: Places) -> impl Iterator<Item = Places> {
    std::iter::from_fn(move || {
        let first = Places::checked_shl(1, places.trailing_zeros())?;
        places ^= first;
        Some(first)
    })
}

/// Whether any rule has `word`.
pub(super) fn is_known(word: &str) -> bool {
    GRAMMAR.classes_of.contains_key(word)
}

/// Whether `word` alone is a match of `rule`, which must be a plain list of words.
pub(super) fn is_one_of(rule: &str, word: &str) -> bool {
    let Pattern::Word(class) = GRAMMAR.rule(rule) else {
        panic!("`{rule}` is not a plain list of words");
    };
    GRAMMAR.classes_of.get(word).is_some_and(|classes| classes.contains(class))
}
