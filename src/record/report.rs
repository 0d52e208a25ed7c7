//! Sums up records.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::{FailureKind, Record, Summary, Turn, Unread};
use crate::protocol::{Outcome, Via};

const MOST_QUESTIONS: usize = 20;

/// The totals of some records.
#[derive(Debug, Default)]
pub struct Report {
    counts: HashMap<Counted, u64>,
    /// Milliseconds from each final transcript to its first line.
    latencies: Vec<f32>,
    unanswered: HashMap<String, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Counted {
    Kind(&'static str),
    Outcome(Outcome),
    Via(Via),
    Failure(FailureKind),
    Repaired,
    Tokens,
    /// Turns that a live model itself brought to an end other than a decline.
    ModelSuccess,
    Damaged,
    Newer,
}

impl Report {
    /// Reads record files.
    pub fn read(files: &[PathBuf]) -> io::Result<Self> {
        let read = |path: &PathBuf| {
            let bytes = std::fs::read(path)?;
            let lines =
                bytes.par_split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
            let records =
                lines.map(|line| str::from_utf8(line).map_or(Err(Unread::Damaged), Record::read));
            io::Result::Ok(
                records.fold(Self::default, Self::with).reduce(Self::default, Self::merge),
            )
        };
        files.iter().map(read).try_fold(Self::default(), |all, one| Ok(all.merge(one?)))
    }

    fn add(&mut self, what: Counted, count: u64) {
        *self.counts.entry(what).or_default() += count;
    }

    fn count(&self, what: Counted) -> u64 {
        self.counts.get(&what).copied().unwrap_or(0)
    }

    fn with(mut self, record: Result<Record, Unread>) -> Self {
        match record {
            Err(Unread::Damaged) => self.add(Counted::Damaged, 1),
            Err(Unread::Newer) => self.add(Counted::Newer, 1),
            Ok(Record { summary, prose }) => {
                self.add(Counted::Kind(summary.kind()), 1);
                match summary {
                    Summary::Turn(turn) => self.add_turn(&turn, prose),
                    Summary::Judgment(judgment) => self.add(
                        Counted::Failure(FailureKind::WrongJudgment),
                        judgment.is_wrong.into(),
                    ),
                    _ => {}
                }
            }
        }
        self
    }

    fn add_turn(&mut self, turn: &Turn, words: Option<String>) {
        let failure = turn.reason.and_then(|reason| reason.kind());
        let counted = [
            turn.outcome.map(Counted::Outcome),
            turn.via.map(Counted::Via),
            failure.map(Counted::Failure),
        ];
        counted.into_iter().flatten().for_each(|what| self.add(what, 1));
        let is_declined = turn.outcome == Some(Outcome::Fallback);
        let tokens = u64::from(turn.tokens.input) + u64::from(turn.tokens.output);
        if tokens > 0 || turn.repairs > 0 {
            self.add(Counted::Tokens, tokens);
            self.add(Counted::Repaired, turn.repairs.min(1).into());
            self.add(
                Counted::ModelSuccess,
                (turn.reason.is_none() && turn.outcome.is_some() && !is_declined).into(),
            );
        }
        if !turn.lines.is_empty() {
            self.latencies.push(turn.ms.route + turn.ms.voice);
        }
        if let Some(words) = words.filter(|words| is_declined && !words.trim().is_empty()) {
            let plain =
                words.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '\'', " ");
            *self
                .unanswered
                .entry(plain.split_whitespace().collect::<Vec<_>>().join(" "))
                .or_default() += 1;
        }
    }

    fn merge(mut self, other: Self) -> Self {
        other.counts.into_iter().for_each(|(what, count)| self.add(what, count));
        other
            .unanswered
            .into_iter()
            .for_each(|(words, count)| *self.unanswered.entry(words).or_default() += count);
        self.latencies.extend(other.latencies);
        self
    }

    /// Whether there were lines, and none of them was a record of any version.
    pub fn is_all_damaged(&self) -> bool {
        self.counts.keys().eq([&Counted::Damaged])
    }

    /// How many failures of a kind there were.
    pub fn failures(&self, kind: FailureKind) -> u64 {
        self.count(Counted::Failure(kind))
    }

    /// The figures, by name.
    pub fn into_json(mut self) -> Json {
        self.latencies.par_sort_unstable_by(f32::total_cmp);
        let rounded = |figure: f64| (figure * 1000.0).round() / 1000.0;
        let percentile = |percent: usize| {
            self.latencies.get(self.latencies.len() * percent / 100).map(|&ms| rounded(ms.into()))
        };
        let share = |part, whole| {
            (self.count(whole) > 0)
                .then(|| rounded(self.count(part) as f64 / self.count(whole) as f64))
        };
        let turns = Counted::Kind("turn");
        let (mut kinds, mut outcomes, mut vias) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (what, count) in &self.counts {
            match *what {
                Counted::Kind(kind) => kinds.insert(kind, count),
                Counted::Outcome(outcome) => outcomes.insert(outcome, count),
                Counted::Via(via) => vias.insert(via, count),
                _ => None,
            };
        }
        let mut unanswered: Vec<_> = self.unanswered.iter().collect();
        unanswered.sort_unstable_by_key(|&(words, count)| (std::cmp::Reverse(count), words));
        json!({
            "records": kinds,
            "outcomes": outcomes,
            "via": vias,
            "failures": BTreeMap::from(FailureKind::ALL.map(|kind| (kind, self.failures(kind)))),
            "rates": {
                "repair": share(Counted::Repaired, turns),
                "decline": share(Counted::Outcome(Outcome::Fallback), turns),
                "cancel": share(Counted::Kind("cancel"), turns),
            },
            "latency_ms": { "p50": percentile(50), "p95": percentile(95), "p99": percentile(99) },
            "tokens": { "total": self.count(Counted::Tokens), "per_success": share(Counted::Tokens, Counted::ModelSuccess) },
            "unanswered": unanswered.into_iter().take(MOST_QUESTIONS).map(|(words, &count)| (words, count)).collect::<Json>(),
            "unread": { "damaged": self.count(Counted::Damaged), "newer": self.count(Counted::Newer) },
        })
    }
}
