//! `[server]`.

use schemars::JsonSchema;
use serde::Deserialize;

/// Where the daemon listens, and who may connect.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    /// The address and port. Any address but loopback needs a token.
    pub listen: String,
    /// The environment variable that holds the token. Once it is set, every client must send it.
    pub token_env: String,
    /// Origins of other sites' pages that may connect, such as `https://kiosk.example.com`.
    pub origins: Vec<String>,
    /// The most open connections. One more is refused with status 503.
    pub max_connections: u32,
    /// Seconds after which a client that takes none of its output is disconnected.
    pub write_timeout_s: u32,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:8765".into(),
            token_env: "VERBATIM_TOKEN".into(),
            origins: Vec::new(),
            max_connections: 10_000,
            write_timeout_s: 10,
        }
    }
}
