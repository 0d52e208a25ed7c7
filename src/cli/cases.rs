//! Files of cases: one JSON object a line.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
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
    let mut stream = serde_json::Deserializer::from_str(&text).into_iter();
    let (mut cases, mut line, mut counted) = (Vec::new(), 1, 0);
    while let Some(case) = stream.next() {
        let case = case.map_err(|error| {
            anyhow!("{name}:{}: a case is one JSON object: {error}", error.line())
        })?;
        line += text[counted..stream.byte_offset()].matches('\n').count();
        counted = stream.byte_offset();
        cases.push((line, case));
    }
    ensure!(!cases.is_empty(), "{name} has no cases");
    Ok(cases)
}
