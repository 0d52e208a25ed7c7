//! Faults of live text.

use super::Verdict::{Agrees, Clean, Mismatch, Unsupported};
use super::*;

/// The verdicts that each piece brings, and last those of the stream's end.
fn verdicts(heard: &str, pieces: &[&str]) -> Vec<Vec<Verdict>> {
    let mut stream = Stream::new(&*GUARD, heard, &[]);
    let mut steps: Vec<_> = pieces.iter().map(|piece| stream.push(piece)).collect();
    steps.push(stream.finish());
    steps.iter().map(|step| step.iter().map(|judgement| judgement.verdict).collect()).collect()
}

#[test]
fn pieces_are_joined_exactly() {
    assert_eq!(
        verdicts("how much is the day pass", &["four", "teen dollars"]),
        [vec![], vec![], vec![Agrees]]
    );
    assert_eq!(
        verdicts("how much is a large latte", &["$4.", "50 each"]),
        [vec![], vec![], vec![Agrees]]
    );
}

#[test]
fn a_wrong_figure_is_reported_before_its_sentence_ends_and_only_once() {
    let pieces = ["The large latte is five ", "ninety-nine.", " Thank you. "];
    assert_eq!(verdicts("", &pieces), [vec![], vec![Mismatch], vec![Clean], vec![]]);
    let pieces = ["That's $6.75,", " and it has 2 calories."];
    assert_eq!(verdicts("how much is the scone", &pieces), [vec![Mismatch], vec![], vec![]]);
}

#[test]
fn a_figure_waits_for_a_name_that_may_still_come() {
    let pieces = ["It's $14 if you ", "want the day pass."];
    assert_eq!(verdicts("how much is the scone", &pieces), [vec![], vec![], vec![Agrees]]);
}

#[test]
fn abbreviations_do_not_end_a_sentence() {
    assert_eq!(verdicts("", &["Dr. Okoye starts at 9 a.m. daily."]), [vec![], vec![Agrees]]);
    assert_eq!(verdicts("", &["Dr. Okoye starts at 9 a.m. Goodbye!"]), [vec![Agrees], vec![Clean]]);
}

#[test]
fn the_end_of_the_stream_ends_the_sentence() {
    assert_eq!(verdicts("how much is the scone", &["That's $6.25"]), [vec![], vec![Mismatch]]);
}

#[test]
fn nothing_is_cleared_after_a_cancel() {
    let judgements = Stream::new(&*GUARD, "", &[]).push("Hello! The scone is $9. Thank you. ");
    let cleared: Vec<_> = judgements
        .iter()
        .filter_map(|judgement| judgement.cleared.as_ref())
        .map(Cleared::text)
        .collect();
    assert_eq!(cleared, ["Hello!"]);
}

#[test]
fn an_endless_sentence_is_refused_once() {
    for flood in ["hello ", "9", "é", "hi "] {
        assert_eq!(verdicts("", &[&flood.repeat(20_000)]), [vec![Unsupported], vec![]]);
    }
}

#[test]
fn a_failing_guard_voices_nothing() {
    // An item of some other store makes the guard index out of bounds.
    let stray = Subject::from(crate::store::ItemIx::new(9999));
    let mut stream = Stream::new(&*GUARD, "what about it", &[stray]);
    let judgements = stream.push("It's $4. Thank you. ");
    assert_eq!(judgements[0].claims[0].reason, Reason::GuardFailed);
    assert!(judgements.iter().all(|judgement| judgement.cleared.is_none()));
}
