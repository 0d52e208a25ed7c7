//! Real recordings at real time: is any answered before its end, and is its item recognised?

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value as Json;
use verbatim::spoken::words;
use verbatim::store::Store;

use crate::caller::{Caller, RATE};
use crate::read;

/// Callers at once, to save time.
const CALLERS: usize = 4;
const SIGNAL_TO_NOISE_DB: f32 = 6.0;

pub async fn run(address: &str, store: &Store, cases: &Path, noise: Option<&Path>) -> Result<()> {
    let noise = noise.map(read).transpose()?;
    let text = std::fs::read_to_string(cases)?;
    let call = async |(number, line): (usize, &str)| {
        let case: Json = serde_json::from_str(line)?;
        let mut samples =
            read(&cases.with_file_name(case["audio"].as_str().context("a case has no audio")?))?;
        let speech = speech(&samples);
        if let Some(noise) = &noise {
            let noise: Vec<f32> =
                noise.iter().cycle().skip(number * RATE).take(samples.len()).copied().collect();
            let gain = (power(&samples[speech.clone()])
                / power(&noise)
                / 10_f32.powf(SIGNAL_TO_NOISE_DB / 10.0))
            .sqrt();
            samples.iter_mut().zip(noise).for_each(|(sample, noise)| *sample += gain * noise);
        }
        let mut caller = Caller::connect(address, "?audio=off").await?;
        let end = Instant::now() + Duration::from_secs_f64(speech.end as f64 / RATE as f64);
        caller.say(&samples).await?;
        caller.wait(2.0).await?;

        let is_early = caller.transcripts(true).any(|(at, _)| at < end);
        let heard =
            caller.transcripts(true).find(|(at, _)| *at >= end).map_or("", |(_, text)| text);
        let named = store.names().find(&words(heard));
        let named: Vec<&str> =
            named.iter().flat_map(|name| name.items).map(|&item| &*store[item].id).collect();
        let is_right = matches!(named[..], [item] if case["order"][0]["item"] == item);
        if is_early || !is_right {
            println!(
                "  case {}: {:?}",
                number + 1,
                caller.transcripts(true).map(|(_, text)| text).collect::<Vec<_>>()
            );
        }
        anyhow::Ok((is_early, is_right))
    };
    let results: Vec<_> =
        stream::iter(text.lines().enumerate()).map(call).buffered(CALLERS).try_collect().await?;
    let early = results.iter().filter(|(is_early, _)| *is_early).count();
    let right = results.iter().filter(|(_, is_right)| *is_right).count();
    println!(
        "of {} recordings, {early} answered before their end, {right} with the right item",
        results.len()
    );
    Ok(())
}

/// From the first to the last 20 ms that is within 25 dB of the loudest.
fn speech(samples: &[f32]) -> std::ops::Range<usize> {
    let powers: Vec<f32> = samples.chunks(RATE / 50).map(power).collect();
    let floor = powers.iter().copied().fold(0.0, f32::max) / 316.0;
    let loud = || (0..powers.len()).filter(|&at| powers[at] >= floor).map(|at| at * RATE / 50);
    loud().next().unwrap_or(0)..loud().next_back().unwrap_or(0)
}

fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32
}
