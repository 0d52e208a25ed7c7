//! What a store's customers are likely to say, for the recogniser to lean toward.

use foldhash::HashMap;

use crate::speech::Vocabulary;
use crate::spoken::{Reading, Value, read, spell_out, tokens, words};
use crate::store::Store;

/// A name, as the store has it.
const NAME: f32 = 1.0;
/// One word of a longer name, or a word for a field.
const TERM: f32 = 0.5;
/// A word of an example question.
const ASKED: f32 = 0.2;

#[derive(Default)]
pub struct Expected {
    pub vocabulary: Vocabulary,
    /// Neighbouring words of a name in which the first has lost "-ed", and that word as
    /// the store has it. Nobody pronounces the difference between "iced tea" and "ice tea".
    slurred: HashMap<(String, String), String>,
}

impl Expected {
    pub fn new(store: &Store) -> Self {
        let mut expected = Self::default();
        let mut names: Vec<&str> = Vec::new();
        for item in store.items() {
            names.extend([&item.name].into_iter().chain(&item.aliases).map(|name| &**name));
            for variant in &item.variants {
                names.extend(
                    [&variant.name].into_iter().chain(&variant.aliases).map(|name| &**name),
                );
            }
        }
        for value in store.options().iter().flat_map(|option| &option.values) {
            names.extend([&value.name].into_iter().chain(&value.aliases).map(String::as_str));
        }
        names.sort_unstable();
        names.dedup();
        names.into_iter().for_each(|name| expected.add_name(name));

        let fields = store.fields().iter();
        for term in fields.clone().flat_map(|field| field.words.iter().chain(&field.values)) {
            expected.vocabulary.add(&words(term), TERM);
        }
        for fact in store.facts() {
            if let Some(Value::List(entries)) = store.value(fact.subject, fact.field) {
                entries.iter().for_each(|entry| expected.vocabulary.add(&words(entry), ASKED));
            }
        }
        let asks = fields
            .flat_map(|field| &field.asks)
            .chain(
                store.lines().iter().flat_map(|line| line.asks.iter().chain(&line.built_in_asks)),
            )
            .chain(store.actions().iter().flat_map(|action| &action.asks))
            .chain(&store.off_limits().asks);
        for word in asks.flat_map(|ask| words(ask)) {
            expected.vocabulary.add(&[word], ASKED);
        }
        expected
    }

    pub fn add_name(&mut self, name: &str) {
        // The recogniser writes a figure in words or in digits as it pleases.
        let mut forms = vec![words(name), words(&spell_out(name)), words(&in_digits(name))];
        forms.dedup();
        for form in forms {
            self.vocabulary.add(&form, NAME);
            form.iter().for_each(|word| {
                self.vocabulary.add(&[word], if word.len() > 4 { TERM } else { ASKED })
            });
            for [first, second] in form.array_windows() {
                let Some(stem) = first.strip_suffix("ed").filter(|stem| stem.len() > 1) else {
                    continue;
                };
                for bare in [stem.to_owned(), format!("{stem}e")] {
                    self.slurred.insert((bare, second.clone()), first.clone());
                }
            }
        }
    }

    /// A transcript with slurred names spelled as the store spells them.
    pub fn respell(&self, text: &str, store: &Store) -> String {
        let mut text = text.to_owned();
        for [first, second] in tokens(&text).array_windows().rev() {
            let pair = (first.text.clone(), second.text.clone());
            if let Some(word) = self.slurred.get(&pair)
                && first.runs_on()
                && store.names().at(&[pair.0, pair.1], 0).is_none_or(|name| name.words.len() < 2)
            {
                text.replace_range(first.span.clone(), word);
            }
        }
        text
    }
}

/// "twelve ounce" as "12 ounce".
fn in_digits(name: &str) -> String {
    let mut name = name.to_owned();
    for figure in read(&name).iter().rev() {
        if let Some(Reading::Number(number)) =
            figure.readings.iter().find(|it| matches!(it, Reading::Number(_)))
        {
            name.replace_range(
                figure.span.clone(),
                &format!("{number} {}", figure.unit.unwrap_or_default()),
            );
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slurred_name_is_respelled_unless_it_is_a_name_itself() {
        let store = r#"
            items.a.name = "smoked trout"
            items.b.name = "waxed paper"
            items.c.name = "wax paper"
        "#;
        let store = Store::from_toml(store).unwrap();
        let respell = |text| Expected::new(&store).respell(text, &store);
        assert_eq!(
            respell("Smoke-trout in wax paper, no smoke."),
            "smoked-trout in wax paper, no smoke."
        );
        assert_eq!(words(&in_digits("six inch nail")), ["6", "inch", "nail"]);
    }
}
