//! A turn's slow work: screening, the embedded selector, and the live model.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::mpsc;

use super::Engine;
use super::live::LiveModel;
use super::recap::Work;
use crate::contract::{Choice, Query, Selection};
use crate::dialog::{Input, Question, Snapshot, Task, Thought, Ticket};
use crate::model::{Ballot, Failure, Link, Model, TypeSafe};
use crate::record::Reason;
use crate::route::{Decision, Router};
use crate::speech::Priority;
use crate::store::FactId;

/// The two options that every typed decision has, beside the likeliest lines.
const WAYS_OUT: [(&str, &str); 2] = [
    ("guide", "The user wants help, but does not know what to ask."),
    ("fallback", "No other option answers exactly what was asked."),
];

pub(super) struct Thinker {
    pub engine: Arc<Engine>,
    pub snapshot: Arc<Snapshot>,
    pub question: Arc<Question>,
    pub ticket: Ticket,
    pub results: mpsc::Sender<Box<Input>>,
    /// The conversation's line to a duplex model.
    pub link: Option<Arc<dyn Link>>,
    pub work: Work,
}

impl Thinker {
    pub async fn run(self, task: Task) {
        let screened = match task {
            Task::Select => Some(self.select().await),
            Task::Screen | Task::Converse => self.screen().await,
        };
        let thought = match (screened, &self.engine.live) {
            (Some(decision), _) => Thought::Decided(decision),
            (None, Some(live)) if task == Task::Converse => self.consult(live).await,
            (None, _) => Thought::Passed,
        };
        self.report(thought).await;
    }

    pub async fn report(&self, thought: Thought) {
        // An error only says that the conversation is over.
        let _ = self.results.send(Box::new(Input::Thought(self.ticket, thought))).await;
    }

    /// Runs inference on a worker. `None` if the workers are full.
    async fn infer<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Router, &Question) -> T + Send + 'static,
    ) -> Option<T> {
        let (snapshot, question) = (self.snapshot.clone(), self.question.clone());
        let result =
            self.engine.workers.run(Priority::Live, move || job(&snapshot.router, &question)).await;
        result.inspect_err(|error| tracing::warn!("keyword rules stand in: {error}")).ok()
    }

    fn by_keywords(&self) -> Decision {
        self.snapshot.router.by_keywords(&self.question.words, &self.question.context)
    }

    async fn select(&self) -> Decision {
        let selected =
            self.infer(|router, question| router.select(&question.words, &question.context)).await;
        selected.unwrap_or_else(|| self.by_keywords())
    }

    /// Words that could not be screened do not go to a model.
    async fn screen(&self) -> Option<Decision> {
        let screened =
            self.infer(|router, question| router.screen(&question.words, &question.context)).await;
        screened.unwrap_or_else(|| Some(self.by_keywords()))
    }

    pub async fn find(&self, query: Query) -> Vec<FactId> {
        self.infer(move |router, question| router.find(&query, &question.context))
            .await
            .unwrap_or_default()
    }

    async fn consult(&self, live: &LiveModel) -> Thought {
        let likeliest =
            self.find(Query { words: self.question.words.clone(), ..Query::default() }).await;
        self.work.note(|work| work.model_began = Some(Instant::now()));
        let turn = async {
            match (&live.model, &self.link) {
                (Model::Requests(provider), _) => self.converse(&**provider, &likeliest).await,
                (Model::Duplex(_), link) => {
                    self.converse(link.as_deref().ok_or(Failure::Unreachable)?, &likeliest).await
                }
                (Model::Typed(client), _) => self.vote(client, &likeliest).await.map(Some),
            }
        };
        let result = live.ask(turn).await;
        self.work.note(|work| work.model_ended = Some(Instant::now()));
        let least = self.engine.config.model.min_confidence;
        match result {
            Ok(Some(selection))
                if selection.confidence.is_some_and(|confidence| confidence < least) =>
            {
                self.work.note(|work| work.reason = Some(Reason::Uncertain));
                Thought::Finished(live.via, Some(Choice::Decline.into()))
            }
            Ok(selection) => Thought::Finished(live.via, selection),
            Err(failure) => {
                tracing::warn!("the stand-in answers, because {failure}");
                self.work.note(|work| work.reason = Some(Reason::from(&failure)));
                Thought::Failed
            }
        }
    }

    /// A typed decision among the likeliest lines.
    async fn vote(&self, client: &TypeSafe, likeliest: &[FactId]) -> Result<Selection, Failure> {
        let store = &self.snapshot.store;
        let lines = likeliest
            .iter()
            .filter_map(|id| Some((id.to_string(), store.line(id.as_str())?.shown().to_owned())));
        let ballot = Ballot {
            words: self.question.words.clone(),
            focus: self
                .question
                .context
                .focus()
                .iter()
                .map(|&subject| store.name(subject))
                .collect(),
            options: lines
                .chain(WAYS_OUT.map(|(option, meaning)| (option.to_owned(), meaning.to_owned())))
                .collect(),
        };
        let (decided, [input, output]) = client.decide(&ballot).await?;
        self.work.add_tokens(input, output);
        Ok(decided.selection(store))
    }
}
