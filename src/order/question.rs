//! Asks for the first thing that a basket leaves open, and names an option's values.

use super::grammar::Role;
use super::marks::{Detail, Kind};
use super::{Basket, Counter};
use crate::store::{Line, Slot, Store, Subject};

/// Past this many choices, only the first few are read out.
pub const MOST_CHOICES: usize = 5;

/// The next question, or `None` if the basket is settled.
pub fn next(store: &Store, basket: &Basket) -> Option<Line> {
    if basket.unplaced.is_some() {
        return store.compose("action_ask_item", &[]);
    }
    let row = &basket.rows[basket.asked()?];
    let (items, subject) = (row.items(), row.subjects[0]);
    let name = ("name", Slot::Name(subject.item.into()));
    let open = row.options.iter().find(|(_, value)| value.is_none());
    if items.len() > 1 {
        let names = items.into_iter().map(|item| Slot::Name(Subject::from(item)));
        choose(store, ["clarify", "clarify_many"], name, names.collect())
    } else if row.is_guess {
        store.compose("clarify_one", &[name])
    } else if row.subjects.len() > 1 {
        let variants = row.subjects.iter().copied().map(Slot::Variant);
        choose(store, ["action_ask_variant", "action_ask_many"], name, variants.collect())
    } else if let Some((&option, _)) = open {
        let values = (0..store[option].values.len()).map(|value| Slot::OptionValue(option, value));
        choose(store, ["action_ask_variant", "action_ask_many"], name, values.collect())
    } else {
        let most = Slot::Count(store.most_of(basket.action, subject) as usize);
        let template = if row.was_too_many { "action_ask_fewer" } else { "action_ask_count" };
        store.compose(template, &[("name", Slot::Plural(subject)), ("count", most)])
    }
}

impl Counter<'_> {
    /// The answer to a question about one option and nothing else: "what milks do you have?".
    pub fn choices(&self, text: &str) -> Option<Line> {
        let store = self.store;
        let marks = (!store.actions().is_empty()).then(|| self.marks(text))?;
        let mut options = marks.iter().filter_map(|mark| match &mark.kind {
            Kind::Common(_) => None,
            Kind::Detail(Detail::Option(option)) => Some(Some(*option)),
            Kind::Detail(Detail::Choice { values, .. }) => {
                Some(values.first().map(|&(option, _)| option))
            }
            _ => Some(None),
        });
        let option = options.next()??;
        let is_asked = marks.iter().any(|mark| mark.is(Role::Offer));
        let values = (0..store[option].values.len()).map(|value| Slot::OptionValue(option, value));
        let line = choose(
            store,
            ["action_choices", "action_choices_many"],
            ("name", Slot::Option(option)),
            values.collect(),
        );
        line.filter(|_| is_asked && options.all(|other| other == Some(option)))
    }
}

fn choose(
    store: &Store,
    [few, many]: [&str; 2],
    name: (&str, Slot),
    mut choices: Vec<Slot>,
) -> Option<Line> {
    let count = choices.len();
    choices.truncate(MOST_CHOICES);
    let slots = [name, ("count", Slot::Count(count)), ("choices", Slot::OneOf(choices))];
    store.compose(if count > MOST_CHOICES { many } else { few }, &slots)
}
