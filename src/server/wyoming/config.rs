//! `[wyoming]`.

use std::net::SocketAddr;

use schemars::JsonSchema;
use serde::Deserialize;

/// The door for Home Assistant. Wyoming has no authentication, so it is shut until `listen` is set.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WyomingConfig {
    /// The address and port, such as `192.168.1.20:10700`. Whoever can reach it can take turns.
    pub listen: Option<SocketAddr>,
    /// What Home Assistant calls the service.
    pub name: String,
    /// Whether to announce it by multicast DNS. A loopback address is never announced.
    pub discovery: bool,
}

impl Default for WyomingConfig {
    fn default() -> Self {
        Self { listen: None, name: "Verbatim".into(), discovery: true }
    }
}
