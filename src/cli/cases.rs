//! Files of cases: one JSON object a line.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;

/// Hundreds of thousands of cases.
const MOST_BYTES: u64 = 256 << 20;

/// Every case in a file, with its line. One that cannot be read stops the run before it starts.
pub fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<(usize, T)>> {
    let name = path.display();
    let size = path.metadata().with_context(|| format!("cannot read {name}"))?.len();
    ensure!(size <= MOST_BYTES, "{name} is over the limit of {} MiB; split it", MOST_BYTES >> 20);
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let text = crate::store::decode(path, &bytes)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let case = |(number, line)| {
        let case = serde_json::from_str(line)
            .with_context(|| format!("{name}:{number}: a case is one JSON object on one line"));
        Ok((number, case?))
    };
    lines.map(case).collect()
}
