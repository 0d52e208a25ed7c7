//! From a final transcript to the first byte of audio, over the socket, with the clip baked.
//!
//! `cargo bench --bench turn -- [STORE CASES]`. Turns are grouped by the step that answered them.
//! On the demo store it also times orders, whose read-backs are rendered while their first line plays.

mod support;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use support::{Client, Daemon, percentiles};

const ORDERS: [&str; 2] = [
    "can I get N flapjacks",
    "I'd like N large decaf lattes with oat milk and a double shot, and N bowls of soup",
];
const RATE: f64 = verbatim::clips::Clip::RATE as f64;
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
    let mut margins = Vec::new();
    if arguments.is_empty() {
        let first_audio;
        (first_audio, margins) = read_backs(Path::new(store))?.into_iter().unzip();
        times.insert("read-back".into(), first_audio);
    }
    println!("| via | turns | median ms | p99 ms |\n| --- | --- | --- | --- |");
    for (via, times) in &mut times {
        let (median, p99) = percentiles(times);
        println!("| {via} | {} | {median:.2} | {p99:.2} |", times.len());
    }
    if let Some(least) = margins.iter().copied().reduce(f64::min) {
        let gaps = margins.iter().filter(|&&margin| margin < 0.0).count();
        println!(
            "\nRead-backs with a gap: {gaps}. Least audio in hand when a line came: {:.0} ms.",
            least * 1000.0
        );
    }
    Ok(())
}

/// For orders whose rows were never rendered: the time to the first audio, and the fewest seconds of
/// audio that were still unplayed when a later line arrived.
fn read_backs(store: &Path) -> anyhow::Result<Vec<(Duration, f64)>> {
    let scratch = tempfile::tempdir()?;
    let daemon = Daemon::start(store, "bake = false", scratch.path())?;
    let mut client = daemon.connect("")?;
    let order = |text: &str| json!({ "type": "transcript", "text": text, "final": true });
    // This one renders the fixed lines, as baking would.
    turn(&mut client, &order("a scone please"))?;
    let mut measure = |text: String| {
        client.send(&json!({ "type": "reset" }))?;
        std::thread::sleep(PAUSE);
        let sent = Instant::now();
        client.send(&order(&text))?;
        let mut seconds = client.until("say")?["samples"].as_f64().unwrap_or_default() / RATE;
        client.until("audio")?;
        let (first_audio, mut margin) = (sent.elapsed(), f64::MAX);
        loop {
            let say = client.until("say")?;
            margin = margin.min(seconds - (sent.elapsed() - first_audio).as_secs_f64());
            seconds += say["samples"].as_f64().unwrap_or_default() / RATE;
            if say["text"].as_str().is_some_and(|text| text.ends_with('?')) {
                return client.until("response.done").map(|_| (first_audio, margin));
            }
        }
    };
    let orders =
        (2..12).flat_map(|count| ORDERS.map(|order| order.replace('N', &count.to_string())));
    orders.map(&mut measure).collect()
}

fn turn(client: &mut Client, message: &Json) -> anyhow::Result<(Duration, Json)> {
    client.send(&json!({ "type": "reset" }))?;
    std::thread::sleep(PAUSE);
    let sent = Instant::now();
    client.send(message)?;
    client.until("audio")?;
    let time = sent.elapsed();
    Ok((time, client.until("response.done")?))
}
