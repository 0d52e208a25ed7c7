//! Every command as a whole process, and every endpoint through a client, on a small and a large store.
//!
//! `cargo bench --bench sweep`. Each is run once to warm its caches, and then timed.

mod support;

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};
use support::{Daemon, percentiles};
use verbatim::audio::{Sound, to_pcm};

/// Added to the demo store, with five facts each.
const MORE_ITEMS: usize = 20_000;
const CASES: usize = 100;
const RUNS: usize = 5;

const BY_RULE: &str = "how much is the annual pass";
const BY_SELECTOR: &str = "is there anywhere to leave the car around here";
const ORDER: &str = "can I get two flapjacks";
const WRONG: &str = "The annual pass is $19.";

/// The median in milliseconds of each thing, on each store so far.
#[derive(Default)]
struct Medians(IndexMap<String, Vec<f64>>);

impl Medians {
    fn time<T>(&mut self, what: &str, mut work: impl FnMut() -> Result<T>) -> Result<()> {
        let mut once = || {
            let began = Instant::now();
            work().map(|_| began.elapsed()).with_context(|| what.to_owned())
        };
        once()?;
        let mut times: Vec<_> = (0..RUNS).map(|_| once()).collect::<Result<_>>()?;
        self.0.entry(what.to_owned()).or_default().push(percentiles(&mut times).0);
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut medians = Medians::default();
    for more_items in [0, MORE_ITEMS] {
        let folder = tempfile::tempdir()?;
        write_inputs(folder.path(), more_items)?;
        // The daemon goes first, since it writes the records that `report` reads.
        endpoints(&mut medians, folder.path())?;
        commands(&mut medians, folder.path())?;
    }
    println!("| median ms | the demo | with {} more facts |\n| --- | --- | --- |", 5 * MORE_ITEMS);
    for (what, times) in medians.0 {
        println!("| {what} | {:.1} | {:.1} |", times[0], times[1]);
    }
    Ok(())
}

fn verbatim(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_verbatim"));
    let output = command.args(arguments).current_dir(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn write_inputs(folder: &Path, more_items: usize) -> Result<()> {
    verbatim(folder, &["init"])?;
    let mut walks = String::from("version = 1\n");
    let mut table = String::from("Name,Price\nkite,9.50\n");
    for item in 0..more_items {
        let stem = [1, 26, 676, 17_576].map(|place| char::from(b'a' + (item / place % 26) as u8));
        let kind = ["trail", "terrace", "workshop", "lecture"][item % 4];
        let name = format!("{}o{}a{}i{}us {kind}", stem[0], stem[1], stem[2], stem[3]);
        let (price, minutes, hour) = (3 + item % 40, 20 + item % 70, 10 + item % 7);
        writeln!(table, "{name},{price}.25")?;
        writeln!(
            walks,
            "[items.walk{item}]\nname = '{name}'\nprice = '{price}.25'\nduration = {minutes}\n\
             starts = '{hour}:30'\nmap_square = 'D{hour}'\nstep_free = {}",
            item % 3 == 0
        )?;
    }
    let lines = |case: Json| format!("{case}\n").repeat(CASES);
    for (name, text) in [
        ("store/walks.toml", walks),
        ("table.csv", table),
        ("asks.jsonl", lines(json!({ "say": BY_SELECTOR, "expect": ["parking"] }))),
        ("drafts.jsonl", lines(json!({ "text": WRONG }))),
    ] {
        std::fs::write(folder.join(name), text)?;
    }
    // An answer has to serve as the recording to be heard.
    verbatim(folder, &["ask", BY_SELECTOR, "--out", "speech.wav"])
}

fn commands(medians: &mut Medians, folder: &Path) -> Result<()> {
    for (what, arguments) in [
        ("`ask`, by rule", &["ask", BY_RULE][..]),
        ("`ask`, by the selector", &["ask", BY_SELECTOR]),
        ("`ask --out`", &["ask", BY_RULE, "--out", "answer.wav"]),
        ("`ask --audio`", &["ask", "--audio", "speech.wav"]),
        ("`check`", &["check"]),
        ("`check --list`", &["check", "--list"]),
        ("`contract`", &["contract"]),
        ("`eval`, 100 cases", &["eval", "asks.jsonl"]),
        ("`guard`, a sentence", &["guard", WRONG]),
        ("`guard`, 100 cases", &["guard", "drafts.jsonl"]),
        ("`report`", &["report"]),
        ("`schema`", &["schema", "store"]),
        ("`completions`", &["completions", "bash"]),
    ] {
        medians.time(what, || verbatim(folder, arguments))?;
    }
    let table = folder.join("table.csv").display().to_string();
    medians.time("`init --from`", || {
        verbatim(tempfile::tempdir()?.path(), &["init", "--from", &table])
    })
}

fn endpoints(medians: &mut Medians, folder: &Path) -> Result<()> {
    let wyoming = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let config = format!("bake = false\nwyoming.listen = '{wyoming}'");
    let start = || Daemon::start(&folder.join("store"), &config, folder);
    medians.time("`serve`, until it listens", start)?;
    let daemon = start()?;

    let mut client = daemon.connect("")?;
    medians.time("connecting, until `ready`", || daemon.connect(""))?;
    let transcript = |text| json!({ "type": "transcript", "text": text, "final": true });
    for (what, message) in [
        ("a tap", json!({ "type": "tap", "id": "parking" })),
        ("a turn by rule", transcript(BY_RULE)),
        ("a turn by the selector", transcript(BY_SELECTOR)),
        ("an order's read-back", transcript(ORDER)),
        ("a corrected draft", json!({ "type": "draft", "text": WRONG, "final": true })),
    ] {
        medians.time(what, || {
            client.send(&json!({ "type": "reset" }))?;
            client.send(&message)?;
            client.until("response.done")
        })?;
    }

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let http = verbatim::http::client().no_proxy().build()?;
    for path in [
        "/healthz",
        "/metrics",
        "/",
        "/kiosk",
        "/v1/kiosk",
        "/v1/status",
        "/v1/lines",
        "/v1/lines?find=zebra",
        "/v1/clips/parking",
    ] {
        let url = format!("http://{}{path}", daemon.address);
        let get = async || http.get(&url).send().await?.error_for_status()?.bytes().await;
        medians.time(&format!("`GET {path}`"), || Ok(runtime.block_on(get())?))?;
    }

    let event = |kind, data: Json, payload: &[u8]| {
        let header = json!({ "type": kind, "data": data, "payload_length": payload.len() });
        [format!("{header}\n").as_bytes(), payload].concat()
    };
    let speech = to_pcm(&Sound::read(&folder.join("speech.wav"))?.at_rate(16_000)?.samples);
    let chunk = event("audio-chunk", json!({ "rate": 16_000, "width": 2, "channels": 1 }), &speech);
    let line = json!({ "text": "Parking is free in the lot by the main gate." });
    for (what, request, last) in [
        ("agent", event("transcript", json!({ "text": BY_RULE }), &[]), "handled"),
        ("text-to-speech", event("synthesize", line, &[]), "audio-stop"),
        ("speech-to-text", [chunk, event("audio-stop", json!({}), &[])].concat(), "transcript"),
    ] {
        let mut wire = TcpStream::connect(wyoming)?;
        let mut lines = BufReader::new(wire.try_clone()?).split(b'\n');
        let last = format!("\"type\":\"{last}\"");
        medians.time(&format!("Wyoming's {what}"), || {
            wire.write_all(&request)?;
            let is_last = |line: &Vec<u8>| String::from_utf8_lossy(line).contains(&last);
            lines.by_ref().map_while(Result::ok).find(is_last).context("it hung up")
        })?;
    }
    Ok(())
}
