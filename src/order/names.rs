//! Has the router read each name together with the unknown words that touch it.
//!
//! So "mocker" becomes a mocha, "cake" the only cake, and "vanilla oat latte" nothing that the store has.

use super::Counter;
use super::grammar::Role;
use super::marks::{Kind, Mark};
use crate::route::english::Gap;
use crate::route::{Fit, Router};

impl Counter<'_> {
    pub(super) fn find_names(&self, text: &str, marks: &mut [Mark]) {
        let mut start = 0;
        while start < marks.len() {
            let run = run_from(marks, start, self.router);
            start = run.last().map_or(start, |&last| last) + 1;
            if run.len() > 1 || run.iter().any(|&at| marks[at].is_unknown()) {
                self.name_run(text, marks, &run);
            }
        }
    }

    fn name_run(&self, text: &str, marks: &mut [Mark], run: &[usize]) {
        let (mut phrase, mut starts) = (String::new(), Vec::new());
        for &at in run {
            starts.push(phrase.len());
            phrase = format!("{phrase}{} ", marks[at].key);
        }
        for naming in self.router.names_in(phrase.trim_end()) {
            let is_inside = |&(&at, &start): &(&usize, &usize)| {
                start < naming.bytes.end && naming.bytes.start < start + marks[at].key.len()
            };
            let inside: Vec<_> =
                run.iter().zip(&starts).filter(is_inside).map(|(&at, _)| at).collect();
            let Some((&last, rest)) = inside.split_last() else { continue };
            rest.iter().for_each(|&at| marks[at].kind = Kind::Common(Role::Nice));
            // "A ticket refund" is no ticket.
            let is_topic = run.contains(&(last + 1))
                && marks[last + 1].is_unknown()
                && self.router.is_topic(&marks[last + 1].key);
            let fit = if is_topic { Fit::Lacking } else { naming.fit };
            let written = &text[marks[last].bytes.clone()];
            marks[last].kind = Kind::Item(self.named(&naming.items, fit, written));
        }
    }
}

/// The places of the names and unknown words that could be one name, skipping the details among them.
fn run_from(marks: &[Mark], start: usize, router: &Router) -> Vec<usize> {
    let mut run: Vec<usize> = Vec::new();
    for (at, mark) in marks.iter().enumerate().skip(start) {
        let is_named = run.iter().any(|&at| marks[at].is_item());
        let is_apart = run.last().is_some_and(|&last| last + 1 < at);
        match &mark.kind {
            _ if at > start && mark.gap != Gap::None => break,
            // A plural ends a name: "lattes tonight" is no kind of latte.
            Kind::Item(named) if named.is_plural => return [run, vec![at]].concat(),
            Kind::Unknown if is_named && is_apart => break,
            Kind::Item(_) | Kind::Unknown => run.push(at),
            Kind::Common(role) if role.is_wish() && !is_named && router.knows(&mark.key) => {
                run.push(at)
            }
            Kind::Detail(_) if at > start => {}
            Kind::Common(role) if at > start && role.may_name() && *role != Role::Free => {}
            // "Sugar free" makes another product.
            Kind::Common(Role::Free) if !is_named => run.push(at),
            _ => break,
        }
    }
    run
}
