//! A long run of mixed speech and text, with reloads, interruptions, dropped sockets and a provider
//! that fails at random. It stops at the first broken promise, and prints the daemon's memory.
//!
//! `cargo bench --bench soak -- [MINUTES]`.

#[allow(dead_code, unused_imports)]
#[path = "../tests/it/support/provider/mod.rs"]
mod provider;
mod support;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::ensure;
use fastrand::Rng;
use provider::{End, Provider, Reply};
use serde_json::{Value as Json, json};
use support::{Client, Daemon};
use tokio_tungstenite::tungstenite::Message;
use verbatim::clips::{Clips, VoiceConfig};
use verbatim::speech::{Models, Workers};
use verbatim::store::Store;

const CLIENTS: u64 = 4;
const PASS_PRICES: [&str; 2] = ["62.00", "64.00"];
const QUESTIONS: [&str; 8] = [
    "how much is the annual pass",
    "my sister was wondering, how much is the annual pass",
    "is there anywhere to leave the car around here",
    "does the scone contain nuts",
    "can I get a small latte",
    "yes",
    "say that again",
    "who is playing in the final tonight",
];
const CLEAN: [&str; 2] = ["One moment.", "Thank you!"];
const WRONG: [&str; 3] =
    ["The annual pass is $19.", "It's on the house.", "Yes, and dogs go free."];

struct Soak {
    daemon: Daemon,
    until: Instant,
    /// The shown form of every fact and author's line of either version of the store, and their IDs.
    lines: HashSet<(String, String)>,
    /// Spoken questions, at the rate of clips.
    speech: Vec<Vec<u8>>,
    counts: Mutex<BTreeMap<String, u64>>,
}

fn script(rng: &mut Rng) -> Reply {
    let answer = |id| Reply::call("answer", json!({ "fact_ids": [id] }));
    match rng.u32(0..40) {
        0 => Reply::default().ending(End::Hang),
        1..4 => Reply::status([401, 429, 500][rng.usize(0..3)]),
        4..8 => Reply::words(&[CLEAN[0]])
            .ending([End::CutOff, End::Error, End::Length, End::Garbage][rng.usize(0..4)]),
        8..18 => Reply::words(&[CLEAN[rng.usize(0..2)], " ", WRONG[rng.usize(0..3)]]),
        18..22 => answer("invented.price"),
        22..26 => Reply::call("find_facts", json!({ "words": "pass" })),
        _ => answer("annual_pass.price"),
    }
}

fn write_store(folder: &Path, price: &str) -> std::io::Result<()> {
    std::fs::write(folder.join("tea-room.csv"), include_str!("../store/tea-room.csv"))?;
    std::fs::write(
        folder.join("garden.toml"),
        include_str!("../store/garden.toml").replace(PASS_PRICES[0], price),
    )
}

async fn speak_aloud(questions: &[&str], scratch: &Path) -> anyhow::Result<Vec<Vec<u8>>> {
    let clips = Clips::open(
        &scratch.join("questions"),
        &VoiceConfig::default(),
        Models::new(None),
        Workers::new(),
    )?;
    let mut speech = Vec::new();
    for words in questions {
        speech.push(clips.get(words).await?.pcm().into());
    }
    Ok(speech)
}

impl Soak {
    fn count(&self, what: String) {
        *self.counts.lock().expect("no counter panics").entry(what).or_default() += 1;
    }

    /// One connection: some turns, and then either a dropped socket or a wait for every ending.
    fn converse(&self, rng: &mut Rng) -> anyhow::Result<()> {
        let mut client =
            self.daemon.connect(["?rate_in=22050", "?rate_in=22050&audio=off"][rng.usize(0..2)])?;
        let mut open = None;
        for _ in 0..rng.u32(1..12) {
            let words = QUESTIONS[rng.usize(..QUESTIONS.len())];
            match rng.u32(0..10) {
                0 => self.speak(&mut client, rng, &mut open)?,
                1 => client.send(&json!({ "type": "interrupt" }))?,
                2 | 3 => {
                    client.send(&json!({ "type": "transcript", "text": words, "route": false }))?;
                    client.send(&json!({ "type": "draft", "text": format!("{} {}", CLEAN[0], WRONG[rng.usize(0..3)]), "final": rng.u8(..5) > 0 }))?;
                }
                _ => client.send(
                    &json!({ "type": "transcript", "text": words, "final": rng.u8(..8) > 0 }),
                )?,
            }
            self.listen(&mut client, Duration::from_millis(rng.u64(5..700)), &mut open)?;
        }
        if rng.u8(..3) == 0 {
            self.count("dropped sockets".into());
            return Ok(());
        }
        let waited = Instant::now();
        while open.is_some() {
            ensure!(waited.elapsed() < Duration::from_secs(60), "response {open:?} never ended");
            self.listen(&mut client, Duration::from_millis(200), &mut open)?;
        }
        Ok(())
    }

