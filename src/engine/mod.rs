//! Carries out a dialog's effects. It is the one path behind every command and transport.
//!
//! An [`Engine`] holds what conversations share, and a [`Session`] is one conversation on it.

mod answer;
mod hearing;
mod lint;
mod live;
mod metrics;
mod playout;
mod recap;
mod reload;
mod session;
mod status;
mod think;
mod tool_loop;

use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::watch;

pub use answer::Answer;
pub use hearing::{HearingConfig, RateIn};
pub use lint::{Finding, lint};
pub use metrics::Metrics;
pub use session::{Output, Session};
pub use status::{Baking, Status};

use self::hearing::Ears;
use self::live::LiveModel;
use self::playout::Playout;
use crate::audio::{Health, Speaker};
use crate::clips::Clips;
use crate::config::Config;
use crate::contract::Level;
use crate::dialog::{Responder, Snapshot};
use crate::guard::stock_phrases;
use crate::journal::Executor;
use crate::model::{Model, ModelKind};
use crate::record::{Recorder, Series};
use crate::route::Router;
use crate::speech::{Embedder, Models, Priority, Workers};
use crate::store::Store;

/// The store, the models and the clips.
pub struct Engine {
    config: Config,
    snapshot: watch::Sender<Arc<Snapshot>>,
    /// The files as they were before the first snapshot was read, so that no edit since is missed.
    first_stamp: reload::Stamp,
    embedder: Option<Arc<Embedder>>,
    workers: Workers,
    clips: Clips,
    live: Option<LiveModel>,
    playout: Option<Playout>,
    ears: Ears,
    microphone: OnceLock<Health>,
    metrics: Metrics,
    recorder: OnceLock<Recorder>,
    executor: OnceLock<Arc<Executor>>,
    model_name: String,
    status: Mutex<Status>,
    /// Each [`UnderWay`] is one of its receivers.
    under_way: watch::Sender<()>,
}

/// Holds up [`Engine::finish`] until it is dropped.
pub struct UnderWay {
    _receiver: watch::Receiver<()>,
}

impl Engine {
    /// Loads the store and what routing needs. With a `speaker`, every conversation also plays on it.
    pub async fn start(config: Config, speaker: Option<Speaker>) -> anyhow::Result<Arc<Self>> {
        tokio::task::spawn_blocking(move || Self::load(config, speaker)).await?.map(Arc::new)
    }

    fn load(config: Config, speaker: Option<Speaker>) -> anyhow::Result<Self> {
        let live = Model::new(&config.model)?
            .map(|(model, via)| LiveModel::new(model, via, &config.model));
        let first_stamp = reload::stamp(&config.store, []);
        let store = Store::load(&config.store)?;
        let (models, workers) = (Models::new(config.models.clone()), Workers::new());
        let embedder = (config.model.kind != ModelKind::Keywords).then(|| Embedder::load(&models));
        let embedder = embedder.and_then(|loaded| {
            loaded
                .inspect_err(|error| {
                    tracing::warn!("keyword rules stand in for the embedded selector: {error}")
                })
                .ok()
        });
        let embedder = embedder.map(Arc::new);
        let clips = Clips::open(&config.clips, &config.voice, models.clone(), workers.clone())?;
        clips.follow(&store, stock_phrases());
        Ok(Self {
            snapshot: watch::Sender::new(derive(store, embedder.clone(), config.model.level)?),
            ears: Ears::new(models),
            microphone: OnceLock::new(),
            clips,
            playout: speaker.map(Playout::new),
            metrics: Metrics::new(),
            recorder: OnceLock::new(),
            executor: OnceLock::new(),
            model_name: config.model.label(),
            status: Mutex::default(),
            under_way: watch::Sender::new(()),
            config,
            first_stamp,
            embedder,
            workers,
            live,
        })
    }

    /// Reads the selector's model now, so that no turn waits for it.
    pub async fn warm_up(&self) {
        if let Some(embedder) = self.embedder.clone() {
            // A failure is logged by the turn that meets it too.
            let _ = self.workers.run(Priority::Live, move || embedder.embed(&[])).await;
        }
    }

    /// From now on, writes a record of each turn, if the configuration allows.
    pub fn start_recording(&self) {
        if self.config.records.enabled {
            self.recorder.get_or_init(|| Recorder::start(&self.config.records, Series::Turns));
        }
    }

    /// From now on, carries out approved actions. Until then they fail, so a command only proposes.
    pub fn start_executing(&self) -> anyhow::Result<()> {
        if self.executor.get().is_some() {
            return Ok(());
        }
        let has_actions = !self.snapshot().store.actions().is_empty();
        let executor = Executor::start(self.config.actions.clone(), has_actions)?;
        self.executor.get_or_init(|| executor);
        Ok(())
    }

    /// Marks a turn or a request as begun.
    pub fn begin(&self) -> UnderWay {
        UnderWay { _receiver: self.under_way.subscribe() }
    }

    /// Waits for all that has [begun](Engine::begin), and for the speaker to play what it has.
    pub async fn finish(&self) {
        self.under_way.closed().await;
        if let Some(playout) = &self.playout {
            playout.finish().await;
        }
    }

    fn responder(&self) -> Responder {
        match self.live.as_ref().map(|live| &live.model) {
            None => Responder::Selector,
            Some(Model::Duplex(_)) => Responder::Speech,
            Some(Model::Requests(_) | Model::Typed(_)) => Responder::Text,
        }
    }

    /// The configuration that it was started with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The store as it is now.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.borrow().clone()
    }

    /// The audio of the store's lines.
    pub fn clips(&self) -> &Clips {
        &self.clips
    }

    /// What has been counted.
    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    /// Whether a turn could be taken and heard now.
    pub fn is_healthy(&self) -> bool {
        self.playout.as_ref().is_none_or(Playout::is_healthy)
            && self.microphone.get().is_none_or(Health::is_good)
    }
}

fn derive(
    store: Store,
    embedder: Option<Arc<Embedder>>,
    level: Level,
) -> anyhow::Result<Arc<Snapshot>> {
    let store = Arc::new(store);
    let router = Router::new(store.clone(), embedder)?;
    Ok(Arc::new(Snapshot::new(store, router, level)))
}
