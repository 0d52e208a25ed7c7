//! From a final transcript to the first byte of audio, over the socket, with the clip baked.
//!
//! `cargo bench --bench turn -- [STORE CASES]`. Turns are grouped by the step that answered them.

mod support;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use support::{Client, Daemon, percentiles};

const ROUNDS: usize = 5;
/// Between turns, as with a person asking, so that threads sleep and caches cool.
const PAUSE: Duration = Duration::from_millis(5);

fn main() -> anyhow::Result<()> {
    let arguments = support::arguments();
    let (store, cases) = match &arguments[..] {
        [store, cases] => (store.as_str(), cases.as_str()),
        _ => ("store", "benches/questions.jsonl"),
    };
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let daemon = Daemon::start(Path::new(store), "bake = false", scratch)?;
    let mut client = daemon.connect("")?;

    // The first pass renders each clip, and finds IDs to tap.
    let mut messages = Vec::new();
    for case in std::fs::read_to_string(cases)?.lines() {
        let transcript = json!({ "type": "transcript", "text": serde_json::from_str::<Json>(case)?["say"], "final": true });
        let (_, done) = turn(&mut client, &transcript)?;
        messages.push(transcript);
        if done["via"] == "rule" && done["ids"][0].as_str().is_some_and(|id| id.contains('.')) {
            messages.push(json!({ "type": "tap", "id": done["ids"][0] }));
        }
    }
    let mut times = BTreeMap::<String, Vec<Duration>>::new();
    for message in messages.iter().cycle().take(ROUNDS * messages.len()) {
        let (time, done) = turn(&mut client, message)?;
        times.entry(done["via"].as_str().unwrap_or_default().to_owned()).or_default().push(time);
    }
    println!("| via | turns | median ms | p99 ms |\n| --- | --- | --- | --- |");
    for (via, times) in &mut times {
        let (median, p99) = percentiles(times);
        println!("| {via} | {} | {median:.2} | {p99:.2} |", times.len());
    }
    Ok(())
}

fn turn(client: &mut Client, message: &Json) -> anyhow::Result<(Duration, Json)> {
    client.send(&json!({ "type": "reset" }))?;
    std::thread::sleep(PAUSE);
    let sent = Instant::now();
    client.send(message)?;
    while !client.0.read()?.is_binary() {}
    let time = sent.elapsed();
    Ok((time, client.until("response.done")?))
}