    fn speak(
        &self,
        client: &mut Client,
        rng: &mut Rng,
        open: &mut Option<Json>,
    ) -> anyhow::Result<()> {
        let silence = [0; 44_100];
        for frame in
            self.speech[rng.usize(..self.speech.len())].chunks(4410).chain(silence.chunks(4410))
        {
            client.0.send(Message::binary(frame.to_vec()))?;
            self.listen(client, Duration::from_millis(100), open)?;
        }
        self.count("spoken questions".into());
        Ok(())
    }

    fn listen(
        &self,
        client: &mut Client,
        time: Duration,
        open: &mut Option<Json>,
    ) -> anyhow::Result<()> {
        let until = Instant::now() + time;
        while let Some(frame) = client.read_until(until)? {
            if let Message::Text(text) = frame {
                self.check(&serde_json::from_str(&text)?, open)?;
            }
        }
        Ok(())
    }

    fn check(&self, event: &Json, open: &mut Option<Json>) -> anyhow::Result<()> {
        let text = |key: &str| event[key].as_str().unwrap_or_default().to_owned();
        match &*text("type") {
            "response.start" => ensure!(
                open.replace(event["response"].clone()).is_none(),
                "two responses are open: {event}"
            ),
            "response.done" | "response.cancelled" => {
                ensure!(
                    open.take().as_ref() == Some(&event["response"]),
                    "an ending with no start: {event}"
                );
                self.count(format!("{} {}{}", text("type"), text("via"), text("reason")));
            }
            "say" if event["origin"] == "model" => {
                ensure!(CLEAN.contains(&&*text("text")), "a model was heard: {event}")
            }
            "say" => {
                let is_computed = !self.lines.iter().any(|(id, _)| *id == text("id"));
                let is_authored = self.lines.contains(&(text("id"), text("text")))
                    || (is_computed && !text("text").contains("$19"));
                ensure!(
                    is_authored && open.as_ref() == Some(&event["response"]),
                    "not the store's line: {event}"
                );
            }
            kind @ ("store.changed" | "error") => self.count(format!("{kind} {}", text("code"))),
            _ => {}
        }
        Ok(())
    }
}

fn main() -> anyhow::Result<()> {
    let minutes: u64 = support::arguments().first().map_or(Ok(20), |text| text.parse())?;
    let runtime = tokio::runtime::Runtime::new()?;
    let mut rng = Rng::with_seed(1);
    let provider = runtime
        .block_on(Provider::start((0..100_000).map(|_| script(&mut rng)).collect::<Vec<_>>()));
    let (store, scratch) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut lines = HashSet::new();
    for price in PASS_PRICES {
        write_store(store.path(), price)?;
        let store = Store::load(store.path())?;
        // A built-in line's ID is also what some computed lines report.
        let written = store
            .lines()
            .iter()
            .filter(|standing| !standing.built_in)
            .map(|standing| standing.line.clone());
        let all = written.chain(store.facts().filter_map(|fact| store.fact_line(fact)));
        lines.extend(all.map(|line| (line.id().to_string(), line.shown().to_owned())));
    }
    let speech = runtime.block_on(speak_aloud(&QUESTIONS[..5], scratch.path()))?;
    let config = format!(
        "bake = false\ndialog.draft_ms = 1000\n{}timeout_ms = 1500",
        provider.config("openai")
    );
    let daemon = Daemon::start(store.path(), &config, scratch.path())?;
    let soak = Soak {
        daemon,
        until: Instant::now() + Duration::from_secs(60 * minutes),
        lines,
        speech,
        counts: Mutex::default(),
    };

    std::thread::scope(|scope| {
        let client = |seed| {
            let (soak, mut rng) = (&soak, Rng::with_seed(seed));
            scope.spawn(move || {
                std::iter::from_fn(|| {
                    (Instant::now() < soak.until).then(|| soak.converse(&mut rng))
                })
                .collect::<anyhow::Result<()>>()
            })
        };
        let clients: Vec<_> = (0..CLIENTS).map(client).collect();
        for tick in
            (1..=minutes * 12).take_while(|_| clients.iter().all(|client| !client.is_finished()))
        {
            std::thread::sleep(Duration::from_secs(5));
            write_store(
                store.path(),
                if tick % 7 == 0 { "broken" } else { PASS_PRICES[tick as usize % 2] },
            )?;
            if tick % 12 == 0 {
                println!("minute {}: {} MiB", tick / 12, soak.daemon.resident_kib()? >> 10);
            }
        }
        clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))
    })?;
    ensure!(!soak.daemon.has_panicked(), "the daemon panicked");
    println!("{:#?}", soak.counts.lock().expect("no counter panics"));
    Ok(())
}
