//! `config/verbatim.toml`. Every setting has a default, and an unknown key is an error.

use std::path::{Path, PathBuf};

use anyhow::Context;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::clips::VoiceConfig;
use crate::dialog::DialogConfig;
use crate::engine::HearingConfig;
use crate::journal::ActionsConfig;
use crate::model::ModelConfig;
use crate::record::RecordConfig;
use crate::server::wyoming::WyomingConfig;
use crate::server::{KioskConfig, ServerConfig};
use crate::store::{read_text, toml_problem};

/// Where the configuration is looked for when no file is named.
pub const DEFAULT_PATH: &str = "config/verbatim.toml";

/// The whole configuration. Paths are relative to the working directory.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The store's folder.
    pub store: PathBuf,
    /// The folder of recordings and baked clips.
    pub clips: PathBuf,
    /// A folder that already holds the model files. By default they download to the user's cache.
    pub models: Option<PathBuf>,
    /// Whether the daemon bakes every clip in the background. Otherwise each is made on first use.
    pub bake: bool,
    /// Where the daemon listens, and who may connect.
    pub server: ServerConfig,
    /// How the kiosk page looks.
    pub kiosk: KioskConfig,
    /// The door for Home Assistant.
    pub wyoming: WyomingConfig,
    /// Who chooses the fact IDs.
    pub model: ModelConfig,
    /// How long a conversation waits.
    pub dialog: DialogConfig,
    /// Where approved actions go.
    pub actions: ActionsConfig,
    /// What is written down of each turn.
    pub records: RecordConfig,
    /// The voice of the clips.
    pub voice: VoiceConfig,
    /// How the daemon listens.
    pub hearing: HearingConfig,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            store: "store".into(),
            clips: "clips".into(),
            models: None,
            bake: true,
            server: ServerConfig::default(),
            kiosk: KioskConfig::default(),
            wyoming: WyomingConfig::default(),
            model: ModelConfig::default(),
            dialog: DialogConfig::default(),
            actions: ActionsConfig::default(),
            records: RecordConfig::default(),
            voice: VoiceConfig::default(),
            hearing: HearingConfig::default(),
        }
    }
}

impl Config {
    /// Reads a configuration file.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let parse =
            |text: String| toml::from_str(&text).map_err(|error| toml_problem(path, &text, &error));
        read_text(path).and_then(parse).context("cannot use the configuration")
    }
}
