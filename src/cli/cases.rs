//! Files of cases: one JSON object a line.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;

use crate::store::read_text;

/// Every case in a file, with its line. One that cannot be read stops the run before it starts.
pub fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<(usize, T)>> {
    let name = path.display();
    let text = read_text(path).context("cannot read the cases")?;
    ensure!(
        !text.trim_start().starts_with('['),
        "{name} is a JSON array; write one case a line, as `jq -c '.[]'` does"
    );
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
