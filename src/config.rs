//! `config/verbatim.toml`. Every setting has a default, and an unknown key is an error.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;

use crate::clips::VoiceConfig;

/// Where the configuration is looked for when no file is named.
pub const DEFAULT_PATH: &str = "config/verbatim.toml";

/// The whole configuration. Paths are relative to the working directory.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The store's folder.
    pub store: PathBuf,
    /// The folder of recordings and baked clips.
    pub clips: PathBuf,
    /// A folder that already holds the model files. By default they download to the user's cache.
    pub models: Option<PathBuf>,
    /// The voice of the clips.
    pub voice: VoiceConfig,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            store: "store".into(),
            clips: "clips".into(),
            models: None,
            voice: VoiceConfig::default(),
        }
    }
}

impl Config {
    /// Reads a configuration file.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || anyhow::Ok(toml::from_str(&std::fs::read_to_string(path)?)?);
        read().with_context(|| format!("cannot use the configuration {}", path.display()))
    }
}
