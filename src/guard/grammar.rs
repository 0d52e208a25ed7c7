//! Phrase patterns over tokens. `data/clean.txt` describes their notation.
//!
//! A pattern maps the set of places where it may start to the set where it may end. The sets are
//! bit masks, so every way of matching is followed at once and nothing backtracks.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::spoken::{Gap, Token, words};

/// Bit `i` is the place before token `i`.
pub(super) type Places = u128;

/// The most tokens in a sentence: there is one more place than tokens.
pub(super) const MOST_TOKENS: usize = Places::BITS as usize - 1;

pub(super) const EVERYWHERE: Places = Places::MAX;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(concat!(
        include_str!("data/clean.txt"),
        include_str!("data/everyday.txt"),
        include_str!("data/heard.txt"),
        include_str!("data/claims.txt"),
    ))
});

#[derive(Debug)]
enum Pattern {
    /// Any one word of a class.
    Word(usize),
    Slot(&'static str),
    Rule(usize),
    /// A place where a rule matches, or where it does not.
    Ahead(usize, bool),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Optional(Box<Pattern>),
    Repeated(Box<Pattern>),
}

#[derive(Default)]
struct Grammar {
    rules: Vec<Pattern>,
    rule_ids: HashMap<&'static str, usize>,
    class_ids: HashMap<Vec<String>, usize>,
    classes_of: HashMap<String, Vec<usize>>,
}

impl Grammar {
    fn new(source: &'static str) -> Self {
        let mut rules: Vec<(&str, Vec<&str>)> = Vec::new();
        for row in crate::spoken::rows(source) {
            let (name, body) =
                row.split_once(" =").map_or((None, row), |(n, body)| (Some(n), body));
            rules.extend(name.map(|name| (name, Vec::new())));
            rules.last_mut().expect("a rule comes first").1.extend(symbols(body));
        }
        let rule_ids: HashMap<_, _> =
            rules.iter().zip(0..).map(|((name, _), id)| (*name, id)).collect();
        assert_eq!(rule_ids.len(), rules.len(), "a rule is defined twice");
        let mut grammar = Self { rule_ids, ..Self::default() };
        for (name, body) in rules {
            let mut body = body.into_iter().peekable();
            let rule = grammar.choice(&mut body);
            assert!(body.next().is_none(), "`{name}` has a stray bracket");
            grammar.rules.push(rule);
        }
        grammar
    }

    fn choice(&mut self, symbols: &mut Peekable<std::vec::IntoIter<&'static str>>) -> Pattern {
        let (mut options, mut single_words) = (Vec::new(), Vec::new());
        loop {
            let mut ahead = symbols.clone();
            let word = ahead.next().filter(|symbol| symbol.starts_with(char::is_alphabetic));
            if word.is_some() && matches!(ahead.next(), None | Some("|" | ")" | "]")) {
                single_words.extend(symbols.next());
            } else {
                options.push(self.sequence(symbols));
            }
            if symbols.next_if_eq(&"|").is_none() {
                break;
            }
        }
        if !single_words.is_empty() {
            options.push(self.class(&single_words));
        }
        if options.len() == 1 { options.remove(0) } else { Pattern::Choice(options) }
    }

    fn sequence(&mut self, symbols: &mut Peekable<std::vec::IntoIter<&'static str>>) -> Pattern {
        let mut parts: Vec<Pattern> = Vec::new();
        while let Some(symbol) = symbols.next_if(|symbol| !matches!(*symbol, "|" | ")" | "]")) {
            let part = match symbol {
                "(" | "[" => {
                    let inner = self.choice(symbols);
                    let closer = if symbol == "(" { ")" } else { "]" };
                    assert_eq!(symbols.next(), Some(closer), "a bracket is not closed");
                    if symbol == "(" { inner } else { Pattern::Optional(inner.into()) }
                }
                "+" | "*" => {
                    let repeated =
                        Pattern::Repeated(parts.pop().expect("something to repeat").into());
                    if symbol == "+" { repeated } else { Pattern::Optional(repeated.into()) }
                }
                _ if let Some(rule) = symbol.strip_prefix(['?', '!']) => {
                    Pattern::Ahead(self.rule_id(rule), symbol.starts_with('?'))
                }
                _ if let Some(slot) = symbol.strip_prefix('@') => Pattern::Slot(slot),
                _ if let Some(rule) = symbol.strip_prefix('$') => Pattern::Rule(self.rule_id(rule)),
                word => self.class(&[word]),
            };
            parts.push(part);
        }
        assert!(!parts.is_empty(), "an alternative is empty");
        Pattern::Sequence(parts)
    }

    fn class(&mut self, members: &[&str]) -> Pattern {
        let members: Vec<String> = members.iter().map(|word| words(word).concat()).collect();
        let next = self.class_ids.len();
        let class = *self.class_ids.entry(members.clone()).or_insert(next);
        if class == next {
            members
                .into_iter()
                .for_each(|word| self.classes_of.entry(word).or_default().push(class));
        }
        Pattern::Word(class)
    }

    fn rule_id(&self, name: &str) -> usize {
        *self.rule_ids.get(name).unwrap_or_else(|| panic!("there is no rule `{name}`"))
    }
}

fn symbols(body: &'static str) -> impl Iterator<Item = &'static str> {
    let is_mark = |c: char| "|()[]*+".contains(c);
    let pieces = body.split_whitespace().flat_map(move |piece| piece.split_inclusive(is_mark));
    pieces
        .flat_map(move |piece| {
            <[_; 2]>::from(piece.split_at(piece.trim_end_matches(is_mark).len()))
        })
        .filter(|symbol| !symbol.is_empty())
}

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
            ("more", (1 << length) - 1, 0),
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
        self.follow(
            &GRAMMAR.rules[GRAMMAR.rule_id(rule)],
            starts & EVERYWHERE >> (MOST_TOKENS - self.length),
        )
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
    let Pattern::Word(class) = &GRAMMAR.rules[GRAMMAR.rule_id(rule)] else {
        panic!("`{rule}` is not a plain list of words");
    };
    GRAMMAR.classes_of.get(word).is_some_and(|classes| classes.contains(class))
}
