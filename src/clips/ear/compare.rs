//! Whether what was heard in a clip says what its text says.
//!
//! The two are aligned. Figures and negations must match. The store's own values, such as an
//! allergen, must at least sound right. Other words may differ somewhat, since a recogniser cannot
//! spell every product's name.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::spoken::{
    Figure, Reading, Sound, cells, figures, rows, singular, spell_out, tokens, words,
};

/// The most parts on one side that are matched as one: a long number may come digit by digit.
const LONGEST_RUN: usize = 12;
/// The same, for parts that are matched by their sound.
const LONGEST_SOUND: usize = 4;

static FIRM: LazyLock<HashMap<String, Weight>> = LazyLock::new(|| {
    let row = |[kind, list]: [&'static str; 2]| {
        let weight = if kind == "negation" { Weight::Negation } else { Weight::Exact };
        list.split_whitespace().map(move |word| (singular(word).into_owned(), weight))
    };
    rows(include_str!("words.txt")).map(cells).flat_map(row).collect()
});

/// How much it matters that a part is heard right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Plain,
    Value,
    Exact,
    Negation,
}

/// A word, or all the words of a figure.
pub struct Part {
    pub words: Vec<String>,
    pub weight: Weight,
    figure: Option<Figure>,
}

/// `values` holds the singulars of the words in the store's values.
pub fn parts(text: &str, values: &HashSet<String>) -> Vec<Part> {
    let tokens = tokens(text);
    let mut figures = figures(&tokens).into_iter().peekable();
    let (mut parts, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let figure = figures.next_if(|figure| figure.tokens.start == at);
        at = figure.as_ref().map_or(at + 1, |figure| figure.tokens.end);
        let key = singular(&token.text);
        let weight = match &figure {
            Some(_) => Weight::Exact,
            None if values.contains(&*key) => FIRM.get(&*key).copied().unwrap_or(Weight::Value),
            None => FIRM.get(&*key).copied().unwrap_or(Weight::Plain),
        };
        let span = figure.as_ref().map_or(&token.span, |figure| &figure.span);
        let words = words(&spell_out(&text[span.clone()]));
        parts.extend((!words.is_empty()).then_some(Part { words, weight, figure }));
    }
    parts
}

pub fn agrees(meant: &[Part], heard: &[Part]) -> bool {
    // The fewest plain words to pass over, to align the first `i` of one with the first `j` of the other.
    let mut fewest = vec![vec![usize::MAX; heard.len() + 1]; meant.len() + 1];
    fewest[0][0] = 0;
    let allowed = 2 + meant.len() * 2 / 3;
    for i in 0..=meant.len() {
        for j in 0..=heard.len() {
            let so_far = fewest[i][j];
            // Far from the diagonal nothing can match, and a long line would take long.
            if so_far > allowed
                || i.abs_diff(j) > 2 * LONGEST_RUN + meant.len().abs_diff(heard.len())
            {
                continue;
            }
            for a in 0..=LONGEST_RUN.min(meant.len() - i) {
                for b in 0..=LONGEST_RUN.min(heard.len() - j) {
                    if fewest[i + a][j + b] > so_far
                        && let Some(cost) = cost(&meant[i..i + a], &heard[j..j + b])
                    {
                        fewest[i + a][j + b] = fewest[i + a][j + b].min(so_far + cost);
                    }
                }
            }
        }
    }
    fewest[meant.len()][heard.len()] <= allowed
}

/// What it costs to take one run for the other, if that is possible.
fn cost(meant: &[Part], heard: &[Part]) -> Option<usize> {
    match (meant, heard) {
        ([lone], []) | ([], [lone]) => (lone.weight == Weight::Plain).then_some(1),
        ([], _) | (_, []) => None,
        _ => (same_figures(meant, heard) || sound_alike(meant, heard)).then_some(0),
    }
}

fn said(parts: &[Part]) -> impl Iterator<Item = &str> + Clone {
    parts.iter().flat_map(|part| &part.words).map(String::as_str)
}

