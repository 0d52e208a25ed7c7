//! Settles the built-in examples against the author's, which always win.

use super::examples::Source;
use super::kernel::Kernel;
use super::{Example, Target};
use crate::route::english::TOPICS;
use crate::store::Store;

/// A built-in example gives way to an author's that is this like it.
const ALIKE: f32 = 0.5;
/// Questions about fields differ by a word or two, and safety gives way only to the same question.
const SAME: f32 = 0.85;
/// A line adopts a topic if it has this many of the topic's questions, in words this close.
const TO_ADOPT: usize = 2;
const CLOSE: f32 = 0.6;

/// The examples that stay in use. A common topic's examples get the line that adopts it.
pub fn settle(examples: &mut [Example], kernel: &Kernel, store: &Store) -> Vec<usize> {
    let (mut kept, built_in): (Vec<_>, Vec<_>) =
        (0..examples.len()).partition(|&at| examples[at].is_authored());
    let likeness = kernel.between(&built_in, &kept, true);
    let rivals = built_in.iter().enumerate().map(|(row, &at)| {
        let rivals = kept
            .iter()
            .enumerate()
            .map(|(column, &rival)| (examples[rival].target, likeness[(row, column)]));
        let rivals = rivals
            .filter(|&(rival, likeness)| outranks(rival, likeness, examples[at].target, store));
        (at, rivals.max_by(|a, b| a.1.total_cmp(&b.1)))
    });
    let rivals: Vec<_> = rivals.collect();
    let groups: Vec<_> = rivals
        .chunk_by(|a, b| {
            (examples[a.0].source, examples[a.0].target)
                == (examples[b.0].source, examples[b.0].target)
        })
        .collect();

    for group in groups {
        let Example { source, target, .. } = examples[group[0].0];
        let winners: Vec<_> = group.iter().filter_map(|&(_, rival)| rival).collect();
        let unrivalled = group.iter().filter(|(_, rival)| rival.is_none()).map(|&(at, _)| at);
        match (source, target) {
            (Source::Topic(_), _) if let Some(line) = adopter(&winners) => {
                for &(at, _) in
                    group.iter().filter(|(_, rival)| rival.is_none_or(|(rival, _)| rival == line))
                {
                    examples[at].target = line;
                    kept.push(at);
                }
            }
            // The store may have half an answer, so the topic does not count as unknown either.
            (Source::Topic(_), _) if !winners.is_empty() => {}
            (Source::Topic(place), _) if TOPICS.lines[place].rare => {}
            // The author has written this built-in line anew, under another ID.
            (_, Target::Line(line)) if store[line].built_in && winners.len() * 8 >= group.len() => {
            }
            _ => kept.extend(unrivalled),
        }
    }
    kept
}

fn outranks(rival: Target, likeness: f32, own: Target, store: &Store) -> bool {
    let is_narrow = || {
        own.is_safety(store) || [own, rival].iter().any(|target| matches!(target, Target::Field(_)))
    };
    likeness > ALIKE && rival != own && (likeness > SAME || !is_narrow())
}

/// The one line that has a topic's questions among its own.
fn adopter(winners: &[(Target, f32)]) -> Option<Target> {
    let close: Vec<_> = winners
        .iter()
        .filter(|&&(_, likeness)| likeness > CLOSE)
        .map(|&(target, _)| target)
        .collect();
    let line = *close.first().filter(|line| matches!(line, Target::Line(_)))?;
    (close.len() >= TO_ADOPT && close.iter().all(|&other| other == line)).then_some(line)
}
