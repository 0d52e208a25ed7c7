//! Warnings for the store's author, about what a customer's words may not tell apart.

use indexmap::IndexMap;

use super::Router;
use super::english::{Sound, Token, tokens};
use super::selector::Target;
use crate::store::ItemIx;

/// More warnings of one kind than this are not read.
const MOST_WARNINGS: usize = 20;
/// Names that are nearer than this may be heard as each other.
const ALIKE: f32 = 0.45;
/// Each name is compared with this many of like outline, which bounds the time in a large store.
const MOST_COMPARED: usize = 50;

impl Router {
    /// Lines that the selector confuses, and names that sound alike. Each says how to mend it.
    pub fn warnings(&self) -> Vec<String> {
        [self.confused_lines(), self.names_alike()].concat()
    }

    /// An ask that goes to another line once it is left out shows where new wordings will go.
    fn confused_lines(&self) -> Vec<String> {
        let name = |target| match target {
            Target::Line(line) => Some(self.store[line].line.id().as_str()),
            Target::OffLimits => Some("off_limits"),
            Target::Field(_) | Target::Unknown => None,
        };
        let mut confusions = IndexMap::<_, Vec<&str>>::new();
        for (example, scores) in self.selector.held_out() {
            let pair = name(example.target).zip(scores.winner(1.0).and_then(name));
            if let Some(pair) = pair.filter(|(own, other)| own != other) {
                confusions.entry(pair).or_default().push(&example.text);
            }
        }
        confusions.sort_by_cached_key(|_, asks| std::cmp::Reverse(asks.len()));
        let warning = |((own, other), asks): ((&str, &str), Vec<&str>)| {
            let asks = asks.join("\" or \"");
            format!(
                "questions like \"{asks}\" may get `{other}` and not `{own}`; give `{own}` more asks of that kind, or join the two"
            )
        };
        confusions.into_iter().take(MOST_WARNINGS).map(warning).collect()
    }

    fn names_alike(&self) -> Vec<String> {
        let store = &self.store;
        let mut by_outline = IndexMap::<_, Vec<(ItemIx, &str, Sound)>>::new();
        let mut warnings = Vec::new();
        for item in store.item_ixs() {
            for name in std::iter::once(&store[item].name).chain(&store[item].aliases) {
                let (numbers, words): (Vec<_>, Vec<_>) =
                    tokens(name).into_iter().partition(Token::is_number);
                let sound = Sound::of(words.iter().map(|word| &*word.key));
                let numbers: Vec<_> = numbers.into_iter().map(|number| number.key).collect();
                let earlier = by_outline.entry((sound.outline(), numbers)).or_default();
                let mut others = earlier
                    .iter()
                    .rev()
                    .take(MOST_COMPARED)
                    .filter(|(other, other_name, _)| *other != item && *other_name != &**name);
                if let Some((_, other, _)) =
                    others.find(|(.., other)| sound.len() > 0 && sound.distance(other) < ALIKE)
                {
                    warnings.push(format!("\"{other}\" and \"{name}\" sound alike; rename one, or add a word that tells them apart"));
                }
                if warnings.len() == MOST_WARNINGS {
                    return warnings;
                }
                earlier.push((item, name, sound));
            }
        }
        warnings
    }
}
