//! Tells the questions in an utterance from the rest of it.

use super::grammar::Role;
use super::marks::{Kind, Mark};
use crate::route::english::Gap;

/// An utterance without its questions.
#[derive(Default)]
pub struct Parted {
    pub marks: Vec<Mark>,
    pub question: Option<String>,
    /// Whether a clause that was taken for a question may have been a wish.
    pub is_doubtful: bool,
}

impl Parted {
    pub fn has(&self, role: Role) -> bool {
        self.marks.iter().any(|mark| mark.is(role))
    }

    pub fn is_only(&self, roles: &[Role]) -> bool {
        let allowed = roles.iter().chain(&[Role::Please, Role::Polite, Role::Hesitation]);
        self.marks.iter().all(|mark| allowed.clone().any(|&role| mark.is(role)))
    }
}

/// Takes the questions out of an utterance.
pub fn part(text: &str, marks: Vec<Mark>) -> Parted {
    let openers = [Role::And, Role::Offer, Role::Question, Role::Total];
    let (mut parted, mut in_question) = (Parted::default(), false);
    let mut asked: Vec<&Mark> = Vec::new();
    for clause in marks.chunk_by(|_, next| next.gap == Gap::None && !next.is_any(&openers)) {
        let commands = [Role::Request, Role::Change, Role::Remove, Role::Cancel];
        let is_command = clause.iter().any(|mark| mark.is_any(&commands));
        let goes_on = in_question && clause[0].gap != Gap::Stop && !is_command;
        let is_cued = clause.iter().any(|mark| mark.kind == Kind::Cue);
        if goes_on || is_cued || has_question_form(clause) {
            // "A cake with no nuts", or "would it be okay with oat milk".
            let is_detail = |mark: &Mark| matches!(mark.kind, Kind::Detail(_));
            parted.is_doubtful |= if is_cued {
                !goes_on && !has_question_form(clause)
            } else {
                clause.iter().any(is_detail)
            };
            // Nothing goes on from a bare "what else".
            in_question = goes_on || clause.iter().any(|mark| !mark.is_common());
            asked.extend(clause);
        } else {
            in_question = false;
            parted.marks.extend_from_slice(clause);
        }
    }
    // "Is that okay?" needs no answer.
    if asked.iter().any(|mark| !mark.is_common()) {
        let mut spans: Vec<_> = asked.iter().map(|mark| mark.bytes.clone()).collect();
        spans.dedup_by(|next, last| (next.start < last.end).then(|| last.end = next.end).is_some());
        parted.question =
            Some(spans.into_iter().map(|span| &text[span]).collect::<Vec<_>>().join(" "));
    }
    parted
}

fn has_question_form(clause: &[Mark]) -> bool {
    let asides = [
        Role::And,
        Role::Polite,
        Role::Hesitation,
        Role::Okay,
        Role::Yes,
        Role::No,
        Role::Correction,
    ];
    let first = clause.iter().find(|mark| !mark.is_any(&asides));
    let names_something = clause.iter().any(|mark| mark.is_item() || mark.is_unknown());
    first.is_some_and(|mark| {
        mark.is(Role::Auxiliary)
            || mark.kind == Kind::Cue
            || mark.is(Role::Total) && names_something
    }) || clause.iter().any(|mark| mark.is_any(&[Role::Question, Role::Offer]))
}

/// Whether items are named only in a question about a field: "can I get the price of a latte".
pub fn is_only_a_question(text: &str, marks: Vec<Mark>) -> bool {
    let is_cued =
        marks.iter().any(|mark| mark.kind == Kind::Cue) && marks.iter().any(Mark::is_item);
    is_cued
        && !part(text, marks)
            .marks
            .iter()
            .any(|mark| mark.is_item() || matches!(mark.kind, Kind::Detail(_)))
}
