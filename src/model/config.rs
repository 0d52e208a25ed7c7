//! `[model]`.

use anyhow::{Context, ensure};
use reqwest::Url;
use serde::Deserialize;

/// Who chooses the fact IDs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelKind {
    /// The sentence embedder in this process.
    #[default]
    Embedded,
    /// Keyword rules alone.
    Keywords,
    /// Any server that speaks OpenAI's Chat Completions.
    Openai,
}

/// The model, and the bounds on a turn.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    /// Who chooses the fact IDs.
    pub kind: ModelKind,
    /// The provider's base URL. By default, the vendor's own.
    pub url: Option<String>,
    /// The model's name at the provider.
    pub name: Option<String>,
    /// The environment variable that holds the key. The vendor's usual one is read only for its own URL.
    pub key_env: Option<String>,
    /// How much the model may do.
    pub level: u8,
    /// The time for a whole turn, after which the embedded selector answers.
    pub timeout_ms: u64,
    /// The most requests in a turn.
    pub max_steps: u32,
    /// The most tokens that the model may write in a turn.
    pub max_tokens: u32,
    /// Further keys for each request's body, such as `reasoning_effort`.
    pub extra: serde_json::Map<String, serde_json::Value>,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            kind: ModelKind::default(),
            url: None,
            name: None,
            key_env: None,
            level: 3,
            timeout_ms: 6000,
            max_steps: 4,
            max_tokens: 512,
            extra: serde_json::Map::new(),
        }
    }
}

impl ModelConfig {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        ensure!(self.level == 3, "model.level is {}; use 3", self.level);
        let bounds = [self.timeout_ms, self.max_steps.into(), self.max_tokens.into()];
        ensure!(
            !bounds.contains(&0),
            "model.timeout_ms, max_steps and max_tokens must be above zero"
        );
        Ok(())
    }

    /// The URL of `path` under the configured base, or the vendor's.
    pub(super) fn endpoint(&self, vendor_url: &str, path: &str) -> anyhow::Result<Url> {
        let fix = || format!("model.url is not a URL; write it like \"{vendor_url}\"");
        let mut url = Url::parse(self.url.as_deref().unwrap_or(vendor_url)).with_context(fix)?;
        ensure!(url.has_host(), fix());
        let base = url.path().trim_end_matches('/').trim_end_matches(path).to_owned();
        url.set_path(&format!("{base}{path}"));
        Ok(url)
    }

    /// The key. A vendor's usual variable is never sent to anyone else's server.
    pub(super) fn key(&self, vendor_url: &str, vendor_env: &str) -> Option<String> {
        let is_vendor =
            self.url.as_deref().is_none_or(|url| url.trim_end_matches('/') == vendor_url);
        let variable = self.key_env.as_deref().or(is_vendor.then_some(vendor_env))?;
        let key = std::env::var(variable)
            .ok()
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        if key.is_none() {
            // The name is not logged, in case the key itself was pasted there.
            tracing::warn!(
                "the environment variable for the model's key is not set, so requests carry no key"
            );
        }
        key
    }
}
