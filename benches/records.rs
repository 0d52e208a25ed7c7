//! What a record costs the turn that writes it, and how long `verbatim report` takes on a million.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use verbatim::record::{Record, RecordConfig, Recorder, Series, Summary};

const WRITES: u32 = 5000;
const READS: usize = 1_000_000;

fn main() -> anyhow::Result<()> {
    let samples: Vec<_> = include_str!("../tests/fixtures/records-v1.jsonl")
        .lines()
        .flat_map(Record::read)
        .take(2)
        .collect();
    let folder = tempfile::tempdir()?;
    let recorder = Recorder::start(
        &RecordConfig { dir: folder.path().join("written"), ..RecordConfig::default() },
        Series::Turns,
    );
    let (mut queueing, mut serialising) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..WRITES {
        std::thread::sleep(Duration::from_micros(500));
        let began = Instant::now();
        anyhow::ensure!(recorder.write(samples[0].clone()));
        queueing += began.elapsed();
        let began = Instant::now();
        std::hint::black_box(samples[0].clone().into_line());
        serialising += began.elapsed();
    }
    println!(
        "a record: {:.1?} in the turn, and {:.1?} on the writer's thread",
        queueing / WRITES,
        serialising / WRITES
    );

    let path = folder.path().join("million.jsonl");
    let mut file = std::io::BufWriter::new(std::fs::File::create(&path)?);
    for (number, mut record) in samples.iter().cycle().take(READS).cloned().enumerate() {
        if let Summary::Turn(turn) = &mut record.summary {
            turn.ms.route = (number * 7919 % 100_000) as f32 / 100.0;
        }
        record.prose = record.prose.map(|words| format!("{words} {}", number % 5000));
        file.write_all(record.into_line().as_bytes())?;
    }
    file.into_inner()?.sync_all()?;
    let began = Instant::now();
    let report = Command::new(env!("CARGO_BIN_EXE_verbatim"))
        .args(["report", "--json"])
        .arg(&path)
        .output()?;
    let took = began.elapsed();
    anyhow::ensure!(
        serde_json::from_slice::<serde_json::Value>(&report.stdout)?["records"]["turn"] == READS
    );
    println!("report on {READS} records, {} MiB: {took:.2?}", path.metadata()?.len() >> 20);
    Ok(())
}
