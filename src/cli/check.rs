//! `verbatim check`.

use std::io::Write;

use crate::config::Config;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// Also print every line that can be said, with its ID
    #[arg(long)]
    list: bool,
}

pub fn run(args: Args, config: &Config) -> anyhow::Result<()> {
    let store = Store::load(&config.store)?;
    let mut out = std::io::stdout().lock();
    for line in store.spoken_lines().take_while(|_| args.list) {
        writeln!(out, "{}\t{}", line.id(), line.shown())?;
    }
    summarise(&store, &mut out)
}

pub(super) fn summarise(store: &Store, out: &mut impl Write) -> anyhow::Result<()> {
    for note in store.notes() {
        writeln!(out, "note: {note}")?;
    }
    let (items, facts, lines) = (store.items().len(), store.facts().count(), store.lines().len());
    Ok(writeln!(out, "ok: {items} items, {facts} facts and {lines} lines")?)
}
