//! A turn's slow work: the embedded selector, and a live model's tool loop.

use std::sync::Arc;

use futures_util::TryStreamExt;
use tokio::sync::mpsc;

use super::Engine;
use super::live::LiveModel;
use crate::contract::{self, Call, Choice, Query};
use crate::dialog::{Input, Question, Snapshot, Task, Thought, Ticket};
use crate::model::{Delta, Failure, Message, Request, ToolCall};
use crate::route::{Decision, Router};
use crate::speech::Priority;
use crate::store::FactId;

/// For holding a server to the token limit when it reports no usage, or ignores the limit.
const BYTES_A_TOKEN: usize = 4;

pub(super) struct Thinker {
    pub engine: Arc<Engine>,
    pub snapshot: Arc<Snapshot>,
    pub question: Arc<Question>,
    pub ticket: Ticket,
    pub results: mpsc::Sender<Box<Input>>,
}

impl Thinker {
    pub async fn run(self, task: Task) {
        let screened = match task {
            Task::Select => Some(self.select().await),
            Task::Screen | Task::Converse => self.screen().await,
        };
        let thought = match (screened, &self.engine.live) {
            (Some(decision), _) => Thought::Decided(decision),
            (None, Some(live)) if task == Task::Converse => {
                match live.ask(self.converse(live)).await {
                    Ok(choice) => Thought::Finished(live.provider.via(), choice),
                    Err(failure) => {
                        tracing::warn!("the stand-in answers, because {failure}");
                        Thought::Failed
                    }
                }
            }
            (None, _) => Thought::Passed,
        };
        self.report(thought).await;
    }

    async fn report(&self, thought: Thought) {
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

    async fn find(&self, query: Query) -> Vec<FactId> {
        self.infer(move |router, question| router.find(&query, &question.context))
            .await
            .unwrap_or_default()
    }

    /// The tool loop. The model's own words stream to the dialog, which guards them.
    async fn converse(&self, live: &LiveModel) -> Result<Option<Choice>, Failure> {
        let (store, Question { words, earlier, .. }) = (&self.snapshot.store, &*self.question);
        let likeliest = self.find(Query { words: words.clone(), ..Query::default() }).await;
        let mut messages =
            vec![Message::User(contract::evidence(store, words, earlier, &likeliest))];
        let mut tokens_left = self.engine.config.model.max_tokens;
        let mut was_repaired = false;
        for _ in 0..self.engine.config.model.max_steps {
            let calls = self.step(live, &messages, &mut tokens_left).await?;
            let validated: Vec<_> = calls
                .iter()
                .map(|call| contract::validate(store, &call.name, &call.arguments))
                .collect();
            let choices = validated.iter().filter_map(|call| match call {
                Ok(Call::Choose(choice)) => Some(choice.clone()),
                _ => None,
            });
            let choice = choices.reduce(Choice::and);
            if choice.is_some() || calls.is_empty() {
                return Ok(choice);
            } else if validated.iter().any(Result::is_err)
                && std::mem::replace(&mut was_repaired, true)
            {
                return Err(Failure::Invalid);
            }
            let mut answered = Vec::new();
            for (call, validated) in calls.into_iter().zip(validated) {
                let result = match validated {
                    Ok(Call::Find(query)) => contract::found(store, &self.find(query).await),
                    Ok(Call::Choose(_)) => unreachable!("a choice has ended the loop"),
                    Err(rejection) => rejection.to_result(),
                };
                answered.push((call, result));
            }
            messages.push(Message::Calls(answered));
        }
        Err(Failure::TooManySteps)
    }

    /// One request and its reply.
    async fn step(
        &self,
        live: &LiveModel,
        messages: &[Message],
        tokens_left: &mut u32,
    ) -> Result<Vec<ToolCall>, Failure> {
        if *tokens_left == 0 {
            return Err(Failure::TooLong);
        }
        let Snapshot { prompt, tools, .. } = &*self.snapshot;
        let mut reply = live.provider.reply(&Request {
            system: prompt,
            tools,
            messages,
            max_tokens: *tokens_left,
        });
        let (mut calls, mut bytes, mut reported) = (Vec::new(), 0, None);
        while let Some(delta) = reply.try_next().await? {
            match delta {
                Delta::Text(text) => {
                    bytes += text.len();
                    self.report(Thought::Words(text)).await;
                }
                Delta::Call(call) => {
                    bytes += call.name.len() + call.arguments.len();
                    calls.push(call);
                }
                Delta::Usage { output, .. } => reported = Some(output),
            }
            // Twice the estimate, since a reply within the limit may be made of long tokens.
            if bytes > 2 * BYTES_A_TOKEN * *tokens_left as usize {
                return Err(Failure::TooLong);
            }
        }
        *tokens_left =
            tokens_left.saturating_sub(reported.unwrap_or((bytes / BYTES_A_TOKEN) as u32));
        Ok(calls)
    }
}