fn sound_alike(meant: &[Part], heard: &[Part]) -> bool {
    if meant.len().max(heard.len()) > LONGEST_SOUND {
        return false;
    } else if said(meant).map(singular).eq(said(heard).map(singular)) {
        return true;
    }
    // A word that both sides have would lend its length to the allowance of its neighbours.
    let is_shared = |part: &Part| heard.iter().any(|other| other.words == part.words);
    if meant.iter().any(is_shared) {
        return false;
    }
    let weight =
        |parts: &[Part]| parts.iter().map(|part| part.weight).max().unwrap_or(Weight::Plain);
    let (wanted, found) = (Sound::of(said(meant)), Sound::of(said(heard)));
    let loose = 0.3 + 0.2 * wanted.len() as f32;
    let allowance = match (weight(meant), weight(heard)) {
        (Weight::Negation, Weight::Negation) => return meant.len() == 1 && heard.len() == 1,
        (Weight::Negation, _)
        | (_, Weight::Negation)
        | (Weight::Exact, Weight::Exact)
        | (Weight::Value, Weight::Value) => 0.15,
        (Weight::Exact, _) => 0.45,
        _ => loose,
    };
    wanted.distance(&found) <= allowance
}

fn same_figures(meant: &[Part], heard: &[Part]) -> bool {
    if meant.iter().any(|part| part.figure.is_none()) {
        return false;
    }
    let is_meant = |word: &str| said(meant).any(|other| singular(other) == singular(word));
    if said(heard).any(|word| FIRM.contains_key(&*singular(word)) && !is_meant(word)) {
        return false;
    }
    match (meant, heard) {
        ([Part { figure: Some(a), .. }], [Part { figure: Some(b), .. }]) if a.meets(b) => true,
        // The digits of a code or a phone number are grouped as the recogniser pleases.
        _ => digits(meant).is_some_and(|wanted| Some(wanted) == digits(heard)),
    }
}

fn digits(parts: &[Part]) -> Option<String> {
    let of = |part: &Part| {
        let Some(figure) = &part.figure else {
            let mut homophones = rows(include_str!("digits.txt")).map(cells);
            return homophones
                .find(|[word, _]| part.words == [*word])
                .map(|[_, digit]| digit.into());
        };
        figure.readings.iter().find_map(|reading| match reading {
            Reading::Digits(digits) => Some(digits.clone()),
            _ => None,
        })
    };
    parts.iter().map(of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(meant: &str, heard: &str) -> bool {
        let values = ["milk", "soy", "egg", "wheat"].map(String::from).into_iter().collect();
        agrees(&parts(meant, &values), &parts(heard, &values))
    }

    #[test]
    fn other_ways_to_write_the_same_sounds_agree() {
        for (meant, heard) in [
            ("The lah-tay is four dollars and five cents.", "The latte is $4.05."),
            ("We close at seven thirty PM.", "We close at 7:30 p.m."),
            ("Call five five five, zero one nine two.", "Call 555-0192."),
            ("Dial two one four.", "Dial to 14."),
            ("It has two eggs for four.", "It has to eggs for for."),
            ("The Xochimilco bowl has no wheat.", "The so she milk o bowl has no wheat."),
            ("We do not deliver.", "We don't deliver."),
        ] {
            assert!(check(meant, heard), "{heard}");
        }
    }

    #[test]
    fn a_changed_value_or_negation_does_not() {
        for (meant, heard) in [
            ("It is fifteen dollars.", "It is $50."),
            ("It is four dollars.", "It is £4."),
            ("It is four dollars.", "It is."),
            ("Keep it at minus eighteen degrees.", "Keep it at 18 degrees."),
            ("We close at seven PM.", "We close at 7 a.m."),
            ("We close on Monday.", "We close on Sunday."),
            ("The bun is vegan.", "The bun is not vegan."),
            ("You can't park here.", "You can park here."),
            ("It contains milk and soy.", "It contains milk and egg."),
            ("It contains milk and soy.", "It contains milk."),
            ("Dogs are welcome on the patio.", "Thank you for calling us, goodbye."),
        ] {
            assert!(!check(meant, heard), "{heard}");
        }
    }
}
