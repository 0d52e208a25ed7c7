//! Many open connections: the memory that each costs, and the latency of a steady stream of turns.
//!
//! `cargo bench --bench load -- [CONNECTIONS] [TURNS_A_SECOND] [SECONDS]`. Raise `ulimit -n` first.

mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Daemon, percentiles};

/// Threads that send turns. Each takes its share of the connections in rotation.
const SENDERS: usize = 8;
const QUESTIONS: [&str; 4] = [
    "how much is the annual pass",
    "where is the palm house",
    "is the carrot cake vegan",
    "where can I park",
];

fn main() -> anyhow::Result<()> {
    let arguments = support::arguments();
    let number = |position: usize, default| {
        arguments.get(position).map_or(Ok(default), |text| text.parse::<usize>())
    };
    let (connections, rate, seconds) = (number(0, 5000)?, number(1, 2000)?, number(2, 20)?);
    let scratch = tempfile::tempdir()?;
    let daemon = Daemon::start(Path::new("store"), "bake = false", scratch.path())?;
    std::thread::sleep(Duration::from_secs(3));
    let before = daemon.resident_kib()?;
    let mut clients = (0..connections)
        .map(|_| daemon.connect("?audio=off"))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let idle = daemon.resident_kib()?;

    let began = Instant::now();
    let send = |sender: usize, clients: &mut [support::Client]| {
        let mut times = Vec::new();
        for turn in 0..rate * seconds / SENDERS {
            // A turn is timed from when it was due, so a slow one cannot hide the wait of the next.
            let due = began + Duration::from_secs((turn * SENDERS + sender) as u64) / rate as u32;
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let client = &mut clients[turn % clients.len()];
            client.send(&json!({ "type": "transcript", "text": QUESTIONS[turn % 7 % QUESTIONS.len()], "final": true }))?;
            anyhow::ensure!(client.until("response.done")?["via"] == "rule");
            times.push(due.elapsed());
        }
        Ok(times)
    };
    let mut times = std::thread::scope(|scope| {
        let shares = clients.chunks_mut(connections.div_ceil(SENDERS)).enumerate();
        let senders: Vec<_> =
            shares.map(|(sender, share)| scope.spawn(move || send(sender, share))).collect();
        senders
            .into_iter()
            .map(|sender| sender.join().expect("a sender does not panic"))
            .collect::<anyhow::Result<Vec<_>>>()
    })?
    .concat();
    let achieved = times.len() as f64 / began.elapsed().as_secs_f64();
    let each = |kib: u64| kib.saturating_sub(before) as f64 / connections as f64;
    let (median, p99) = percentiles(&mut times);
    println!(
        "{connections} connections: {:.1} KiB each when new, {:.1} KiB each after their turns",
        each(idle),
        each(daemon.resident_kib()?)
    );
    println!("{achieved:.0} turns a second: median {median:.2} ms, p99 {p99:.2} ms");
    Ok(())
}
