//! Home Assistant's Wyoming protocol: a conversation agent, speech-to-text and text-to-speech.
//!
//! `frame` reads and writes events, and `connection` gives each request to its service.

mod agent;
mod config;
mod connection;
mod discovery;
mod frame;
mod script;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use axum::serve::Listener;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

pub use config::WyomingConfig;

use self::agent::Agent;
use self::discovery::Announcement;
use self::script::Scripts;
use crate::engine::Engine;

/// One more waits to be accepted. Each may hold a few megabytes of audio.
const MOST_CONNECTIONS: usize = 64;

/// What the connections share.
struct Services {
    engine: Arc<Engine>,
    agent: Agent,
    scripts: Scripts,
}

/// Serves, and is announced on the network, for as long as the future is polled.
pub async fn serve(engine: Arc<Engine>, mut listener: TcpListener) -> std::io::Result<()> {
    let address = listener.local_addr()?;
    tracing::info!("Wyoming is on tcp://{address}, with no authentication");
    let _announcement = Announcement::start(&engine.config().wyoming, address);
    let services = Arc::new(Services { engine, agent: Agent::new(), scripts: Scripts::new() });
    let mut connections = JoinSet::new();
    loop {
        while connections.len() >= MOST_CONNECTIONS {
            connections.join_next().await;
        }
        // This `accept` waits out errors, such as having no file descriptor to spare.
        let (stream, _) = Listener::accept(&mut listener).await;
        connections.spawn(connection::serve(stream, services.clone()));
    }
}
