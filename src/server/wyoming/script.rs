//! What text-to-speech says for a text: the lines that it starts with, and what the guard makes of the rest.
//!
//! Home Assistant hands the agent's answer back as bare text, with nothing to tie it to the turn.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::engine::{Engine, Session};
use crate::store::{FactId, Store};

/// A computed line, such as an order's total, is true only of the moment that it was made for.
const ANSWERS_HOLD: Duration = Duration::from_secs(60);
const MOST_ANSWERS: usize = 256;

/// One thing that the agent said.
struct Answered {
    shown: String,
    spoken: String,
    store: String,
    at: Instant,
}

/// One snapshot's lines, by their shown form.
#[derive(Default)]
struct Index {
    store: String,
    ids: HashMap<String, FactId>,
    lengths: BTreeSet<usize>,
}

impl Index {
    fn new(store: &Store) -> Self {
        let ids: HashMap<_, _> =
            store.spoken_lines().map(|line| (tidy(line.shown()), line.id().clone())).collect();
        Self { store: store.version().into(), lengths: ids.keys().map(String::len).collect(), ids }
    }

    /// The length and the spoken form of the longest line that a text starts with.
    fn leading(&self, text: &str, store: &Store) -> Option<(usize, String)> {
        self.lengths.iter().rev().find_map(|&length| {
            let line = store.line(self.ids.get(head(text, length)?)?.as_str())?;
            Some((length, line.spoken().to_owned()))
        })
    }
}

pub(super) struct Scripts {
    index: tokio::sync::Mutex<Index>,
    answers: Mutex<VecDeque<Answered>>,
}

impl Scripts {
    pub fn new() -> Self {
        Self { index: Default::default(), answers: Mutex::default() }
    }

    /// Notes what a session has just said, since it is about to come back to be spoken.
    pub fn remember(&self, session: &Session) {
        let (store, said) = session.said();
        let mut answers = self.answers();
        for utterance in said {
            answers.push_front(Answered {
                shown: tidy(&utterance.shown()),
                spoken: utterance.spoken(store),
                store: store.version().into(),
                at: Instant::now(),
            });
        }
        answers.truncate(MOST_ANSWERS);
    }

    /// The spoken text of each clip to play.
    pub async fn write(&self, engine: &Arc<Engine>, text: &str) -> anyhow::Result<Vec<String>> {
        let mut index = self.index.lock().await;
        let store = engine.snapshot().store.clone();
        if index.store != store.version() {
            let store = store.clone();
            *index = tokio::task::spawn_blocking(move || Index::new(&store)).await?;
        }
        let text = tidy(text);
        let (mut script, mut rest) = (Vec::new(), text.as_str());
        while let Some((length, spoken)) =
            index.leading(rest, &store).max(self.leading_answer(rest, &store))
        {
            script.push(spoken);
            rest = rest[length..].trim_start();
        }
        drop(index);
        if !rest.is_empty() {
            let mut session = Session::silent(engine.clone());
            session.guard(rest).await?;
            let (store, said) = session.said();
            script.extend(said.iter().map(|utterance| utterance.spoken(store)));
        }
        Ok(script)
    }

    fn leading_answer(&self, text: &str, store: &Store) -> Option<(usize, String)> {
        let holds = |answer: &&Answered| {
            answer.store == store.version()
                && answer.at.elapsed() < ANSWERS_HOLD
                && head(text, answer.shown.len()) == Some(&answer.shown)
        };
        let answers = self.answers();
        answers.iter().filter(holds).map(|it| (it.shown.len(), it.spoken.clone())).max()
    }

    fn answers(&self) -> MutexGuard<'_, VecDeque<Answered>> {
        self.answers.lock().expect("nothing panics with the answers locked")
    }
}

/// The first `length` bytes of a text, if there are some and they end with a word.
fn head(text: &str, length: usize) -> Option<&str> {
    let (head, rest) = text.split_at_checked(length)?;
    (length > 0 && (rest.is_empty() || rest.starts_with(' '))).then_some(head)
}

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
