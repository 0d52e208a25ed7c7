//! The `[voice]` table.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::speech::Piper;

/// Which voice renders the clips.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VoiceConfig {
    /// A Piper voice's name, or the path of its `.onnx` file. With `url`, the server's name for a voice.
    pub name: String,
    /// Which speaker, in a Piper voice that has several.
    pub speaker: u16,
    /// From 0.5 to 2. Above 1 is faster.
    pub speed: f32,
    /// An OpenAI-compatible server to render with in place of Piper, such as `http://host/v1`.
    pub url: Option<String>,
    /// The server's name for its model.
    pub model: String,
    /// The environment variable that holds the server's key.
    pub key_env: Option<String>,
    /// The most that baked clips may take on disk. A mebibyte holds 24 seconds.
    pub cache_mib: u32,
}

impl Default for VoiceConfig {
    fn default() -> Self {
        Self {
            name: Piper::DEFAULT_VOICE.into(),
            speaker: 0,
            speed: 1.0,
            url: None,
            model: "tts-1".into(),
            key_env: None,
            cache_mib: 1024,
        }
    }
}
