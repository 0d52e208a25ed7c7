//! From the last sample of speech to the first byte of audio, stage by stage, and what listening costs.
//!
//! ```text
//! cargo bench --bench voice -- --store DIR --questions a.wav b.wav [--peer COMMAND]
//! cargo bench --bench voice -- --store DIR --questions a.wav b.wav --talkers 8 32 128
//! cargo bench --bench voice -- --store DIR --orders cases.jsonl [--noise FILE]
//! ```
//!
//! The daemon runs on its default settings. Memory and processor time are read from Linux's `/proc`.

mod caller;
mod crowd;
mod orders;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use verbatim::audio::Sound;
use verbatim::store::Store;

use self::caller::{Caller, RATE};
use self::support::{Daemon, percentiles};

#[derive(Parser)]
struct Args {
    #[arg(long, default_value = "store")]
    store: PathBuf,
    /// Recordings of questions that the store answers, each ending with its last sample of speech
    #[arg(long, num_args = 1.., value_name = "FILE")]
    questions: Vec<PathBuf>,
    /// A shell command that times another system on the same questions, run after ours
    #[arg(long)]
    peer: Option<String>,
    /// Instead, time crowds of these sizes, in which everyone keeps asking the questions
    #[arg(long, num_args = 1.., value_name = "COUNT")]
    talkers: Vec<usize>,
    /// Cases of the form {"audio": FILE, "order": [{"item": ID}]}
    #[arg(long, value_name = "FILE")]
    orders: Option<PathBuf>,
    /// Noise to mix into the orders
    #[arg(long, value_name = "FILE")]
    noise: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args = Args::parse();
    let scratch = tempfile::tempdir()?;
    let start = |config| Daemon::start(&args.store, config, scratch.path());
    if let Some(cases) = &args.orders {
        let store = Store::load(&args.store)?;
        orders::run(&start("bake = false")?.address, &store, cases, args.noise.as_deref()).await?;
    }
    let questions: Vec<_> = args.questions.iter().map(|path| read(path)).collect::<Result<_>>()?;
    if !args.talkers.is_empty() {
        let daemon = start("bake = false")?;
        turns(&daemon, &questions, 1).await?;
        crowd::run(&daemon.address, &questions, &args.talkers).await?;
    } else if !questions.is_empty() {
        // A first round renders the answers, so that the others find them baked.
        let daemon = start("bake = false")?;
        turns(&daemon, &questions, 1).await?;
        println!("with all three models loaded: {}", memory(&daemon)?);
        tokio::time::sleep(Duration::from_secs(12)).await;
        println!("once the voice has rested: {}", memory(&daemon)?);
        drop(daemon);

        let launched = Instant::now();
        let daemon = start("bake = false")?;
        println!("warm start: {} ms to take turns", launched.elapsed().as_millis());
        report("baked", turns(&daemon, &questions, 3).await?);
        barge_in(&daemon, &questions).await?;
        idle(&daemon).await?;
        drop(daemon);

        let daemon = start("")?;
        report("while baking", turns(&daemon, &questions, 2).await?);
        println!("while baking: {}", memory(&daemon)?);
    }
    if let Some(peer) = &args.peer {
        println!("the peer:");
        ensure!(Command::new("sh").args(["-c", peer]).status()?.success(), "the peer failed");
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<f32>> {
    Ok(Sound::read(path).with_context(|| path.display().to_string())?.at_rate(RATE as u32)?.samples)
}

/// For each turn: when the words were known, when the turn was closed, and when audio came.
async fn turns(
    daemon: &Daemon,
    questions: &[Vec<f32>],
    rounds: usize,
) -> Result<Vec<[Duration; 3]>> {
    let mut times = Vec::new();
    for question in questions.iter().cycle().take(rounds * questions.len()) {
        let mut caller = Caller::connect(&daemon.address, "").await?;
        caller.wait(0.5).await?;
        let spoke = caller.say(question).await?;
        let audio = caller.until("audio", spoke).await?;
        caller.until("response.done", spoke).await?;
        let (closed, heard) = caller.transcripts(true).next_back().context("no transcript")?;
        let known = caller.transcripts(false).next_back().map_or(closed, |(at, _)| at);
        if rounds > 1 && times.len() < questions.len() {
            println!("  {:>4} ms  {heard}", (audio - spoke).as_millis());
        }
        times.push([known, closed, audio].map(|at| at.saturating_duration_since(spoke)));
    }
    Ok(times)
}

fn report(title: &str, times: Vec<[Duration; 3]>) {
    for (stage, name) in ["words known", "turn closed", "first audio"].into_iter().enumerate() {
        summarize(&format!("{title}, {name}"), times.iter().map(|turn| turn[stage]).collect());
    }
}

fn summarize(title: &str, mut times: Vec<Duration>) {
    let (median, _) = percentiles(&mut times);
    println!("{title}: median {median:.0} ms, longest {} ms", times[times.len() - 1].as_millis());
}

/// Interrupts the first question's answer with each question.
async fn barge_in(daemon: &Daemon, questions: &[Vec<f32>]) -> Result<()> {
    let mut times = Vec::new();
    for interruption in questions {
        let mut caller = Caller::connect(&daemon.address, "").await?;
        caller.wait(0.5).await?;
        let spoke = caller.say(&questions[0]).await?;
        caller.until("audio", spoke).await?;
        let onset = caller.wait(1.0).await?;
        let first = interruption
            .iter()
            .position(|sample| sample.abs() > 0.01)
            .context("a question is silent")?;
        caller.say(&interruption[first..][..RATE / 2]).await?;
        times.push(caller.until("flush", onset).await? - onset);
    }
    summarize("onset of an interruption to flush", times);
    Ok(())
}

async fn idle(daemon: &Daemon) -> Result<()> {
    const SECONDS: f32 = 10.0;
    let busy = || -> Result<f32> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", daemon.process.id()))?.flatten();
        let times = threads
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
        Ok(times.filter_map(|times| times.split(' ').next()?.parse::<f32>().ok()).sum::<f32>()
            / 1e9)
    };
    let mut caller = Caller::connect(&daemon.address, "").await?;
    caller.wait(2.0).await?;
    let before = busy()?;
    caller.wait(SECONDS).await?;
    let share = 100.0 * (busy()? - before) / SECONDS;
    println!("listening to silence: {share:.2}% of a core, {}", memory(daemon)?);
    Ok(())
}

fn memory(daemon: &Daemon) -> Result<String> {
    Ok(format!("{} MiB, at most {}", daemon.resident_kib()? >> 10, daemon.peak_kib()? >> 10))
}
