//! `verbatim bake`.

use std::io::Write;

use indicatif::{ProgressBar, ProgressStyle};

use crate::clips::Clips;
use crate::config::Config;
use crate::guard::stock_phrases;
use crate::speech::{Models, Priority, Workers};
use crate::store::Store;

pub async fn run(config: &Config) -> anyhow::Result<()> {
    let store = Store::load(&config.store)?;
    let models = Models::new(config.models.clone());
    let clips = Clips::open(&config.clips, &config.voice, models, Workers::new())?;

    clips.follow(&store, stock_phrases());

    let style = ProgressStyle::with_template("baking {wide_bar} {pos}/{len} {eta}")?;
    let bar = ProgressBar::new(clips.count(&store) as u64).with_style(style);
    let baked = clips.bake(&store, Priority::Live, || bar.inc(1)).await?;
    bar.finish_and_clear();
    let removed = clips.prune(&store);

    let mut out = std::io::stdout().lock();
    for (what, error) in &baked.failed {
        writeln!(out, "{what}: {error}")?;
    }
    for note in clips.unused_recordings() {
        writeln!(out, "note: {note}")?;
    }
    if baked.left > 0 {
        writeln!(
            out,
            "{} lines did not fit in [voice] cache_mib, and will be rendered when asked for",
            baked.left
        )?;
    }
    writeln!(out, "{} clips ready, {removed} stale ones removed", baked.ready)?;
    anyhow::ensure!(baked.failed.is_empty(), "{} clips failed", baked.failed.len());
    Ok(())
}
