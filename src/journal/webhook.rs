//! One attempt at delivery, signed as Standard Webhooks are.

use std::time::Duration;

use anyhow::{Context, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::CONTENT_TYPE;
use reqwest::{StatusCode, Url, redirect};
use ring::hmac;
use tokio::sync::Semaphore;

use super::ActionsConfig;
use super::file::{Approval, Versioned};

/// So that a backlog does not flood a receiver that has just come back.
const MOST_AT_ONCE: usize = 8;

pub struct Webhook {
    url: Url,
    key: hmac::Key,
    client: reqwest::Client,
    turns: Semaphore,
}

pub enum Attempt {
    Accepted,
    /// The receiver answered that it will not take this.
    Refused,
    /// It may or may not have arrived.
    Failed,
}

impl Webhook {
    /// The configured webhook, if there is one.
    pub fn new(config: &ActionsConfig) -> anyhow::Result<Option<Self>> {
        let Some(url) = &config.webhook else { return Ok(None) };
        let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.context("actions.webhook is not a URL; start it with http:// or https://")?;
        let secret = std::env::var(&config.secret_env).unwrap_or_default();
        ensure!(
            !secret.is_empty(),
            "the webhook needs a secret to sign with; set {}",
            config.secret_env
        );
        let key = signing_key(&secret)
            .with_context(|| format!("{} is not Base64 after its whsec_", config.secret_env))?;
        let timeout = Duration::from_millis(config.timeout_ms.into());
        let client =
            crate::http::client().redirect(redirect::Policy::none()).timeout(timeout).build()?;
        Ok(Some(Self { url, key, client, turns: Semaphore::new(MOST_AT_ONCE) }))
    }

    pub async fn send(&self, approval: &Approval) -> Attempt {
        let _turn = self.turns.acquire().await;
        let (id, now) = (&approval.key.0, jiff::Timestamp::now().as_second());
        let body = Versioned::json(approval);
        let request = self
            .client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("idempotency-key", id)
            .header("webhook-id", id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", signature(&self.key, id, now, &body));
        let status = match request.body(body).send().await {
            Ok(response) if response.status().is_success() => return Attempt::Accepted,
            Ok(response) => response.status(),
            Err(error) => {
                // The URL may hold a token.
                tracing::warn!(
                    "action {id} is not delivered: {:#}",
                    anyhow::Error::new(error.without_url())
                );
                return Attempt::Failed;
            }
        };
        tracing::warn!("action {id} is not delivered: the webhook answered {status}");
        let passing = [
            StatusCode::REQUEST_TIMEOUT,
            StatusCode::CONFLICT,
            StatusCode::TOO_EARLY,
            StatusCode::TOO_MANY_REQUESTS,
        ];
        if status.is_client_error() && !passing.contains(&status) {
            Attempt::Refused
        } else {
            Attempt::Failed
        }
    }
}

fn signing_key(secret: &str) -> Result<hmac::Key, base64::DecodeError> {
    let bytes = secret
        .strip_prefix("whsec_")
        .map_or(Ok(secret.into()), |encoded| BASE64_STANDARD.decode(encoded))?;
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &bytes))
}

fn signature(key: &hmac::Key, id: &str, timestamp: i64, body: &str) -> String {
    let tag = hmac::sign(key, format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(tag))
}
