//! What `/metrics` reports. No label holds a user's words.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::{Metric, Registry};
use serde::Serialize;

use crate::protocol::ServerMessage;

type Counters = Family<Vec<(&'static str, String)>, Counter>;

/// The daemon's counters.
pub struct Metrics {
    registry: Registry,
    /// Open connections.
    pub connections: Gauge,
    turns: Counters,
    cancels: Counters,
    errors: Counters,
    pub(super) store_reloads: Counter,
    pub(super) store_reload_failures: Counter,
    pub(super) store_broken: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("verbatim");
        Self {
            connections: add(&mut registry, "connections", "Open connections"),
            turns: add(&mut registry, "turns", "Responses that were sent whole"),
            cancels: add(&mut registry, "cancels", "Responses that were cancelled"),
            errors: add(&mut registry, "errors", "Error events in conversations"),
            store_reloads: add(&mut registry, "store_reloads", "New snapshots of the store"),
            store_reload_failures: add(
                &mut registry,
                "store_reload_failures",
                "Edits that did not load",
            ),
            store_broken: add(
                &mut registry,
                "store_broken",
                "1 while the files are broken and an older store serves",
            ),
            registry,
        }
    }

    pub(super) fn count(&self, event: &ServerMessage) {
        let (counters, labels) = match event {
            ServerMessage::ResponseDone { outcome, via, .. } => {
                (&self.turns, vec![label("outcome", outcome), label("via", via)])
            }
            ServerMessage::ResponseCancelled { reason, .. } => {
                (&self.cancels, vec![label("reason", reason)])
            }
            ServerMessage::Error { code, .. } => (&self.errors, vec![label("code", code)]),
            _ => return,
        };
        counters.get_or_create(&labels).inc();
    }

    /// The counters as Prometheus text.
    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes any text");
        text
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn label(name: &'static str, value: &impl Serialize) -> (&'static str, String) {
    (name, crate::protocol::name_of(value))
}
