//! A daemon on port 0, a client for it, and a scripted provider.

mod client;
mod daemon;
pub mod provider;
mod webhook;

pub use client::Client;
pub use daemon::{Daemon, Setup, verbatim};
pub use webhook::Webhook;

/// A small store, so that tests do not follow the demo's wording.
pub const STORE: &str = include_str!("cinema.toml");
