//! A live model's time limit, and the rest that it gets after a slow failure.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;

use crate::model::{Failure, Message, ModelConfig, Provider, Request};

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
    pub provider: Box<dyn Provider>,
    timeout: Duration,
    standing: Arc<Mutex<Standing>>,
}

impl LiveModel {
    pub fn new(provider: Box<dyn Provider>, config: &ModelConfig) -> Self {
        Self {
            provider,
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
        let messages = [Message::User("Hello.".into())];
        let reply = self.provider.reply(&Request {
            system: "Say hello.",
            tools: &[],
            messages: &messages,
            max_tokens: 16,
        });
        let (standing, timeout) = (self.standing.clone(), self.timeout);
        tokio::spawn(async move {
            let ended = tokio::time::timeout(timeout, reply.try_collect::<Vec<_>>()).await;
            if matches!(ended, Ok(Ok(_) | Err(Failure::TooLong))) {
                tracing::info!("the live model answers again");
                *lock(&standing) = Standing::Up;
            }
        });
    }
}

fn lock(standing: &Mutex<Standing>) -> MutexGuard<'_, Standing> {
    standing.lock().expect("nothing panics with the standing locked")
}
