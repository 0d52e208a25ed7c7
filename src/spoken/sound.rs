//! How alike two words sound, for names that a recogniser has misspelled.
//!
//! The sounds are guessed from the spelling. A changed consonant is costly, so "cherry" is far from
//! "berry" and "potato" from "tomato", though they are close as letters.

use std::sync::LazyLock;

use super::{cells, rows};

static SPELLINGS: LazyLock<Vec<[&str; 3]>> =
    LazyLock::new(|| rows(include_str!("data/sounds.txt")).map(cells).collect());

/// What it costs to hear one sound as another, by their bytes, where a vowel is stressed.
static CHANGES: LazyLock<Vec<[f32; 128]>> = LazyLock::new(|| {
    let likeness: Vec<_> = rows(include_str!("data/likeness.txt")).map(cells).collect();
    let mut changes = vec![[1.0; 128]; 128];
    // Of the rows that hold both sounds, the first counts.
    for &[sounds, cost] in [["aeiouAEIOU", "0.4"]].iter().chain(likeness.iter().rev()) {
        for (a, b) in sounds.bytes().flat_map(|a| sounds.bytes().map(move |b| (a, b))) {
            changes[usize::from(a)][usize::from(b)] = cost.parse().expect("a cost is a number");
        }
    }
    changes.iter_mut().enumerate().for_each(|(sound, costs)| costs[sound] = 0.0);
    changes
});
const UNSTRESSED_CHANGE: f32 = 0.05;

/// A run of sounds, one byte each.
#[derive(Clone, Debug, Default)]
pub struct Sound(Vec<u8>);

impl Sound {
    /// The sound of some words said together.
    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sounds = Vec::new();
        for word in words.into_iter().filter(|word| word.is_ascii()) {
            let mut rest = word;
            while !rest.is_empty() {
                let (letters, sound) = next_sound(&word[..word.len() - rest.len()], rest);
                sounds.extend(sound.bytes());
                rest = &rest[letters..];
            }
        }
        sounds.dedup();
        Self(sounds)
    }

    /// How many sounds there are.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The families of its firm consonants. Words that sound alike have the same outline.
    pub fn outline(&self) -> Vec<u8> {
        let families = ["pbfv", "tdT", "kgXCSjsz", "mn"];
        let family =
            |&sound: &u8| families.iter().position(|family| family.as_bytes().contains(&sound));
        let mut outline: Vec<u8> =
            self.0.iter().filter_map(family).map(|family| family as u8).collect();
        outline.dedup();
        outline
    }

    /// An edit distance in which a wholly different consonant costs 1.
    pub fn distance(&self, other: &Self) -> f32 {
        let (a, b) = (&self.0, &other.0);
        // For each sound of `b`: what leaving it out costs, and the distance up to it.
        let mut row = Vec::with_capacity(b.len());
        let mut last = 0.0;
        for j in 0..b.len() {
            let left_out = omission(b, j);
            last += left_out;
            row.push((left_out, last));
        }
        let (mut first, mut after_vowel) = (0.0, false);
        for (i, &sound) in a.iter().enumerate() {
            let (changes, left_out) = (&CHANGES[usize::from(sound)], omission(a, i));
            let is_unstressed = after_vowel && is_vowel(sound);
            let mut diagonal = first;
            first += left_out;
            last = first;
            for (&other, (other_left_out, distance)) in b.iter().zip(&mut row) {
                let change = if is_unstressed && other != sound && is_vowel(other) {
                    UNSTRESSED_CHANGE
                } else {
                    changes[usize::from(other)]
                };
                last = (diagonal + change).min(*distance + left_out).min(last + *other_left_out);
                diagonal = std::mem::replace(distance, last);
            }
            after_vowel |= is_vowel(sound);
        }
        last
    }
}

/// How many of the letters make the next sound, and that sound.
fn next_sound<'a>(before: &str, rest: &'a str) -> (usize, &'a str) {
    let fitting = SPELLINGS.iter().find_map(|&[letters, follows, sound]| {
        let letters = letters.strip_prefix('^').filter(|_| before.is_empty()).unwrap_or(letters);
        let after = rest.strip_prefix(letters)?;
        let fits = match (follows, after.as_bytes()) {
            ("", _) => true,
            // The only vowel of "bred" or "her" is no ending.
            ("$", []) => !letters.starts_with('e') || before.bytes().any(is_vowel),
            ("E", [consonant, b'e'] | [consonant, b'e', b'd']) => !is_vowel(*consonant),
            (_, [next, ..]) => follows.as_bytes().contains(next),
            _ => false,
        };
        fits.then_some((letters.len(), sound))
    });
    fitting.unwrap_or((1, &rest[..1]))
}

fn is_vowel(sound: u8) -> bool {
    matches!(sound.to_ascii_lowercase(), b'a' | b'e' | b'i' | b'o' | b'u')
}

fn omission(sounds: &[u8], at: usize) -> f32 {
    let after_vowel = at > 0 && is_vowel(sounds[at - 1]);
    match sounds[at] {
        b'D' => 0.1,
        b'r' if after_vowel => 0.2,
        b'h' | b'w' | b'y' | b'r' => 0.35,
        // A last vowel is a whole syllable: "coke" is not "cocoa".
        sound if is_vowel(sound) && at + 1 == sounds.len() && !after_vowel => 0.7,
        sound if is_vowel(sound) => 0.3,
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mishearings_are_nearer_than_other_words() {
        let distance = |a: &str, b: &str| Sound::of(a.split(' ')).distance(&Sound::of([b]));
        for (heard, name) in
            [("court auto", "cortado"), ("mocker", "mocha"), ("rench", "wrench"), ("ice", "iced")]
        {
            assert!(distance(heard, name) < 0.45, "{heard}");
            assert_eq!(Sound::of(heard.split(' ')).outline(), Sound::of([name]).outline());
        }
        for (heard, name) in [("cherry", "berry"), ("potato", "tomato"), ("coke", "cocoa")] {
            assert!(distance(heard, name) > 0.65, "{heard}");
        }
    }
}
