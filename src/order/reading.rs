//! Decides whether words are meant for the order at all, and what they do to it.

use super::clauses::{Parted, part};
use super::grammar::Role;
use super::marks::{Detail, Kind, Mark, Named};
use super::phrases::{Opener, Phrase, Sense, Verb, phrases};
use super::{Basket, Counter};
use crate::route::{Context, Fit};
use crate::store::ActionIx;

/// Nobody orders more in one breath.
const MOST_BYTES: usize = 1000;

/// Words that are meant for an order.
#[derive(Clone, Debug)]
pub struct Said {
    /// What they do.
    pub act: Act,
    /// A question that came with them, for the router.
    pub question: Option<String>,
    /// Whether every word is accounted for, so that no model need look at them.
    pub is_plain: bool,
}

/// What the user does to an order.
#[derive(Clone, Debug)]
pub enum Act {
    /// Says yes, and nothing else. "Okay" is not `firm`: it may only acknowledge an answer.
    Yes {
        /// Whether the word can only mean yes.
        firm: bool,
    },
    /// Says no, and nothing else.
    No,
    /// Wants none of it.
    Cancel,
    /// Wants to hear it.
    Review,
    /// Starts it, or changes it.
    Edit(Edit),
}

/// Changes to a basket.
#[derive(Clone, Debug)]
pub struct Edit {
    pub(super) action: ActionIx,
    pub(super) phrases: Vec<Phrase>,
    pub(super) restarts: bool,
    /// Whether a part of it was taken for a question, though it may have been a wish.
    pub(super) is_doubtful: bool,
}

/// How far an order has come.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// Nothing has been asked for.
    Idle,
    /// A request with no items waits for a yes or a no.
    Asked,
    /// There is an order.
    Ordering(&'a Basket),
}

