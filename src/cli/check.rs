//! `verbatim check`.

use std::io::Write;

use crate::config::Config;
use crate::store::Store;

pub fn run(config: &Config) -> anyhow::Result<()> {
    let store = Store::load(&config.store)?;
    let mut out = std::io::stdout().lock();
    for note in store.notes() {
        writeln!(out, "note: {note}")?;
    }
    let (items, facts, lines) = (store.items().len(), store.facts().count(), store.lines().len());
    writeln!(
        out,
        "ok: {items} items, {facts} facts and {lines} lines, version {}",
        store.version()
    )?;
    Ok(())
}
