//! `[actions]` in the configuration.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

/// `[actions]`: where approved actions go.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ActionsConfig {
    /// The journal's folder.
    pub journal: PathBuf,
    /// The URL that each action is posted to. Without one, the journal is the delivery.
    pub webhook: Option<String>,
    /// The environment variable that holds the secret with which deliveries are signed.
    pub secret_env: String,
    /// Milliseconds for one attempt at delivery.
    pub timeout_ms: u32,
    /// Milliseconds that a customer waits for the webhook, before being told that it is still being tried.
    pub wait_ms: u32,
    /// Seconds from an approval, after which its delivery is given up.
    pub retry_s: u32,
}

impl Default for ActionsConfig {
    fn default() -> Self {
        Self {
            journal: "journal".into(),
            webhook: None,
            secret_env: "VERBATIM_WEBHOOK_SECRET".into(),
            timeout_ms: 10_000,
            wait_ms: 3000,
            retry_s: 24 * 60 * 60,
        }
    }
}