impl Counter<'_> {
    /// Reads an utterance. `None` if it is for the router.
    pub fn read(&self, text: &str, stage: Stage<'_>, context: &Context) -> Option<Said> {
        let is_idle = matches!(stage, Stage::Idle);
        if text.len() > MOST_BYTES
            || is_idle && !self.store.actions().iter().any(|action| action.takes_items)
        {
            return None;
        }
        let mut marks = self.marks(text);
        let named_action = self.take_action(&mut marks);
        self.find_names(text, &mut marks);
        let whole = marks.len();
        let parted = part(text, marks);
        let is_plain = !parted
            .marks
            .iter()
            .any(|mark| mark.is_unknown() || mark.is(Role::Remark) || is_lacking(mark))
            && parted.question.is_none();
        let answer = answer(&parted, parted.marks.len() == whole, context).filter(|_| !is_idle);
        let act = match answer {
            Some(act) => act,
            None if parted.has(Role::Or) && !parted.has(Role::Without) => return None,
            None => self.edit(text, &parted, named_action, stage, context)?,
        };
        Some(Said { act, question: parted.question, is_plain })
    }

    /// The action that the words ask for by a word of its own, which then reads as any request does.
    fn take_action(&self, marks: &mut [Mark]) -> Option<ActionIx> {
        let is_said = |word: &String| marks.iter().any(|mark| mark.key == *word && !mark.is_item());
        let said = self.vocabulary.requests.iter().filter(|(_, words)| words.iter().all(is_said));
        let (action, words) = said.max_by_key(|(_, words)| words.len())?;
        let own = marks.iter_mut().filter(|mark| words.contains(&mark.key) && !mark.is_item());
        own.for_each(|mark| mark.kind = Kind::Common(Role::Request));
        Some(*action)
    }

    fn edit(
        &self,
        text: &str,
        parted: &Parted,
        named: Option<ActionIx>,
        stage: Stage<'_>,
        context: &Context,
    ) -> Option<Act> {
        let basket = match stage {
            Stage::Ordering(basket) => Some(basket),
            Stage::Idle | Stage::Asked => None,
        };
        let mut phrases = phrases(&parted.marks);
        self.supply_item(&mut phrases, parted, basket, context);
        let is_special = named.is_some() && named != self.vocabulary.usual;
        // "Can I get a latte" in the middle of a refund is an order.
        let going_on = basket.map(|basket| basket.action).filter(|_| {
            !phrases.iter().any(|phrase| {
                phrase.is_requested && phrase.opener != Opener::The && phrase.item.is_some()
            })
        });
        let action =
            named.or(going_on).or(self.vocabulary.usual).or(basket.map(|basket| basket.action))?;
        let is_offered = |phrase: &&Phrase| {
            !phrase.is_lacking()
                && phrase
                    .item
                    .iter()
                    .flat_map(|named| &named.subjects)
                    .any(|&subject| self.store.offers(action, subject))
        };
        let is_asked = text.trim_end().ends_with('?');
        let restarts = parted.has(Role::Restart);
        let is_meant = match basket {
            _ if is_special => parted.question.is_none(),
            Some(_) => {
                restarts || phrases.iter().any(|phrase| goes_on(phrase, parted, is_asked, context))
            }
            None => phrases
                .iter()
                .filter(is_offered)
                .any(|phrase| opens(phrase, &phrases, parted, is_asked, context)),
        };
        if is_special {
            phrases.retain(|phrase| phrase.item.is_some() || phrase.has_details());
            phrases
                .iter_mut()
                .for_each(|phrase| (phrase.is_place, phrase.is_owned) = (false, false));
        }
        let is_about_it = basket.is_some()
            && [Role::Yes, Role::Review, Role::Total].iter().any(|&role| parted.has(role))
            && !context.is_asking();
        let edit = Edit { action, phrases, restarts, is_doubtful: parted.is_doubtful };
        (is_meant || is_about_it).then_some(Act::Edit(edit))
    }

    /// Gives an item to the first phrases if they name none: "I'll take two", "two adult and one child ticket".
    fn supply_item(
        &self,
        phrases: &mut [Phrase],
        parted: &Parted,
        basket: Option<&Basket>,
        context: &Context,
    ) {
        let first_named = phrases.iter().position(|phrase| phrase.item.is_some());
        let is_counted = |phrase: &Phrase| {
            matches!(phrase.opener, Opener::A | Opener::Count(_)) && !phrase.is_foreign
        };
        if let Some(at) = first_named.filter(|&at| basket.is_none() && phrases[at].is_joined) {
            let item = phrases[at].item.clone();
            let described =
                phrases[..at].iter_mut().filter(|phrase| is_counted(phrase) && has_choice(phrase));
            described.for_each(|phrase| phrase.item = item.clone());
        }
        let focus = context.focus();
        let Some((first, subject)) = phrases.first_mut().zip(focus.first()) else { return };
        let is_news =
            context.follows_question() || basket.is_none_or(|basket| !basket.holds(subject.item));
        let is_taken = first.is_requested
            || first.is_further
            || parted.has(Role::Please) && is_counted(first) && !context.is_asking();
        let is_pointed_at = is_counted(first)
            || matches!(first.opener, Opener::It | Opener::The) && !first.is_foreign;
        if first.item.is_none()
            && first.verb == Verb::Add
            && is_news
            && is_taken
            && is_pointed_at
            && !first.all_details().any(|(detail, _)| *detail == Detail::Wish)
        {
            first.item =
                Some(Named { subjects: focus.to_vec(), fit: Fit::Named, is_plural: false });
            (first.is_requested, first.is_part) = (true, false);
        }
    }
}

fn is_lacking(mark: &Mark) -> bool {
    matches!(&mark.kind, Kind::Item(named) if named.fit == Fit::Lacking)
}

fn has_choice(phrase: &Phrase) -> bool {
    phrase
        .all_details()
        .any(|(detail, _)| matches!(detail, Detail::Choice { .. } | Detail::Option(_)))
}

