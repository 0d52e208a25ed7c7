//! Renders text in the configured voice: Piper in the process, or a speech server.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;
use tokio::task::JoinSet;

use super::{Error, VoiceConfig, lock};
use crate::audio::Sound;
use crate::speech::{Delivery, Lazy, Models, Piper, Priority, Workers};

const SERVER_TIMEOUT: Duration = Duration::from_secs(30);
/// Piper is the largest of the models, and a store that is baked seldom needs it.
const KEPT_UNUSED: Duration = Duration::from_secs(10);

/// The length and the variation of each try at a clip. All but the last are repeatable. A voice
/// that slurs a word usually stops when it is slowed down.
const TAKES: [(f32, f32); 4] = [(1.0, 0.0), (1.15, 0.0), (1.3, 0.0), (1.08, 0.5)];

pub struct Voice {
    config: VoiceConfig,
    source: Source,
    workers: Workers,
    /// Replacing the set cancels its timer.
    unloading: Mutex<JoinSet<()>>,
}

enum Source {
    Piper(Lazy<Piper>, Models),
    Server(reqwest::Client, String),
}

impl Voice {
    /// How many different takes [`Voice::render`] can give.
    pub const TAKES: usize = TAKES.len();

    pub fn new(config: &VoiceConfig, models: Models, workers: Workers) -> Result<Self, Error> {
        if !(0.5..=2.0).contains(&config.speed) {
            return Err(Error::Config("`speed` must be from 0.5 to 2".into()));
        }
        let name = &config.name;
        let source = match &config.url {
            Some(url) => {
                let client = crate::http::client().timeout(SERVER_TIMEOUT).build()?;
                Source::Server(client, format!("{}/audio/speech", url.trim_end_matches('/')))
            }
            None if Piper::is_name(name) || std::path::Path::new(name).is_file() => {
                Source::Piper(Lazy::default(), models)
            }
            None => {
                let example = Piper::DEFAULT_VOICE;
                return Err(Error::Config(format!(
                    "{name:?} is neither an English Piper voice, such as {example:?}, nor a file"
                )));
            }
        };
        Ok(Self { config: config.clone(), source, workers, unloading: Mutex::default() })
    }

    /// Everything that changes how this voice sounds.
    pub fn identity(&self) -> String {
        let VoiceConfig { name, speaker, speed, url, model, .. } = &self.config;
        let size = std::fs::metadata(name).map_or(0, |file| file.len());
        match url {
            Some(url) => format!("{url} {model} {name} {speed}"),
            None => format!("piper {name} {size} {speaker} {speed}"),
        }
    }

    /// Frees Piper's memory soon, unless it is used again first.
    pub fn rest(&self) {
        if let Source::Piper(piper, _) = &self.source {
            let (piper, mut timer) = (piper.clone(), JoinSet::new());
            timer.spawn(async move {
                tokio::time::sleep(KEPT_UNUSED).await;
                tokio::task::spawn_blocking(move || piper.unload());
            });
            *lock(&self.unloading) = timer;
        }
    }

    pub async fn render(
        &self,
        text: &str,
        take: usize,
        priority: Priority,
    ) -> Result<Sound, Error> {
        let (length, variation) = TAKES[take];
        let length = length / self.config.speed;
        match &self.source {
            Source::Piper(piper, models) => {
                let delivery = Delivery { length, variation, speaker: self.config.speaker };
                let (piper, models) = (piper.clone(), models.clone());
                let (name, text) = (self.config.name.clone(), text.to_owned());
                let speak = move || {
                    let piper = piper.get(|| Piper::load(&models, &name))?;
                    Ok(Sound { samples: piper.speak(&text, delivery)?, rate: piper.rate() })
                };
                self.workers.run(priority, speak).await?
            }
            Source::Server(client, url) => {
                let VoiceConfig { name, model, key_env, .. } = &self.config;
                let mut request = client.post(url).json(&json!({
                    "model": model,
                    "voice": name,
                    "input": text,
                    "speed": 1.0 / length,
                    "response_format": "wav",
                }));
                if let Some(variable) = key_env {
                    let unset = |_| Error::Config(format!("the variable {variable} is not set"));
                    request = request.bearer_auth(std::env::var(variable).map_err(unset)?);
                }
                let file = request.send().await?.error_for_status()?.bytes().await?;
                Ok(self.workers.run(priority, || Sound::decode(file)).await??)
            }
        }
    }
}
