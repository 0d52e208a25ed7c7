//! Carries out approved actions: each is written down durably, and then delivered to the webhook.
//!
//! Delivery is at least once, always under the proposal's ID, so a receiver that keeps the IDs it
//! has seen acts exactly once.

mod config;
mod file;
#[cfg(test)]
mod tests;
mod webhook;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::oneshot;

pub use config::ActionsConfig;

use self::file::{Approval, Entry, Journal};
use self::webhook::{Attempt, Webhook};
use crate::protocol::{ActionStatus, Preview, ProposalId};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The journal and the webhook of one daemon.
pub struct Executor {
    config: ActionsConfig,
    webhook: Option<Webhook>,
    /// `None` until it is needed, and for as long as it cannot be opened.
    journal: Mutex<Option<Journal>>,
}

impl Executor {
    /// Checks the webhook's settings, and takes up what an earlier run left undelivered. A daemon that
    /// is not `expecting` actions leaves the journal alone until one comes.
    pub fn start(config: ActionsConfig, expecting: bool) -> anyhow::Result<Arc<Self>> {
        let webhook = Webhook::new(&config)?;
        let executor = Arc::new(Self { config, webhook, journal: Mutex::default() });
        if (expecting || executor.webhook.is_some())
            && let Err(error) = executor.with_journal(|_| Ok(()))
        {
            tracing::error!("no action can be carried out for now: {error:#}");
        }
        Ok(executor)
    }

    /// Carries an action out, and gives what the customer can be told. Dropping the future stops nothing.
    pub fn execute(
        self: &Arc<Self>,
        key: ProposalId,
        preview: Preview,
    ) -> impl Future<Output = ActionStatus> + use<> {
        let approval = Approval { key, approved_at: Timestamp::now().to_string(), preview };
        let (executor, (tell, told)) = (self.clone(), oneshot::channel());
        tokio::spawn(async move { tell.send(executor.carry_out(approval).await) });
        async { told.await.unwrap_or(ActionStatus::Pending) }
    }

    async fn carry_out(self: Arc<Self>, approval: Approval) -> ActionStatus {
        let deliver = self.webhook.is_some();
        if !self.write(Entry::Approved { approval: approval.clone(), deliver }).await {
            return ActionStatus::Failed;
        } else if !deliver {
            return ActionStatus::Done;
        }
        let (tell, mut told) = oneshot::channel();
        let wait = Duration::from_millis(self.config.wait_ms.into());
        tokio::spawn(self.deliver(approval, Some(tell)));
        match tokio::time::timeout(wait, &mut told).await {
            Ok(Ok(status)) => status,
            _ => {
                told.close();
                told.try_recv().unwrap_or(ActionStatus::Pending)
            }
        }
    }

    /// Tries the webhook until it accepts, or the time for retries is over.
    async fn deliver(
        self: Arc<Self>,
        approval: Approval,
        customer: Option<oneshot::Sender<ActionStatus>>,
    ) {
        let Some(webhook) = &self.webhook else { return };
        let key = approval.key.clone();
        let approved_at = approval.approved_at.parse::<Timestamp>().map_or(0, |at| at.as_second());
        let mut pause = FIRST_PAUSE;
        loop {
            let attempt = webhook.send(&approval).await;
            // A refusal is final only if no earlier attempt can have arrived, and the customer can be told.
            let can_fail = pause == FIRST_PAUSE
                && customer.as_ref().is_some_and(|customer| !customer.is_closed());
            let status = match attempt {
                Attempt::Accepted => {
                    self.write(Entry::Delivered { key }).await;
                    ActionStatus::Done
                }
                Attempt::Refused
                    if can_fail && self.write(Entry::Refused { key: key.clone() }).await =>
                {
                    ActionStatus::Failed
                }
                _ if Timestamp::now().as_second() - approved_at >= self.config.retry_s.into() => {
                    tracing::error!(
                        "giving up on delivering action {}; it stays in the journal",
                        key.0
                    );
                    self.write(Entry::Abandoned { key }).await;
                    return;
                }
                Attempt::Refused | Attempt::Failed => {
                    tokio::time::sleep(pause).await;
                    pause = LONGEST_PAUSE.min(pause * 2);
                    continue;
                }
            };
            // An error only says that the customer has stopped waiting.
            let _ = customer.map(|customer| customer.send(status));
            return;
        }
    }

    /// Whether the entry is now on the disk.
    async fn write(self: &Arc<Self>, entry: Entry) -> bool {
        let executor = self.clone();
        let written = tokio::task::spawn_blocking(move || {
            executor.with_journal(|journal| journal.append(entry))
        })
        .await;
        let written = written.unwrap_or_else(|cause| Err(cause.into()));
        written
            .inspect_err(|error| tracing::error!("cannot write to the journal: {error:#}"))
            .is_ok()
    }

    fn with_journal(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Journal) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut journal = self.journal.lock().expect("nothing panics with the journal locked");
        let journal = match &mut *journal {
            Some(journal) => journal,
            None => journal.insert(self.resume(Journal::open(&self.config.journal)?)),
        };
        work(journal)
    }

    fn resume(self: &Arc<Self>, journal: Journal) -> Journal {
        let waiting = journal.undelivered().count();
        if waiting > 0 && self.webhook.is_none() {
            tracing::warn!("{waiting} actions in the journal wait for a webhook, and none is set");
        }
        journal
            .undelivered()
            .for_each(|approval| drop(tokio::spawn(self.clone().deliver(approval.clone(), None))));
        journal
    }
}