/// A reply that changes nothing. A yes is one only if there is nothing else in the utterance.
fn answer(parted: &Parted, is_whole: bool, context: &Context) -> Option<Act> {
    let is_ours = is_whole && !context.is_asking();
    // "Yes, um" has more to say.
    let is_sure = is_ours && !parted.marks.last().is_some_and(|mark| mark.is(Role::Hesitation));
    let beside = [
        Role::Filler,
        Role::No,
        Role::Okay,
        Role::Correction,
        Role::Request,
        Role::Auxiliary,
        Role::It,
        Role::All,
    ];
    let is_mostly =
        |role: Role| parted.has(role) && parted.is_only(&[&beside[..], &[role]].concat());
    if is_mostly(Role::Cancel) && is_whole {
        Some(Act::Cancel)
    } else if is_mostly(Role::Review) || is_mostly(Role::Total) {
        Some(Act::Review)
    } else if is_ours && parted.has(Role::No) && parted.is_only(&[Role::No, Role::Correction]) {
        Some(Act::No)
    } else if is_sure
        && parted.has(Role::Yes)
        && parted.is_only(&[Role::Yes, Role::Okay, Role::Review])
    {
        Some(Act::Yes { firm: true })
    } else if is_sure && parted.has(Role::Okay) && parted.is_only(&[Role::Okay]) {
        Some(Act::Yes { firm: false })
    } else {
        None
    }
}

/// Whether a phrase that names an item starts an order.
fn opens(
    phrase: &Phrase,
    all: &[Phrase],
    parted: &Parted,
    is_asked: bool,
    context: &Context,
) -> bool {
    let is_named = phrase.item.as_ref().is_some_and(|named| named.fit == Fit::Named);
    let is_counted = matches!(phrase.opener, Opener::A | Opener::Count(_) | Opener::Another);
    if phrase.verb == Verb::Remove
        || phrase.is_place && phrase.verb == Verb::Add
        || phrase.is_owned && !has_choice(phrase)
    {
        return false;
    } else if phrase.is_requested {
        return true;
    }
    // Without a verb that we know, the rest has to look like an order.
    let is_known = !parted.marks.iter().any(Mark::is_unknown);
    let is_pressed =
        parted.has(Role::Please) || parted.has(Role::Request) || parted.has(Role::Change);
    let has_option = all
        .iter()
        .flat_map(Phrase::all_details)
        .any(|(detail, _)| matches!(detail, Detail::Choice { values, .. } if !values.is_empty()));
    if !is_named
        || parted.question.is_some()
        || all.iter().any(|phrase| phrase.is_foreign && phrase.is_requested)
    {
        false
    } else if parted.has(Role::Remark) {
        is_known && all.iter().any(|phrase| phrase.is_requested)
    } else if context.follows_question() {
        is_counted && is_known && !is_asked && (is_pressed || phrase.opener != Opener::A)
    } else if is_known {
        is_pressed || has_option || is_counted && !is_asked
    } else {
        let is_first = std::ptr::eq(phrase, &all[0]) && !parted.has(Role::Auxiliary) && !is_asked;
        phrase.opener != Opener::The
            && (has_option || is_counted && (is_first || parted.has(Role::Please)))
    }
}

/// Whether a phrase changes an order that is under way.
fn goes_on(phrase: &Phrase, parted: &Parted, is_asked: bool, context: &Context) -> bool {
    let is_known = !parted.marks.iter().any(|mark| mark.is_unknown() || mark.is(Role::Remark));
    let is_pressed = phrase.is_requested || phrase.is_further || phrase.verb != Verb::Add;
    let is_follow_up = context.follows_question()
        && (is_asked || context.is_asking() || phrase.opener == Opener::The);
    let is_wished = phrase.has_with
        || phrase.is_further
        || phrase.verb == Verb::Change
        || phrase.all_details().any(|(_, sense)| *sense != Sense::With);
    if !is_pressed && (is_follow_up || parted.question.is_some()) {
        false
    } else if phrase.item.is_some() || has_choice(phrase) {
        is_pressed
            || is_known
            || phrase.is_joined
            || !parted.has(Role::Remark) && phrase.opener != Opener::The
    } else if phrase.has_details() || phrase.is_foreign {
        is_wished || is_known
    } else {
        is_known
            && (phrase.verb == Verb::Remove
                || !matches!(phrase.opener, Opener::It | Opener::The | Opener::A))
    }
}
