//! Parses the rules. They are built in, so a fault in one is a panic on first use.

use std::iter::Peekable;

use foldhash::HashMap;

use crate::spoken::{rows, words};

#[derive(Debug)]
pub(super) enum Pattern {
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
pub(super) struct Grammar {
    pub rules: Vec<Pattern>,
    rule_ids: HashMap<&'static str, usize>,
    pub class_ids: HashMap<Vec<String>, usize>,
    pub classes_of: HashMap<String, Vec<usize>>,
}

impl Grammar {
    pub fn new(source: &'static str) -> Self {
        let mut rules: Vec<(&str, Vec<&str>)> = Vec::new();
        for row in rows(source) {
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
        if parts.len() == 1 { parts.remove(0) } else { Pattern::Sequence(parts) }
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

    pub fn rule(&self, name: &str) -> &Pattern {
        &self.rules[self.rule_id(name)]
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
