//! `verbatim check`.

use std::io::Write;

use anyhow::ensure;

use crate::config::Config;
use crate::engine::{Engine, lint};
use crate::model::{ModelConfig, ModelKind};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Also print every line that can be said, with its ID
    #[arg(long)]
    list: bool,
}

pub async fn run(args: Args, mut config: Config) -> anyhow::Result<()> {
    // It checks what answers when no provider does, so it needs no key.
    if config.model.kind != ModelKind::Keywords {
        config.model = ModelConfig::default();
    }
    let engine = Engine::start(config, None).await?;
    let snapshot = engine.snapshot();
    let (store, router) = (&snapshot.store, &snapshot.router);
    let mut out = std::io::stdout().lock();
    // Not an error, since a line that is outside its window has a recording that plays at other times.
    for unused in engine.clips().unused_recordings() {
        writeln!(out, "warning: clips-match: {unused}")?;
    }
    for line in store.spoken_lines().take_while(|_| args.list) {
        writeln!(out, "{}\t{}", line.id(), line.shown())?;
    }
    for warning in router.warnings() {
        writeln!(out, "warning: {warning}")?;
    }
    let findings: Vec<_> = lint(store, router).iter().map(ToString::to_string).collect();
    ensure!(findings.is_empty(), "the store breaks the contract\n{}", findings.join("\n"));
    summarise(store, &mut out)
}

pub(super) fn summarise(store: &Store, out: &mut impl Write) -> anyhow::Result<()> {
    for note in store.notes() {
        writeln!(out, "note: {note}")?;
    }
    let (items, facts, lines) = (store.items().len(), store.facts().count(), store.lines().len());
    Ok(writeln!(out, "ok: {items} items, {facts} facts and {lines} lines")?)
}
