//! `[model]`.

use anyhow::{Context, ensure};
use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::contract::Level;

/// Who chooses the fact IDs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelKind {
    /// The sentence embedder in this process.
    #[default]
    Embedded,
    /// Keyword rules alone.
    Keywords,
    /// Any server that speaks OpenAI's Chat Completions.
    Openai,
    /// Anthropic's Messages API.
    Anthropic,
    /// TypeSafe's typed decisions.
    Typesafe,
    /// OpenAI's Realtime API, which speaks.
    Realtime,
}

/// The model, and the bounds on a turn.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    /// Who chooses the fact IDs.
    pub kind: ModelKind,
    /// The provider's base URL. By default, the vendor's own.
    pub url: Option<String>,
    /// The model's name at the provider.
    pub name: Option<String>,
    /// The environment variable that holds the key. The vendor's usual one is read only for its own host.
    pub key_env: Option<String>,
    /// How much the model may do.
    #[schemars(with = "u8", range(min = 1, max = 3))]
    pub level: Level,
    /// Below this, a level 1 intent or a typed decision goes to `fallback`.
    pub min_confidence: f64,
    /// A speaking model's voice.
    pub voice: Option<String>,
    /// The time for a whole turn, after which the embedded selector answers.
    pub timeout_ms: u64,
    /// The most requests in a turn.
    pub max_steps: u32,
    /// The most tokens that the model may write in a turn.
    pub max_tokens: u32,
    /// Further keys for each request's body, such as `reasoning_effort`.
    pub extra: serde_json::Map<String, Json>,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            kind: ModelKind::default(),
            url: None,
            name: None,
            key_env: None,
            level: Level::default(),
            min_confidence: 0.45,
            voice: None,
            timeout_ms: 6000,
            max_steps: 4,
            max_tokens: 512,
            extra: serde_json::Map::new(),
        }
    }
}

impl ModelConfig {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        ensure!((0.0..=1.0).contains(&self.min_confidence), "model.min_confidence is from 0 to 1");
        let bounds = [self.timeout_ms, self.max_steps.into(), self.max_tokens.into()];
        ensure!(
            !bounds.contains(&0),
            "model.timeout_ms, max_steps and max_tokens must be above zero"
        );
        Ok(())
    }

    /// The model as records name it: its kind, and any name in the characters of an ID.
    pub fn label(&self) -> String {
        let kind = crate::protocol::name_of(&self.kind);
        let name = self
            .name
            .iter()
            .flat_map(|name| name.chars())
            .map(|c| if c.is_alphanumeric() || "._:/".contains(c) { c } else { '-' });
        self.name
            .as_ref()
            .map_or(kind.clone(), |_| format!("{kind}:{}", name.take(50).collect::<String>()))
    }

    pub(super) fn with_extra(&self, mut body: Json) -> Json {
        self.extra.iter().for_each(|(key, value)| body[key] = value.clone());
        body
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

    /// Whether requests go to the vendor's own server over TLS, however the path is written.
    pub(super) fn is_at(&self, vendor_url: &str) -> bool {
        let server = |url: &str| {
            let url =
                Url::parse(url).ok().filter(|url| ["https", "wss"].contains(&url.scheme()))?;
            Some((url.host()?.to_owned(), url.port_or_known_default()))
        };
        self.url.as_deref().is_none_or(|url| server(url) == server(vendor_url))
    }

    /// The key. A vendor's usual variable is never sent to anyone else's server.
    pub(super) fn key(&self, vendor_url: &str, vendor_env: &str) -> Option<String> {
        let variable = self.key_env.as_deref().or(self.is_at(vendor_url).then_some(vendor_env))?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vendor_is_known_by_its_server_and_not_by_its_path() {
        let is_vendor = |url: &str| {
            let config = ModelConfig { url: Some(url.into()), ..ModelConfig::default() };
            config.is_at("https://api.example.com/v1")
        };
        assert!(is_vendor("https://api.example.com"));
        assert!(is_vendor("https://api.example.com/v1/messages"));
        assert!(is_vendor("wss://api.example.com/v1/realtime?model=any"));
        assert!(!is_vendor("http://api.example.com/v1"));
        assert!(!is_vendor("https://api.example.com:8443/v1"));
        assert!(!is_vendor("https://api.example.com.example.org/v1"));
    }
}
