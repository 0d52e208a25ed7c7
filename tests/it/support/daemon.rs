use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use verbatim::audio::Speaker;
use verbatim::config::Config;
use verbatim::engine::Engine;
use verbatim::server::{self, Access};

use super::{Client, STORE};

/// The binary, run in a folder.
pub fn verbatim(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_verbatim"));
    command.current_dir(folder).env_remove("VERBATIM_TOKEN");
    command
}

pub struct Setup {
    pub store: String,
    /// The text of `verbatim.toml`.
    pub config: String,
    pub token: Option<String>,
    pub speaker: Option<Speaker>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            store: STORE.into(),
            config: "model.kind = 'keywords'".into(),
            token: None,
            speaker: None,
        }
    }
}

impl Setup {
    pub async fn start(self) -> Daemon {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("store.toml"), self.store).unwrap();
        let mut config: Config = toml::from_str(&self.config).unwrap();
        config.store = folder.path().into();
        // Every test shares one cache, so that a line is rendered once.
        config.clips = Path::new(env!("CARGO_TARGET_TMPDIR")).join("clips");
        config.bake = false;
        config.records.dir = folder.path().join("records");
        config.actions.journal = folder.path().join("journal");
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let access = Access::new(&config.server, address, self.token).unwrap();
        let engine = Engine::start(config, self.speaker).await.unwrap();
        let (stop, stopped) = oneshot::channel();
        let served = tokio::spawn(server::serve(engine.clone(), listener, access, async {
            drop(stopped.await)
        }));
        Daemon { address, engine, folder, stop: Some(stop), served }
    }
}

pub struct Daemon {
    pub address: SocketAddr,
    pub engine: Arc<Engine>,
    pub served: JoinHandle<std::io::Result<()>>,
    folder: TempDir,
    stop: Option<oneshot::Sender<()>>,
}

impl Daemon {
    pub async fn start() -> Self {
        Setup::default().start().await
    }

    pub async fn with_config(config: impl Into<String>) -> Self {
        Setup { config: config.into(), ..Setup::default() }.start().await
    }

    pub fn url(&self, query: &str) -> String {
        format!("ws://{}/v1/talk{query}", self.address)
    }

    /// A client that gets events only.
    pub async fn client(&self) -> Client {
        Client::connect(self.url("?audio=off")).await.unwrap()
    }

    /// A client that also gets audio.
    pub async fn listener(&self) -> Client {
        Client::connect(self.url("")).await.unwrap()
    }

    pub async fn get(&self, path: &str) -> (u16, String) {
        let client = verbatim::http::client().no_proxy().build().unwrap();
        let response = client.get(format!("http://{}{path}", self.address)).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub fn store_file(&self) -> PathBuf {
        self.folder.path().join("store.toml")
    }

    pub fn shut_down(&mut self) {
        self.stop = None;
    }
}
