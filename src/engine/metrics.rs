//! What `/metrics` reports. No label holds a user's words.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use serde::Serialize;

use crate::protocol::ServerMessage;
use crate::record::{self, FailureKind};

type Counters = Family<Vec<(&'static str, String)>, Counter>;

/// The daemon's counters.
pub struct Metrics {
    registry: Registry,
    /// Open connections.
    pub connections: Gauge,
    turns: Counters,
    cancels: Counters,
    errors: Counters,
    failures: Counters,
    tokens: Counters,
    repairs: Counter,
    latency: Histogram,
    pub(super) records_dropped: Counter,
    pub(super) store_reloads: Counter,
    pub(super) store_reload_failures: Counter,
    pub(super) store_broken: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("verbatim");
        let latency = Histogram::new(exponential_buckets(0.000_25, 2.0, 16));
        registry.register(
            "turn_seconds",
            "From a final transcript to its first line",
            latency.clone(),
        );
        let failures: Counters = add(&mut registry, "failures", "Failures of the model, by kind");
        FailureKind::ALL
            .iter()
            .for_each(|kind| drop(failures.get_or_create(&vec![label("kind", kind)])));
        Self {
            latency,
            failures,
            tokens: add(&mut registry, "tokens", "Tokens that a live model read and wrote"),
            repairs: add(
                &mut registry,
                "repairs",
                "Invalid calls that a model was asked to repair",
            ),
            records_dropped: add(
                &mut registry,
                "records_dropped",
                "Records that the disk was too slow for",
            ),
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

    pub(super) fn observe(&self, turn: &record::Turn) {
        if !turn.lines.is_empty() {
            self.latency.observe(f64::from(turn.ms.route + turn.ms.voice) / 1000.0);
        }
        if let Some(kind) = turn.reason.and_then(record::Reason::kind) {
            self.failures.get_or_create(&vec![label("kind", &kind)]).inc();
        }
        self.repairs.inc_by(turn.repairs.into());
        for (way, count) in [("input", turn.tokens.input), ("output", turn.tokens.output)]
            .into_iter()
            .filter(|(_, count)| *count > 0)
        {
            self.tokens.get_or_create(&vec![label("way", &way)]).inc_by(count.into());
        }
    }

    /// Only `eval` can know of wrong judgments, so their count is taken from its records.
    pub fn set_wrong_judgments(&self, count: u64) {
        let counter =
            self.failures.get_or_create(&vec![label("kind", &FailureKind::WrongJudgment)]);
        counter.inner().store(count, std::sync::atomic::Ordering::Relaxed);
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
