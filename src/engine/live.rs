//! A live model's time limit, and the rest that it gets after a slow failure.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryStreamExt};

use crate::model::{Ballot, Failure, Message, Model, ModelConfig, Request};
use crate::protocol::Via;

/// A failure that comes sooner costs a listener little, so the next turn simply tries again.
const SLOW_FAILURE: Duration = Duration::from_secs(2);
const BETWEEN_PROBES: Duration = Duration::from_secs(3);
const LONGEST_REST: Duration = Duration::from_secs(300);

enum Standing {
    Up,
    /// The provider asked to be left alone until then.
    Throttled(Instant),
    /// No turn waits for it until a probe succeeds. The next probe is due then.
    Down(Instant),
}

pub(super) struct LiveModel {
    pub model: Model,
    pub via: Via,
    timeout: Duration,
    standing: Arc<Mutex<Standing>>,
}

impl LiveModel {
    pub fn new(model: Model, via: Via, config: &ModelConfig) -> Self {
        Self {
            model,
            via,
            timeout: Duration::from_millis(config.timeout_ms),
            standing: Arc::new(Mutex::new(Standing::Up)),
        }
    }

    /// Runs a turn's requests within the time limit, unless the provider is resting.
    pub async fn ask<T>(
        &self,
        turn: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let began = Instant::now();
        self.check_standing(began)?;
        let result =
            tokio::time::timeout(self.timeout, turn).await.unwrap_or(Err(Failure::Timeout));
        let (now, was_slow) = (Instant::now(), began.elapsed() > SLOW_FAILURE);
        *lock(&self.standing) = match result {
            Err(Failure::Status { retry_after: Some(rest), .. }) => {
                Standing::Throttled(now + rest.min(LONGEST_REST))
            }
            Err(Failure::Timeout) => Standing::Down(now + BETWEEN_PROBES),
            Err(Failure::Unreachable | Failure::Status { .. } | Failure::Broken) if was_slow => {
                Standing::Down(now + BETWEEN_PROBES)
            }
            _ => return result,
        };
        result
    }

    fn check_standing(&self, now: Instant) -> Result<(), Failure> {
        let mut standing = lock(&self.standing);
        match *standing {
            Standing::Up => return Ok(()),
            Standing::Throttled(until) if until <= now => return Ok(()),
            Standing::Down(due) if due <= now => {
                *standing = Standing::Down(now + self.timeout + BETWEEN_PROBES);
                self.probe();
            }
            Standing::Throttled(_) | Standing::Down(_) => {}
        }
        Err(Failure::Resting)
    }

    /// Asks for a few tokens in the background, with none of the user's words.
    fn probe(&self) {
        let reply = greet(&self.model);
        let (standing, timeout) = (self.standing.clone(), self.timeout);
        tokio::spawn(async move {
            let ended = tokio::time::timeout(timeout, reply).await;
            if matches!(ended, Ok(Ok(()) | Err(Failure::TooLong))) {
                tracing::info!("the live model answers again");
                *lock(&standing) = Standing::Up;
            }
        });
    }
}

fn greet(model: &Model) -> BoxFuture<'static, Result<(), Failure>> {
    let messages = [Message::User("Hello.".into())];
    let request = Request {
        system: "Say hello.",
        tools: &[],
        messages: &messages,
        speech: None,
        forced: false,
        max_tokens: 16,
    };
    let (reply, link) = match model {
        Model::Requests(provider) => (provider.reply(&request), None),
        Model::Duplex(duplex) => {
            let link = duplex.open();
            (link.reply(&request), Some(link))
        }
        Model::Typed(client) => {
            let (client, options) = (
                client.clone(),
                ["greeting", "farewell"].map(|option| (option.into(), option.into())).into(),
            );
            return async move {
                client
                    .decide(&Ballot { words: "Hello.".into(), focus: Vec::new(), options })
                    .await
                    .map(drop)
            }
            .boxed();
        }
    };
    reply.try_collect::<Vec<_>>().map(move |ended| ended.map(|_| drop(link))).boxed()
}

fn lock(standing: &Mutex<Standing>) -> MutexGuard<'_, Standing> {
    standing.lock().expect("nothing panics with the standing locked")
}
