//! Many people talking at once: how long each waits, and how many are turned away.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;

use crate::caller::Caller;
use crate::support::percentiles;

const TURNS_EACH: usize = 6;
/// After each answer, as if listening to it.
const SECONDS_BETWEEN: std::ops::Range<f32> = 2.0..4.0;

pub async fn run(address: &str, questions: &[Vec<f32>], sizes: &[usize]) -> Result<()> {
    println!("| talkers | answered | turned away | median ms | p99 ms |\n|{}", " --- |".repeat(5));
    for &size in sizes {
        let turns = try_join_all((0..size).map(|seed| talk(address, questions, seed))).await?;
        let mut waits: Vec<_> = turns.into_iter().flatten().collect();
        let (answered, refused) = (waits.len(), size * TURNS_EACH - waits.len());
        let (median, p99) = percentiles(&mut waits);
        println!("| {size} | {answered} | {refused} | {median:.0} | {p99:.0} |");
    }
    Ok(())
}

/// The wait for the first audio of each turn that was not turned away.
async fn talk(address: &str, questions: &[Vec<f32>], seed: usize) -> Result<Vec<Duration>> {
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    let mut caller = Caller::connect(address, "").await?;
    caller.wait(0.5 + 5.0 * rng.f32()).await?;
    let mut waits = Vec::new();
    for _ in 0..TURNS_EACH {
        let began = Instant::now();
        let spoke = caller.say(&questions[rng.usize(..questions.len())]).await?;
        loop {
            // An answer that speech went on over does not count.
            let mut starts = caller.events.iter().filter(|(_, it)| it["type"] == "speech.started");
            let started = starts.next_back().map_or(began, |(at, _)| began.max(*at));
            if let Some((_, error)) = caller.first("error", began) {
                ensure!(error["code"] == "busy", "{error}");
                break;
            } else if let Some((at, _)) = caller.first("audio", started) {
                waits.push(at.saturating_duration_since(spoke));
                break;
            }
            caller.tick(spoke).await?;
        }
        let std::ops::Range { start, end } = SECONDS_BETWEEN;
        caller.wait(start + (end - start) * rng.f32()).await?;
    }
    Ok(waits)
}
