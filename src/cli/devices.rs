//! `verbatim devices`.

use std::io::Write;

use crate::audio;

pub fn run() -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    for (flag, names) in [("--mic", audio::microphones()?), ("--speaker", audio::speakers()?)] {
        names.iter().try_for_each(|name| writeln!(out, "{flag} {name:?}"))?;
    }
    Ok(())
}
